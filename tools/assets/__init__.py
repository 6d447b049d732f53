"""Gather what the built-in model's scenes are drawn from."""

import re
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib import TTFont

from glifo.arrays import Pixels
from glifo.synthesis.assets import Assets, Family
from glifo.synthesis.faces import OutlineFace, Pen
from glifo.synthesis.randomness import Random
from glifo.teaching.glyph_sets import read_glyph_set
from tools.alphabet import CHARACTERS
from tools.assets import browser
from tools.assets.catalogue import open_families
from tools.assets.corpus import open_corpus
from tools.assets.packages import find
from tools.assets.printers import printer_faces
from tools.assets.segments import segment_face

DISPLAYS, INTERFACES = 200, 500
ICON_FONTS = (("fonts-font-awesome", "fontawesome-webfont.ttf"), ("fonts-materialdesignicons-webfont", "*.ttf"))
LETTERED = re.compile(r"alpha|numeric|format|text|font|code|language|math|currency|^[a-z]{0,3}$|minus|plus$|equal|sign")
ICON_PICTURES = (("tango-icon-theme", "32x32/**/*.png"), ("oxygen-icon-theme", "32x32/[adps]*/*.png"))
PHOTOS = (
    ("mate-backgrounds", "*.jpg"),
    ("lomiri-wallpapers-16.04", "*.jpg"),
    ("pingus-data", "textures/*.jpg"),
    ("crawl-tiles-data", "[fw][la][ol][ol]*.png"),
    ("crawl-tiles-data", "main.png"),
)
PHOTO_SIDE = 1100


PRINTERS = 150


def gather(mnist: Path, rng: Random) -> Assets:
    families = open_families()
    families["segments"] += [Family((segment_face(rng),), 100 / DISPLAYS) for _ in range(DISPLAYS)]
    families["dots"] += [Family((face,), 12 / PRINTERS) for face in printer_faces(families["dots"], PRINTERS, rng)]
    return Assets(
        CHARACTERS, families, open_corpus(rng), _icons(), _photos(), browser.scenes(INTERFACES), written_digits(mnist)
    )


def written_digits(mnist: Path) -> dict[str, Pixels]:
    """`mnist` is the file of MNIST's training images."""
    glyphs = read_glyph_set(mnist)
    texts = np.array(glyphs.texts)
    return {text: glyphs.windows[texts == text] for text in sorted(set(glyphs.texts))}


def _icons() -> list[Pixels]:
    icons = []
    for path in _paths(ICON_FONTS):
        face = OutlineFace(path.name, path.read_bytes())
        texts = (chr(code) for code, name in TTFont(path).getBestCmap().items() if not LETTERED.search(name))
        icons += [_squared(face.glyphs(text, Pen(40))[0].ink) for text in texts if face.has(text)]
    for path in _paths(ICON_PICTURES):
        picture = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        if picture.shape[2:] == (4,) and picture.dtype == np.uint8 and not LETTERED.search(path.stem):
            grey = cv2.cvtColor(picture, cv2.COLOR_BGRA2GRAY)
            icons.append(cv2.multiply(grey if len(icons) % 2 else ~grey, picture[..., 3], scale=1 / 255))
    return icons


def _squared(ink: Pixels) -> Pixels:
    return np.pad(ink, [((max(ink.shape) - side) // 2 + 1,) * 2 for side in ink.shape])


def _photos() -> list[Pixels]:
    photos = []
    for path in _paths(PHOTOS):
        grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        scale = min(PHOTO_SIDE / min(grey.shape), 1)
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        photos.append(cv2.equalizeHist(grey) // 2 + grey // 2)  # many wallpapers are nearly flat
    return photos


def _paths(sources: Iterable[tuple[str, str]]) -> list[Path]:
    return [path for source in sources for path in find(*source)]
