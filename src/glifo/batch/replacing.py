"""What an output may replace. A text file may be a sheet's classes or a corrected transcript, and worth hours."""

from pathlib import Path

from glifo.errors import OutputError


def refuse_to_replace(output: Path, content: bytes) -> None:
    """Raise if the file holds anything but `content`."""
    try:
        size = output.stat().st_size if output.is_file() else 0
        differs = size and (size != len(content) or output.read_bytes() != content)
    except OSError as cause:
        raise OutputError(f"{output}: cannot be written ({cause.strerror}); choose another place") from cause
    if differs:
        raise OutputError(f"{output}: holds something else, and was kept; pass --force to replace it")
