"""Set small pages of meaningless text, and remember where every glyph went."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from glifo.arrays import Array, Floats, Ints, Mask, Pixels
from glifo.teaching.faces import NO_INK, Face, Glyph, Pen

SPACE = " "
COLUMNS = 40
LOOK_ALIKES = "0O0Oo1lI1lI|il!,.,.:;'`\"-_~cCoOsSvVwWxXzZuUpPkK5S8B2Z()[]{}rnm"
FRAMES = "││││││││║║├┤┼┌┐└┘┬┴▒░█"
SHAPED_IN_CODE = (
    *("==", "==", "!=", "!=", "->", "->", "=>", "<=", "<=", ">=", ">=", "===", "!==", "::", "//", "__", "__", "**"),
    *("www", "...", "..", "<-", "<<", ">>", "++", "--", "&&", "||", ":=", "/*", "*/", "</", "/>", "<>", "##", "###"),
    *("<!--", "-->", "|>", "<|", "??", "?.", "!!", ";;", "#!", "#{", "#[", "#(", "~~", "---", "====", "0x1", "1:2"),
    *("<=>", ">>>", "<<<", "***", "///", "+=", "-=", "|=", "/=", "=~", "[]", "{|", "|}", "a-b", "A-B", "a*b", "://"),
)
SHAPED_IN_PROSE = (
    *("fi", "fi", "fl", "ff", "ffi", "ft", "tt", "ti", "rn", "rn", "rm", "ri", "rt", "cl", "vv", "ll", "il", "li"),
    *("To", "Te", "Ta", "Ty", "Tr", "AV", "VA", "AT", "AY", "LT", "LY", "PA", "FA", "Wa", "We", "Va", "Vo", "Yo"),
    *("r.", "r,", "y.", "y,", "v.", "w.", "P.", "F.", "T.", "V.", "Y,", "11", "f)", "(j", "Th", "''", "ry", "rv"),
)

# The kinds of word, with the share of each and its greatest length. Random ones lead, so that no language is learnt.
WORDS = {
    "any": (0.44, 9),
    "small": (0.13, 8),
    "capital": (0.05, 7),
    "number": (0.05, 6),
    "alike": (0.16, 4),
    "repeated": (0.05, 5),
    "shaped": (0.12, 1),
}
GAPS = {0: 0.45, 1: 0.4, 2: 0.1, 4: 0.05}  # spaces after a word
FRAMED_PAGES = 0.25
LEADING = (1.0, 1.0, 1.1, 1.2, 1.3, 1.45)  # line height over the height of the type
SPACE_WIDTH = (0.3, 0.55)  # in proportional type, over tall height


@dataclass(frozen=True)
class Setting:
    """How a page is set. Lengths are shares of tall height."""

    pen: Pen
    tracking: float = 0
    whole_pixels: bool = True
    """Whether advances are rounded, as terminals round them."""
    jump: float = 0
    """The standard deviation of a typewriter's letters about their places."""
    apart: bool = False
    """Whether lines are kept out of each other's windows."""


@dataclass(frozen=True)
class Page:
    """Set text. Every array has an entry for each glyph or space, in reading order."""

    ink: Pixels
    across: int
    """Columns of `ink` for each pixel. Horizontal positions count these columns."""
    texts: Array
    lefts: Floats
    """Where the glyph's cell starts."""
    advances: Floats
    middles: Floats
    """The centre of its ink."""
    baselines: Ints
    joined: Mask
    """Whether it runs into its neighbours, as rules and ligatures do, so that nothing lies between them."""
    capital: float
    ascender: float
    line_height: int


class _Case(dict[str, list[Glyph]]):
    """The glyphs of one face and pen, drawn when first needed."""

    def __init__(self, face: Face, pen: Pen) -> None:
        self.face, self.pen = face, pen

    def __missing__(self, text: str) -> list[Glyph]:
        self[text] = list(self.face.glyphs(text, self.pen))
        return self[text]


class Compositor:
    """Sets pages in one face, with its texts as often as `frequencies` says."""

    def __init__(self, face: Face, frequencies: Mapping[str, float]) -> None:
        self.face = face
        self._texts = np.array(list(frequencies), object)
        odds = np.array(list(frequencies.values()))
        shaped = SHAPED_IN_CODE if face.fixed_pitch else SHAPED_IN_PROSE
        self._shaped = [text for text in shaped if set(text) <= frequencies.keys()]
        self._frames = [text for text in FRAMES if text in frequencies and face.fixed_pitch]
        members = {
            "small": [text.islower() for text in frequencies],
            "capital": [text.isupper() for text in frequencies],
            "number": [text.isdigit() for text in frequencies],
        }
        chances = {kind: odds * member for kind, member in members.items()}
        chances["alike"] = np.array([LOOK_ALIKES.count(text) for text in frequencies])
        # A kind with few members, such as the digits of a Cyrillic alphabet, must not crowd out the rest.
        self._chances = {kind: chances[kind] if np.count_nonzero(chances.get(kind, 0)) >= 8 else odds for kind in WORDS}

    def set_page(self, lines: int, setting: Setting, rng: Generator) -> Page:
        pen, case = setting.pen, _Case(self.face, setting.pen)
        capital, ascender = self.face.heights(pen)
        rows = list(self._lines(lines, case, rng))
        inked = [glyph for row in rows for glyph, _ in row if glyph.ink.size]
        plain = [glyph for glyph in inked if glyph.text.isascii()] or inked
        body = max((g.top for g in plain), default=1) + max((len(g.ink) - g.top for g in plain), default=0)
        line_height = max(round(body * (3 if setting.apart else rng.choice(LEADING))), round(ascender), 1)

        glyphs, joined = zip(*(entry for row in rows for entry in row), strict=True)
        is_space = np.array([glyph.text == SPACE for glyph in glyphs])
        advances = np.array([glyph.advance for glyph in glyphs], float)
        if self.face.fixed_pitch:
            advances[:] = np.median(advances[~is_space])
        else:
            advances[is_space] = rng.uniform(*SPACE_WIDTH) * capital * pen.across
        tracking = setting.tracking * capital * pen.across
        if setting.whole_pixels:
            tracking = np.round((advances + tracking) / pen.across) * pen.across - advances
        advances = np.maximum(advances + tracking, 1)

        margin = 2 * line_height + 4
        line = np.repeat(np.arange(lines), [len(row) for row in rows])
        starts = np.cumsum(advances) - advances
        lefts = starts - starts[np.searchsorted(line, line)] + margin * pen.across
        baselines = margin + line * line_height
        jumps = rng.standard_t(5, (2, len(glyphs))).clip(-3, 3) * setting.jump * capital
        xs = np.floor(lefts + jumps[0] * pen.across + np.asarray(tracking) / 2 + 0.25).astype(int)
        ink = np.zeros((baselines[-1] + 2 * margin, (int(lefts.max()) // pen.across + margin) * pen.across), np.uint8)
        for glyph, x, y in zip(glyphs, xs.tolist(), np.rint(baselines + jumps[1]).astype(int).tolist(), strict=True):
            _stamp(ink, glyph.ink, x + glyph.left, y - glyph.top)

        # Within a ligature, a letter is where it would be by itself.
        case[SPACE] = [Glyph(SPACE, NO_INK, 0, 0, 0)]
        middles = xs + np.array(
            [(case[g.text][0] if tied else g).middle for g, tied in zip(glyphs, joined, strict=True)]
        )
        middles[is_space] = (lefts + advances / 2)[is_space]
        texts = np.array([glyph.text for glyph in glyphs], object)
        is_joined = np.array(joined) & self.face.fixed_pitch | np.array([_is_rule(text) for text in texts])
        return Page(
            ink, pen.across, texts, lefts, advances, middles, baselines, is_joined, capital, ascender, line_height
        )

    def _lines(self, count: int, case: _Case, rng: Generator) -> Iterator[list[tuple[Glyph, bool]]]:
        """Each line's glyphs, with whether they were shaped together with their neighbours."""
        words = self._words(count * COLUMNS, case, rng)
        is_framed = self._frames and rng.random() < FRAMED_PAGES
        for _ in range(count):
            line = [(case[rng.choice(self._frames)][0], False)] if is_framed else []
            while len(line) < COLUMNS:
                line += next(words)
            yield line

    def _words(self, most: int, case: _Case, rng: Generator) -> Iterator[list[tuple[Glyph, bool]]]:
        kinds = rng.choice(list(WORDS), most, p=[share for share, _ in WORDS.values()]).tolist()
        gaps = rng.choice(list(GAPS), most, p=list(GAPS.values())).tolist()
        pools = {k: rng.choice(self._texts, most, p=odds / odds.sum()).tolist() for k, odds in self._chances.items()}
        space, taken = (Glyph(SPACE, NO_INK, 0, 0, 0), False), 0
        for kind, gap, luck in zip(kinds, gaps, rng.random(most).tolist(), strict=True):
            if kind == "shaped" and self._shaped:
                word = [(glyph, True) for glyph in self.face.run(self._shaped[int(luck * len(self._shaped))], case.pen)]
            else:
                length = 1 + int(luck * WORDS[kind][1])
                texts = (
                    [pools[kind][taken]] * (length + 1) if kind == "repeated" else pools[kind][taken : taken + length]
                )
                variant = int(luck * 1e9)
                word = [(case[text][variant % len(case[text])], False) for text in texts]
                taken = (taken + length) % most
            yield word + [space] * gap


def _is_rule(text: str) -> bool:
    return text in "_—" or "─" <= text <= "▟"


def _stamp(page: Pixels, ink: Pixels, left: int, top: int) -> None:
    place = page[top : top + ink.shape[0], left : left + ink.shape[1]]
    if ink.size and place.shape == ink.shape:
        cv2.max(place, ink, dst=place)
