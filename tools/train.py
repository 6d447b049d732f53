"""Train a built-in network on drawn scenes: `python -m tools.train --help`."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import click
import cv2
import numpy as np
import torch

from glifo.nn import Graph
from glifo.recognition.model import Model, load
from glifo.recognition.windows import PRINT
from glifo.synthesis.handwriting import handwriting
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import Scene
from glifo.synthesis.scenes import draw_scene
from tools import architectures
from tools.alphabet import ALPHABET
from tools.assets import gather
from tools.objectives import Example, FindLines, Objective, ReadStrips

SCENES_AT_ONCE = 12
HANDWRITTEN = 0.94  # of the scenes of the line network for handwriting; the others keep it able to tell print
ODDITY = 0.7
POOL = 1_500_000_000  # bytes of examples from which batches are drawn, so that the uses of each lie far apart
FIRST_EXAMPLES = 3000  # drawn before the first step
WEIGHT_DECAY = 0.04
ADAM_SHARE = 0.3  # of the rate: larger steps of the biases switch units off for good
WARM_UP_STEPS = 150
AVERAGED_STEPS = 1000  # the saved weights are a running mean, which is about as good as lowering the rate at once
SECONDS_A_REPORT = 90


def batches(objective: Objective, draw: Callable[[], Scene], uses: float, rng: Random) -> Iterator[list[torch.Tensor]]:
    """Drawing an example costs about as much as learning from it, so each is used `uses` times on average."""
    pool: list[Example] = []
    credit = -uses * FIRST_EXAMPLES
    while True:
        fresh = list(objective.examples((draw() for _ in range(SCENES_AT_ONCE)), rng))
        pool += [tuple(part.copy() for part in example) for example in fresh]  # a view would keep its whole scene
        del pool[: -POOL // sum(part.nbytes for part in pool[0])]
        credit += uses * len(fresh)
        while credit > 0:
            credit -= objective.batch_size
            yield [
                torch.from_numpy(np.stack(parts))
                for parts in zip(*rng.choices(pool, k=objective.batch_size), strict=True)
            ]


def train(
    objective: Objective,
    stream: Iterator[list[torch.Tensor]],
    rates: tuple[float, float],
    minutes: float,
    save: Callable[[], None],
) -> None:
    """Muon turns the hidden layers, and AdamW the rest. The rate falls in a straight line between `rates`."""
    model = torch.nn.ModuleList(objective.twins)
    first, *others = objective.twins
    hidden = [layer.weights for layer in chain(first.layers[1:-1], *(twin.layers[:-1] for twin in others))]
    rest = [each for each in model.parameters() if not any(each is weights for weights in hidden)]
    optimizers = (
        torch.optim.Muon(hidden, weight_decay=WEIGHT_DECAY, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY / 4, fused=True),
    )
    parameters = list(model.parameters())
    state = list(model.state_dict(keep_vars=True).values())
    means = [each.detach().clone() for each in state]
    start = reported = time.monotonic()
    totals: Counter[str] = Counter()
    for step, batch in enumerate(stream, 1):
        progress = (time.monotonic() - start) / (60 * minutes)
        with torch.autocast("cpu", torch.bfloat16):
            losses = objective.losses(*batch)
        model.zero_grad()
        sum(loss for name, loss in losses.items() if name != "errors").backward()
        if torch.nn.utils.clip_grad_norm_(parameters, 1).isfinite():
            rate = float(np.interp(progress, (0, 1), rates)) * min(step / WARM_UP_STEPS, 1)
            for optimizer, share in zip(optimizers, (1, ADAM_SHARE), strict=True):
                optimizer.param_groups[0]["lr"] = rate * share
                optimizer.step()
        torch._foreach_lerp_(means, [each.detach() for each in state], max(1 / AVERAGED_STEPS, 8 / (step + 7)))
        totals.update({name: loss.item() for name, loss in losses.items()}, steps=1)
        if progress >= 1 or time.monotonic() - reported > SECONDS_A_REPORT:
            steps, reported = totals.pop("steps"), time.monotonic()
            click.echo(
                f"{progress:4.0%} step {step}: "
                + ", ".join(f"{name} {total / steps:.4f}" for name, total in totals.items())
            )
            totals.clear()
            _swap(state, means)
            for twin in objective.twins:
                twin.write_back()
            _swap(state, means)
            objective.calibrate(batch[0].numpy()[..., None])
            save()
            if progress >= 1:
                return


def _swap(tensors: list[torch.Tensor], others: list[torch.Tensor]) -> None:
    for index, tensor in enumerate(tensors):
        tensor.data, others[index] = others[index], tensor.data


@click.command()
@click.argument("network", type=click.Choice(["detector", "lines", "hands"]))
@click.argument("file", type=Path)
@click.option("--mnist", type=Path, required=True, help="MNIST's train-images-idx3-ubyte.gz, beside its labels.")
@click.option("--minutes", default=60.0)
@click.option(
    "--rates", type=(float, float), default=(0.002, 0.0), help="The learning rate at the start and at the end."
)
@click.option("--uses", default=3.0, help="How often each example is learnt from.")
def main(network: str, file: Path, mnist: Path, minutes: float, rates: tuple[float, float], uses: float) -> None:
    """Train on one core, and save to FILE every minute or two. If FILE exists, training goes on from it."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    if network == "detector":
        graph = Graph.load(file) if file.exists() else architectures.detector()
        objective, save = FindLines(graph), partial(graph.save, file, half=True)
    else:
        model = load(file) if file.exists() else Model(ALPHABET, PRINT, architectures.line_network())
        objective, save = ReadStrips(model.locator), partial(model.save, file)
    assets = replace(gather(mnist, rng := Random()), oddity=ODDITY)

    def draw() -> Scene:
        return (handwriting if network == "hands" and rng.chance(HANDWRITTEN) else draw_scene)(assets, rng)

    train(objective, batches(objective, draw, uses, rng), rates, minutes, save)


if __name__ == "__main__":
    main()
