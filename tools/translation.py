"""glifo.nn's networks in PyTorch, which trains them several times as fast in bfloat16."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from glifo.arrays import Floats
from glifo.nn import Add, Convolution, Graph, Network

EPSILON = 1e-5


class Affine(nn.Module):
    """One layer's weights, as output × patch, and its bias: views of a glifo network's, copied."""

    def __init__(self, weights: Floats, bias: Floats) -> None:
        super().__init__()
        self.views = weights, bias
        self.weights, self.bias = nn.Parameter(torch.tensor(weights.T.copy())), nn.Parameter(torch.tensor(bias))

    def forward(self, inputs: Tensor, plan: Convolution | None = None) -> Tensor:
        return self.sums(inputs, plan, self.bias)

    def sums(self, inputs: Tensor, plan: Convolution | None, bias: Tensor | None) -> Tensor:
        if plan is None:
            return functional.linear(inputs, self.weights, bias)
        filters = self.weights.view(plan.channels, *plan.size, -1).permute(0, 3, 1, 2)
        return functional.conv2d(inputs, filters, bias, plan.stride, plan.padding, plan.dilation)

    def folded(self) -> tuple[Tensor, Tensor]:
        return self.weights, self.bias


class Normalised(Affine):
    """With batch normalisation, without which a high learning rate leaves many units dead.

    It takes its gain and bias from the first batch, so that it starts as the plain layer that it was made from.
    """

    def __init__(self, weights: Floats, bias: Floats) -> None:
        super().__init__(weights, bias)
        self.gain = nn.Parameter(torch.ones(len(bias)))
        self.mean, self.variance = nn.Buffer(torch.zeros(len(bias))), nn.Buffer(torch.ones(len(bias)))
        self._is_fitted = False

    def forward(self, inputs: Tensor, plan: Convolution | None = None) -> Tensor:
        if not self._is_fitted:
            self._fit(inputs, plan)
        sums = self.sums(inputs, plan, None)
        return functional.batch_norm(sums, self.mean, self.variance, self.gain, self.bias, True, eps=EPSILON)

    @torch.no_grad()
    def _fit(self, inputs: Tensor, plan: Convolution | None) -> None:
        self.variance[:], self.mean[:] = torch.var_mean(self.sums(inputs, plan, None).float(), (0, 2, 3), correction=0)
        self.gain[:] = (self.variance + EPSILON).sqrt()
        self.bias += self.mean
        self._is_fitted = True

    def folded(self) -> tuple[Tensor, Tensor]:
        scales = self.gain / (self.variance + EPSILON).sqrt()
        return self.weights * scales[:, None], self.bias - self.mean * scales


class TorchNetwork(nn.Module):
    """Gives what its network gives, but the logits where that ends in a softmax.

    A graph's hidden convolutions are normalised, but for the first `plain` ones, whose maps are too large to pay.
    """

    def __init__(self, network: Graph | Network, plain: int = 0) -> None:
        super().__init__()
        self.network = network
        if isinstance(network, Network):
            self.layers = nn.ModuleList(Affine(layer.weights, layer.bias) for layer in network.layers)
        else:
            names = [name for name, node in network.nodes.items() if isinstance(node[0], Convolution)]
            kinds = [Normalised if name in names[plain:-1] else Affine for name in names]
            self.layers = nn.ModuleList(kind(*network.weights(name)) for name, kind in zip(names, kinds, strict=True))

    @torch.no_grad()
    def write_back(self) -> None:
        """Give the network this twin's weights."""
        for layer in self.layers:
            weights, bias = layer.folded()
            layer.views[0][:], layer.views[1][:] = weights.detach().numpy().T, bias.detach().numpy()

    def forward(self, inputs: Tensor) -> Tensor | dict[str, Tensor]:
        if isinstance(self.network, Network):
            for layer, original in zip(self.layers, self.network.layers, strict=True):
                inputs = _activated(layer(inputs), original.activation.name)
            return inputs
        values, layers = {"input": inputs.permute(0, 3, 1, 2)}, iter(self.layers)
        for name, (plan, *sources) in self.network.nodes.items():
            given = [values[source] for source in sources]
            if isinstance(plan, Convolution):
                values[name] = _activated(next(layers)(*given, plan), plan.activation.name)
            elif isinstance(plan, Add):
                values[name] = torch.add(*given)
            else:
                values[name] = functional.interpolate(*given, scale_factor=plan.factor)
        return {name: values[name].permute(0, 2, 3, 1) for name in self.network.outputs}


def _activated(sums: Tensor, name: str) -> Tensor:
    return {"relu": Tensor.relu_, "identity": torch.as_tensor, "softmax": torch.as_tensor}[name](sums)
