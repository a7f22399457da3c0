"""The graph layers, with PyTorch Geometric's meaning.

x is (nodes, in_channels), and edge_index is (2, edges): the sources, then the destinations.
"""

from .._arrays import Array
from .._tensor import Tensor
from ..random import Generator
from ._layer import FROM_OWNER, Layer, Settings
from ._linear import Linear
from ._module import Parameter


def _unbiased(inputs: int, outputs: int) -> Linear:
    part = Linear(inputs, outputs, generator=FROM_OWNER)
    part.bias = None
    return part


class GCNConv(Layer):
    """Kipf and Welling's graph convolution. Self loops need `normalize`, and default to it."""

    _shown = ("in_channels", "out_channels", "add_self_loops", "normalize")
    lin: Linear
    bias: Parameter | None

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        add_self_loops: bool | None = None,
        normalize: bool = True,
        bias: bool = True,
        generator: Generator | None = None,
    ) -> None:
        self.in_channels, self.out_channels = in_channels, out_channels
        if add_self_loops and not normalize:
            raise ValueError("add_self_loops is set, but self loops are added only with normalize")
        self.add_self_loops = normalize if add_self_loops is None else add_self_loops
        self.normalize = normalize
        self._create(generator, bias, lin=_unbiased(in_channels, out_channels))

    def _settings(self) -> Settings:
        rest = (not self.add_self_loops, not self.normalize)
        return "GCNConv", self.in_channels, self.out_channels, rest

    def forward(self, x: Array, edge_index: Array, edge_weight: Array | None = None) -> Tensor:
        return self._run(x, edge_index=edge_index, edge_weight=edge_weight)


class SAGEConv(Layer):
    """GraphSAGE: lin_l of the neighbours' mean, plus lin_r of the node itself."""

    _shown = ("in_channels", "out_channels", "root_weight")
    lin_l: Linear
    lin_r: Linear

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        root_weight: bool = True,
        bias: bool = True,
        generator: Generator | None = None,
    ) -> None:
        self.in_channels, self.out_channels = in_channels, out_channels
        self.root_weight = root_weight
        lin_l, lin_r = (_unbiased(in_channels, out_channels) for _ in range(2))
        self._create(generator, bias, lin_l=lin_l, lin_r=lin_r)

    def _settings(self) -> Settings:
        return "SAGEConv", self.in_channels, self.out_channels, (not self.root_weight,)

    def forward(self, x: Array, edge_index: Array) -> Tensor:
        return self._run(x, edge_index=edge_index)


class GATConv(Layer):
    """Graph attention. The heads are side by side with `concat`, and otherwise averaged."""

    _shown = ("in_channels", "out_channels", "heads", "concat", "negative_slope", "add_self_loops")
    lin: Linear
    att_src: Parameter
    att_dst: Parameter
    bias: Parameter | None

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        heads: int = 1,
        concat: bool = True,
        negative_slope: float = 0.2,
        *,
        add_self_loops: bool = True,
        bias: bool = True,
        generator: Generator | None = None,
    ) -> None:
        self.in_channels, self.out_channels, self.heads = in_channels, out_channels, heads
        self.concat, self.negative_slope = concat, negative_slope
        self.add_self_loops = add_self_loops
        self._create(generator, bias, lin=_unbiased(in_channels, heads * out_channels))

    def _settings(self) -> Settings:
        rest = (self.heads, self.negative_slope, not self.add_self_loops, not self.concat)
        return "GATConv", self.in_channels, self.out_channels, rest

    def forward(self, x: Array, edge_index: Array) -> Tensor:
        return self._run(x, edge_index=edge_index)
