"""What the server refuses, and how the command fails."""

import http.client
import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

SAVED = Path(__file__).with_name("saved-by-0.1.0")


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
    (studio.folder / "outside.bin").write_bytes((SAVED / "models/mine-1.bin").read_bytes())
    assert "no such model" in studio.client.put("/api/model", params={"name": "../outside"}).json()["error"]


def test_the_same_file_is_kept_once_and_removed_files_can_be_deleted_for_good(studio, book):
    for _ in range(2):
        key = upload(studio, "book.pdf", book.read_bytes()).json()["page"]
    assert len(studio.client.get("/api/state").json()["pages"]) == 3
    edit = {"before": read(studio, key)["text"], "start": 0, "end": 0, "typed": "my password"}
    studio.client.put(f"/api/pages/{key}/runs/1", json=edit).raise_for_status()
    studio.client.delete("/api/files")
    assert len(list((studio.folder / "pictures").iterdir())) == 1
    studio.client.delete("/api/history")
    assert not list((studio.folder / "pictures").iterdir())
    assert not any(b"my password" in path.read_bytes() for path in studio.folder.glob("studio.*"))


def test_two_tabs_that_edit_one_page_both_keep_their_edits(studio, picture):
    key = upload(studio, "a.png", picture.read_bytes()).json()["page"]
    text = read(studio, key)["text"]
    edits = [("a", 4, 9, "sl"), ("b", 0, 0, "See: "), ("a", 4, 9, "slow"), ("a", 4, 9, "slow"), ("c", 0, 0, "x")]
    for run, start, end, typed in edits:
        edit = {"before": text, "start": start, "end": end, "typed": typed}
        studio.client.put(f"/api/pages/{key}/runs/{run}", json=edit).raise_for_status()
    assert read(studio, key)["text"] == "See: x" + text.replace("quick", "slow")


def test_a_run_of_typing_goes_on_after_another_step(studio, picture):
    key = upload(studio, "a.png", picture.read_bytes()).json()["page"]
    text = read(studio, key)["text"]
    for typed in "the ", "the end of ":
        studio.client.put(f"/api/pages/{key}/runs/1", json={"before": text, "start": 0, "end": 0, "typed": typed})
        studio.client.put(f"/api/pages/{key}/place?place=0")
    assert read(studio, key)["text"] == "the end of " + text


def typed(studio, key, run, before, start, text):
    edit = {"before": before, "start": start, "end": start, "typed": text}
    studio.client.put(f"/api/pages/{key}/runs/{run}", json=edit).raise_for_status()
    return read(studio, key)["text"]


def test_a_run_that_is_sent_again_or_grows_leaves_later_typing_beside_it(studio, picture):
    key = upload(studio, "a.png", picture.read_bytes()).json()["page"]
    text = read(studio, key)["text"]
    first = typed(studio, key, 1, text, len(text), " one")
    both = typed(studio, key, 2, first, len(first), "\nlater work")
    assert typed(studio, key, 1, text, len(text), " one") == both
    assert typed(studio, key, 1, text, len(text), " one two").replace(" two", "") == both


def test_redo_does_not_bring_back_what_was_erased_within_a_run(studio, picture):
    key = upload(studio, "a.png", picture.read_bytes()).json()["page"]
    text = read(studio, key)["text"]
    typed(studio, key, 1, text, 0, "x")
    assert typed(studio, key, 1, text, 0, "") == text
    assert not studio.client.get("/api/state").json()["redo"]


def test_a_stale_tile_renames_nothing(studio, picture):
    key = upload(studio, "a.png", picture.read_bytes()).json()["page"]
    text = read(studio, key)["text"]
    assert "read again" in studio.client.put(f"/api/pages/{key}/glyphs/0?text=x&shape=-1").json()["error"]
    assert read(studio, key)["text"] == text


def test_a_blank_page_has_no_text(studio):
    Image.new("L", (50, 50), 255).save(content := io.BytesIO(), "PNG")
    assert read(studio, upload(studio, "blank.png", content.getvalue()).json()["page"])["text"] == ""
    assert studio.client.get("/api/shapes").json()["rows"] == []


def test_a_model_file_can_be_added(studio):
    model = studio.client.get("/api/models/print").content
    assert "mine.bin: damaged" in studio.client.post("/api/models?name=mine.bin", content=model[:-9]).json()["error"]
    studio.client.post("/api/models?name=mine.bin", content=model).raise_for_status()
    assert studio.client.get("/api/state").json()["model"] == "mine"


@pytest.mark.parametrize(("old", "new"), [("mine", "../up"), ("mine", "Print"), ("mine", "con"), ("print", "other")])
def test_a_model_cannot_get_a_name_that_is_a_path_or_taken(studio, old, new):
    studio.client.post("/api/models?name=mine.bin", content=(SAVED / "models/mine-1.bin").read_bytes())
    assert studio.client.put(f"/api/models/{old}", params={"to": new}).status_code == 400
    assert studio.client.get("/api/state").json()["models"] == ["print", "digits", "mine"]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [({"end": 4}, "within"), ({"typed": "a" * 100_000}, "at most"), ({}, "no longer in the document")],
)
def test_impossible_edits_are_refused(studio, edit, cause):
    answer = studio.client.put("/api/pages/a/runs/1", json={"before": "abc", "start": 0, "end": 1, "typed": "", **edit})
    assert answer.status_code == 400 and cause in answer.json()["error"]


@pytest.mark.parametrize(("options", "field"), [({"layers": ["abc"]}, "“Layers”"), ({"epochs": 0}, "“Epochs”")])
def test_a_wrong_option_is_called_by_its_field(studio, options, field):
    assert studio.client.post("/api/teaching/pages", json={"options": options}).json()["error"].startswith(field)


def test_a_font_family_is_never_a_path(studio, font):
    answer = studio.client.post("/api/teaching/files", params={"family": font.path}, json={"wishes": {}, "files": {}})
    assert "not the name of a font family" in answer.json()["error"]


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_stops_it_quietly(studio, picture):
    upload(studio, "a.png", picture.read_bytes())
    studio.process.send_signal(signal.SIGINT)
    assert studio.process.wait(60) == 0
    studio.kill()


@pytest.mark.parametrize("cause", ["--port", "another studio", "journal.bin", "studio.sqlite", "[studio]"])
def test_what_keeps_it_from_starting_gets_one_line(studio, tmp_path, cause):
    if "." in cause:
        (tmp_path / cause).write_text("junk" * 100)
    port, folder = studio.port if cause == "--port" else "0", studio.folder if cause == "another studio" else tmp_path
    code = "import sys, glifo.cli\n" + "sys.modules['uvicorn'] = None\n" * (cause == "[studio]") + "glifo.cli.main()"
    command = [sys.executable, "-c", code, "studio", "--no-browser", "--port", port, "--folder", folder]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    (line,) = result.stderr.splitlines()
    assert result.returncode and cause in line
