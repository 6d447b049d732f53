"""A folder for each class, named by its label, with a picture for each glyph."""

from pathlib import Path

import cv2
import numpy as np

from glifo.arrays import Pixels
from glifo.errors import InputError
from glifo.imaging.colour import to_grey
from glifo.imaging.opening import is_picture, open_picture
from glifo.recognition.windows.isolating import DIGIT_WINDOW, isolate
from glifo.teaching.glyph_sets.glyph_set import LARGEST_SIDE, GlyphSet, checked_label

PAPER_NOISE = 0.2  # of the strongest ink; a photo's or JPEG's noise must not count as part of the glyph


def class_folders(path: Path) -> dict[Path, list[Path]]:
    """Each subfolder that has pictures, with those."""
    folders = {folder: _shown(folder) for folder in _shown(path) if folder.is_dir()}
    pictures = {folder: list(filter(is_picture, files)) for folder, files in folders.items()}
    return {folder: files for folder, files in pictures.items() if files}


def read_folders(path: Path) -> GlyphSet:
    folders = class_folders(path)
    if not folders:
        raise InputError(f"{path}: has no folders of pictures; make a folder for each class, named by its label")
    files = [file for files in folders.values() for file in files]
    inks = [_ink(to_grey(open_picture(file).pixels)) for file in files]
    if len({ink.shape for ink in inks}) > 1:
        inks = [isolate(ink, DIGIT_WINDOW) for ink in inks]
    texts = tuple(checked_label(file.parent.name, str(file.parent)) for file in files)
    return GlyphSet(path, np.stack(inks), texts, tuple(file.relative_to(path).as_posix() for file in files))


def _shown(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))
    except OSError as cause:
        raise InputError(f"{folder}: {cause.strerror}; check the path") from cause


def _ink(grey: Pixels) -> Pixels:
    paper = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    contrast = grey - np.float32(paper)
    contrast *= 1 if contrast.max() > -contrast.min() else -1
    noise = PAPER_NOISE * contrast.max() if paper not in (0, 255) or max(grey.shape) > LARGEST_SIDE else 0
    ink = cv2.convertScaleAbs(np.maximum(contrast - noise, 0), alpha=255 / max(float(contrast.max() - noise), 1))
    return isolate(ink, DIGIT_WINDOW) if max(ink.shape) > LARGEST_SIDE else ink
