"""The fonts, icons and style sheets of the pages."""

import csv
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from glifo.synthesis.faces import OutlineFace
from glifo.synthesis.randomness import Random
from tools.alphabet import CHARACTERS
from tools.assets.catalogue import CATALOGUE
from tools.assets.packages import find

FRAMEWORKS = {
    "native": (),
    "bevelled": (),
    "pico": (("@picocss/pico", "pico.min.css"),),
    "material": (("@materializecss/materialize", "dist/css/materialize.min.css"),),
    "primer": (
        ("@primer/primitives", "dist/css/primitives.css"),
        ("@primer/primitives", "dist/css/functional/themes/light.css"),
        ("@primer/primitives", "dist/css/functional/themes/dark.css"),
        ("@primer/css", "dist/primer.css"),
    ),
}
REFUSED = ("fonts-courier-prime", "fonts-naver-d2coding")  # files that Chromium rejects, and a collection
ICON_SETS = (("@primer/octicons", "build/svg/*-16.svg"), ("@tabler/icons", "icons/outline/*.svg"))
# The sets have thousands of icons with lettering, so the names that have none are listed.
UNLETTERED = re.compile(
    r"(alert|apps|archive|beaker|bell|book|bookmark|briefcase|broadcast|browser|bug|bulb|calendar|camera|chart-bar"
    r"|chart-pie|clipboard|clock|cloud|columns|comment|copy|cpu|credit-card|database|device-desktop|device-mobile"
    r"|download|edit|eye|file|file-directory|files|filter|flag|flame|folder|gear|gift|git-branch|git-commit|git-merge"
    r"|git-pull-request|globe|graph|heart|history|home|image|inbox|key|layout-grid|link|location|lock|mail|map-pin"
    r"|menu-2|message|moon|package|paperclip|pencil|people|person|photo|pin|player-play|plug|printer|refresh|repo"
    r"|rocket|search|send|server|settings|share|shield|shopping-cart|stack|star|sun|sync|table|tag|three-bars|tools"
    r"|trash|upload|user|users|wifi|world|zap|chevron-(down|right))(-fill)?"
)


@dataclass(frozen=True)
class Typeface:
    rules: str
    regular: OutlineFace
    characters: frozenset[str]
    """Those of the alphabet that every style has, so that no fallback font is drawn."""


def typeface(use: str, rng: Random) -> Typeface:
    """A family of the catalogue, which CSS then knows by the name of its use. Chromium makes up missing styles."""
    rows = _rows(use)
    [row] = rng.choices(rows, [float(each["share"]) for each in rows])
    styles: dict[tuple[str, str], Path] = {}
    for path in (path for pattern in row["files"].split() for path in _files(row["package"], pattern)):
        weight = "bold" if re.search(r"(?i)bold|[67]00|b[dx]\.| B\.|-b-", path.name) else "normal"
        slant = "italic" if re.search(r"(?i)italic|oblique| I\.", path.name) else "normal"
        styles.setdefault((weight, slant), path)
    faces = [_face(path, row["without"] or "") for path in styles.values()]
    rules = "".join(
        f'@font-face {{ font-family: {use}; font-weight: {weight}; font-style: {slant}; src: url("{path.as_uri()}") }}'
        for (weight, slant), path in styles.items()
    )
    return Typeface(rules, faces[0], frozenset(text for text in CHARACTERS if all(face.has(text) for face in faces)))


def links(framework: str) -> str:
    return "".join(f'<link rel=stylesheet href="{_files(*sheet)[0].as_uri()}">' for sheet in FRAMEWORKS[framework])


@cache
def icons(package: str, pattern: str) -> dict[str, str]:
    """The markup of each, by name."""
    named = {path.stem.removesuffix("-16"): path for path in find(package, pattern)}
    return {name: path.read_text("utf-8").strip() for name, path in named.items() if UNLETTERED.fullmatch(name)}


@cache
def _rows(use: str) -> list[dict[str, str]]:
    with CATALOGUE.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [row for row in rows if row["use"] == use and row["package"] not in REFUSED]


@cache
def _face(path: Path, without: str) -> OutlineFace:
    return OutlineFace(path.name, path.read_bytes(), without=without)


_files = cache(find)
