"""The manual is held to the product: its examples run, its links lead somewhere, and its names exist."""

import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)

PUBLIC_NAMES = {
    "glifo": "Document GlifoError Model load read read_pages train",
    "glifo.batch": "Result read_files read_into",
    "glifo.document": "UNKNOWN Alternative Block Box Cell Document Glyph Line Match Page Repair Ruling Table Word",
    "glifo.errors": "GlifoError InputError MissingExtraError ModelError OutputError TrainingError UsageError",
    "glifo.estimators": "KernelPerceptron NetworkClassifier",
    "glifo.evaluation": "evaluate",
    "glifo.formats": "render",
    "glifo.imaging.opening": "open_picture",
    "glifo.kernel": "Gaussian Linear LinearPerceptron Perceptron Polynomial best_degree pairwise try_degrees",
    "glifo.nn": "Activation Add Convolution Dense Graph GraphTrainer Network Settings Trainer Upsample absolute_error "
    "cross_entropy ctc logistic squared_error",
    "glifo.nn.runtime": "Session",
    "glifo.ocrmypdf_plugin": "get_ocr_engine",
    "glifo.proofreading": "Correction Proofreader",
    "glifo.pytesseract": "Output TesseractError get_languages image_to_alto_xml image_to_boxes image_to_data "
    "image_to_osd image_to_pdf_or_hocr image_to_string run_and_get_multiple_output run_and_get_output",
    "glifo.recognition.decoding": "SURE",
    "glifo.teaching.progress": "Epoch Interrupted Step",
    "glifo.teaching.transcripts": "Page",
}


@pytest.mark.parametrize("module", PUBLIC_NAMES)
def test_the_public_names(module):
    assert [name for name in PUBLIC_NAMES[module].split() if not hasattr(import_module(module), name)] == []


@pytest.mark.parametrize("page", PAGES[2:], ids=lambda page: page.name)
def test_the_names_in_the_manual_exist(page):
    for name in re.findall(r"`(glifo(?:\.\w+)+)", page.read_text("utf-8")):
        assert resolve_name(name) is not None


def examples(page):
    """All but the one that needs a screen, which `test_finding` gives it."""
    blocks = FENCED.findall(page.read_text("utf-8"))
    return [code for language, code in blocks if language == "python" and "ImageGrab" not in code]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_python_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "page.py").write_text("\n".join(examples(page)), "utf-8")
    done = subprocess.run([sys.executable, "-W", "error::RuntimeWarning", "page.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCED.sub("", page.read_text("utf-8"))):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
