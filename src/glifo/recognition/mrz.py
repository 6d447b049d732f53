"""Machine-readable zones of passports, visas and identity cards, as ICAO Doc 9303 lays them out."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

from glifo.recognition.checks import Check

SPARE_GLYPHS = 2  # dirt may lengthen a line, and a glyph may be lost
LETTER_ODDS = 0.05  # against a digit, where a field takes both: numbers are mostly digits, and O and 0 look alike
FEWEST_FILLERS = 2  # every zone has at least the << after a surname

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
    texts = [line.replace(" ", "") for line in lines]
    first = 0
    while first < len(texts):
        zone = _zone_at(first, texts)
        if zone:
            yield zone
        first += len(zone.patterns) if zone else 1


def check_digit(field: str) -> int:
    return sum(_VALUES[character] * weight for character, weight in zip(field, cycle((7, 3, 1)))) % 10


def _zone_at(first: int, texts: list[str]) -> Zone | None:
    def has(count: int, length: int) -> bool:
        lines = texts[first : first + count]
        even = all(abs(len(line) - length) <= SPARE_GLYPHS for line in lines)
        return len(lines) == count and even and "".join(lines).count("<") >= FEWEST_FILLERS

    if has(3, 30):
        return Zone(first, _CARD_PATTERNS, slice(0, 2), _card_passes)
    for length in (44, 36):
        # French cards from before 2021 have two lines of 36, in a layout of their own.
        if has(2, length) and "<" in texts[first] and not texts[first].startswith("IDFRA"):
            visa = texts[first].startswith("V")
            rest = f"{_ANY}{{{length - 28}}}" if visa else f"{_ANY}{{{length - 29}}}{_DIGIT}"
            patterns = f"[A-Z]{_ANY}{_NAME}{{{length - 2}}}", f"{_ANY}{{9}}{_DIGIT}{_NAME}{{3}}{_DATES}{rest}"
            return Zone(first, patterns, slice(1, 2), _visa_passes if visa else _passport_passes)
    return None


def _visa_passes(line: str) -> bool:
    return _number_holds(line[:10]) and _holds(line[13:20]) and _holds(line[21:28])


def _passport_passes(line: str) -> bool:
    personal_number_holds = len(line) != 44 or _holds(line[28:43])
    return _visa_passes(line) and personal_number_holds and _holds(line[:10] + line[13:20] + line[21:])


def _card_passes(lines: str) -> bool:
    upper, middle = lines.split("\n")
    composite = upper[5:] + middle[:7] + middle[8:15] + middle[18:]
    return _number_holds(upper[5:15]) and _holds(middle[:7]) and _holds(middle[8:15]) and _holds(composite)


def _number_holds(field: str) -> bool:
    """A filler for a check digit says that the number runs on in the optional data, which the composite covers."""
    return field.endswith("<") or _holds(field)


def _holds(field: str) -> bool:
    """Whether a field ends in its own check digit. That of an empty field may be a filler."""
    return set(field) <= _VALUES.keys() and (set(field) == {"<"} or field[-1:] == str(check_digit(field[:-1])))
