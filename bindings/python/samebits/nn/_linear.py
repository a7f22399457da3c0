"""The linear, embedding and convolution layers."""

from collections.abc import Sequence

from .._arrays import Array
from .._shapes import integers
from .._tensor import Tensor
from ..random import Generator
from ._layer import Layer, Settings
from ._module import Parameter


class Linear(Layer):
    """x @ weight.T + bias."""

    _shown = ("in_features", "out_features")
    _slots = ("weight", "bias")
    weight: Parameter
    bias: Parameter | None

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        *,
        generator: Generator | None = None,
    ) -> None:
        self.in_features, self.out_features = in_features, out_features
        self._create(generator, bias)

    def _settings(self) -> Settings:
        return "Linear", self.in_features, self.out_features, ()

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, bias={self.bias is not None}"

    def forward(self, x: Array) -> Tensor:
        return self._run(x)


class Embedding(Layer):
    """The rows of `weight` that the ids name. Row `padding_idx` starts as 0 and is not learned."""

    _shown = ("num_embeddings", "embedding_dim", "padding_idx")
    weight: Parameter

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        *,
        generator: Generator | None = None,
    ) -> None:
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx = padding_idx
        self._create(generator, False)

    def _settings(self) -> Settings:
        padding = (self.padding_idx is not None, self.padding_idx or 0)
        return "Embedding", self.num_embeddings, self.embedding_dim, padding

    def forward(self, ids: Array) -> Tensor:
        return self._run(ids)


class _Conv(Layer):
    _shown = (
        "in_channels",
        "out_channels",
        "kernel_size",
        "stride",
        "padding",
        "dilation",
        "groups",
    )
    _axes: int
    weight: Parameter
    bias: Parameter | None

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int | Sequence[int],
        stride: int | Sequence[int] = 1,
        padding: int | Sequence[int] | str = 0,
        dilation: int | Sequence[int] = 1,
        groups: int = 1,
        bias: bool = True,
        *,
        generator: Generator | None = None,
    ) -> None:
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size = self._each_axis("kernel_size", kernel_size)
        self.stride = self._each_axis("stride", stride)
        self.dilation = self._each_axis("dilation", dilation)
        self.padding = padding if isinstance(padding, str) else self._each_axis("padding", padding)
        self._create(generator, bias)

    def _each_axis(self, name: str, value: int | Sequence[int]) -> tuple[int, ...]:
        numbers = integers(value)
        if len(numbers) not in (1, self._axes):
            raise ValueError(f"{name} is {value}, but must be one number or {self._axes}")
        return numbers * (self._axes // len(numbers))

    def _padding(self, axis: int) -> tuple[int, int]:
        if not isinstance(self.padding, str):
            return self.padding[axis], self.padding[axis]
        if self.padding == "valid":
            return 0, 0
        if self.padding != "same" or self.stride[axis] != 1:
            raise ValueError(
                f"padding is {self.padding!r}, but must be numbers, 'valid' or, at stride 1, 'same'"
            )
        total = self.dilation[axis] * (self.kernel_size[axis] - 1)
        return total // 2, total - total // 2

    def _settings(self) -> Settings:
        axes = (
            (self.kernel_size[i], self.stride[i], self.dilation[i], *self._padding(i))
            for i in range(self._axes)
        )
        return "Conv", self.in_channels, self.out_channels, (self.groups, *axes)

    def forward(self, x: Array) -> Tensor:
        return self._run(x)


class Conv1d(_Conv):
    """A convolution of x (batch, channels, length). `padding` may be "valid" or "same"."""

    _axes = 1


class Conv2d(_Conv):
    """A convolution of x (batch, channels, height, width). `padding` may be "valid" or "same"."""

    _axes = 2
