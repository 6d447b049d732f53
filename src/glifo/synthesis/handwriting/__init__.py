"""Pictures of handwritten numbers: on forms, notepaper, cheques, blackboards and drawing pads.

Every probability and range here was set by eye, beside real ones.
"""

from dataclasses import replace
from itertools import islice, pairwise

import cv2
import numpy as np

from glifo.arrays import Floats, Pixels
from glifo.synthesis import capture, clutter, fonts, ink
from glifo.synthesis.assets import Assets
from glifo.synthesis.canvas import FULL, Canvas
from glifo.synthesis.handwriting import strokes
from glifo.synthesis.handwriting.hands import DECOY, HAND_BASELINE, SIZE, SQUARE_SIDE, Hand
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import LABEL, Labels, Scene, legible, moved

# A # stands for a digit, a ? for one or none, and an A for a symbol.
NUMBERS = (
    "# ## ##? ###? ####? #####?? ######??? #######???? ########### ###? ####? #####?? #?.#? #.# #.## ##.# #.##?? "
    "#??,## -#?? -#?.## #??.### #?.000 #?0.000 #?#00 #?000 #.###.### #?,### ##?.- ###?. ####?= #####? "
    "##/##/## ##-###? #?:## ##.##.#### A#?? #??A #?A#?"
).split()
GUIDES = {"bare": 3, "ruled": 2, "squared": 1.2, "rule": 1, "field": 0.7, "boxes": 2.6, "comb": 1}
FIELDS = ("rule", "field", "boxes", "comb")


def handwriting(assets: Assets, rng: Random) -> Scene:
    medium = rng.weighted({"paper": 0.6, "cheque": 0.26, "board": 0.04, "pad": 0.1})
    guide = rng.weighted(GUIDES) if medium == "paper" else "rule" if medium == "cheque" and rng.chance(0.4) else "bare"
    is_lone = rng.chance(0.1)
    canvas = Canvas(rng.randint(560, 800), rng.randint(70, 200) if is_lone else rng.randint(300, 440), 1, rng)
    writing, labels = _fill_in(canvas, guide, is_lone, medium == "pad", assets, rng)
    is_light = medium == "board" or (medium == "pad" and rng.chance(0.4))
    labels["light"] = is_light
    if medium == "pad":
        scene = Scene(writing if is_light else cv2.bitwise_not(writing), labels)
        return capture.screenshot(_cut_out(scene, SIZE, rng) if is_lone or rng.chance(0.2) else scene, rng)
    ground = _cheque(writing.shape, rng) if medium == "cheque" else _paper(writing.shape, assets, rng)
    tones = cv2.max(cv2.max(canvas.coverage, canvas.background), _pressed(writing, medium, rng))
    grey = cv2.multiply(ground, cv2.bitwise_not(tones), scale=1 / 255)
    scene = Scene(cv2.bitwise_not(grey) if is_light else grey, labels)
    if rng.chance(0.3 if medium == "cheque" else 0.05):
        scene = _cut_out(scene, SIZE // 4, rng)
    elif is_lone and rng.chance(0.6):
        scene = _cut_out(scene, SIZE, rng)
    elif rng.chance(0.5 if is_lone else 0.1):
        scene = _on_a_desk(scene, assets, rng)
    if rng.chance(0.2):  # a close view, in which a fine pen stays sharp
        return capture.screenshot(scene, rng)
    return (capture.photograph if rng.chance(0.55) else capture.scan)(scene, rng)


def _fill_in(
    canvas: Canvas, guide: str, is_lone: bool, has_mouse: bool, assets: Assets, rng: Random
) -> tuple[Pixels, Labels]:
    """Print a form on the canvas. Returns the writing, and the labels of both."""
    writing = np.zeros_like(canvas.coverage)
    pitch = SIZE * rng.uniform(1.05, 2) if guide in ("boxes", "comb") else 0
    height, tone, thickness = SIZE * rng.uniform(1.2, 2.1), rng.uniform(50, FULL), rng.choice([1, 1, 2, 2, 3])
    step = height + rng.choice([0, rng.uniform(0, SIZE)])
    first = rng.uniform(HAND_BASELINE, canvas.height - 10) if is_lone else rng.uniform(HAND_BASELINE, 2.5 * SIZE)
    baselines = np.arange(first, canvas.height, step)[: 1 if is_lone else None]
    if guide in ("ruled", "squared"):
        _rule(canvas, first + SIZE * rng.uniform(-0.15, 0.35), step, guide == "squared", rng)
    has_captions = bool(assets.families) and not has_mouse and rng.chance(0.4 if guide in FIELDS else 0.1)
    is_sparse = rng.chance(0.3 if is_lone else 0.06)
    rows, hand = [np.empty(0, LABEL)], Hand(assets.digits, rng, has_mouse)
    for baseline in baselines.astype(int).tolist():
        hand = Hand(assets.digits, rng, has_mouse) if rng.chance(0.5) else hand
        x = SIZE * rng.uniform(0.3, 9 if is_lone else 2)
        while x < canvas.width - 3 * SIZE:
            if has_captions:
                x = _caption(canvas, x, baseline, assets, rng) + SIZE * rng.uniform(0.3, 1.5)
            text = " ".join(_entry(bool(pitch), rng) for _ in range(1 if is_lone or pitch else rng.randint(1, 4)))
            text = rng.choice(list(strokes.DIGITS)) if is_sparse else text
            line, labels = hand.write(text, pitch)
            left, top = max(round(x) - SQUARE_SIDE // 2, 0), baseline - HAND_BASELINE
            start = x = left + SQUARE_SIDE // 2
            if guide not in FIELDS or not rng.chance(0.5 if is_lone else 0.12):
                place = writing[top : top + SQUARE_SIDE, left : left + line.shape[1]]
                np.maximum(place, line[: len(place), : place.shape[1]], out=place)
                rows.append(moved(labels, shift=(left, top)))
                x = left + line.shape[1]
            if guide in FIELDS:
                cells = len(text) + rng.choice([0, 0, 1, 2, 5])
                edges = start + pitch * np.arange(cells + 1) if pitch else np.array([start - 8, x + rng.uniform(4, 90)])
                drop = SIZE * rng.uniform(-0.1, 0.3) if guide == "rule" else (height - SIZE) * rng.uniform(0.3, 0.7)
                _field(canvas, guide, edges, baseline + drop, height, tone, thickness, rng)
                # A reader may take the height of the boxes, or of a comb's teeth, for that of the text.
                tall = SIZE if x > start else height / (3.5 if guide == "comb" else 1)
                foot = baseline if x > start else baseline + drop
                canvas.decoy((x, foot - tall, max(edges[-1], x + 1), foot))
                x = edges[-1]
            x += canvas.width if is_lone else SIZE * rng.uniform(1.5, 3.5)
    labels = np.concatenate([canvas.labels(light=False), legible(np.concatenate(rows), canvas.width, canvas.height)])
    return writing, labels[np.lexsort([labels["cell"][:, 0], np.rint((labels["cell"][:, 3] - first) / step)])]


def _entry(is_boxed: bool, rng: Random) -> str:
    if rng.chance(0.05):
        return DECOY
    shape = (
        rng.choice(["#" * rng.randint(1, 11)] * 5 + ["##? ##?"])
        if is_boxed and rng.chance(0.9)
        else rng.choice(NUMBERS)
    )
    choices = {"#": list(strokes.DIGITS), "?": [*strokes.DIGITS, *[""] * 10], "A": list(strokes.SYMBOLS)}
    return "".join(rng.choice(choices.get(mark, [mark])) for mark in shape)


def _caption(canvas: Canvas, x: float, baseline: int, assets: Assets, rng: Random) -> float:
    """Print a field's name, and return where it ends."""
    type_ = assets.type(
        "prose", "form", lambda face: fonts.unhinted_font(face, SIZE * rng.uniform(0.45, 0.9), 1, rng), rng
    )
    text = " ".join(islice(type_.writer.words(), rng.randint(1, 2))).capitalize() + rng.choice([":", ":", ""])
    return canvas.write(text, type_.body, x, baseline - rng.choice([0, rng.randint(-4, 8)]))[-1]


def _field(
    canvas: Canvas, guide: str, edges: Floats, bottom: float, height: float, tone: float, thickness: int, rng: Random
) -> None:
    """Boxes that share their sides or stand apart, a comb, or a solid or dotted rule."""
    is_dotted, are_apart = rng.chance(1 / 3), rng.chance(1 / 4)
    if guide == "rule":
        dash = 2 * thickness if is_dotted else edges[-1] - edges[0]
        for x in np.arange(edges[0], edges[-1], 2 * dash):
            canvas.fill((x, bottom, x + dash, bottom + thickness), tone)
    elif guide == "comb":
        canvas.fill((edges[0], bottom, edges[-1] + thickness, bottom + thickness), tone)
        for x in edges:
            canvas.fill((x, bottom - height / 3.5, x + thickness, bottom), tone)
    else:
        inset = 2.5 if are_apart else -thickness / 2
        for left, right in pairwise(edges):
            canvas.frame((left + inset, bottom - height, right - inset, bottom), tone, thickness)


def _rule(canvas: Canvas, first: float, step: float, is_squared: bool, rng: Random) -> None:
    step /= rng.choice([1, 2, 2, 3]) if is_squared else 1
    tone, thickness = rng.uniform(25, 110 if is_squared else 190), rng.choice([1, 1, 2])
    for y in np.arange(first % step, canvas.height, step):
        canvas.fill((0, y, canvas.width, y + thickness), tone)
    for x in np.arange(rng.uniform(0, step), canvas.width, step if is_squared else rng.uniform(300, 3000)):
        canvas.fill((x, 0, x + thickness, canvas.height), tone)


def _paper(shape: tuple[int, ...], assets: Assets, rng: Random) -> Pixels:
    grey = np.full(shape, rng.uniform(170, 255), np.uint8)
    if rng.chance(0.2):  # a grain, stains, or what was wiped off
        cv2.addWeighted(grey, 1, clutter.photo(assets, shape, rng), -rng.uniform(0.05, 0.3), 10, dst=grey)
    return grey


def _cheque(shape: tuple[int, ...], rng: Random) -> Pixels:
    """Two families of fine waves, or a screen of dots where they are straight and close."""
    ys, xs = np.ogrid[: shape[0], : shape[1]]
    is_screen, angle, waves = rng.chance(0.3), rng.uniform(0, np.pi), np.zeros(shape, np.float32)
    for turn in (angle, angle + (np.pi / 2 if is_screen else rng.uniform(0.3, 1.5))):
        frequency = 2 * np.pi / (rng.uniform(3, 5) if is_screen else rng.uniform(4, 11))
        phases = np.add(xs * frequency * np.cos(turn), ys * frequency * np.sin(turn), dtype=np.float32)
        if not is_screen:
            phases += ink.blurred(rng.noise(shape, rng.uniform(40, 90)), 2) * rng.uniform(2, 7)
        waves += np.maximum(np.cos(phases), rng.uniform(-0.5, 0.5))
    return cv2.convertScaleAbs(waves, alpha=-rng.uniform(12, 38), beta=rng.uniform(160, 240))


def _pressed(writing: Pixels, medium: str, rng: Random) -> Pixels:
    """Ink flows unevenly, and pencil and chalk catch only the grain."""
    is_dry = medium == "board" or (medium == "paper" and rng.chance(0.2))
    pressure = 1 + rng.noise(writing.shape, rng.uniform(1, 2) if is_dry else rng.uniform(6, 40)) * rng.uniform(0, 0.25)
    strength = rng.uniform(0.35, 0.8) if is_dry else rng.uniform(0.55, 1)
    return cv2.multiply(writing, np.clip(pressure, 0.4, 1.2), scale=strength, dtype=cv2.CV_8U)


def _cut_out(scene: Scene, widest_margin: int, rng: Random) -> Scene:
    """One word or number of the scene."""
    words = np.cumsum(scene.labels["spaced"])
    boxes = (
        scene.labels["box"][words == rng.choice(words)] if len(words) else np.array([[0, 0, SQUARE_SIDE, SQUARE_SIDE]])
    )
    left, top = (max(int(side) - rng.randint(-1, widest_margin), 0) for side in boxes[:, :2].min(axis=0))
    right, bottom = (int(side) + rng.randint(2, widest_margin) for side in boxes[:, 2:].max(axis=0))
    return capture.part(scene, left, top, right, bottom)


def _on_a_desk(scene: Scene, assets: Assets, rng: Random) -> Scene:
    (height, width), left, top = scene.grey.shape, rng.randint(5, 70), rng.randint(5, 70)
    grey = clutter.photo(assets, (height + 2 * top, width + 2 * left), rng)
    grey[top : top + height, left : left + width] = scene.grey
    return replace(scene, grey=grey, labels=moved(scene.labels, shift=(left, top)))
