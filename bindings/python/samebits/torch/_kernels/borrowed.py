"""Rarer operators, in the steps that PyTorch itself gives for them. Each step comes back to us."""

import torch
from torch._decomp import decomposition_table

from .._table import floats

_OF_FLOATS = """
    affine_grid_generator col2im glu glu_backward grid_sampler_2d hardshrink hardshrink_backward
    heaviside linalg_cross logaddexp2 logit_backward multi_margin_loss softshrink softshrink_backward
    soft_margin_loss soft_margin_loss_backward
"""
_OF_NUMBERS = "deg2rad mvlgamma rad2deg sinc special_entr"

for _name in (*_OF_FLOATS.split(), *_OF_NUMBERS.split()):
    if _steps := decomposition_table.get(getattr(torch.ops.aten, _name).default):
        floats(_name, integers="float" if _name in _OF_NUMBERS.split() else "pass")(_steps)
