"""Train the verifier and the rescorer on what reading makes of drawn pictures: `python -m tools.second_stage --help`.

Each round reads fresh pictures with the present weights, since what either network is asked depends on the answers
that were given before.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

import glifo
from glifo.arrays import Array, Floats, Ints, Mask
from glifo.detection.view import View
from glifo.layout.arranging import arrange
from glifo.layout.glyphs import Glyphs
from glifo.layout.scores import Scores
from glifo.nn import Network
from glifo.numerics import log_softmax, ranks_in_runs
from glifo.recognition import adaptation, verification
from glifo.recognition.adaptation.shortlist import MOST_ENTRIES
from glifo.recognition.alphabets import LOOK_ALIKES, among
from glifo.recognition.evidence import evidence_of
from glifo.recognition.locating.cells import ask_cells
from glifo.recognition.locating.orientation import read_upright
from glifo.recognition.verification.candidates import Candidates
from glifo.recognition.verification.features import PAGE_FEATURES
from glifo.synthesis.randomness import Random
from tools import architectures
from tools.assets import gather
from tools.samples import Sample, draw_sample, plainer
from tools.translation import TorchNetwork

USUAL_ERROR = 0.04  # on a page with this share of misread glyphs, half of them are learnt from
NOISE = 0.06
MIXED_UP = 0.15  # the share of the features of a page that are swapped for those of another
FEW = 40  # candidates: on a picture with fewer, each is more of the answer, and counts for more
STRANGE = 0.3  # the share of pages that seem to be in a new typeface
EASY_TO_VERIFY, EASY_TO_WEIGH, EASY_SHARE = 0.99, 0.999, 0.15  # of what is already got right so surely, a share is kept
BATCH, EPOCHS, RATE, WEIGHT_DECAY = 1024, 8, 4e-3, 0.05


@dataclass
class Lessons:
    """Features and answers, an array of each for every picture."""

    verifier: list[tuple[Array, ...]] = field(default_factory=list)
    rescorer: list[tuple[Array, ...]] = field(default_factory=list)

    def learn_from(self, sample: Sample, rng: np.random.Generator) -> None:
        model = glifo.load()
        view, candidates, *_ = read_upright(sample.grey, model)
        if view.quarters or not len(candidates):
            return
        # A slip among clear glyphs counts for more than one on a page that is barely legible.
        truths = sample.truths(candidates, view.margin)[0]
        share = 1 / (1 + np.append((candidates.classes != truths)[truths > 0], USUAL_ERROR).mean() / USUAL_ERROR)
        glyphs = self._verify(candidates, sample, view, share, rng)
        if (candidates := ask_cells(view.pyramid, glyphs, model)) is not glyphs and len(candidates):
            glyphs = self._verify(candidates, sample, view, share, rng)
        if not len(glyphs):
            return
        truths, blocks = sample.truths(glyphs, view.margin)[0], arrange(glyphs, model.alphabet)
        if truths.any() and rng.random() < STRANGE:
            glyphs = replace(glyphs, scores=Scores.of(_estranged(glyphs.scores.table(), truths, rng)))
        if rescoring := adaptation.Rescoring.of(*evidence_of(blocks, glyphs, view, model), model):
            self._weigh(rescoring, truths[np.concatenate([block.places for block in blocks])], share, rng)

    def _verify(self, glyphs: Glyphs, sample: Sample, view: View, share: float, rng: np.random.Generator) -> Glyphs:
        model, grey = glifo.load(), view.pyramid[0]
        candidates, (truths, is_framed) = Candidates.of(glyphs, model), sample.truths(glyphs, view.margin)
        features = verification.describe(candidates, grey)
        verdicts = ((truths > 0) * (1 + (is_framed & (truths == candidates.names))))[~candidates.are_obvious]
        chances = verification.built_in_verifier().predict(features)[np.arange(len(verdicts)), verdicts]
        weights = _sampled(chances > EASY_TO_VERIFY, share, rng) * np.float32(1 + FEW / (len(glyphs) + FEW / 4))
        self.verifier.append((features[weights > 0].astype(np.float16), verdicts[weights > 0], weights[weights > 0]))
        return verification.verify(glyphs, grey, model)[0]

    def _weigh(self, rescoring: adaptation.Rescoring, truths: Ints, share: float, rng: np.random.Generator) -> None:
        shortlist = rescoring.shortlist
        ranks, answers = ranks_in_runs(shortlist.owners), np.full(len(shortlist.unsure), MOST_ENTRIES)
        is_right = shortlist.names == truths[shortlist.places]
        answers[shortlist.owners[is_right]] = ranks[is_right]
        beliefs = shortlist.scores
        for _ in range(adaptation.ROUNDS):
            features = rescoring.describe(beliefs)
            beliefs = rescoring.weigh(features, adaptation.built_in_rescorer())
            is_easy = (answers == 0) & (beliefs[shortlist.starts] > np.log(EASY_TO_WEIGH))
            weights = _sampled(is_easy, share, rng) * (truths[shortlist.unsure] > 0)
            kept, own = weights > 0, weights[shortlist.owners] > 0
            self.rescorer.append(
                (features[own].astype(np.float16), shortlist.scores[own], ranks[own], answers[kept], weights[kept])
            )


def _estranged(scores: Floats, truths: Ints, rng: np.random.Generator) -> Floats:
    """As if the typeface were new to the line network, which then takes every copy of some glyph for another."""
    scores, present = scores.copy(), np.unique(truths[truths > 0])
    odds = np.where(among(glifo.load().alphabet, "".join(LOOK_ALIKES))[present], 25.0, 1)
    for name in set(rng.choice(present, 2, p=odds / odds.sum()).tolist()):
        means = scores[truths == name].mean(axis=0)
        rival = next(each for each in np.argsort(-means) if each not in (0, name))
        scores[truths == name, rival] += max(means[name] - means[rival] + rng.normal(-0.7, 1.8), 0)
    return log_softmax(scores)


def _sampled(is_easy: Mask, share: float, rng: np.random.Generator) -> Floats:
    """Each example's weight, which is 0 if it is left out. A few easy ones stand for all."""
    kept = np.where(is_easy, EASY_SHARE, 1)
    return ((rng.random(len(kept)) < share * kept) / kept).astype(np.float32)


def fit_verifier(network: Network, lessons: list[tuple[Array, ...]]) -> float:
    features, verdicts, weights = (torch.from_numpy(np.concatenate(each)) for each in zip(*lessons, strict=True))

    def losses(twin: TorchNetwork, rows: Tensor) -> Tensor:
        batch = _noisy(features[rows])
        # Drawn pages are less varied than real ones, so nothing that is said of the page as a whole may be relied on.
        of_page = batch[:, -PAGE_FEATURES:]
        of_page[:] = torch.where(torch.rand(of_page.shape) < MIXED_UP, of_page.roll(1, 0), of_page)
        return functional.cross_entropy(twin(batch), verdicts[rows], reduction="none")

    return _fit(network, losses, weights)


def fit_rescorer(network: Network, lessons: list[tuple[Array, ...]]) -> float:
    """A softmax over each glyph's entries and over a last one, that all are wrong, whose logit is 0."""
    features, scores, ranks, answers, weights = (
        torch.from_numpy(np.concatenate(each)) for each in zip(*lessons, strict=True)
    )
    starts = (ranks == 0).nonzero()[:, 0]
    counts = starts.diff(append=torch.tensor([len(ranks)]))

    def losses(twin: TorchNetwork, rows: Tensor) -> Tensor:
        owners, places = (torch.arange(MOST_ENTRIES) < counts[rows, None]).nonzero(as_tuple=True)
        entries, logits = starts[rows][owners] + places, torch.full((len(rows), MOST_ENTRIES), -torch.inf)
        logits[owners, places] = twin(_noisy(features[entries]))[:, 0] + scores[entries]
        return functional.cross_entropy(functional.pad(logits, (0, 1)), answers[rows], reduction="none")

    return _fit(network, losses, weights)


def _noisy(features: Tensor) -> Tensor:
    """So that no fine detail of how drawn pages read is relied on."""
    return features + NOISE * torch.randn(features.shape)


def _fit(network: Network, losses: Callable[[TorchNetwork, Tensor], Tensor], weights: Tensor) -> float:
    """Returns the mean loss of the last epoch."""
    twin, steps = TorchNetwork(network), EPOCHS * -(-len(weights) // BATCH)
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
    before = network.parameters.copy()
    twin.write_back()
    # On real pages, the mean of two fits is steadier than either.
    network.parameters += (before - network.parameters) / 2
    return total / float(weights.sum())


def train(rounds: Iterable[Iterable[Sample]], remembered: int) -> None:
    """Each round ends by learning from the last `remembered` ones."""
    past: list[Lessons] = []
    verifier, rescorer, rng = verification.built_in_verifier(), adaptation.built_in_rescorer(), np.random.default_rng()
    for pictures in rounds:
        past = [*past, Lessons()][-remembered:]
        for sample in pictures:
            past[-1].learn_from(sample, rng)
        verified = fit_verifier(verifier, [each for lessons in past for each in lessons.verifier])
        weighed = fit_rescorer(rescorer, [each for lessons in past for each in lessons.rescorer])
        verifier.save(verification.VERIFIER_FILE)
        rescorer.save(adaptation.RESCORER_FILE)
        click.echo(f"verifier {verified:.4f}, rescorer {weighed:.4f}")


@click.command()
@click.option("--mnist", type=Path, required=True, help="MNIST's train-images-idx3-ubyte.gz, beside its labels.")
@click.option("--rounds", default=3)
@click.option("--pictures", default=4000, help="In each round.")
def main(mnist: Path, rounds: int, pictures: int) -> None:
    """Train both on from their built-in files, which are replaced after each round. A missing one is started anew."""
    for file, untrained in (
        (verification.VERIFIER_FILE, architectures.verifier),
        (adaptation.RESCORER_FILE, architectures.rescorer),
    ):
        if not file.exists():
            untrained().save(file)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    assets = plainer(gather(mnist, rng := Random()))
    train(((draw_sample(assets, rng) for _ in range(pictures)) for _ in range(rounds)), remembered=rounds)


if __name__ == "__main__":
    main()
