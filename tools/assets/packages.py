"""Debian and npm packages, unpacked into a cache. Nothing is installed, and none of their scripts is run."""

import subprocess
import tempfile
from pathlib import Path

from glifo.errors import InputError

CACHE = Path.home() / ".cache/glifo/packages"


def find(package: str, pattern: str) -> list[Path]:
    """The package's files that match. A name that starts with @ is npm's."""
    folder = CACHE / package
    if not folder.exists():
        _fetch(package, folder)
    if paths := [path for path in sorted(folder.rglob(pattern)) if path.is_file() and not path.is_symlink()]:
        return paths
    raise InputError(f"{folder}: has no {pattern}; if the package has changed, correct the pattern")


def _fetch(package: str, folder: Path) -> None:
    is_npm = package.startswith("@")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        download = ["npm", "pack", "--silent", "--ignore-scripts"] if is_npm else ["apt-get", "download", "-qq"]
        subprocess.run([*download, package], cwd=scratch, check=True)
        [archive] = Path(scratch).iterdir()
        (content := Path(scratch, "content")).mkdir()
        subprocess.run(
            ["tar", "-xf", archive, "-C", content] if is_npm else ["dpkg-deb", "-x", archive, content], check=True
        )
        content.rename(folder)
