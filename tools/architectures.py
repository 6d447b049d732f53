"""The built-in networks, untrained."""

from glifo.detection.maps import COLUMN_STEP, ROW_STEP, Plane
from glifo.nn import Add, Convolution, Graph, Network, Upsample
from glifo.nn.graphs.graph import Node
from glifo.recognition.line_network import FEATURE_STEP, LineNetwork, Trait
from glifo.recognition.verification import Verdict
from tools.alphabet import CLASSES

FEATURES = 192


def detector() -> Graph:
    """A U-Net whose nodes are named by their stride."""
    nodes = {
        "down4": (Convolution(32, size=8, stride=4, padding=2), "input"),
        "down8": (Convolution(48, size=3, stride=2, padding=1), "down4"),
        **_residual("deep8", "down8", Convolution(48, padding=1)),
        "down16": (Convolution(64, size=3, stride=2, padding=1), "deep8"),
        **_residual("deep16", "down16", Convolution(64, padding=1)),
        **_residual("wide16", "deep16", Convolution(64, padding=(2, 3), dilation=(2, 3))),
        "narrow16": (Convolution(48, size=1), "wide16"),
        "up8": (Upsample(2), "narrow16"),
        "merged8": (Add(), "up8", "deep8"),
        "narrow8": (Convolution(32, padding=1), "merged8"),
        "up4": (Upsample(2), "narrow8"),
        "merged4": (Add(), "up4", "down4"),
        "narrow4": (Convolution(32, size=(3, 1), padding=(1, 0)), "merged4"),
        # Each place gives the maps of two rows.
        "maps": (Convolution(len(Plane) * COLUMN_STEP // ROW_STEP, size=1, activation="identity"), "narrow4"),
    }
    return Graph(1, nodes, ["maps"], seed=0)


def line_network() -> LineNetwork:
    """Nodes are named by the rows that they have left, and then by their dilation."""
    nodes = {
        "rows16": (Convolution(32, size=4, stride=2, padding=1), "input"),
        "rows8": (Convolution(48, size=3, stride=2, padding=1), "rows16"),
        "rows4": (Convolution(64, size=3, stride=(2, 1), padding=1), "rows8"),
        "rows1": (Convolution(FEATURES, size=(4, 3), padding=(0, 1)), "rows4"),
    }
    source = "rows1"
    for name, step in (("context1", 1), ("context2", 2), ("features", 5)):
        nodes |= _residual(name, source, Convolution(FEATURES, (1, 3), padding=(0, step), dilation=(1, step)))
        source = name
    nodes["peaks"] = Convolution(32, size=(1, 3), padding=(0, 1)), "features"
    nodes["centres"] = Convolution(FEATURE_STEP, size=1, activation="identity"), "peaks"
    return LineNetwork(
        Graph(1, nodes, ["features", "centres"], seed=0),
        Network([FEATURES, 320, 256, len(CLASSES)], ["relu", "relu", "softmax"], seed=0),
        Network([FEATURES, 96, len(Trait)], ["relu", "identity"], seed=0),
    )


def verifier() -> Network:
    return Network([171, 96, 48, len(Verdict)], ["relu", "relu", "softmax"], seed=0)


def rescorer() -> Network:
    """It starts by leaving the classifier's scores as they are."""
    network = Network([179, 128, 48, 1], ["relu", "relu", "identity"], seed=0)
    network.layers[-1].weights[:] = 0
    return network


def _residual(name: str, source: str, plan: Convolution) -> dict[str, Node]:
    return {f"{name} branch": (plan, source), name: (Add(), source, f"{name} branch")}
