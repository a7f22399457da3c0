"""Q16.16 matrix products.

An input is encoded as x * 65536, truncated toward zero. Products are summed exactly, and each
output is (sum + 32768) >> 16. `force_cpu` and `parallel_cpu` are accepted and change nothing:
calls run where all of samebits' do, and the bits are the same everywhere.
"""

from typing import Any, Final, SupportsIndex

from .. import _core
from .._arrays import Array, call, operand
from .._digest import digest

__all__ = [
    "INT64_MAX",
    "SCALE_FACTOR",
    "SPEC_VERSION",
    "check_overflow",
    "cpu_reference",
    "cpu_reference_parallel",
    "matmul",
    "safe_input_range",
    "spec_hash",
    "verify_hash",
]

SPEC_VERSION: Final = _core.FIXED_SPEC_VERSION
SCALE_FACTOR: Final = _core.FIXED_SCALE
INT64_MAX: Final = 2**63 - 1


def _product(
    a: Array, b: Array, relu: object, *, wrap: object = False, encoded: bool = False, detach: bool
) -> Any:
    return call("fixed_matmul", (a, b), (bool(relu), bool(wrap), encoded), detach=detach)


def matmul(
    A: Array,
    B: Array,
    use_relu: bool = False,
    force_cpu: bool = False,
    parallel_cpu: bool = False,
    skip_overflow_check: bool = False,
) -> Any:
    """The Q16.16 product of [M, K] and [K, N] matrices, decoded to float32.

    NaN or infinity in an input is a ValueError. A sum that does not fit int64 is an OverflowError,
    or wraps modulo 2^64 under `skip_overflow_check`.
    """
    product = _product(A, B, use_relu, wrap=skip_overflow_check, detach=False)
    return call("fixed_decode", (product,))


def spec_hash(A: Array, B: Array, use_relu: bool = False, force_cpu: bool = False) -> str:
    """The DIS hash: SHA-256 of the int64 product, before it is decoded."""
    return digest(_product(A, B, use_relu, detach=True))


def verify_hash(
    A: Array, B: Array, expected_hash: str, use_relu: bool = False, force_cpu: bool = False
) -> bool:
    """Whether `spec_hash` gives `expected_hash`, which may be in either case."""
    if not isinstance(expected_hash, str):
        raise TypeError(f"expected_hash must be a str, not {type(expected_hash).__name__}")
    return spec_hash(A, B, use_relu) == expected_hash.lower()


def cpu_reference(In: Array, Weights: Array, use_relu: int = 1) -> Any:
    """The int64 product of integer matrices that are already encoded. ReLU is on by default."""
    return _product(In, Weights, use_relu, encoded=True, detach=True)


cpu_reference_parallel = cpu_reference


def safe_input_range(K: SupportsIndex) -> float:
    """The magnitude up to which inputs can't overflow a product of depth K."""
    return _core.fixed_safe_range(K)


def check_overflow(
    A: Array, B: Array, label_a: str = "A", label_b: str = "B", verbose: bool = True
) -> bool:
    """Whether K * max|A| * max|B| * 65536^2 is at most INT64_MAX / 2. `verbose` prints why.

    This is the worst case, so a product may fit although the answer is False.
    """
    safe, depth, max_a, max_b, bound = _core.fixed_check(
        operand(label_a, A, detach=True), operand(label_b, B, detach=True)
    )
    if verbose:
        print(
            f"{'Safe' if safe else 'Overflow risk'}: with max|{label_a}| = {max_a:g}, "
            f"max|{label_b}| = {max_b:g} and K = {depth}, a sum can reach {bound:.4g}; "
            f"the limit is {INT64_MAX / 2:.4g}."
        )
        if not safe and depth > 0:
            print(f"Finite inputs of magnitude up to {safe_input_range(depth):g} are safe.")
    return safe
