"""Sets of characters as users write them: `hex`, `A-Z0-9<`, `digits+.,-`, `ascii+cyrillic`."""

import re
import unicodedata
from collections.abc import Sequence

from glifo.errors import UsageError

NAMED = {
    "digits": "0-9",
    "lower": "a-z",
    "upper": "A-Z",
    "letters": "A-Za-z",
    "hex": "0-9A-Fa-f",
    "base32": "A-Z2-7=",
    "base64": "A-Za-z0-9+/=",
    "mrz": "A-Z0-9<",
    "ascii": "!-~",
    "latin1": "!-~¡-ÿ",
    "latin-ext": "!-~¡-ž",
    "greek": "ΆΈ-ώ",
    "cyrillic": "Ѐ-џҐґ",
    "hiragana": "ぁ-ゖ",
    "katakana": "ァ-ー",
    "box": "─-▟",
}
_PC_SYMBOLS = " ☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼"  # Python's cp437 has control codes in their places
CP437 = _PC_SYMBOLS + bytes(range(len(_PC_SYMBOLS), 255)).decode("cp437").replace("\x7f", "⌂") + " "

MAX_CHARACTERS = 70_000  # more than a font can hold
_TYPO_LIKENESS = 0.8  # `digit` and `base46` are slips; `abcdef` is a set

_PART = re.compile(r"(?:\\.|[^+])+", re.DOTALL)
_ITEM = re.compile(r"(\\.|.)(?:-(\\.|.))?", re.DOTALL)


def parse_charset(spec: str) -> str:
    """The visible characters that `spec` stands for, each once, in its order.

    `spec` holds characters and ranges, or names and those joined by `+`. A backslash makes the next character plain.
    """
    spec = unicodedata.normalize("NFC", spec)
    if all(word.strip().lower() in NAMED for word in spec.split(",")):
        spec = spec.replace(",", "+")
    parts = _PART.findall(spec)
    for part in parts:
        _refuse_misspelt_name(part)
    if not any(part.strip().lower() in NAMED for part in parts):
        parts = [spec]
    items = [item for part in parts for item in _ITEM.findall(NAMED.get(part.strip().lower(), part))]
    spans = [_codes(*item) for item in items]
    if sum(map(len, spans)) > MAX_CHARACTERS:
        raise UsageError(f"the charset holds more than {MAX_CHARACTERS:,} characters; narrow its ranges")
    characters = dict.fromkeys(chr(code) for span in spans for code in span)
    if visible := "".join(character for character in characters if character.isprintable() and character != " "):
        return visible
    raise UsageError(f"the charset is empty; give characters, ranges such as A-Z, or one of {', '.join(NAMED)}")


def _codes(first: str, last: str) -> Sequence[int]:
    first, last = first[-1], (last or first)[-1]
    if first <= last:
        return range(ord(first), ord(last) + 1)
    if first.isalnum() and last.isalnum():
        raise UsageError(f"the charset's range {first}-{last} runs backwards; write \\- for a hyphen")
    return [ord(first), ord("-"), ord(last)]  # signs in a row, as in +-*/


def _refuse_misspelt_name(part: str) -> None:
    from difflib import get_close_matches  # reading without a charset should not pay for the import

    word = part.strip().lower()
    if word not in NAMED and word.isalnum() and (names := get_close_matches(word, NAMED, 1, _TYPO_LIKENESS)):
        raise UsageError(f"no charset is named {part}: write {names[0]}, or \\{part} for just these characters")
