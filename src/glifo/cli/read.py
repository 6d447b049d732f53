"""`glifo read`: its options. What it does with them is in `reading`, which `--help` need not import."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

_FORMATS = ("text", "json", "tsv", "hocr", "alto", "csv", "markdown")
_THREAD_SETTINGS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@contextmanager
def quick_start() -> Iterator[None]:
    """Around the imports of a command that reads."""
    # glifo shares out the cores itself, so the libraries must not start threads too. They look only as they load.
    os.environ.update(dict.fromkeys((*_THREAD_SETTINGS, "OPENCV_FOR_THREADS_NUM"), "1"))
    # What imports make is never garbage, and collecting it as they load costs a tenth of a short read.
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def parse_region(context: click.Context, parameter: click.Parameter, value: str | None) -> tuple[int, ...] | None:
    try:
        return None if value is None else tuple(int(side) for side in value.replace(",", " ").split())
    except ValueError:
        raise click.BadParameter("write four whole numbers, as in 10,20,300,80.") from None


@click.command()
@click.argument("images", nargs=-1, metavar="IMAGE...")
@click.option("-m", "--model", default="print", metavar="MODEL", help="A model's path, or print (default) or digits.")
@click.option("-o", "--output", metavar="FILE|DIR/", help="Write one file, or a file for each input into a folder.")
@click.option("--format", default="text", type=click.Choice(_FORMATS, False))
@click.option("--force", is_flag=True, help="Replace outputs that hold something else.")
@click.option("--paste", is_flag=True, help="Read the picture on the clipboard.")
@click.option("--files-from", metavar="LIST", help="Read the files that LIST names, one a line; - for standard input.")
@click.option("--pages", metavar="1-3,7,10-", help="Only these pages of a PDF or TIFF.")
@click.option("--region", metavar="L,T,R,B", callback=parse_region, help="Only this part of the picture, in pixels.")
@click.option("--line-numbers/--no-line-numbers", default=True, help="Keep (default) or drop a column that counts up.")
@click.option("--charset", metavar="CHARS", help="Characters, ranges and names joined by +: digits+.,-")
@click.option("--pattern", metavar="REGEX", help="A regular expression that each line must match.")
@click.option("--check", type=click.Choice(["mrz"], False), help="Repair passport zones by their check digits.")
@click.option("--strict", is_flag=True, help="Exit with status 7 where any doubt remains.")
@click.option("--proof", metavar="FILE.png", help="Draw the reading over the picture.")
@click.option("-j", "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Pages at once; default: every core.")
@click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster that has this scheduler.")
def read(**arguments: Any) -> None:
    """Print the text of pictures, PDFs and folders of them; - reads standard input."""
    with quick_start():
        from glifo.cli.reading import Request, run

    run(Request(**arguments))
