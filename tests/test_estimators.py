import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from glifo.errors import UsageError
from glifo.estimators import KernelPerceptron, NetworkClassifier

MOONS = make_moons(300, noise=0.1, random_state=0)
both = pytest.mark.parametrize("kind", [KernelPerceptron, NetworkClassifier])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [KernelPerceptron(), KernelPerceptron("poly"), NetworkClassifier()], ids=repr)
def test_the_estimator_contract(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize(
    ("estimator", "parameter", "poor", "good"),
    [
        (KernelPerceptron(random_state=0), "kernelperceptron__kernel", "linear", "rbf"),
        (NetworkClassifier(random_state=0), "networkclassifier__activation", "identity", "relu"),
    ],
)
def test_a_grid_search_over_a_pipeline_finds_the_curved_boundary(estimator, parameter, poor, good):
    search = GridSearchCV(make_pipeline(StandardScaler(), estimator), {parameter: [poor, good]}, cv=2).fit(*MOONS)
    assert search.best_params_ == {parameter: good} and search.best_score_ > 0.93


@both
def test_probabilities_agree_with_predictions_of_named_classes(kind):
    pixels, digits = load_digits(return_X_y=True)
    names = np.array(list("jihgfedcba"))[digits]
    estimator = kind(max_iter=20, random_state=0).fit(pixels[::2] / 16, names[::2])
    probabilities = estimator.predict_proba(pixels[1::2] / 16)
    assert np.array_equal(estimator.classes_[probabilities.argmax(axis=1)], estimator.predict(pixels[1::2] / 16))
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert estimator.score(pixels[1::2] / 16, names[1::2]) > 0.9


@both
def test_partial_fit_takes_announced_and_unannounced_classes(kind):
    points, labels = make_blobs(150, centers=[[-3, 0], [3, 0], [0, 4]], cluster_std=0.5, random_state=0)
    estimator = kind(random_state=0).partial_fit(points[labels == 2], labels[labels == 2], classes=[1, 2])
    assert estimator.classes_.tolist() == [1, 2]
    for _ in range(10):
        estimator.partial_fit(points, labels)
    assert estimator.classes_.tolist() == [0, 1, 2] and estimator.score(points, labels) == 1


def test_a_precomputed_kernel_is_split_both_ways_in_cross_validation():
    points, labels = MOONS
    assert cross_val_score(KernelPerceptron("precomputed"), rbf_kernel(points, gamma=2), labels, cv=2).min() > 0.97


def test_a_kernel_function_takes_strings():
    def shared_letters(left, right):
        return [[len(set(a) & set(b)) for b in right] for a in left]

    estimator = KernelPerceptron(shared_letters, random_state=0).fit(["abba", "cab", "xyz", "zzy"], [0, 0, 1, 1])
    assert estimator.predict(["bad", "lynx"]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("sizes", "activation", "expected"),
    [
        (4, "logistic", ["sigmoid", "softmax"]),
        ((), "relu", ["softmax"]),
        ((4, 3), ["tanh", "relu"], ["tanh", "relu", "softmax"]),
        ((4, 3), ("tanh", "relu", "sigmoid"), ["tanh", "relu", "sigmoid"]),
    ],
)
def test_activations_by_one_name_or_one_a_layer(sizes, activation, expected):
    assert NetworkClassifier(sizes, activation, max_iter=1).fit(*MOONS).network_.activations == expected


def test_early_stopping_ends_the_learning_of_noise():
    noise = np.random.default_rng(0).normal(size=(300, 20))
    estimator = NetworkClassifier(early_stopping=True, n_iter_no_change=3, random_state=0).fit(noise, MOONS[1])
    assert estimator.n_iter_ == len(estimator.loss_curve_) < 50


@pytest.mark.parametrize(
    "estimator",
    [
        KernelPerceptron("sigmoid"),
        KernelPerceptron(gamma="wide"),
        NetworkClassifier(solver="lbfgs"),
        NetworkClassifier((4, 4), ["relu"]),
    ],
)
def test_wrong_parameters_are_refused_by_fit(estimator):
    with pytest.raises(UsageError):
        estimator.fit(*MOONS)


def test_without_scikit_learn_the_error_names_the_extra():
    code = "import sys; sys.modules['sklearn'] = None; import glifo.estimators"
    last_line = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr.splitlines()[-1]
    assert "MissingExtraError" in last_line and "[sklearn]" in last_line
