"""Lay uploaded files out in a folder, and name those of them that one would give to `glifo train`."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from glifo.errors import InputError, UsageError
from glifo.imaging.opening import SUFFIXES
from glifo.teaching.transcripts import find_transcribed

_PICTURES = SUFFIXES | {".tga", ".dds"}  # BMFont's pages may be these too
_UNSAFE = re.compile(r'[\\:*?"<>|\0-\x1f]|^\.*$')  # on some system, no plain name of a file
_LABELS = re.compile(r"labels?[-.]idx1", re.IGNORECASE)


def lay_out(files: Mapping[str, bytes], folder: Path) -> list[Path]:
    """Files keep their names, since a font or a set of glyphs finds its other files by name."""
    written = {}
    for name, content in _paired(files).items():
        path = folder.joinpath(*(_UNSAFE.sub("_", part) for part in name.split("/")))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except OSError as cause:
            raise InputError(f"{name}: cannot be copied ({cause.strerror}); rename it") from cause
        written[path] = content
    pairs = [pair for pair in find_transcribed(folder) if pair.picture.parent == folder]
    transcribed, transcripts = {pair.picture for pair in pairs}, {pair.transcript for pair in pairs}
    others = [content for path, content in written.items() if not _is_picture(path.name) and path not in transcripts]

    def is_source(path: Path) -> bool:
        if _is_picture(path.name) and path not in transcribed:  # a sheet of tiles, unless it belongs to something else
            return not pairs and not any(path.name.encode() in content for content in others)
        return path not in transcripts and not (_LABELS.search(path.name) and len(written) > 1)

    return list(filter(is_source, sorted(folder.iterdir())))


def family(name: str) -> str:
    """An installed family's name, which must not lead to a file: the browser names no paths."""
    is_file = any(path.name.casefold().partition(".")[0] == name.casefold() for path in Path().iterdir())
    if is_file or not re.fullmatch(r"\w[\w +-]*", name):
        raise UsageError(f"{name}: not the name of a font family; choose the font's file instead")
    return name


def _paired(files: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """A lone picture and a lone text belong together, whatever they are called, unless the text describes a font."""
    pictures, texts = list(filter(_is_picture, files)), [name for name in files if name.lower().endswith(".txt")]
    if (len(files), len(pictures), len(texts)) != (2, 1, 1) or pictures[0].encode() in files[texts[0]]:
        return files
    stem, suffix = re.sub(r"(?i)(\.gt)?\.txt$", "", texts[0]), PurePosixPath(pictures[0]).suffix
    return {texts[0]: files[texts[0]], stem + suffix: files[pictures[0]]}


def _is_picture(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _PICTURES
