"""Where the windows of located glyphs are cut. A glyph classifier needs them framed as its lessons were."""

from functools import lru_cache

import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask, Pixels
from glifo.detection.pyramid import Pyramid
from glifo.layout.glyphs import Glyphs
from glifo.numerics import mean_by, sum_by, unit_rows
from glifo.recognition.model import Model
from glifo.recognition.windows import NATURAL_PITCH, Geometry, measure_capitals, windows_at
from glifo.recognition.windows.features import balanced_pixels
from glifo.records import record

FEWEST_MEASURED, MOST_MEASURED = 3, 32
# Widths and heights that are tried. In a strange typeface the line network may miss the pitch, and take 000 for ooo.
SCALES = [(width, height) for width in (1, 0.8, 1.25) for height in (1, 0.75)]
LEAST_SCALE_GAIN = 0.03  # in correlation, for which another scale is taken


@record
class Frames:
    """For each glyph, as x + iy: the middle of its baseline, and the steps across its cell and down its capitals."""

    pyramid: Pyramid
    feet: Array
    pitches: Array
    cap_heights: Array
    light: Mask

    @classmethod
    def of(cls, glyphs: Glyphs, pyramid: Pyramid) -> "Frames":
        """The glyphs of a strip are framed alike: by their cells if it has a pitch, or by their ink."""

        def by_strip(values: Floats) -> Floats:
            return mean_by(values, glyphs.strips)[glyphs.strips]

        is_fixed, cap_heights = by_strip(glyphs.fixed_pitch) > 0.5, by_strip(glyphs.cap_heights)
        pitches = np.where(is_fixed, by_strip(glyphs.advances), NATURAL_PITCH * cap_heights)
        centres = glyphs.centres + ~is_fixed * (glyphs.boxes[:, ::2].mean(axis=1) - glyphs.centres.real)
        downs = glyphs.downs / glyphs.cap_heights
        return cls(pyramid, centres + glyphs.downs / 2, -1j * downs * pitches, downs * cap_heights, glyphs.light)

    def __getitem__(self, chosen: Ints) -> "Frames":
        return Frames(
            self.pyramid, self.feet[chosen], self.pitches[chosen], self.cap_heights[chosen], self.light[chosen]
        )

    def windows(self, geometry: Geometry) -> Pixels:
        return windows_at(self.pyramid, self.feet, self.pitches, self.cap_heights, self.light, geometry)

    def moved(
        self, shift: Floats | float = 0, drop: float = 0, width: Floats | float = 1, height: float = 1
    ) -> "Frames":
        """By shares of their own pitch and height."""
        feet = self.feet + shift * self.pitches + drop * self.cap_heights
        return Frames(self.pyramid, feet, width * self.pitches, height * self.cap_heights, self.light)

    def measured(self, is_capital: Mask, is_fixed: Mask, geometry: Geometry) -> "Frames":
        """With the size and the baseline that the ink of those glyphs has that are as high as capitals."""
        if is_capital.sum() < FEWEST_MEASURED:
            return self
        drop, size = measure_capitals(self[_sample(is_capital)].windows(geometry), geometry)
        return self.moved(drop=drop, width=np.where(is_fixed, 1, size), height=size)

    def at_best_scale(self, model: Model, among: Mask) -> "Frames":
        """At the scale at which the glyphs `among` them are most like the windows of its lessons."""
        geometry, templates = model.geometry, _templates(model)
        assert isinstance(geometry, Geometry)
        if among.sum() < FEWEST_MEASURED or not len(templates):
            return self

        def likeness(frames: Frames) -> float:
            return float((_cores(frames[_sample(among)].windows(geometry), geometry) @ templates.T).max(axis=1).mean())

        tried = [self.moved(width=width, height=height) for width, height in SCALES]
        merits = [likeness(frames) for frames in tried]
        return tried[np.argmax(merits)] if max(merits) > merits[0] + LEAST_SCALE_GAIN else self


def _sample(chosen: Mask) -> Ints:
    places = np.flatnonzero(chosen)
    return places[:: len(places) // MOST_MEASURED + 1]


@lru_cache(maxsize=8)
def _templates(model: Model) -> Floats:
    """The mean look of each character in the stored windows. What was learnt from strips is framed as reading is."""
    assert isinstance(model.geometry, Geometry)
    lessons = [lesson for lesson in model.lessons if lesson.texts]
    if not lessons:
        return np.empty((0, 0))
    texts = np.array([text for lesson in lessons for text in lesson.texts])
    cores = _cores(np.concatenate([lesson.windows for lesson in lessons]), model.geometry)
    shown, kinds = np.unique(texts, return_inverse=True)
    return unit_rows(sum_by(cores, kinds))[np.isin(shown, model.characters)]


def _cores(windows: Pixels, geometry: Geometry) -> Floats:
    """Each window's own cell, as a row whose product with another is their correlation."""
    return balanced_pixels(windows[:, :, geometry.cell])
