import contextlib
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pillow_heif
import psutil
import pytest
from readable import GLIFO, glifo_read, numbered, picture_of, run_read

import glifo
from glifo.batch import read_files, read_into

linux = pytest.mark.skipif(sys.platform != "linux", reason="signals forked workers")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def draw(root, *names):
    for number, name in enumerate(names):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        picture_of(numbered(number)).save(root / name, quality=95)


def outputs(folder):
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in sorted(folder.rglob("*.txt"))}


def expected(*names):
    return {name: f"{numbered(number)}\n" for number, name in enumerate(names)}


def archive(root, count):
    draw(root / "in", *(f"{number:03}.png" for number in range(count)))
    return expected(*(f"{number:03}.txt" for number in range(count)))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_outputs_mirror_the_tree_and_a_bad_file_stops_nothing(tmp_path):
    draw(tmp_path / "in", "a.png", "deep/er/v1.2.PNG", ".hidden/c.png")
    (tmp_path / "in/broken.png").write_text("no picture")
    (tmp_path / "in/notes.md").write_text("no picture")
    result = glifo_read("in", "in/a.png", "-o", "out")
    assert outputs(tmp_path / "out") == expected("a.txt", "deep/er/v1.2.txt")
    assert result.exit_code == 3
    assert "broken.png: not a picture" in result.stderr and "3 files: 2 read, 1 failed" in result.stderr


def test_a_folders_files_are_known_by_content_and_the_others_are_counted(tmp_path):
    (folder := tmp_path / "in").mkdir()
    names = {"a.jfif": "JPEG", "b": "PNG", "c.001": "TIFF", "d.dat": "PDF", "e": "BMP", "f": "PPM", "g": "WEBP"}
    names |= {"h": "GIF", "i": "JPEG2000", "j": "AVIF"}
    for number, (name, format) in enumerate(names.items()):
        picture_of(numbered(number)).save(folder / name, format)
    pillow_heif.from_pillow(picture_of(numbered(len(names)))).save(folder / "k", quality=95)
    for name, text in {"cars": "BMW and others", "empty": "", "plan": "P1 first", "tips.md": "A %PDF- file"}.items():
        (folder / name).write_text(text)
    result = glifo_read("in", "-o", "out/")
    assert (result.exit_code, outputs(tmp_path / "out")) == (0, expected(*(f"{stem}.txt" for stem in "abcdefghijk")))
    assert "passed over 4 files" in result.stderr


def test_two_inputs_never_share_an_output(tmp_path):
    draw(tmp_path, "x/p.png", "y/p.png", "y/p.jpg", "y/q.png")
    assert glifo_read("x/p.png", "y", "-o", "out/").exit_code == 0
    assert outputs(tmp_path / "out") == expected("x/p.txt", "y/p.png.txt", "y/p.jpg.txt", "q.txt")
    assert [glifo_read(name, "-o", "turns/").exit_code for name in ("x/p.png", "y/p.png")] == [0, 5]
    assert outputs(tmp_path / "turns") == expected("p.txt")


def test_a_second_run_redoes_only_what_is_outdated_and_keeps_edits(tmp_path):
    texts = archive(tmp_path, 6)
    (out := tmp_path / "out").mkdir()
    (out / "005.txt").write_text("a transcript")

    def statuses(**options):
        return [outcome.status for outcome in read_into(out, "in", jobs=1, **options)]

    assert statuses() == ["read"] * 5 + ["failed"]
    (out / "001.txt").unlink()
    (out / "002.txt").write_text("corrected")
    picture_of(numbered(9)).save("in/003.png")
    (out / "004.txt").write_text("")
    with (out / ".glifo-journal").open("a") as journal:
        journal.write('\n["half a li')
    assert statuses() == ["up to date", "read", "edited", "read", "read", "failed"]
    assert statuses(charset="ascii") == ["read", "read", "failed", "read", "read", "failed"]
    changes = {"003.txt": f"{numbered(9)}\n"}
    assert outputs(out) == texts | changes | {"002.txt": "corrected", "005.txt": "a transcript"}
    assert statuses(force=True) == ["read"] * 6
    assert outputs(out) == texts | changes


def test_strict_remembers_the_doubts_of_finished_files(tmp_path):
    archive(tmp_path, 1)
    first, second = (glifo_read("in", "-o", "out/", "--charset", "digits", "--strict") for _ in range(2))
    assert (first.exit_code, second.exit_code, "up to date" in second.stderr) == (7, 7, True)


def test_a_full_disk_damages_nothing(tmp_path, monkeypatch):
    texts = archive(tmp_path, 2)
    read_into("out", "in")
    picture_of(numbered(9)).save("in/000.png")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert glifo_read("in", "-o", "out/").exit_code == 5
    assert outputs(tmp_path / "out") == texts
    assert glifo_read("in", "-o", "out/").exit_code == 0
    assert outputs(tmp_path / "out")["000.txt"] == f"{numbered(9)}\n"


def test_any_executor_gives_the_same_results(tmp_path):
    archive(tmp_path, 3)
    first, *others = (picture_of(numbered(number)) for number in range(5))
    first.save("in/book.tif", save_all=True, append_images=others)
    alone = list(read_files("in", format="json", jobs=1))
    assert [page["text"] for page in json.loads(alone[-1].text)["pages"]] == list(map(numbered, range(5)))
    for executor in (ThreadPoolExecutor(3), ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))):
        with executor:
            assert list(read_files("in", glifo.load(), format="json", executor=executor)) == alone
    assert run_read("in", "--jobs", 3).stdout == glifo_read("in").stdout_bytes


def test_a_fault_in_one_file_is_reported_and_the_rest_go_on(tmp_path):
    texts = archive(tmp_path, 2)
    failed, read = read_files("in", check=lambda line: 1 / ("222" not in line))
    assert ("ZeroDivisionError" in str(failed.error), read.error, read.text) == (True, None, texts["001.txt"])


def start_batch(tmp_path, *arguments, until):
    batch = subprocess.Popen([*GLIFO, "read", "in", "-o", "out/", *arguments], stderr=subprocess.PIPE, text=True)
    wait_for(lambda: len(list(tmp_path.glob("out/*.txt"))) >= until or batch.poll() is not None)
    return batch


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@linux
def test_a_run_goes_on_after_it_is_killed_or_interrupted_or_loses_a_worker(tmp_path):
    texts = archive(tmp_path, 120)
    for until, blow, code in ((2, signal.SIGKILL, -9), (30, signal.SIGINT, 130)):
        batch = start_batch(tmp_path, "--jobs", "2", until=until)
        workers = psutil.Process(batch.pid).children()
        batch.send_signal(blow)
        assert "Traceback" not in batch.communicate(timeout=60)[1]
        assert (batch.returncode, len(workers)) == (code, 2)
        wait_for(lambda workers=workers: all(map(has_ended, workers)))
        assert outputs(tmp_path / "out").items() < texts.items()
    finished = {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/*.txt")}
    (tmp_path / "out/.glifo-0123.part").write_text("half a dra")
    batch = start_batch(tmp_path, "--jobs", "2", until=len(finished) + 2)
    psutil.Process(batch.pid).children()[0].kill()
    assert f"{len(finished)} up to date" in batch.communicate(timeout=60)[1]
    assert (batch.returncode, outputs(tmp_path / "out")) == (0, texts)
    assert all(path.stat().st_mtime_ns == written for path, written in finished.items())
    assert not list(tmp_path.glob("out/*.part"))


@contextlib.contextmanager
def dask_cluster(folder, size):
    """Its address, and the processes of its scheduler and workers. They do not find the pictures by their paths."""
    distributed = pytest.importorskip("distributed")
    folder.mkdir()
    with contextlib.ExitStack() as stack:

        def dask(*arguments):
            loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *loopback, "--scheduler-file", "scheduler.json"]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(size)]
        with distributed.Client(scheduler_file=folder / "scheduler.json", timeout=60) as client:
            client.wait_for_workers(size, timeout=60)
            address = client.scheduler.address
        yield address, scheduler, workers


def test_a_dask_cluster_that_loses_a_worker(tmp_path):
    texts = archive(tmp_path, 40)
    with dask_cluster(tmp_path / "elsewhere", 2) as (address, _, workers):
        batch = start_batch(tmp_path, "--scheduler", address, until=3)
        workers[0].kill()
        assert len(outputs(tmp_path / "out")) < len(texts)
        assert "40 read" in batch.communicate(timeout=120)[1]
    assert (batch.returncode, outputs(tmp_path / "out")) == (0, texts)


@linux
@pytest.mark.parametrize("blow", ["SIGKILL", "SIGTERM", "SIGSTOP"])
def test_a_lost_scheduler_is_one_line_and_the_run_goes_on(tmp_path, blow):
    texts = archive(tmp_path, 100)
    with dask_cluster(tmp_path / "elsewhere", 1) as (address, scheduler, _):
        batch = start_batch(tmp_path, "--scheduler", address, until=3)
        scheduler.send_signal(getattr(signal, blow))
        (line,) = [line for line in batch.communicate(timeout=60)[1].splitlines() if " of 100 files" not in line]
    assert (batch.returncode, line.startswith(f"glifo: {address}: the scheduler is gone")) == (1, True)
    finished = len(outputs(tmp_path / "out"))
    assert f"{finished} up to date" in glifo_read("in", "-o", "out/").stderr
    assert outputs(tmp_path / "out") == texts


def test_a_lost_scheduler_ends_a_programs_batch_and_blames_no_file(tmp_path):
    distributed = pytest.importorskip("distributed")
    archive(tmp_path, 100)
    with (
        dask_cluster(tmp_path / "elsewhere", 1) as (address, scheduler, _),
        distributed.Client(address, timeout=5) as client,
        pytest.raises(glifo.GlifoError, match="the workers are gone"),
    ):
        for result in read_files("in", executor=client.get_executor(pure=False)):
            assert result.error is None
            scheduler.kill()


def test_without_dask_the_error_names_the_extra(tmp_path, monkeypatch):
    archive(tmp_path, 1)
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = glifo_read("in", "--scheduler", "inproc://unused")
    assert (result.exit_code, 'pip install ".[cluster]"' in result.stderr) == (8, True)


def test_one_page_may_be_chosen_by_its_number(tmp_path):
    first, *others = (picture_of(numbered(number)) for number in range(3))
    first.save("book.tif", save_all=True, append_images=others)
    assert [result.text for result in read_files("book.tif", pages=2)] == [f"{numbered(1)}\n"]


def test_stating_a_default_leaves_outputs_up_to_date(tmp_path):
    picture_of().save(tmp_path / "a.png")
    read_into(tmp_path / "texts", tmp_path / "a.png")
    assert read_into(tmp_path / "texts", tmp_path / "a.png", line_numbers=True)[0].status == "up to date"
