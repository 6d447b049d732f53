"""The perceptrons, checked against arithmetic done another way."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.svm import SVC

from glifo import storage
from glifo.errors import ModelError, UsageError
from glifo.kernel import (
    DegreeTrial,
    Gaussian,
    Linear,
    LinearPerceptron,
    Perceptron,
    Polynomial,
    Precomputed,
    best_degree,
    pairwise,
    try_degrees,
)

XOR = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]), np.array([0, 1, 1, 0])
_X, _Y = load_digits(return_X_y=True)
_ORDER = np.random.default_rng(0).permutation(len(_Y))
TRAIN, TEST = ((_X[part], _Y[part]) for part in np.split(_ORDER, [1100]))


def error(perceptron, data=TEST):
    return np.mean(perceptron.predict(data[0]) != data[1])


def shared_pairs(one, other):
    return sum(other.count(one[place : place + 2]) for place in range(len(one) - 1))


def reloaded(perceptron, **options):
    perceptron.save(file := io.BytesIO())
    return Perceptron.load(io.BytesIO(file.getvalue()), **options)


@pytest.fixture(scope="module")
def fitted():
    return Perceptron().fit(*TRAIN)


def test_xor_needs_a_kernel():
    assert not LinearPerceptron().fit(*XOR).converged
    assert error(Perceptron(Linear()).fit(*XOR), XOR) > 0
    for rule in ("textbook", "margin"):
        assert error(Perceptron(Polynomial(2), rule=rule).fit(*XOR), XOR) == 0


@pytest.mark.parametrize("make", [LinearPerceptron, lambda: Perceptron(Linear(), rule="textbook")])
def test_a_threshold_parts_classes_on_one_side_of_the_origin(make):
    data = np.array([[1.0], [2], [5], [6]]), np.array(["low", "low", "high", "high"])
    assert error(make().fit(*data), data) == 0


@pytest.mark.parametrize("memory", [1 << 30, 4 * 40 * 40])
def test_the_textbook_rule_is_the_textbook_s_whatever_the_memory(memory):
    rng = np.random.default_rng(1)
    samples, labels = rng.integers(-3, 4, (150, 6)), rng.integers(3, size=150)
    gram, weights, order = (samples @ samples.T) ** 2, np.zeros((150, 3)), np.random.default_rng(5)
    for _ in range(3):
        for sample in order.permutation(150):
            signs = np.where(np.arange(3) == labels[sample], 1, -1)
            weights[sample] += signs * (signs * (gram[sample] @ weights) <= 0)
    perceptron = Perceptron(lambda a, b: (a @ b.T) ** 2, rule="textbook", memory=memory, seed=5)
    np.testing.assert_array_equal(perceptron.fit(samples, labels, epochs=3).activations(samples), gram @ weights)


def test_the_margin_rule_finds_the_widest_margin():
    perceptron = Perceptron(lambda a, b: a @ b.T).fit(np.array([[1.0], [3], [-1], [-2]]), [1, 1, 0, 0])
    np.testing.assert_allclose(perceptron.activations(np.array([[1.0], [-4]])), [[-0.5, 0.5], [2, -2]], atol=0.05)
    assert set(np.abs(perceptron.support).ravel()) == {1}


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(1, 9), st.floats(0.01, 2), st.floats(0, 3), st.integers(0, 99))
def test_kernel_values(degree, scale, offset, seed):
    left, right = np.random.default_rng(seed).normal(size=(2, 5, 3))
    expected = {
        Polynomial(degree, scale, offset): (scale * left @ right.T + offset) ** degree,
        Gaussian(scale): np.exp(-scale * ((left[:, None] - right) ** 2).sum(axis=2)),
    }
    for kernel, values in expected.items():
        found = kernel.between(kernel.points(left), kernel.points(right))
        np.testing.assert_allclose(found, values, rtol=1e-3, atol=1e-5 * abs(values).max())


def test_huge_values_neither_overflow_nor_lose_precision():
    perceptron = Perceptron(Polynomial(12)).fit(TRAIN[0] * 1e6, TRAIN[1])
    assert error(perceptron, (TEST[0] * 1e6, TEST[1])) < 0.1
    assert np.isfinite(perceptron.probabilities(TEST[0] * 1e12)).all()
    assert error(Perceptron().fit(TRAIN[0] + 1e6, TRAIN[1]), (TEST[0] + 1e6, TEST[1])) < 0.025


def test_matches_an_svm_and_keeps_only_support_vectors(fitted):
    assert error(fitted) <= error(SVC(C=10).fit(*TRAIN)) + 0.005
    assert len(fitted.support) < 0.6 * len(TRAIN[0])
    assert fitted.learnt.weights.any(axis=1).all()


def test_little_memory_costs_little_accuracy(fitted):
    assert error(Perceptron(memory=4 * 150 * 150).fit(*TRAIN)) <= error(fitted) + 0.015


def test_a_budget_holds_while_classes_are_added():
    samples, labels = TRAIN
    perceptron = Perceptron(budget=200).fit(samples[labels < 8], labels[labels < 8])
    perceptron = reloaded(perceptron).partial_fit(samples[labels >= 8], labels[labels >= 8])
    assert len(perceptron.support) == 200
    assert error(perceptron) < 0.07


def test_classes_may_come_one_at_a_time():
    perceptron = Perceptron()
    for label in (5, 0, 9, 3, 1, 2, 8, 4, 7, 6):
        perceptron.partial_fit(*(part[TRAIN[1] == label] for part in TRAIN))
    assert perceptron.classes.tolist() == list(range(10))
    assert error(perceptron) < 0.05


def test_probabilities_are_calibrated_and_agree_with_predictions(fitted):
    probabilities = fitted.probabilities(TEST[0])
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), fitted.predict(TEST[0]))
    assert 1 / 3 < (1 - probabilities.max(axis=1).mean()) / error(fitted) < 3


def test_calibrating_on_noisier_labels_lowers_confidence(fitted):
    noisy = np.where(np.arange(len(TEST[1])) % 4, TEST[1], 0)
    assert 0.5 < reloaded(fitted).calibrate(TEST[0], noisy).probabilities(TEST[0]).max(axis=1).mean() < 0.85


def test_a_precomputed_matrix_gives_the_same_as_its_kernel():
    def kernel(left, right):
        return (left @ right.T / 4096) ** 2

    direct = Perceptron(kernel).fit(*TRAIN)
    looked_up = reloaded(Perceptron(Precomputed()).fit(kernel(TRAIN[0], TRAIN[0]), TRAIN[1]))
    np.testing.assert_allclose(looked_up.activations(kernel(TEST[0], TRAIN[0])), direct.activations(TEST[0]), atol=1e-3)


def test_strings():
    kernel = pairwise(shared_pairs)
    perceptron = Perceptron(kernel).fit(["walking", "singing", "nation", "station"], ["verb", "verb", "noun", "noun"])
    assert reloaded(perceptron, kernel=kernel).predict(["ringing", "ration"]).tolist() == ["verb", "noun"]
    with pytest.raises(ModelError, match="kernel function"):
        reloaded(perceptron)


def test_a_seed_repeats_and_a_saved_perceptron_is_the_same_in_any_thread(fitted):
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(reloaded(Perceptron().fit(*TRAIN)).activations, [TEST[0]] * 4):
            np.testing.assert_array_equal(found, fitted.activations(TEST[0]))


def test_predicting_does_not_import_numba(fitted, tmp_path):
    fitted.save(tmp_path / "digits.bin")
    code = "import sys, glifo.kernel as k; k.Perceptron.load(sys.argv[1]).predict([[0] * 64]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path / "digits.bin"], text=True).split()
    assert "glifo.kernel" in modules
    assert "numba" not in modules


def test_an_interrupt_keeps_what_was_learnt():
    def interrupt(epoch):
        raise KeyboardInterrupt

    perceptron = Perceptron()
    with pytest.raises(KeyboardInterrupt):
        perceptron.fit(*TRAIN, on_epoch=interrupt)
    assert error(perceptron) < 0.06


def test_choosing_the_degree():
    samples = np.random.default_rng(0).normal(size=(300, 2))
    trials = list(try_degrees(lambda d: Perceptron(Polynomial(d)), [1, 2, 3], samples, samples.prod(axis=1) > 0))
    assert best_degree(trials) == 2
    assert best_degree([DegreeTrial(4, 0, 0.1, 9), DegreeTrial(3, 0.2, 0.1, 9), DegreeTrial(2, 0, 0.2, 9)]) == 3


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Perceptron().predict([[1]]), "call fit"),
        (lambda: Perceptron().fit([[1], [np.nan]], [0, 1]), "sample 1 holds NaN"),
        (lambda: Perceptron().fit([[1], [2, 3]], [0, 1]), "one length"),
        (lambda: Perceptron().fit([[1], [2]], [0]), "one label"),
        (lambda: Perceptron().fit(*XOR).predict([[1, 2, 3]]), "3 features"),
        (lambda: Perceptron().fit(*XOR).partial_fit(XOR[0], list("abba")), "all text or all numbers"),
        (lambda: Perceptron(lambda one, other: 1.0).fit(["a", "b"], [0, 1]), "pairwise"),
        (lambda: Perceptron(Precomputed()).fit(*XOR), "square"),
        (lambda: Perceptron("rbf"), "kernel must be"),
        (lambda: Perceptron(budget=0), "budget"),
        (lambda: Polynomial(0), "degree"),
        (lambda: Gaussian(-1), "gamma"),
    ],
)
def test_misuse_is_named(misuse, message):
    with pytest.raises(UsageError, match=message):
        misuse()


@pytest.mark.parametrize("part", sorted(Perceptron(rule="textbook").fit(*XOR).state().keys() - {"budget", "width"}))
@pytest.mark.parametrize("junk", [None, -1, "x", np.full((2, 3), np.nan)])
def test_a_state_that_makes_no_sense_is_refused(fitted, part, junk, tmp_path):
    storage.save(tmp_path / "odd.bin", "kernel perceptron", fitted.state() | {part: junk})
    with pytest.raises(ModelError):
        Perceptron.load(tmp_path / "odd.bin")
