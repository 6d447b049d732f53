"""Cut the window of a glyph that is seen by itself: without its paper, the rules of a form, or its neighbours."""

import cv2
import numpy as np

from glifo.arrays import Array, Floats, Mask, Pixels
from glifo.detection.pyramid import Pyramid
from glifo.layout.glyphs import Glyphs
from glifo.recognition.windows import Isolated

DIGIT_WINDOW = Isolated(28, 28)
FILL = 20 / 28  # the share of the window that the glyph's longer side takes, as in MNIST

# A glyph is looked for in a patch around its box. Lengths are in the patch's pixels; all are from trial.
PATCH_CAP_HEIGHT, PATCH = 32, np.array([104, 72])
XS, YS = np.meshgrid(*(np.arange(side) + 0.5 - side / 2 for side in PATCH), sparse=True)
PATCH_BLUR = 0.7  # the Gaussian's sigma, against noise and the fine lines of security patterns
THICKEST_STROKE, THICKEST_RULE = np.ones((17, 17), np.uint8), np.ones((5, 5), np.uint8)
LEVEL_RULE, UPRIGHT_RULE = 81, 49  # longer than any stroke
RULE_MARGIN = 1.4  # ink on a rule is at least this many times as strong
FAINTEST_LID = 0.45  # of a box's side, which is often printed heavier
BOX_SLACK = 2  # by which the network's box may be too tight
STROKE_EDGE = 0.27  # of the glyph's strongest ink
LEAST_SHARE = 0.3  # of the ink in its box, with that of rules and neighbours
SMALL_MARK = 15  # the height below which a mark is a point or a dash, which stands clear of its neighbours
CUT_SLANTS = np.linspace(-0.2, 0.7, 7)
CUT_COSTS = 3 * abs(CUT_SLANTS - 0.15)  # in pixels of ink crossed: most hands lean a little
OWN_MARK = 0.7  # a mark with this share of its ink in the glyph's place belongs to it whole
SHARED_MARK = 0.2  # any other is cut, or dropped if it gives less than this share of the ink there


def isolate(ink: Pixels, geometry: Isolated) -> Pixels:
    """The ink (0 on paper), cropped, scaled to fit with its proportions kept, centred, and stretched to 255."""
    window = np.zeros((geometry.height, geometry.width), np.uint8)
    left, top, width, height = cv2.boundingRect(ink)
    if width:
        scale = FILL * min(geometry.width / width, geometry.height / height)
        across, down = max(round(width * scale), 1), max(round(height * scale), 1)
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        glyph = cv2.resize(ink[top : top + height, left : left + width], (across, down), interpolation=method)
        x, y = (geometry.width - across) // 2, (geometry.height - down) // 2
        window[y : y + down, x : x + across] = cv2.convertScaleAbs(glyph, alpha=255 / max(int(glyph.max()), 1))
    return window


def isolated(pyramid: Pyramid, glyphs: Glyphs, geometry: Isolated) -> tuple[Pixels, Floats]:
    """Glyph × row × column, and the boxes of the ink in these windows.

    A window is empty where the network took a rule, or the end of another glyph's stroke, for a glyph.
    """
    windows, boxes = np.zeros((len(glyphs), geometry.height, geometry.width), np.uint8), glyphs.boxes.copy()
    middles, steps = boxes @ np.array([1, 1j, 1, 1j]) / 2, -1j * glyphs.downs / PATCH_CAP_HEIGHT
    sizes = np.maximum((boxes[:, 2:] - boxes[:, :2]) / abs(steps)[:, None], 1)
    borders = ((_borders(glyphs, sizes) - middles) / steps).real
    for place, (width, height) in enumerate(sizes):
        points = middles[place] + steps[place] * (XS + 1j * YS)
        level = max(int(np.log2(abs(steps[place])) + 0.5), 0)
        patch = cv2.GaussianBlur(pyramid.sample(level, (points / 2**level).astype(np.complex64)), (0, 0), PATCH_BLUR)
        ink = cv2.morphologyEx(patch, cv2.MORPH_TOPHAT if glyphs.light[place] else cv2.MORPH_BLACKHAT, THICKEST_STROKE)
        strokes, box = _without_rules(ink), (abs(XS) < width / 2 + BOX_SLACK) & (abs(YS) < height / 2 + BOX_SLACK)
        edge = STROKE_EDGE * strokes[box].max()
        strokes *= strokes > edge
        own = _own(strokes, box & _between(strokes, *borders[:, place]), may_touch=height >= SMALL_MARK)
        if own.sum() > LEAST_SHARE * ink[box & (ink > edge)].sum() and len(inked := points[own > 0]):
            windows[place] = isolate(own, geometry)
            boxes[place] = (
                inked.real.min() - 0.5,
                inked.imag.min() - 0.5,
                inked.real.max() + 0.5,
                inked.imag.max() + 0.5,
            )
    return windows, boxes


def _without_rules(ink: Pixels) -> Pixels:
    """Without long lines and the sides of boxes. A stroke that crosses one is bridged."""
    taller, wider = (cv2.dilate(ink, np.ones(shape, np.uint8)) for shape in ((3, 1), (1, 3)))  # lines may lie askew
    level = cv2.morphologyEx(taller, cv2.MORPH_OPEN, np.ones((1, LEVEL_RULE), np.uint8))
    upright = cv2.morphologyEx(wider, cv2.MORPH_OPEN, np.ones((UPRIGHT_RULE, 1), np.uint8), borderValue=(0,))
    # A side leads from the middle of the patch to a level rule, both upwards and downwards.
    middle, reached = len(ink) // 2, []
    for half in (np.s_[middle::-1], np.s_[middle:]):
        unbroken = np.minimum.accumulate(wider[half])
        reached.append((unbroken * (level[half] > FAINTEST_LID * unbroken)).max(axis=0))
    strokes = ink * (ink > RULE_MARGIN * np.maximum(cv2.max(level, upright), np.minimum(*reached)))
    return cv2.min(ink, cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, THICKEST_RULE))


def _borders(glyphs: Glyphs, sizes: Floats) -> Array:
    """(Left, right) × glyph: about where it meets the next likely, full-sized glyph, as x + iy. NaN without one."""
    places, borders = np.arange(len(glyphs)), np.full((2, len(glyphs)), np.nan, complex)
    likely = np.flatnonzero((glyphs.centre_odds > 0) & (sizes[:, 1] >= SMALL_MARK))
    for side, ranks in enumerate((np.searchsorted(likely, places) - 1, np.searchsorted(likely, places, "right"))):
        own = places[(ranks >= 0) & (ranks < len(likely))]
        other = likely[ranks[own]]
        steps = (glyphs.centres[other] - glyphs.centres[own]) * sizes[own, 0] / (sizes[own, 0] + sizes[other, 0])
        borders[side, own] = np.where(glyphs.strips[own] == glyphs.strips[other], glyphs.centres[own] + steps, np.nan)
    return borders


def _between(ink: Pixels, left: float, right: float) -> Mask:
    """The part of the patch between two straight cuts, each through its border, at the slant that crosses least ink."""
    between = np.ones(ink.shape, bool)
    for border, side in ((left, 1), (right, -1)):
        if abs(border) < PATCH_CAP_HEIGHT:
            cuts = border - CUT_SLANTS[:, None] * YS.T
            crossed = ink[np.arange(len(ink)), (cuts + PATCH[0] / 2).clip(0, PATCH[0] - 1).astype(int)].sum(axis=1)
            best = np.argmin(crossed + CUT_COSTS * ink.max())
            between &= side * (XS - cuts[best, :, None]) > 0
    return between


def _own(ink: Pixels, place: Mask, may_touch: bool) -> Pixels:
    """The ink of the glyph that fills this place."""
    strokes = ink > 0
    count, labels = cv2.connectedComponents(strokes.view(np.uint8))
    marks = np.asarray(labels, np.int32)
    inside, whole = (np.bincount(marks[part], minlength=count) for part in (strokes & place, strokes))
    shared = (inside > SHARED_MARK * inside.sum()) & may_touch
    return np.asarray(ink * ((inside > OWN_MARK * whole)[marks] | (shared[marks] & place)))
