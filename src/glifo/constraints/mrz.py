"""Machine-readable zones of passports, visas and identity cards, as ICAO Doc 9303 lays them out."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

from glifo.constraints.checks import Check

SPARE_GLYPHS = 2  # dirt may lengthen a line, and a glyph may be lost
LETTER_ODDS = 0.05  # against a digit, where a field takes both: numbers are mostly digits, and O and 0 look alike
FEWEST_FILLERS = 2  # every zone has at least the << after a surname
MAX_NAME_DIGITS = 10  # a name's letters may be misread as digits, but the line of dates has at least 14
CARD, SMALL, LARGE = LENGTHS = 30, 36, 44  # of a line: TD1; TD2 and MRV-B; TD3 and MRV-A

_VALUES = {character: value for value, character in enumerate("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")} | {"<": 0}
_NAME, _ANY, _DIGIT = "[A-Z<]", "[A-Z0-9<]", "[0-9<]"
_DATES = f"{_DIGIT}{{7}}[MFX<]{_DIGIT}{{7}}"
_CARD_PATTERNS = (
    f"[A-Z]{_ANY}{_NAME}{{3}}{_ANY}{{9}}{_DIGIT}{_ANY}{{15}}",
    f"{_DATES}{_NAME}{{3}}{_ANY}{{11}}{_DIGIT}",
    f"{_NAME}{{30}}",
)


class Zone(NamedTuple):
    first: int
    """The index of its first line."""
    patterns: tuple[str, ...]
    """One for each of its lines."""
    checked: slice
    """Which of its lines hold check digits."""
    check: Check


def find_zones(lines: Sequence[str]) -> Iterator[Zone]:
    texts = [line.replace(" ", "").upper() for line in lines]  # a V among fillers is easily read as v
    first = 0
    while first < len(texts):
        zone = _zone_at(first, texts)
        if zone:
            yield zone
        first += len(zone.patterns) if zone else 1


def check_digit(field: str) -> int:
    return sum(_VALUES[character] * weight for character, weight in zip(field, cycle((7, 3, 1)))) % 10


def _zone_at(first: int, texts: list[str]) -> Zone | None:
    def has(count: int, length: int, name: int) -> bool:
        lines = texts[first : first + count]
        even = len(lines) == count and all(abs(len(line) - length) <= SPARE_GLYPHS for line in lines)
        return even and "".join(lines).count("<") >= FEWEST_FILLERS and _is_name(lines[name])

    if has(3, CARD, name=2):
        return Zone(first, _CARD_PATTERNS, slice(0, 2), _card_passes)
    for length in (LARGE, SMALL):
        # French cards from before 2021 have two lines of 36, in a layout of their own.
        if has(2, length, name=0) and not texts[first].startswith("IDFRA"):
            visa = texts[first].startswith("V")
            rest = f"{_ANY}{{{length - 28}}}" if visa else f"{_ANY}{{{length - 29}}}{_DIGIT}"
            patterns = f"[A-Z]{_ANY}{_NAME}{{{length - 2}}}", f"{_ANY}{{9}}{_DIGIT}{_NAME}{{3}}{_DATES}{rest}"
            return Zone(first, patterns, slice(1, 2), _visa_passes if visa else _passport_passes)
    return None


def _is_name(line: str) -> bool:
    """This tells a zone from one that starts a line too early, at other text of the same length."""
    return "<" in line and sum(map(str.isdigit, line)) <= MAX_NAME_DIGITS


def _visa_passes(line: str) -> bool:
    return all(map(_holds, (line[:10], line[13:20], line[21:28])))


def _passport_passes(line: str) -> bool:
    """A passport, or a card of two lines. Only a card's number may be long."""
    if len(line) == SMALL:
        fields = [_whole_number(line[:10], line[28:35])]
    else:  # an unused personal number may have a filler for its check digit
        fields = [line[:10]] if set(line[28:43]) == {"<"} else [line[:10], line[28:43]]
    return all(map(_holds, (*fields, line[13:20], line[21:28], line[:10] + line[13:20] + line[21:])))


def _card_passes(lines: str) -> bool:
    upper, middle = lines.split("\n")
    composite = upper[5:] + middle[:7] + middle[8:15] + middle[18:]
    return all(map(_holds, (_whole_number(upper[5:15], upper[15:]), middle[:7], middle[8:15], composite)))


def _whole_number(field: str, optional_data: str) -> str:
    """A card's number with its check digit.

    One of over nine characters has a filler in that digit's place. Its rest then opens the optional data, followed by
    the check digit and a filler (note j of parts 5 and 6).
    """
    rest = optional_data.partition("<")[0]
    return field[:-1] + rest if field.endswith("<") and len(rest) > 1 else field


def _holds(field: str) -> bool:
    """Whether a field ends in its own check digit."""
    return set(field) <= _VALUES.keys() and field[-1:] == str(check_digit(field[:-1]))
