"""A real studio process, a real browser, and a picture whose shapes the tests can count."""

import re
import shutil
import subprocess
import sys

import httpx
import pytest
from PIL import Image, ImageDraw, ImageFont

TEXT = "the quick zebra ate a pizza\n  and dozed in the breeze\nwhile five boxers jumped"


@pytest.fixture(scope="session")
def font():
    try:
        return ImageFont.truetype("DejaVuSansMono.ttf", 20)
    except OSError:
        pytest.skip("needs DejaVu Sans Mono")


@pytest.fixture(scope="session")
def draw(font):
    def draw(text=TEXT, font=font, pitch=12):
        picture = Image.new("RGB", (36 * pitch, 160), "white")
        for row, line in enumerate(text.split("\n")):
            for column, character in enumerate(line):
                ImageDraw.Draw(picture).text((20 + pitch * column, 20 + 30 * row), character, "black", font)
        return picture

    return draw


@pytest.fixture
def picture(draw, tmp_path):
    draw().save(tmp_path / "zebra.png")
    return tmp_path / "zebra.png"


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


@pytest.fixture(scope="session")
def running_studio(tmp_path_factory):
    studio = Studio(tmp_path_factory.mktemp("studio"))
    yield studio
    studio.kill()


@pytest.fixture
def studio(running_studio):
    running_studio.client.delete("/api/files").raise_for_status()
    running_studio.client.put("/api/model?name=print").raise_for_status()
    return running_studio


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, studio):
    """The studio's page, which must neither throw nor ask any other server for anything."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith((studio.url, "blob:")) or faults.append(request.url))
        page.goto(studio.url)
        yield page
    assert not faults
