"""From a file to a document: open each page, run the `pipeline` on it, and decode."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, TypedDict, Unpack

from glifo.blocks import Box
from glifo.document import Document, Page
from glifo.errors import InputError, UsageError
from glifo.files import StrPath
from glifo.imaging.opening import Pages, Picture, Source, name_of, open_pages
from glifo.pipeline import observe
from glifo.recognition.decoding import decode_page
from glifo.recognition.decoding.line_numbers import without_line_numbers
from glifo.recognition.model import Model, load
from glifo.records import record

if TYPE_CHECKING:
    from glifo.constraints import Constraints
    from glifo.constraints.checks import Check


class Options(TypedDict, total=False):
    region: tuple[int, int, int, int] | None
    """Left, top, right and bottom of the part to read. Boxes stay in the whole picture's coordinates."""
    charset: str | None
    """The characters that the text may hold: "0-9A-F", or a name such as "base64"."""
    pattern: str | None
    """A regular expression that each line must match in full."""
    check: "Check | str | None"
    """A function that tells whether a line's text is right, or "mrz". Lines that fail it are repaired."""
    line_numbers: bool
    """False drops a first column that counts up."""


def read(
    source: Source, model: Model | StrPath = "print", *, pages: Pages = None, **options: Unpack[Options]
) -> Document:
    """Read a path, a file's bytes, an open file, a PIL image or an array (grey, RGB or RGBA).

    `model` is a Model, a path or a built-in name. `pages` chooses pages of a PDF or TIFF: "1-3,7" or [1, 2, 3, 7].
    """
    reopenable = None if hasattr(source, "read") else source
    return Document(tuple(read_pages(source, model, pages=pages, **options)), reopenable)


def read_pages(
    source: Source, model: Model | StrPath = "print", *, pages: Pages = None, **options: Unpack[Options]
) -> Iterator[Page]:
    """As `read`, but a page at a time, so that a file of any length takes the memory of one page."""
    reader = Reader.of(model, **options)
    return (reader.read(picture, name_of(source)) for picture in open_pages(source, pages))


@record
class Reader:
    """A model and options that were checked once, for any number of pictures."""

    model: Model
    region: Box | None
    constraints: "Constraints | None"
    line_numbers: bool

    @classmethod
    def of(cls, model: Model | StrPath, **options: Unpack[Options]) -> "Reader":
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"read has no option {min(unknown)!r}")
        region, model, constraints = _region(options.get("region")), load(model), None
        known = options.get("charset"), options.get("pattern"), options.get("check")
        if known != (None, None, None):
            from glifo.constraints import Constraints  # most reads have none, and start faster

            constraints = Constraints.of(*known)
            constraints.allowed(model.alphabet)
        return cls(model, region, constraints, options.get("line_numbers", True))

    def read(self, picture: Picture, name: str) -> Page:
        height, width = picture.pixels.shape[:2]
        left, top, right, bottom = self.region or (0, 0, width, height)
        if left >= width or top >= height:
            raise InputError(f"{name}: the region lies outside the picture, which has {width} x {height} pixels")
        allowed = self.constraints.allowed(self.model.alphabet) if self.constraints else None
        seen = observe(picture.pixels[top:bottom, left:right], self.model, allowed)
        blocks = (replace(each, boxes=each.boxes + (left, top) * 2) if self.region else each for each in seen.blocks)
        if not self.line_numbers:
            blocks = (without_line_numbers(block) for block in blocks)
        decoded, left_out = decode_page(blocks, self.constraints)
        unread = (Box(box.left + left, box.top + top, box.right + left, box.bottom + top) for box in seen.unread)
        return Page(picture.number, width, height, decoded, (*unread, *left_out))


def _region(sides: tuple[int, int, int, int] | None) -> Box | None:
    if sides is None:
        return None
    whole = () if isinstance(sides, str) else tuple(map(int, sides))
    if len(whole) != len(Box._fields) or not (0 <= whole[0] < whole[2] and 0 <= whole[1] < whole[3]):
        raise UsageError("a region is left,top,right,bottom in pixels, with right past left and bottom below top")
    return Box(*whole)
