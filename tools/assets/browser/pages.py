"""Pages from small templates: editors, terminals and applications. Every probability here was set by eye."""

import json
import re
from collections.abc import Callable, Iterator
from html import escape
from itertools import count, groupby, islice
from pathlib import Path

from glifo.synthesis.randomness import Random
from glifo.synthesis.text import Corpus, Writer
from tools.assets.browser import resources

STYLE = Path(__file__).with_name("style.css").read_text("utf-8")
TOKEN = re.compile(r"""\w+|"[^"]*"|'[^']*'|\s+|[^\w\s]+""")
EXTENSIONS = ".py .js .json .md .go .yml .txt .rs .css .h .tsx .toml".split()


class Page:
    """Each widget names its class in every framework, and takes the look of the one that is linked."""

    def __init__(self, corpus: Corpus, rng: Random) -> None:
        self._rng, self._is_dark = rng, rng.chance(0.48)
        self._faces = {use: resources.typeface(use, rng) for use in ("prose", "code")}
        self._prose, self._code = (
            Writer(face.regular, sorted(face.characters), corpus, rng) for face in self._faces.values()
        )
        self._words, self._icons = self._prose.prose(), resources.icons(*rng.choice(resources.ICON_SETS))
        self._names = (name for word in self._code.code_words() for name in re.findall(r"[A-Za-z_]{3,14}", word))

    def html(self) -> str:
        rng, theme = self._rng, "dark" if self._is_dark else "light"
        body = rng.weighted({self._editor: 0.25, self._terminal: 0.11, self._application: 0.64})
        frameworks = {"native": 2, "bevelled": 1, "pico": 2, "material": 2, "primer": 3}
        framework = rng.weighted(frameworks) if body == self._application else "native"
        paper, ink = (
            (rng.randint(0, 20), rng.randint(72, 98))
            if self._is_dark
            else (min(rng.randint(90, 110), 100), rng.randint(0, 28))
        )
        variables = (
            f"color-scheme: {theme}; --paper: hsl({rng.randrange(360)} 15% {paper}%); --ink: hsl(0 0% {ink}%);"
            f"--accent: {self._colour()}; --size: {rng.choice([11, 12, 13, 13, 14, 14, 15, 16])}px;"
            f"--icon: {rng.choice([14, 16, 16, 18, 20])}px; --gap: {rng.randint(1, 6)}px;"
            f"--round: {rng.choice([0, 4, 8])}px; --ligatures: {rng.choice(['normal', 'normal', 'none'])}"
        )
        return (
            f'<html style="{variables}" theme={theme} data-theme={theme}'
            f" data-color-mode={theme} data-{theme}-theme={theme}>"
            f"{resources.links(framework)}<style>{''.join(face.rules for face in self._faces.values())}{STYLE}</style>"
            f"<body class={framework}>{body()}{self._menu() if rng.chance(0.25) else ''}"
        )

    def _editor(self) -> str:
        rng = self._rng
        rail = _div("side rail", self._some(self._icon, 4, 8)) * rng.chance(0.4)
        panes = self._tabs(self._file) + self._crumbs() * rng.chance(0.5) + self._listing(is_editor=True)
        panes += self._tabs(self._label) + self._listing(is_editor=False) if rng.chance(0.25) else ""
        return _div("split", rail + self._tree() * rng.chance(0.55) + _div("stack", panes)) + self._status()

    def _terminal(self) -> str:
        panes = self._some(lambda: self._listing(is_editor=False), 1, 2)
        return self._tabs(self._file) * self._rng.chance(0.4) + _div("split", panes)

    def _application(self) -> str:
        rng = self._rng
        widgets = {self._article: 3, self._table: 3, self._form: 2, self._cards: 2, self._entries: 1.5}
        heads = rng.sample(
            [self._toolbar, self._crumbs, self._menu_bar, lambda: self._tabs(self._label)], rng.randint(1, 2)
        )
        content = self._some(lambda: rng.weighted(widgets)(), 4, 4)
        scroll = rng.choice([0, rng.randint(0, 200)])
        pane = f'<div class="pane markdown-body" style="font-size: inherit" data-scroll={scroll}>{content}</div>'
        side = rng.choice([self._tree, self._navigation, str])()
        return "".join(head() for head in heads) + _div("split", side + pane) + self._status() * rng.chance(0.4)

    def _listing(self, is_editor: bool) -> str:
        rng, writer, columns = self._rng, self._code, self._rng.randint(40, 110)
        sources = {
            writer.code: 5 * is_editor + 1,
            self._json: 1.3,
            self._yaml: 1,
            writer.punctuation: 1.3,
            writer.lines: 3,
        }
        lines: list[str] = []
        while len(lines) < 50:
            if not is_editor:
                lines.append(
                    f"{next(self._names)}{rng.choice(['@host:~$', ' %', ' #', '>'])} {next(writer.code(50)).strip()}"
                )
            lines += islice(rng.weighted(sources)(columns), rng.randint(8, 40) if is_editor else rng.randint(3, 14))
        colours = [""] * rng.choice([2, 4, 30]) + [f"color: {self._colour()}" for _ in range(5)]
        colours += [
            f"color: {self._colour()}; font-{each}" for each in ("weight: bold", "style: italic") if rng.chance(0.4)
        ]
        first, has_gutter, has_guides = (
            rng.choice([1, 1, rng.randint(2, 950)]),
            is_editor and rng.chance(0.85),
            is_editor and rng.chance(0.6),
        )
        current, selected = rng.randrange(25), range(start := rng.randrange(45), start + rng.randint(1, 6))
        rows = []
        for number, line in enumerate(lines[:50]):
            text = self._drawable(line, "code") or " "
            marks = ["selection" if number in selected else ""] * len(text)
            if has_guides and number not in selected:
                indent = len(text) - len(text.lstrip())
                marks[:indent] = ["indent"] * indent
            at = rng.randrange(len(text))
            if number == current or rng.chance(0.04):
                marks[at] = rng.choice(["beam", "block", "hollow"])
            elif rng.chance(0.1):
                marks[at : at + 12] = [rng.choice(["squiggle", "underline", "selection"])] * len(text[at : at + 12])
            gutter = f"<span class=gutter>{first + number}</span>" * has_gutter
            rows.append(
                _div("current" * (is_editor and number == current), gutter + _highlighted(text, marks, colours))
            )
        leading = rng.uniform(1.25, 1.65) if is_editor else rng.uniform(1.1, 1.35)
        style = f"font-size: {rng.choice([11, 12, 12, 13, 13, 14, 14, 15, 16, 17, 18])}px; line-height: {leading:.2f}"
        return f'<div class="pane code" style="{style}" data-scroll={rng.randint(0, 40)}>{"".join(rows)}</div>'

    def _value(self, depth: int) -> object:
        rng = self._rng
        if depth and rng.chance(0.15 + 0.29 * depth):
            values = [self._value(depth - 1) for _ in range(rng.randint(1, 4))]
            return values if rng.chance(0.3) else {next(self._names): value for value in values}
        return rng.choice(
            [self._code.figure(), self._file(), next(self._names), rng.randrange(999), True, None, [], {}]
        )

    def _json(self, columns: int) -> Iterator[str]:
        indent = self._rng.choice([2, 2, 4])
        return (
            line[:columns]
            for _ in count()
            for line in json.dumps(self._value(3), indent=indent, ensure_ascii=False).split("\n")
        )

    def _yaml(self, columns: int) -> Iterator[str]:
        lines = (re.sub(r'"|,$| ?[\[\]{}],?$', "", line) for line in self._json(columns))
        return (line if ":" in line else re.sub(r"(?=\S)", "- ", line, count=1) for line in lines if line.strip())

    def _article(self) -> str:
        rng, level = self._rng, self._rng.randint(1, 4)

        def phrase() -> str:
            tag = rng.weighted({"span": 8, "a": 2, "b": 1, "i": 1, "code": 1.5, "kbd": 0.3})
            text = escape(self._drawable(next(self._names), "code")) if tag in ("code", "kbd") else self._text(1, 7)
            return f"<{tag} href=#>{text}</{tag}>{rng.choice(['', '', '', ',', '.'])} "

        marker = rng.choice(["•", "{}.", "–"])
        items = "".join(
            f"<li>{self._drawable(marker.format(n))} {phrase()}{phrase()}" for n in range(1, rng.randint(3, 5))
        )
        ending = rng.choice([f"<ul>{items}</ul>", f"<blockquote>{self._text(8, 25)}</blockquote>", ""])
        return f"<h{level}>{self._label(5)}</h{level}><p>{self._some(phrase, 5, 16)}</p>{ending}"

    def _table(self) -> str:
        rng, figure = self._rng, self._figure
        kinds = [figure, figure, figure, self._label, self._label, self._file, self._pill, self._check, self._iconic]
        columns = [(kind, "figure" * (kind == figure)) for kind in rng.choices(kinds, k=rng.randint(3, 7))]
        head = "".join(f'<th class="{side}">{self._label(2)}' for _, side in columns)
        rows = self._some(lambda: "<tr>" + "".join(f'<td class="{side}">{kind()}' for kind, side in columns), 3, 12)
        return (
            f"<table class={rng.choice(['ruled', 'lined', 'striped', 'bare'])}><thead><tr>{head}<tbody>{rows}</table>"
        )

    def _form(self) -> str:
        rng = self._rng
        controls = [
            self._field, self._field, self._check, self._check, self._button,
            lambda: f"<input type=range value={rng.randrange(100)} style='width: 9em'>",
            lambda: f"<progress value={rng.random():.2f} style='width: 9em'></progress>",
        ]  # fmt: skip
        return self._some(
            lambda: _div("bar", f"<span>{self._label()}:</span>" + self._some(lambda: rng.choice(controls)(), 1, 3)),
            3,
            6,
        )

    def _field(self) -> str:
        """A native control hides where its text is, so it stays empty and the text lies over it."""
        tag = self._rng.choice(
            ["<input type=text class=form-control>", "<select class='form-select browser-default'></select>"]
        )
        text = self._rng.choice([self._label, self._figure, self._file])()
        return f'<span class=field>{tag}<span class="{"dim" * self._rng.chance(0.3)}">{text}</span></span>'

    def _cards(self) -> str:
        size = self._rng.randint(18, 44)

        def card() -> str:
            figure = f'<div style="font: {self._rng.choice([400, 700])} {size}px/1.3 prose">{self._figure()}</div>'
            return _div("card Box", _div("dim", self._iconic()) + figure + self._pill() + self._chart())

        return _div("cards", self._some(card, 2, 4))

    def _chart(self) -> str:
        rng = self._rng
        points = [(x, rng.randint(3, 55)) for x in range(0, 400, rng.choice([8, 14, 25]))]
        bars = "".join(f"M{x + 3} 60V{y}" for x, y in points)
        line = "M" + "L".join(f"{x} {y}" for x, y in points)
        path, width = rng.choice([(bars, rng.randint(2, 7)), (line, 1.5)])
        ticks = "".join(f"<small>{rng.randrange(100)}</small>" for _ in range(5))
        return (
            f'<div><svg width=100% height=60><path d="M0 10H400M0 35H400M0 59H400" stroke="#8885" />'
            f'<path d="{path}" fill=none stroke="{self._colour()}" stroke-width={width} /></svg></div>'
            f'<div class="bar dim" style="justify-content: space-between">{ticks}</div>'
        )

    def _entries(self) -> str:
        def entry() -> str:
            title = f"{self._icon()}<b>{self._text(2, 6)}</b>{self._some(self._pill, 0, 2)}{self._last(self._figure())}"
            return _div("Box-row", _div("item", title) + _div("item dim", f"<small>{self._text(4, 12)}</small>"))

        return _div("card Box", self._some(entry, 2, 6))

    def _tree(self) -> str:
        rng, depth, rows = self._rng, 0, []
        for _ in range(rng.randint(10, 30)):
            is_folder = rng.chance(0.35)
            chevron = self._icon(rng.choice(["chevron-down", "chevron-right"])) * is_folder
            name = self._drawable(next(self._names)) if is_folder else self._file()
            row = f"{chevron}{self._icon(rng.choice(['file', ''])) * (not is_folder or rng.chance(0.3))}{name}"
            rows.append(
                f'<div class="item {"solid" * rng.chance(0.05)}" style="padding-left: {0.5 + depth}em">{row}</div>'
            )
            depth = min(depth + 1, 3) if is_folder else max(depth - rng.chance(0.3), 0)
        return self._side("".join(rows))

    def _navigation(self) -> str:
        def row() -> str:
            badge = self._last(f'<span class="pill Counter">{self._rng.randrange(120)}</span>') * self._rng.chance(0.25)
            return _div(f"item {'solid' * self._rng.chance(0.1)}", self._icon() + self._label(2) + badge)

        return self._side(self._some(row, 6, 18))

    def _side(self, rows: str) -> str:
        return f'<div class=side style="width: {self._rng.randint(150, 250)}px">{rows}</div>'

    def _menu(self) -> str:
        rng = self._rng

        def row() -> str:
            keys = rng.choice(["Ctrl+", "Alt+", "Ctrl+Shift+"]) + rng.choice("ACIKLOPSVZ01/,")
            end = rng.choice([self._drawable(keys), self._icon("chevron-right"), ""])
            return _div(f"item {'solid' * rng.chance(0.12)}", self._icon() + self._label() + self._last(end))

        place = f"left: {rng.randint(5, 65)}%; top: {rng.randint(5, 50)}%"
        return f'<div class=popup style="{place}">{self._some(row, 3, 9)}</div>'

    def _menu_bar(self) -> str:
        return _div("bar shaded", self._some(lambda: f"<span>{self._label(1)}</span>", 4, 9))

    def _toolbar(self) -> str:
        tools = [self._icon, self._icon, self._button, self._button, self._field, self._iconic]
        return _div("bar shaded", self._some(lambda: self._rng.choice(tools)(), 4, 10))

    def _tabs(self, title: Callable[[], str]) -> str:
        has_icons, active = self._rng.chance(0.6), self._rng.randrange(3)
        tabs = (
            f'<span class="tab UnderlineNav-item" {"aria-current=page" * (number == active)}>'
            f"{self._icon() * has_icons} {title()}</span>"
            for number in range(self._rng.randint(3, 6))
        )
        return _div("bar shaded", "".join(tabs))

    def _crumbs(self) -> str:
        joint = self._rng.choice(["<span>/</span>", "<span>&gt;</span>", self._icon("chevron-right")])
        return _div("bar", joint.join(f"<a>{self._label(2)}</a>" for _ in range(self._rng.randint(2, 5))))

    def _status(self) -> str:
        parts = [self._iconic, self._figure, self._file, lambda: self._icon() + " " + self._figure()]
        items = self._some(lambda: f"<small>{self._rng.choice(parts)()}</small>", 4, 9)
        return _div(f"bar {self._rng.choice(['solid', 'shaded'])}", items)

    def _button(self) -> str:
        look = self._rng.choice(["", "btn-primary filled", "outline outlined", "secondary tonal"])
        return f'<button class="btn {look}">{self._label(2)}</button>'

    def _check(self) -> str:
        control = f"<input type={self._rng.choice(['checkbox', 'radio'])} {'checked' * self._rng.chance(0.5)}>"
        return f"<label>{control}<span> {self._label(2)}</span></label>"

    def _pill(self) -> str:
        colour = self._colour()
        style = self._rng.choice([f"color: {colour}", f"background: {colour}; color: var(--paper); border: 0"])
        return f'<span class="pill Label" style="{style}">{self._label(1)}</span>'

    def _icon(self, name: str = "") -> str:
        names = [each for each in self._icons if not each.startswith("chevron")]
        return f"<span class=icon>{self._icons[name or self._rng.choice(names)]}</span>"

    def _iconic(self) -> str:
        return f"<span>{self._icon()} {self._label(2)}</span>"

    def _last(self, content: str) -> str:
        return f"<span class=last>{content}</span>"

    def _label(self, most_words: int = 3) -> str:
        words = islice(
            self._words if self._rng.chance(0.85) else self._prose.gibberish(), self._rng.randint(1, most_words)
        )
        text = " ".join(word.strip(",.;:")[:16] for word in words)
        return escape(self._drawable(text.upper() if self._rng.chance(0.08) else text[:1].upper() + text[1:]))

    def _text(self, fewest: int, most: int) -> str:
        return escape(self._drawable(" ".join(islice(self._words, self._rng.randint(fewest, most)))))

    def _figure(self) -> str:
        return self._drawable(self._prose.figure())

    def _file(self) -> str:
        return self._drawable(next(self._names) + self._rng.choice(EXTENSIONS))

    def _drawable(self, text: str, use: str = "prose") -> str:
        return "".join(each if each in self._faces[use].characters else " " for each in text)

    def _colour(self) -> str:
        """Of about one luminance whatever its hue, so that it stands out from the paper in grey too."""
        lightness = self._rng.randint(68, 85) if self._is_dark else self._rng.randint(38, 56)
        return f"oklch({lightness}% 0.13 {self._rng.randrange(360)})"

    def _some(self, make: Callable[[], str], fewest: int, most: int) -> str:
        return "".join(make() for _ in range(self._rng.randint(fewest, most)))


def _div(classes: str, content: str) -> str:
    return f'<div class="{classes}">{content}</div>'


def _highlighted(text: str, marks: list[str], colours: list[str]) -> str:
    """`marks` holds a class for each character. A token has the same colour wherever it stands."""
    styles = [colours[sum(token.encode()) % len(colours)] for token in TOKEN.findall(text) for _ in token]
    runs = groupby(zip(text, marks, styles, strict=True), key=lambda each: each[1:])
    return "".join(
        f'<span class="{mark}" style="{style * (mark != "block")}">{escape("".join(each[0] for each in run))}</span>'
        for (mark, style), run in runs
    )
