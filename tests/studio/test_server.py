"""What the server refuses, and how the command fails."""

import http.client
import io
import os
import signal
import subprocess
import sys

import pytest
from PIL import Image

from glifo.errors import OutputError
from glifo.studio.folder import Folder, Journal


def upload(studio, name, content):
    return studio.client.post("/api/files", params={"name": name}, content=content)


def read(studio, key):
    while not (page := studio.client.get(f"/api/pages/{key}").json()):
        assert not any(entry["error"] for entry in studio.client.get("/api/state").json()["pages"])
    return page


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "example.com"},
        {"host": "localhost.example.com"},
        {"origin": "http://example.com"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_other_pages_are_refused(studio, picture, headers):
    upload(studio, "a.png", picture.read_bytes())
    assert studio.client.delete("/api/files", headers=headers).status_code == 403
    assert studio.client.get("/api/document", headers=headers).status_code == 403
    assert len(studio.client.get("/api/state").json()["pages"]) == 1


def test_an_upload_over_the_limit_or_of_no_stated_length_is_refused_unread(studio):
    connection = http.client.HTTPConnection("127.0.0.1", int(studio.port), timeout=30)
    connection.request("POST", "/api/files?name=a.png", headers={"content-length": str(1 << 30)})
    assert connection.getresponse().status == 413
    connection.close()
    assert upload(studio, "a.png", iter([b"abc"])).status_code == 411


def test_names_are_never_paths(studio, picture):
    assert upload(studio, "../../escaped.png", picture.read_bytes()).is_success
    assert not list(studio.folder.parent.rglob("escaped*"))
    assert "empty" in upload(studio, str(picture), b"").json()["error"]
    assert "no such model" in studio.client.put("/api/model", params={"name": "../journal"}).json()["error"]


def test_a_pdf_is_one_document_and_the_same_file_is_kept_once(studio, draw):
    pages, content = [draw(f"this is the {word} page\nof a short book") for word in ("first", "second")], io.BytesIO()
    pages[0].save(content, "PDF", save_all=True, append_images=pages[1:], quality=95)
    for _ in range(2):
        upload(studio, "book.pdf", content.getvalue())
    entries = studio.client.get("/api/state").json()["pages"]
    assert [entry["title"] for entry in entries] == ["book.pdf, page 1", "book.pdf, page 2"]
    for entry in reversed(entries):
        read(studio, entry["key"])
    assert [text.split()[3] for text in studio.client.get("/api/document").text.split("\f")] == ["first", "second"]
    studio.client.delete("/api/files", params={"digest": entries[0]["file"]})
    assert not list((studio.folder / "pictures").iterdir())


def test_a_blank_page_has_no_glyphs(studio):
    Image.new("L", (50, 50), 255).save(content := io.BytesIO(), "PNG")
    assert read(studio, upload(studio, "blank.png", content.getvalue()).json()["page"])["glyphs"] == []
    assert studio.client.get("/api/shapes").json()["rows"] == []


def test_a_model_file_can_be_added(studio):
    model = studio.client.get("/api/models/print").content
    assert "mine.bin: damaged" in studio.client.post("/api/models?name=mine.bin", content=model[:-9]).json()["error"]
    studio.client.post("/api/models?name=mine.bin", content=model).raise_for_status()
    assert studio.client.get("/api/state").json()["model"] == "mine-1"


def test_a_bad_font_is_called_by_its_own_name(studio):
    studio.client.post("/api/teaching/files", json={"broken.ttf": "AAAA"}).raise_for_status()
    while (run := studio.client.get("/api/state").json()["teaching"])["status"] == "running":
        pass
    assert run["status"] == "failed" and run["notes"][-1]["message"].startswith("broken.ttf: ")


@pytest.mark.parametrize(
    ("correction", "cause"),
    [({"text": "a\nb"}, "line ends"), ({"text": "a" * 9}, "at most"), ({"x": -5}, "no glyph"), ({"scope": 1}, "shape")],
)
def test_impossible_corrections_are_refused(studio, correction, cause):
    answer = studio.client.post("/api/corrections", json={"page": "a", "x": 0, "y": 0, "text": "a", **correction})
    assert answer.status_code == 400 and cause in answer.json()["error"]


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_stops_it_quietly(studio, picture):
    upload(studio, "a.png", picture.read_bytes())
    studio.process.send_signal(signal.SIGINT)
    assert studio.process.wait(60) == 0
    studio.kill()
    studio.start()


def test_two_studios_never_overwrite_each_other(tmp_path):
    first, second = Folder(tmp_path), Folder(tmp_path)
    first.save(Journal("digits"))
    with pytest.raises(OutputError, match="another studio"):
        second.save(Journal())
    assert Folder(tmp_path).load().model == "digits"


def test_a_taken_port_a_damaged_journal_and_a_missing_extra_get_one_line(studio, tmp_path):
    (tmp_path / "journal.bin").write_text("junk")
    no_extra = "sys.modules['uvicorn'] = None"
    for before, port, cause in [("", studio.port, "--port"), ("", "0", "journal.bin"), (no_extra, "0", "[studio]")]:
        code = f"import sys, glifo.cli\n{before}\nglifo.cli.main()"
        command = [sys.executable, "-c", code, "studio", "--no-browser", "--port", port, "--folder", tmp_path]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
        (line,) = result.stderr.splitlines()
        assert result.returncode and cause in line
