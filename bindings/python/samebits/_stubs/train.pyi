"""The names that src/layers.c and src/train_*.c add to samebits._core."""

from typing import Any, TypeAlias

# samebits.Tensor. It is built on this module, so importing it would make a circle.
_Tensor: TypeAlias = Any

# The kind's name, inputs, outputs, and what src/layers.c reads for that kind.
_Layer: TypeAlias = tuple[str, int, int, tuple[Any, ...]]
# The members of sb_optimizer_options.
_Settings: TypeAlias = tuple[float, float, float, float, float, float, float, bool, bool]

# These two also return the generator's next stream.

def layer_create(
    seed: int, stream: int, settings: _Layer, bias: bool, /
) -> tuple[list[tuple[str, _Tensor | None, bool]], int]:
    """Each slot's name, its new tensor if it has one, and whether that is a buffer."""

def layer_forward(
    seed: int,
    stream: int,
    settings: _Layer,
    tensors: tuple[_Tensor | None, ...],
    training: bool,
    /,
    *inputs: object,
) -> tuple[_Tensor, int]:
    """The inputs are x, mask, positions, edge_index and edge_weight; all but x may be None."""

def clip_grad_norm(
    parameters: dict[str, _Tensor], max_norm: float, error_if_nonfinite: bool, /
) -> _Tensor: ...
def clip_grad_value(parameters: dict[str, _Tensor], clip_value: float, /) -> None: ...

# The caller of these keeps other threads away from the handle.

def optimizer_create(kind: int, /) -> object: ...
def optimizer_add_group(
    handle: object, parameters: dict[str, _Tensor], settings: _Settings, /
) -> list[int]:
    """Returns the positions of the tensors that it kept: a tied one counts once."""

def optimizer_set_settings(handle: object, group: int, settings: _Settings, /) -> None: ...
def optimizer_get_settings(handle: object, /) -> list[tuple[Any, ...]]: ...
def optimizer_step(handle: object, /) -> None: ...
def optimizer_zero_grad(handle: object, /) -> None: ...
def optimizer_get_histories(handle: object, /) -> list[tuple[int, _Tensor | None, _Tensor | None]]:
    """Each parameter's steps and moments."""

def optimizer_restore(
    handle: object,
    histories: list[tuple[str, int, _Tensor | None, _Tensor | None]],
    settings: list[_Settings],
    /,
) -> None:
    """A history starts with a name, for messages. The moments are kept: give fresh copies."""

# Files. In the dicts to save, a value may be any operand. A generator is (seed, stream).

def save_file(path: object, tensors: dict[str, object], metadata: dict[str, str], /) -> None: ...
def load_file(path: object, device: str | None, /) -> tuple[dict[str, _Tensor], dict[str, str]]: ...
def save_checkpoint(
    path: object,
    model: dict[str, object],
    metadata: dict[str, str],
    handle: object,
    generators: list[tuple[int, int]],
    step: int,
    /,
) -> None: ...
def load_checkpoint(
    path: object,
    model: dict[str, _Tensor],
    handle: object,
    generators: int,
    by_default: bool,
    /,
) -> tuple[int, dict[str, str], list[tuple[int, int]]]:
    """Takes the number of generators. Those chosen `by_default` may be left as they are."""
