"""How the user's options become a kernel perceptron."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from glifo import kernel
from glifo.arrays import Array, Ints
from glifo.errors import ContradictionError
from glifo.kernel import Gaussian, Linear, Perceptron, Polynomial, best_degree, try_degrees
from glifo.recognition.model import Model
from glifo.teaching.options import TrainingOptions
from glifo.teaching.progress import Degree, Epoch, Progress, Step

DEGREE = 4  # the choice of Rojas (2004) for ten digits
HARDNESS = 3.0  # some warped or worn copies are beyond recognition, and must not weigh much
WARPED_EPOCHS = 8
SPREAD_OF_GAUSSIAN = 1.4  # gamma is 1 over this many times the rows' total variance
ROWS_FOR_VARIANCE = 5000


class Stopped(KeyboardInterrupt):
    """Ctrl-C stopped the learning. `perceptron` holds what was learnt until then."""

    def __init__(self, perceptron: Perceptron) -> None:
        super().__init__()
        self.perceptron = perceptron


def fit_kernel(
    rows: Array,
    labels: Ints,
    options: TrainingOptions,
    progress: Progress,
    start: Perceptron | None = None,
    variants: Callable[[], tuple[Array, Ints]] | None = None,
    classes: int | None = None,
) -> Perceptron:
    """Learn rows labelled from 0, going on from `start`, which is left as it is.

    `variants` makes new versions of the rows, with their labels; every epoch after the first learns another such set.
    """
    perceptron = _copy(start, options) if start else _new(rows, labels, options, progress)
    every = range(classes or labels.max() + 1)
    total = options.epochs or (WARPED_EPOCHS if variants else perceptron.most_epochs(len(rows)))
    done = 0

    def report(epoch: kernel.Epoch) -> None:
        nonlocal done
        done += 1
        progress(Epoch(done, total, epoch.error))

    with _keeping(perceptron):
        perceptron.partial_fit(rows, labels, classes=every, epochs=1 if variants else options.epochs, on_epoch=report)
        while variants and done < total:
            perceptron.partial_fit(*variants(), epochs=1, on_epoch=report)
    return perceptron


def wants_kernel(start: Model | None, options: TrainingOptions) -> bool:
    return (start.classifier_kind if start else options.wanted_classifier) == "kernel"


def fit_perceptron(
    rows: Array, labels: Ints, outputs: Sequence[str], start: Model | None, options: TrainingOptions, progress: Progress
) -> tuple[Perceptron, bool]:
    """The perceptron, and whether it finished. Its classes are numbered, so other outputs need a new one."""
    saved = start.classifier if start and isinstance(start.classifier, Perceptron) else None
    if start and saved and start.alphabet[: len(saved.classes)] != tuple(outputs):
        saved = None
    try:
        return fit_kernel(rows, labels, options, progress, saved, classes=len(outputs)), True
    except Stopped as stop:
        return stop.perceptron, False


@contextmanager
def _keeping(perceptron: Perceptron) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if not perceptron.has_learnt:
            raise
        raise Stopped(perceptron) from None


def _new(rows: Array, labels: Ints, options: TrainingOptions, progress: Progress) -> Perceptron:
    def using(chosen: kernel.Kernel) -> Perceptron:
        return Perceptron(chosen, rule="textbook" if options.plain else "margin", hardness=HARDNESS, seed=options.seed)

    match options.kernel or ("poly" if options.plain or options.degrees else "gaussian"):
        case "linear":
            return using(Linear())
        case "gaussian":
            variance = float(rows[:: 1 + len(rows) // ROWS_FOR_VARIANCE].var(axis=0).sum()) or 1
            return using(Gaussian(1 / (SPREAD_OF_GAUSSIAN * variance)))
    degrees = options.degrees or (DEGREE,)
    if len(degrees) == 1:
        return using(Polynomial(degrees[0]))
    trials = []
    for trial in try_degrees(lambda degree: using(Polynomial(degree)), degrees, rows, labels, seed=options.seed):
        trials.append(trial)
        progress(Step("trying degrees", len(trials), len(degrees)))
    best = best_degree(trials)
    for trial in trials:
        progress(Degree(trial.degree, trial.learning_error, trial.validation_error, trial.degree == best))
    return using(Polynomial(best))


def _copy(start: Perceptron, options: TrainingOptions) -> Perceptron:
    saved = start.learnt.kernel
    degree = saved.degree if isinstance(saved, Polynomial) else None
    name = "gaussian" if not isinstance(saved, Polynomial) else "linear" if saved.offset else "poly"
    if options.kernel not in (None, name) or (options.degrees and (name != "poly" or degree not in options.degrees)):
        described = f"poly of degree {degree}" if name == "poly" else name
        raise ContradictionError(
            f"the saved model's kernel is {described}; leave out --kernel and --degree, or add --fresh"
        )
    perceptron = Perceptron.from_state(start.state())
    perceptron.seed = options.seed
    return perceptron
