"""Screens with little text, or little but signs, where a grid has few witnesses."""

import numpy as np
import pytest
from drawn import CODE, COURIER, MONO, SANS, Screen, font, screenshot
from PIL import Image, ImageDraw

import glifo

SNIPPETS = {
    "brackets": '[\n    {\n        "x": 2\n    },\n    {\n        "x": 3\n    }\n]',
    "short lines": "if x:\n    y = 2\nz()",
    "matrix": "2 3 5 4\n3 2 8 7\n5 2 8 3",
    "far comment": f"{'x = 2':50}# first\ny = 3\n{'z = x + y':50}# add them",
    "session": ">>> for n in range(2, 4):\n...     print(n)\n...\n2\n3\n>>>",
    "banners": f"{'#' * 30}\n# Settings for the server\n{'#' * 30}\n\n"
    f"/{'*' * 29}\n * Title of the section\n {'*' * 28}/\nresult = compute(a, b)",
    "headings": "==========\nUser guide\n==========\n\nThe program\n-----------\n\nRun the command below.",
    "two lines apart": "Reading the package list\n\nNothing has to be updated",
    "no tall letter": "we never measure worse\nno more wrong answers",
}


def read(picture):
    return glifo.read(picture).text


@pytest.mark.parametrize("name", [MONO, COURIER])
@pytest.mark.parametrize("text", SNIPPETS.values(), ids=SNIPPETS)
def test_snippets_keep_their_layout(text, name):
    assert read(screenshot(text, name=name, spacing=1.45)) == text


def test_a_tree_keeps_its_branches():
    tree = "├── README.md\n├── src\n│   ├── main.py\n│   └── parser.py\n└── tests\n\n2 directories, 3 programs"
    assert read(screenshot(tree, size=20, spacing=1.15)) == tree


def test_blue_as_bright_as_its_background():
    screen = Screen(paper="#1e1e1e").write(CODE, ink="#d0d0d0").write("# the whole year", 0, 3, ink="#0000ee")
    assert read(screen.image).split("\n")[3] == "# the whole year"


@pytest.mark.parametrize("filled", [True, False])
@pytest.mark.parametrize("text", ["-5", "(42)", "#7", "3.25"])
def test_the_label_of_a_button(text, filled):
    face = font(SANS, 17)
    button = Image.new("RGB", (round(face.getlength(text)) + 28, 36), "white")
    draw = ImageDraw.Draw(button)
    draw.rounded_rectangle((4, 4, button.width - 5, 31), 5, "#2266cc" if filled else None, "#2266cc")
    draw.text((button.width / 2, 18), text, "white" if filled else "black", face, anchor="mm")
    assert read(button) == text


def test_the_hairline_of_a_window_is_no_column_of_bars():
    screen = Screen(paper="#b0b0b0", margin=60).fill(-0.5, -1, 64, "#292929", rows=12).write(CODE, ink="#dddddd")
    screen.draw.rectangle((screen.corner(-0.55, -1), screen.corner(63.5, 11)), outline="black")
    assert read(screen.image) == CODE


def test_rounded_corners_are_no_punctuation():
    screen = Screen(margin=40).write(CODE)
    screen.draw.rounded_rectangle((screen.corner(-1.9, -0.7), screen.corner(60, 10.7)), 8, outline="#555555")
    assert read(screen.image) == CODE


def test_a_terminal_on_a_photograph():
    grain = np.random.default_rng(0).normal(120, 45, (200, 300)).clip(0, 255).astype(np.uint8)
    desktop = Image.fromarray(grain).resize((900, 600), Image.Resampling.BICUBIC).convert("RGB")
    desktop.paste(screenshot(ink="#dddddd", paper="#202020"), (130, 150))
    assert read(desktop) == CODE


def test_dots_that_show_white_space():
    screen = Screen().write(CODE)
    dots = "\n".join("·" * (len(line) - len(line.lstrip())) for line in CODE.split("\n"))
    assert read(screen.write(dots, ink="#909090").image) == CODE
