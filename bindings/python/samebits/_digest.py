"""Fingerprints of arrays."""

from . import _core
from ._arrays import Array, operand


def digest(x: Array) -> str:
    """SHA-256, in hexadecimal, of the elements in their own type, C order, little-endian.

    The shape and the memory layout play no part.
    """
    return _core.digest(operand("x", x, detach=True, keep_type=True))
