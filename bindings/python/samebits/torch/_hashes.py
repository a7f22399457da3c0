"""detmatmul's fingerprints, here of exact bits."""

from collections.abc import Callable
from typing import Any

from .._digest import digest, digest_all
from ._library import Tensor, tensors_in
from ._mode import deterministic_mode


def tensor_hash(t: Tensor, precision: int | None = None) -> str:
    """`samebits.digest` of a tensor. detmatmul's `precision` is ignored: nothing is rounded."""
    return digest(t)


def model_output_hash(
    model: Callable[..., Any], input_tensor: Any, precision: int | None = None
) -> tuple[Any, str]:
    """`model(input_tensor)` in a strict mode, and one digest of the tensors in it, in order."""
    with deterministic_mode():
        output = model(input_tensor)
    tensors = list(tensors_in(output))
    if not tensors:
        raise TypeError(f"the model gave a {type(output).__name__} with no tensor in it to hash")
    return output, digest_all(tensors)
