import copy
import io
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glifo import storage
from glifo.errors import ModelError, UsageError
from glifo.nn import Activation, Add, Convolution, Graph, Network, Upsample
from glifo.nn.runtime import ClassifierSession, Session
from glifo.nn.runtime.translation import encode_graph

PICTURES = np.random.default_rng(0).normal(size=(3, 16, 24, 2)).astype(np.float32)
NODES = {
    "fine": (Convolution(6, size=8, stride=4, padding=2), "input"),
    "coarse": (Convolution(6, 3, 2, 1, "tanh"), "fine"),
    "wide": (Convolution(6, (1, 3), padding=(0, 2), activation="sigmoid", dilation=(1, 2)), "coarse"),
    "context": (Add(), "coarse", "wide"),
    "up": (Upsample(2), "context"),
    "merged": (Add(), "fine", "up"),
    "tall": (Upsample((3, 1)), "merged"),
    "map": (Convolution(5, 1, activation="identity"), "merged"),
    "classes": (Convolution(4, (2, 3), activation="softmax"), "tall"),
}


def build():
    graph = Graph(2, NODES, ("map", "classes", "merged"), seed=0)
    graph.parameters += np.random.default_rng(0).normal(0, 0.05, graph.parameters.shape)  # biases too
    return graph


def reloaded(graph, activations=(), **options):
    file = io.BytesIO()
    graph.save(file, **options)
    return Graph.load(io.BytesIO(file.getvalue()), activations)


def assert_same(found, expected, tolerance=0.0):
    assert list(found) == list(expected)
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], rtol=0, atol=tolerance, strict=True)


@pytest.mark.parametrize("shape", [(3, 16, 24), (1, 8, 16), (2, 40, 17), (0, 8, 16), (5, 200, 320)])
def test_onnx_runtime_agrees_with_numpy_at_any_size(shape):
    graph, pictures = build(), np.random.default_rng(1).normal(size=(*shape, 2))
    outputs = graph.predict(pictures)
    assert outputs["map"].shape == (shape[0], shape[1] // 4, shape[2] // 4, 5)
    assert outputs["classes"].sum(axis=3) == pytest.approx(1, abs=1e-6)
    assert_same(Session(graph).predict(pictures), outputs, 1e-5)


def test_the_onnx_model_is_valid():
    graph = build()
    onnx.checker.check_model(encode_graph(graph), full_check=True)
    graph.calibrate(PICTURES)
    onnx.checker.check_model(encode_graph(graph), full_check=True)


@pytest.mark.parametrize("clone", [Graph.copy, lambda graph: reloaded(graph)])
def test_a_calibrated_graph_runs_in_eight_bits_with_nearly_the_same_outputs(clone):
    graph = build()
    graph.calibrate(PICTURES)
    rounded = Session(clone(graph)).predict(PICTURES)
    assert len(np.unique(rounded["merged"])) <= 256
    for name, exact in graph.predict(PICTURES).items():
        assert abs(rounded[name] - exact).max() < 0.04 * np.ptp(exact)


@pytest.mark.parametrize("shape", [(16, 24, 1), (19, 33, 1), (21, 18, 3)])
def test_a_strided_first_layer_in_eight_bits_at_any_size(shape):
    nodes = {"down": (Convolution(8, size=(8, 4), stride=4, padding=2), "input"), "out": (Convolution(3, 1), "down")}
    graph, pictures = Graph(shape[2], nodes, ["out"], seed=0), np.random.default_rng(0).normal(size=(2, *shape))
    graph.calibrate(pictures)
    exact = graph.predict(pictures)["out"]
    assert abs(Session(graph).predict(pictures)["out"] - exact).max() < 0.04 * np.ptp(exact)


def test_a_classifier_in_eight_bits_gives_nearly_the_same_probabilities():
    network = Network([20, 30, 5], ["relu", "softmax"], seed=0)
    rows, session = np.random.default_rng(0).normal(size=(50, 20)).astype(np.float32), ClassifierSession(network)
    np.testing.assert_allclose(np.exp(session.log_probabilities(rows)), network.predict(rows), atol=0.02)
    assert session.log_probabilities(rows[:0]).shape == (0, 5)


@pytest.mark.parametrize("runner", [Graph.copy, lambda graph: Session(graph, threads=2)])
def test_threads_share_a_predictor(runner):
    predict, batches = runner(build()).predict, [np.tile(PICTURES, (1, 2, 1 + n, 1)) for n in range(16)]
    with ThreadPoolExecutor(4) as pool:
        for outputs, pictures in zip(pool.map(predict, batches), batches, strict=True):
            assert_same(outputs, build().predict(pictures), 1e-5)


def test_predicting_imports_only_what_it_needs():
    code = (
        "import sys; from glifo.nn import *; graph = Graph(1, {'a': (Convolution(1, 1), 'input')}, ['a']);"
        "graph.predict([[[[1]]]]); assert 'onnxruntime' not in sys.modules;"
        "from glifo.nn.runtime import Session; Session(graph).predict([[[[1]]]]);"
        "assert not {'onnx', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_telemetry_is_off_before_onnx_runtime_loads():
    code = (
        "import os, sys; seen = [];"
        "sys.addaudithook(lambda event, args: event == 'import' and args[0] == 'onnxruntime'"
        " and seen.append(os.getenv('ORT_DISABLE_TELEMETRY')));"
        "import glifo.nn.runtime; assert seen == ['1']"
    )
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)


@pytest.mark.parametrize(
    "clone", [reloaded, Graph.copy, copy.deepcopy, lambda graph: pickle.loads(pickle.dumps(graph))]
)
def test_a_clone_predicts_bit_for_bit_and_owns_its_weights(clone):
    graph = build()
    twin, outputs = clone(graph), graph.predict(PICTURES)
    assert twin.nodes == graph.nodes
    assert_same(twin.predict(PICTURES), outputs)
    twin.weights("map")[1][:] += 1
    assert twin.predict(PICTURES)["map"] == pytest.approx(outputs["map"] + 1, abs=1e-5)
    assert_same(graph.predict(PICTURES), outputs)


def test_half_precision_is_close():
    assert_same(reloaded(build(), half=True).predict(PICTURES), build().predict(PICTURES), 1e-2)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.data(),
    st.none() | st.integers() | st.floats() | st.sampled_from(list(NODES)) | st.lists(st.integers(), max_size=2),
)
def test_a_forged_state_loads_as_a_working_graph_or_is_refused(data, junk):
    state, file = build().state(), io.BytesIO()
    part = data.draw(st.sampled_from([state, *state["nodes"], *(node["plan"] for node in state["nodes"])]))
    part[data.draw(st.sampled_from(sorted(part)))] = junk
    storage.save(file, "graph", state)
    try:
        graph = Graph.load(io.BytesIO(file.getvalue()))
        shapes = graph.shapes(8, 16)
    except (ModelError, UsageError):
        return
    if max(map(np.prod, shapes.values())) < 1e6:
        assert_same(Session(graph).predict(PICTURES[:, :8, :16]), graph.predict(PICTURES[:, :8, :16]), 1e-5)


def single(*node, name="a", outputs=("a",)):
    return Graph(2, {name: node}, outputs)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: single(Convolution(1), "later"), "needs 1 of input"),
        (lambda: single(Add(), "input"), "needs 2 of input"),
        (lambda: single("input"), "followed by its sources"),
        (lambda: single(Convolution(1), "input", name="input"), "other than 'input'"),
        (lambda: single(Convolution(1), "input", outputs="a"), "list of different nodes"),
        (lambda: single(Convolution(1), "input", outputs=["b"]), "list of different nodes"),
        (lambda: single(Convolution(1, dilation=0), "input"), "dilation"),
        (lambda: single(Convolution(1, padding=10**6), "input"), "over 1024"),
        (lambda: build().shapes(80_000, 80_000), "500,000,000 values"),
        (lambda: single(Upsample(1.5), "input"), "factor"),
        (lambda: single(Upsample(2), "input"), "needs a convolution"),
        (lambda: single(Convolution(10**5, 100), "input"), "at most"),
        (lambda: Graph(2, {**NODES, "sum": (Add(), "map", "fine")}, ["sum"]), "numbers of channels"),
        (lambda: build().weights("up"), "choose from fine, coarse"),
        (lambda: build().predict(PICTURES[0]), r"\(count, rows, columns, 2\)"),
        (lambda: build().predict(PICTURES * np.nan), "NaN"),
        (lambda: build().predict(PICTURES[:, :2]), "'fine'.*does not fit"),
        (lambda: build().predict(PICTURES[:, :12]), "12 x 24.*'merged'.*multiple of the strides"),
        (lambda: Session(build()).predict(PICTURES[:, :12]), "multiple of the strides"),
        (lambda: Session(build(), threads=0), "threads"),
        (lambda: Session(single(Convolution(1, activation=Activation("relu", abs, abs)), "input")), "your own"),
    ],
)
def test_mistakes_are_named(mistake, cause):
    with pytest.raises(UsageError, match=cause):
        mistake()
