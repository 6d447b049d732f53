"""From what a first look found out about the writing to its ink alone, lying level."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2

from glifo.arrays import Floats, Pixels
from glifo.imaging.marks import rectangle
from glifo.layout.handwriting.forms import bare_forms, faint_rules
from glifo.layout.handwriting.ink import contrast, grain_of, separate, strength_at
from glifo.layout.handwriting.views import View, find_turn

SIZE = 40  # pictures are read at the scale at which a digit is this many pixels high
THICKEST_STROKE = 0.55  # in heights of a digit
ROOMY = 4  # a lower picture is a crop: it shows no desk, and its digits may touch its rim
FAINTEST_WRITING = 18  # of 255; anything fainter is the paper's own noise
ROUGH_DESK = 3.0  # a part with this many times the grain under the writing is not its paper,
ROUGH_PAPER = 0.2  # unless the grain stays below this share of the writing's strength


@dataclass(frozen=True, eq=False)
class Writing:
    size: float
    """The height of a digit, in the picture's pixels."""
    places: Floats
    """Mark × (x, y), as shares of the picture's sides: where some of it is."""
    is_light: bool
    sheet: Pixels
    """A reduced picture: 255 on what is written on, and 0 on its surroundings."""
    support: float
    """How much speaks for all this."""


class Ink(NamedTuple):
    view: View
    """Its pixels are 0 outside the strokes."""
    size: float
    """The height of a digit in the view."""
    strength: float
    """The level of a usual stroke."""


def level_ink(grey: Pixels, writing: Writing) -> Ink | None:
    """None where the writing turns out too faint to be any."""
    view = View.of(~grey if writing.is_light else grey, SIZE / writing.size)
    size = writing.size / view.to_picture[1, 1]
    levels = contrast(view.grey, THICKEST_STROKE * size)
    grain = grain_of(levels, size)
    levels = cv2.subtract(levels, grain)
    strength, usual_grain = (strength_at(each, writing.places, size) for each in (levels, grain))
    levels[grain > max(ROUGH_DESK * usual_grain, ROUGH_PAPER * strength)] = 0
    levels = cv2.bitwise_and(levels, cv2.resize(writing.sheet, levels.shape[::-1], interpolation=cv2.INTER_NEAREST))
    ink = separate(levels, size, strength)
    if strength < FAINTEST_WRITING or not ink.any():
        return None
    inked = cv2.boundingRect(cv2.dilate(ink, rectangle(size, size / 4)))
    view = replace(view, grey=levels).cropped(*inked).turned(find_turn(ink, size))
    ruled = faint_rules(view.grey, size, strength)
    ink = separate(view.grey & ~ruled, size, strength, usual_grain)
    ink[bare_forms(ink | (view.grey & ruled), size) > 0] = 0
    return Ink(replace(view, grey=ink), size, strength)
