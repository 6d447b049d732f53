"""What a model remembers of each source, so that teaching again adds, replaces and forgets nothing."""

from dataclasses import dataclass, field
from typing import Literal

from glifo.arrays import Pixels

LessonKind = Literal["built-in", "sheet", "font", "page", "glyphs"]


@dataclass(frozen=True, eq=False)
class Lesson:
    """Labelled windows from one source."""

    source: str
    """The name that users see, without folders."""
    kind: LessonKind
    texts: tuple[str, ...]
    """What each window shows. A text outside the model's alphabet is an example of the unknown."""
    windows: Pixels
    """Window × row × column, in the model's geometry."""
    key: str = ""
    """A digest of the picture or font. A new lesson replaces the one with its key, whatever the files are called."""
    pairs: dict[str, dict[str, int]] = field(default_factory=dict)
    """How often, in a transcript, a first text is followed by a second. A space stands for any gap or line end."""
