"""Find where a text or a pattern stands, in any of the readings that the doubtful glyphs allow."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice, product
from math import prod
from typing import NamedTuple

from glifo.blocks import Alternative, Block, Box, Glyph, Line, Match
from glifo.errors import UsageError

LEAST_ODDS = 0.003  # of a reading, against the likeliest one
MOST_DOUBTS, MOST_READINGS = 5, 64  # of one word, that a pattern is tried on

_STRAIGHT = str.maketrans("‘’“”„–—−", '\'\'"""---')  # what a keyboard has for them
_PRIVATE_USE = 0xF0000

_Variant = dict[int, Alternative]
"""The places that are read otherwise."""


class _Place(NamedTuple):
    """One character of the text."""

    text: str
    glyph: Glyph | None
    """None for a space or a line's end."""
    others: tuple[Alternative, ...] = ()


class _Rank(NamedTuple):
    """The lowest is the best."""

    is_part_of_word: bool
    rough_doubt: float
    is_among_words: bool
    doubt: float


class _Hit(NamedTuple):
    rank: _Rank
    span: range
    match: Match


def find(blocks: Iterable[tuple[int, Block]], wanted: str | re.Pattern[str]) -> list[Match]:
    """Each block comes with its page's number.

    Whole words go first; then the likelier; then those that stand alone, as a button's label does.
    """
    wording = wanted.pattern if isinstance(wanted, re.Pattern) else wanted
    if not isinstance(wording, str) or not wording.strip():
        raise UsageError("nothing to find; give a text, or a pattern compiled from one")
    found: list[_Hit] = []
    for page, block in blocks:
        if isinstance(wanted, re.Pattern):
            found += (each for line in block.lines for each in _Passage.of([line], page).matches_of(wanted))
        else:  # a text may wrap, but not from one row of a table to the next
            passages = [[line] for line in block.lines] if block.ruling else [list(block.lines)]
            found += (each for lines in passages for each in _Passage.of(lines, page).places_of(wanted))
    return [each.match for each in sorted(found, key=lambda each: each.rank)]


@dataclass(frozen=True)
class _Passage:
    places: list[_Place]
    page: int

    @classmethod
    def of(cls, lines: Sequence[Line], page: int) -> "_Passage":
        places: list[_Place] = []
        for line in lines:
            places += [_Place("\n", None)] * bool(places) * (1 + line.blank_lines_before)
            for index, glyph in enumerate(line.glyphs):
                places += [_Place(" ", None)] * (glyph.spaces_before if index else 0)
                others = glyph.alternatives if glyph.doubtful and len(glyph.text) == 1 else ()
                others = tuple(each for each in others if len(each.text) < 2)
                places += (_Place(letter, glyph, others) for letter in glyph.text)
        return cls(places, page)

    @cached_property
    def text(self) -> str:
        return "".join(place.text for place in self.places)

    def places_of(self, wanted: str) -> Iterator[_Hit]:
        """Each doubtful place is written as a code of its own, which matches all that it may be."""
        wanted = " ".join(unicodedata.normalize("NFC", wanted).translate(_STRAIGHT).split())
        letters, codes = list(self.text.translate(_STRAIGHT)), dict[str, str]()
        known: dict[frozenset[str], str] = {}
        for index, place in enumerate(self.places):
            if place.others:
                options = frozenset([letters[index], *(each.text.translate(_STRAIGHT) for each in place.others)])
                if options not in known:
                    known[options] = chr(_PRIVATE_USE + len(known))
                    codes.update({option: codes.get(option, "") + known[options] for option in options})
                letters[index] = known[options]
        dirt = f"[{blanks}]{{0,2}}?" if (blanks := codes.get("")) else ""
        steps = (r"( +|\n)" if each == " " else f"([{re.escape(each)}{codes.get(each, '')}])" for each in wanted)
        for match in re.finditer(dirt.join(steps), "".join(letters)):
            matched = {match.start(group): letter for group, letter in enumerate(wanted, 1)}
            reading = {}
            for index in range(*match.span()):
                place, letter = self.places[index], matched.get(index, "")
                if place.glyph and place.text.translate(_STRAIGHT) != letter:
                    reading[index] = next(o for o in place.others if o.text.translate(_STRAIGHT) == letter)
            if self._odds(reading) > LEAST_ODDS:
                yield self._found(range(*match.span()), reading)

    def matches_of(self, pattern: re.Pattern[str]) -> Iterator[_Hit]:
        """Of matches that overlap, the best. One that needs another reading must be whole words."""
        found = []
        for whole in self._readings():
            letters = list(self.text)
            for index, other in whole.items():
                letters[index] = other.text
            indices = [index for index, letter in enumerate(letters) if letter]
            for match in pattern.finditer("".join(letters)):
                if inked := [index for index in indices[slice(*match.span())] if self.places[index].glyph]:
                    span = range(inked[0], inked[-1] + 1)
                    if not whole or (whole.keys() & span and self._odds(whole, span) > LEAST_ODDS):
                        each = self._found(span, {index: whole[index] for index in whole.keys() & span})
                        if not (whole and each.rank.is_part_of_word):
                            found.append(each)
        taken: set[int] = set()
        for each in sorted(found, key=lambda each: each.rank):
            if taken.isdisjoint(each.span):
                taken.update(each.span)
                yield each

    def _readings(self) -> Iterator[_Variant]:
        """The likeliest; those that vary one word; and those that prefer one kind of character throughout."""
        yield {}
        for _, word in groupby(range(len(self.places)), lambda index: self.places[index].glyph is None):
            doubts = sorted((index for index in word if self.places[index].others), key=self._confidence)[:MOST_DOUBTS]
            choices = islice(product(*([None, *self.places[index].others] for index in doubts)), 1, None)
            readings = ({i: other for i, other in zip(doubts, each, strict=True) if other} for each in choices)
            yield from sorted(readings, key=self._odds, reverse=True)[:MOST_READINGS]
        kinds: list[Callable[[str], bool]] = [str.isdecimal, str.isupper, str.islower]
        for kind in kinds:
            doubts = [index for index, place in enumerate(self.places) if place.others and not kind(place.text)]
            yield {i: other for i in doubts for other in reversed(self.places[i].others) if kind(other.text)}

    def _confidence(self, index: int) -> float:
        glyph = self.places[index].glyph
        return glyph.confidence if glyph else 1.0

    def _odds(self, reading: _Variant, span: range | None = None) -> float:
        own = (index for index in reading if span is None or index in span)
        return prod(reading[index].confidence / max(self._confidence(index), LEAST_ODDS) for index in own)

    def _found(self, span: range, reading: _Variant) -> _Hit:
        text = "".join(reading[index].text if index in reading else self.text[index] for index in span)
        confidence = min(reading[index].confidence if index in reading else self._confidence(index) for index in span)
        lines = groupby(self.places[span.start : span.stop], lambda place: place.text == "\n")
        boxes = [Box.around(each.glyph.box for each in line if each.glyph) for is_end, line in lines if not is_end]
        left, top, right, bottom = max(boxes, key=lambda box: box.width * box.height)
        match = Match(
            text.replace("\n", " "),
            Box.around(boxes),
            ((left + right) // 2, (top + bottom) // 2),
            confidence,
            self.page,
        )
        before, after = self.text[max(span.start - 2, 0) : span.start], self.text[span.stop : span.stop + 2]
        is_part = (before[-1:].isalnum() and text[0].isalnum()) or (text[-1].isalnum() and after[:1].isalnum())
        is_among = bool(before.rpartition("\n")[2].strip() or after.partition("\n")[0].strip())
        return _Hit(_Rank(is_part, round(1 - confidence, 1), is_among, 1 - confidence), span, match)
