"""The drawn handwriting that the built-in models learn from."""

import numpy as np
import pytest

from glifo.synthesis.assets import Assets
from glifo.synthesis.examples.strips import sides
from glifo.synthesis.handwriting import handwriting
from glifo.synthesis.handwriting.hands import DECOY, SIZE, Hand
from glifo.synthesis.randomness import Random

BARS = {"1": np.pad(np.full((1, 20, 3), 255, np.uint8), ((0, 0), (4, 4), (12, 13)))}


@pytest.mark.parametrize("pitch", [0, 1.5 * SIZE])
def test_a_hand_labels_what_it_writes(pitch):
    for seed in range(30):
        ink, labels = Hand(BARS, Random(seed)).write(f"3.14 -100 {DECOY}", pitch)
        assert labels["text"].tolist() == [*"3.14-100", ""]
        assert np.flatnonzero(labels["spaced"]).tolist() == [0, 4, 8]
        assert (labels["cell"][1:, 0] >= labels["cell"][:-1, 2] - 0.01).all()
        assert all(ink[top:bottom, left:right].any() for left, top, right, bottom in labels["box"].astype(int))


def test_every_label_of_a_scene_lies_in_its_picture():
    rng = Random(0)
    for _ in range(60):
        scene = handwriting(Assets((), {}, digits=BARS), rng)
        middles, (height, width) = sides(scene, "box").mean(axis=1), scene.grey.shape
        assert ((middles.real > 0) & (middles.real < width) & (middles.imag > 0) & (middles.imag < height)).all()
