"""Model files. Those in saved/ were written by format version 1, and every release must go on reading them."""

import copy
import io
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from teachable import tiled, write_sheet

import glifo
from glifo import storage
from glifo.calibration import fit_temperature
from glifo.errors import ModelError
from glifo.recognition.lesson import Lesson
from glifo.teaching.recipes.rehearsal import PATH, rehearsal

SAVED = Path(__file__).with_name("saved")
WINDOWS = np.random.default_rng(0).integers(0, 256, (40, 20, 10), np.uint8)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return glifo.train(write_sheet(tmp_path_factory.mktemp("sheet"), "abc"), plain=True, layers=(8,))


@pytest.fixture(scope="module")
def state(model):
    model.save(file := io.BytesIO())
    return storage.load(io.BytesIO(file.getvalue()), "model", dict)


def reloaded(state):
    storage.save(file := io.BytesIO(), "model", state)
    return glifo.load(io.BytesIO(file.getvalue()))


def leaves(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from leaves(node[key])


@pytest.mark.parametrize("name", ["network", "kernel", "plain-network", "plain-kernel"])
def test_saved_models_of_print_still_read_and_learn(tmp_path, name):
    assert glifo.read(tiled("0110 10"), SAVED / name).text == "0110 10"
    taught = glifo.train(write_sheet(tmp_path, "7"), start=SAVED / name, epochs=1)
    assert taught.characters == ("0", "1", "7")
    assert [lesson.key for lesson in taught.lessons[:-1]] == [lesson.key for lesson in glifo.load(SAVED / name).lessons]


def scanned(text):
    """At a size that no tiling fits, so that the glyphs must be located."""
    picture = np.pad(tiled(text), 20, constant_values=255)
    return cv2.resize(picture, None, fx=1.7, fy=1.7, interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("name", ["network", "kernel", "plain-network", "plain-kernel"])
@pytest.mark.parametrize("text", ["0110 10 001\n1011 00 110\n0100 11 010", "0000000 0000"], ids=["block", "zeros"])
def test_saved_models_of_print_read_located_glyphs(name, text):
    assert glifo.read(scanned(text), SAVED / name).text == text


def test_a_saved_model_keeps_its_own_names_for_shapes_that_the_line_network_knows():
    saved, swap = glifo.load(SAVED / "network"), {"0": "1", "1": "0"}
    lessons = tuple(replace(each, texts=tuple(swap.get(text, text) for text in each.texts)) for each in saved.lessons)
    swapped = replace(saved, alphabet=tuple(swap.get(text, text) for text in saved.alphabet), lessons=lessons, tiles=())
    assert glifo.read(scanned("0110 10 001"), swapped).text == "1001 01 110"


@pytest.mark.parametrize("name", ["glyphs-network", "glyphs-kernel"])
def test_saved_models_of_single_glyphs_still_read(name):
    saved = glifo.load(SAVED / name)
    (lesson,) = saved.lessons
    assert tuple(saved.alphabet[best] for best in saved.scores(lesson.windows).argmax(axis=1)) == lesson.texts


def test_a_model_scores_the_same_from_a_file_a_pickle_and_many_threads(model, tmp_path):
    model.save(tmp_path / "m.bin")
    scores = model.scores(WINDOWS)
    copies = [glifo.load(tmp_path / "m"), glifo.load(str(tmp_path / "m.bin")), pickle.loads(pickle.dumps(model))]
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(scores, each) for each in pool.map(lambda m: m.scores(WINDOWS), copies * 8))
    assert np.exp(scores).sum(axis=1) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    "change",
    [
        {"alphabet": ["a", "b", "\ufffd"]},
        {"alphabet": ["a", "a", "c", "\ufffd"]},
        {"temperature": 0},
        {"features": "wavelets"},
        {"geometry": {"width": 11, "height": 20}},
        {"alphabet": ["a", "b", "c", "d", "\ufffd"]},
    ],
    ids=str,
)
def test_parts_that_do_not_fit_each_other_are_refused(state, change):
    with pytest.raises(ModelError, match="damaged"):
        reloaded(state | change)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.data(), st.sampled_from([None, -1, 0, 1e300, float("nan"), "", "x", [], {}, [[]], True, np.zeros((1, 1, 1))]))
def test_any_header_reads_a_picture_or_is_a_model_error(state, data, value):
    changed = copy.deepcopy(state)
    places = list(leaves(changed))
    node, key = places[data.draw(st.integers(0, len(places) - 1))]
    node[key] = value
    try:
        model = reloaded(changed)
    except ModelError:
        return
    assert len(glifo.read(tiled("cab"), model).pages) == 1


def test_the_temperature_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (4000, 5))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    assert fit_temperature(7 * logits, labels) == pytest.approx(7, rel=0.06)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    glifo.train(write_sheet(tmp_path_factory.mktemp("tuned"), "abc"), epochs=2).save(file := io.BytesIO())
    return storage.load(io.BytesIO(file.getvalue()), "model", dict)


def test_a_tuned_model_learns_on_from_its_file(tuned, tmp_path):
    model = glifo.train(write_sheet(tmp_path, "7"), start=reloaded(tuned), epochs=2)
    assert model.characters == ("7", "a", "b", "c") and model.lessons[0].shown == set("abc")


@pytest.mark.parametrize("part", ["pixels", "texts", "centres", "traits", "unsure", "ends"])
def test_strips_whose_parts_do_not_fit_are_refused(tuned, part):
    (lesson,) = tuned["lessons"]
    strips = lesson["strips"] | {part: lesson["strips"][part][:-1]}
    with pytest.raises(ModelError, match="damaged"):
        reloaded(tuned | {"lessons": [lesson | {"strips": strips}]})


def test_the_rehearsal_is_small_and_shows_the_built_in_characters():
    shown = Lesson("", "built-in", strips=rehearsal()).shown
    assert all("─" <= text <= "▟" for text in set(glifo.load().characters) - shown)
    assert PATH.stat().st_size < 2.5e6
