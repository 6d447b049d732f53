"""Scenes in one typeface, which show every one of some texts."""

import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from glifo.errors import InputError
from glifo.recognition.alphabets import SCRIPTS
from glifo.recognition.lesson import Strip
from glifo.synthesis import scenes
from glifo.synthesis.assets import Assets, Family
from glifo.synthesis.examples.strips import cut_examples
from glifo.synthesis.faces import BitmapFace, Face, Pen
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import Scene
from glifo.synthesis.text import Writer, wrapped

Kinds = Mapping[Callable[[Assets, Random], Scene], float]

OF_OUTLINES: Kinds = {scenes.window: 0.38, scenes.page: 0.07, scenes.sheet: 0.5, scenes.subtitles: 0.05}
OF_BITMAPS: Kinds = {scenes.window: 0.5, scenes.game: 0.3, scenes.sheet: 0.2}
OF_DENSE_SCRIPTS: Kinds = {scenes.window: 0.5, scenes.page: 0.35, scenes.sheet: 0.15}
OF_DISPLAYS: Kinds = {scenes.display: 0.8, scenes.window: 0.05, scenes.sheet: 0.15}

USUAL_SHARE = 0.6  # of the text is keys, tables, figures and the like, where all of ASCII is taught
LARGE_ALPHABET = 600  # texts, beyond which that share shrinks
SMALLEST_DENSE = 10  # pixels of cap height, below which the glyphs of such an alphabet run together
STRANGERS_SHARE = 0.06
BARREN_SCENES = 200  # in a row without a glyph, after which the face is given up
FIRST_ALIAS = 0xF0000  # scenes write a character a glyph, so private ones stand in for longer texts


class Drill(Writer):
    """Deals its texts like cards, so that none is left out. One that is listed again comes up more often."""

    def __init__(self, face: Face, texts: Sequence[str], strangers: Sequence[str], rng: Random) -> None:
        super().__init__(face, texts, {}, rng)
        known, by_script = list(filter(face.has, texts)), defaultdict(list)
        for text in known:
            by_script[next((name for name in SCRIPTS if unicodedata.name(text, "").startswith(name)), "")].append(text)
        self._decks = {self._dealt(each): float(len(each)) for each in by_script.values()}
        if strangers:
            self._decks[self._dealt(list(strangers))] = STRANGERS_SHARE * len(known)
        everyday = len(set(known).intersection(string.printable)) / len(string.printable.strip())
        self._usual_share = USUAL_SHARE * everyday * LARGE_ALPHABET / max(len(set(known)), LARGE_ALPHABET)

    def _dealt(self, texts: list[str]) -> Iterator[str]:
        while True:
            yield from self._rng.sample(texts, len(texts))

    def _drill(self) -> Iterator[str]:
        while True:
            deck = self._rng.weighted(self._decks)
            yield "".join(next(deck) * (1 + self._rng.chance(0.04)) for _ in range(self._rng.randint(1, 9)))

    def words(self) -> Iterator[str]:
        return super().words() if self._rng.chance(self._usual_share) else self._drill()

    def lines(self, columns: int) -> Iterator[str]:
        return super().lines(columns) if self._rng.chance(self._usual_share) else wrapped(self._drill(), columns)


def draw_strips(faces: Sequence[Face], texts: Sequence[str], strangers: Sequence[str], rng: Random) -> Iterator[Strip]:
    """Without end. The regular style comes first in `faces`. A few `strangers` stand among the texts,
    each of which comes up as often as it is listed.
    """
    aliases = {text: chr(FIRST_ALIAS + n) for n, text in enumerate(sorted({text for text in texts if len(text) > 1}))}
    names, shown = {alias: text for text, alias in aliases.items()}, [aliases.get(text, text) for text in texts]
    faces = [face for face in faces if any(map(face.has, texts))]

    def assets_of(styles: Sequence[Face]) -> Assets:
        writers: dict[Face, Writer] = {face: Drill(face, shown, strangers, rng) for face in styles}
        return Assets(shown, {"code": [Family(tuple(styles))]}, writers=writers)

    if isinstance(face := faces[0], BitmapFace):
        cap_height, printed = face.heights(Pen())[0], scenes.PRINTED_CAP_HEIGHT
        face = face.only({text: aliases.get(text, text) for text in (*texts, *strangers)})
        on_screen, on_paper = assets_of([face.scaled(min(cap_height, printed))]), assets_of([face.scaled(printed)])
        kinds = OF_BITMAPS
    else:
        on_screen = on_paper = assets_of(faces)
        kinds = OF_DISPLAYS if face.is_display else OF_OUTLINES
    barren, is_large = 0, len(set(texts)) > LARGE_ALPHABET and not isinstance(face, BitmapFace)
    kinds = OF_DENSE_SCRIPTS if is_large else kinds
    while (barren := barren + 1) < BARREN_SCENES:
        kind = rng.weighted(kinds)
        scene = kind(on_paper if kind is scenes.sheet else on_screen, rng)
        if is_large and scene.cap_height < SMALLEST_DENSE:
            continue
        for strip in cut_examples(scene, rng):
            barren *= not strip.legible.any()
            yield (
                replace(strip, texts=np.array([names.get(t, t) for t in strip.texts.tolist()], str)) if names else strip
            )
    raise InputError(f"{face.name}: its glyphs cannot be set in lines; get another copy of the font")
