"""`glifo train`: teach a model, and write it."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from glifo.cli import say
from glifo.errors import ContradictionError, ModelError, TrainingError
from glifo.files import locked
from glifo.teaching.options import CLASSIFIERS, KERNELS

if TYPE_CHECKING:
    from glifo.recognition.model import Model

_EXTENSIONS = re.compile(r"(\.gt(?=\.txt$))?\.[A-Za-z][\w-]*(\.(gz|bz2|xz))?$|\.(gz|bz2|xz)$")


def _names(context: click.Context, option: click.Parameter, text: str | None) -> tuple[str, ...] | None:
    return None if text is None else tuple(text.lower().replace(",", " ").split())


def _sizes(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    if text is not None and not re.fullmatch(r"[\s,]*([0-9]{1,9}([\s,]+|$))*", text):
        raise click.BadParameter(f"{text!r} is not a list of sizes such as 128,64.")
    return None if text is None else tuple(map(int, re.findall("[0-9]+", text)))


def _degrees(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    spans = [re.fullmatch(r"\s*([0-9]{1,3})\s*(?:[-–]\s*([0-9]{1,3})\s*)?", part) for part in text.split(",")]
    if not all(spans):
        raise click.BadParameter(f"{text!r} is not a degree or a range such as 4 or 1-7.")
    return tuple(sorted({n for span in spans if span for n in range(int(span[1]), int(span[2] or span[1]) + 1)}))


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", help="The file to write. Default: beside a sheet, otherwise here.")
@click.option("-m", "--model", metavar="MODEL", help="Build a new model on this one, such as digits for handwriting.")
@click.option("--fresh", is_flag=True, help="Start again, though the model file exists.")
@click.option("--charset", metavar="CHARS", help="The characters to learn: A-Z0-9, digits, ascii+cyrillic...")
@click.option("--epochs", type=int, metavar="N", help="Run exactly this many epochs.")
@click.option("--learning-rate", type=float, metavar="ETA", help="Gradient descent's rate, such as 0.1.")
@click.option("--seed", type=int, default=0, metavar="N", help="The same seed gives the same model.")
@click.option("--plain", is_flag=True, help="The textbook method: raw pixels, and nothing added.")
@click.option("--classifier", type=click.Choice(CLASSIFIERS, case_sensitive=False), help="Default: by the source.")
@click.option("--layers", callback=_sizes, metavar="128,64", help="The hidden sizes of a new network.")
@click.option(
    "--activations", callback=_names, metavar="relu,relu,sigmoid", help="Each hidden layer's, and the output's."
)
@click.option("--kernel", type=click.Choice(KERNELS, case_sensitive=False), help="The kernel perceptron's kernel.")
@click.option("--degree", "degrees", callback=_degrees, metavar="4|1-7", help="Its degree, or some to choose from.")
@click.option("--plot", metavar="FILE", help="Draw the error curve as PNG, SVG or PDF.")
def train(
    sources: tuple[str, ...], output: str | None, model: str | None, fresh: bool, plot: str | None, **options: Any
) -> None:
    """Teach a model from glyph sheets, fonts, transcribed pages or sets of labelled glyphs.

    \b
    glifo train typeface.bmp              a sheet, named by typeface.txt
    glifo train Font.ttf                  a font file, or an installed family's name
    glifo train pages/                    pictures with NAME.gt.txt beside them
    glifo train zip.train.gz -o usps.bin  labelled glyphs

    Where the model file exists, teaching adds to it.
    """
    from glifo.cli.watching import Watcher
    from glifo.recognition.model import load
    from glifo.teaching import plotting, training
    from glifo.teaching.progress import Interrupted

    target = _target(sources[0], output)
    if plot:
        plotting.check(plot)
    watcher = Watcher()
    with locked(target, on_wait=lambda: say(f"waiting for another run that is teaching {target}")):
        if saved := _saved(target, fresh):
            if model and load(model).reads_handwriting != saved.reads_handwriting:
                raise ContradictionError(f"{target}: is another kind of model than {model}; add --fresh, or change -o")
            say(f"going on from {target}{f', and not from {model}' * bool(model)}; --fresh would start again")
        try:
            with watcher:
                taught = training.train(*sources, start=saved or model, progress=watcher, **options)
        except Interrupted as interrupt:
            interrupt.model.save(target)
            say(f"wrote what was learnt so far to {target}; the same command goes on from there")
            raise
        except (TrainingError, ContradictionError) as error:
            raise type(error)(f"{target}: {error}") from None
        taught.save(target)
    say(f"wrote {target}, which reads {len(taught.characters)} characters")
    if plot:
        plotting.plot_errors(watcher.events, plot)


def _target(source: str, output: str | None) -> Path:
    """A sheet's model goes beside it, and any other into the current folder, never among a system's fonts."""
    from glifo.recognition.model import SUFFIX
    from glifo.teaching.progress import quietly
    from glifo.teaching.sources.sheets import read_sheet
    from glifo.teaching.transcripts import find_transcribed

    path = Path(source)
    is_folder = os.path.isdir(path)  # noqa: PTH112 (pathlib raises on odd names)
    pairs = [] if is_folder else find_transcribed(path)
    name = pairs[0].picture.stem if pairs else path.resolve().name if is_folder else _EXTENSIONS.sub("", path.name)
    default = f"{name or 'model'}{SUFFIX}"
    if output is None:
        return path.with_name(default) if pairs and read_sheet(pairs[0], quietly) else Path(default)
    if output.endswith(("/", os.sep)) or (os.path.isdir(output) and Path(output).name in ("", "..")):  # noqa: PTH112
        return Path(output, default)
    return Path(output if Path(output).suffix or os.path.isfile(output) else f"{output}{SUFFIX}")  # noqa: PTH113


def _saved(target: Path, fresh: bool) -> "Model | None":
    """The model to go on from. Whatever stands in the way is found before the training, not after it."""
    from glifo.recognition.model import is_model_file, load

    if not target.exists():
        return None
    if not (target.is_file() and is_model_file(target)):
        raise ModelError(f"{target}: is no glifo model, and is left as it is; choose another name with -o")
    return None if fresh else load(target)
