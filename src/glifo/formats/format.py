"""What a format is: a frame around pages that are written one by one, perhaps on different machines."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from glifo.blocks import UNKNOWN
from glifo.document import Page

# XML cannot hold most control codes at all, and turns the others into spaces unless they are escaped.
_XML_ESCAPES = (
    dict.fromkeys([*range(0x20), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF], UNKNOWN)
    | {ord(character): f"&#{ord(character)};" for character in "\t\n\r'"}
    | {ord("<"): "&lt;", ord(">"): "&gt;", ord("&"): "&amp;", ord('"'): "&quot;"}
)


@dataclass(frozen=True)
class Format:
    suffix: str
    page: Callable[[Page, str, int], str]
    """From a page, the name of its file, and a number that no other page of the output has."""
    head: Callable[[str], str] = lambda name: ""
    between: str = ""
    tail: str = ""
    keeps_empty_pages: bool = True
    """Whether a page that gives nothing is still parted from the others by `between`."""

    def join(self, pages: Iterable[str], name: str) -> Iterator[str]:
        """The pieces of a whole output, as its pages come. With no pages there are none."""
        started = written = False
        for page in pages:
            counts = bool(page) or self.keeps_empty_pages
            yield ("" if started else self.head(name)) + self.between * (written and counts) + page
            started, written = True, written or counts
        if started:
            yield self.tail


def escape_xml(text: str) -> str:
    """Fit for an element's content and for an attribute's value."""
    return text.translate(_XML_ESCAPES)
