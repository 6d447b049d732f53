"""`glifo find`: where a text stands in a picture."""

import json
import re
import sys
from typing import TYPE_CHECKING

import click

from glifo.cli.read import parse_region, quick_start
from glifo.errors import NotFoundError, UsageError, printable

if TYPE_CHECKING:
    from glifo.blocks import Match


@click.command()
@click.argument("text")
@click.argument("picture")
@click.option("-E", "--regex", is_flag=True, help="TEXT is a regular expression.")
@click.option("-i", "--ignore-case", is_flag=True, help="Capitals and small letters are the same.")
@click.option("-m", "--model", default="print", metavar="MODEL", help="A model's path, or print (default) or digits.")
@click.option("--format", default="text", type=click.Choice(["text", "json"], False))
@click.option("--pages", metavar="1-3,7,10-", help="Only these pages of a PDF or TIFF.")
@click.option("--region", metavar="L,T,R,B", callback=parse_region, help="Only this part of the picture, in pixels.")
def find(
    text: str,
    picture: str,
    regex: bool,
    ignore_case: bool,
    model: str,
    format: str,
    pages: str | None,
    region: tuple[int, int, int, int] | None,
) -> None:
    """Print where TEXT stands in PICTURE, best first; - reads standard input.

    Each line has x, y, the box, the confidence, the page and the text, between tabs. The status is 9 if there is none.
    """
    with quick_start():
        import cv2

        from glifo.batch.workers import cores
        from glifo.cli.reading import piped
        from glifo.reading import read

    cv2.setNumThreads(cores())
    wanted = _wanted(text, regex, ignore_case)
    matches = read(piped().source if picture == "-" else picture, model, pages=pages, region=region).find(wanted)
    if format == "json":
        click.echo(json.dumps([match._asdict() for match in matches], ensure_ascii=False))
    else:
        sys.stdout.writelines(map(_line, matches))
    if not matches:
        raise NotFoundError(f"{'standard input' if picture == '-' else picture}: {text!r} was not found")


def _wanted(text: str, regex: bool, ignore_case: bool) -> str | re.Pattern[str]:
    if not text.strip():
        raise UsageError("nothing to find; give a text before the picture")
    if not (regex or ignore_case):
        return text
    try:
        return re.compile(text if regex else " +".join(map(re.escape, text.split())), re.IGNORECASE * ignore_case)
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"{text}: is no regular expression ({error})") from None


def _line(match: "Match") -> str:
    fields = (
        *match.centre,
        ",".join(map(str, match.box)),
        f"{match.confidence:.3f}",
        match.page,
        printable(match.text),
    )
    return "\t".join(map(str, fields)) + "\n"
