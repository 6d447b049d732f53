"""Draw the error curve of a training."""

import io
import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from glifo.errors import MissingExtraError, OutputError, UsageError
from glifo.files import MEGABYTE, StrPath, read_bytes, write_atomically
from glifo.teaching.progress import Degree, Epoch, Event

FORMATS = ("png", "svg", "pdf")
TITLE = "Error curve by glifo"  # in its metadata, by which an earlier plot is told from a picture of the user's
MAX_PLOT_BYTES = 64 * MEGABYTE
PANEL_INCHES = (6.4, 4.0)


def check(path: StrPath) -> None:
    """Raise now whatever would keep the plot from being drawn after a long training."""
    if Path(path).suffix[1:].lower() not in FORMATS:
        raise UsageError(f"{path}: a plot's name must end in one of .{', .'.join(FORMATS)}")
    if find_spec("matplotlib") is None:
        raise MissingExtraError.of("--plot", "plot")
    held = read_bytes(path, MAX_PLOT_BYTES, OutputError) if os.path.isfile(path) else b""  # noqa: PTH113 (odd names)
    if held and TITLE.encode() not in held:
        raise OutputError(f"{path}: is no plot of glifo's, and is left as it is; choose another name")


def plot_errors(events: Sequence[Event], path: StrPath) -> None:
    """The error of each epoch, and beside it the errors of each degree where one was chosen."""
    check(path)
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    epochs = [event for event in events if isinstance(event, Epoch)]
    degrees = [event for event in events if isinstance(event, Degree)]
    count = 2 if degrees else 1
    figure = Figure((PANEL_INCHES[0] * count, PANEL_INCHES[1]), layout="constrained")
    panels = figure.subplots(1, count, squeeze=False)[0]
    panels[-1].plot([e.number for e in epochs], [e.error for e in epochs], marker="." if len(epochs) < 30 else None)
    panels[-1].set(xlabel="epoch", ylabel="error")
    if degrees:
        tried = [row.degree for row in degrees]
        panels[0].plot(tried, [100 * row.learning_error for row in degrees], "o-", label="learning")
        panels[0].plot(tried, [100 * row.validation_error for row in degrees], "s-", label="validation")
        panels[0].set(xlabel="degree", ylabel="error (%)")
        panels[0].legend()
    for panel in panels:
        panel.set_ylim(bottom=0)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.grid(alpha=0.3)
    figure.savefig(content := io.BytesIO(), format=Path(path).suffix[1:].lower(), dpi=150, metadata={"Title": TITLE})
    write_atomically(path, content.getvalue())
