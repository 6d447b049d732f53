"""What scenes are drawn from: typefaces, real text, icons and photos."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from glifo.arrays import Pixels
from glifo.synthesis.faces import Face, OutlineFace
from glifo.synthesis.fonts import Font
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import Scene
from glifo.synthesis.text import Corpus, Writer

Use = Literal["code", "typed", "prose", "poster", "bitmap", "dots", "segments", "foreign"]
FontMaker = Callable[[Face], Font]

RECENT_FONTS, RENEWED = 24, 0.35  # drawing a font's glyphs costs more than a page of them, so fonts are used again


@dataclass(frozen=True)
class Family:
    styles: tuple[Face, ...]
    """The regular one first."""
    share: float = 1


@dataclass(frozen=True)
class Type:
    """The fonts of one block of text."""

    body: Font
    emphasis: Font
    writer: Writer


@dataclass(frozen=True)
class Assets:
    alphabet: Sequence[str]
    families: Mapping[Use, Sequence[Family]]
    corpus: Corpus = field(default_factory=dict)
    icons: Sequence[Pixels] = ()
    """Small pictures that are 0 where they are clear."""
    photos: Sequence[Pixels] = ()
    interfaces: Sequence[Scene] = ()
    """Screenshots that a real browser took."""
    digits: Mapping[str, Pixels] = field(default_factory=dict)
    """Pictures of each handwritten digit, framed as in MNIST."""
    oddity: float = 1
    """Scales how often random strings and rare characters appear."""
    writers: dict[Face, Writer] = field(default_factory=dict)
    """A face that has none gets the usual one."""
    _recent: dict[tuple[Use, str], list[Type]] = field(default_factory=dict)

    def type(self, use: Use, medium: str, make_font: FontMaker, rng: Random) -> Type:
        """Type for this use: new from `make_font`, or some that was lately made for the same medium."""
        recent = self._recent.setdefault((use, medium), [])
        if recent and not rng.chance(RENEWED):
            return rng.choice(recent)
        styles = self.family(use, rng).styles
        body = make_font(styles[0] if rng.chance(0.7) else rng.choice(styles))
        emphasis = body.in_face(rng.choice(styles[1:] or styles)) if isinstance(body.face, OutlineFace) else body
        if body.face not in self.writers:
            self.writers[body.face] = Writer(body.face, self.alphabet, self.corpus, rng, self.oddity)
        recent[:] = [*recent[-RECENT_FONTS:], Type(body, emphasis, self.writers[body.face])]
        return recent[-1]

    def family(self, use: Use, rng: Random) -> Family:
        """One for this use, or any other if there is none."""
        families = self.families.get(use) or [family for each in self.families.values() for family in each]
        return rng.choices(families, [family.share for family in families])[0]
