"""`glifo info`: describe a model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from glifo.errors import printable

if TYPE_CHECKING:
    from glifo.recognition.model import Model

SOURCES_NAMED = 8  # of each kind


@click.command()
@click.argument("model", default="print")
def info(model: str) -> None:
    """Describe a model: a path, or a built-in name (print, digits)."""
    from glifo.recognition.model import load, model_path_of
    from glifo.storage import version_of

    loaded, path = load(model), model_path_of(model)
    file = f"{path} ({path.stat().st_size / 1e6:.1f} MB, format version {version_of(path)})"
    for name, value in [("file", file), *_describe(loaded)]:
        click.echo(f"{name + ':':13}{printable(value)}")


def _describe(model: "Model") -> Iterator[tuple[str, str]]:
    from glifo.kernel import Perceptron
    from glifo.nn import Network
    from glifo.recognition.line_network import LineNetwork
    from glifo.recognition.windows import Geometry

    classifier, geometry = model.classifier, model.geometry
    if isinstance(classifier, LineNetwork):
        weights = sum(part.parameters.size for part in (classifier.graph, classifier.names, classifier.traits))
        yield "classifier", f"line network, {classifier.names.output_size:,} outputs, {weights:,} weights"
    elif isinstance(classifier, Network):
        sizes, activations = "-".join(map(str, classifier.sizes)), ",".join(classifier.activations)
        yield "classifier", f"network {sizes} ({activations}), {classifier.parameters.size:,} weights"
    elif isinstance(classifier, Perceptron):
        vectors = f"{len(classifier.support):,} support vectors"
        yield "classifier", f"kernel perceptron, {classifier.learnt.kernel}, {vectors}"
    if not isinstance(classifier, LineNetwork):
        yield "recipe", f"{'plain' if model.plain else 'default'}, on {model.features}"
        fit = "one glyph scaled to fit"
        if isinstance(geometry, Geometry):
            fit = f"pitch {geometry.pitch:g}, baseline {geometry.baseline:g}, capitals {geometry.cap_height:g}"
        yield "window", f"{geometry.width}×{geometry.height} pixels, {fit}"
    for tiles in model.tiles:
        yield "cells", f"{len(tiles.cells)} of {tiles.cells.shape[2]}×{tiles.cells.shape[1]} pixels"
    for kind in dict.fromkeys(lesson.kind for lesson in model.lessons if lesson.kind != "built-in"):
        names = list(dict.fromkeys(lesson.source for lesson in model.lessons if lesson.kind == kind))
        more = f" and {len(names) - SOURCES_NAMED:,} more" * (len(names) > SOURCES_NAMED)
        yield "taught from", f"{kind}: {', '.join(names[:SOURCES_NAMED])}{more}"
    yield "characters", str(len(model.characters))
    yield "alphabet", " ".join(model.characters)
