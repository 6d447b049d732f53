"""Text without a language: random characters, with enough runs, look-alikes and ligatures to give real neighbours."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.random import Generator

SPACE = " "
COLUMNS = 40
LOOK_ALIKES = "0O0O0O0Oo1lI1lI1lI|iil!ce,.,.:;'`\"-_~cCoOsSvVwWxXzZuUpPkK5S8B2Z()[]{}rnm"
DIGITS = "0123456789" * 3 + "000000111abcdefABCDEF"
FRAMES = "││││││││║║├┤┼┌┐└┘┬┴▒░█"
RULES = ("────", "─────", "──", "┌───┐", "└───┘", "├──", "└──", "─┬─", "─┴─", "─┼─", "╔══╗", "╚══╝", "├─┤")
SHADES = ("▒▒▒▒", "▒▒▒▒", "░░░", "▓▓", "████", "███")
SHAPED_IN_CODE = (
    *("==", "==", "!=", "!=", "->", "->", "=>", "<=", "<=", ">=", ">=", "===", "!==", "::", "//", "__", "__", "**"),
    *("www", "...", "..", "<-", "<<", ">>", "++", "--", "&&", "||", ":=", "/*", "*/", "</", "/>", "<>", "##", "###"),
    *("<!--", "-->", "|>", "<|", "??", "?.", "!!", ";;", "#!", "#{", "#[", "#(", "~~", "====", "0x1", "1:2"),
    *("<=>", ">>>", "<<<", "***", "///", "+=", "-=", "|=", "/=", "=~", "[]", "{|", "|}", "a-b", "A-B", "a*b", "://"),
)
SHAPED_IN_PROSE = (
    *("fi", "fi", "fl", "ff", "ffi", "ft", "tt", "ti", "rn", "rn", "rm", "ri", "rt", "cl", "vv", "ll", "il", "li"),
    *("To", "Te", "Ta", "Ty", "Tr", "AV", "VA", "AT", "AY", "LT", "LY", "PA", "FA", "Wa", "We", "Va", "Vo", "Yo"),
    *("r.", "r,", "y.", "y,", "v.", "w.", "P.", "F.", "T.", "V.", "Y,", "11", "f)", "(j", "Th", "''", "ry", "rv"),
)

# The kinds of word, with the share of each and its greatest length. Random ones lead, so that no language is learnt.
KINDS = {
    "any": (0.40, 9),
    "small": (0.14, 8),
    "capital": (0.05, 7),
    "number": (0.06, 6),
    "alike": (0.18, 4),
    "repeated": (0.05, 5),
    "shaped": (0.12, 1),
}
GAPS = {0: 0.45, 1: 0.4, 2: 0.1, 4: 0.05}  # spaces after a word
FRAMED_PAGES = 0.25
FEWEST_MEMBERS = 8  # a kind with fewer, such as the one digit of a sheet, would crowd out the rest

Word = str | list[str]
"""A string is to be shaped as a whole, with kerning and ligatures. A list's texts are set one by one."""


class Gibberish:
    """Writes lines of some texts, each about as often as `frequencies` says."""

    def __init__(self, frequencies: Mapping[str, float], fixed_pitch: bool) -> None:
        self._texts = np.array(list(frequencies), object)
        shaped = SHAPED_IN_CODE + RULES + SHADES if fixed_pitch else SHAPED_IN_PROSE
        self._shaped = [word for word in shaped if set(word) <= frequencies.keys()]
        self._frames = [text for text in FRAMES if text in frequencies and fixed_pitch]
        odds = np.array(list(frequencies.values()))
        special = {
            "small": odds * [text.islower() for text in frequencies],
            "capital": odds * [text.isupper() for text in frequencies],
            "number": odds * [DIGITS.count(text) for text in frequencies],
            "alike": np.array([LOOK_ALIKES.count(text) for text in frequencies]),
        }
        usable = {kind: each for kind, each in special.items() if np.count_nonzero(each) >= FEWEST_MEMBERS}
        self._odds = dict.fromkeys(KINDS, odds) | usable

    def lines(self, count: int, rng: Generator) -> Iterator[list[Word]]:
        words = self._words(count * COLUMNS, rng)
        is_framed = self._frames and rng.random() < FRAMED_PAGES
        for _ in range(count):
            line: list[Word] = [[str(rng.choice(self._frames))]] if is_framed else []
            length = len(line)
            while length < COLUMNS:
                line.append(next(words))
                length += len(line[-1])
            yield line

    def _words(self, most: int, rng: Generator) -> Iterator[Word]:
        """Words and the gaps after them. All their chances are thrown at once, for speed."""
        kinds = rng.choice(list(KINDS), most, p=[share for share, _ in KINDS.values()]).tolist()
        gaps = rng.choice(list(GAPS), most, p=list(GAPS.values())).tolist()
        pools = {kind: rng.choice(self._texts, most, p=odds / odds.sum()).tolist() for kind, odds in self._odds.items()}
        taken = 0
        for kind, gap, luck in zip(kinds, gaps, rng.random(most).tolist(), strict=True):
            length = 1 + int(luck * KINDS[kind][1])
            if kind == "shaped" and self._shaped:
                yield self._shaped[int(luck * len(self._shaped))]
            elif kind == "repeated":
                yield [pools[kind][taken]] * (length + 1)
            else:
                yield pools[kind][taken : taken + length]
            yield [SPACE] * gap
            taken = (taken + length) % most
