"""OCR that you teach."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glifo.document import Document
    from glifo.errors import GlifoError
    from glifo.reading import read, read_pages
    from glifo.recognition.model import Model, load
    from glifo.teaching.training import train

__all__ = ["Document", "GlifoError", "Model", "load", "read", "read_pages", "train"]
__version__ = "0.2.0"

# Names load on first use, so that `glifo.nn` costs no OpenCV and `glifo.read` no font tools.
_HOMES = {
    "Document": "document",
    "GlifoError": "errors",
    "Model": "recognition.model",
    "load": "recognition.model",
    "read": "reading",
    "read_pages": "reading",
    "train": "teaching.training",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'glifo' has no attribute {name!r}")
    return getattr(import_module(f"glifo.{_HOMES[name]}"), name)
