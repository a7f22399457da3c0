"""Unchanged PyTorch code, with the same bits on every machine. docs/pytorch.md is the manual.

with samebits.torch.deterministic_mode():
    torch.manual_seed(0)
    train(Model())
"""

from ._distributed import backward_in_order
from ._hashes import model_output_hash, tensor_hash
from ._mode import deterministic, deterministic_mode, patch_torch, stats, unpatch_torch
from ._state import NotReproducibleError, NotReproducibleWarning
from ._trace import Difference, Trace, first_difference, trace

__all__ = [
    "Difference",
    "NotReproducibleError",
    "NotReproducibleWarning",
    "Trace",
    "backward_in_order",
    "deterministic",
    "deterministic_mode",
    "first_difference",
    "model_output_hash",
    "patch_torch",
    "stats",
    "tensor_hash",
    "trace",
    "unpatch_torch",
]
