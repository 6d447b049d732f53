import csv
import re
import tomllib
from pathlib import Path

import glifo
from tools import assets
from tools.assets import corpus
from tools.assets.browser import resources
from tools.assets.catalogue import CATALOGUE
from tools.rehearsal import LICENCES

ROOT = Path(__file__).parents[1]
NOTICE = (ROOT / "NOTICE").read_text("utf-8")
UNWRAPPED = re.sub(r"\n {4}", " ", NOTICE)
ROWS = list(csv.DictReader(CATALOGUE.read_text("utf-8").splitlines(), delimiter="\t"))


def families(rows):
    return {family for row in rows for family in row["families"].split(", ")}


def test_the_notice_credits_exactly_the_listed_fonts_under_their_licences():
    credits = [
        (family, licence)
        for licence, lines in re.findall(r"^\[(.+)\]\n((?:.+\n)+)", UNWRAPPED, re.MULTILINE)
        for names in re.findall(r"^(.+?): \S", lines, re.MULTILINE)
        for family in names.split(", ")
    ]
    assert sorted(family for family, _ in credits) == sorted(families(ROWS))
    for row in ROWS:
        credited = {each for family, licence in credits if family in families([row]) for each in licence.split(" and ")}
        assert credited == set(row["licence"].split(" and ")), row["families"]


def test_the_notice_names_the_fonts_that_are_held_out():
    [names] = re.findall(r"^Held out .*?: (.+)\.$", NOTICE, re.MULTILINE)
    held_out = set(names.split(", "))
    assert held_out == families(row for row in ROWS if row["use"] == "check")
    assert not held_out & families(row for row in ROWS if row["use"] != "check")


def test_the_notice_names_the_licences_that_the_rehearsal_may_show():
    [names] = re.findall(r"that are under (.+?) terms", UNWRAPPED)
    assert set(re.split(", | or ", names)) == set(LICENCES)


def test_the_notice_credits_exactly_the_packages_of_the_other_material():
    pictures = [*assets.ICON_FONTS, *assets.ICON_PICTURES, *assets.PHOTOS, *resources.ICON_SETS]
    sheets = [sheet for framework in resources.FRAMEWORKS.values() for sheet in framework]
    used = {package for package, _ in [*pictures, *sheets, *corpus.CODE, *corpus.ENGLISH]}
    credited = {name for names in re.findall(r"^  (\S.*?): \S", NOTICE, re.MULTILINE) for name in names.split(", ")}
    assert credited == used | {f"fortunes-{locale}" for locale in corpus.FORTUNES}


def test_the_notice_says_what_every_model_file_holds():
    listed = " ".join(re.findall(r"^\w+\.bin(?:, \w+\.bin)*$", NOTICE, re.MULTILINE)).replace(",", "").split()
    assert set(listed) == {path.name for path in (ROOT / "src/glifo/models").glob("*.bin")}


def test_the_notice_names_every_example_picture():
    paths = [*(ROOT / "examples").iterdir(), *(ROOT / "src/glifo/studio/static/examples").iterdir()]
    assert [path.name for path in paths if path.suffix in {".bmp", ".jpg", ".png"} and path.name not in NOTICE] == []


def test_the_package_declares_its_licences_and_its_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["license"] == "MIT AND CC-BY-SA-3.0"
    assert project["license-files"] == ["LICENSE", "NOTICE"]
    assert project["version"] == glifo.__version__
