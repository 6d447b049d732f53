"""Which characters a taught model reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glifo.arrays import Floats
from glifo.blocks import UNKNOWN
from glifo.charsets import parse_charset
from glifo.recognition.alphabets import RULES, SHAPES
from glifo.recognition.lesson import Lesson
from glifo.recognition.model import NOTHING, Model, Tiles, load
from glifo.teaching.lessons import shown_by
from glifo.teaching.sources.drawing import Choice
from glifo.teaching.sources.typefaces import plainness

UNSHOWN_ODDS, RULE_ODDS, UNKNOWN_ODDS = 2.5, -1.5, -2.5  # log odds, from trial
EVERYDAY = {text for text in parse_charset("latin1") if text.isascii() or text.isalpha()}


@dataclass(frozen=True)
class Alphabet:
    outputs: tuple[str, ...]
    """No glyph, each shape, and an unknown one."""
    twins: tuple[str, ...]
    """Letters that are drawn like one of the outputs."""

    @classmethod
    def of(cls, characters: Iterable[str]) -> "Alphabet":
        texts = {text for text in characters if text.strip()} - {UNKNOWN}
        twins = {text for text in texts if SHAPES.get(text) in texts}
        return cls((NOTHING, *sorted(texts - twins, key=plainness), UNKNOWN), tuple(sorted(twins)))

    @property
    def texts(self) -> tuple[str, ...]:
        return self.outputs + self.twins

    @cached_property
    def classes(self) -> dict[str, int]:
        return classes_of(self.outputs) | {" ": 0}


def priors(alphabet: Alphabet, lessons: Sequence[Lesson]) -> Floats:
    """Log odds for each output, which undo what the examples wrongly suggest about how common it is."""
    shown = shown_by(lessons)
    # Raise the odds of common characters that the pages lack, or Q would be read as O. Lower them for absent
    # underscores and box lines, which are likelier to be rules on the paper.
    odds = dict.fromkeys(EVERYDAY - shown, UNSHOWN_ODDS) | dict.fromkeys(set(RULES) - shown, RULE_ODDS)
    if not EVERYDAY.issubset(alphabet.texts):  # much of the rehearsal was unknown
        odds[UNKNOWN] = UNKNOWN_ODDS
    return np.array([odds.get(text, 0) for text in alphabet.outputs], np.float32)


def classes_of(outputs: Sequence[str]) -> dict[str, int]:
    """The output for each text that has one: its own, or else one of the same shape."""
    own = {text: number for number, text in enumerate(outputs)}
    by_shape = {SHAPES[text]: number for text, number in own.items() if text in SHAPES} | own
    return {twin: by_shape[shape] for twin, shape in SHAPES.items() if shape in by_shape} | by_shape


def alphabet_of(lessons: Sequence[Lesson], drawn: Sequence[str], start: Model | None, charset: str | None) -> Alphabet:
    """A typeface's characters are all there is. Pages show only some, so alone they keep the built-in model's."""
    usual = set(load("print").characters)
    added = shown_by(lesson for lesson in lessons if lesson.kind == "page")
    if start is None and not drawn:
        added |= usual
    if charset is not None:
        added &= set(parse_charset(charset))
    kept = set(start.characters if start else ())
    if start:  # a character goes with the last lesson that showed it, if that one was replaced
        gone = shown_by(start.lessons) - shown_by(lessons)
        is_general = all(lesson.kind == "page" for lesson in start.lessons) and kept - shown_by(start.lessons)
        kept -= gone - usual if is_general or usual <= kept else gone
    return Alphabet.of({*drawn, *added, *kept})


def tiles_of(choices: Sequence[Choice], start: Model | None, places: dict[str, int]) -> tuple[Tiles, ...]:
    """The exact cells of the new typefaces, and of those that `start` knew and they do not replace."""
    tiles = {}
    for old in start.tiles if start else ():
        assert start is not None
        tiles[old.key] = replace(old, classes=np.array([places.get(start.alphabet[each], -1) for each in old.classes]))
    for choice in choices:
        if cells := choice.typeface.cells:
            wanted = set(choice.texts)
            classes = np.array([places[text] if text in wanted else -1 for text in cells.texts])
            tiles[choice.key] = Tiles(cells.pixels, classes, cells.baseline, cells.cap_height, choice.key)
    kept = [(each, each.classes >= 0) for each in tiles.values()]
    return tuple(replace(each, cells=each.cells[mask], classes=each.classes[mask]) for each, mask in kept if mask.any())
