"""What each built-in network learns from a scene, and how its answers are scored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glifo.arrays import Array, Floats
from glifo.detection.lines import CAP_HEIGHT
from glifo.detection.maps import COARSEST_STRIDE, COLUMN_STEP, ROW_STEP
from glifo.nn import Graph
from glifo.recognition.alphabets import SHAPES
from glifo.recognition.line_network import FEATURE_STEP, LineNetwork, Trait
from glifo.synthesis.examples.rows import cut_rows
from glifo.synthesis.examples.strips import cut_examples
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import Scene
from tools import tiles
from tools.alphabet import CLASSES
from tools.translation import TorchNetwork

Example = tuple[Array, ...]
BESIDE_GLYPH_ODDS = 3.0  # log odds


class Objective(Protocol):
    twins: Sequence[TorchNetwork]
    batch_size: int

    def examples(self, scenes: Iterable[Scene], rng: Random) -> Iterator[Example]:
        """All of one shape."""

    def losses(self, *batch: Tensor) -> dict[str, Tensor]:
        """The terms to add up, and under "errors" a figure to watch."""

    def calibrate(self, pictures: Floats) -> None:
        """Ready the network for reading."""


class FindLines:
    batch_size, height, width = 16, 160, 256

    def __init__(self, graph: Graph) -> None:
        self.twins, self.calibrate = [TorchNetwork(graph, plain=1)], graph.calibrate

    def examples(self, scenes: Iterable[Scene], rng: Random) -> Iterator[Example]:
        """Bands of the scenes are laid side by side, and cut into tiles."""
        bands: list[Example] = []
        for levels, maps in (tiles.example(scene, rng) for scene in scenes):
            spare = -len(levels) % self.height
            first = (
                rng.randrange(0, len(levels) % self.height + 1, COARSEST_STRIDE)
                if spare > self.height / 2 < len(levels) > self.height
                else 0
            )
            for top in range(first, max(len(levels) - self.height // 2, 1), self.height):
                parts = levels[top : top + self.height], maps[top // ROW_STEP : (top + self.height) // ROW_STEP]
                missing = self.height - len(parts[0])
                bands.append(
                    (
                        np.pad(parts[0], ((0, missing), (0, COARSEST_STRIDE))),
                        np.pad(parts[1], ((0, missing // ROW_STEP), (0, COARSEST_STRIDE // COLUMN_STEP), (0, 0))),
                    )
                )
        levels, maps = (np.concatenate(parts, axis=1) for parts in zip(*bands, strict=True))
        for left in range(0, levels.shape[1] - self.width + 1, self.width):
            yield levels[:, left : left + self.width], maps[:, left // COLUMN_STEP : (left + self.width) // COLUMN_STEP]

    def losses(self, levels: Tensor, wanted: Tensor) -> dict[str, Tensor]:
        outputs = self.twins[0](levels[..., None])["maps"].float()
        maps = outputs.unflatten(3, (COLUMN_STEP // ROW_STEP, -1)).transpose(2, 3).flatten(1, 2)
        measured = wanted[..., tiles.MEASURED] > 0
        found, true = maps[measured], wanted[measured]
        text, count = maps[..., tiles.TEXT], len(true) + 100
        return {
            "text": 8
            * functional.binary_cross_entropy_with_logits(text, wanted[..., tiles.TEXT], wanted[..., tiles.COUNTED]),
            "offset": 2 * (found - true[:, : found.shape[1]])[:, tiles.OFFSET].abs().sum() / count,
            "size": 3 * (found - true[:, : found.shape[1]])[:, tiles.SIZE].abs().sum() / count,
            "light": 0.5
            * functional.binary_cross_entropy_with_logits(found[:, tiles.LIGHT], true[:, tiles.LIGHT], reduction="sum")
            / count,
            "sideways": 2
            * functional.binary_cross_entropy_with_logits(maps[..., tiles.SIDEWAYS], wanted[..., tiles.SIDEWAYS]),
            "errors": (((text > 0) != wanted[..., tiles.TEXT]) * wanted[..., tiles.COUNTED]).sum() / count,
        }


class ReadStrips:
    batch_size, width = 48, 384
    blanks = 14  # asked about in each row

    def __init__(self, network: LineNetwork) -> None:
        self.twins = [TorchNetwork(network.graph, plain=2), TorchNetwork(network.names), TorchNetwork(network.traits)]
        self.calibrate = network.graph.calibrate
        self._classes = defaultdict(lambda: len(CLASSES) - 1, {text: number for number, text in enumerate(CLASSES)})
        self._classes |= {twin: self._classes[shape] for twin, shape in SHAPES.items()}

    def examples(self, scenes: Iterable[Scene], rng: Random) -> Iterator[Example]:
        strips = [strip for scene in scenes for strip in cut_examples(scene, rng)]
        return zip(*cut_rows(strips, self._classes, self.width, rng), strict=True)

    def losses(self, levels: Tensor, by_column: Tensor, by_glyph: Tensor) -> dict[str, Tensor]:
        trunk, names, traits = self.twins
        outputs = trunk(levels[..., None])
        features, centres = outputs["features"][:, 0], outputs["centres"].flatten(1).float()
        peaks, counted, blank = by_column.unbind(2)
        rows, places = by_glyph[..., 0].nonzero(as_tuple=True)
        glyphs = by_glyph[rows, places]
        classes, xs, wanted = glyphs[:, 0].long(), glyphs[:, 1], glyphs[:, 2:]
        # A peak or a grid is a little off the centre, and the false peaks are the blanks that matter most.
        jitters = torch.randn(len(xs)).clamp(-2.5, 2.5) * (wanted[:, Trait.ADVANCE] * CAP_HEIGHT * 0.06).clamp(0.3, 1.5)
        # Hard negatives are sampled in proportion to the odds of a centre, by the Gumbel top-k trick.
        priorities = centres.detach().clamp(min=-4) - torch.rand_like(centres).log().neg().log()
        for side in (-1, 1):  # a grid also asks about the empty cell beside a glyph
            beside = (xs + jitters + side * wanted[:, Trait.ADVANCE] * CAP_HEIGHT).clamp(0, self.width - 1).long()
            priorities[rows, beside] += BESIDE_GLYPH_ODDS
        priorities, columns = priorities.masked_fill(blank == 0, -torch.inf).topk(self.blanks)
        blank_rows, blank_places = priorities.isfinite().nonzero(as_tuple=True)
        asked = _features_at(
            features, torch.cat([rows, blank_rows]), torch.cat([xs + jitters, columns[blank_rows, blank_places] + 0.5])
        )
        upright = wanted[:, Trait.UPSIDE_DOWN] == 0
        classes = torch.cat([classes.masked_fill(~upright, -100), torch.zeros_like(blank_rows)])
        logits, found = names(asked).float(), traits(asked[: _padded(len(xs))]).float()[: len(xs)]
        classes = functional.pad(classes, (0, len(logits) - len(classes)), value=-100)
        wanted[:, Trait.LEFT : Trait.BOTTOM : 2] -= jitters[:, None] / CAP_HEIGHT
        odds = functional.binary_cross_entropy_with_logits(
            found[:, : Trait.LEFT], wanted[:, : Trait.LEFT], reduction="none"
        )
        lengths = functional.smooth_l1_loss(
            found[:, Trait.LEFT :], wanted[:, Trait.LEFT :], reduction="none", beta=0.02
        )
        return {
            "names": _naming_loss(logits, classes, rows),
            "centres": 3 * functional.binary_cross_entropy_with_logits(centres, peaks, counted),
            "spaces": (odds[:, Trait.SPACED] * upright).mean(),
            "type": 0.25 * odds[:, Trait.FIXED_PITCH :].sum(1).mean(),
            "lengths": 0.4 * (lengths.sum(1) * upright).mean(),
            "errors": ((logits.argmax(1) != classes) & (classes > 0)).sum() / len(xs),
        }


def _naming_loss(logits: Tensor, classes: Tensor, rows: Tensor) -> Tensor:
    """A slip among clear glyphs counts for more than one in a row that is barely legible. Blanks follow the glyphs."""
    losses = functional.cross_entropy(logits, classes, reduction="none")
    own = losses[: len(rows)].detach().clamp(max=4)
    others = (torch.bincount(rows, own)[rows] - own) / torch.bincount(rows)[rows]
    return ((losses[: len(rows)] / (1 + others)).sum() + 0.4 * losses[len(rows) :].sum()) / len(rows)


def _padded(count: int) -> int:
    """oneDNN compiles a kernel for each size of matrix, so there should be few sizes."""
    return -(-count // 64) * 64


def _features_at(features: Tensor, rows: Tensor, xs: Tensor) -> Tensor:
    rows, xs = (functional.pad(each, (0, _padded(len(xs)) - len(xs))) for each in (rows, xs))
    places = (xs / FEATURE_STEP - 0.5).clamp(0, features.shape[1] - 1.001)
    flat, before = features.flatten(0, 1).float(), rows * features.shape[1] + places.long()
    return flat.index_select(0, before).lerp(flat.index_select(0, before + 1), places.frac()[:, None])
