"""The work outlives whatever else happens, a new version of glifo included."""

import gc
import io
import re
import shutil
import socket
import tempfile
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pytest
import uvicorn
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from readable import picture_of
from studio.using import OTHER, TEXT

from glifo import storage
from glifo.errors import InputError
from glifo.studio.app import make_app
from glifo.studio.teaching import Teacher
from glifo.studio.workspace import Workspace

SAVED = Path(__file__).with_name("saved-by-0.1.0")
AS_SAVED = [
    "The quick жebra ate a piжжa!\n    and slept in the wind\nwhile five boxers jumped",
    "  doжen laжy liжards\nst on the warm stones",
    "the priжe was a bronжe\nkettle with no handle",
]
"""What the studio of 0.1.0 showed when it wrote that folder."""


@contextmanager
def serving(folder):
    """A studio in this process, which restarts far sooner than the command."""
    with socket.create_server(("127.0.0.1", 0)) as listener, closing(Workspace(folder)) as workspace:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app, address = make_app(workspace, Teacher(workspace)), f"http://127.0.0.1:{listener.getsockname()[1]}/api/"
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        hooks = {"response": [httpx.Response.raise_for_status]}
        try:
            with httpx.Client(base_url=address, event_hooks=hooks, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def texts_of(client):
    """Once all pages are read."""
    while due := [page["key"] for page in client.get("state").json()["pages"] if page["due"]]:
        client.get(f"pages/{due[0]}")
    return {
        page["key"]: client.get(f"pages/{page['key']}").json()["text"] for page in client.get("state").json()["pages"]
    }


def test_every_page_has_the_text_that_the_user_last_saw(draw, tmp_path):
    files = []
    for text in TEXT, OTHER, "the prize was a bronze\nkettle with no handle":
        draw(text).save(content := io.BytesIO(), "PNG")
        files.append(content.getvalue())
    numbers, has_pages = st.integers(0, 999), precondition(lambda self: self.seen)

    class Session(RuleBasedStateMachine):
        """It knows only plain strings: the text of each page, which pages it typed on, and their history."""

        def __init__(self):
            super().__init__()
            self.folder, self.runs = Path(tempfile.mkdtemp(dir=tmp_path)), 0
            self.seen, self.typed_on, self.past, self.future = {}, set(), [], []
            self.start()
            self.add(0)
            self.add(1)

        def start(self):
            self.server = serving(self.folder)
            self.client = self.server.__enter__()

        def teardown(self):
            self.server.__exit__(None, None, None)

        def key(self, number):
            return list(self.seen)[number % len(self.seen)]

        def step(self, seen, typed_on=()):
            self.past, self.future = [*self.past, (self.seen, self.typed_on)], []
            self.seen, self.typed_on = seen, (self.typed_on | set(typed_on)) & set(seen)

        @rule(number=numbers)
        def add(self, number):
            key = self.client.post("files?name=a.png", content=files[number % len(files)]).json()["page"]
            if key not in self.seen:
                self.step(self.seen | {key: texts_of(self.client)[key]})

        @has_pages
        @rule(number=numbers, start=numbers, length=st.integers(0, 9), typed=st.text("zé😀 \n", min_size=1, max_size=4))
        def type(self, number, start, length, typed):
            before = self.seen[key := self.key(number)]
            start %= len(before) + 1
            end, self.runs = min(start + length, len(before)), self.runs + 1
            edit = {"before": before, "start": start, "end": end, "typed": typed}
            self.client.put(f"pages/{key}/runs/{self.runs}", json=edit)
            self.step(self.seen | {key: before[:start] + typed + before[end:]}, [key])

        @has_pages
        @rule(number=numbers, start=numbers)
        def change_alike(self, number, start):
            self.type(number, start, 1, "ж")
            if offer := self.client.get(f"pages/{self.key(number)}").json()["offer"]:
                assert self.client.post(f"pages/{self.key(number)}/alike").json()["changed"] == offer["count"]
                texts = texts_of(self.client)
                assert "".join(texts.values()).count("ж") == "".join(self.seen.values()).count("ж") + offer["count"]
                for key, before in self.seen.items():  # nothing else has changed
                    assert re.fullmatch(
                        "".join(".*?" if each == "ж" else re.escape(each) for each in texts[key]), before, re.S
                    )
                self.step(texts)

        @has_pages
        @rule(number=numbers)
        def remove(self, number):
            self.client.request("DELETE", "pages", json=[gone := self.key(number)])
            self.step({key: text for key, text in self.seen.items() if key != gone})

        @has_pages
        @rule(number=numbers)
        def move_to_the_top(self, number):
            self.client.put(f"pages/{self.key(number)}/place?place=0")
            self.step({self.key(number): ""} | self.seen)

        @rule()
        def start_over(self):
            self.client.delete("files")
            self.step({})

        @rule(name=st.sampled_from(["print", "digits"]), every_mark=st.booleans())
        def change_model(self, name, every_mark):
            self.client.put("model", params={"name": name, "every_mark": every_mark})
            read = texts_of(self.client)
            self.step({key: text if key in self.typed_on else read[key] for key, text in self.seen.items()})

        @rule(back=st.booleans())
        def undo(self, back):
            source, target = (self.past, self.future) if back else (self.future, self.past)
            if source:
                self.client.post("history", params={"back": back})
                target.append((self.seen, self.typed_on))
                self.seen, self.typed_on = source.pop()

        @rule()
        def restart(self):
            self.teardown()
            self.start()

        @invariant()
        def has_what_was_seen(self):
            assert list(texts_of(self.client).items()) == list(self.seen.items())

    options = settings(derandomize=True, deadline=None, max_examples=5, stateful_step_count=25)
    run_state_machine_as_test(Session, settings=options)


def test_named_glyphs_stay_where_another_model_finds_no_glyph(pictures, tmp_path):
    with serving(tmp_path / "work") as client:
        first, second = (client.post("files?name=a.png", content=each.read_bytes()).json()["page"] for each in pictures)
        texts_of(client)
        client.put(f"pages/{first}/glyphs/8", params={"text": "ж"})
        client.put("model?name=digits")
        client.post(f"pages/{second}/reading")
        assert [text.count("ж") for text in texts_of(client).values()] == [5, 3]


@pytest.fixture
def old_folder(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "old")


def test_a_folder_of_0_1_0_opens_with_its_pages_corrections_and_models(old_folder):
    with serving(old_folder) as client:
        assert list(texts_of(client).values()) == AS_SAVED
        state = client.get("state").json()
        assert [page["title"] for page in state["pages"]] == ["zebra.png", "book.tif, page 1", "book.tif, page 2"]
        assert state["models"] == ["print", "digits", "mine-1"]
        client.request("DELETE", "pages", json=[state["pages"][0]["key"]])
    with serving(old_folder) as client:
        assert list(texts_of(client).values()) == AS_SAVED[1:]


def test_an_old_correction_is_kept_where_today_s_reader_finds_no_ink(old_folder):
    journal = storage.load(old_folder / "journal.bin", "studio journal", dict)
    key = journal["corrections"][0]["page"]
    for x, y, text, scope in [(330, 92, "?", "shape"), (200, 4, "4.", "line"), (400, 62, " ", "shape")]:
        journal["corrections"].append({"page": key, "x": x, "y": y, "text": text, "scope": scope})
    storage.save(old_folder / "journal.bin", "studio journal", journal)
    with serving(old_folder) as client:
        assert texts_of(client)[key] == f"4.\n{AS_SAVED[0]}?"


def test_undoing_a_name_reaches_the_pages_that_were_read_after_it(tmp_path):
    def add(text):
        picture_of(text).save(content := io.BytesIO(), "PNG")
        return workspace.add("a.png", content.getvalue())

    def texts():
        with workspace.lock:
            workspace.lock.wait_for(lambda: not any(map(workspace.is_due, workspace.contents.entries)))
            return [proof.text for proof in workspace.contents.proofs.values()]

    with closing(Workspace(tmp_path)) as workspace:
        first = add("zebra and pizza")
        texts()
        with workspace.lock:  # so that the second page is still due
            add("a dozen lizards")
            workspace.name(first, 0, False, "#")
        assert texts() == ["#ebra and pi##a", "a do#en li#ards"]
        workspace.undo()
        assert texts() == ["zebra and pizza", "a dozen lizards"]


def test_an_old_folder_that_lacks_a_corrected_picture_is_left_as_it_is(tmp_path):
    shutil.copytree(SAVED, tmp_path / "old", ignore=shutil.ignore_patterns("pictures"))
    with pytest.raises(InputError, match="is damaged or gone"):
        Workspace(tmp_path / "old")
    gc.collect()  # which closes its database
    shutil.copytree(SAVED / "pictures", tmp_path / "old/pictures", dirs_exist_ok=True)
    with closing(Workspace(tmp_path / "old")) as workspace:
        assert any("жebra" in proof.text for proof in workspace.contents.proofs.values())
