"""Fresh pictures of each kind, in typefaces that no built-in model learnt, must be read within a bound."""

import argparse
import inspect
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import pytest
from drawn import font

import glifo
from glifo.charsets import parse_charset
from glifo.synthesis import scenes
from glifo.synthesis.assets import Assets, Family
from glifo.synthesis.examples.strips import sides
from glifo.synthesis.faces import OutlineFace
from glifo.synthesis.randomness import Random
from tools.assets.segments import segment_face

# The most that the median picture may have wrong, and all but the worst few together, which may be illegible.
BOUNDS = {
    scenes.terminal: (0.01, 0.06),
    scenes.window: (0.025, 0.04),
    scenes.page: (0.02, 0.03),
    scenes.sheet: (0.06, 0.08),
    scenes.crop: (0.01, 0.11),
    scenes.subtitles: (0.03, 0.05),
    scenes.display: (0.08, 0.13),
}
PICTURES, ILLEGIBLE = 24, 2
SHORT_PICTURES = 120  # crops and displays have only a few glyphs each


@cache
def families(*names):
    return [Family(tuple(OutlineFace(name, Path(font(name, 10).path).read_bytes()) for name in names))]


def assets(rng):
    mono, sans = families("OxygenMono-Regular.ttf"), families("Karla-Regular.otf", "Karla-Bold.otf")
    uses = {"code": mono, "typed": mono, "bitmap": mono, "dots": mono, "prose": sans, "poster": sans}
    corpus = {"code": inspect.getsource(argparse).splitlines(), "en": topics["specialnames"].splitlines()}
    return Assets(parse_charset("ascii"), uses | {"segments": [Family((segment_face(rng),))]}, corpus, oddity=0.3)


def count_errors(scene):
    """Glyphs that are misread, lost or made up, and all glyphs. Each is looked for in its place."""
    written = scene.labels["text"] != ""
    texts, sides_ = scene.labels["text"][written], sides(scene, "box")[written]
    read = [glyph for line in glifo.read(scene.grey).lines for glyph in line.glyphs]
    if not read or not len(texts):
        return len(read) + len(texts), len(texts)
    centres = np.array([glyph.box for glyph in read]) @ np.array([1, 1j, 1, 1j]) / 2
    distances = abs(sides_.mean(axis=1)[:, None] - centres)
    is_found = (distances < scene.cap_height / 2) & (texts[:, None] == np.array([glyph.text for glyph in read]))
    return max(len(texts) - is_found.any(axis=1).sum(), len(read) - is_found.any(axis=0).sum()), len(texts)


@pytest.mark.parametrize("kind", BOUNDS, ids=lambda kind: kind.__name__)
def test_errors_stay_within_their_bounds(kind):
    source = assets(rng := Random(7))
    count = SHORT_PICTURES if kind in (scenes.crop, scenes.display) else PICTURES
    errors, glyphs = np.array([count_errors(kind(source, rng)) for _ in range(count)]).T
    legible = errors.argsort(kind="stable")[:-ILLEGIBLE]
    figures = np.median(errors / np.maximum(glyphs, 1)), errors[legible].sum() / glyphs[legible].sum()
    assert glyphs.sum() > PICTURES
    assert np.less_equal(figures, BOUNDS[kind]).all(), figures
