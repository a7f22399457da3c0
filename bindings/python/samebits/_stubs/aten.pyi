"""The names that src/aten*.c add to samebits._core. A tensor here is one of PyTorch's."""

from collections.abc import Callable
from typing import Any

def aten_setup(
    tensor_type: type,
    exchange: object,
    dtypes: tuple[object, ...],
    get_default_dtype: Callable[[], object],
    /,
) -> None: ...
def aten_link(path: bytes, /) -> bool:
    """Whether that loaded library has PyTorch's C functions for tensors, which are then used."""

def aten_survey(arguments: tuple[object, ...], /) -> int:
    """A bit for each kind of tensor among the arguments, and in those that are lists."""

def aten_has_negated(arguments: tuple[object, ...], /) -> bool:
    """Whether one is a tensor whose memory holds its values' negatives."""

def aten_front(
    name: str,
    general: Callable[..., Any],
    choose: Callable[[bytes], Callable[..., Any] | None],
    counts: dict[str, int],
    obstacles: tuple[list[Any], ...],
    recording: Callable[[], bool | None] | None,
    plain: Callable[..., Any],
    /,
) -> Callable[..., Any]:
    """A function that takes a shortcut if it can, or else calls `general`.

    It counts each shortcut but `plain`, and takes none while an obstacle has an item. Above
    autograd, `recording` tells whether gradients are enabled, or gives None to forbid shortcuts.
    Below it, a call starts with its keys.
    """

def aten_call(
    op: str, inputs: tuple[object, ...], params: tuple[Any, ...], out: object = None, /
) -> Any:
    """An operation's result, or a tuple of them."""

def aten_map(op: str, integers: int, out: object, /, *inputs: object) -> Any:
    """An elementwise result, in `out` if that has its type and shape; or else NotImplemented."""

def aten_record(
    op: str,
    inputs: tuple[object, ...],
    params: tuple[Any, ...],
    wanted: tuple[bool, ...],
    is_rehearsal: bool,
    /,
) -> Any:
    """The results, the rule, and a list of what that needs beside the inputs.

    A rehearsal has None for each tensor, and gives None if the operation has no single rule.
    """

def aten_forward(ctx: object, operation: tuple[Any, Any, Any], /, *inputs: object) -> Any:
    """An autograd.Function's forward of (op, params, anything). It saves what `aten_replay` needs,
    and sets ctx.ways to the rule and that third item."""

def aten_differentiate(
    op: str,
    inputs: tuple[object, ...],
    params: tuple[Any, ...],
    wanted: tuple[bool, ...],
    grad: object,
    /,
) -> tuple[Any, ...]: ...
def aten_replay(rule: object, saved: tuple[object, ...], grad: object, /) -> tuple[Any, ...]:
    """Each input's gradient or None, in a shape that the input broadcasts to.

    `saved` is the inputs, and then the list that came with the rule.
    """

def aten_update(
    settings: tuple[Any, ...], param: object, grad: object, first: object, second: object, /
) -> None:
    """The settings are kind, step and fresh, and then the fields of sb_optimizer_options."""
