"""Reproduce both experiments of Rojas (2004) on the US Postal Service digits, and set glifo's default beside them.

python benchmarks/usps.py DATA [--mnist] [--seeds N]

DATA, or its folder usps/, holds zip.train.gz and zip.test.gz, and for the first experiment dtrain123.dat and
dtest123.dat. With --mnist, the default recipe also learns from MNIST's four files in DATA/mnist.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measuring import duration, percent, print_table, timed
from threadpoolctl import threadpool_limits

import glifo
from glifo.evaluation import evaluate
from glifo.teaching.progress import Degree, Event

PLAIN = {"plain": True, "degrees": tuple(range(1, 8))}


class Experiment(NamedTuple):
    name: str
    train: Path
    test: Path
    paper: str = ""


def rows(experiment: Experiment, seeds: int) -> Iterator[list[str]]:
    recipes = {"--plain --degree 1-7": PLAIN, "default": {}} if experiment.paper else {"default": {}}
    if experiment.paper:
        yield [experiment.name, "Rojas (2004)", *experiment.paper.split(", "), "", ""]
    for name, options in recipes.items():
        events: list[Event] = []
        train = partial(glifo.train, experiment.train, progress=events.append, **options)
        seconds, models = zip(*(timed(partial(train, seed=seed)) for seed in range(seeds)), strict=True)
        errors = [evaluate(experiment.test, model=model).error_rate for model in models]
        degrees = ", ".join(str(event.degree) for event in events if isinstance(event, Degree) and event.chosen)
        extremes = f"{percent(min(errors))} to {percent(max(errors))}"
        yield [experiment.name, name, degrees, percent(np.mean(errors)), extremes, duration(np.mean(seconds))]


def experiments(data: Path, with_mnist: bool) -> Iterator[Experiment]:
    usps, mnist = data / "usps" if (data / "usps").is_dir() else data, data / "mnist"
    if (usps / "dtrain123.dat").exists():
        yield Experiment("USPS 1-2-3", usps / "dtrain123.dat", usps / "dtest123.dat", "2, 2.85 %")
    yield Experiment("USPS, ten digits", usps / "zip.train.gz", usps / "zip.test.gz", "4, 7.4 %")
    if with_mnist:
        yield Experiment("MNIST", mnist / "train-images-idx3-ubyte.gz", mnist / "t10k-images-idx3-ubyte.gz")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mnist", action="store_true")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    header = ["Data", "Method", "Degree", "Test error", "Range over seeds", "Learning"]
    table = (row for each in experiments(arguments.data, arguments.mnist) for row in rows(each, arguments.seeds))
    try:
        with threadpool_limits(1):
            print_table("Handwritten digits", header, table)
    except glifo.GlifoError as error:
        parser.exit(error.exit_code, f"{error}\n")
