"""What a model remembers of each source, so that teaching again adds, replaces and forgets nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from glifo.arrays import Array, Floats, Mask, Pixels
from glifo.detection.lines import STRIP_HEIGHT
from glifo.errors import UsageError
from glifo.recognition.line_network import Trait
from glifo.storage import State

LessonKind = Literal["built-in", "sheet", "font", "page", "glyphs"]


@dataclass(frozen=True, eq=False)
class Strip:
    """A labelled line. Every array but the first has an entry for each glyph, and all other ink is no text."""

    pixels: Pixels
    """As `cut_strip` gives them."""
    texts: Array
    centres: Floats
    traits: Floats
    """Glyph × Trait."""
    unsure: Mask
    """Glyphs that teach nothing, such as those of other lines that reach far into the strip."""

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    @cached_property
    def legible(self) -> Mask:
        """The glyphs whose names can be learnt."""
        return np.asarray(~self.unsure & (self.traits[:, Trait.UPSIDE_DOWN] == 0))

    def part(self, start: int, stop: int) -> "Strip":
        """These columns, with the glyphs that are centred in them."""
        inside = (self.centres >= start) & (self.centres < stop)
        labels = self.texts[inside], self.centres[inside] - start, self.traits[inside], self.unsure[inside]
        return Strip(self.pixels[:, start:stop], *labels)

    @classmethod
    def joined(cls, strips: Sequence["Strip"]) -> "Strip":
        """Laid end to end."""
        starts = np.cumsum([0, *(strip.width for strip in strips[:-1])])
        return cls(
            np.hstack([strip.pixels for strip in strips]),
            np.concatenate([strip.texts for strip in strips]),
            np.concatenate([strip.centres + start for strip, start in zip(strips, starts, strict=True)]),
            np.concatenate([strip.traits for strip in strips]),
            np.concatenate([strip.unsure for strip in strips]),
        )


@dataclass(frozen=True, eq=False)
class Lesson:
    """Labelled examples from one source: lines of print, or windows of one glyph each."""

    source: str
    """The name that users see, without folders."""
    kind: LessonKind
    texts: tuple[str, ...] = ()
    """What each window shows. A text outside the model's alphabet is an example of the unknown."""
    windows: Pixels = field(default_factory=lambda: np.empty((0, 0, 0), np.uint8))
    """Window × row × column, in the model's geometry."""
    key: str = ""
    """A digest of the picture or font. A new lesson replaces the one with its key, whatever the files are called."""
    pairs: dict[str, dict[str, int]] = field(default_factory=dict)
    """How often, in a transcript, a first text is followed by a second. A space stands for any gap or line end."""
    strips: tuple[Strip, ...] = ()
    has_margins: bool | None = None
    """Whether the transcript has the words that stand beside its page's main text, if there are any."""

    @cached_property
    def shown(self) -> frozenset[str]:
        """The texts of all its examples."""
        return frozenset(self.texts).union(*(strip.texts[strip.legible].tolist() for strip in self.strips))


def packed(strips: Sequence[Strip]) -> State:
    """As a few arrays, for a file."""
    whole = Strip.joined(strips)
    return {
        "pixels": whole.pixels,
        "texts": whole.texts.tolist(),
        "centres": np.concatenate([strip.centres for strip in strips]).astype(np.float32),
        "traits": whole.traits.astype(np.float16),
        "unsure": whole.unsure,
        "ends": np.cumsum([(strip.width, len(strip.texts)) for strip in strips], axis=0),
    }


def unpacked(state: State) -> tuple[Strip, ...]:
    pixels, centres, traits, unsure = (state[name] for name in ("pixels", "centres", "traits", "unsure"))
    texts, ends = np.array(state["texts"], str), np.vstack([(0, 0), state["ends"]])
    widths, counts = np.diff(ends, axis=0).T
    if not (
        (pixels.shape, pixels.dtype, unsure.dtype) == ((STRIP_HEIGHT, ends[-1, 0]), np.uint8, bool)
        and texts.shape == centres.shape == unsure.shape == (ends[-1, 1],)
        and traits.shape == (len(texts), len(Trait))
        and np.isfinite(traits).all()
        and widths.min() > 0
        and ((centres >= 0) & (centres <= widths.repeat(counts))).all()
    ):
        raise UsageError("impossible strips")
    labels = texts, centres, traits.astype(np.float32), unsure
    return tuple(
        Strip(pixels[:, left:right], *(each[first:last] for each in labels))
        for (left, first), (right, last) in pairwise(ends.tolist())
    )
