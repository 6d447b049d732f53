"""A real studio process, a real browser, and a picture whose shapes the tests can count."""

import re
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import httpx
import pytest
from PIL import Image, ImageDraw, ImageFont
from studio.using import OTHER, TEXT, with_doubts

from glifo.proofreading import Proof
from glifo.proofreading.shapes import Shapes
from glifo.studio.workspace.archive import Archive


@pytest.fixture(scope="session")
def font():
    try:
        return ImageFont.truetype("DejaVuSansMono.ttf", 20)
    except OSError:
        pytest.skip("needs DejaVu Sans Mono")


@pytest.fixture(scope="session")
def draw(font):
    def draw(text=TEXT, pitch=12):
        picture = Image.new("RGB", ((max(map(len, text.split("\n"))) + 9) * pitch, 190), "white")
        for row, line in enumerate(text.split("\n")):
            for column, character in enumerate(line):
                ImageDraw.Draw(picture).text((20 + pitch * column, 20 + 30 * row), character, "black", font)
        return picture

    return draw


@pytest.fixture
def picture(draw, tmp_path):
    draw().save(tmp_path / "zebra.png")
    return tmp_path / "zebra.png"


@pytest.fixture
def pictures(picture, draw, tmp_path):
    draw(OTHER).save(tmp_path / "zz.png")
    return [picture, tmp_path / "zz.png"]


@pytest.fixture
def book(draw, tmp_path):
    pages = [draw(f"this is the {word} page\nof a short book") for word in ("first", "second", "third")]
    pages[0].save(tmp_path / "book.pdf", save_all=True, append_images=pages[1:], quality=95)
    return tmp_path / "book.pdf"


class Studio:
    def __init__(self, folder):
        self.folder, self.port = folder, 0
        self.start()

    def start(self):
        options = ["--no-browser", "--port", str(self.port), "--folder", self.folder]
        self.process = subprocess.Popen([sys.executable, "-m", "glifo", "studio", *options], stderr=subprocess.PIPE)
        self.url, self.port = re.search(
            r"(http://127\.0\.0\.1:(\d+))", self.process.stderr.readline().decode()
        ).groups()
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def kill(self):
        self.client.close()
        self.process.kill()
        assert b"Traceback" not in self.process.communicate()[1]

    def restart(self):
        self.kill()
        self.start()

    def doubt(self, characters):
        """Restart as if the model had doubted these characters and no others."""
        self.kill()
        with closing(Archive(self.folder / "studio.sqlite")) as archive:
            contents = archive.load(shapes := Shapes())
            for key, proof in contents.proofs.items():
                reading = replace(proof.reading, page=with_doubts(proof.reading.page, characters))
                contents.entries |= contents.with_proofs({key: Proof.of(reading)})
            archive.save(contents, shapes)
        self.start()


@pytest.fixture(scope="session")
def running_studio(tmp_path_factory):
    studio = Studio(tmp_path_factory.mktemp("studio"))
    yield studio
    if studio.process.poll() is None:
        studio.kill()


@pytest.fixture
def studio(running_studio):
    if running_studio.process.poll() is not None:
        running_studio.start()
    for path in ("files", "history", *(f"models/{model.stem}" for model in running_studio.folder.glob("models/*"))):
        running_studio.client.delete(f"/api/{path}").raise_for_status()
    return running_studio


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    flags = ["--disable-gpu", "--disable-gpu-rasterization"]  # emulating one takes longer
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=flags) as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser):
    """One for a file's tests, since a new one takes longer than most of them."""
    return browser.new_context(permissions=["clipboard-read", "clipboard-write"], reduced_motion="reduce").new_page()


@pytest.fixture
def page(tab, studio):
    """The studio's page, 1280 pixels wide, which must neither throw nor ask any other server for anything."""
    faults = []
    watchers = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: request.url.startswith((studio.url, "blob:")) or faults.append(request.url),
    }
    for event, watcher in watchers.items():
        tab.on(event, watcher)
    tab.set_default_timeout(60_000)
    tab.goto(studio.url)
    yield tab
    tab.unroute_all()
    tab.goto(f"{studio.url}/icon.svg")  # leaving the origin would cost a new process
    tab.evaluate("localStorage.clear(), sessionStorage.clear()")
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert not faults
