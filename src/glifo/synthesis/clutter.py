"""What is no text, and stands near it: icons, photos, tiles, charts, codes, and the marks on paper."""

import cv2
import numpy as np

from glifo.arrays import Pixels
from glifo.synthesis.assets import Assets
from glifo.synthesis.canvas import FULL, Canvas, Rectangle
from glifo.synthesis.randomness import Random


def icon(assets: Assets, rng: Random) -> Pixels:
    if assets.icons and rng.chance(0.8):
        return cv2.convertScaleAbs(rng.choice(assets.icons), alpha=rng.uniform(0.5, 1))
    picture, tone, thickness = np.zeros((32, 32), np.uint8), rng.uniform(90, FULL), rng.choice([2, 2, 3, -1])
    match rng.choice(["box", "box", "ring", "chevron", "chevron"]):
        case "box":
            cv2.rectangle(picture, (2, 2), (29, 29), tone, thickness)
            if rng.chance(0.4):
                cv2.polylines(picture, [np.array([(8, 16), (14, 23), (24, 9)])], False, tone * (thickness > 0), 3)
        case "ring":
            cv2.circle(picture, (16, 16), 14, tone, thickness)
            cv2.circle(picture, (16, 16), 7, tone * rng.chance(0.4), -1)
        case _:
            cv2.polylines(picture, [np.array([(6, 11), (16, 21), (26, 11)])], False, tone, abs(thickness) + 1)
    return np.ascontiguousarray(np.rot90(picture, rng.choice([0, 0, 1, 2])))


def photo(assets: Assets, shape: tuple[int, ...], rng: Random) -> Pixels:
    """Some part of a photo or texture, or blotches if there are none."""
    if not assets.photos or rng.chance(0.1):
        blotches = rng.noise(shape, rng.log_uniform(2, 80))
        return cv2.convertScaleAbs(blotches, alpha=rng.uniform(15, 60), beta=rng.uniform(80, 170))
    source, zoom = rng.choice(assets.photos), rng.log_uniform(0.7, 3)
    matrix = cv2.getRotationMatrix2D((0, 0), rng.choice([0, 0, 0, 90, rng.uniform(0, 360)]), 1 / zoom)
    matrix[:, 2] = rng.uniform(0, source.shape[1]), rng.uniform(0, len(source))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(source, matrix, shape[::-1], flags=flags, borderMode=cv2.BORDER_REFLECT)


def round_corners(canvas: Canvas, area: Rectangle, roundness: float) -> None:
    left, top, right, bottom = (max(int(side + 0.5), 0) for side in area)
    patch = canvas.background[top:bottom, left:right]
    if radius := int(roundness * min(patch.shape) / 2):
        offsets = np.arange(radius, 0, -1) - 0.5
        inside = np.clip(radius + 0.5 - np.hypot(offsets, offsets[:, None]), 0, 1)
        for corner in (patch, patch[::-1], patch[:, ::-1], patch[::-1, ::-1]):
            corner[:radius, :radius] = corner[:radius, :radius] * inside


def draw_branch(canvas: Canvas, area: Rectangle, step: int) -> None:
    """The solid or dotted lines before an item of a tree."""
    left, top, right, bottom = (max(round(side), 0) for side in area)
    canvas.background[top:bottom:step, left : left + 1] = FULL // 2
    canvas.background[(top + bottom) // 2 :, left:right:step][:1] = FULL // 2


def draw_fold(
    canvas: Canvas, x: float, area: Rectangle, side: float, tone: float, as_chevrons: bool, rng: Random
) -> None:
    """What an editor shows down its margin to fold code: a line with boxes and ticks, or chevrons."""
    x, y, half = round(x), round((area[1] + area[3]) / 2), round(side / 2)
    if as_chevrons:
        if rng.chance(0.4):
            canvas.stroke([(x - half, y - half / 2), (x, y + half / 2), (x + half, y - half / 2)], tone)
        return
    canvas.fill((x, area[1], x + 1, area[3]), tone)
    if rng.chance(0.4):
        box = x - half, y - half, x + half + 1, y + half + 1
        canvas.fill(box, 0)
        canvas.frame(box, tone)
        canvas.fill((box[0] + 2, y, box[2] - 2, y + 1), tone)
        canvas.fill((x, box[1] + 2, x + rng.chance(0.3), box[3] - 2), tone)
    elif rng.chance(0.3):
        canvas.fill((x, y, x + half + 1, y + 1), tone)


def draw_figure(canvas: Canvas, assets: Assets, size: float, rng: Random) -> None:
    """Fill the canvas with something that is no text. `size` is the cap height of the text around."""
    kinds = {
        _photo: 3,
        _icons: 2,
        _tiles: 1.5,
        _chart: 1.5,
        _barcode: 1,
        _matrix_code: 1,
        _minimap: 0.7,
        _halftone: 1.5,
    }
    rng.weighted(kinds)(canvas, assets, size, rng)
    for _ in range(2):
        x, y, height = rng.uniform(0, canvas.width / 2), rng.uniform(0, canvas.height), size * rng.log_uniform(0.7, 2)
        canvas.decoy((x, y - height, x + 5 * height, y))


def _photo(canvas: Canvas, assets: Assets, size: float, rng: Random) -> None:
    canvas.background[:] = photo(assets, canvas.background.shape, rng)


def _icons(canvas: Canvas, assets: Assets, size: float, rng: Random) -> None:
    side, repeated = round(size * rng.log_uniform(1.1, 4)), icon(assets, rng) if rng.chance(0.25) else None
    for top in range(2, canvas.height, round(side * rng.uniform(1.1, 2.5)))[:6]:
        for left in range(2, canvas.width, round(side * rng.uniform(1, 2.2)))[:14]:
            canvas.paste(icon(assets, rng) if repeated is None else repeated, (left, top, left + side, top + side))
            if top < 3 * side:
                canvas.decoy((left, top + 0.15 * side, left + side, top + 0.85 * side))


def _tiles(canvas: Canvas, assets: Assets, size: float, rng: Random) -> None:
    """A game's map: a few small patterns, repeated."""
    side = rng.choice([8, 8, 16, 16, 24])
    sources = (icon(assets, rng) if rng.chance(0.5) else photo(assets, (32, 32), rng) for _ in range(4))
    tiles = np.array([cv2.resize(source, (side, side), interpolation=cv2.INTER_AREA) for source in sources])
    if rng.chance(0.6):
        tiles = (tiles > tiles.mean(axis=(1, 2), keepdims=True)) * np.uint8(rng.uniform(100, FULL))
    tiles[0] *= rng.chance(0.3)
    places = (rng.noise((canvas.height // side + 1, canvas.width // side + 1), rng.uniform(1, 4)) + 1).clip(0, 3)
    if rng.chance(0.5):  # platforms and walls, one tile thick
        tiles[0], places = 0, places * (rng.noise(rng.choice([(len(places), 1), (1, places.shape[1])])) > 0.5)
    canvas.background[:] = np.hstack(np.hstack(tiles[places.astype(int)]))[: canvas.height, : canvas.width]  # type: ignore[call-overload]


def _chart(canvas: Canvas, assets: Assets, size: float, rng: Random) -> None:
    width, height, step = canvas.width, canvas.height, max(round(size * rng.log_uniform(0.6, 5)), 3)
    for y in range(0, height, 2 * step) if rng.chance(0.5) else ():
        canvas.fill((0, y, width, y + 1), 60)
    tone, thickness = rng.uniform(80, FULL), rng.randint(1, 3)
    match rng.choice(["bars", "curve", "shapes"]):
        case "bars":
            for x in range(0, width, step):
                canvas.fill((x, rng.uniform(0, height), x + 0.7 * step, height), tone)
        case "curve":
            canvas.stroke(
                [(x, rng.gauss(height / 2, height / 8)) for x in range(0, width + step, step)], tone, thickness
            )
        case _:
            for _ in range(rng.randint(3, 14)):
                x, y, reach = rng.randrange(width), rng.randrange(height), round(size * rng.log_uniform(1.5, 12))
                cv2.circle(canvas.background, (x, y), reach, tone, rng.choice([thickness, -1]), cv2.LINE_AA)
                canvas.frame((y, x, y + 3 * reach, x + reach), tone, thickness)
                canvas.stroke([(x, y), (rng.randrange(width), rng.randrange(height))], tone, thickness)


def _barcode(canvas: Canvas, assets: Assets, size: float, rng: Random) -> None:
    bars = (rng.noise((1, int(canvas.width / (size * rng.uniform(0.1, 0.3))) + 1)) > 0) * np.uint8(FULL)
    canvas.paste(bars, (size, size / 2, canvas.width - size, min(size * rng.uniform(2, 9), canvas.height)))


def _matrix_code(canvas: Canvas, assets: Assets, size: float, rng: Random) -> None:
    modules, side = rng.randint(12, 40), min(canvas.width, canvas.height, size * rng.uniform(4, 14))
    canvas.paste((rng.noise((modules, modules)) > 0) * np.uint8(FULL), (2, 2, side, side))


def _minimap(canvas: Canvas, assets: Assets, size: float, rng: Random) -> None:
    """An editor's overview of its file, in which a character is a pixel."""
    rows, columns, step = canvas.height // 2 + 1, min(canvas.width, 110), rng.choice([1, 1, 2])
    ends, starts = 35 + 25 * rng.noise((rows, 1)), abs(8 * rng.noise((rows, 1), 3))
    ink = (
        (rng.noise((rows, columns)) * 50 + 90).clip(0, FULL)
        * (starts < np.arange(columns))
        * (np.arange(columns) < ends)
    )
    spaced = np.stack([ink, ink * rng.uniform(0, 0.7)], axis=1).reshape(-1, columns)
    canvas.paste(spaced.astype(np.uint8), (0, 0, step * columns, step * 2 * rows))


def _halftone(canvas: Canvas, assets: Assets, size: float, rng: Random) -> None:
    ys, xs = np.ogrid[: canvas.height, : canvas.width]
    frequency = 2 * np.pi / rng.uniform(2, 8)
    screen = 128 + 64 * (np.cos(xs * frequency) + np.cos(ys * frequency))
    levels = screen if rng.chance(0.6) else 128 + 70 * rng.noise(screen.shape)
    canvas.background[:] = (photo(assets, screen.shape, rng) > levels) * np.uint8(FULL)


def marked_paper(shape: tuple[int, ...], size: float, rng: Random) -> Pixels:
    """The tones of what is on a sheet before it is printed, or gets on it afterwards: rules, bars, holes and blots."""
    height, width = shape
    paper, thickness = np.zeros(shape, np.uint8), max(round(size * rng.uniform(0.03, 0.13)), 1)
    if rng.chance(0.22):
        step, tone, is_barred = size * rng.uniform(1.5, 6), min(rng.uniform(30, 330), FULL), rng.chance(0.3)
        for y in np.arange(rng.uniform(0, step), height, step * (1 + is_barred)).astype(int):
            paper[y : y + (round(step) if is_barred else thickness)] = tone / (4 if is_barred else 1)
        for x in np.arange(rng.uniform(0, step), width, step).astype(int) if rng.chance(0.4) else ():
            paper[:, x : x + thickness] = tone / 2
    for _ in range(rng.choice([0] * 8 + [1, 3])):  # folds, scratches and a pen's strokes
        points = rng.arrays().uniform(0, (width, height), (2, 2))
        cv2.polylines(paper, [points.astype(np.int32)], False, rng.uniform(40, 220), thickness, cv2.LINE_AA)
    return paper


def draw_sheet_edge(canvas: Canvas, assets: Assets, size: float, rng: Random) -> None:
    """A margin: a shadow or a perforation, punched holes that show what lies under the sheet, and tears."""
    plane, tone, radius = canvas.background, rng.uniform(120, FULL), round(size * rng.uniform(0.45, 1))
    x, thickness = round(canvas.width * rng.uniform(0.3, 0.7)), rng.choice([-1, -1, -1, 1])
    for y in range(rng.randrange(4 * radius), canvas.height, round(size * rng.uniform(3.5, 7))):
        cv2.circle(plane, (x, y), radius, tone, thickness, cv2.LINE_AA)
        canvas.decoy((x - radius, y - radius, x + radius, y + radius))
    if rng.chance(0.5):
        plane *= photo(assets, plane.shape, rng) < rng.uniform(110, 200)
    plane[:, :: rng.choice([-1, 1])][:, : rng.randint(0, canvas.width // 4)] = tone
    if rng.chance(0.5):
        plane[:, -3:-1] = (np.arange(canvas.height) // max(radius // 2, 1) % 2 * tone / 2)[:, None]
    for _ in range(rng.randint(0, 3)):
        left, top, height = rng.uniform(0, x), rng.uniform(0, canvas.height), size * rng.uniform(0.6, 1.6)
        streaks = rng.noise((1, 40)) + 0.5 * rng.noise((16, 40), 3) > 1.2
        canvas.paste(streaks * np.uint8(FULL), (left, top, left + 3 * size, top + height))
        canvas.decoy((left, top, left + 3 * size, top + height))
