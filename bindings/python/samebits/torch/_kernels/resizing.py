"""Interpolation: the library resizes one axis at a time, from the last to the first."""

from typing import Any, NamedTuple

import torch

from .._library import Tensor, call, compute, gradients, in_format_of, require
from .._table import floats

FLOOR, LINEAR, CUBIC = 0, 4, 5  # sbi_resize_mode


class Filter(NamedTuple):
    mode: int
    centred: bool = True
    antialias: bool = False

    def steps(
        self, shape: Any, sizes: list[int], options: tuple[Any, ...]
    ) -> list[tuple[Any, ...]]:
        """The parameters for each axis that changes, in order."""
        require(len(shape) == 2 + len(sizes) and min(*shape[1:], *sizes) > 0, "the sizes are wrong")
        aligned, *scales = (False, *options) if self.mode == FLOOR else options
        scales += [None] * (len(sizes) - len(scales))
        shaping = (-0.5 if self.antialias else -0.75, self.antialias, self.antialias)
        return [
            (2 + i, self.mode, size, *self._positions(shape[2 + i], size, aligned, scale), *shaping)
            for i, (size, scale) in enumerate(zip(sizes, scales, strict=True))
            if size != shape[2 + i] or (self.mode == CUBIC and scale and shape[2:] != tuple(sizes))
        ][::-1]

    def _positions(self, old: int, new: int, aligned: bool, scale: float | None) -> tuple[Any, ...]:
        ratio = (old - 1, new - 1) if aligned else (1, scale) if scale else (old, new)
        if not self.centred or (aligned and not self.antialias):
            return (0, *ratio, 0)
        return (0.5, *ratio, 0 if self.mode == FLOOR else -0.5)


def _resizer(name: str, how: Filter) -> None:
    def forward(x: Tensor, sizes: list[int], *options: Any) -> Tensor:
        require(x.dtype in (torch.float32, torch.uint8), "x must be a float or uint8")
        y = x
        for params in how.steps(x.shape, sizes, options):
            y = call("resize", (y,), params)
        if y.dtype != x.dtype:
            y = compute("round", y).to(x.dtype)  # the cast saturates
        return x.clone() if y is x else in_format_of(y, x)

    def backward(g: Tensor, sizes: list[int], shape: list[int], *options: Any) -> Tensor:
        steps = how.steps(tuple(shape), sizes, options)
        for params in steps[::-1]:
            axis = params[0]
            like = g.new_zeros(()).expand(*g.shape[:axis], shape[axis], *g.shape[axis + 1 :])
            (g,) = gradients("resize", (like,), params, g)
        return g if steps else g.clone()

    floats(name, integers="own")(forward)
    floats(f"{name}_backward")(backward)


for _dims in "123":
    _resizer(f"upsample_nearest{_dims}d", Filter(FLOOR, centred=False))
    _resizer(f"_upsample_nearest_exact{_dims}d", Filter(FLOOR))
for _name in ("linear1d", "bilinear2d", "trilinear3d"):
    _resizer(f"upsample_{_name}", Filter(LINEAR))
_resizer("upsample_bicubic2d", Filter(CUBIC))
_resizer("_upsample_bilinear2d_aa", Filter(LINEAR, antialias=True))
_resizer("_upsample_bicubic2d_aa", Filter(CUBIC, antialias=True))
