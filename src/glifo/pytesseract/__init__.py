"""A stand-in for the pytesseract package: `from glifo import pytesseract`.

The functions have pytesseract's arguments and give results of its shapes. `nice` cannot change a result, and is unused.
"""

import csv
import io
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from PIL import Image

from glifo.document import Document
from glifo.errors import GlifoError
from glifo.files import MEGABYTE, read_text
from glifo.formats import render
from glifo.imaging.opening import Source
from glifo.pytesseract.config import Config, TesseractError
from glifo.pytesseract.languages import languages_of
from glifo.pytesseract.outputs import as_boxes, as_osd
from glifo.pytesseract.segmentation import segmented
from glifo.reading import read_pages

__all__ = [
    "Output",
    "TesseractError",
    "TesseractNotFoundError",
    "get_languages",
    "get_tesseract_version",
    "image_to_alto_xml",
    "image_to_boxes",
    "image_to_data",
    "image_to_osd",
    "image_to_pdf_or_hocr",
    "image_to_string",
    "run_and_get_multiple_output",
    "run_and_get_output",
]

# Many programs set `pytesseract.pytesseract.tesseract_cmd`. No program is run, so it has no effect.
pytesseract = sys.modules[__name__]
tesseract_cmd = "tesseract"

MAX_IMAGE_LIST_BYTES = 16 * MEGABYTE

_WRITERS: dict[str, Callable[[Document, str], str]] = {
    "txt": lambda document, name: render(document),
    "box": lambda document, name: as_boxes(document),
    "osd": lambda document, name: as_osd(document),
    "tsv": lambda document, name: render(document, "tsv", name),
    "hocr": lambda document, name: render(document, "hocr", name),
    "xml": lambda document, name: render(document, "alto", name),
}
_OSD_FIELDS = {
    "page_num": int,
    "orientation": int,
    "rotate": int,
    "orientation_conf": float,
    "script": str,
    "script_conf": float,
}


class Output:
    BYTES = "bytes"
    DATAFRAME = "data.frame"
    DICT = "dict"
    STRING = "string"


class TesseractNotFoundError(OSError):
    """Never raised. It is here for programs that catch it."""


def image_to_string(
    image: Source,
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
) -> Any:
    return _as(output_type, run_and_get_output(image, "txt", lang, config, nice, timeout), lambda text: {"text": text})


def image_to_data(
    image: Source,
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
    pandas_config: dict[str, Any] | None = None,
) -> Any:
    table = run_and_get_output(image, "tsv", lang, config, nice, timeout)
    if output_type != Output.DATAFRAME:
        return _as(output_type, table, lambda text: _columns(text, "\t", "text"))
    try:
        import pandas
    except ImportError:
        raise TesseractError(1, "Output.DATAFRAME needs pandas: run pip install pandas") from None
    return pandas.read_csv(io.StringIO(table), **{"sep": "\t", "quoting": csv.QUOTE_NONE, **(pandas_config or {})})


def image_to_boxes(
    image: Source,
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
) -> Any:
    boxes = run_and_get_output(image, "box", lang, config, nice, timeout)
    return _as(output_type, boxes, lambda text: _columns(f"char left bottom right top page\n{text}", " ", "char"))


def image_to_osd(
    image: Source,
    lang: str | None = "osd",
    config: str = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
) -> Any:
    def fields(text: str) -> dict[str, Any]:
        values = (line.partition(": ")[2] for line in text.splitlines()[-len(_OSD_FIELDS) :])
        return {key: kind(value) for (key, kind), value in zip(_OSD_FIELDS.items(), values, strict=True)}

    return _as(output_type, run_and_get_output(image, "osd", lang, config, nice, timeout), fields)


def image_to_alto_xml(
    image: Source, lang: str | None = None, config: str = "", nice: int = 0, timeout: float = 0
) -> bytes:
    return _run(image, ["xml"], lang, config, timeout)[0].encode()


def image_to_pdf_or_hocr(
    image: Source, lang: str | None = None, config: str = "", nice: int = 0, extension: str = "pdf", timeout: float = 0
) -> bytes:
    if extension not in ("pdf", "hocr"):
        raise ValueError(f"the extension is pdf or hocr, not {extension}")
    return _run(image, [extension], lang, config, timeout)[0].encode()


def run_and_get_output(
    image: Source,
    extension: str = "",
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    timeout: float = 0,
    return_bytes: bool = False,
) -> Any:
    (text,) = _run(image, [extension], lang, config, timeout)
    return text.encode() if return_bytes else text


def run_and_get_multiple_output(
    image: Source,
    extensions: list[str],
    lang: str | None = None,
    nice: int = 0,
    timeout: float = 0,
    return_bytes: bool = False,
) -> list[Any]:
    texts = zip(extensions, _run(image, extensions, lang, "", timeout), strict=True)
    return [text.encode() if return_bytes or extension == "hocr" else text for extension, text in texts]


def get_languages(config: str = "") -> list[str]:
    """Those whose letters the model knows."""
    return sorted([*languages_of(Config.of(None, config).model.alphabet), "osd"])


def get_tesseract_version() -> NoReturn:
    raise TesseractError(1, "glifo runs no Tesseract; its own version is glifo.__version__")


def _run(image: Source, extensions: list[str], lang: str | None, config: str, timeout: float) -> list[str]:
    if not isinstance(image, str | os.PathLike | Image.Image | np.ndarray):
        raise TypeError(f"an image is a path, a PIL image or a NumPy array, not {type(image).__name__}")
    if "pdf" in extensions:
        raise TesseractError(1, "glifo writes no PDF here; pass extension='hocr', or use its plug-in for OCRmyPDF")
    if unknown := set(extensions) - _WRITERS.keys():
        raise TesseractError(1, f"no output has the extension {min(unknown)!r}; choose from {', '.join(_WRITERS)}")
    settings = Config.of(lang, config)
    if settings.mode == 0 and extensions != ["osd"]:
        raise TesseractError(1, "--psm 0 finds only the orientation; call image_to_osd")
    if timeout:
        pool = ThreadPoolExecutor(1)
        reading = pool.submit(_read, image, settings)
        pool.shutdown(wait=False)
        try:
            document = reading.result(timeout)
        except TimeoutError:
            raise RuntimeError("Tesseract process timeout") from None  # programs compare these words
    else:
        document = _read(image, settings)
    name = os.fspath(image) if isinstance(image, str | os.PathLike) else ""
    return [_WRITERS[extension](document, name) for extension in extensions]


def _read(image: Source, settings: Config) -> Document:
    try:
        sources: list[Source] = [image]
        if isinstance(image, str | os.PathLike) and Path(image).suffix.lower() == ".txt":  # a list of pictures
            sources = list(filter(None, map(str.strip, read_text(image, MAX_IMAGE_LIST_BYTES).splitlines())))
        pages = (page for source in sources for page in read_pages(source, settings.model, charset=settings.charset))
        return Document(tuple(segmented(page, number, settings) for number, page in enumerate(pages, 1)))
    except GlifoError as error:
        raise TesseractError(error.exit_code, str(error)) from error


def _as(output_type: str, text: str, as_dict: Callable[[str], dict[str, Any]]) -> Any:
    if output_type == Output.DICT:
        return as_dict(text)
    if output_type not in (Output.STRING, Output.BYTES):
        raise ValueError(f"this function has no output type {output_type!r}; choose STRING, BYTES or DICT")
    return text.encode() if output_type == Output.BYTES else text


def _columns(table: str, separator: str, textual: str) -> dict[str, Any]:
    """A list for each heading. All but the `textual` column hold whole numbers, also the confidences."""
    columns = zip(*(line.split(separator) for line in table.split("\n") if line), strict=True)
    return {name: cells if name == textual else [int(float(cell)) for cell in cells] for name, *cells in columns}
