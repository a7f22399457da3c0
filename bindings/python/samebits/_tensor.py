"""samebits.Tensor: an array that the library owns, and that can have a gradient."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _arithmetic, _core, _functions, _indexing, _reductions, _softmax, _sorting
from ._arrays import Array, call, operand
from ._grad_mode import no_grad
from ._matmul import Packed, matmul
from ._methods import in_place, method, numpy_method, operator
from ._settings import device_name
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
    tril,
    triu,
)
from ._subscripts import assign, subscript

_VALUES_ONLY = "it gives no indices; argmax and argmin do"
_OVER_N = "it divides by n unless correction is given"


def _spread(values: tuple[Any, ...]) -> tuple[int, ...]:
    """f(2, 3) and f((2, 3)) mean the same."""
    return integers(values[0] if len(values) == 1 else values)


def _is_dtype(name: object) -> bool:
    try:
        dtype_number(name)
    except TypeError:
        return False
    return True


class Tensor(_core.TensorBase):
    """A copy of `data`. float64 is rounded to float32, unless `dtype` says otherwise.

    Without a `device` it is on the default one, or on data's if that is a Tensor or on a GPU.
    """

    __module__ = "samebits"
    __slots__ = ("__weakref__",)
    __array_priority__ = 1000  # so that `array + tensor` is ours too

    def __new__(
        cls,
        data: Array,
        requires_grad: bool = False,
        device: object = None,
        *,
        dtype: Any = None,
    ) -> Self:
        number = -1 if dtype is None else dtype_number(dtype)
        self = super().__new__(cls, operand("data", data, detach=True), number, device_name(device))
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

    def dim(self) -> int:
        return self.ndim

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
        """A read-only view of the elements; a copy from a GPU, and a float32 one of bfloat16."""
        return (self.detach().float() if self._dtype_name == "bfloat16" else self)._numpy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False and self.device != "cpu":
            raise ValueError(f"a tensor on device '{self.device}' can't be an array without a copy")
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
        return format(self.item(), spec) if spec or not self.shape else repr(self)

    def __repr__(self) -> str:
        start = f"{type(self).__name__}("
        parts = [np.array2string(self.numpy(), separator=", ", prefix=start)]
        parts += [f"dtype={self._dtype_name}"] * (self._dtype_name != "float32")
        parts += [f"device='{self.device}'"] * (self.device != "cpu")
        parts += ["requires_grad=True"] * self.requires_grad
        return f"{start}{', '.join(parts)})"

    def __reduce__(self) -> tuple[Any, ...]:
        kind, data = type(self), self.numpy()
        return _rebuild, (kind, data, self._dtype_name, self.requires_grad, self.device)

    # Copies and casts

    def clone(self) -> "Tensor":
        return call("copy", (self,))  # type: ignore[no-any-return]

    def copy_(self, source: Array) -> Self:
        """Overwrite the elements with `source`, broadcast and cast, from any device."""
        if isinstance(source, Tensor) and source.device != self.device:
            source = source._to(self.device)
        call("copy", (source,), (), (self,))
        return self

    def fill_(self, value: Array) -> Self:
        return self.copy_(value)

    def zero_(self) -> Self:
        return self.copy_(0)

    def contiguous(self) -> "Tensor":
        return self if self._is_c_order else self.clone()

    def astype(self, dtype: Any) -> "Tensor":
        return cast(self, dtype)  # type: ignore[no-any-return]

    def to(self, device: Any = None, dtype: Any = None) -> "Tensor":
        """The tensor on a device and in a type; itself if it is already. A type may come first."""
        if dtype is None and _is_dtype(device):
            device, dtype = None, device
        name = device_name(device)
        moved: Tensor = self if name is None else self._to(name)
        is_kept = dtype is None or dtype_number(dtype) == dtype_number(self._dtype_name)
        return moved if is_kept else moved.astype(dtype)

    def cpu(self) -> "Tensor":
        return self.to("cpu")

    # Views

    def reshape(self, *shape: Any) -> "Tensor":
        return reshape(self, _spread(shape))  # type: ignore[no-any-return]

    view = reshape

    def flatten(self, start_dim: int = 0, end_dim: int = -1) -> "Tensor":
        shape = self.shape or (1,)
        start, end = check_axis(start_dim, len(shape)), check_axis(end_dim, len(shape)) + 1
        if end <= start:
            raise ValueError(f"flatten: start_dim {start_dim} comes after end_dim {end_dim}")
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

    @property
    def mT(self) -> "Tensor":
        """The last two axes exchanged."""
        return self.transpose(-2, -1)

    def expand(self, *shape: Any) -> "Tensor":
        """Repeat the tensor to a shape, in which -1 keeps a size."""
        sizes = list(_spread(shape))
        for axis in range(-min(self.ndim, len(sizes)), 0):
            sizes[axis] = self.shape[axis] if sizes[axis] == -1 else sizes[axis]
        return broadcast_to(self, sizes)  # type: ignore[no-any-return]

    swapaxes = swapaxes
    squeeze = method(squeeze)
    unsqueeze = method(expand_dims)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Tensor"]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, key: Any) -> "Tensor":
        return subscript(self, key)  # type: ignore[no-any-return]

    def __setitem__(self, key: Any, value: Array) -> None:
        assign(self, key, value)

    # Operators

    __add__, __radd__ = operator("add"), operator("add", True)
    __sub__, __rsub__ = operator("subtract"), operator("subtract", True)
    __mul__, __rmul__ = operator("multiply"), operator("multiply", True)
    __truediv__, __rtruediv__ = operator("divide"), operator("divide", True)
    __floordiv__, __rfloordiv__ = operator("floor_divide"), operator("floor_divide", True)
    __mod__, __rmod__ = operator("remainder"), operator("remainder", True)
    __pow__, __rpow__ = operator("pow"), operator("pow", True)
    __iadd__, __isub__ = in_place("add"), in_place("subtract")
    __imul__, __itruediv__ = in_place("multiply"), in_place("divide")
    __ifloordiv__, __imod__ = in_place("floor_divide"), in_place("remainder")
    __ipow__ = in_place("pow")
    __rmatmul__ = operator("matmul", True)
    __lt__, __le__ = operator("less"), operator("less_equal")
    __gt__, __ge__ = operator("greater"), operator("greater_equal")
    __eq__: Any = operator("equal")
    __ne__: Any = operator("not_equal")
    __hash__ = object.__hash__
    __and__ = __rand__ = operator("bitwise_and")
    __or__ = __ror__ = operator("bitwise_or")
    __xor__ = __rxor__ = operator("bitwise_xor")
    __lshift__, __rlshift__ = operator("left_shift"), operator("left_shift", True)
    __rshift__, __rrshift__ = operator("right_shift"), operator("right_shift", True)
    __iand__, __ior__ = in_place("bitwise_and"), in_place("bitwise_or")
    __ixor__ = in_place("bitwise_xor")
    __ilshift__, __irshift__ = in_place("left_shift"), in_place("right_shift")

    def __matmul__(self, other: Array | Packed) -> Any:
        return matmul(self, other)

    def __invert__(self) -> "Tensor":
        return call("bitwise_not", (self,))  # type: ignore[no-any-return]

    def __neg__(self) -> "Tensor":
        return call("negative", (self,))  # type: ignore[no-any-return]

    def __pos__(self) -> Self:
        return self

    def __abs__(self) -> "Tensor":
        return call("abs", (self,))  # type: ignore[no-any-return]

    # These come last, since they hide the built-in names inside the class.

    abs = method(_arithmetic.abs)
    ceil = method(_arithmetic.ceil)
    clamp = method(_arithmetic.clamp)
    clip = method(_arithmetic.clip)
    floor = method(_arithmetic.floor)
    fmod = method(_arithmetic.fmod)
    isfinite = method(_arithmetic.isfinite)
    isinf = method(_arithmetic.isinf)
    isnan = method(_arithmetic.isnan)
    lerp = method(_arithmetic.lerp)
    nan_to_num = method(_arithmetic.nan_to_num)
    reciprocal = method(_arithmetic.reciprocal)
    relu = method(_arithmetic.relu)
    remainder = method(_arithmetic.remainder)
    round = method(_arithmetic.round)
    rsqrt = method(_arithmetic.rsqrt)
    sign = method(_arithmetic.sign)
    sqrt = method(_arithmetic.sqrt)
    square = method(_arithmetic.square)
    trunc = method(_arithmetic.trunc)
    acos = method(_functions.acos)
    acosh = method(_functions.acosh)
    asin = method(_functions.asin)
    asinh = method(_functions.asinh)
    atan = method(_functions.atan)
    atan2 = method(_functions.atan2)
    atanh = method(_functions.atanh)
    cos = method(_functions.cos)
    cosh = method(_functions.cosh)
    digamma = method(_functions.digamma)
    erf = method(_functions.erf)
    erfc = method(_functions.erfc)
    erfinv = method(_functions.erfinv)
    exp = method(_functions.exp)
    exp2 = method(_functions.exp2)
    expm1 = method(_functions.expm1)
    lgamma = method(_functions.lgamma)
    log = method(_functions.log)
    log10 = method(_functions.log10)
    log1p = method(_functions.log1p)
    log2 = method(_functions.log2)
    logit = method(_functions.logit)
    pow = method(_functions.pow)
    sigmoid = method(_functions.sigmoid)
    sin = method(_functions.sin)
    sinh = method(_functions.sinh)
    tan = method(_functions.tan)
    tanh = method(_functions.tanh)
    all = method(_reductions.all)
    any = method(_reductions.any)
    argmax = method(_reductions.argmax)
    argmin = method(_reductions.argmin)
    cumprod = method(_reductions.cumprod)
    cumsum = method(_reductions.cumsum)
    max = numpy_method(_reductions.max, _VALUES_ONLY)
    mean = method(_reductions.mean)
    min = numpy_method(_reductions.min, _VALUES_ONLY)
    prod = method(_reductions.prod)
    std = numpy_method(_reductions.std, _OVER_N)
    sum = method(_reductions.sum)
    var = numpy_method(_reductions.var, _OVER_N)
    log_softmax = method(_softmax.log_softmax)
    logsumexp = method(_softmax.logsumexp)
    softmax = method(_softmax.softmax)
    argsort = method(_sorting.argsort)
    sort = method(_sorting.sort)
    topk = method(_sorting.topk)
    argwhere = method(_indexing.argwhere)
    gather = method(_indexing.gather)
    index_add = method(_indexing.index_add)
    scatter_reduce = method(_indexing.scatter_reduce)
    take = method(_indexing.take)
    tril = method(tril)
    triu = method(triu)

    def float(self) -> "Tensor":
        return self.to("float32")

    def half(self) -> "Tensor":
        return self.to("float16")

    def bfloat16(self) -> "Tensor":
        return self.to("bfloat16")

    def long(self) -> "Tensor":
        return self.to("int64")


def _rebuild(
    kind: type[Tensor], data: NDArray[Any], dtype: str, requires_grad: bool, device: object = None
) -> Tensor:
    return Tensor.__new__(kind, data, requires_grad, device, dtype=dtype)


_core.set_tensor_type(Tensor)
