"""Fingerprints of arrays."""

from collections.abc import Iterable, Mapping

from . import _core
from ._arrays import Array, operand


def digest(x: Array) -> str:
    """SHA-256, in hexadecimal, of the elements in their own type, C order, little-endian.

    The shape and the memory layout play no part.
    """
    return _core.digest(operand("x", x, detach=True, keep_type=True))


def digest_all(arrays: Iterable[Array] | Mapping[str, Array]) -> str:
    """One digest of the arrays' elements end to end, such as a model's `parameters()`."""
    items = arrays.values() if isinstance(arrays, Mapping) else arrays
    return _core.digest(*(operand("x", x, detach=True, keep_type=True) for x in items))
