"""Memory follows the pixels and the text, whatever a picture shows."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

SIDE, MEGABYTES = 3000, 700
YS, XS = np.ogrid[:SIDE, :SIDE]
MEASURE = """
import re, sys, glifo
glyphs = sum(len(line.glyphs) for line in glifo.read(sys.argv[1]).lines)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], glyphs)
"""


def shades(rng):
    return np.asarray(Image.fromarray(rng.integers(0, 256, (24, 24), np.uint8)).resize((SIDE, SIDE)))


PICTURES = {
    "noise": lambda rng: rng.integers(0, 256, (SIDE, SIDE), np.uint8),
    "dots": lambda rng: (YS % 16 > 1) | (XS % 8 > 1),
    "halftone": lambda rng: shades(rng) > 128 + 64 * (np.cos(0.7 * XS) + np.cos(0.7 * YS)),
    "dither": lambda rng: np.asarray(Image.fromarray(shades(rng)).convert("1")),
}


@pytest.mark.skipif(sys.platform != "linux", reason="reads its peak memory from /proc")
@pytest.mark.parametrize("kind", PICTURES)
def test_a_large_picture_of_no_text_takes_little_memory(kind, tmp_path):
    Image.fromarray(PICTURES[kind](np.random.default_rng(0))).save(path := tmp_path / "picture.tif")
    output = subprocess.run([sys.executable, "-c", MEASURE, path], capture_output=True, check=True).stdout
    kilobytes, glyphs = map(int, output.split())
    assert kilobytes < 1024 * MEGABYTES
    assert glyphs < 20_000  # of the half a million marks that it has
