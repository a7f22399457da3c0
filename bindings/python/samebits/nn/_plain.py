"""Modules that learn nothing: each holds the arguments of one of the library's functions.

`inplace` is accepted where PyTorch has it, and ignored: the input is never written.
"""

from typing import Any, Literal

from .. import _conv, _functions
from .._arithmetic import relu
from .._arrays import Array
from .._conv import Padding, Sizes
from .._reductions import Reduction, mse_loss
from .._softmax import cross_entropy, log_softmax, softmax
from .._tensor import Tensor
from ..random import Generator, dropout
from ._layer import Shown


class _Plain(Shown):
    """Calls `_function` with x and the attributes named in `_shown`."""

    _function: Any

    def forward(self, x: Array) -> Any:
        return type(self)._function(x, *(getattr(self, name) for name in self._shown))


class Identity(Shown):
    """Stands in for any module, so it takes any arguments."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        pass

    def forward(self, x: Any) -> Any:
        return x


class Flatten(Shown):
    """Merges the axes from start_dim to end_dim."""

    _shown = ("start_dim", "end_dim")

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, x: Array) -> Tensor:
        return (x if isinstance(x, Tensor) else Tensor(x)).flatten(self.start_dim, self.end_dim)


class Dropout(Shown):
    """In training, each element is 0 with probability p, and otherwise x / (1 - p)."""

    _shown = ("p",)

    def __init__(
        self, p: float = 0.5, inplace: bool = False, *, generator: Generator | None = None
    ) -> None:
        dropout(0, p, training=False)  # checks p
        self.p, self.generator = p, generator

    def forward(self, x: Array) -> Any:
        return dropout(x, self.p, self.training, generator=self.generator)


class ReLU(_Plain):
    _function = relu

    def __init__(self, inplace: bool = False) -> None:
        pass


class SiLU(_Plain):
    _function = _functions.silu

    def __init__(self, inplace: bool = False) -> None:
        pass


class Sigmoid(_Plain):
    _function = _functions.sigmoid


class Softplus(_Plain):
    _function = _functions.softplus


class Tanh(_Plain):
    _function = _functions.tanh


class GELU(_Plain):
    _function, _shown = _functions.gelu, ("approximate",)

    def __init__(self, approximate: Literal["none", "tanh"] = "none") -> None:
        self.approximate = approximate


class LeakyReLU(_Plain):
    _function, _shown = _functions.leaky_relu, ("negative_slope",)

    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        self.negative_slope = negative_slope


class ELU(_Plain):
    _function, _shown = _functions.elu, ("alpha",)

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        self.alpha = alpha


class _AlongAxis(_Plain):
    _shown = ("dim",)

    def __init__(self, dim: int = -1) -> None:
        self.dim = dim


class Softmax(_AlongAxis):
    _function = softmax


class LogSoftmax(_AlongAxis):
    _function = log_softmax


class _MaxPool(_Plain):
    _shown = ("kernel_size", "stride", "padding", "dilation", "ceil_mode")

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Padding = 0,
        dilation: Sizes = 1,
        *,
        ceil_mode: bool = False,
    ) -> None:
        self.kernel_size, self.stride, self.padding = kernel_size, stride, padding
        self.dilation, self.ceil_mode = dilation, ceil_mode


class MaxPool1d(_MaxPool):
    _function = _conv.max_pool1d


class MaxPool2d(_MaxPool):
    _function = _conv.max_pool2d


class _AvgPool(_Plain):
    _shown = ("kernel_size", "stride", "padding", "ceil_mode", "count_include_pad")

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Padding = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        self.kernel_size, self.stride, self.padding = kernel_size, stride, padding
        self.ceil_mode, self.count_include_pad = ceil_mode, count_include_pad


class AvgPool1d(_AvgPool):
    _function = _conv.avg_pool1d


class AvgPool2d(_AvgPool):
    _function = _conv.avg_pool2d


class _AdaptiveAvgPool(_Plain):
    _shown = ("output_size",)

    def __init__(self, output_size: Sizes) -> None:
        self.output_size = output_size


class AdaptiveAvgPool1d(_AdaptiveAvgPool):
    _function = _conv.adaptive_avg_pool1d


class AdaptiveAvgPool2d(_AdaptiveAvgPool):
    _function = _conv.adaptive_avg_pool2d


class CrossEntropyLoss(Shown):
    """`samebits.cross_entropy`: the classes are the logits' last axis, and not their second."""

    _shown = ("ignore_index", "reduction", "label_smoothing")
    weight: Tensor | None

    def __init__(
        self,
        weight: Array | None = None,
        *,
        ignore_index: int = -100,
        reduction: Reduction = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        self.register_buffer("weight", weight)
        self.ignore_index, self.reduction = ignore_index, reduction
        self.label_smoothing = label_smoothing

    def forward(self, logits: Array, targets: Array) -> Any:
        options = {name: getattr(self, name) for name in self._shown}
        return cross_entropy(logits, targets, self.weight, **options)


class MSELoss(Shown):
    _shown = ("reduction",)

    def __init__(self, *, reduction: Reduction = "mean") -> None:
        self.reduction = reduction

    def forward(self, x: Array, target: Array) -> Any:
        return mse_loss(x, target, self.reduction)
