"""Render a page in Chromium, and label what it shows.

Only text nodes are labelled, in the order of the document. Only elements of the class `popup` may cover text.
"""

import base64
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import Page, sync_playwright

from glifo.arrays import Ints, Pixels
from glifo.errors import InputError
from glifo.synthesis.canvas import WORD_GAP
from glifo.synthesis.scene import LABEL, LEGIBLE_SHARE, Labels, Scene

MEASURE = Path(__file__).with_name("measure.js").read_text("utf-8")
OFFLINE = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")
FAINTEST = 14  # grey levels between a glyph and its background; below this, nobody reads it
# These would draw glyphs that no text node holds, or move them between the two shots.
ONLY_TEXT_NODES = """*, ::before, ::after { list-style: none !important; text-overflow: clip !important;
    hyphens: none !important; quotes: none !important; transition: none !important; animation: none !important }"""
NO_TEXT = "* { -webkit-text-fill-color: transparent !important }"


@dataclass(frozen=True)
class Raster:
    """How glyphs become pixels. Chromium settles this when it starts."""

    hinting: str
    lcd: bool
    subpixel_positions: bool

    def fontconfig(self) -> str:
        settings = {"hintstyle": f"hint{self.hinting}", "rgba": "rgb" if self.lcd else "none"}
        edits = "".join(f'<edit name="{name}"><const>{value}</const></edit>' for name, value in settings.items())
        edits += f'<edit name="autohint"><bool>{self.hinting == "medium"}</bool></edit>'  # else it is much like full
        return f'<fontconfig><include>/etc/fonts/fonts.conf</include><match target="font">{edits}</match></fontconfig>'

    def flags(self) -> list[str]:
        positions = ["--enable-font-subpixel-positioning"] * self.subpixel_positions
        return [f"--{'enable' if self.lcd else 'disable'}-lcd-text", *positions]


# Below medium hinting, Chromium always places glyphs between pixels.
RASTERS = [
    Raster(hinting, lcd, subpixel_positions)
    for hinting, subpixel_positions in (("none", True), ("slight", True), ("medium", False), ("full", False))
    for lcd in (False, True)
]


class Camera:
    def __init__(self, page: Page, file: Path) -> None:
        self._page, self._file, self._devtools = page, file, page.context.new_cdp_session(page)

    def shoot(self, html: str, size: tuple[int, int], scale: float) -> Scene:
        """`size` is in CSS pixels. Zoom lays a page out as a dense screen does, and measures in the screen's pixels."""
        frame = f"html {{ zoom: {scale}; height: 100%; overflow: hidden !important }} {ONLY_TEXT_NODES}"
        self._file.write_text(f"<!doctype html><meta charset=utf-8><style>{frame}</style>{html}", "utf-8")
        self._page.set_viewport_size({"width": round(size[0] * scale), "height": round(size[1] * scale)})
        self._page.goto(self._file.as_uri())
        rows = self._page.evaluate(MEASURE, [scale, LEGIBLE_SHARE])
        labels = np.array([(*row, False) for row in json.loads(rows)], LABEL)
        grey = self._grey()
        self._page.add_style_tag(content=NO_TEXT)
        return Scene(grey, _shown(labels, grey.astype(np.int16) - self._grey()))

    def _grey(self) -> Pixels:
        shot = self._devtools.send("Page.captureScreenshot", {"optimizeForSpeed": True})
        colours = cv2.imdecode(np.frombuffer(base64.b64decode(shot["data"]), np.uint8), cv2.IMREAD_COLOR)
        return cv2.cvtColor(colours, cv2.COLOR_BGR2GRAY)


@contextmanager
def open_camera(raster: Raster) -> Iterator[Camera]:
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        raise InputError("chromium: not on the PATH; install it to render pages")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        (fontconfig := Path(scratch, "fonts.conf")).write_text(raster.fontconfig())
        with playwright.chromium.launch(
            executable_path=chromium,
            args=["--disable-gpu", *OFFLINE, *raster.flags()],
            ignore_default_args=["--hide-scrollbars"],
            env={**os.environ, "FONTCONFIG_FILE": str(fontconfig)},
        ) as browser:
            yield Camera(browser.new_page(), Path(scratch, "page.html"))


def _shown(labels: Labels, ink: Ints) -> Labels:
    """`ink` is what the text adds to the picture. It tells which glyphs show, and their polarity on any background."""
    cells, boxes, is_shown = labels["cell"], labels["box"], labels["text"] == ""
    # With the cell, since a ligature may leave the box of a character's own glyph empty.
    areas = np.hstack([np.minimum(cells, boxes)[:, :2], np.maximum(cells, boxes)[:, 2:]])
    for index, (left, top, right, bottom) in enumerate(areas.round().clip(0).astype(int).tolist()):
        patch = ink[top:bottom, left:right]
        is_shown[index] |= abs(patch).max(initial=0) >= FAINTEST
        labels["light"][index] = patch.sum() > 0
    labels = labels[is_shown]
    left, top, right, bottom = labels["cell"].T
    reach = WORD_GAP * (bottom - top)[1:]
    labels["spaced"][1:] |= (abs(left[1:] - right[:-1]) > reach) | (abs(np.diff(bottom)) > reach)
    labels["spaced"][1:] |= labels["text"][:-1] == ""
    labels["spaced"][:1] = True
    for index in np.flatnonzero(labels["text"] == ""):  # a decoy must not flip the polarity of its line
        labels["light"][index] = labels["light"][min(index + 1, len(labels) - 1)]
    return labels
