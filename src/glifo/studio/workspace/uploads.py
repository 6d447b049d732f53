"""The pictures that the user added. Each is kept under its digest, never under a name from the browser."""

import hashlib
import io
from collections.abc import Iterable
from pathlib import Path

from glifo.errors import InputError
from glifo.files import write_atomically
from glifo.imaging.opening import Picture, open_picture, page_numbers
from glifo.studio.workspace.contents import PageSource


class NamedBytes(io.BytesIO):
    """An upload, which the library's messages then call by the user's name for it."""

    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(content)
        self.name = name


def leaves_of(name: str, content: bytes) -> list[PageSource]:
    """The pages of a picture or a PDF. A damaged one is refused."""
    numbers, digest = page_numbers(NamedBytes(name, content)), hashlib.sha256(content).hexdigest()[:20]
    open_picture(NamedBytes(name, content))
    return [PageSource(digest, name, number, len(numbers)) for number in numbers]


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def keep(self, digest: str, content: bytes) -> None:
        write_atomically(self._folder / digest, content)

    def delete(self, digests: Iterable[str]) -> None:
        for digest in digests:
            (self._folder / digest).unlink(missing_ok=True)

    def picture(self, leaf: PageSource) -> Picture:
        if not (path := self._folder / leaf.digest).exists():
            raise InputError(f"{leaf.name}: its copy is missing from the studio's folder; add the file again")
        try:
            picture = open_picture(path, leaf.number)
        except InputError as cause:
            raise InputError(str(cause).replace(str(path), leaf.title)) from cause
        if not leaf.region:
            return picture
        left, top, right, bottom = leaf.region
        return Picture(picture.pixels[top:bottom, left:right], leaf.number)
