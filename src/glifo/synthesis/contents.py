"""What fills a panel: code, prose, tables, controls, forms. Each function writes one kind on a canvas.

Every probability and range here was set by eye, beside real screenshots and scans.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np

from glifo.synthesis import clutter
from glifo.synthesis.assets import Assets, Type
from glifo.synthesis.canvas import FULL, Canvas, Rectangle
from glifo.synthesis.faces import OutlineFace
from glifo.synthesis.fonts import Font
from glifo.synthesis.randomness import Random

TOKEN, LINE = re.compile(r"\w+|[^\w\s]+"), re.compile(".+")
FOREIGN = ((0x4E00, 0x6FFF), (0x3042, 0x3093), (0xAC00, 0xB7FF), (0x5D0, 0x5EA), (0xFE8F, 0xFEF4), (0x10D0, 0x10F0))


@dataclass(frozen=True)
class Panel:
    canvas: Canvas
    type: Type
    assets: Assets
    rng: Random
    on_screen: bool

    @property
    def cap_height(self) -> float:
        return self.type.body.cap_height

    @property
    def hairline(self) -> int:
        return max(round(self.cap_height * self.rng.uniform(0.04, 0.12)), 1)

    def margin(self) -> float:
        return round(self.rng.choice([0, 0.3, 1, 2]) * self.rng.uniform(0.3, 1.5) * self.cap_height)

    def baselines(self, line_height: float) -> Iterator[int]:
        """Down the panel. The last line may be cut by its edge."""
        y = self.cap_height * 1.15 + self.margin()
        while y < self.canvas.height + self.cap_height / 2:
            yield round(y)
            y += line_height

    def band(self, left: float, right: float, baseline: int, height: float) -> Rectangle:
        """An area of this height about the middle of a line."""
        middle = baseline - 0.42 * self.cap_height
        return left, middle - height / 2, right, middle + height / 2

    def phrase(self, words: Iterator[str], most: int) -> str:
        return " ".join(islice(words, self.rng.randint(1, most)))

    def foreign(self, x: float, baseline: int) -> float:
        """A few glyphs of a script that is not in the alphabet. Returns where they end."""
        rng, font = self.rng, self.type.body
        if "foreign" not in self.assets.families or not isinstance(font.face, OutlineFace):
            return x
        other, (first, last) = font.in_face(self.assets.family("foreign", rng).styles[0]), rng.choice(FOREIGN)
        other.pitch = font.pitch
        text = "".join(filter(other.face.has, (chr(rng.randint(first, last)) for _ in range(rng.randint(1, 8)))))
        for character in text:
            x = self.canvas.write(character, other, x, baseline)[-1]
        return x


Content = Callable[[Panel], None]


def listing(panel: Panel, lines: Callable[[int], Iterator[str]] | None = None) -> None:
    """An editor, a terminal or a typed page. `lines` gives its text, for so many columns."""
    canvas, rng, font, cap_height = panel.canvas, panel.rng, panel.type.body, panel.cap_height
    is_tight = not isinstance(font.face, OutlineFace) and rng.chance(0.65 if cap_height < 9 else 0.3)
    line_height = (
        round(cap_height) + rng.choice([1, 1, 1, 2, 3, 4]) if is_tight else round(cap_height * rng.uniform(1.4, 2.3))
    )
    if font.face.has("│") and rng.chance(0.5):  # terminals leave no gap between frames
        line_height = max(len(font["│"][0].ink) - rng.randint(0, 1), round(cap_height) + 1)
    line_height *= 2 if rng.chance(0.07) else 1
    left, pitch = panel.margin(), font.space
    texts = (lines or panel.type.writer.lines)(max(int((canvas.width - left) / pitch) + rng.randint(-6, 1), 6))
    number = rng.choice([1, 8, 25, 95, 1200]) if rng.chance(0.25) else None
    is_coloured, is_styled, is_marked = panel.on_screen and rng.chance(0.6), rng.chance(0.25), rng.chance(0.5)
    tones = [FULL, FULL, *(rng.uniform(70, FULL) for _ in range(4))]
    fold_side, fold_tone, as_chevrons = cap_height * rng.uniform(0.6, 0.95), rng.uniform(90, FULL), rng.chance(1 / 3)
    shows_spaces = rng.chance(1 / 8)
    fold_x = left + 6 * pitch * (number is not None) - fold_side * rng.uniform(0.6, 1.3)
    has_folds = panel.on_screen and cap_height > 8 and fold_x > fold_side / 2 and rng.chance(0.3 if number else 0.1)
    for baseline, text in zip(panel.baselines(line_height), texts, strict=False):
        if has_folds:
            clutter.draw_fold(
                canvas, fold_x, panel.band(0, 0, baseline, line_height), fold_side, fold_tone, as_chevrons, rng
            )
        if number is not None:
            text, number = f"{number:4}  {text}", number + 1
        split = rng.randint(0, len(text)) if is_styled else len(text)
        edges = canvas.write(text[:split], font, left, baseline)
        if text[split:]:
            edges[-1:] = canvas.write(text[split:], _on_grid(panel.type.emphasis, font), edges[-1], baseline)
        if rng.chance(0.02):
            panel.foreign(edges[-1] + pitch, baseline)
        for token in rng.choice([TOKEN, TOKEN, LINE]).finditer(text) if is_coloured else ():
            canvas.tint(panel.band(edges[token.start()], canvas.width, baseline, line_height), rng.choice(tones))
        if number is not None and panel.on_screen:
            canvas.tint(panel.band(0, left + 5 * pitch, baseline, line_height), tones[-1])
        if is_marked and panel.on_screen:
            _mark_up(panel, text, [*edges, edges[-1] + pitch], baseline, line_height, shows_spaces)
        elif is_marked and text and rng.chance(0.1):
            start, end = sorted(rng.sample(edges, 2))
            _underline(panel, start, end, baseline)


def _on_grid(font: Font, grid: Font) -> Font:
    return font if font.pitch == grid.pitch else grid


def _mark_up(panel: Panel, text: str, edges: list[float], baseline: int, line_height: int, shows_spaces: bool) -> None:
    """What editors and terminals draw over a line: guides, selections, cursors and squiggles."""
    canvas, rng = panel.canvas, panel.rng
    start, end = sorted(rng.sample(edges, 2))
    cell = rng.randrange(len(edges) - 1)
    for column in range(0, len(text) - len(text.lstrip()), 4) if rng.chance(0.7) else ():
        canvas.fill(panel.band(edges[column], edges[column] + 1, baseline, line_height), 50)
    tone = rng.uniform(50, 130)
    for gap in re.finditer(" ", text) if shows_spaces else ():  # some editors show white space as dots
        x, y = (edges[gap.start()] + edges[gap.end()]) / 2, baseline - 0.42 * panel.cap_height
        canvas.fill((x - 0.8, y - 0.8, x + 0.8, y + 0.8), tone)
    match rng.weighted(
        {"": 5, "line": 0.6, "selection": 1, "reverse": 0.9, "block": 1.2, "bar": 0.7, "underline": 0.9, "keys": 0.7}
    ):
        case "keys":  # a menu on grey, whose hot keys are on the other side of it
            canvas.fill(area := panel.band(start, end, baseline, line_height), rng.uniform(90, 170))
            canvas.tint(area, tone := rng.choice([0, FULL]))
            for left, right in pairwise(edges):
                if start <= left < end and rng.chance(0.15):
                    canvas.tint(panel.band(left, right, baseline, line_height), FULL - tone)
        case "line" if rng.chance(0.4):
            canvas.frame(panel.band(edges[0], canvas.width, baseline, line_height), rng.uniform(15, 60))
        case "line":
            _highlight(panel, panel.band(0, canvas.width, baseline, line_height), reverse=rng.chance(0.4))
        case "selection" | "reverse" as kind:
            _highlight(panel, panel.band(start, end, baseline, line_height), reverse=kind == "reverse")
        case "block":
            cell = rng.choice([cell, len(edges) - 2])
            area = panel.band(edges[cell], edges[cell + 1], baseline, line_height)
            canvas.frame(area, FULL) if rng.chance(0.25) else _highlight(panel, area, reverse=True)
            canvas.decoy((edges[-2], baseline - panel.cap_height, edges[-1], baseline))
        case "bar":
            canvas.fill(panel.band(edges[cell] - 0.5, edges[cell] + rng.uniform(0.5, 1.5), baseline, line_height), FULL)
        case "underline":
            words = list(re.finditer(r"[^\s_]{2,}", text))  # under a space, it would be an underscore
            for word in rng.sample(words, min(len(words), 1)):
                _underline(panel, edges[word.start()], edges[word.end()], baseline)


def _highlight(panel: Panel, area: Rectangle, reverse: bool) -> None:
    rng = panel.rng
    panel.canvas.fill(area, rng.uniform(150, FULL) if reverse else rng.uniform(12, 100))
    panel.canvas.tint(area, rng.uniform(0, 40) if reverse else rng.uniform(190, FULL))


def _underline(panel: Panel, left: float, right: float, baseline: int) -> None:
    rng, size = panel.rng, panel.cap_height
    y, tone = baseline + max(round(rng.uniform(0.05, 0.25) * size), 1), rng.uniform(110, FULL)
    if panel.on_screen and rng.chance(0.3):
        step = max(size / 4, 2)
        squiggle = [(left + n * step, y + n % 2 * step / 1.3) for n in range(int((right - left) / step) + 2)]
        panel.canvas.stroke(squiggle, tone)
    else:
        panel.canvas.fill((left, y, right, y + panel.hairline), tone)


def prose(panel: Panel) -> None:
    """Paragraphs with headings, emphasis, links and code."""
    canvas, rng, body, size = panel.canvas, panel.rng, panel.type.body, panel.cap_height
    words, left, line_height = panel.type.writer.words(), panel.margin(), size * rng.uniform(1.5, 2.3)
    is_justified, is_styled, is_outline = rng.chance(0.4), rng.chance(0.5), isinstance(body.face, OutlineFace)
    code = (
        body.in_face(panel.assets.family("typed" if rng.chance(0.5) else "code", rng).styles[0])
        if is_styled and is_outline
        else body
    )
    code = code if isinstance(code.face, OutlineFace) else body
    right, baselines = canvas.width - rng.choice([0, 3, 6]) * size, panel.baselines(line_height)
    for baseline in baselines:
        if is_outline and rng.chance(0.04):
            heading = rng.choice([body, panel.type.emphasis]).enlarged(rng.uniform(1.2, 2.2))
            canvas.write(panel.phrase(words, 5), heading, left, next(baselines, baseline + round(line_height)))
            next(baselines, None)
            continue
        x, end = left + rng.chance(0.1) * 2 * size, right * (rng.random() if rng.chance(0.15) else 1)
        spread = rng.choice([0.9, 1, 1.2, 1.6, 2.4]) * rng.uniform(0.95, 1.1) if is_justified else 1
        if rng.chance(0.06):
            x = canvas.write(rng.choice(["•", "•", "-", "–", "*", "1.", "(a)", "♪"]), body, x, baseline)[-1] + size
        while x < end:
            font = rng.choice([body, body, body, panel.type.emphasis, code]) if is_styled else body
            start, text = x, panel.phrase(panel.type.writer.code_words() if font is code is not body else words, 4)
            x = canvas.write(text, font, x, baseline, 1 if font.pitch else spread)[-1]
            if font is not body and font.pitch and panel.on_screen and rng.chance(0.5):
                canvas.fill(panel.band(start - 2, x + 2, baseline, 1.6 * size), rng.uniform(10, 35))
            elif rng.chance(0.05):
                canvas.tint(panel.band(start, x, baseline, line_height), rng.uniform(100, FULL))
                _underline(panel, start, x, baseline)
            if is_outline and rng.chance(0.02):
                x = _write_scripts(panel, words, x + body.space * spread, baseline)
            if font is not body and rng.chance(0.3):
                x = canvas.write(rng.choice(",.,.):;"), body, x, baseline)[-1]
            x += body.space * spread
            if rng.chance(0.008):
                x = panel.foreign(x, baseline) + body.space


def _write_scripts(panel: Panel, words: Iterator[str], x: float, baseline: int) -> float:
    """A word with letters off its baseline: an index, a subscript, or a typesetter's logo. Returns where it ends."""
    rng, body, size = panel.rng, panel.type.body, panel.cap_height
    small, stem, figure = body.enlarged(0.7), next(words)[:6], str(rng.randint(0, 12))
    ending = [("E", body, -0.24, 0.31), (f"X{rng.choice(['', '', ',', '.'])}", body, -0.18, 0.0)]
    # Each piece has its text and font, and how far it is moved to the right and down.
    kinds: list[list[tuple[str, Font, float, float]]] = [
        [(figure, body, 0, 0), (rng.choice(["st", "nd", "th", "n"]), small, 0, -0.45)],
        [(stem, body, 0, 0), (figure, small, 0, 0.22)],
        [("T", body, 0, 0), *ending],
        [("L", body, 0, 0), ("A", small, -0.5, -0.3), ("T", body, -0.2, 0), *ending],
    ]
    for text, font, kern, drop in rng.choice(kinds):
        x = panel.canvas.write(text, font, x + kern * size, baseline, shift=(round(drop * size), size))[-1]
    return x


def table(panel: Panel) -> None:
    """Ruled, striped or bare."""
    canvas, rng, font, size = panel.canvas, panel.rng, panel.type.body, panel.cap_height
    writer, row_height, padding = panel.type.writer, size * rng.uniform(1.6, 3.4), size * rng.uniform(0.25, 1.2)
    tone, thickness = rng.choice([FULL, rng.uniform(30, FULL)]), panel.hairline
    has_rows, has_columns, is_striped = rng.chance(0.6), rng.chance(0.45), rng.chance(0.25)
    baselines, left, stripe = list(panel.baselines(row_height)), panel.margin(), rng.uniform(8, 50)
    for number, baseline in enumerate(baselines):
        area = panel.band(left, canvas.width, baseline, row_height)
        if not number and rng.chance(0.3):
            _highlight(panel, area, reverse=rng.chance(0.6))
        elif is_striped and number % 2:
            canvas.fill(area, stripe)
        if has_rows:
            canvas.fill((left, area[1], canvas.width, area[1] + thickness), tone)
    columns = []
    while left < canvas.width:
        is_figures, characters = rng.chance(0.55), rng.randint(2, 16)
        width = characters * (font.pitch or 0.95 * size) + 2 * padding
        columns.append((left, width, characters, is_figures, writer.figures() if is_figures else writer.words()))
        if has_columns:
            canvas.fill((left, 0, left + thickness, canvas.height), tone)
        left += width
    for number, baseline in enumerate(baselines):
        for left, width, characters, is_figures, words in columns:
            text = panel.phrase(words, 1 if is_figures else 3)[:characters].strip() * rng.chance(0.9)
            style = font if number else panel.type.emphasis
            slack = max(width - 2 * padding - _width(text, style), 0) if is_figures else 0
            canvas.write(text, style, round(left + padding + slack), baseline)


def _width(text: str, font: Font) -> float:
    own = (font[each][0].advance / font.pen.across if font.face.has(each) else 0 for each in text)
    return sum(font.pitch or (font.fitted(advance) if advance else font.space) for advance in own)


def controls(panel: Panel) -> None:
    """Menus, toolbars, buttons, badges and fields: short labels among icons."""
    canvas, rng, size = panel.canvas, panel.rng, panel.cap_height
    words, row_height, is_list = panel.type.writer.words(), size * rng.uniform(1.9, 4), rng.chance(0.4)
    icons, boxed, left = rng.choice([0, 0.4, 1]), rng.choice([0, 0.3, 0.8]), panel.margin()
    is_tree, tree_step = is_list and rng.chance(0.3), rng.choice([1, 2, 2])
    for baseline in panel.baselines(row_height):
        x = left + size * rng.choice([0, 0, 1, 2])
        if is_tree:
            clutter.draw_branch(
                canvas, panel.band(x, x := x + size * rng.uniform(1, 2), baseline, row_height), tree_step
            )
        while x < canvas.width:
            font, start, padding = (
                rng.choice([panel.type.body] * 3 + [panel.type.emphasis]),
                x,
                size * rng.uniform(0.3, 1.2),
            )
            x += padding
            has_icon = rng.chance(icons)
            icon = panel.band(x, x + (side := size * rng.uniform(1, 1.9)), baseline, side)
            x += has_icon * (side + size * rng.uniform(0.3, 1))
            text = panel.type.writer.figure() if rng.chance(0.15) else panel.phrase(words, 3)
            text = (
                ""
                if has_icon and rng.chance(0.3)
                else text[:1].upper() + text[1:] + rng.choice([""] * 9 + [":", "..."])
            )
            edges = canvas.write(text, font, round(x), baseline)
            area = panel.band(start, edges[-1] + padding, baseline, min(row_height - 1, size * rng.uniform(1.6, 3)))
            if not rng.chance(boxed):
                canvas.tint(area, rng.choice([FULL, rng.uniform(70, FULL)]))
                if text and rng.chance(0.1):  # a mnemonic
                    letter = rng.choice([0, rng.randrange(len(text))])
                    if text[letter].isalnum():
                        canvas.fill(
                            (edges[letter], baseline + 1, edges[letter + 1], baseline + 1 + panel.hairline), FULL
                        )
            elif rng.chance(0.5):
                canvas.frame(area, rng.uniform(40, FULL), panel.hairline)
            else:
                _highlight(panel, area, reverse=rng.chance(0.6))
                if rng.chance(0.6):
                    clutter.round_corners(canvas, area, rng.uniform(0.2, 1))
            if has_icon:
                canvas.paste(clutter.icon(panel.assets, rng), icon)
                canvas.decoy((icon[0], baseline - size, icon[2], baseline))
            x = canvas.width if is_list else area[2] + size * rng.log_uniform(0.3, 6)


def form(panel: Panel) -> None:
    """Characters in boxes or combs, or on a rule."""
    canvas, rng, size = panel.canvas, panel.rng, panel.cap_height
    kind, tone, thickness = (
        rng.choice(["boxes", "boxes", "comb", "rule", "bare"]),
        rng.uniform(70, FULL),
        panel.hairline,
    )
    pitch, height = size * rng.uniform(1.05, 2.3), size * rng.uniform(1.3, 2.1)
    font = Font(panel.type.body.face, panel.type.body.pen, replace(panel.type.body.spacing, tracking=0))
    font.pitch = font.space = pitch
    for baseline in panel.baselines(height + size * rng.uniform(0, 1.2)):
        left, top, _, bottom = panel.band(panel.margin(), 0, baseline - round(0.08 * size), height)
        if kind in ("rule", "bare"):
            y = baseline + size * rng.uniform(-0.1, 0.3)
            canvas.fill((0, y, canvas.width, y + thickness * (kind == "rule")), tone)
            canvas.write(" ".join(panel.type.writer.figure() for _ in range(5)), panel.type.body, left, baseline)
            continue
        cells = rng.randint(4, 16)
        text = next(panel.type.writer.keys(cells))
        canvas.write(text[: rng.randint(1, cells + 4)], font, left, baseline)
        for x in (left + cell * pitch for cell in range(cells + 1)):
            canvas.fill((x, top if kind == "boxes" else bottom - 0.45 * size, x + thickness, bottom), tone)
        for y in (bottom, top) if kind == "boxes" else (bottom,):
            canvas.fill((left, y, left + cells * pitch + thickness, y + thickness), tone)


def caption(panel: Panel) -> None:
    """A subtitle, a sign or a score: a few words with room around them."""
    canvas, rng, size = panel.canvas, panel.rng, panel.cap_height
    words = panel.type.writer.figures() if rng.chance(0.2) else panel.type.writer.words()
    is_upper = rng.chance(0.25)
    for baseline in panel.baselines(size * rng.uniform(1.5, 2.4)):
        if rng.chance(0.85):
            text = rng.choice(["", "", "", "", "", "- ", "♪ "]) + panel.phrase(words, 9)
            text = text[: rng.randint(1, 3)] if rng.chance(0.12) else text.upper() if is_upper else text
            canvas.write(text, panel.type.body, rng.uniform(0, 0.3) * canvas.width, baseline)


def snippet(panel: Panel) -> None:
    """A figure, a word or a lone character, bare or on a button."""
    canvas, rng, size, writer = panel.canvas, panel.rng, panel.cap_height, panel.type.writer
    text = rng.choice(
        [
            writer.figure(),
            rng.choice("--+(.") * rng.chance(0.4) + writer.figure(),
            next(writer.words()),
            next(writer.gibberish()),
        ]
    )
    baseline, left = round((canvas.height + size) / 2), size * rng.uniform(0.6, 2)
    right = canvas.write(text[: rng.choice([1, 1, 2, 3, 12, 12])], panel.type.body, left, baseline)[-1]
    padding = size * rng.uniform(0.3, 1)
    area = panel.band(left - padding, right + padding, baseline, size * rng.uniform(1.7, 2.6))
    if rng.chance(0.15):
        canvas.frame(area, rng.uniform(60, FULL), panel.hairline)
    elif rng.chance(0.2):
        _highlight(panel, area, reverse=rng.chance(0.7))
        clutter.round_corners(canvas, area, rng.uniform(0, 1))
    if rng.chance(0.15):  # a sliver of the next panel, which a crop may keep
        edge, across = rng.choice([(right + padding, canvas.width), (left - padding, 0)])
        canvas.fill((min(edge, across), 0, max(edge, across), canvas.height), rng.uniform(60, FULL))


def readout(panel: Panel) -> None:
    """The numbers of a segment display."""
    rng, size = panel.rng, panel.cap_height
    for baseline in panel.baselines(size * rng.uniform(1.3, 2.4)):
        x = panel.margin()
        while x < panel.canvas.width - 2 * size:
            digits = "".join(rng.choices(rng.choice(["012345678901"] * 6 + ["1111117"]), k=rng.randint(1, 8)))
            point = rng.randint(1, len(digits))
            text = rng.choice(["", "", "", "", "-"]) + digits[:point] + rng.choice(["", ".", ".", "."]) + digits[point:]
            if rng.chance(0.15):
                text = rng.choice([f"{digits[:2]}:{rng.randrange(60):02}", "".join(rng.choices("AbCdEFHLnoPrtU", k=3))])
            x = panel.canvas.write(text, panel.type.body, x, baseline)[-1] + size * rng.uniform(1.5, 3.5)


def barcode(panel: Panel) -> None:
    """With its digits close under it, between the longer guard bars."""
    canvas, rng, size = panel.canvas, panel.rng, panel.cap_height
    baseline = min(round(size * rng.uniform(4, 11)), canvas.height - 2)
    groups = ("".join(rng.choices("0123456789", k=count)) for count in rng.choice([(1, 6, 6), (13,), (1, 5, 5, 1)]))
    text = " ".join(groups)
    edges = canvas.write(text, panel.type.body, panel.margin(), baseline)
    bars = (rng.noise((1, 95)) > 0) * np.uint8(FULL)
    canvas.paste(bars, (edges[1], 0, edges[-1], baseline - size * rng.uniform(1.05, 1.4)))
    for gap in re.finditer(" ", text):
        for share in (0.3, 0.6):
            x = edges[gap.start()] + share * panel.type.body.space
            canvas.fill((x, 0, x + panel.hairline, baseline - size / 2), FULL)


def figure(panel: Panel) -> None:
    """No text at all."""
    clutter.draw_figure(panel.canvas, panel.assets, panel.cap_height, panel.rng)
