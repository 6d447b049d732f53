"""A network for pictures of any size: convolutions, sums and upsampling, wired by name."""

import math
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from glifo import storage
from glifo.arrays import Floats
from glifo.errors import UsageError
from glifo.files import StrPath
from glifo.nn import checks, states
from glifo.nn.activations import Activation
from glifo.nn.graphs.heads import GraphLoss, check_names, evaluate
from glifo.nn.graphs.operations import Add, Convolved, Upsample
from glifo.nn.layers import Convolution, Shape
from glifo.nn.memory import reuse_freed_blocks
from glifo.nn.parameters import MAX_PARAMETERS, randomize
from glifo.storage import State

FILE_KIND = "graph"
INPUT = "input"
"""The name by which nodes refer to the pictures."""

Node = tuple[Convolution | Add | Upsample, *tuple[str, ...]]
"""A plan, then the names of its sources."""

# No useful graph comes near these limits, which keep a wrong number in a file from claiming all memory.
MAX_SPAN = 1024  # for sizes, strides, paddings, dilations and factors
MAX_VALUES_A_PICTURE = 500_000_000  # in any one node
# Prediction takes as many pictures at once as keep the largest node's values near the processor's cache.
CHUNK_NODE_VALUES = 1 << 18
CLIPPED = 1e-5  # the share of a node's values that may lie beyond its range, so that a few do not coarsen the rest
_SOURCE_COUNTS = {Convolution: 1, Add: 2, Upsample: 1}


class Graph:
    """Named nodes, each fed by earlier ones. Any number of threads may predict with it, while none trains it.

    Pictures and outputs are picture x row x column x channel.
    """

    channels: int
    nodes: dict[str, Node]
    outputs: tuple[str, ...]
    parameters: Floats
    ranges: dict[str, tuple[float, float]]
    """The lowest and highest values of the input and of each node, once it is calibrated."""

    def __init__(
        self, channels: int, nodes: Mapping[str, Node], outputs: Sequence[str], *, seed: int | None = None
    ) -> None:
        self._build(channels, nodes, outputs)
        randomize((self.weights(name)[0] for name in self._stretches), seed)

    @classmethod
    def _assemble(cls, channels: int, nodes: Mapping[str, Node], outputs: Sequence[str], parameters: Floats) -> Self:
        graph = cls.__new__(cls)
        graph._build(channels, nodes, outputs, parameters)
        return graph

    def _build(
        self, channels: int, nodes: Mapping[str, Node], outputs: Sequence[str], parameters: Floats | None = None
    ) -> None:
        self.channels, self.nodes, self.outputs = checks.whole(channels, "channels"), {}, tuple(outputs)
        self.ranges = {}
        self._stretches: dict[str, slice] = {}
        self._depths = depths = {INPUT: self.channels}
        count = 0
        for name, node in nodes.items():
            plan, *sources = self.nodes[name] = _resolved(name, node, depths)
            depths[name] = depths[sources[0]]
            if isinstance(plan, Convolution):
                patch_size = math.prod(checks.pair(plan.size, "size")) * depths[name]
                self._stretches[name] = slice(count, count := count + (patch_size + 1) * plan.channels)
                depths[name] = plan.channels
        if not outputs or isinstance(outputs, str) or len(self.nodes.keys() & self.outputs) != len(self.outputs):
            raise UsageError(f"outputs must be a list of different nodes' names, not {outputs!r}")
        if not 0 < count <= MAX_PARAMETERS:
            raise UsageError(f"a graph needs a convolution, and holds at most {MAX_PARAMETERS:,} parameters")
        if parameters is not None and parameters.shape != (count,):
            raise UsageError(f"these nodes have {count} parameters, not {parameters.size}")
        self.parameters = np.zeros(count, np.float32) if parameters is None else parameters

    def weights(self, name: str) -> tuple[Floats, Floats]:
        """Views of a convolution's weights, (rows * columns * input channels) x channels, and of its bias."""
        matrix = self.parameters[self._stretches[self._convolution(name)]].reshape(-1, self._depths[name])
        return matrix[:-1], matrix[-1]

    def _convolution(self, name: str) -> str:
        if name not in self._stretches:
            raise UsageError(f"{name!r} is not a convolution; choose from {', '.join(self._stretches)}")
        return name

    def __repr__(self) -> str:
        return f"<Graph of {len(self.nodes)} nodes and {self.parameters.size} parameters: {', '.join(self.outputs)}>"

    # Predicting

    def shapes(self, rows: int, columns: int) -> dict[str, Shape]:
        """Each node's (rows, columns, channels) for pictures of this size."""
        shapes: dict[str, Shape] = {
            INPUT: (checks.whole(rows, "rows"), checks.whole(columns, "columns"), self.channels)
        }
        for name, (plan, *sources) in self.nodes.items():
            given = [shapes[source] for source in sources]
            try:
                shapes[name] = (
                    plan.place(*given).output_shape if isinstance(plan, Convolution) else plan.output_shape(*given)
                )
            except UsageError as cause:
                raise UsageError(f"pictures of {rows} x {columns} do not suit node {name!r}: {cause}") from None
        if max(map(math.prod, shapes.values())) > MAX_VALUES_A_PICTURE:
            raise UsageError(f"pictures of {rows} x {columns} give a node over {MAX_VALUES_A_PICTURE:,} values")
        return shapes

    def _checked(self, pictures: ArrayLike) -> tuple[Floats, dict[str, Shape]]:
        """Pictures as the first node sees them, if they suit every node, and the nodes' shapes."""
        array = checks.numbers(pictures, "pictures")
        if array.shape[3:] != (self.channels,):
            raise UsageError(f"pictures must have shape (count, rows, columns, {self.channels}), not {array.shape}")
        return array.astype(self.parameters.dtype, copy=False), self.shapes(*array.shape[1:3])

    def predict(self, pictures: ArrayLike) -> dict[str, Floats]:
        """The outputs by name."""
        inputs, shapes = self._checked(pictures)
        outputs = {name: np.empty((len(inputs), *shapes[name]), inputs.dtype) for name in self.outputs}
        count = max(1, CHUNK_NODE_VALUES // max(map(math.prod, shapes.values())))
        for start in range(0, len(inputs), count):
            values, _ = self._run(inputs[start : start + count], keep=())
            for name in outputs:
                outputs[name][start : start + count] = values[name]
        return outputs

    def calibrate(self, pictures: ArrayLike) -> None:
        """Note the range of each node's values on these typical pictures. A `Session` then computes in 8 bits."""
        values, _ = self._run(self._checked(pictures)[0], keep=())
        ends = {name: np.quantile(each, (CLIPPED, 1 - CLIPPED)).tolist() for name, each in values.items()}
        self.ranges = _checked_ranges(
            {name: (min(low, 0), max(high, 1e-6)) for name, (low, high) in ends.items()}, self
        )

    def _run(self, pictures: Floats, keep: Container[str]) -> tuple[dict[str, Floats], dict[str, Convolved]]:
        """Every node's values, and the work of the convolutions named in `keep`."""
        reuse_freed_blocks()
        values, kept = {INPUT: pictures}, {}
        for name, (plan, *sources) in self.nodes.items():
            given = [values[source] for source in sources]
            if isinstance(plan, Convolution):
                convolved = Convolved(plan, self.parameters[self._stretches[name]], *given)
                values[name] = convolved.outputs
                if name in keep:
                    kept[name] = convolved
            else:
                values[name] = plan.forward(*given)
        return values, kept

    # Learning

    def gradient(
        self, pictures: ArrayLike, targets: Any, loss: GraphLoss, *, train_from: str | None = None
    ) -> tuple[float, Floats]:
        """The loss summed over the pictures, and its gradient, laid out like `parameters`.

        `loss(outputs, targets)` gives its total and a dict of gradients at any of the outputs. Or `loss` holds a loss
        for each output by name, and `targets` the targets by name. Nodes before `train_from` get a gradient of zero.
        """
        outputs, backward = self.forward(pictures, train_from)
        total, gradients = evaluate(loss, outputs, targets)
        return total, backward(gradients)

    def forward(
        self, pictures: ArrayLike, train_from: str | None = None
    ) -> tuple[dict[str, Floats], Callable[[Mapping[str, Floats]], Floats]]:
        """The outputs, read-only, and a function from gradients at any of them to the gradient of `parameters`."""
        inputs, learning = self._checked(pictures)[0], self._names_from(train_from)
        if not len(inputs):
            raise UsageError("there are no pictures to learn from")
        values, kept = self._run(inputs, keep=learning)
        outputs = {name: checks.read_only(values[name]) for name in self.outputs}

        def backward(gradients: Mapping[str, Floats]) -> Floats:
            check_names(gradients, outputs)
            pending = {name: checks.gradient(gradients[name], outputs[name], repr(name)) for name in gradients}
            return self._backward(pending, learning, kept)

        return outputs, backward

    def _backward(self, pending: dict[str, Floats], learning: Sequence[str], kept: Mapping[str, Convolved]) -> Floats:
        """Carry the `pending` gradients back through the `learning` nodes. Those of a node's users add up."""
        gradient = np.zeros_like(self.parameters)
        for name in reversed(learning):
            if name not in pending:
                continue
            plan, *sources = self.nodes[name]
            if isinstance(plan, Convolution):
                shares = kept[name].backward(pending.pop(name), gradient[self._stretches[name]], sources[0] in learning)
            else:
                shares = plan.backward(pending.pop(name))
            for source, share in zip(sources, shares, strict=False):
                pending[source] = np.add(share, pending[source], out=share) if source in pending else share
        return gradient

    def _names_from(self, first: str | None) -> list[str]:
        names = list(self.nodes)
        return names if first is None else names[names.index(self._convolution(first)) :]

    def stretch_from(self, first: str | None) -> slice:
        """Where `parameters` holds this convolution and the later ones; all of them for None."""
        return slice(0 if first is None else self._stretches[self._convolution(first)].start, None)

    def split(self, name: str) -> tuple[Self, Self]:
        """The nodes up to this one, with it as the only output, and the later ones, with it as their input.

        Both share this graph's weights, so training the second on stored outputs of the first trains this graph.
        """
        if name not in self.nodes:
            raise UsageError(f"{name!r} is not a node; choose from {', '.join(self.nodes)}")
        names = list(self.nodes)
        early = {each: self.nodes[each] for each in names[: names.index(name) + 1]}
        late: dict[str, Node] = {}
        for each in names[len(early) :]:
            plan, *sources = self.nodes[each]
            if not set(sources) <= {name, *late}:
                raise UsageError(f"cannot split at {name!r}: {each!r} needs an earlier node")
            late[each] = (plan, *(INPUT if source == name else source for source in sources))
        if not late.keys() >= set(self.outputs):
            raise UsageError(f"cannot split at {name!r}: every output must come after it")
        cut = sum(stretch.stop - stretch.start for each, stretch in self._stretches.items() if each in early)
        return (
            self._assemble(self.channels, early, [name], self.parameters[:cut]),
            self._assemble(self._depths[name], late, self.outputs, self.parameters[cut:]),
        )

    # Keeping

    def copy(self, dtype: DTypeLike | None = None) -> Self:
        """An independent copy, optionally computing in float64."""
        parameters = self.parameters.astype(np.promote_types(dtype or self.parameters.dtype, np.float32))
        graph = self._assemble(self.channels, self.nodes, self.outputs, parameters)
        graph.ranges = self.ranges
        return graph

    def state(self, *, half: bool = False) -> State:
        """Everything that defines the graph. `half` rounds the weights to float16, for half the size."""
        return {
            "channels": self.channels,
            "nodes": [
                {"name": name, "plan": states.describe(plan), "sources": sources}
                for name, (plan, *sources) in self.nodes.items()
            ],
            "outputs": list(self.outputs),
            "parameters": states.stored(self.parameters, half),
            "ranges": self.ranges,
        }

    @classmethod
    def from_state(cls, state: State, activations: Iterable[Activation] = ()) -> Self:
        """The inverse of `state`. Activations of your own are stored by name only, so pass them again."""
        plans = states.plans((node["plan"] for node in state["nodes"]), _SOURCE_COUNTS, activations)
        nodes = {node["name"]: (plan, *node["sources"]) for node, plan in zip(state["nodes"], plans, strict=True)}
        if len(nodes) != len(plans):
            raise UsageError("two nodes have the same name")
        graph = cls._assemble(state["channels"], nodes, state["outputs"], states.restored(state["parameters"]))
        graph.ranges = _checked_ranges(state.get("ranges", {}), graph)
        return graph

    def save(self, target: StrPath | BinaryIO, *, half: bool = False) -> None:
        storage.save(target, FILE_KIND, self.state(half=half))

    @classmethod
    def load(cls, source: StrPath | BinaryIO, activations: Iterable[Activation] = ()) -> Self:
        return storage.load(source, FILE_KIND, lambda state: cls.from_state(state, activations))


def _checked_ranges(ranges: Mapping[str, Sequence[float]], graph: Graph) -> dict[str, tuple[float, float]]:
    is_whole = ranges.keys() == {INPUT, *graph.nodes}
    if ranges and not (is_whole and all(-math.inf < low <= 0 < high < math.inf for low, high in ranges.values())):
        raise UsageError("every node needs a finite range of values")
    return {name: (low, high) for name, (low, high) in ranges.items()}


def _resolved(name: str, node: Any, depths: Mapping[str, int]) -> Node:
    """A checked node, given the number of channels of each node before it."""
    if not isinstance(name, str) or name in depths:
        raise UsageError(f"a node's name must be a string other than {INPUT!r}, not {name!r}")
    if not isinstance(node, tuple | list) or not node or type(node[0]) not in _SOURCE_COUNTS:
        raise UsageError(f"node {name!r} must be a Convolution, Add or Upsample followed by its sources, not {node!r}")
    plan, *sources = node
    count = _SOURCE_COUNTS[type(plan)]
    if len(sources) != count or not all(isinstance(source, str) and source in depths for source in sources):
        raise UsageError(f"node {name!r} needs {count} of {', '.join(depths)} as its sources, not {sources}")
    if len({depths[source] for source in sources}) > 1:
        raise UsageError(f"node {name!r} adds nodes with different numbers of channels")
    plan = plan.resolved()
    if any(max(pair) > MAX_SPAN for pair in vars(plan).values() if isinstance(pair, tuple)):
        raise UsageError(f"node {name!r} has a size, stride, padding, dilation or factor over {MAX_SPAN}")
    return (plan, *sources)
