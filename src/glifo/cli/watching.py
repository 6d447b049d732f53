"""Show training as it goes: a live bar on a terminal, and a line an epoch anywhere else."""

import sys
from typing import TYPE_CHECKING, Self

from glifo.cli import log, say
from glifo.teaching.progress import Degree, Epoch, Event, Note, Step

if TYPE_CHECKING:
    from rich.progress import Progress


class Watcher:
    """A progress callback, which also keeps the events for a plot."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._bar = _bar() if sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        if self._bar:
            self._task = self._bar.add_task("starting", total=None, error="")
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
            epochs = [event for event in self.events if isinstance(event, Epoch)]
            if epochs:
                log(_line(epochs[-1]))

    def __call__(self, event: Event) -> None:
        match event:
            case Note():
                say(f"warning: {event.message}" if event.warning else event.message)
            case Degree():
                if not any(isinstance(earlier, Degree) for earlier in self.events):
                    log("degree  learning error  validation error")
                row = f"{event.degree:6}  {100 * event.learning_error:12.2f} %  {100 * event.validation_error:14.2f} %"
                log(row + "  chosen" * event.chosen)
            case Step() if self._bar:
                self._bar.update(self._task, description=event.stage, completed=event.done, total=event.total, error="")
            case Epoch() if self._bar:
                stage, error = f"epoch {event.number}/{event.total}", f"error {event.error:.6g}"
                self._bar.update(self._task, description=stage, completed=event.number, total=event.total, error=error)
            case Epoch():
                log(_line(event))
        self.events.append(event)


def _line(epoch: Epoch) -> str:
    return f"epoch {epoch.number}/{epoch.total}  error {epoch.error:.6g}"


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    # File names are no markup.
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TextColumn("{task.fields[error]}")
    return Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True, soft_wrap=True), transient=True)
