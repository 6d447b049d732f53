"""Whole pictures: windows, sheets of paper, games, captions and displays.

Every probability and range here was set by eye, beside real ones.
"""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from glifo.arrays import Pixels
from glifo.synthesis import capture, clutter, contents, fonts, ink
from glifo.synthesis.assets import Assets, Type, Use
from glifo.synthesis.canvas import Canvas
from glifo.synthesis.contents import Content, Panel
from glifo.synthesis.handwriting import handwriting
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import Labels, Scene, moved

SCREEN_CAP_HEIGHTS = {(6, 7.5): 0.05, (7.5, 10.5): 0.43, (10.5, 14): 0.28, (14, 24): 0.24}
PRINTED_CAP_HEIGHT = 22  # ink spreads and breaks at about this size, before a scanner samples it
CROPPED_SHARE = 0.15


def draw_scene(assets: Assets, rng: Random) -> Scene:
    return rng.weighted(SCENE_SHARES)(assets, rng)


def window(assets: Assets, rng: Random, room: int = 1) -> Scene:
    """Here and below, `room` multiplies the sides of the picture, and not those of its text."""
    shape = room * rng.randint(260, 340), room * rng.randint(380, 560)
    grey, labels, is_dark = np.empty(shape, np.uint8), [], rng.chance(0.45)
    uses: dict[tuple[Content, Use], float] = {
        (contents.listing, "code"): 44,
        (contents.listing, "bitmap"): 9,
        (contents.listing, "typed"): 3,
        (contents.prose, "prose"): 21,
        (contents.controls, "prose"): 15,
        (contents.controls, "bitmap"): 2,
        (contents.table, "prose"): 6,
        (contents.form, "prose"): 1,
        (contents.form, "code"): 1,
        (contents.caption, "poster"): 1.5,
        (contents.figure, "prose"): 10,
    }
    for left, top, area in _panels(grey, rng.choice([0, 1, 1, 2, 2]), rng):
        content, use = rng.weighted(uses)
        type_ = _screen_type(assets, use, rng)
        level = _backdrop(area, is_dark != rng.chance(0.15), assets, rng)
        canvas = _filled(content, area, (1, 1), type_, assets, rng, on_screen=True)
        if rng.chance(0.3):
            canvas.frame((0, 0, canvas.width, canvas.height), rng.uniform(25, 200))
        coverage = ink.displayed(canvas.coverage, canvas.across, rng)
        labels.append(moved(_blend(area, canvas, coverage, level), shift=(left, top)))
    scene = _maybe_cropped(Scene(grey, np.concatenate(labels)), rng)
    if scene.cap_height > 7.5 and rng.chance(0.05):
        zoom = rng.uniform(1.4, 2)
        return capture.photograph(capture.resized(scene, zoom, zoom, cv2.INTER_LINEAR), rng)
    return capture.screenshot(scene, rng)


def terminal(assets: Assets, rng: Random, room: int = 1) -> Scene:
    """Nothing but a grid of text, often with frames."""
    grey = np.empty((room * rng.randint(120, 340), room * rng.randint(300, 560)), np.uint8)
    type_ = _screen_type(assets, rng.choice(("code", "code", "code", "code", "bitmap", "bitmap", "dots")), rng)
    level = _backdrop(grey, rng.chance(0.6), assets, rng)
    content = partial(contents.listing, lines=rng.weighted({type_.writer.boxes: 1, type_.writer.sparse: 1, None: 4}))
    canvas = _filled(content, grey, (1, 1), type_, assets, rng, on_screen=True)
    if rng.chance(0.4):  # a border, or a strip of what lies beyond it, on some sides
        left, top, right, bottom = (rng.choice([0, -9]) for _ in range(4))
        canvas.frame((left, top, canvas.width - right, canvas.height - bottom), rng.uniform(40, 255), rng.randint(1, 3))
    return capture.screenshot(
        Scene(grey, _blend(grey, canvas, ink.displayed(canvas.coverage, canvas.across, rng), level)), rng
    )


def crop(assets: Assets, rng: Random) -> Scene:
    """What a script cuts out of a screen to read one value."""
    type_ = _screen_type(assets, rng.choice(("code", "prose")), rng)
    grey = np.empty([round(type_.body.cap_height * rng.uniform(*sides)) for sides in ((2, 4), (5, 12))], np.uint8)
    level = _backdrop(grey, rng.chance(0.45), assets, rng)
    canvas = _filled(contents.snippet, grey, (1, 1), type_, assets, rng, on_screen=True)
    scene = Scene(grey, _blend(grey, canvas, ink.displayed(canvas.coverage, canvas.across, rng), level))
    return capture.screenshot(capture.cropped(scene, rng) if rng.chance(0.6) else scene, rng)


def _screen_type(assets: Assets, use: Use, rng: Random) -> Type:
    cap_height = rng.uniform(*rng.weighted(SCREEN_CAP_HEIGHTS))
    return assets.type(use, "screen", lambda face: fonts.screen_font(face, cap_height, rng), rng)


def interface(assets: Assets, rng: Random) -> Scene:
    """A part of a real one."""
    if not assets.interfaces:
        return window(assets, rng)
    whole = rng.choice(assets.interfaces)
    height, width = (round(side * rng.uniform(0.4, 0.8)) for side in whole.grey.shape)
    top, left = rng.randint(0, len(whole.grey) - height), rng.randint(0, whole.grey.shape[1] - width) * rng.chance(0.7)
    return capture.screenshot(_maybe_cropped(capture.part(whole, left, top, left + width, top + height), rng), rng)


def page(assets: Assets, rng: Random, room: int = 1) -> Scene:
    """A page that a PDF viewer drew, and that may have been printed and scanned."""
    grey, labels = np.full((room * rng.randint(260, 340), room * rng.randint(400, 560)), 255, np.uint8), []
    for left, top, area in _panels(grey, rng.choice([0, 0, 1]), rng):
        content = rng.weighted({contents.prose: 8, contents.table: 1.2, contents.listing: 1})
        use: Use = "typed" if content is contents.listing else "prose"
        type_ = assets.type(use, "page", lambda face: fonts.unhinted_font(face, rng.log_uniform(6.5, 17), 3, rng), rng)
        canvas = _filled(content, area, (1, 1), type_, assets, rng, on_screen=False)
        labels.append(
            moved(_blend(area, canvas, ink.displayed(canvas.coverage, canvas.across, rng), 0), shift=(left, top))
        )
    scene = Scene(grey, np.concatenate(labels))
    return capture.scan(scene, rng) if scene.cap_height > 8 and rng.chance(0.55) else scene


def sheet(assets: Assets, rng: Random, room: int = 1) -> Scene:
    """Typed or printed paper, from a book's page to a till's receipt."""
    grey = np.full((room * rng.randint(340, 460), room * rng.randint(560, 760)), rng.uniform(175, 255), np.uint8)
    if rng.chance(0.12):  # a security pattern, a stain or a grain
        cv2.addWeighted(grey, 1, clutter.photo(assets, grey.shape, rng), -rng.uniform(0.1, 0.35), 10, dst=grey)
    cv2.subtract(grey, clutter.marked_paper(grey.shape, PRINTED_CAP_HEIGHT, rng), dst=grey)
    labels = []
    level = rng.uniform(0, 70) if rng.chance(0.85) else rng.uniform(70, 130)
    margin = rng.randint(50, 130) * rng.chance(0.25)
    edge, left = rng.choice([(0, margin), (grey.shape[1] - margin, 0)])
    if margin:
        canvas = Canvas(margin, len(grey), 1, rng)
        clutter.draw_sheet_edge(canvas, assets, PRINTED_CAP_HEIGHT, rng)
        labels.append(moved(_blend(grey[:, edge : edge + margin], canvas, canvas.coverage, level), shift=(edge, 0)))
    for x, y, area in _panels(grey[:, left : left + grey.shape[1] - margin], rng.choice([0, 0, 1, 1, 2]), rng, left):
        labels.append(moved(_print(area, level, assets, rng), shift=(x, y)))
    scene = _maybe_cropped(Scene(grey, np.concatenate(labels)), rng)
    return (capture.photograph if rng.chance(0.25) else capture.scan)(scene, rng)


def _print(area: Pixels, level: float, assets: Assets, rng: Random) -> Labels:
    uses: dict[tuple[Content, Use], float] = {
        (contents.listing, "typed"): 32,
        (contents.listing, "code"): 17,
        (contents.listing, "dots"): 20,
        (contents.listing, "bitmap"): 6,
        (contents.prose, "prose"): 13,
        (contents.table, "prose"): 8,
        (contents.controls, "prose"): 2,
        (contents.caption, "poster"): 2,
        (contents.form, "prose"): 1,
        (contents.form, "code"): 1,
        (contents.barcode, "typed"): 1.5,
        (contents.figure, "prose"): 5,
    }
    content, use = rng.weighted(uses)
    is_dotted = use in ("dots", "bitmap") or (content is contents.listing and rng.chance(0.2))
    if is_dotted:
        type_ = assets.type(use, "pins", lambda face: fonts.dot_font(face, rng.choice([7, 7, 7, 8, 9, 11]), rng), rng)
    else:
        type_ = assets.type(
            use, "paper", lambda face: fonts.print_font(face, rng.uniform(0.8, 1.15) * PRINTED_CAP_HEIGHT, rng), rng
        )
    zoom = PRINTED_CAP_HEIGHT / type_.body.cap_height if is_dotted else 1
    # Tills condense their type, and printers double its width.
    aspect = rng.log_uniform(*rng.weighted({(1, 1): 0.55, (0.6, 1): 0.33, (1, 1.3): 0.06, (1.3, 2): 0.025}))
    aspect = aspect if type_.body.pitch else aspect**0.5
    aspect *= rng.log_uniform(0.9, 1.35) if is_dotted and aspect <= 1 else 1  # pins are closer than columns
    canvas = _filled(content, area, (zoom * aspect, zoom), type_, assets, rng, on_screen=False)
    coverage: Pixels = canvas.coverage
    if is_dotted and (canvas.across > 1 or rng.chance(0.85 if use == "dots" else 0.3)):
        coverage = ink.dotted(coverage, canvas.across, 5 if zoom > 2.4 else 3, rng)
    coverage = cv2.resize(coverage, area.shape[::-1], interpolation=cv2.INTER_LINEAR)
    return _blend(area, canvas, ink.printed(coverage, PRINTED_CAP_HEIGHT, rng), level)


def game(assets: Assets, rng: Random) -> Scene:
    """Pixel fonts among tiles, at a low resolution and often enlarged."""
    grey, labels = np.empty((rng.randint(120, 200), rng.randint(160, 300)), np.uint8), []
    for left, top, area in _panels(grey, rng.choice([0, 1, 2]), rng):
        content = rng.weighted(
            {contents.listing: 7, contents.caption: 1.5, contents.controls: 0.7, contents.figure: 2.5}
        )
        type_ = assets.type(rng.choice(("bitmap", "dots")), "screen", lambda face: fonts.screen_font(face, 8, rng), rng)
        level = _backdrop(area, rng.chance(0.6), assets, rng)
        canvas = _filled(content, area, (1, 1), type_, assets, rng, on_screen=True)
        coverage = ink.displayed(canvas.coverage, canvas.across, rng)
        labels.append(moved(_blend(area, canvas, coverage, level), shift=(left, top)))
    across, down = rng.choice([(1, 1), (2, 2)] * 3 + [(3, 3), (2, 1), (1, 2), (2.5, 2), (2.4, 2.4)])
    method = cv2.INTER_NEAREST_EXACT if rng.chance(0.75) else cv2.INTER_LINEAR
    scene = capture.resized(_maybe_cropped(Scene(grey, np.concatenate(labels)), rng), across, down, method)
    return (capture.photograph if min(across, down) > 1 and rng.chance(0.15) else capture.screenshot)(scene, rng)


def subtitles(assets: Assets, rng: Random) -> Scene:
    """Large type over a picture, mostly with an outline or a shadow."""
    shape, is_light = (rng.randint(200, 320), rng.randint(400, 640)), rng.chance(0.8)
    grey = (
        clutter.photo(assets, shape, rng)
        if rng.chance(0.7)
        else np.full(shape, rng.choice([0, 64, 128, 255, 255]), np.uint8)
    )
    use: Use = rng.choice(("prose", "prose", "poster"))
    type_ = assets.type(use, "caption", lambda face: fonts.unhinted_font(face, rng.log_uniform(11, 36), 1, rng), rng)
    canvas = _filled(contents.caption, grey, (1, 1), type_, assets, rng, on_screen=True)
    is_hollow = grey.mean() > 190 if is_light else grey.mean() < 65  # only its outline shows, so either is its ink
    reach = max(round(type_.body.cap_height * rng.uniform(0.04, 0.16)), 1)
    halo = cv2.dilate(canvas.coverage, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2))
    if rng.chance(0.3):
        halo = ink.blurred(np.roll(halo, (reach // 2, reach // 2), (0, 1)), reach / 2)
    if rng.chance(0.25):  # without a halo, type is legible only on a subdued picture
        grey, is_hollow = cv2.convertScaleAbs(grey, alpha=rng.uniform(0.15, 0.5), beta=0 if is_light else 125), False
    else:
        _blend(grey, canvas, halo, rng.uniform(0, 40) if is_light else 255)
    labels = _blend(grey, canvas, canvas.coverage, rng.uniform(160, 255) if is_light else rng.uniform(0, 50))
    labels["light"] = is_light != (is_hollow and rng.chance(0.4))
    return (capture.photograph if rng.chance(0.3) else capture.screenshot)(
        _maybe_cropped(Scene(grey, labels), rng), rng
    )


def display(assets: Assets, rng: Random) -> Scene:
    """An instrument's segments or dots, in its case."""
    grey = clutter.photo(assets, (rng.randint(130, 260), rng.randint(300, 480)), rng)
    border, is_lit = rng.randint(1, 25), rng.chance(0.35)
    area = grey[border:-border, border:-border]
    area[:] = paper = rng.uniform(0, 90) if is_lit else rng.uniform(120, 235)
    level = rng.uniform(paper + 70, 255) if is_lit else rng.uniform(0, paper - 60)
    use: Use = "segments" if rng.chance(0.75) else "dots"
    type_ = assets.type(use, "display", lambda face: fonts.display_font(face, rng), rng)
    zoom = 1 if use == "segments" else 5 if type_.body.cap_height < 10 else 3
    canvas = _filled(
        contents.readout if zoom == 1 else contents.listing, area, (zoom, zoom), type_, assets, rng, on_screen=False
    )
    coverage: Pixels = canvas.coverage
    if zoom > 1:  # unlit dots show faintly
        coverage = ink.dotted(coverage, 1, zoom, rng)
        coverage = cv2.max(coverage, ink.dotted(np.full_like(canvas.coverage, 255), 1, zoom, rng) // rng.randint(6, 40))
    scene = Scene(grey, moved(_blend(area, canvas, coverage, level), shift=(border, border)))
    return (capture.photograph if rng.chance(0.8) else capture.screenshot)(_maybe_cropped(scene, rng), rng)


SCENE_SHARES = {
    window: 0.25,
    terminal: 0.08,
    interface: 0.09,
    page: 0.07,
    sheet: 0.36,
    crop: 0.3,
    game: 0.11,
    subtitles: 0.11,
    display: 0.1,
    handwriting: 0.16,
}


def _panels(area: Pixels, splits: int, rng: Random, left: int = 0, top: int = 0) -> Iterator[tuple[int, int, Pixels]]:
    """Views that tile the area, each with its left and top."""
    if not splits:
        yield left, top, area
    elif area.shape[1] > 200 and rng.chance(0.4):
        x = round(area.shape[1] * rng.uniform(0.25, 0.75))
        yield from _panels(area[:, :x], splits - 1, rng, left, top)
        yield from _panels(area[:, x:], rng.randrange(splits), rng, left + x, top)
    else:
        y = round(len(area) * rng.uniform(0.2, 0.8))
        yield from _panels(area[:y], rng.randrange(splits), rng, left, top)
        yield from _panels(area[y:], splits - 1, rng, left, top + y)


def _backdrop(area: Pixels, is_dark: bool, assets: Assets, rng: Random) -> float:
    """Paint a panel's background, and return the level of its strongest ink."""
    depth = rng.choice([0, rng.uniform(0, 50), rng.uniform(0, 110)])
    contrast = (255 - depth) * (rng.uniform(0.7, 1) if rng.chance(0.8) else rng.uniform(0.3, 0.7))
    area[:] = depth if is_dark else 255 - depth
    if rng.chance(0.1):  # a translucent window, or a gradient
        behind = clutter.photo(assets, area.shape, rng) if rng.chance(0.6) else rng.noise(area.shape, 200) * 60 + 128
        area[:] = cv2.addWeighted(
            area, 1, behind, (share := rng.uniform(0.05, 0.3) * contrast / 255), -128 * share, dtype=cv2.CV_8U
        )
    return depth + contrast if is_dark else 255 - depth - contrast


def _filled(
    content: Content, area: Pixels, zoom: tuple[float, float], type_: Type, assets: Assets, rng: Random, on_screen: bool
) -> Canvas:
    """A canvas that will cover the area once it is enlarged by `zoom`, across and down."""
    width, height = (max(round(side / factor), 1) for side, factor in zip(area.shape[::-1], zoom, strict=True))
    canvas = Canvas(width, height, type_.body.pen.across, rng)
    content(Panel(canvas, type_, assets, rng, on_screen))
    return canvas


def _blend(area: Pixels, canvas: Canvas, coverage: Pixels, level: float) -> Labels:
    """Lay a canvas on an area, in place, with its strongest tone at `level`."""
    height, width = area.shape
    labels = canvas.labels(light=level > float(area[::4, ::4].mean()))
    planes = (cv2.resize(plane, (width, height)) for plane in (coverage, canvas.foreground, canvas.background))
    coverage, foreground, background = planes
    tones = cv2.add(
        cv2.multiply(coverage, foreground, scale=1 / 255),
        cv2.multiply(cv2.bitwise_not(coverage), background, scale=1 / 255),
    )
    area[:] = cv2.addWeighted(cv2.multiply(area, cv2.bitwise_not(tones), scale=1 / 255), 1, tones, level / 255, 0)
    return moved(labels, (width / canvas.width, height / canvas.height))


def _maybe_cropped(scene: Scene, rng: Random) -> Scene:
    return capture.cropped(scene, rng) if rng.chance(CROPPED_SHARE) else scene
