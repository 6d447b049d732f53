"""The characters of the built-in model."""

from glifo.blocks import UNKNOWN
from glifo.charsets import parse_charset
from glifo.recognition.alphabets import SHAPES

_LEFT_OUT = "´¨¸¯ĲĳĸĿŀŉſŦŧĨĩĬĭŎŏŨũĔĕЀЍѐѝ"  # lone accents, digraphs, and letters that no living language needs
_MORE = "ȘșȚț‘’“”„–—…•€™←↑→↓↔▲▼◄►■●✓♪─│┌┐└┘├┤┬┴┼═║╔╗╚╝╠╣╦╩╬╟╢╤╧╭╮╰╯█▀▄▌▐░▒▓"

CHARACTERS = [text for text in parse_charset("latin-ext+cyrillic+greek") + _MORE if text not in _LEFT_OUT]
CLASSES = ["", *(text for text in CHARACTERS if text not in SHAPES), UNKNOWN]
"""The network's outputs: no glyph, each shape, and a glyph of another script."""
ALPHABET = (*CLASSES, *(text for text in CHARACTERS if text in SHAPES))
