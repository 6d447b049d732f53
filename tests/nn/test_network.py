import copy
import io
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glifo import storage
from glifo.errors import ModelError, UsageError
from glifo.nn import ACTIVATIONS, Activation, Convolution, Dense, Network

PICTURES = np.random.default_rng(0).integers(0, 256, (40, 8, 6), dtype=np.uint8)
LEAKY = Activation("leaky", lambda sums: sums * np.where(sums > 0, 1, 0.1), lambda y: np.where(y > 0, 1, 0.1))


def build():
    layers = [Convolution(4, 3, 2, 1), Convolution(3, 2), Dense(7), Dense(5, "softmax")]
    return Network.from_layers((8, 6, 1), layers, seed=0, input_scale=1 / 255)


def reloaded(network, activations=(), **options):
    file = io.BytesIO()
    network.save(file, **options)
    return Network.load(io.BytesIO(file.getvalue()), activations)


def test_weights_start_uniform_within_the_bound_and_follow_the_seed():
    first, again, other = (Network([100, 50], ["relu"], seed=seed).layers[0].weights for seed in (0, 0, 1))
    assert -0.2 <= first.min() < -0.199 and 0.199 < first.max() <= 0.2
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_predict_takes_a_vector_a_row_many_rows_or_none():
    network, rows = build(), PICTURES.reshape(40, -1)
    outputs = network.predict(PICTURES)
    assert (outputs.shape, network.predict(rows[:0]).shape, network.predict(rows[:1]).shape) == (
        (40, 5),
        (0, 5),
        (1, 5),
    )
    assert network.predict(rows[3].tolist()) == pytest.approx(outputs[3], abs=1e-6)
    assert repr(network) == "<Network 8x6x1-4x3x4-3x2x3-7-5 relu,relu,relu,softmax>"


def test_threads_share_a_network_over_many_chunks():
    network, pictures = build(), np.tile(PICTURES, (600, 1, 1))
    with ThreadPoolExecutor(4) as pool:
        for outputs in pool.map(network.predict, [pictures] * 4):
            np.testing.assert_allclose(outputs, np.tile(network.predict(PICTURES), (600, 1)), atol=1e-6)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_extreme_inputs_give_finite_shares_and_are_left_alone(name):
    network, inputs = Network([2, 3], [name], seed=0), np.float32([[1e4, -1e4], [0.5, 0.2], [0, 0]])
    shares = network.log_probabilities(inputs)
    assert np.isfinite(shares).all() and np.exp(shares).sum(axis=1) == pytest.approx(1)
    assert np.array_equal(ACTIVATIONS[name].function(network.logits(inputs)), network.predict(inputs))
    assert inputs[0].tolist() == [1e4, -1e4]


def test_predicting_does_not_import_numba(tmp_path):
    build().save(tmp_path / "net.bin")
    code = (
        "import sys, glifo.nn; glifo.nn.Network.load(sys.argv[1]).predict([0] * 48); sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "net.bin"], check=True)


@pytest.mark.parametrize("cut", [1, 2, 3])
def test_parts_compute_the_whole_and_own_their_weights(cut):
    network = build()
    trunk, head, outputs = network[:cut], network[cut:], network.predict(PICTURES)
    assert np.array_equal(head.predict(trunk.predict(PICTURES)), outputs)
    assert np.array_equal(trunk.then(head).predict(PICTURES), outputs)
    trunk.parameters[:] = 0
    assert np.array_equal(network.predict(PICTURES), outputs)


def test_outputs_can_be_chosen_and_added():
    network = build()
    network.layers[-1].bias[:] = range(5)
    logits = network.with_outputs([4, None, 1], seed=0).logits(PICTURES)
    np.testing.assert_allclose(logits[:, [0, 2]], network.logits(PICTURES)[:, [4, 1]], atol=1e-6)
    assert logits.shape == (40, 3) and logits[:, 1].any()


@pytest.mark.parametrize("clone", [reloaded, Network.copy, copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_a_clone_predicts_bit_for_bit_and_goes_on_learning_alone(clone):
    network = build()
    twin, outputs = clone(network), network.predict(PICTURES)
    assert np.array_equal(twin.predict(PICTURES), outputs)
    twin.train_step(PICTURES[:1], [1, 0, 0, 0, 0])
    assert twin.predict(PICTURES)[0, 0] > outputs[0, 0]
    assert np.array_equal(network.predict(PICTURES), outputs)


def test_a_file_of_the_first_release_loads_and_is_saved_again():
    path, file = Path(__file__).with_name("saved-by-0.1.0.bin"), io.BytesIO()
    network = Network.load(path)
    assert network.predict(np.arange(12)) == pytest.approx([0.4683171, 0.25248963, 0.2791933])
    network.save(file)
    assert np.array_equal(Network.load(io.BytesIO(file.getvalue())).parameters, network.parameters)


def test_dilation_is_saved():
    network = Network.from_layers((8, 6, 1), [Convolution(2, 2, dilation=(3, 2))], seed=0)
    assert np.array_equal(reloaded(network).predict(PICTURES), network.predict(PICTURES))


def test_importing_allocates_no_large_block():
    code = (
        "import tracemalloc, numpy, glifo.storage; tracemalloc.start(); import glifo.nn;"
        "assert tracemalloc.get_traced_memory()[1] < 10e6"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_half_precision_is_close_and_computes_in_float32():
    outputs = reloaded(build(), half=True).predict(PICTURES)
    assert build().state(half=True)["parameters"].dtype == np.float16 and outputs.dtype == np.float32
    np.testing.assert_allclose(outputs, build().predict(PICTURES), atol=1e-3)


def test_weights_that_could_not_be_loaded_are_not_saved():
    network = build()
    network.parameters[0] = 1e5
    with pytest.raises(UsageError, match="float16"):
        network.state(half=True)


def test_an_activation_of_ones_own_learns_and_is_passed_again_on_loading():
    network = Network([2, 3, 1], [LEAKY, LEAKY], seed=0)
    assert network.train_step([1, 2], [1]) > network.train_step([1, 2], [1])
    assert reloaded(network, [LEAKY]).predict([1, 2]) == network.predict([1, 2])
    with pytest.raises(ModelError, match="leaky"):
        reloaded(network)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: Network([3], []), "two sizes"),
        (lambda: Network([3, 2], ["relu", "relu"]), "1 activations"),
        (lambda: Network([3, 0], ["relu"]), "at least 1"),
        (lambda: Network([3, 2.5], ["relu"]), "whole number"),
        (lambda: Network([3, 2], ["swish"]), "choose from"),
        (lambda: Network([3, 2], ["relu"], seed=-1), "seed"),
        (lambda: Network([10**5, 10**5], ["relu"]), "limits"),
        (lambda: Network.from_layers(9, [Convolution(2)]), "rows, columns, channels"),
        (lambda: Network.from_layers((2, 2, 1), [Convolution(2)]), "does not fit"),
        (lambda: Network([1, 1], [Activation("relu", abs, abs)]).state(), "name other than"),
        (lambda: build().predict([1, 2]), "48 values a row"),
        (lambda: build().predict(PICTURES.transpose(0, 2, 1)), "swapped"),
        (lambda: build().predict(np.zeros((1, 6, 8, 1))), "swapped"),
        (lambda: build().fit(PICTURES.transpose(0, 2, 1), [0] * 40), "swapped"),
        (lambda: build().train_step(np.zeros((1, 6, 8)), [1, 0, 0, 0, 0]), "swapped"),
        (lambda: build()[:1].fit(PICTURES, np.zeros((40, 3, 4, 4))), "targets.*swapped"),
        (lambda: Network.from_layers((3, 3, 1), [Convolution(2, activation="softmax")]), "use a Graph"),
        (lambda: build().predict([[1, 2], [3]]), "equal length"),
        (lambda: build().predict([np.nan] * 48), "NaN"),
        (lambda: build().predict(["a"] * 48), "real numbers"),
        (lambda: build().train_step(PICTURES, [1, 0, 0, 0, 0]), "40 and 1"),
        (lambda: build().train_step(PICTURES[:1], [1, 0, 0, 0, 0], -1), "learning_rate"),
        (lambda: build()[4:], "run of"),
        (lambda: build().then(build()), "must take the 5 outputs"),
        (lambda: build().with_outputs([5]), "0 to 4"),
    ],
)
def test_mistakes_are_named(mistake, cause):
    with pytest.raises(UsageError, match=cause):
        mistake()


JUNK = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3), lambda inner: st.lists(inner, max_size=3)
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.data(), JUNK)
def test_a_forged_state_loads_as_a_working_network_or_is_refused(data, junk):
    state, file = build().state(), io.BytesIO()
    node = data.draw(st.sampled_from([state, *state["layers"]]))
    node[data.draw(st.sampled_from(sorted(node)))] = junk
    storage.save(file, "network", state)
    try:
        network = Network.load(io.BytesIO(file.getvalue()))
    except ModelError:
        return
    with np.errstate(all="ignore"):
        assert network.predict(np.zeros(network.input_size)).shape == (5,)
