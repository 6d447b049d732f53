"""Real code and prose for drawn scenes to show."""

import re
import textwrap
import unicodedata
from pathlib import Path

from glifo.synthesis.randomness import Random
from tools.assets.packages import find

CODE = (
    ("python3-django", "*.py"),
    ("python3-django", "*.css"),
    ("python3-django", "*.html"),
    ("python3-django", "admin/js/*.js"),
    ("golang-1.19-src", "net/http/*.go"),
    ("golang-1.19-src", "runtime/*amd64.s"),
    ("golang-1.19-src", "*.bash"),
    ("golang-1.19-src", "cmd/**/*.json"),
    ("libc6-dev", "*.h"),
    ("node-lodash", "lodash/*.js"),
)
ENGLISH = (("fortunes", "fortunes/[ehlpsw]*[!t]"), ("perl-doc", "perl[fors]*.pod"))
FORTUNES = ("de", "es", "it", "pl", "cs", "ru")
LOCALES = ("bg ca cs da de el eo es et fi fr hr hu is it lt lv mk nl pl pt ro ru sk sl sr sv tr uk vi cy ").split()
# For their letters, or for how many write them.
FAVOURED = {"fr": 8, "es": 8, "pt": 8, "de": 6, "el": 8, "ru": 6, "uk": 3, "tr": 3, "ro": 2, "it": 2, "pl": 2}
CHARACTERS_A_SOURCE = 600_000


def open_corpus(rng: Random, size: int = CHARACTERS_A_SOURCE) -> dict[str, list[str]]:
    """About `size` characters from each source."""
    corpus = {
        name: [line for source in sources for line in _lines(find(*source), size, rng)]
        for name, sources in (("code", CODE), ("en", ENGLISH))
    }
    for locale in LOCALES:
        catalogues = "".join(path.read_text("utf-8") for path in find("python3-django", f"{locale}/*/django*.po"))
        messages = " ".join(re.findall(r'^msgstr\S* ((?:".*"\n)+)', catalogues, re.MULTILINE))
        lines = textwrap.wrap(
            re.sub(r'"\n"|%\(\w+\)\w|\{\w*\}|^"|\\n|\\|(?<= )"|"\n', "", re.sub(r'"[\w-]+: .*\\n"\n', "", messages))
        )
        if locale in FORTUNES:
            lines += _lines(find(f"fortunes-{locale}", "games/fortunes/**/*[!t8]"), min(size, CHARACTERS_A_SOURCE), rng)
        corpus |= {f"{locale}{copy}": lines for copy in range(FAVOURED.get(locale, 1))}
    return corpus


def _lines(paths: list[Path], size: int, rng: Random) -> list[str]:
    text = ""
    for path in rng.sample(paths, len(paths)):
        if len(text) < size:
            text += path.read_text("utf-8", "ignore")[: size // 10]
    text = re.sub(
        r"\b[BCFILS]<([^<>]*)>|^%\n|^=\w+ |\n(?=\n\n)", r"\1", unicodedata.normalize("NFC", text), flags=re.MULTILINE
    )
    return [line for line in text.expandtabs(4).splitlines() if line.isprintable()]
