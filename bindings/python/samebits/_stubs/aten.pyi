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
def aten_survey(arguments: tuple[object, ...], /) -> int:
    """A bit for each kind of tensor among the arguments, and in those that are lists."""

def aten_call(
    op: str, inputs: tuple[object, ...], params: tuple[Any, ...], out: object = None, /
) -> Any:
    """An operation's result, or a tuple of them."""

def aten_map(op: str, integers: int, out: object, /, *inputs: object) -> Any:
    """An elementwise result, in `out` if that has its type and shape; or else NotImplemented."""

def aten_record(
    op: str, inputs: tuple[object, ...], params: tuple[Any, ...], wanted: int, rehearsed: bool, /
) -> Any:
    """The results, the rule and what it saved. `wanted` has a bit for each input's gradient.

    A rehearsal gives None if the operation has no single rule.
    """

def aten_differentiate(
    op: str, inputs: tuple[object, ...], params: tuple[Any, ...], wanted: int, grad: object, /
) -> tuple[Any, ...]: ...
def aten_replay(rule: object, saved: tuple[object, ...], grad: object, /) -> tuple[Any, ...]:
    """Each input's gradient or None, in a shape that the input broadcasts to."""

def aten_update(
    settings: tuple[Any, ...], param: object, grad: object, first: object, second: object, /
) -> None:
    """The settings are kind, step and fresh, and then the fields of sb_optimizer_options."""
