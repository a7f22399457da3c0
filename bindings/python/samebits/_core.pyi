from typing import Any, Final, SupportsFloat, SupportsIndex, final

from ._settings import Info

VERSION: Final[str]
CONTRACT: Final[int]
FIXED_SPEC_VERSION: Final[str]
FIXED_SCALE: Final[int]

# An operand is a plain ndarray of aligned native numbers, or a DLPack capsule: see _arrays.operand.

@final
class PackedMatrix:
    @property
    def shape(self) -> tuple[int, int]: ...

def call(
    op: str | PackedMatrix,
    inputs: tuple[object, ...],
    params: tuple[SupportsFloat, ...],
    outs: tuple[object, ...],
    /,
) -> Any:
    """Run an operation of the library's list, or multiply one input by a packed matrix.

    None stands for an absent input, or an output to allocate. Returns the output, or a tuple of
    several; or NotImplemented, having done nothing, if some object is not an operand.
    """

def input_names(op: str | PackedMatrix, /) -> tuple[str, ...]: ...
def pack(b: object, /) -> PackedMatrix: ...
def digest(x: object, /) -> str: ...
def fixed_check(a: object, b: object, /) -> tuple[bool, int, float, float, float]:
    """Whether no sum can overflow; K; each input's largest magnitude; the bound on the sums."""

def fixed_safe_range(k: SupportsIndex, /) -> float: ...
def conformance_count() -> int: ...
def conformance_run(index: int, /) -> tuple[str, bool, str]:
    """The case's key, whether DIS defines it, and the digest that this machine computes."""

def info() -> Info: ...
def set_threads(n: SupportsIndex, /) -> None: ...
