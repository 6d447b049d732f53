"""The picture as it is read: scaled to the writing's size, and turned until its lines lie level."""

from dataclasses import dataclass

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Pixels

MAX_PIXELS = 24_000_000
MAX_TURN = 20  # degrees
TURN_STEP = 0.5
TURN_SAMPLES = 4000  # pixels of ink
TURN_GAIN = 1.12  # how much better than a level picture a turned one must gather its ink in rows
SHORTEST_TURNED = 3.5  # digit heights; the ink of a shorter number says too little about its direction


@dataclass(frozen=True, eq=False)
class View:
    """A part of the picture, scaled and turned."""

    grey: Pixels
    to_picture: Floats
    """The 2 × 3 matrix from positions here to those in the picture."""
    sides: tuple[int, ...]
    """The picture's width and height."""

    @classmethod
    def of(cls, grey: Pixels, scale: float) -> "View":
        sides, scale = grey.shape[::-1], min(scale, (MAX_PIXELS / grey.size) ** 0.5)
        height, width = (max(round(side * scale), 1) for side in grey.shape)
        to_picture = np.array([[grey.shape[1] / width, 0, 0], [0, grey.shape[0] / height, 0]])
        while grey.shape[0] >= 2 * height and grey.shape[1] >= 2 * width:  # far faster than one large step
            grey = cv2.resize(grey, (grey.shape[1] // 2, grey.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
        return cls(cv2.resize(grey, (width, height), interpolation=cv2.INTER_CUBIC), to_picture, sides)

    def turned(self, degrees: float) -> "View":
        if not degrees:
            return self
        height, width = self.grey.shape
        matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)
        corners = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]]) @ matrix.T
        matrix[:, 2] -= corners.min(axis=0)
        across, down = np.ceil(np.ptp(corners, axis=0)).astype(int)
        back = np.vstack([cv2.invertAffineTransform(matrix), [0, 0, 1]])
        return View(cv2.warpAffine(self.grey, matrix, (across, down)), self.to_picture @ back, self.sides)

    def cropped(self, left: int, top: int, width: int, height: int) -> "View":
        moved = self.to_picture @ [[1, 0, left], [0, 1, top], [0, 0, 1]]
        return View(self.grey[top : top + height, left : left + width], moved, self.sides)

    def in_picture(self, points: Floats) -> Floats:
        """Point × (x, y)."""
        moved: Floats = points @ self.to_picture[:, :2].T + self.to_picture[:, 2]
        return moved

    def box(self, xs: Ints, ys: Ints) -> Ints:
        """Left, top, right and bottom, in the picture, of these pixels."""
        points = self.in_picture(np.column_stack([xs, ys]) + 0.5).T
        reach = np.abs(self.to_picture[:, :2]).sum(axis=1) / 2
        start = np.floor(points.min(axis=1) - reach).clip(0, np.subtract(self.sides, 1))
        end = np.ceil(points.max(axis=1) + reach).clip(1, self.sides)
        return np.concatenate([start, end]).astype(int)


def find_turn(ink: Pixels, size: float) -> float:
    """The degrees by which the ink must be turned for its lines to lie level."""
    ys, xs = np.divmod(np.flatnonzero(ink), ink.shape[1])
    if not len(xs) or np.ptp(xs) < SHORTEST_TURNED * size:
        return 0.0
    step = 1 + len(xs) // TURN_SAMPLES
    ys, xs = ys[::step], xs[::step]
    turns = np.arange(-MAX_TURN, MAX_TURN + TURN_STEP, TURN_STEP)
    rows = ((ys * np.cos(turn) - xs * np.sin(turn)) // 2 for turn in np.radians(turns))
    gathered = np.array([np.square(np.bincount((row - row.min()).astype(np.intp))).sum() for row in rows])
    return float(turns[gathered.argmax()]) if gathered.max() > TURN_GAIN * gathered[len(turns) // 2] else 0.0
