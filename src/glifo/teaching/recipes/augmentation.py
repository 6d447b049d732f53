"""New examples from kept ones: as they might look elsewhere on their page, or on the next.

Every probability and range here was set by eye.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from glifo.arrays import Pixels
from glifo.detection.lines import CAP_HEIGHT, MIDDLE, STRIP_HEIGHT
from glifo.recognition.lesson import Strip
from glifo.recognition.line_network import Trait
from glifo.synthesis.examples.strips import MIDDLE_ERROR, SIZE_ERROR
from glifo.synthesis.ink import blurred, gamma
from glifo.synthesis.randomness import Random

BALANCE_EXPONENT = 0.7  # at 1 every character would be set equally often, and at 0 as often as on the page
GLYPHS_A_LINE = 16
SPACED_SHARE = 0.2
PAPER = 40  # the level that leaves room for the paper's own grain


def augment_strip(strip: Strip, rng: Random) -> Strip:
    """Cut again with the detector's errors, in other ink."""
    down = float(np.exp(rng.error(SIZE_ERROR)))
    across, drop, shift = down * rng.gauss(1, 0.025), rng.error(MIDDLE_ERROR), rng.random()
    warp = np.array([[across, 0, shift + (across - 1) / 2], [0, down, (MIDDLE - 0.5) * (1 - down) + drop * CAP_HEIGHT]])
    size = int(strip.width * across) + 2, STRIP_HEIGHT
    pixels = cv2.warpAffine(strip.pixels, warp, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    if rng.chance(0.7):
        pixels = _inked(pixels, rng)
    traits = strip.traits.copy()
    traits[:, [Trait.LEFT, Trait.RIGHT, Trait.ADVANCE]] *= across
    traits[:, [Trait.TOP, Trait.BOTTOM]] = traits[:, [Trait.TOP, Trait.BOTTOM]] * down + drop
    traits[:, Trait.DROP] = (traits[:, Trait.DROP] + 0.5) * down - 0.5 + drop
    traits[:, Trait.SIZE] += np.log(down)
    return Strip(pixels, strip.texts, strip.centres * across + shift, traits, strip.unsure)


def _inked(pixels: Pixels, rng: Random) -> Pixels:
    """Bent a little, lighter or heavier, unevenly faded and grainy."""
    shape = pixels.shape
    if rng.chance(0.5):
        xs, ys = (rng.noise(shape, 8) * rng.uniform(0.1, 0.4) + each for each in np.indices(shape, np.float32)[::-1])
        pixels = cv2.remap(pixels, xs, ys, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    paper, contrast = _paper(pixels), max(int(pixels.max()) - _paper(pixels), 1)
    ink = cv2.addWeighted(pixels, 255 / contrast, pixels, 0, -paper * 255 / contrast)
    ink = gamma(blurred(ink, rng.uniform(0.1, 0.8)), float(np.exp(rng.gauss(0.1, 0.3))))
    fading = np.clip(0.8 + rng.noise(shape, rng.log_uniform(2, 20)) * rng.uniform(0, 0.25), 0.1, 1)
    grain = rng.noise(shape, rng.choice([1, 1.6])) * rng.uniform(0, 0.05)
    return cv2.convertScaleAbs((ink * fading / 255 + grain) * min(contrast, 255 - PAPER) + PAPER)


def _paper(pixels: Pixels) -> int:
    levels = np.sort(pixels[::2, ::3], axis=None, kind="stable")
    return int(levels[len(levels) // 3])


def shuffled_lines(strips: Sequence[Strip], rng: Random) -> Iterator[Strip]:
    """Lines without end, of the strips' own glyphs beside other neighbours. A page shows a rare one beside few."""
    whole = Strip.joined(strips)
    papers = np.repeat([_paper(strip.pixels) for strip in strips], [strip.width for strip in strips])
    pixels = (whole.pixels - papers.astype(np.int16) + PAPER).clip(0, 255).astype(np.uint8)
    halves = np.maximum(whole.traits[:, Trait.ADVANCE] * CAP_HEIGHT / 2, 1)
    lefts, rights = (np.rint(whole.centres + side * halves).clip(0, whole.width).astype(int) for side in (-1, 1))
    usable = np.flatnonzero(whole.legible)
    kinds = np.unique(whole.texts[usable], return_inverse=True)[1]
    odds = np.cumsum(np.bincount(kinds)[kinds] ** -BALANCE_EXPONENT).tolist()
    # Spaces are real ones too, or a rule behind the text would come to mean a glyph.
    space = round(np.median((rights - lefts)[usable]) * (1 if whole.traits[:, Trait.FIXED_PITCH].mean() > 0.5 else 0.5))
    gaps = np.flatnonzero(lefts[1:] - rights[:-1] >= space - 1) + 1
    spaces = [pixels[:, max(lefts[each] - space, 0) : lefts[each]] for each in gaps] or [
        np.full((STRIP_HEIGHT, space), PAPER, np.uint8)
    ]
    while True:
        chosen = usable[rng.choices(range(len(usable)), cum_weights=odds, k=GLYPHS_A_LINE)]
        traits = whole.traits[chosen]
        traits[:, Trait.SPACED] = [True, *(rng.chance(SPACED_SHARE) for _ in chosen[1:])]
        parts = []
        for glyph, is_spaced in zip(chosen, traits[:, Trait.SPACED], strict=True):
            parts += [rng.choice(spaces) if is_spaced else pixels[:, :0], pixels[:, lefts[glyph] : rights[glyph]]]
        line, starts = np.hstack([*parts, rng.choice(spaces)]), np.cumsum([part.shape[1] for part in parts])[::2]
        centres = whole.centres[chosen] - lefts[chosen] + starts
        yield Strip(line, whole.texts[chosen], centres, traits, whole.unsure[chosen])


def augment_windows(windows: Pixels, rng: Generator) -> Pixels:
    """Windows (window × row × column) as they might look elsewhere on their page, or on the next."""
    worn = np.empty_like(windows)
    for part in np.array_split(rng.permutation(len(windows)), len(windows) // 128 + 1):
        if len(part):
            worn[part] = _worn_together(windows[part], rng)
    return worn


def _worn_together(windows: Pixels, rng: Generator) -> Pixels:
    """Each window is moved by itself; stacked as one picture, they share a weight, a blur and a level of noise."""
    count, height, width = windows.shape
    pad = 4  # pixels, more than any window moves
    stack = np.pad(windows, ((0, 0), (pad, pad), (0, 0)), "edge").reshape(-1, width)
    stack = gamma(blurred(stack, rng.uniform(0.1, 0.8)), np.exp(rng.normal(0.1, 0.25)))
    ys, xs = np.mgrid[:height, :width] - np.reshape([height - 1, width - 1], (2, 1, 1)) / 2
    shifts = rng.normal(0, 0.02 * height, (2, count, 1, 1)).clip(-2, 2)
    (wide, lean), (turn, high) = rng.normal(0, [[0.03, 0.02], [0.01, 0.025]], (count, 1, 1, 2, 2)).transpose(
        3, 4, 0, 1, 2
    )
    x_map = (1 + wide) * xs + lean * ys + shifts[0] + (width - 1) / 2
    y_map = turn * xs + (1 + high) * ys + shifts[1] + (height - 1) / 2 + pad
    y_map += np.arange(count)[:, None, None] * (height + 2 * pad)
    maps = [each.reshape(count, -1).astype(np.float32) for each in (x_map, y_map)]
    moved = cv2.remap(stack, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    noisy = np.maximum(moved + rng.standard_normal(moved.shape, np.float32) * max(rng.uniform(-6, 12), 0), 0)
    gains = windows.max(axis=(1, 2)) / np.maximum(noisy.max(axis=1), 1)
    return np.reshape(cv2.convertScaleAbs(noisy * gains[:, None]), windows.shape)
