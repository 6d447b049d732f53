"""PDF pages as pictures. A scan keeps its own pixels; any other page is drawn."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import cv2
import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from glifo.arrays import Pixels
from glifo.errors import InputError
from glifo.imaging.pixels import check_size, pixels_of_array

POINTS_PER_INCH = 72
DRAWING_DPI = 300
OVERHANG = 0.02  # a scan may stick out by this share of the page before the page counts as a crop of it
SLANT = 0.01  # a picture set more askew than this (in radians) is drawn as the page shows it
PAGES_PER_OPENING = 16  # PDFium keeps every stream that it has read until the document is closed

_PDFIUM = threading.Lock()  # PDFium allows one call at a time, even on different documents


@contextmanager
def open_pdf(file: BinaryIO, name: str) -> Iterator[tuple[int, Callable[[int], Pixels]]]:
    """The number of pages, and a function from a page's index to its pixels."""
    with _PDFIUM:
        document = _open(file, name)
        count = len(document)
    drawn = 0

    def pixels_of(index: int) -> Pixels:
        nonlocal document, drawn
        with _PDFIUM:
            if (drawn := drawn + 1) % PAGES_PER_OPENING == 0:
                document.close()
                document = _open(file, name)
            try:
                page = document[index]
                try:
                    return _page_pixels(page, f"{name}, page {index + 1}")
                finally:
                    page.close()
            except pdfium.PdfiumError as cause:
                raise InputError(f"{name}: page {index + 1} is damaged; leave it out with --pages") from cause

    try:
        yield count, pixels_of
    finally:
        with _PDFIUM:
            document.close()


def _open(file: BinaryIO, name: str) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(file)
    except pdfium.PdfiumError as cause:
        if cause.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(f"{name}: an encrypted PDF; save a copy without its password") from cause
        raise InputError(f"{name}: a broken or empty PDF; get a whole copy, or repair it") from cause


def _page_pixels(page: pdfium.PdfPage, name: str) -> Pixels:
    marks = [mark for mark in page.get_objects() if _shows(mark)]
    pictures = [mark for mark in marks if isinstance(mark, pdfium.PdfImage)]
    for picture in pictures:
        check_size(picture.get_px_size(), name)
    if len(marks) == len(pictures) == 1 and (scan := _own_pixels(pictures[0], page, name)) is not None:
        return scan
    scale = DRAWING_DPI / POINTS_PER_INCH
    if pictures and len(pictures) == len(marks):  # a scan in strips or layers
        scale = _pixels_per_point(max(pictures, key=lambda picture: math.prod(picture.get_px_size()))) or scale
    check_size([math.ceil(side * scale) for side in page.get_size()], name)
    return _copy(page.render(scale), name)


def _shows(mark: pdfium.PdfObject) -> bool:
    """Forms only hold other marks, and an earlier OCR run leaves invisible text."""
    if mark.type == raw.FPDF_PAGEOBJ_TEXT:
        return bool(raw.FPDFTextObj_GetTextRenderMode(mark) != raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    return bool(mark.type != raw.FPDF_PAGEOBJ_FORM)


def _placement(mark: pdfium.PdfObject) -> pdfium.PdfMatrix:
    """From the mark's unit square to the page."""
    matrix = mark.get_matrix()
    return matrix if mark.container is None else matrix.multiply(_placement(mark.container))


def _pixels_per_point(picture: pdfium.PdfImage) -> float:
    placement = _placement(picture)
    width = math.hypot(placement.a, placement.b)
    return float(picture.get_px_size()[0] / width) if width else 0


def _own_pixels(picture: pdfium.PdfImage, page: pdfium.PdfPage, name: str) -> Pixels | None:
    """The stored pixels, turned as the page shows them; None if they are not what the page shows."""
    placement = _placement(picture)
    corners, frame = np.reshape(placement.on_rect(0, 0, 1, 1), (2, 2)), np.reshape(page.get_bbox(), (2, 2))
    overhang = np.maximum(frame[0] - corners[0], corners[1] - frame[1]) / (frame[1] - frame[0])
    a, b, c, d, _, _ = placement.rotate(page.get_rotation()).get()
    sideways = abs(b) > abs(a)
    if overhang.max() > OVERHANG or min(abs(a), abs(b)) > SLANT * max(abs(a), abs(b)):
        return None
    pixels = _copy(picture.get_bitmap(), name)
    if pixels.min() == pixels.max():  # one colour, shaped by a mask
        return None
    # A picture's rows run down, and a page's y runs up.
    down, right = (-b, -c) if sideways else (d, a)
    pixels = pixels.swapaxes(0, 1) if sideways else pixels
    return np.ascontiguousarray(pixels[:: 1 if down > 0 else -1, :: 1 if right > 0 else -1])


def _copy(bitmap: pdfium.PdfBitmap, name: str) -> Pixels:
    """Out of PDFium's memory, so that the bitmap is freed while the lock is held."""
    array = np.atleast_3d(bitmap.to_numpy())
    return pixels_of_array(array.copy() if array.shape[2] == 1 else cv2.cvtColor(array, cv2.COLOR_BGR2RGB), name)
