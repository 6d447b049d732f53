import errno
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from teachable import EXAMPLES, QUIJOTE, copy_example, font_file, run, write_sheet

import glifo
from glifo.teaching.progress import Epoch, Interrupted

QUICK = ("--plain", "--epochs", 3)


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    return write_sheet(tmp_path, "abc")


def errors_of(result):
    return [float(error) for error in re.findall(r"^epoch \d+/\d+  error (\S+)$", result.stderr, re.MULTILINE)]


def assert_refused(result, exit_code, words):
    assert result.exit_code == exit_code and words in result.stderr.splitlines()[-1] and not result.stdout


@pytest.mark.parametrize("suffix", ["", ".png", ".txt"])
def test_the_stem_the_picture_or_the_text_writes_a_model_beside_them(sheet, suffix):
    result = run("train", f"{sheet}{suffix}", "--plain", "--epochs", 7)
    assert (result.exit_code, len(errors_of(result)), result.stdout) == (0, 7, "")
    assert glifo.load(sheet).characters == ("a", "b", "c")


@pytest.mark.parametrize(
    "text", ["3 10 20 0 1 2\na\nb\nc", "3 10 20\n0 1 2\n7\n8\n9", "Mine\n3 10 20\n0 1 2\na\nb\nSan José"]
)
def test_every_form_of_a_sheet_gets_its_model_beside_it(sheet, text):
    sheet.with_suffix(".txt").write_text(text, "utf-8")
    assert run("train", sheet, *QUICK).exit_code == 0 and sheet.with_suffix(".bin").exists()


def test_training_goes_on_from_the_file_unless_it_is_fresh(sheet):
    first, second, fresh = (run("train", sheet, *QUICK, *more) for more in ([], [], ["--fresh"]))
    assert "going on from" in second.stderr and errors_of(second)[0] < errors_of(first)[-1]
    assert "going on" not in fresh.stderr and errors_of(fresh) == errors_of(first)


@pytest.mark.parametrize(
    "options", [["--layers", "9"], ["--activations", "relu,relu,relu"], ["--classifier", "kernel"]]
)
def test_options_that_contradict_the_saved_network_leave_it_alone(sheet, options):
    shape = ["--layers", "8,6", "--activations", "tanh,relu,sigmoid"]
    run("train", sheet, *QUICK, *shape)
    before = sheet.with_suffix(".bin").read_bytes()
    assert_refused(run("train", sheet, *QUICK, *options), 2, "sheet.bin: the saved model")
    assert sheet.with_suffix(".bin").read_bytes() == before
    assert run("train", sheet, *QUICK, *shape).exit_code == 0
    assert "network 200-8-6-3 (tanh,relu,sigmoid)" in run("info", sheet).stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--epochs", "0"], "--epochs"),
        (["--learning-rate", "nan"], "--learning-rate"),
        (["--layers", "8,x"], "--layers"),
        (["--layers", "8", "--activations", "relu"], "needs 2 names"),
        (["--activations", "relu,swish"], "swish"),
        (["--degree", "7-1"], "--degree"),
        (["--degree", "2", "--kernel", "gaussian"], "--degree is for"),
        (["--classifier", "kernel", "--layers", "8"], "for a network"),
        (["--plot", "curve.doc"], "curve.doc"),
    ],
)
def test_bad_options(sheet, options, words):
    assert_refused(run("train", sheet, "--plain", *options), 2, words)


@pytest.mark.parametrize("fresh", [[], ["--fresh"]])
def test_a_file_that_is_no_model_is_never_overwritten(sheet, fresh):
    sheet.with_suffix(".bin").write_bytes(b"firmware")
    assert_refused(run("train", sheet, *QUICK, *fresh), 4, "sheet.bin: is no glifo model")
    assert sheet.with_suffix(".bin").read_bytes() == b"firmware"


@pytest.mark.parametrize(("suffix", "keep"), [(".png", None), (".png", 0), (".png", 60), (".txt", None), (".txt", 0)])
def test_a_missing_empty_or_truncated_half_of_a_sheet(sheet, suffix, keep):
    path = sheet.with_suffix(suffix)
    path.unlink() if keep is None else path.write_bytes(path.read_bytes()[:keep])
    result = run("train", sheet, "--plain")
    assert_refused(result, 3, "sheet.")
    assert len(result.stderr.splitlines()) == 1 and not sheet.with_suffix(".bin").exists()


def test_divergence_and_a_full_disk_leave_the_old_file_whole(sheet, monkeypatch):
    run("train", sheet, *QUICK)
    before = sorted((path, path.read_bytes()) for path in sheet.parent.glob("*.*"))
    wild = ["--plain", "--fresh", "--activations", "identity,identity", "--learning-rate", 50]
    assert_refused(run("train", sheet, *wild), 6, "sheet.bin: training diverged")

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert_refused(run("train", sheet, *QUICK), 5, "No space left")
    assert sorted((path, path.read_bytes()) for path in sheet.parent.glob("*.*")) == before


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_keeps_what_was_learnt(tmp_path):
    command = [sys.executable, "-m", "glifo", "train", copy_example(tmp_path), "--plain", "--epochs", "10000000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("epoch 100/"))
        process.send_signal(signal.SIGINT)
        assert "learnt so far" in process.stderr.read() and process.wait() == 130
    assert glifo.read(EXAMPLES / "page.bmp", tmp_path / "typeface").text == QUIJOTE


def test_two_runs_on_one_model_take_turns_and_both_lessons_are_kept(sheet):
    def start(source, epochs):
        command = [sys.executable, "-m", "glifo", "train", source, "-o", "both", "--plain", "--epochs", str(epochs)]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)

    with start(sheet, 10_000_000) as first:
        next(line for line in first.stderr if line.startswith("epoch 100/"))
        with start(write_sheet(sheet.parent, "xyz", name="other"), 3) as second:
            news = second.stderr.readline()
            first.send_signal(signal.SIGINT)
            first.communicate()
            second.communicate()
    assert ("waiting for another run" in news, second.returncode) == (True, 0)
    assert (glifo.load("both").characters, os.listdir()) == (tuple("abcxyz"), ["both.bin"])  # noqa: PTH208


def test_a_callback_can_stop_the_default_recipe(sheet):
    def stop(event):
        if isinstance(event, Epoch):
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as interrupt:
        glifo.train(sheet, progress=stop)
    assert interrupt.value.model.characters == ("a", "b", "c")


def test_a_fonts_model_is_written_here_and_not_beside_it(sheet):
    assert run("train", font_file("DejaVuSansMono.ttf"), "--charset", "01", "--epochs", 1).exit_code == 0
    assert os.listdir() == ["DejaVuSansMono.bin"]  # noqa: PTH208


def test_a_range_of_degrees_gives_a_table_and_a_plot(sheet):
    pytest.importorskip("matplotlib")
    result = run(
        "train", write_sheet(sheet.parent, "aaabbb", name="six"), "--plain", "--degree", "1-3", "--plot", "c.svg"
    )
    assert len(re.findall(r"^ +[123] .*%", result.stderr, re.MULTILINE)) == 3 and result.stderr.count("chosen") == 1
    assert "validation" in (sheet.parent / "here/c.svg").read_text("utf-8")


@pytest.mark.parametrize("name", ["curve.png", "curve.svg", "curve.pdf"])
def test_a_plot_replaces_an_earlier_plot_and_nothing_else(sheet, name):
    pytest.importorskip("matplotlib")
    assert [run("train", sheet, *QUICK, "--plot", name).exit_code for _ in range(2)] == [0, 0]
    picture = sheet.with_suffix(".png")
    before = picture.read_bytes()
    assert_refused(run("train", sheet, *QUICK, "--plot", picture), 5, "no plot of glifo's")
    assert picture.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="closes descriptors")
@pytest.mark.parametrize("closed", [(), (0, 1, 2)])
def test_a_log_that_nobody_reads_does_not_cost_the_model(sheet, closed):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    command = [sys.executable, "-m", "glifo", "train", sheet, *map(str, QUICK)]
    result = subprocess.run(command, stderr=writing_end, preexec_fn=lambda: list(map(os.close, closed)))
    os.close(writing_end)
    assert result.returncode == 0 and glifo.load(sheet).characters == ("a", "b", "c")


def test_info_describes_a_model(sheet):
    run("train", sheet, *QUICK, "-o", "mine")
    described = run("info", "mine").stdout
    assert all(part in described for part in ("format version 2", "10×20", "sheet: sheet.png", "a b c"))
    assert "format version 1" in run("info", Path(__file__).with_name("saved") / "network.bin").stdout
    assert "line network" in run("info").stdout
    assert_refused(run("info", "absent"), 4, "absent: no such model")


def test_a_start_of_another_kind_than_the_saved_model_is_refused(tmp_path):
    glifo.load("print").save(target := tmp_path / "mine.bin")
    done = run("train", write_sheet(tmp_path, "ab"), "-m", "digits", "-o", target)
    assert_refused(done, 2, "another kind of model")
