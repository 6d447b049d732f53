"""Predictions through ONNX Runtime, which is several times as fast as NumPy."""

import os

import numpy as np
from numpy.typing import ArrayLike

from glifo.arrays import Floats
from glifo.nn import checks
from glifo.nn.graphs.graph import INPUT, Graph
from glifo.nn.memory import reuse_freed_blocks
from glifo.nn.network import Network
from glifo.nn.runtime.translation import encode_classifier, encode_graph

# Official builds report their use to Microsoft unless this is set before they load. glifo works offline.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

_FATAL_ONLY = 4  # a log severity


class Session:
    """Predicts with the weights that the graph has now, on `threads` cores. Any number of threads may share it.

    A graph that was calibrated runs in 8 bits, which is about twice as fast, and less exact.
    """

    def __init__(self, graph: Graph, threads: int = 1) -> None:
        self._graph, self._session = graph, _open(encode_graph(graph), checks.whole(threads, "threads"))

    def predict(self, pictures: ArrayLike) -> dict[str, Floats]:
        """The outputs of `Graph.predict`, in float32."""
        inputs = np.ascontiguousarray(checks.numbers(pictures, "pictures"), np.float32)
        if not inputs.size:  # older releases of ONNX Runtime fail on an empty batch
            return self._graph.predict(inputs)
        try:
            return dict(zip(self._graph.outputs, self._session.run(None, {INPUT: inputs}), strict=True))
        except Exception:
            self._graph.predict(inputs[:0])  # says what is wrong with the pictures, and takes too long to go first
            raise


class ClassifierSession:
    """Gives the `log_probabilities` of a dense network that ends in a softmax, in 8 bits.

    Each layer's inputs are rounded to the range that they have in that call, so a row's result varies a little with
    the rows beside it.
    """

    def __init__(self, network: Network) -> None:
        self._network, self._session = network, _open(encode_classifier(network), threads=1)

    def log_probabilities(self, rows: Floats) -> Floats:
        if not len(rows):
            return self._network.log_probabilities(rows)
        return np.asarray(self._session.run(None, {INPUT: rows})[0])


def _open(model: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, _FATAL_ONLY
    # Idle workers would otherwise spin, on cores that the caller needs between predictions.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The arena never gives memory back, and a pattern is kept for each size of picture.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    reuse_freed_blocks()
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
