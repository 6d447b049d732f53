"""Which characters a typeface teaches, and the lesson that is drawn in it."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from glifo.charsets import parse_charset
from glifo.errors import InputError
from glifo.recognition.alphabets import SHAPES
from glifo.recognition.lesson import Lesson
from glifo.synthesis.examples.specimens import draw_strips
from glifo.synthesis.randomness import Random
from glifo.teaching.progress import Note, Progress, Step, listed
from glifo.teaching.sources.typefaces import Typeface, digest

MAX_TAUGHT_CHARACTERS = 5000
WHOLE_FONT_UP_TO = 600  # characters: a console's or a game's font is learnt whole
FEWEST_USUAL = 10  # a font with fewer of the usual characters is for another script
COMMON_ODDS = 4  # against a rare character. A model takes these for its prior, so ASCII wins where shapes are close
STRIPS_A_REPORT = 100


class Choice(NamedTuple):
    typeface: Typeface
    texts: list[str]
    """What it is to teach."""
    rare: frozenset[str] = frozenset()
    """Those of them that nobody asked for, and that the built-in model knows to be rare."""

    @property
    def key(self) -> str:
        """A corrected sheet replaces its lesson, and other characters of a font add to theirs."""
        key = self.typeface.key
        return key if self.typeface.kind == "sheet" else digest(key.encode(), "".join(self.texts).encode())


def choose(typeface: Typeface, charset: str | None, usual: Sequence[str], progress: Progress) -> Choice:
    """The user is told what the typeface lacks, what it cannot tell apart, and what a font will teach."""
    name, faces = typeface.source, typeface.faces
    if charset is not None:
        wanted = set(parse_charset(charset))
        texts = typeface.drawn(wanted)
        if not texts:
            raise InputError(f"{name}: has none of the characters of --charset; choose another font or charset")
        if lacking := sorted(wanted.difference(texts)):
            progress(Note(f"{name} lacks these characters, which are left out: {listed(lacking)}", warning=True))
    else:
        texts = typeface.drawn(usual)
        is_small = typeface.cells is not None and len(faces[0].texts) <= WHOLE_FONT_UP_TO
        if typeface.kind == "sheet" or is_small or len(texts) < FEWEST_USUAL:
            texts = typeface.drawn(faces[0].texts)
    if len(texts) > MAX_TAUGHT_CHARACTERS:
        raise InputError(
            f"{name}: {len(texts):,} characters, and the limit is {MAX_TAUGHT_CHARACTERS:,}; pick with --charset"
        )
    # Where two scripts share a shape, the word around it tells which letter it is.
    copies = faces[0].twins(texts).items()
    if twins := {twin: plain for twin, plain in copies if SHAPES.get(twin, twin) != SHAPES.get(plain, plain)}:
        pairs = listed([f"{twin}→{plain}" for twin, plain in twins.items()])
        progress(Note(f"{name} draws some characters identically, so the plainer one is read: {pairs}"))
    texts = [text for text in texts if text not in twins]
    if typeface.kind == "font":
        groups = ", ".join(f"{count:,} {group}" for group, count in Counter(map(_group, texts)).items())
        progress(Note(f"{name} teaches {len(texts):,} characters: {groups}"))
    return Choice(typeface, texts, frozenset(text for text in usual if charset is None and not text.isascii()))


def _group(text: str) -> str:
    if text.isascii():
        return "of ASCII"
    script = unicodedata.name(text[0], "").partition(" ")[0]
    scripts = {"LATIN": "more Latin", "CYRILLIC": "Cyrillic", "GREEK": "Greek", "CJK": "Chinese"}
    return scripts.get(script, "others")


def draw_lesson(choice: Choice, count: int, rng: Random, progress: Progress) -> Lesson:
    """Lines with about `count` glyphs: the chosen texts, and a few of the typeface's other characters."""
    typeface, texts, rare = choice
    deck = [text for text in texts for _ in range(1 if text in rare else COMMON_ODDS)]
    name, strips, done = PurePath(typeface.source).name, [], 0
    strangers = typeface.drawn(set(parse_charset("ascii")).difference(texts))
    for number, strip in enumerate(draw_strips(typeface.faces, deck, strangers, rng)):
        if not number % STRIPS_A_REPORT:
            progress(Step(f"drawing {name}", done, count))
        strips.append(strip)
        if (done := done + int(strip.legible.sum())) >= count:
            break
    return Lesson(name, typeface.kind, key=choice.key, strips=tuple(strips))
