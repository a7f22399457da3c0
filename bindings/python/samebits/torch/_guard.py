"""What stands before PyTorch's own kernel: it lets exact work through, and reports all else."""

import functools
from collections.abc import Callable
from typing import Any

import torch

from . import _gate, _state
from ._library import FLOAT64, FLOATS, FOREIGN, INTEGER, Tensor, survey, tensors_in
from ._passing import EXACT_IN_FLOAT64

Keys = Any
Key = torch._C.DispatchKey
HOST = torch._C.DispatchKeySet(Key.CPU)
_NUMBERS = {bool, int, float, complex}
_HELD = {
    dtype: range(torch.iinfo(dtype).min, torch.iinfo(dtype).max + 1)
    for dtype in (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)
}
_MOST_AXES = 16
_OURS = Key.BackendSelect


def _inexact(value: object) -> list[Tensor]:
    return [
        x for x in tensors_in(value) if x.is_floating_point() or x.is_complex() or x.is_quantized
    ]


def _copied(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_copied, value))
    if not isinstance(value, torch.Tensor) or torch._debug_has_internal_overlap(value) == 1:
        return value  # PyTorch writes to no tensor that repeats its elements
    return value.clone()


@functools.lru_cache(256)
def _held(number: int, dtype: Any) -> Tensor:
    """A constant of an integer type, or None if that can't hold the number. Many calls share it, so
    no mode or transform of the first may leave its mark."""
    if number not in _HELD.get(dtype, ()):
        return None
    with torch._C._DisableTorchDispatch(), torch._C._DisableFuncTorch():
        return torch.scalar_tensor(number, dtype=dtype, device="cpu")


class Guard:
    """One overload of an operator, by its full name, such as "aten::add.Tensor".

    A `judge` of the arguments says why a call is refused, or gives None if it is harmless.
    """

    def __init__(self, name: str, judge: Callable[..., str | None] | None = None) -> None:
        self.name, self.judge = name, judge
        self.packet, _, self.overload = name.partition(".")

    @functools.cached_property
    def handle(self) -> Any:
        return torch._C._dispatch_find_schema_or_throw(self.packet, self.overload)

    @functools.cached_property
    def tensor_positions(self) -> list[int]:
        arguments = self.handle.schema().arguments
        return [i for i, a in enumerate(arguments) if str(a.type) == "Tensor" and not a.kwarg_only]

    @functools.cached_property
    def tags(self) -> list[Any]:
        return list(torch._C._get_operation_overload(self.packet, self.overload)[2])

    @functools.cached_property
    def is_random(self) -> bool:
        return torch.Tag.nondeterministic_seeded in self.tags

    def plain(self, keys: Keys, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """PyTorch's own kernel."""
        for i in self.tensor_positions:
            if type(args[i]) in _NUMBERS:
                args = (*args[:i], self._as_tensor(args[i], args), *args[i + 1 :])
        return self.handle.redispatch_boxed(keys.remove(_OURS), *args, **kwargs)

    def _as_tensor(self, number: Any, args: tuple[Any, ...]) -> Tensor:
        """A number that stood for a tensor reaches Python bare, and can't go back that way."""
        if type(number) is int:
            held = _held(number, getattr(args[-1] if args[0] is number else args[0], "dtype", None))
            if held is not None:
                return held
        others = (args[i] for i in self.tensor_positions)
        other = next((x for x in others if isinstance(x, torch.Tensor)), None)
        if other is None:
            return torch.tensor(number, device="cpu")
        dtype = torch.result_type(other, number)
        # CUDA would multiply by the reciprocal of a divisor on the host.
        device = other.device if dtype == torch.float64 else "cpu"
        if type(number) is int and dtype != torch.int64 and abs(number) < 2**63:
            return torch.scalar_tensor(number, dtype=torch.int64, device=device).to(dtype)
        return torch.scalar_tensor(number, dtype=dtype, device=device)

    def __call__(self, keys: Keys, /, *args: Any, **kwargs: Any) -> Any:
        if _gate.closed:
            _gate.wait()
        return self.screen(keys, args, kwargs)

    def screen(self, keys: Keys, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """PyTorch's own kernel, after a report if its bits may differ between machines."""
        everything = (*args, *kwargs.values()) if kwargs else args
        kinds = survey(everything)
        if (kinds & FOREIGN and keys.has(Key.Meta)) or _state.this_thread.excused:
            return self.plain(keys, args, kwargs)
        if self.judge:
            reason = self.judge(*args, **kwargs)
        elif self.is_random:
            reason = _describe(kinds, everything)
        elif kinds == INTEGER or not _inexact(everything):
            result = self.plain(keys, args, kwargs)
            if survey((result,)) != INTEGER and (made := _inexact(result)):
                _state.leave_to_torch(self.name, _describe(survey((made,)), (made,)))
            return result
        elif not kinds & FOREIGN and self._is_exact(args, kwargs):
            return self._exact(keys, args, kwargs)
        else:
            reason = _describe(kinds, everything)
        return self.leave(reason, keys, args, kwargs) if reason else self.plain(keys, args, kwargs)

    def _is_exact(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        """Whether IEEE 754 fixes the result: it is one rounding in float64."""
        return (
            self.packet[6:].rstrip("_") in EXACT_IN_FLOAT64
            and len(args) <= 2
            and kwargs.keys() <= {"out"}
            and torch.result_type(args[0], args[-1]) == torch.float64
        )

    def _exact(self, keys: Keys, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Tensor:
        if self.packet.startswith("aten::div") and isinstance(args[1], torch.Tensor):
            args = (args[0], args[1].to(args[0].device) if args[1].ndim == 0 else args[1])
        result = self.plain(keys, args, kwargs)
        return result.masked_fill_(result.isnan(), torch.nan)  # processors' own NaNs differ

    def leave(self, reason: str, keys: Keys, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        _state.leave_to_torch(self.name, reason)
        with _state.excused():
            result = self.plain(keys, args, kwargs)
        _state.announce(f"{self.name} (PyTorch's)", result)
        return result

    def fail(
        self, error: Exception, keys: Keys, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        """A kernel failed. If PyTorch's does too, on copies, its error is the one that is expected.

        A GPU is not asked, since a bad index would end the process's use of it.
        """
        if isinstance(error, _state.NotReproducibleError | _state.NotReproducibleWarning):
            raise error
        if not all(x.is_cpu for x in tensors_in((args, kwargs))):
            if not isinstance(error, ValueError | TypeError):
                raise error
        elif _state.current().strict and not _state.this_thread.excused:
            with _state.excused():
                self.plain(keys, _copied(args), {k: _copied(v) for k, v in kwargs.items()})
        return self.leave(f"samebits can't take this call ({error})", keys, args, kwargs)


def _describe(kinds: int, everything: tuple[Any, ...]) -> str:
    if kinds & FOREIGN:
        for x in tensors_in(everything):
            if x.ndim > _MOST_AXES:
                return f"a tensor has {x.ndim} axes, and samebits takes at most {_MOST_AXES}"
            if survey((x,)) & FOREIGN:
                layout = "nested" if x.is_nested else str(x.layout).removeprefix("torch.")
                return f"samebits does not compute on {layout} {x.dtype} tensors on '{x.device}'"
        return "samebits does not compute with complex numbers"
    if kinds & FLOAT64 or any(x is torch.float64 for x in everything):
        return "samebits has no float64 arithmetic for it, so convert the tensors with .float()"
    return "samebits does not cover this operator" + ("" if kinds & FLOATS else " for these types")
