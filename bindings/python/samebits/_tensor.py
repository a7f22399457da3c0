"""samebits.Tensor: an array that the library owns, and that can have a gradient."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _arithmetic, _core, _functions, _indexing, _reductions, _softmax, _sorting
from ._arrays import Array, call, operand
from ._grad_mode import is_grad_enabled, no_grad
from ._shapes import (
    broadcast_to,
    cast,
    check_axis,
    dtype_number,
    expand_dims,
    integers,
    reshape,
    squeeze,
    swapaxes,
    transpose,
)
from ._subscripts import subscript


def _operator(op: str, swapped: bool = False) -> Callable[[Any, Any], "Tensor"]:
    def method(self: Any, other: Any) -> Any:
        if other is None or isinstance(other, str):
            return NotImplemented
        return call(op, (other, self) if swapped else (self, other))

    return method


def _logical(op: str) -> Callable[[Any, Any], "Tensor"]:
    def method(self: Any, other: Any) -> Any:
        for x in (self, other):
            if str(getattr(x, "dtype", type(x).__name__)).removeprefix("torch.") != "bool":
                raise TypeError("&, |, ^ and ~ take only bool tensors")
        return call(op, (self, other))

    return method


def _in_place(op: str) -> Callable[[Any, Any], Any]:
    """While a result is being recorded, `x += y` makes a new tensor, as `x = x + y` does."""

    def method(self: Any, other: Any) -> Any:
        recorded = not self.is_leaf or (
            not self.requires_grad and getattr(other, "requires_grad", False)
        )
        return call(op, (self, other), (), (None if recorded and is_grad_enabled() else self,))

    return method


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    """It takes PyTorch's `dim` and `keepdim` too, and the empty arguments that NumPy passes on."""
    renamed = {"dim": "axis", "keepdim": "keepdims"}

    @functools.wraps(function)
    def method(*args: Any, **named: Any) -> Any:
        given = {renamed.get(name, name): x for name, x in named.items() if x is not None}
        return function(*args, **given)

    return method


def _spread(values: tuple[Any, ...]) -> tuple[int, ...]:
    """f(2, 3) and f((2, 3)) mean the same."""
    return integers(values[0] if len(values) == 1 else values)


def _check_device(device: object) -> None:
    devices = _core.info()["devices"]
    if str(device) not in devices:
        raise ValueError(f"device is {device!r}, but must be one of {', '.join(devices)}")


class Tensor(_core.TensorBase):
    """A copy of `data`. float64 is rounded to float32, unless `dtype` says otherwise."""

    __module__ = "samebits"
    __slots__ = ("__weakref__",)
    __array_priority__ = 1000  # so that `array + tensor` is ours too

    def __new__(
        cls,
        data: Array,
        requires_grad: bool = False,
        device: str | None = None,
        *,
        dtype: Any = None,
    ) -> Self:
        if device is not None:
            _check_device(device)
        number = -1 if dtype is None else dtype_number(dtype)
        self = super().__new__(cls, operand("data", data, detach=True), number)
        self.requires_grad = requires_grad
        return self

    @property
    def dtype(self) -> Any:
        """A NumPy dtype; or the string "bfloat16", which NumPy lacks."""
        return self._dtype_name if self._dtype_name == "bfloat16" else np.dtype(self._dtype_name)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    def numel(self) -> int:
        return self.size

    # Gradients

    @property
    def grad(self) -> "Tensor | None":
        """What backward passes have added up for this leaf, in float32. None clears it."""
        return self._grad()  # type: ignore[no-any-return]

    @grad.setter
    def grad(self, value: Array | None) -> None:
        self._set_grad(None if value is None else operand("grad", value, detach=True))

    def backward(
        self, gradient: Array | None = None, retain_graph: bool = False, create_graph: bool = False
    ) -> None:
        """Add this tensor's gradient to `.grad` of each leaf behind it."""
        if create_graph:
            raise NotImplementedError("samebits does not support second derivatives")
        self._backward(
            None if gradient is None else operand("gradient", gradient, detach=True), retain_graph
        )

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        self.requires_grad = requires_grad
        return self

    def detach(self) -> "Tensor":
        """A view that requires no gradients."""
        return self._detach()  # type: ignore[no-any-return]

    @property
    def data(self) -> "Tensor":
        """`detach()`. Assigning to it overwrites the elements."""
        return self.detach()

    @data.setter
    def data(self, value: Array) -> None:
        with no_grad():
            self.copy_(value)

    # Out of the library

    def numpy(self) -> NDArray[Any]:
        """A read-only view of the elements. bfloat16 gives a float32 copy."""
        return (self.detach().float() if self._dtype_name == "bfloat16" else self)._numpy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def item(self) -> Any:
        if self.size != 1:
            raise ValueError(f"a tensor of shape {self.shape} is not one number")
        return self.numpy().item()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __index__(self) -> int:
        return self.numpy().__index__()

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else repr(self)

    def __repr__(self) -> str:
        start = f"{type(self).__name__}("
        parts = [np.array2string(self.numpy(), separator=", ", prefix=start)]
        parts += [f"dtype={self._dtype_name}"] * (self._dtype_name != "float32")
        parts += ["requires_grad=True"] * self.requires_grad
        return f"{start}{', '.join(parts)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self.numpy(), self._dtype_name, self.requires_grad)

    # Copies and casts

    def clone(self) -> "Tensor":
        return call("copy", (self,))  # type: ignore[no-any-return]

    def copy_(self, source: Array) -> Self:
        """Overwrite the elements with `source`, broadcast and cast."""
        call("copy", (source,), (), (self,))
        return self

    def zero_(self) -> Self:
        return self.copy_(0)

    def contiguous(self) -> "Tensor":
        return self if self._is_c_order else self.clone()

    def astype(self, dtype: Any) -> "Tensor":
        return cast(self, dtype)  # type: ignore[no-any-return]

    def to(self, target: Any) -> "Tensor":
        """The tensor on a device, or in a type; itself if it is already."""
        try:
            wanted = dtype_number(target)
        except TypeError:
            _check_device(target)
            return self
        return self if wanted == dtype_number(self._dtype_name) else self.astype(target)

    # Views

    def reshape(self, *shape: Any) -> "Tensor":
        return reshape(self, _spread(shape))  # type: ignore[no-any-return]

    view = reshape

    def flatten(self, start_dim: int = 0, end_dim: int = -1) -> "Tensor":
        shape = self.shape or (1,)
        start, end = check_axis(start_dim, len(shape)), check_axis(end_dim, len(shape)) + 1
        return self.reshape(*shape[:start], math.prod(shape[start:end]), *shape[end:])

    def permute(self, *axes: Any) -> "Tensor":
        return transpose(self, _spread(axes))  # type: ignore[no-any-return]

    def transpose(self, *axes: Any) -> "Tensor":
        """Two numbers exchange those axes, as in PyTorch; anything else is as in NumPy."""
        if len(axes) == 2:
            return swapaxes(self, *axes)  # type: ignore[no-any-return]
        return self.permute(*axes) if axes else self.T

    @property
    def T(self) -> "Tensor":
        return transpose(self)  # type: ignore[no-any-return]

    def expand(self, *shape: Any) -> "Tensor":
        """Repeat the tensor to a shape, in which -1 keeps a size."""
        sizes = list(_spread(shape))
        for axis in range(-min(self.ndim, len(sizes)), 0):
            sizes[axis] = self.shape[axis] if sizes[axis] == -1 else sizes[axis]
        return broadcast_to(self, sizes)  # type: ignore[no-any-return]

    swapaxes = swapaxes
    squeeze = squeeze
    unsqueeze = expand_dims

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Tensor"]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, key: Any) -> "Tensor":
        return subscript(self, key)[0]  # type: ignore[no-any-return]

    def __setitem__(self, key: Any, value: Array) -> None:
        part, is_view = subscript(self, key)
        if not is_view:
            raise IndexError("only integers and slices can be assigned to: use samebits.where")
        part.copy_(value)

    # Operators

    __add__, __radd__, __iadd__ = _operator("add"), _operator("add", True), _in_place("add")
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __isub__, __imul__, __itruediv__ = (
        _in_place("subtract"),
        _in_place("multiply"),
        _in_place("divide"),
    )
    __floordiv__, __rfloordiv__ = _operator("floor_divide"), _operator("floor_divide", True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", True)
    __matmul__, __rmatmul__ = _operator("matmul"), _operator("matmul", True)
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__: Any = _operator("equal")
    __ne__: Any = _operator("not_equal")
    __hash__ = object.__hash__
    __and__ = __rand__ = _logical("logical_and")
    __or__ = __ror__ = _logical("logical_or")
    __xor__ = __rxor__ = _logical("logical_xor")

    def __invert__(self) -> "Tensor":
        return self ^ True

    def __neg__(self) -> "Tensor":
        return call("negative", (self,))  # type: ignore[no-any-return]

    def __pos__(self) -> Self:
        return self

    def __abs__(self) -> "Tensor":
        return call("abs", (self,))  # type: ignore[no-any-return]

    # These come last, since they hide the built-in names inside the class.

    abs = _method(_arithmetic.abs)
    clamp = _method(_arithmetic.clamp)
    clip = _method(_arithmetic.clip)
    relu = _method(_arithmetic.relu)
    sqrt = _method(_arithmetic.sqrt)
    cos = _method(_functions.cos)
    erf = _method(_functions.erf)
    exp = _method(_functions.exp)
    log = _method(_functions.log)
    pow = _method(_functions.pow)
    sigmoid = _method(_functions.sigmoid)
    sin = _method(_functions.sin)
    tanh = _method(_functions.tanh)
    all = _method(_reductions.all)
    any = _method(_reductions.any)
    argmax = _method(_reductions.argmax)
    argmin = _method(_reductions.argmin)
    cumsum = _method(_reductions.cumsum)
    max = _method(_reductions.max)
    mean = _method(_reductions.mean)
    min = _method(_reductions.min)
    std = _method(_reductions.std)
    sum = _method(_reductions.sum)
    var = _method(_reductions.var)
    log_softmax = _method(_softmax.log_softmax)
    logsumexp = _method(_softmax.logsumexp)
    softmax = _method(_softmax.softmax)
    argsort = _method(_sorting.argsort)
    sort = _method(_sorting.sort)
    topk = _method(_sorting.topk)
    gather = _method(_indexing.gather)
    take = _method(_indexing.take)

    def float(self) -> "Tensor":
        return self.to("float32")

    def half(self) -> "Tensor":
        return self.to("float16")

    def bfloat16(self) -> "Tensor":
        return self.to("bfloat16")

    def long(self) -> "Tensor":
        return self.to("int64")


def _rebuild(kind: type[Tensor], data: NDArray[Any], dtype: str, requires_grad: bool) -> Tensor:
    return Tensor.__new__(kind, data, requires_grad, dtype=dtype)


_core.set_tensor_type(Tensor)
