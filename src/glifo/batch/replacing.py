"""What an output may replace. A text file may be a sheet's classes or a corrected transcript, and worth hours."""

from pathlib import Path

from glifo.errors import OutputError


def refuse_to_replace(output: Path, content: bytes, more_follows: bool = False) -> None:
    """Raise if the file holds anything but `content`, or if `more_follows`, anything that starts otherwise."""
    held = b""
    try:
        if output.is_file():
            with output.open("rb") as file:
                held = file.read(len(content) + (not more_follows))
    except OSError as cause:
        raise OutputError.of(output, cause) from cause
    if held and held != content:
        raise OutputError(f"{output}: holds something else, and was kept; pass --force to replace it")
