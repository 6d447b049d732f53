"""How a scene becomes a file: as a screenshot, a scan or a photo.

Every probability and range here was set by eye. Wear is bounded by the size of the text, so that it stays legible.
"""

from dataclasses import replace

import cv2
import numpy as np

from glifo.arrays import Floats, Pixels
from glifo.synthesis.ink import blurred, gamma
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import Scene, legible, moved

SMALLEST_CAPS = 6.8  # pixels: shrinking stops where people can no longer read
RESAMPLING = (cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_CUBIC, cv2.INTER_AREA)


def screenshot(scene: Scene, rng: Random) -> Scene:
    size = scene.cap_height
    if rng.chance(0.2):
        scale = rng.log_uniform(np.clip(SMALLEST_CAPS / size, 0.55, 1), 1.7 if size < 14 else 1.01)
        is_blocky = scale > 1.2 and rng.chance(0.15)
        scene = resized(scene, scale, scale, cv2.INTER_NEAREST_EXACT if is_blocky else rng.choice(RESAMPLING))
    elif rng.chance(0.07):
        scene = replace(scene, grey=blurred(scene.grey, rng.uniform(0.03, 0.06) * size))
    return _compressed(scene, 0.18, rng)


def scan(scene: Scene, rng: Random) -> Scene:
    is_bilevel = rng.chance(0.4) and scene.cap_height > 12
    size = min(rng.uniform(13, 28) if is_bilevel else rng.log_uniform(9, 30), scene.cap_height)
    if rng.chance(0.7):
        scene = _warped(scene, rng.error(0.015), 0, rng)
    scene = resized(scene, size / scene.cap_height, size / scene.cap_height, cv2.INTER_AREA)
    grey = blurred(scene.grey, rng.uniform(0.25, 0.3 + 0.035 * size))
    if is_bilevel:
        return replace(scene, grey=_thresholded(grey, size, rng))
    scene = replace(scene, grey=_lit(grey, rng) if rng.chance(0.3) else grey)
    return _compressed(_noisy(scene, rng), 0.4, rng)


def photograph(scene: Scene, rng: Random) -> Scene:
    if rng.chance(0.15):
        scene = replace(scene, grey=_banded(scene.grey, rng))
    scene = _warped(scene, rng.error(0.06), rng.uniform(0, 0.09), rng)
    scale = min(rng.log_uniform(11, 44) / scene.cap_height, 1)
    scene = resized(scene, scale, scale, cv2.INTER_AREA)
    size = scene.cap_height
    grey = blurred(scene.grey, rng.uniform(0.25, 0.2 + 0.05 * size))
    if rng.chance(0.25):  # phones sharpen, which rings; bright type blooms
        grey = cv2.addWeighted(grey, (gain := rng.uniform(0.55, 2.2)), blurred(grey, 0.15 * size), 1 - gain, 0)
    scene = replace(scene, grey=gamma(_lit(grey, rng), rng.log_uniform(0.65, 1.4)))
    return _compressed(_noisy(scene, rng), 0.6, rng)


def resized(scene: Scene, across: float, down: float, method: int) -> Scene:
    height, width = scene.grey.shape
    size = max(round(width * across), 1), max(round(height * down), 1)
    grey = cv2.resize(scene.grey, size, interpolation=method)
    return Scene(grey, scene.labels, np.diag([size[0] / width, size[1] / height, 1]) @ scene.warp)


def cropped(scene: Scene, rng: Random) -> Scene:
    """A few glyphs or lines of a scene that is not yet warped, with little room around them."""
    glyphs = scene.labels[scene.labels["text"] != ""]
    if not len(glyphs):
        return scene
    first = rng.randrange(len(glyphs))
    boxes = glyphs["box"][first : first + rng.choice([1, 2, 3, 5, 8, 12, 40])]
    room = [scene.cap_height * rng.choice([0, 0.15, 0.4, 1]) * rng.uniform(0.5, 1.5) for _ in range(4)]
    left, top = np.maximum(boxes[:, :2].min(axis=0) - room[:2], 0).astype(int).tolist()
    right, bottom = np.ceil(boxes[:, 2:].max(axis=0) + room[2:]).astype(int).tolist()
    return part(scene, left, top, right, bottom)


def part(scene: Scene, left: int, top: int, right: int, bottom: int) -> Scene:
    grey = scene.grey[top:bottom, left:right].copy()
    return Scene(grey, legible(moved(scene.labels, shift=(-left, -top)), grey.shape[1], len(grey)))


def _warped(scene: Scene, turn: float, perspective: float, rng: Random) -> Scene:
    """Turned by some radians, with each corner moved by a share of the size. All of it stays in view."""
    height, width = scene.grey.shape
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    shifts = rng.arrays().uniform(-perspective, perspective, (4, 2)) * min(width, height)
    targets = (corners + shifts) @ np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    targets -= targets.min(axis=0)
    warp = cv2.getPerspectiveTransform(corners, targets.astype(np.float32))
    size = np.ceil(targets.max(axis=0)).astype(int).tolist()
    beyond = rng.choice([float(np.median(scene.grey[::8, ::8]))] * 2 + [rng.uniform(0, 255)])
    grey = cv2.warpPerspective(scene.grey, _about_centres(warp), size, borderValue=(beyond,))
    return Scene(grey, scene.labels, warp @ scene.warp)


def _about_centres(warp: Floats) -> Floats:
    """OpenCV puts the centres of pixels at whole numbers, and glifo their edges."""
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    return np.asarray(np.linalg.inv(half) @ warp @ half)


def _contrast(scene: Scene) -> float:
    """Of the fainter glyphs, in grey levels."""
    cells = scene.labels["cell"][:: len(scene.labels) // 24 + 1]
    reach = round(scene.cap_height / 2)
    corners = (scene.to_picture((cells[:, :2] + cells[:, 2:]) / 2) - reach).clip(0).astype(int).tolist()
    patches = (scene.grey[top : top + 2 * reach, left : left + 2 * reach] for left, top in corners)
    contrasts = sorted(float(np.ptp(patch)) for patch in patches if patch.size)
    return contrasts[len(contrasts) // 5] if contrasts else 100


def _thresholded(grey: Pixels, size: float, rng: Random) -> Pixels:
    """At a level between the paper and the ink nearby, which at worst loses half of the thin strokes."""
    window = np.ones((round(1.5 * size), round(3 * size)), np.uint8)
    paper, ink = (extreme(grey, window).astype(np.float32) for extreme in (cv2.dilate, cv2.erode))
    level = rng.uniform(0.5, 0.72) if rng.chance(0.4) else rng.uniform(0.28, 0.5)
    levels = level + rng.noise(grey.shape, rng.choice([1, 1, 1.6])) * rng.uniform(0.01, 0.1)
    levels += rng.noise(grey.shape, 4 * size) * rng.uniform(0, 0.06)
    return np.asarray((paper - grey < levels * np.maximum(paper - ink, 50)) * np.uint8(255))


def _lit(grey: Pixels, rng: Random) -> Pixels:
    """Shadows, glare and stains."""
    light = rng.noise(grey.shape, rng.log_uniform(30, 400)) * rng.uniform(0.02, 0.15) + rng.uniform(0.65, 1)
    return cv2.multiply(grey, np.maximum(light, 0.3), dtype=cv2.CV_8U)


def _banded(grey: Pixels, rng: Random) -> Pixels:
    """Scan lines, or the moiré between a screen's pixels and a camera's."""
    ys, xs = (np.arange(side, dtype=np.float32) for side in grey.shape)
    phases = ys[:, None] * rng.uniform(0.3, 3.1) + (
        xs * rng.uniform(0, 2) + xs**2 * rng.uniform(0, 0.002)
    ) * rng.chance(0.6)
    depth = rng.uniform(0.03, 0.16)
    return cv2.multiply(grey, 1 - depth + depth * np.sin(phases), dtype=cv2.CV_8U)


def _noisy(scene: Scene, rng: Random) -> Scene:
    noise, deviation = rng.noise(scene.grey.shape, rng.choice([1, 1, 1.6])), _contrast(scene) * rng.uniform(0.003, 0.06)
    return replace(scene, grey=cv2.addWeighted(scene.grey, 1, noise, deviation, 0, dtype=cv2.CV_8U))


def _compressed(scene: Scene, probability: float, rng: Random) -> Scene:
    if not rng.chance(probability):
        return scene
    lowest = int(np.interp(_contrast(scene) * scene.cap_height, (400, 2000), (90, 35)))
    content = cv2.imencode(".jpg", scene.grey, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(lowest, 95)])[1]
    return replace(scene, grey=np.asarray(cv2.imdecode(content, cv2.IMREAD_GRAYSCALE)))
