"""Outline fonts, from a file or by the name of an installed family."""

import io
import os
import re
import sys
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import freetype

from glifo.errors import InputError
from glifo.files import MEGABYTE, read_bytes
from glifo.synthesis.faces import INSTANCE, OutlineFace
from glifo.teaching.sources.typefaces import Typeface, digest

MAX_FONT_BYTES = 128 * MEGABYTE  # the largest CJK collections
MAX_MEMBERS = 256  # of a collection
MAX_STYLES = 24  # nine weights and their italics, with some to spare
SIGNATURES = (b"\0\1\0\0", b"true", b"OTTO", b"ttcf", b"wOFF", b"wOF2")
FONT_SUFFIXES = frozenset({".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2"})
_REGULAR = re.compile("regular|book|roman|normal|")
_EVERYDAY = re.compile("(regular|book|roman|normal|bold)?(italic|oblique)?")


class _FontFile(NamedTuple):
    path: Path
    place: int
    """As `OutlineFace` counts."""
    family: str
    style: str


def read_font(path: Path) -> Typeface:
    """A font file. Of a collection, the family of its first font."""
    content = read_bytes(path, MAX_FONT_BYTES)
    members = list(_members(path, io.BytesIO(content)))
    places = [member.place for member in _everyday([m for m in members if m.family == members[0].family])]
    faces = tuple(OutlineFace(str(path), content, place) for place in places or [0])
    return Typeface(str(path), "font", digest(content), faces)


def find_family(name: str) -> Typeface:
    """An installed family with its bold and italic, or one of its styles, as in "Hack Bold"."""
    paths = sorted(
        path for folder in font_folders() for path in folder.rglob("*") if path.suffix.lower() in FONT_SUFFIXES
    )
    installed = [member for path in paths for member in _members(path, str(path))]
    chosen = _everyday([member for member in installed if _fold(member.family) == _fold(name)])
    chosen = chosen or [member for member in installed if _fold(member.family + member.style) == _fold(name)][:1]
    if not chosen:
        near = get_close_matches(name, sorted({member.family for member in installed}), 3)
        advice = f"did you mean {' or '.join(map(repr, near))}?" if near else "check the path or the name"
        raise InputError(f"{name}: no such file, and no installed font family of that name; {advice}")
    contents = [read_bytes(member.path, MAX_FONT_BYTES) for member in chosen]
    faces = tuple(OutlineFace(name, content, m.place) for m, content in zip(chosen, contents, strict=True))
    return Typeface(name, "font", digest(*contents), faces)


def font_folders() -> list[Path]:
    home = Path.home()
    if sys.platform == "win32":
        local = Path(os.environ.get("LOCALAPPDATA", home), "Microsoft", "Windows")
        return [local / "Fonts", Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts")]
    if sys.platform == "darwin":
        return [home / "Library/Fonts", Path("/Library/Fonts"), Path("/System/Library/Fonts")]
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    own = os.environ.get("XDG_DATA_HOME") or home / ".local/share"
    return [home / ".fonts", *(Path(folder, "fonts") for folder in (own, *shared))]


def _members(path: Path, source: str | io.BytesIO) -> Iterator[_FontFile]:
    """The fonts of a file, and the named styles of a variable one; none where it is broken."""
    try:
        for place in range(min(freetype.Face(source).num_faces, MAX_MEMBERS)):
            face = _open(source, place)
            family, styles = _name(face.family_name), min(face.style_flags // INSTANCE, MAX_MEMBERS)
            if not styles:
                yield _FontFile(path, place, family, _name(face.style_name))
            for index in range(place + INSTANCE, (styles + 1) * INSTANCE, INSTANCE):
                yield _FontFile(path, index, family, _name(_open(source, index).style_name))
    except (freetype.FT_Exception, OSError):
        return


def _open(source: str | io.BytesIO, index: int) -> freetype.Face:
    if isinstance(source, io.BytesIO):
        source.seek(0)
    return freetype.Face(source, index)


def _name(name: bytes | None) -> str:
    return (name or b"").decode(errors="replace")


def _everyday(family: list[_FontFile]) -> list[_FontFile]:
    """The regular, then the bold, the italics and a variable font's named styles, once each; or else the first."""
    wanted = [member for member in family if member.place >= INSTANCE or _EVERYDAY.fullmatch(_fold(member.style))]
    styles = {_fold(member.style): member for member in reversed(wanted)}
    order = sorted(styles, key=lambda style: (not _REGULAR.fullmatch(style), not _EVERYDAY.fullmatch(style), style))
    return [styles[style] for style in order[:MAX_STYLES]] or family[:1]


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())
