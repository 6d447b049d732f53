"""Train the sifter and the arbiter on what reading makes of drawn pictures: `python -m tools.judges --help`.

Each round reads fresh pictures with the present weights, since what either network is asked depends on the answers
that were given before.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

import glifo
from glifo.arrays import Array, Floats, Ints, Mask, Pixels
from glifo.detection.view import View
from glifo.document import UNKNOWN
from glifo.layout.arranging import arrange
from glifo.layout.glyphs import Glyphs
from glifo.nn import Network
from glifo.numerics import overlapping_pairs, ranks_in_runs
from glifo.recognition import adaptation, sifting
from glifo.recognition.adaptation.shortlist import LONGEST
from glifo.recognition.alphabets import SHAPES
from glifo.recognition.cells import ask_cells
from glifo.recognition.evidence import evidence_of
from glifo.recognition.orientation import read_upright
from glifo.recognition.sifting.candidates import Candidates
from glifo.synthesis import scenes
from glifo.synthesis.chance import Random
from glifo.synthesis.scene import Scene
from glifo.synthesis.stock import Stock
from glifo.synthesis.strips import sides
from tools.stock import gather
from tools.translation import Twin

LARGE, WHOLE_INTERFACES = 0.2, 0.03  # shares of the pictures: both networks also go by what a whole page shows
TURNED, ODDITY = 0.05, 0.25
# A candidate is on a glyph within these shares of its cell across and down, and of this ratio of sizes.
ACROSS, DOWN, SIZES, WELL_FRAMED = 0.45, 0.4, 1.55, 1.2
EASY, EASY_SHARE = 0.999, 0.15  # only a sample is kept of what a network already gets so surely right
BATCH, EPOCHS, RATE, WEIGHT_DECAY = 1024, 5, 4e-3, 0.05


@dataclass
class Lessons:
    """Features and answers, an array of each for every picture."""

    sifter: list[tuple[Array, ...]] = field(default_factory=list)
    arbiter: list[tuple[Array, ...]] = field(default_factory=list)

    def learn_from(self, scene: Scene, rng: np.random.Generator) -> None:
        model = glifo.load()
        view, candidates = read_upright(scene.grey, model)
        if view.quarters or not len(candidates):
            return
        glyphs = self._sift(candidates, scene, view, rng)
        if (candidates := ask_cells(view.pyramid, glyphs, model)) is not glyphs and len(candidates):
            glyphs = self._sift(candidates, scene, view, rng)
        blocks = arrange(glyphs, model.alphabet)
        if not (inquiry := adaptation.Inquiry.of([evidence_of(each, glyphs, view, model) for each in blocks], model)):
            return
        shortlist = inquiry.shortlist
        truths = _truths(glyphs, scene, view)[0][np.concatenate([block.places for block in blocks])]
        ranks, answers = ranks_in_runs(shortlist.owners), np.full(len(shortlist.unsure), LONGEST)
        is_right = shortlist.names == truths[shortlist.places]
        answers[shortlist.owners[is_right]] = ranks[is_right]
        beliefs = shortlist.scores
        for _ in range(adaptation.ROUNDS):
            features = inquiry.describe(beliefs)
            beliefs = inquiry.weigh(features, adaptation.built_in_arbiter())
            is_easy = (answers == 0) & (beliefs[shortlist.starts] > np.log(EASY))
            weights = _sampled(is_easy, rng) * (truths[shortlist.unsure] > 0)
            kept = weights[shortlist.owners] > 0
            self.arbiter.append(
                (
                    features[kept].astype(np.float16),
                    shortlist.scores[kept],
                    ranks[kept],
                    answers[weights > 0],
                    weights[weights > 0],
                )
            )

    def _sift(self, glyphs: Glyphs, scene: Scene, view: View, rng: np.random.Generator) -> Glyphs:
        model, grey = glifo.load(), view.pyramid[0]
        candidates, (truths, is_framed) = Candidates.of(glyphs, model), _truths(glyphs, scene, view)
        features, verdicts = (
            sifting.describe(candidates, grey),
            (truths > 0) * (1 + (is_framed & (truths == candidates.names))),
        )
        chances = sifting.built_in_sifter().predict(features)[np.arange(len(glyphs)), verdicts]
        weights = _sampled(chances > EASY - 0.01, rng)
        self.sifter.append((features[weights > 0].astype(np.float16), verdicts[weights > 0], weights[weights > 0]))
        return sifting.sift(glyphs, grey, model)[0]


def _sampled(is_easy: Mask, rng: np.random.Generator) -> Floats:
    """Each example's weight, which is 0 if it is left out."""
    return np.where(is_easy, (rng.random(len(is_easy)) < EASY_SHARE) / EASY_SHARE, 1).astype(np.float32)


def _truths(glyphs: Glyphs, scene: Scene, view: View) -> tuple[Ints, Mask]:
    """The class of the glyph under each candidate, or 0, and whether it has its size. A strip finds a glyph once."""
    truths, is_framed, written = np.zeros(len(glyphs), int), np.zeros(len(glyphs), bool), scene.labels["text"] != ""
    if not written.any():
        return truths, is_framed
    cells = sides(scene, "cell")[written] + view.margin * (1 + 1j)
    centres, sizes = (cells[:, 0] + cells[:, 2]) / 2, abs(cells[:, 3] - cells[:, 1])
    widths = np.maximum(abs(cells[:, 2] - cells[:, 0]), sizes / 2)
    points = np.append(glyphs.centres, centres)
    across, down = (np.append(np.full(len(glyphs), 1e-3), each) for each in (ACROSS * widths, DOWN * sizes))
    own, true = np.sort(
        overlapping_pairs(points.real - across, points.imag - down, points.real + across, points.imag + down), axis=0
    )
    own, true = own[is_pair := (own < len(glyphs)) & (true >= len(glyphs))], true[is_pair] - len(glyphs)
    errors = abs(np.log(glyphs.cap_heights[own] / sizes[true]))
    order = np.lexsort((abs(glyphs.centres[own] - centres[true]), keys := true * len(glyphs) + glyphs.strips[own]))
    chosen = order[(ranks_in_runs(keys[order]) == 0) & (errors[order] < np.log(SIZES))]
    classes = {text: number for number, text in enumerate(glifo.load().alphabet)}
    texts = scene.labels["text"][written][true[chosen]].tolist()
    truths[own[chosen]] = [classes.get(SHAPES.get(text, text), classes[UNKNOWN]) for text in texts]
    is_framed[own[chosen]] = errors[chosen] < np.log(WELL_FRAMED)
    return truths, is_framed


def fit_sifter(network: Network, lessons: list[tuple[Array, ...]]) -> float:
    features, verdicts, weights = (torch.from_numpy(np.concatenate(each)) for each in zip(*lessons, strict=True))

    def losses(twin: Twin, rows: Tensor) -> Tensor:
        return functional.cross_entropy(twin(features[rows].float()), verdicts[rows], reduction="none")

    return _fit(network, losses, weights)


def fit_arbiter(network: Network, lessons: list[tuple[Array, ...]]) -> float:
    """A softmax over each glyph's entries and over a last one, that all are wrong, whose logit is 0."""
    features, scores, ranks, answers, weights = (
        torch.from_numpy(np.concatenate(each)) for each in zip(*lessons, strict=True)
    )
    starts = (ranks == 0).nonzero()[:, 0]
    counts = starts.diff(append=torch.tensor([len(ranks)]))

    def losses(twin: Twin, rows: Tensor) -> Tensor:
        owners, places = (torch.arange(LONGEST) < counts[rows, None]).nonzero(as_tuple=True)
        entries, logits = starts[rows][owners] + places, torch.full((len(rows), LONGEST), -torch.inf)
        logits[owners, places] = twin(features[entries].float())[:, 0] + scores[entries]
        return functional.cross_entropy(functional.pad(logits, (0, 1)), answers[rows], reduction="none")

    return _fit(network, losses, weights)


def _fit(network: Network, losses: Callable[[Twin, Tensor], Tensor], weights: Tensor) -> float:
    """Returns the mean loss of the last epoch."""
    twin, steps = Twin(network), EPOCHS * -(-len(weights) // BATCH)
    optimizer = torch.optim.AdamW(twin.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, steps, pct_start=0.05, anneal_strategy="linear")
    for _ in range(EPOCHS):
        total = 0.0
        for rows in torch.randperm(len(weights)).split(BATCH):
            optimizer.zero_grad()
            (loss := losses(twin, rows) @ weights[rows] / BATCH).backward()
            optimizer.step()
            schedule.step()
            total += loss.item() * BATCH
    twin.write_back()
    return total / float(weights.sum())


def train(rounds: Iterable[Iterable[Scene]], remembered: int) -> None:
    """Each round ends by learning from the last `remembered` ones."""
    past: list[Lessons] = []
    sifter, arbiter, rng = sifting.built_in_sifter(), adaptation.built_in_arbiter(), np.random.default_rng()
    for pictures in rounds:
        past = [*past, Lessons()][-remembered:]
        for scene in pictures:
            past[-1].learn_from(scene, rng)
        sifted = fit_sifter(sifter, [each for lessons in past for each in lessons.sifter])
        weighed = fit_arbiter(arbiter, [each for lessons in past for each in lessons.arbiter])
        sifter.save(sifting.FILE)
        arbiter.save(adaptation.FILE)
        click.echo(f"sifter {sifted:.4f}, arbiter {weighed:.4f}")


def draw(stock: Stock, count: int, rng: Random) -> Iterator[Scene]:
    stock = replace(stock, oddity=ODDITY)
    for _ in range(count):
        if rng.chance(LARGE):
            scene = rng.weighted({scenes.terminal: 3, scenes.window: 1.5, scenes.sheet: 3, scenes.page: 1.5})(
                stock, rng, 2
            )
        else:
            scene = rng.choice(stock.interfaces) if rng.chance(WHOLE_INTERFACES) else scenes.draw_scene(stock, rng)
        yield _with_turned_text(scene, scenes.page(stock, rng).grey, rng) if rng.chance(TURNED) else scene


def _with_turned_text(scene: Scene, page: Pixels, rng: Random) -> Scene:
    """Such as another sheet that shows at the edge of a scan. It cannot be read with the rest."""
    piece = np.rot90(page, rng.choice([1, 2, 2, 3]))[: len(scene.grey) // 2, : scene.grey.shape[1] // 3]
    return replace(
        scene, grey=np.hstack([scene.grey, np.pad(piece, ((0, len(scene.grey) - len(piece)), (0, 0)), "maximum")])
    )


@click.command()
@click.option("--mnist", type=Path, required=True, help="MNIST's train-images-idx3-ubyte.gz, beside its labels.")
@click.option("--rounds", default=3)
@click.option("--pictures", default=4000, help="In each round.")
def main(mnist: Path, rounds: int, pictures: int) -> None:
    """Train both on from their built-in files, which are replaced after each round."""
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    stock = gather(mnist, rng := Random())
    train((draw(stock, pictures, rng) for _ in range(rounds)), remembered=rounds)


if __name__ == "__main__":
    main()
