"""`glifo studio`."""

import contextlib
import threading
from pathlib import Path

import click

from glifo.cli import say

DEFAULT_PORT = 8642


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 takes any free port."
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where pictures, corrections and models are kept; by default, with your other applications' data.",
)
def studio(port: int, no_browser: bool, folder: Path | None) -> None:
    """Read, proofread and teach in a local page."""
    import webbrowser

    from glifo.studio.server import serve

    folder = folder or Path(click.get_app_dir("glifo", roaming=False), "studio")

    def announce(address: str) -> None:
        say(f"the studio is at {address} and keeps its work in {folder}; Ctrl-C stops it")
        if not no_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with contextlib.suppress(KeyboardInterrupt):
        serve(folder, port, announce)
