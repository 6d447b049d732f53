"""The drawing's labels are what the networks learn, so they are checked against its pixels and against the reader."""

import numpy as np
import pytest
from drawn import COURIER, MONO, SANS, font
from rapidfuzz.distance import Levenshtein

import glifo
from glifo.charsets import parse_charset
from glifo.synthesis import scenes
from glifo.synthesis.assets import Assets, Family
from glifo.synthesis.canvas import Canvas
from glifo.synthesis.examples.strips import cut_examples
from glifo.synthesis.faces import OutlineFace, Pen
from glifo.synthesis.fonts import Font, Spacing
from glifo.synthesis.randomness import Random


def face(name):
    with open(font(name, 10).path, "rb") as file:  # noqa: PTH123
        return OutlineFace(name, file.read())


def assets():
    uses = {"code": MONO, "typed": COURIER, "prose": SANS}
    return Assets(parse_charset("ascii"), {use: [Family((face(name),))] for use, name in uses.items()})


@pytest.mark.parametrize("name", [MONO, SANS])
def test_boxes_hold_all_the_ink_and_no_more(name):
    canvas = Canvas(300, 40, 1, Random(0))
    canvas.write("Hg, (7) a_b", Font(face(name), Pen(22), Spacing()), 5, 26)
    labels, rest = canvas.labels(light=True), canvas.coverage.copy()
    assert "".join(" " * spaced + text for text, spaced in labels[["text", "spaced"]].tolist()) == " Hg, (7) a_b"
    for left, top, right, bottom in labels["box"].astype(int):
        ink = canvas.coverage[top:bottom, left:right]
        assert ink[:2].any() and ink[-2:].any() and ink[:, :2].any() and ink[:, -2:].any()
        rest[top:bottom, left:right] = 0
    assert not rest.any()


def test_a_seed_gives_one_picture():
    first, second = (scenes.draw_scene(assets(), Random(4)) for _ in range(2))
    assert np.array_equal(first.grey, second.grey)


@pytest.mark.parametrize("kind", [scenes.window, scenes.page, scenes.sheet, scenes.crop, scenes.subtitles])
def test_strips_show_what_their_labels_say(kind):
    from glifo.teaching.strips import features_of

    model, rng, source = glifo.load("print"), Random(0), assets()
    strips = [strip for _ in range(12) for strip in cut_examples(kind(source, rng), rng)]
    read = "".join(
        model.alphabet[each] for each in model.locator.names.logits(features_of(strips, model.locator)).argmax(axis=1)
    )
    labelled = "".join(text for strip in strips for text in strip.texts)
    assert Levenshtein.normalized_distance(read, labelled) < 0.25  # much of it is badly worn, or upside down
