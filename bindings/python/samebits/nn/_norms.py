"""The normalisation layers."""

from collections.abc import Sequence

from .._arrays import Array
from .._shapes import integers, shape_of
from .._tensor import Tensor
from ._layer import Layer, Settings
from ._module import Parameter


class _RowNorm(Layer):
    _shown = ("normalized_shape", "eps", "elementwise_affine")
    _kind: str
    weight: Parameter | None

    def __init__(self, shape: int | Sequence[int], eps: float, affine: bool, bias: bool) -> None:
        self.normalized_shape, self.eps, self.elementwise_affine = integers(shape), eps, affine
        self._create(None, affine and bias)

    def _settings(self) -> Settings:
        rest = (self.normalized_shape, self.eps, 0, self.elementwise_affine, False)
        return self._kind, 0, 0, rest

    def forward(self, x: Array) -> Tensor:
        return self._run(x)


class LayerNorm(_RowNorm):
    """Normalises x's last axes, which have this shape, to mean 0 and variance 1."""

    _kind = "LayerNorm"
    bias: Parameter | None

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
    ) -> None:
        super().__init__(normalized_shape, eps, elementwise_affine, bias)


class RMSNorm(_RowNorm):
    """Divides x's last axes, which have this shape, by their root mean square."""

    _kind = "RMSNorm"

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float = 1e-6,
        elementwise_affine: bool = True,
    ) -> None:
        super().__init__(normalized_shape, eps, elementwise_affine, False)


class _BatchNorm(Layer):
    _shown = ("num_features", "eps", "momentum", "affine", "track_running_stats")
    _ndims: tuple[int, ...]
    weight: Parameter | None
    bias: Parameter | None
    running_mean: Tensor | None
    running_var: Tensor | None
    num_batches_tracked: Tensor | None

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
    ) -> None:
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        self._create(None, affine)

    def _settings(self) -> Settings:
        if self.momentum is None:
            raise TypeError("momentum is None, but must be a number: there is no cumulative mean")
        shape = (self.num_features,)
        rest = (shape, self.eps, self.momentum, self.affine, self.track_running_stats)
        return "BatchNorm", 0, 0, rest

    def forward(self, x: Array) -> Tensor:
        if len(shape_of(x)) not in self._ndims:
            allowed = " or ".join(map(str, self._ndims))
            raise ValueError(
                f"{type(self).__name__}: x has shape {shape_of(x)}, but must have {allowed} axes"
            )
        return self._run(x)


class BatchNorm1d(_BatchNorm):
    """Normalises each channel of x (batch, channels) or (batch, channels, length)."""

    _ndims = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Normalises each channel of x (batch, channels, height, width)."""

    _ndims = (4,)
