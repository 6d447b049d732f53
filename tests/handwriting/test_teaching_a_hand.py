"""Adapting the digits model, and building it."""

import pytest
from pen import Paper
from PIL import Image
from teachable import EXAMPLES, run

import glifo
from glifo.files import MEGABYTE
from glifo.recognition.model import model_path_of
from glifo.synthesis.assets import Assets
from tools import digits as recipe

HAND = {"7": "11 80, 79", "4": "30 06, 66; 44 49; 60 90", "X": "11 88; 81 18", "€": "81 40 14 38 88; 04 64; 06 66"}


def write_pages(folder, texts):
    for seed, text in enumerate(texts):
        Image.fromarray(Paper(seed=seed).write(text, scripts=HAND).photo()).save(folder / f"{seed}.png")
        (folder / f"{seed}.gt.txt").write_text(text, "utf-8")


def test_a_few_pictures_teach_a_hand_and_new_symbols(tmp_path):
    write_pages(tmp_path, ["1743X7804€", "27X4€69547", "€405X73127"])
    picture = Paper(seed=9).write("74X1208€", scripts=HAND).photo()
    assert glifo.read(picture, "digits").text != "74X1208€"
    assert run("train", tmp_path, "-m", "digits", "-o", tmp_path / "mine.bin").exit_code == 0
    assert glifo.read(picture, tmp_path / "mine.bin").text == "74X1208€"
    assert glifo.read(Paper().write("2035689").photo(), tmp_path / "mine.bin").text == "2035689"


def test_the_example_reads_exactly():
    assert run("read", "-m", "digits", EXAMPLES / "numbers.jpg").stdout == (EXAMPLES / "numbers.gt.txt").read_text()


def test_the_built_in_model_is_a_small_kernel_perceptron():
    assert glifo.load("digits").classifier_kind == "kernel"
    assert model_path_of("digits").stat().st_size < 6 * MEGABYTE


@pytest.mark.filterwarnings("error")
def test_the_recipe_builds_a_model_that_reads():
    model = recipe.build(Assets((), {}), examples=1500)
    assert glifo.read(Paper().write("20.58").photo(), model).text == "20.58"


@pytest.mark.parametrize("classifier", ["kernel", "network"])
def test_a_model_of_a_glyph_set_reads_pictures_by_its_own_labels(tmp_path, classifier):
    for seed in range(4):
        for digit, label in zip("0237", "wxyz", strict=True):
            (tmp_path / label).mkdir(exist_ok=True)
            Image.fromarray(Paper(columns=1, seed=seed).write(digit).photo()).save(tmp_path / label / f"{seed}.png")
    model = glifo.train(tmp_path, classifier=classifier, epochs=2)
    assert glifo.read(Paper(seed=9).boxes(8).write("72033", pitch=1.25).photo(), model).text == "zxwyy"
    assert glifo.read(Paper(seed=9).write("7.3").photo(), model).text.replace(" ", "") == "zy"
