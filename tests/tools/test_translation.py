import numpy as np
import pytest

torch = pytest.importorskip("torch")

from tools import architectures  # noqa: E402
from tools.translation import TorchNetwork  # noqa: E402


@pytest.mark.parametrize(
    "graph", [architectures.detector(), architectures.line_network().graph], ids=["detector", "lines"]
)
def test_a_twin_gives_what_its_graph_gives_and_writes_it_back(graph):
    pictures = np.random.default_rng(0).standard_normal((3, 32, 64, 1), np.float32)
    expected, twin = graph.predict(pictures), TorchNetwork(graph, plain=1)
    given = twin(torch.from_numpy(pictures))
    for name, outputs in expected.items():
        np.testing.assert_allclose(given[name].detach(), outputs, atol=1e-3)
    twin.layers[-1].bias.data += 5
    twin.write_back()
    last = graph.outputs[-1]
    np.testing.assert_allclose(graph.predict(pictures)[last], expected[last] + 5, atol=0.02 * abs(expected[last]).max())


def test_a_dense_twin_gives_the_logits():
    names = architectures.line_network().names
    rows = np.random.default_rng(0).standard_normal((5, names.input_size), np.float32)
    np.testing.assert_allclose(TorchNetwork(names)(torch.from_numpy(rows)).detach(), names.logits(rows), atol=1e-4)
