"""The library's operations and gradient rules, on PyTorch's tensors and on their device."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import torch

from .. import _core

Tensor: TypeAlias = Any
Number: TypeAlias = float | int | bool

if not hasattr(torch.Tensor, "__dlpack_c_exchange_api__"):
    raise ImportError(f"samebits.torch needs PyTorch 2.10 or later, not {torch.__version__}")

_DTYPES = (  # in the order of sb_dtype
    *("float32", "int64", "int32", "int8", "uint8", "bool", "float16", "bfloat16", "float64"),
    *("int16", "uint16", "uint32", "uint64"),
)
_core.aten_setup(
    torch.Tensor,
    torch.Tensor.__dlpack_c_exchange_api__,
    tuple(getattr(torch, name) for name in _DTYPES),
    torch.get_default_dtype,
)

call = _core.aten_call
apply = _core.aten_map
record = _core.aten_record
replay = _core.aten_replay
survey = _core.aten_survey

# What `survey` finds. INTEGER includes bool, and FOREIGN is whatever the library can't read.
FLOAT32, FLOAT16, BFLOAT16, FLOAT64, INTEGER, FOREIGN = 1, 2, 4, 8, 16, 32
HALVES = FLOAT16 | BFLOAT16
FLOATS = FLOAT32 | HALVES

# What `apply` makes of inputs that are all integers.
DECLINES, GIVES_FLOATS, KEEPS_INT64 = 0, 1, 2


def compute(op: str, *inputs: object) -> Tensor:
    """An elementwise step of a longer formula."""
    return apply(op, GIVES_FLOATS, None, *inputs)


def require(condition: object, rule: str) -> None:
    """PyTorch gets to say what is wrong. If it sees nothing, the call is one that we lack."""
    if not condition:
        raise ValueError(rule)


def resized(out: Tensor, shape: torch.Size) -> Tensor:
    """An `out=` tensor in a result's shape. The library's memory can't grow, and is let go."""
    if shape.numel() > out.numel() and not out.untyped_storage().resizable():
        out.set_()
    return out if out.shape == shape else out.resize_(shape)


def gradients(
    op: str,
    inputs: tuple[Tensor, ...],
    params: tuple[Any, ...],
    grad: Tensor,
    wanted: Sequence[bool] = (True,),
    kept: Sequence[Tensor] = (),
) -> tuple[Tensor, ...]:
    """The gradient of each input, or None, by the operation's own rule.

    `kept` is what that rule reads beside the inputs. Without it, the operation runs again.
    """
    mask = sum(1 << i for i, want in enumerate(wanted) if want and inputs[i] is not None)
    if not mask:
        return (None,) * len(inputs)
    rehearsal = record(op, inputs, params, mask, True)
    if not rehearsal or sum(x is ... for x in rehearsal[2]) != len(kept):
        return _core.aten_differentiate(op, inputs, params, mask, grad)
    rest = iter(kept)
    return replay(rehearsal[1], tuple(next(rest) if x is ... else x for x in rehearsal[2]), grad)


def in_format_of(result: Tensor, *models: Tensor) -> Tensor:
    """PyTorch's images come out with their channels last if they went in that way."""
    if result is None:
        return None
    for x in models:
        if x.ndim > 3 and x.stride(1) <= x.stride(-1):
            layout = torch._prims_common.suggest_memory_format(x)
            if layout != torch.contiguous_format:
                return result.contiguous(memory_format=layout)
    return result.contiguous()
