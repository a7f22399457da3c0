"""The library's operations and gradient rules, on PyTorch's tensors and on their device."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import torch

from .. import _core

Tensor: TypeAlias = Any
Number: TypeAlias = float | int | bool

if not hasattr(torch.Tensor, "__dlpack_c_exchange_api__"):
    raise ImportError(f"samebits.torch needs PyTorch 2.10 or later, not {torch.__version__}")

DTYPES = tuple(  # in the order of sb_dtype
    getattr(torch, name)
    for name in (
        *("float32", "int64", "int32", "int8", "uint8", "bool", "float16", "bfloat16", "float64"),
        *("int16", "uint16", "uint32", "uint64"),
    )
)
_core.aten_setup(
    torch.Tensor, torch.Tensor.__dlpack_c_exchange_api__, DTYPES, torch.get_default_dtype
)
_core.aten_link(os.fsencode(torch._C.__file__))

call = _core.aten_call
apply = _core.aten_map
record = _core.aten_record
replay = _core.aten_replay
survey = _core.aten_survey
has_negated = _core.aten_has_negated

# What `survey` finds. INTEGER includes bool, and FOREIGN is whatever the library can't read.
FLOAT32, FLOAT16, BFLOAT16, FLOAT64, INTEGER, FOREIGN = 1, 2, 4, 8, 16, 32
HALVES = FLOAT16 | BFLOAT16
FLOATS = FLOAT32 | HALVES

# What `apply` makes of inputs that are all integers.
DECLINES, GIVES_FLOATS, KEEPS_INT64 = 0, 1, 2


def compute(op: str, *inputs: object) -> Tensor:
    """An elementwise step of a longer formula."""
    return apply(op, GIVES_FLOATS, None, *inputs)


def tensors_in(value: object) -> Iterator[Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from tensors_in(item)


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
    flags = tuple(bool(want) and x is not None for want, x in zip(wanted, inputs, strict=False))
    if not any(flags):
        return (None,) * len(inputs)
    rehearsal = record(op, inputs, params, flags, True)
    if not rehearsal or len(rehearsal[2]) != len(kept):
        return _core.aten_differentiate(op, inputs, params, flags, grad)
    return replay(rehearsal[1], (*inputs, *kept), grad)


def as_type(x: Tensor, dtype: Any) -> Tensor:
    """`x.to(dtype)`, which takes a microsecond to do nothing."""
    return x if x.dtype is dtype else x.to(dtype)


def in_format_of(result: Tensor, *models: Tensor) -> Tensor:
    """PyTorch's images come out with their channels last if they went in that way."""
    if result is None:
        return None
    for x in models:
        if len(strides := x.stride()) > 3 and strides[1] <= strides[-1]:
            layout = torch._prims_common.suggest_memory_format(x)
            if layout != torch.contiguous_format:
                return result.contiguous(memory_format=layout)
    return result.contiguous()
