"""Whole drawn pictures for reading to be tried on, and the truth about what it finds in them."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

import glifo
from glifo.arrays import Array, Ints, Mask, Pixels
from glifo.blocks import UNKNOWN
from glifo.layout.glyphs import Glyphs
from glifo.numerics import overlapping_pairs, ranks_in_runs
from glifo.recognition.alphabets import SHAPES
from glifo.synthesis import scenes
from glifo.synthesis.assets import Assets
from glifo.synthesis.examples.strips import sides
from glifo.synthesis.handwriting import handwriting
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import Scene

ODDITY = 0.25
# A candidate is on a glyph within these shares of its cell across and down, and of this ratio of sizes.
ACROSS, DOWN, SIZES, WELL_FRAMED = 0.45, 0.4, 1.55, 1.2


@dataclass(frozen=True)
class Sample:
    grey: Pixels
    cells: Array
    """Glyph × (left, top, right, bottom): the middle of each side, as x + iy."""
    texts: Array

    @classmethod
    def of(cls, scene: Scene) -> "Sample":
        written = scene.labels["text"] != ""
        return cls(scene.grey, sides(scene, "cell")[written], scene.labels["text"][written])

    def enlarged(self, factor: float) -> "Sample":
        grey = cv2.resize(self.grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC)
        return Sample(grey, self.cells * factor, self.texts)

    def trimmed(self, margin: float, beyond: int, rows: int) -> "Sample":
        """Cut off some cap heights below its last line, where some rows of another colour follow."""
        foot = self.cells[:, 3].imag.argmax()
        grey = self.grey[
            : max(round(self.cells[foot, 3].imag + margin * abs(self.cells[foot, 3] - self.cells[foot, 1])), 2)
        ]
        return replace(self, grey=np.pad(grey, ((0, rows), (0, 0)), constant_values=beyond))

    def turned(self, quarters: int) -> "Sample":
        """As another sheet may show at the edge of a scan. It cannot be read with the rest."""
        return Sample(np.rot90(self.grey, quarters)[:250, :250], self.cells[:0], self.texts[:0])

    def above(self, other: "Sample") -> "Sample":
        width = max(self.grey.shape[1], other.grey.shape[1])
        greys = [
            np.pad(each, ((0, 4), (0, width - each.shape[1])), constant_values=np.median(each))
            for each in (self.grey, other.grey)
        ]
        cells = np.vstack([self.cells, other.cells + 1j * len(greys[0])])
        return Sample(np.vstack(greys), cells, np.append(self.texts, other.texts))

    def truths(self, glyphs: Glyphs, margin: int) -> tuple[Ints, Mask]:
        """The built-in class of the glyph under each candidate, or 0, and whether the candidate has its size."""
        count, cells = len(glyphs), self.cells + margin * (1 + 1j)
        centres, sizes = (cells[:, 0] + cells[:, 2]) / 2, abs(cells[:, 3] - cells[:, 1])
        widths, points = np.maximum(abs(cells[:, 2] - cells[:, 0]), sizes / 2), np.append(glyphs.centres, centres)
        across, down = (np.append(np.full(count, 1e-3), each) for each in (ACROSS * widths, DOWN * sizes))
        pairs = overlapping_pairs(points.real - across, points.imag - down, points.real + across, points.imag + down)
        own, true = np.sort(pairs, axis=0)
        own, true = own[is_pair := (own < count) & (true >= count)], true[is_pair] - count
        errors = abs(np.log(glyphs.cap_heights[own] / sizes[true]))
        # A strip finds a glyph only once.
        order = np.lexsort((abs(glyphs.centres[own] - centres[true]), keys := true * count + glyphs.strips[own]))
        chosen = order[(ranks_in_runs(keys[order]) == 0) & (errors[order] < np.log(SIZES))]
        classes = {text: number for number, text in enumerate(glifo.load().alphabet)}
        truths, is_framed, texts = np.zeros(count, int), np.zeros(count, bool), self.texts[true[chosen]].tolist()
        truths[own[chosen]] = [classes.get(SHAPES.get(text, text), classes[UNKNOWN]) for text in texts]
        is_framed[own[chosen]] = errors[chosen] < np.log(WELL_FRAMED)
        return truths, is_framed


def plainer(assets: Assets) -> Assets:
    """The line network must see every character often. The verifier and the rescorer must learn how rare each is."""
    return replace(assets, oddity=ODDITY)


def draw_sample(assets: Assets, rng: Random) -> Sample:
    """More whole pages than the line network sees, and more with text of very different sizes."""
    if rng.chance(0.4):  # these cost little
        sample = Sample.of(rng.weighted({scenes.crop: 5, scenes.display: 1, handwriting: 0.5})(assets, rng))
    elif rng.chance(0.25):
        kind = rng.weighted({scenes.terminal: 4, scenes.window: 1.5, scenes.sheet: 2, scenes.page: 2})
        sample = Sample.of(kind(assets, rng, 2))
    else:
        sample = Sample.of(rng.choice(assets.interfaces) if rng.chance(0.04) else scenes.draw_scene(assets, rng))
    if len(sample.texts) and rng.chance(0.15):
        sample = sample.trimmed(rng.uniform(0.5, 3), rng.choice([0, 128, 255]), rng.choice([0, 1, 1, 2, 10]))
    if sample.grey.size < 150_000 and rng.chance(0.15):
        sample = sample.enlarged(rng.log_uniform(1.3, 5 if sample.grey.size < 80_000 else 2))
    if rng.chance(0.04):
        return sample.above(Sample.of(scenes.page(assets, rng)).turned(rng.choice([1, 2, 2, 3])))
    if rng.chance(0.15):
        kind = rng.weighted({scenes.crop: 3, scenes.display: 2, scenes.subtitles: 1})
        other = Sample.of(kind(assets, rng))
        other = other.enlarged(rng.log_uniform(1, 3)) if rng.chance(0.6) else other
        return sample.above(other) if rng.chance(0.5) else other.above(sample)
    return sample
