"""float32 matrix products."""

from typing import Any, NoReturn, final

from . import _core
from ._arrays import Array, Out, call, operand


@final
class Packed:
    """A right-hand matrix in the layout that the kernels read fastest: see `pack`."""

    __module__ = "samebits"
    __slots__ = ("_matrix",)

    def __init__(self, b: Array) -> None:
        self._matrix = _core.pack(operand("b", b))

    @property
    def shape(self) -> tuple[int, int]:
        """(K, N) of the matrix that was packed."""
        return self._matrix.shape

    def __repr__(self) -> str:
        return f"samebits.Packed(shape={self.shape})"

    def __deepcopy__(self, memo: object) -> "Packed":
        return self  # immutable

    def __copy__(self) -> "Packed":
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Packed suits only this machine: pickle the matrix, and pack it again")

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("a Packed is not an array: it can only be the b of samebits.matmul")


def pack(b: Array) -> Packed:
    """Copy a [K, N] matrix once, for many `matmul(a, packed)` calls with the same bits.

    For weights stored as [N, K], pass `w.T`. Later changes to `b` don't reach the copy, and the
    products run on the device that packed it.
    """
    return Packed(b)


def matmul(a: Array, b: Array | Packed, out: Out | None = None) -> Any:
    """`a @ b` in float32, with the same bits on every machine.

    Shapes follow NumPy's rules: 1-D operands, batches and broadcasting. Inputs of other types are
    rounded to float32 first. `out`, if given, is a float32 array or tensor of the result's shape;
    it may overlap the inputs, and is returned. Otherwise the result is a tensor if an input is
    one, and a NumPy array if not.
    """
    if type(b) is Packed:
        return call(b._matrix, (a,), (), (out,))
    return call("matmul", (a, b), (), (out,))


def matmul_fast(a: Array, b: Array, out: Out | None = None) -> Any:
    """`a @ b`, and the one call that is NOT reproducible.

    On a CUDA device with TF32 tensor cores and cuBLAS it keeps 11 bits of each input, and its
    result may change with the GPU or the release. Elsewhere, and while gradients are recorded, it
    is `matmul`.
    """
    return call("matmul_fast", (a, b), (), (out,))


def linear(x: Array, weight: Array, bias: Array | None = None, out: Out | None = None) -> Any:
    """`x @ weight.T + bias`, for a weight of shape (out, in)."""
    return call("linear", (x, weight, bias), (), (out,))
