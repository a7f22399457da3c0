"""The callers' arrays on the way into the library, and its results on the way out.

The C module takes Tensors, numbers and plain ndarrays by itself. All else is adapted here.
"""

from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _torch
from ._grad_mode import is_grad_enabled

if TYPE_CHECKING:
    from torch import Tensor as TorchTensor
else:
    TorchTensor = Any

Array: TypeAlias = ArrayLike | _core.TensorBase | TorchTensor
Out: TypeAlias = NDArray[Any] | _core.TensorBase | TorchTensor


def call(
    op: str | _core.PackedMatrix,
    inputs: tuple[object, ...],
    params: tuple[SupportsFloat, ...] = (),
    outs: tuple[object, ...] = (None,),
    detach: bool = False,
) -> Any:
    """Run an operation of the library's list, and return its output or a tuple of them.

    The tuples have one item for each input, parameter and output. None stands for an absent input,
    or for an output to allocate: a Tensor if any input is one, or else a torch tensor if any is.
    A torch input that would lose its gradient is an error unless `detach` is set.
    """
    result = _core.call(op, inputs, params, outs)
    if result is NotImplemented:
        return _adapt_and_call(op, inputs, params, outs, detach)
    return result


def _adapt_and_call(
    op: str | _core.PackedMatrix,
    inputs: tuple[object, ...],
    params: tuple[SupportsFloat, ...],
    outs: tuple[object, ...],
    detach: bool,
) -> Any:
    operands = [
        x if x is None else operand(name, x, detach=detach)
        for name, x in zip(_core.input_names(op), inputs, strict=True)
    ]
    targets = [out if out is None else _target(out) for out in outs]
    written = [_torch.export("out", x) if _torch.is_tensor(x) else x for x in targets]
    results = _core.call(op, tuple(operands), params, tuple(written))
    if results is NotImplemented:
        raise TypeError("an array's memory is in a form that samebits can't read")

    if len(outs) == 1:
        return _deliver(results, outs[0], targets[0], inputs)
    return tuple(_deliver(*each, inputs) for each in zip(results, outs, targets, strict=True))


def operand(name: str, x: Any, *, detach: bool = False, keep_type: bool = False) -> object:
    """`x` in a form that the C module reads; a copy only if its memory won't do.

    A type that the library lacks is replaced by one that gives the same float32 values, or is an
    error under `keep_type`.
    """
    if isinstance(x, _core.TensorBase):
        return x
    if _torch.is_tensor(x):
        return _torch.export(name, _torch.readable(name, x, detach, keep_type))
    if not detach and _lists_gradients(x) and is_grad_enabled():
        raise ValueError(
            f"{name} is a list of tensors whose gradients would be lost: use samebits.stack"
        )
    array = _numbers(name, x)
    if array.dtype.char == "g":
        if keep_type:
            raise TypeError(f"{name} is longdouble, whose bytes differ between machines")
        return _round_to_odd(array)
    return array if _is_direct(array) else array.astype(array.dtype.newbyteorder("="))


def _lists_gradients(x: object, depth: int = 16) -> bool:
    """Whether x is a list, or lists within lists, with a tensor that requires gradients."""
    if not isinstance(x, list | tuple) or depth == 0 or {*map(type, x)} <= {float, int, bool}:
        return False
    return any(
        getattr(item, "requires_grad", False) or _lists_gradients(item, depth - 1) for item in x
    )


def _numbers(name: str, x: Any) -> NDArray[Any]:
    if type(x) is not np.ndarray and isinstance(x, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array, whose mask would be ignored: use .filled()")
    try:
        array = np.asarray(x)
    except ValueError as error:
        raise ValueError(f"{name} can't be read as an array: {error}") from error
    if array.dtype.kind not in "biuf":
        raise TypeError(
            f"{name} must hold real numbers, but is a {type(x).__name__} of dtype {array.dtype}"
        )
    return array


def _is_direct(array: NDArray[Any]) -> bool:
    """Whether the elements are native, and aligned to their size as the library asks."""
    if not (array.dtype.isnative and array.flags.aligned):
        return False
    size = array.itemsize
    return array.dtype.alignment == size or not any(
        bytes_ % size for bytes_ in (array.ctypes.data, *array.strides)
    )


def _round_to_odd(wide: NDArray[np.longdouble]) -> NDArray[np.float64]:
    """The float64 neighbour whose last bit is odd, which rounds to float32 as `wide` does."""
    with np.errstate(all="ignore"):
        near = wide.astype(np.float64)
        other = np.nextafter(near, np.where(wide > near, np.inf, -np.inf))
        is_wrong = ((wide > near) | (wide < near)) & (near.view(np.uint64) % np.uint64(2) == 0)
    return np.where(is_wrong, other, near)


def _target(out: Any) -> Any:
    """What the library writes for `out`: its own memory, or a stand-in to be copied to it."""
    if isinstance(out, _core.TensorBase):
        return out
    if _torch.is_tensor(out):
        return _torch.writable(out)
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array or a tensor, not {type(out).__name__}")
    array = _numbers("out", out)
    if array.dtype.char == "g":
        raise TypeError("out is longdouble, which no result is")
    if not array.flags.writeable:
        raise ValueError("out is read-only")
    if _is_direct(array):
        return array
    if array.size and any(n > 1 and not s for n, s in zip(array.shape, array.strides, strict=True)):
        raise ValueError(f"out has strides {array.strides}, under which its elements overlap")
    return np.empty(array.shape, array.dtype.newbyteorder("="))


def in_kind(result: Any, inputs: tuple[object, ...]) -> Any:
    """A new result of the C module, as a torch tensor if the inputs call for one."""
    if not any(map(_torch.is_tensor, inputs)):
        return result
    if not isinstance(result, _core.TensorBase):
        return _torch.from_numpy(np.asarray(result))
    if any(isinstance(x, _core.TensorBase) for x in inputs):
        return result
    if result.device != "cpu":
        return _torch.from_dlpack(result._dlpack())
    return call("copy", (result,), (), (_torch.empty_bfloat16(result.shape),))


def _deliver(result: Any, out: Any, target: Any, inputs: tuple[object, ...]) -> Any:
    if out is None:
        return in_kind(result, inputs)
    if isinstance(out, _core.TensorBase):
        return out
    if _torch.is_tensor(out):
        _torch.finish_writing(out, target)
    elif not np.may_share_memory(out, target):
        np.copyto(out, target)
    return out
