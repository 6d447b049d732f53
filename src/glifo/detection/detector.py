"""Run the detector network over a pyramid, and gather its votes for the middles of lines."""

import math
from dataclasses import dataclass, fields
from functools import cache, cached_property

import cv2
import numpy as np

from glifo import storage
from glifo.arrays import Array, Floats, Ints, Pixels
from glifo.detection.maps import COARSEST_STRIDE, COLUMN_STEP, ROW_STEP, USUAL_CAP_HEIGHT, Maps, contrast
from glifo.detection.pyramid import Pyramid
from glifo.nn import Graph
from glifo.nn.runtime import Session
from glifo.numerics import mean_by, sigmoid
from glifo.threads import map_on_threads

DETECTOR_FILE = storage.BUILT_IN_FOLDER / "detector.bin"

TEXT_ODDS, EAGER_ODDS = -0.7, -1.6  # the line network weeds out a false line, but nothing brings back a lost one
# A level answers for the text whose caps are this high in it. The ranges of two levels overlap, so no size is lost.
SMALLEST_LEVEL_CAPS, LARGEST_LEVEL_CAPS = 6.5, 19.0
# A glyph or two, whose band has this area in cap heights, may go unseen at half the size, and are cheap to read.
SHORT_AREA, LARGEST_SHORT_CAPS = 1.0, 28.0
ALWAYS_SEARCHED = 2_500_000  # pixels: a larger level is searched only where the next smaller one shows small text
SMALL_TEXT_ODDS, SMALL_TEXT_PLACES = 1.0, 3  # that is a segment with so many places of at least these log odds
SMALL_PICTURE = 200_000  # pixels: searched at full size in any case, since that costs little
SMALLEST_LEVEL = 10  # pixels of the shorter side
BAND_ROWS, BAND_MARGIN = 1024, 64  # a level is searched in bands, which bounds the memory and lets threads share it


@dataclass(frozen=True)
class Votes:
    """One for each place of a map that holds text, in the picture's pixels."""

    segments: Ints
    """Places that touch and agree are one segment."""
    xs: Floats
    middles: Floats
    cap_heights: Floats
    light: Floats
    odds: Floats
    """Log odds: that the text is light, and that it is text."""
    reach: Floats
    """Half the place's width."""

    @cached_property
    def weights(self) -> Floats:
        return sigmoid(self.odds)


@cache
def built_in_detector() -> Session:
    return Session(Graph.load(DETECTOR_FILE))


def vote(pyramid: Pyramid, detector: Session) -> tuple[Votes, bool]:
    """The votes of all levels, and whether more of the text runs up or down than across."""
    grey = pyramid[0]
    coarsest = max(int(np.log2(min(grey.shape) / SMALLEST_LEVEL)), 0)
    finest_searched = max(int(np.ceil(np.log2(grey.size / ALWAYS_SEARCHED) / 2)), grey.size > SMALL_PICTURE)
    parts: list[list[Array]] = []
    across, sideways, count = 0.0, 0.0, 0
    for level in range(coarsest, -1, -1):
        maps = detect(pyramid[level], detector)
        # A small picture was made for its text, so its likeliest place is read whatever the odds.
        votes = _votes(maps, 2**level, is_eager=not level and grey.size < SMALL_PICTURE)
        cap_heights = mean_by(votes.cap_heights, votes.segments, votes.weights)[votes.segments] / 2**level
        is_small = cap_heights < SMALLEST_LEVEL_CAPS
        is_short = np.bincount(votes.segments)[votes.segments] * ROW_STEP * COLUMN_STEP < SHORT_AREA * cap_heights**2
        is_large = cap_heights > np.where(
            is_short & (mean_by(votes.odds, votes.segments) > 0)[votes.segments], LARGEST_SHORT_CAPS, LARGEST_LEVEL_CAPS
        )
        kept = (~is_small | (level == 0)) & (~is_large | (level == coarsest))
        kept |= not (level or kept.any() or any(len(part[0]) for part in parts))  # a misjudged size is better than none
        parts.append([getattr(votes, field.name)[kept] for field in fields(Votes)])
        parts[-1][0] += count
        count += votes.segments.max(initial=0) + 1
        across, sideways = across + len(votes.xs), sideways + (turned := np.count_nonzero(maps.sideways > 0)) / 2
        shows_small = (
            np.bincount(votes.segments, is_small * (votes.odds > SMALL_TEXT_ODDS)).max(initial=0) >= SMALL_TEXT_PLACES
        )
        if level <= finest_searched and kept.any() and not shows_small and turned < len(kept):
            break
    segments, *others = map(np.concatenate, zip(*parts, strict=True))
    return Votes(np.unique(segments, return_inverse=True)[1], *others), sideways > across


def detect(grey: Pixels, detector: Session) -> Maps:
    height, width = grey.shape
    band_rows = math.ceil(height / math.ceil(height / BAND_ROWS) / COARSEST_STRIDE) * COARSEST_STRIDE

    def search(top: int) -> Floats:
        start = max(top - BAND_MARGIN, 0)
        levels = contrast(grey[start : top + band_rows + BAND_MARGIN])
        levels = cv2.copyMakeBorder(
            levels, 0, -len(levels) % COARSEST_STRIDE, 0, -width % COARSEST_STRIDE, cv2.BORDER_CONSTANT
        )
        outputs = detector.predict(levels[None, ..., None])["maps"][0]
        rows, columns, _ = outputs.shape
        planes: Floats = outputs.reshape(rows, columns, -1, len(Maps._fields)).transpose(3, 0, 2, 1)
        return planes.reshape(len(planes), -1, columns)[:, (top - start) // ROW_STEP :][:, : band_rows // ROW_STEP]

    bands = map_on_threads(search, range(0, height, band_rows))
    maps = np.concatenate(bands, axis=1) if len(bands) > 1 else bands[0]
    return Maps(*maps[:, : -(-height // ROW_STEP), : -(-width // COLUMN_STEP)])


def _votes(maps: Maps, scale: int, is_eager: bool) -> Votes:
    is_text = maps.text > (min(EAGER_ODDS, maps.text.max() - 1) if is_eager else TEXT_ODDS)
    rows, columns = np.nonzero(is_text)
    cap_heights = USUAL_CAP_HEIGHT * np.exp(maps.size[rows, columns])
    offsets = maps.offset[rows, columns] * cap_heights / 2
    # Where the bands of two lines touch, the upper place points up and the lower one down.
    above = maps.offset[np.maximum(rows - 1, 0), columns] * cap_heights / 2
    whole = ~(is_text[np.maximum(rows - 1, 0), columns] & (offsets + ROW_STEP - above > cap_heights / 2) & (rows > 0))
    is_text[rows[~whole], columns[~whole]] = False
    rows, columns, cap_heights, offsets = (each[whole] for each in (rows, columns, cap_heights, offsets))
    return Votes(
        segments=cv2.connectedComponents(is_text.view(np.uint8), connectivity=4)[1][rows, columns] - 1,
        xs=(columns + 0.5) * COLUMN_STEP * scale,
        middles=((rows + 0.5) * ROW_STEP + offsets) * scale,
        cap_heights=cap_heights * scale,
        light=maps.light[rows, columns],
        odds=maps.text[rows, columns],
        reach=np.full(len(rows), COLUMN_STEP * scale / 2),
    )
