"""Rarer operators, in the steps that PyTorch itself gives for them. Each step comes back to us."""

from typing import Any

import torch
from torch._decomp import decomposition_table

from .._library import Tensor
from .._table import floats, override

_OF_FLOATS = """
    affine_grid_generator col2im glu glu_backward hardshrink heaviside linalg_cross logaddexp2
    logit_backward soft_margin_loss soft_margin_loss_backward softshrink
"""
_OF_NUMBERS = "deg2rad mvlgamma rad2deg sinc special_entr"

for _name in (*_OF_FLOATS.split(), *_OF_NUMBERS.split()):
    if _steps := decomposition_table.get(getattr(torch.ops.aten, _name).default):
        floats(_name, integers="float" if _name in _OF_NUMBERS.split() else "pass")(_steps)


@override("grid_sampler")
def grid_sampler(x: Tensor, grid: Tensor, *options: Any) -> Any:
    """PyTorch gives no steps for the backward operator, so autograd goes through these."""
    if not x.ndim == grid.ndim == 4 or x.dtype != grid.dtype or grid.shape[::3] != (len(x), 2):
        return NotImplemented
    steps = decomposition_table[torch.ops.aten.grid_sampler_2d.default]
    return steps(x.float(), grid.float(), *options).to(x.dtype)
