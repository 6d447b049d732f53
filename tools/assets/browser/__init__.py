"""Interfaces that Chromium rendered, as scenes with exact labels."""

from pathlib import Path

import cv2
import numpy as np

from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import Scene
from tools.assets.browser.camera import RASTERS, open_camera
from tools.assets.browser.pages import Page
from tools.assets.corpus import open_corpus
from tools.assets.packages import CACHE

FOLDER = CACHE / "browser"
SCALES = {1: 0.5, 1.25: 0.2, 1.5: 0.17, 2: 0.13}


def scenes(count: int) -> list[Scene]:
    """Each page is seeded by its number, and rendered only if the cache lacks it. Empty FOLDER to render anew."""
    if missing := [number for number in range(count) if not _path(number, "npy").exists()]:
        _render(missing)
    return [
        Scene(cv2.imread(str(_path(number, "png")), cv2.IMREAD_GRAYSCALE), np.load(_path(number, "npy")))
        for number in range(count)
    ]


def _render(numbers: list[int]) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    corpus = open_corpus(Random(0))
    for turn in sorted({number % len(RASTERS) for number in numbers}):
        with open_camera(RASTERS[turn]) as camera:
            for number in (each for each in numbers if each % len(RASTERS) == turn):
                rng = Random(number)
                size = rng.randint(820, 980), rng.randint(540, 660)
                scene = camera.shoot(Page(corpus, rng).html(), size, rng.weighted(SCALES))
                cv2.imwrite(str(_path(number, "png")), scene.grey)
                np.save(_path(number, "npy"), scene.labels)  # last, since it marks the page as done


def _path(number: int, extension: str) -> Path:
    return FOLDER / f"{number:04}.{extension}"
