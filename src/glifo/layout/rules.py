"""Rules: long straight strokes. They may be frames, guides and underlines, or rows of box-drawing characters."""

from dataclasses import dataclass

import cv2
import numpy as np

from glifo.arrays import Ints, Pixels
from glifo.document import Box
from glifo.imaging.ink import Ink
from glifo.imaging.marks import find_marks, heights, opened, rectangle, widths
from glifo.imaging.mending import find_mended_marks

# In sizes of type.
SHORTEST_ACROSS, SHORTEST_DOWN = 5, 3
THICKEST = 0.45
RULING = 12
LARGEST_CORNER = 2
CROSSING = 0.3  # a stroke that goes on within this distance of both sides of a rule is kept when the rule is erased
CORNER_GAP = 2  # pixels
RULING_STEP = 2  # pixels between samples along a line
FAINTEST_RULING = 15  # grey levels
RULING_SWELL = 1.35  # how much stronger than at its faintest a line may be


@dataclass(frozen=True, eq=False)
class Frame:
    """Rules that touch each other. Both arrays are rule × (left, top, right, bottom)."""

    across: Ints
    down: Ints

    @property
    def box(self) -> Box:
        return Box.around(map(Box._make, [*self.across.tolist(), *self.down.tolist()]))


def lift_rules(ink: Ink) -> tuple[Ints, list[Frame]]:
    """The marks that remain when rules are taken out, and the frames that those rules form."""
    long = (widths(ink.marks) > SHORTEST_ACROSS * ink.size) | (heights(ink.marks) > SHORTEST_DOWN * ink.size)
    if not long.any():
        return ink.marks, []
    (left, top), (right, bottom) = ink.marks[long, :2].min(axis=0), ink.marks[long, 2:].max(axis=0)
    patch, origin = ink.mask[top:bottom, left:right], np.array([left, top, left, top])
    across, across_mask = _strokes(patch, rectangle(SHORTEST_ACROSS * ink.size, 1), ink.size)
    down, down_mask = _strokes(patch, rectangle(1, SHORTEST_DOWN * ink.size), ink.size)
    if not len(across) + len(down):
        return ink.marks, []
    ruled = cv2.dilate(cv2.max(across_mask, down_mask), rectangle(3, 3))
    rest = ink.mask.copy()
    rest[top:bottom, left:right] = cv2.subtract(patch, ruled)
    owners = cv2.connectedComponents(ruled)[1]
    # A rule's box is thin, so its middle lies on it, or beside it where the rule leans.
    of_across, of_down = (
        owners[(rules[:, 1] + rules[:, 3]) // 2, (rules[:, 0] + rules[:, 2]) // 2] for rules in (across, down)
    )
    frames = [
        Frame(across[of_across == owner] + origin, down[of_down == owner] + origin)
        for owner in np.union1d(of_across, of_down)
    ]
    return find_mended_marks(rest, ink.size) if ink.mended else find_marks(rest), frames


def erase_rules(levels: Pixels, frame: Frame, size: float) -> None:
    """Erase in place, keeping the descenders that cross an underline."""
    reach = max(2, round(CROSSING * size / 2))
    for view, rules in ((levels, frame.across), (levels.T, frame.down[:, [1, 0, 3, 2]])):
        for left, top, right, bottom in rules.tolist():
            span = np.s_[max(left - 1, 0) : right + 1]
            inside = top >= reach and bottom + reach <= len(view)
            crossing = np.minimum(view[top - reach, span], view[bottom + reach - 1, span]) if inside else 0
            fringe = view[max(top - 1, 0) : bottom + 1, span]
            # The rule's blurred edge is even along its length, unlike the letters that stand on it.
            fringe -= np.minimum(fringe, np.quantile(fringe, 0.25, axis=1, keepdims=True).astype(np.uint8))
            view[top:bottom, span] = crossing


def corners_of(frames: list[Frame], marks: Ints, size: float) -> Ints:
    """The small marks that join the end of a level rule to the end of an upright one: a box's rounded corners."""
    corners = marks[np.maximum(widths(marks), heights(marks)) < LARGEST_CORNER * size]
    for rules, along, beside in (([frame.across for frame in frames], 0, 1), ([frame.down for frame in frames], 1, 0)):
        boxes = np.concatenate(rules)
        starts, stops = corners[:, None, :2], corners[:, None, 2:]
        gaps = np.minimum(abs(starts - boxes[:, 2:]), abs(stops - boxes[:, :2]))[..., along]
        in_line = ((starts <= boxes[:, 2:] + 1) & (stops >= boxes[:, :2] - 1))[..., beside]
        corners = corners[(in_line & (gaps <= CORNER_GAP)).any(axis=1)]
    return corners


def without_ruling(levels: Pixels, size: float) -> Pixels:
    """Take out the long lines of ruled or squared paper, however faint, and keep the strokes that cross them."""
    for across in (True, False):
        along = rectangle(RULING * size / RULING_STEP, 1) if across else rectangle(1, RULING * size / RULING_STEP)
        sampled = levels[:, ::RULING_STEP] if across else levels[::RULING_STEP]
        beside, crossing = (rectangle(1, length) if across else rectangle(length, 1) for length in (3, THICKEST * size))
        ruling = opened(cv2.dilate(sampled, beside), along)
        if ruling.max() > FAINTEST_RULING:
            ruling = cv2.resize(ruling, levels.shape[::-1], interpolation=cv2.INTER_NEAREST)
            clear = cv2.min(levels, cv2.addWeighted(levels, 2, ruling, -2 * RULING_SWELL, 0))
            levels = cv2.max(clear, cv2.morphologyEx(levels, cv2.MORPH_OPEN, crossing))
    return levels


def _strokes(mask: Pixels, shape: Pixels, size: float) -> tuple[Ints, Pixels]:
    strokes = opened(mask, shape)
    boxes = find_marks(strokes)
    return boxes[np.minimum(widths(boxes), heights(boxes)) <= max(2, THICKEST * size)], strokes
