"""A model: an alphabet, the windows that it sees, and a classifier that names them."""

import os
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, Protocol, get_args

import numpy as np

from glifo import storage
from glifo.arrays import Array, Floats, Ints, Mask, Pixels
from glifo.blocks import UNKNOWN
from glifo.detection.lines import STRIP_HEIGHT
from glifo.errors import ModelError, UsageError
from glifo.files import StrPath
from glifo.numerics import log_softmax
from glifo.recognition.alphabets import GAP, SHAPES, kinds_of
from glifo.recognition.lesson import Lesson, LessonKind, packed, unpacked
from glifo.recognition.line_network import EAGERNESS, FEATURE_STEP, LineNetwork, Trait
from glifo.recognition.windows import Geometry, Isolated
from glifo.recognition.windows.features import FEATURES
from glifo.recognition.windows.novelty import Novelty

NOTHING = ""
"""The class of a window with no glyph centred in it. A space is the class of a cell that holds only dirt."""

SUFFIX = ".bin"
BUILT_IN = ("print", "digits")
HANDS = "hands"  # the line network that locates glyphs by themselves: that of `print`, trained further on handwriting
MAX_WINDOW_SIDE = 512
MAX_SCALE = 1e20  # of a divisor, or its inverse; a greater one would overflow 32-bit floats
SCORED_AT_ONCE = 4096  # bounds the memory that features and distances take

# The name in the file, and where the class lives. Reading imports only the library that it needs.
_CLASSIFIERS = {
    "line network": ("glifo.recognition.line_network", "LineNetwork"),
    "network": ("glifo.nn", "Network"),
    "kernel": ("glifo.kernel", "Perceptron"),
}
HOMOGLYPH_SCORE = -30.0  # of a letter that is drawn like another, until its word speaks for it


class Classifier(Protocol):
    """What a model asks of either learning library. The class rebuilds an instance with `from_state`."""

    def logits(self, rows: Floats, /) -> Floats:
        """Row × class: the strongest names the row. Safe to call from several threads."""

    def state(self) -> storage.State: ...


@dataclass(frozen=True, eq=False)
class Tiles:
    """The exact cells of a sheet or a fixed-pitch bitmap font, by which a picture tiled from them is recognised."""

    cells: Pixels
    """Cell × row × column: 0 on paper, 255 on full ink."""
    classes: Ints
    """Each cell's place in the model's alphabet."""
    baseline: float
    cap_height: float
    key: str = ""
    """The key of the lesson that they came with."""


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Never changed once made, so threads may share it. Teaching makes a new one."""

    alphabet: tuple[str, ...]
    """The text of each class: first the classifier's outputs.

    Then UNKNOWN if there is a `novelty`, or else the homoglyphs of those outputs, such as Cyrillic А for A.
    """
    geometry: Geometry | Isolated
    classifier: LineNetwork | Classifier
    """A line network finds glyphs and names them. A glyph classifier names those that the built-in one finds."""
    features: str = "pixels"
    """The entry of `FEATURES` that turns windows into the classifier's input."""
    temperature: float = 1.0
    """Divides the classifier's logits, so that confidences mean what they say."""
    novelty: Novelty | None = None
    tiles: tuple[Tiles, ...] = ()
    lessons: tuple[Lesson, ...] = ()
    plain: bool = False
    """Whether it learnt by the textbook method."""

    def scores(self, windows: Pixels) -> Floats:
        """Window × class: natural logarithms of calibrated probabilities."""
        scores = np.empty((len(windows), len(self.alphabet)), np.float32)
        for start in range(0, len(windows), SCORED_AT_ONCE):
            part = slice(start, start + SCORED_AT_ONCE)
            scores[part] = self._scores(windows[part])
        return scores

    def _scores(self, windows: Pixels) -> Floats:
        assert not isinstance(self.classifier, LineNetwork)
        known = log_softmax(self.classifier.logits(FEATURES[self.features](windows)) / self.temperature)
        if self.novelty is None:
            return self.with_homoglyphs(known)
        odds = self.novelty.log_odds(windows)[:, None]
        return np.asarray(np.hstack([known, odds]) - np.logaddexp(0, odds))

    def with_homoglyphs(self, scores: Floats) -> Floats:
        """The classifier's scores, for the whole alphabet."""
        others = np.full((len(scores), len(self.alphabet) - scores.shape[1]), HOMOGLYPH_SCORE, scores.dtype)
        return np.concatenate([scores, others], axis=1)

    def eager(self) -> "Model":
        """One that takes for a glyph whatever might be one."""
        if self.reads_handwriting:
            return replace(self, alphabet=tuple(UNKNOWN if text == " " else text for text in self.alphabet))
        if not isinstance(network := self.classifier, LineNetwork):
            return self
        names = network.names.copy()
        names.layers[-1].bias[0] -= EAGERNESS
        return replace(self, classifier=replace(network, names=names))

    @property
    def reads_handwriting(self) -> bool:
        """Whether it sees each glyph by itself, as for handwriting."""
        return isinstance(self.geometry, Isolated)

    @property
    def locator(self) -> LineNetwork:
        if isinstance(self.classifier, LineNetwork):
            return self.classifier
        return _built_in(HANDS if self.reads_handwriting else "print").locator

    @cached_property
    def is_blank(self) -> Mask:
        """Whether each class stands for no glyph."""
        return np.asarray(kinds_of(self.alphabet) == GAP)

    @cached_property
    def blanks(self) -> Ints:
        return np.flatnonzero(self.is_blank)

    @property
    def characters(self) -> tuple[str, ...]:
        """The alphabet without the classes that stand for no glyph or an unknown one."""
        return tuple(text for text in self.alphabet if text.strip() and text != UNKNOWN)

    @cached_property
    def tile_sets(self) -> tuple[Tiles, ...]:
        """The tiles, with all of one size together, since a picture may mix the cells of several sheets."""
        sets: dict[tuple[float, ...], Tiles] = {}
        for tiles in self.tiles:
            if earlier := sets.get(size := (*tiles.cells.shape[1:], tiles.baseline)):
                cells, classes = np.vstack([earlier.cells, tiles.cells]), np.append(earlier.classes, tiles.classes)
                tiles = Tiles(cells, classes, tiles.baseline, max(earlier.cap_height, tiles.cap_height))
            sets[size] = tiles
        return tuple(sets.values())

    @property
    def classifier_kind(self) -> str:
        """Either "line network", or for a glyph classifier "network" or "kernel"."""
        module = f"{type(self.classifier).__module__}."
        return next(kind for kind, (library, _) in _CLASSIFIERS.items() if module.startswith(f"{library}."))

    def save(self, target: StrPath | BinaryIO) -> None:
        """Write to a path, whole or not at all, or to an open binary file."""
        state = _fields(self) | {
            "geometry": _fields(self.geometry),
            "classifier": {"kind": self.classifier_kind, "state": self.classifier.state()},
            "temperature": float(self.temperature),
            "novelty": self.novelty and _fields(self.novelty),
            "tiles": [_fields(tiles) for tiles in self.tiles],
            "lessons": [_fields(each) | {"strips": each.strips and packed(each.strips)} for each in self.lessons],
        }
        storage.save(target, "model", state)

    def __repr__(self) -> str:
        return f"<glifo.Model: {self.classifier_kind}, {len(self.characters)} characters>"


def load(source: Model | StrPath | BinaryIO = "print") -> Model:
    """Open a built-in model's name, a path with or without its `.bin`, or an open file. A Model passes through."""
    if isinstance(source, Model):
        return source
    if isinstance(source, str) and source in BUILT_IN:
        return _built_in(source)
    return storage.load(model_path_of(source) if isinstance(source, str | os.PathLike) else source, "model", _build)


def model_path_of(name: StrPath) -> Path:
    """The file that `load` opens for a name. A built-in name wins: `digits.bin` or `./digits` is the user's own."""
    if isinstance(name, str) and name in BUILT_IN:
        return storage.BUILT_IN_FOLDER / f"{name}{SUFFIX}"
    for path in (name, f"{os.fspath(name)}{SUFFIX}"):
        if os.path.exists(path) and not os.path.isdir(path):  # noqa: PTH110, PTH112 (pathlib raises on odd names)
            return Path(path)
    raise ModelError(f"{name}: no such model; give the path of a {SUFFIX} file, or one of: {', '.join(BUILT_IN)}")


def is_model_file(path: Path) -> bool:
    """Whether the file starts as a model does, though it may be damaged further on or too new."""
    with path.open("rb") as file:
        return rb"\"kind\": \"model\"" in file.read(128)


@cache
def _built_in(name: str) -> Model:
    return load(storage.BUILT_IN_FOLDER / f"{name}{SUFFIX}")


def _fields(value: Any) -> storage.State:
    state = {field.name: getattr(value, field.name) for field in fields(value)}
    return {name: item.item() if isinstance(item, np.generic) else item for name, item in state.items()}


def _build(state: storage.State) -> Model:
    if "horizon" in state:
        _migrate_format_1(state)
    library, name = _CLASSIFIERS[state["classifier"]["kind"]]
    geometry = state["geometry"]
    parts = {
        "alphabet": tuple(state["alphabet"]),
        "geometry": Geometry(**geometry) if "pitch" in geometry else Isolated(**geometry),
        "classifier": getattr(import_module(library), name).from_state(state["classifier"]["state"]),
        "novelty": None if state["novelty"] is None else Novelty(**state["novelty"]),
        "tiles": tuple(Tiles(**tiles) for tiles in state["tiles"]),
        "lessons": tuple(map(_lesson, state["lessons"])),
    }
    model = Model(**state | parts)
    _check(model)
    return model


def _migrate_format_1(state: storage.State) -> None:
    state["novelty"] = state.pop("horizon")
    state.pop("bearings", None)  # side bearings, by which it found spaces
    for part in (state["geometry"], *state["tiles"]):
        if "tall" in part:
            part["cap_height"] = part.pop("tall")
    for lesson in state["lessons"]:
        if "strips" not in lesson and lesson["kind"] == "page" and " " in lesson["texts"]:
            lesson["has_margins"] = False  # it kept what a transcript left out as examples of dirt


def _lesson(state: storage.State) -> Lesson:
    strips = unpacked(state["strips"]) if state.get("strips") else ()
    return replace(Lesson(**state), texts=tuple(state["texts"]), strips=strips)


def _check(model: Model) -> None:
    """Refuse a file whose parts do not fit each other, so that nothing fails later, in the middle of a page."""
    classes, geometry = len(model.alphabet), model.geometry
    window = (geometry.height, geometry.width)
    _require(_are_texts(model.alphabet) and len(set(model.alphabet)) == classes > 0, "alphabet")
    _require(all(isinstance(side, int) and 0 < side <= MAX_WINDOW_SIDE for side in window), "window size")
    if isinstance(geometry, Geometry):
        _require(0 < geometry.pitch <= geometry.width and _is_line(geometry, geometry.height), "geometry")
    _require(1 / MAX_SCALE < model.temperature < MAX_SCALE, "temperature")
    if model.novelty:
        _require(model.alphabet[-1] == UNKNOWN and 1 / MAX_SCALE < model.novelty.radius < MAX_SCALE, "novelty")
        _require(_are_pictures(model.novelty.examples) and model.novelty.examples.shape[1:] == window, "novelty")
    for tiles in model.tiles:
        _require(_are_pictures(tiles.cells) and _is_line(tiles, tiles.cells.shape[1]), "tiles")
        _require(tiles.classes.shape == (len(tiles.cells),) and tiles.classes.dtype.kind in "iu", "tiles")
        _require(0 <= tiles.classes.min() <= tiles.classes.max() < classes, "tiles")
    for lesson in model.lessons:
        _require(lesson.kind in get_args(LessonKind) and _are_texts((lesson.source, lesson.key)), "lesson")
        _require(lesson.shown and _are_texts(tuple(lesson.shown)), "lesson")
        if lesson.texts:
            _require(_are_pictures(lesson.windows) and lesson.windows.shape == (len(lesson.texts), *window), "lesson")
        _require(all(count > 0 for counts in lesson.pairs.values() for count in counts.values()), "lesson")
    if isinstance(network := model.classifier, LineNetwork):
        outputs = network.graph.predict(np.ones((1, STRIP_HEIGHT, FEATURE_STEP, 1)))
        _require(outputs["centres"].shape == (1, 1, 1, FEATURE_STEP) and model.alphabet[0] == NOTHING, "line network")
        _require(network.traits.predict(outputs["features"][0, 0]).shape == (1, len(Trait)), "line network")
        probe = network.names.logits(outputs["features"][0, 0])
    else:
        probe = network.logits(FEATURES[model.features](np.full((1, *window), 255, np.uint8)))
    beyond = model.alphabet[probe.shape[1] :]
    _require(probe.shape[1] <= classes and np.isfinite(probe).all(), "classifier")
    _require(beyond == (UNKNOWN,) if model.novelty else all(text in SHAPES for text in beyond), "classifier")


def _are_texts(texts: tuple[str, ...]) -> bool:
    return isinstance("".join(texts).encode(), bytes)  # raises on anything else, and on half a surrogate pair


def _are_pictures(array: Array) -> bool:
    return array.dtype == np.uint8 and array.ndim == 3 and array.size > 0


def _is_line(line: Geometry | Tiles, height: int) -> bool:
    return 0 < line.baseline <= height and 0 < line.cap_height <= height


def _require(holds: object, part: str) -> None:
    if not holds:
        raise UsageError(f"impossible {part}")
