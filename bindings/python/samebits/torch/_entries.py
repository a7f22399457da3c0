"""The functions that PyTorch's dispatcher calls: a kernel, in each form of its operator."""

from collections.abc import Iterator
from typing import Any

import torch

from . import _gate, _state
from ._guard import Guard, Key, Keys
from ._library import FLOAT64, FLOATS, FOREIGN, Tensor, has_negated, require, resized, survey
from ._shortcuts import with_shortcuts
from ._table import PASS, Function, Kernel
from ._taped import is_transformed

_FAILURES = (ValueError, TypeError, IndexError, RuntimeError, OverflowError)


def entry(name: str, function: Function) -> Function:
    guard, taken, listeners, closed = Guard(name), _state.taken, _state.listeners, _gate.closed

    def enter(keys: Keys, /, *args: Any, **kwargs: Any) -> Any:
        if closed:
            _gate.wait()
        try:
            result = function(*args, **kwargs)
        except _FAILURES as error:
            failure = error
        else:
            if result is PASS:
                return guard.plain(keys, args, kwargs)
            if result is NotImplemented:
                return guard.screen(keys, args, kwargs)
            taken[name] += 1
            if listeners:
                _state.announce(name, result)
            return result
        if isinstance(failure, OverflowError) and _state.is_fixed_point():
            raise failure
        return guard.fail(failure, keys, args, kwargs)

    return with_shortcuts(guard, enter, above_autograd=False)


def _store(out: Tensor, result: Tensor, may_resize: bool) -> Tensor:
    if result is not out:
        require(torch.can_cast(result.dtype, out.dtype), "the result's type does not fit out's")
        require(result.device == out.device, "out is on another device")
        if result.shape != out.shape:
            require(may_resize, "the result has another shape")
            resized(out, result.shape)
        out.copy_(result)
    return out


def _in_place(kernel: Kernel) -> Function:
    function, takes_out = kernel.function, kernel.takes_out

    def run(x: Tensor, /, *args: Any, **kwargs: Any) -> Any:
        result = function(x, *args, out=x, **kwargs) if takes_out else function(x, *args, **kwargs)
        if result is x or result is NotImplemented or result is PASS:
            return result
        return _store(x, result, may_resize=False)

    return run


def _into(kernel: Kernel, names: list[str]) -> Function:
    def run(*args: Any, **kwargs: Any) -> Any:
        outs = tuple(kwargs.pop(name) for name in names)
        if survey(outs) & FOREIGN:
            return NotImplemented
        if kernel.takes_out:
            kwargs["out"] = outs[0]
        result = kernel.function(*args, **kwargs)
        if result is NotImplemented or result is PASS:
            return result
        if len(outs) == 1:
            return _store(outs[0], result, may_resize=True)
        return tuple(_store(*pair, may_resize=True) for pair in zip(outs, result, strict=True))

    return run


def _signature(schema: Any) -> list[tuple[str, bool]]:
    return [(str(a.real_type), a.kwarg_only) for a in schema.arguments if not a.is_out]


def forms(name: str, kernel: Kernel) -> Iterator[tuple[str, Function]]:
    """The named overload, and those that differ from it only in where the result goes."""
    yield name, kernel.function
    packet, schema = name.partition(".")[0], Guard(name).handle.schema()
    if any(a.is_out for a in schema.arguments):
        return
    for other in (
        s for p in (packet, f"{packet}_") for s in torch._C._jit_get_schemas_for_operator(p)
    ):
        full = f"{other.name}.{other.overload_name}".rstrip(".")
        if full == name or _signature(other) != _signature(schema):
            continue
        if not torch._C._dispatch_has_kernel(full) or torch.Tag.generated in Guard(full).tags:
            continue  # TorchScript's own, or one that calls the named overload
        outs = [a.name for a in other.arguments if a.is_out]
        yield full, _into(kernel, outs) if outs else _in_place(kernel)


def override_entries(name: str, function: Function) -> tuple[Function, Function]:
    """One for the autograd keys, and one that takes its keys, for calls that start below those.

    What the function does not take is decomposed by PyTorch, into operators that are guarded.
    """
    guard, taken, listeners = Guard(name), _state.taken, _state.listeners
    on_key = torch._C._get_operation_overload(guard.packet, guard.overload)[1]

    def attempt(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        kinds = survey(args)
        if not (is_transformed() if kinds & FOREIGN else kinds & FLOATS and not kinds & FLOAT64):
            return NotImplemented
        try:
            result = function(*args, **kwargs)
        except (ValueError, TypeError):
            return NotImplemented
        if result is not NotImplemented:
            taken[name] += 1
            if listeners:
                _state.announce(name, result)
        return result

    def above(*args: Any, **kwargs: Any) -> Any:
        if has_negated(args):
            args = tuple(x.resolve_neg() if isinstance(x, torch.Tensor) else x for x in args)
        result = attempt(args, kwargs)
        if result is NotImplemented:
            return on_key(Key.CompositeImplicitAutograd, *args, **kwargs)
        return result

    def below(keys: Keys, /, *args: Any, **kwargs: Any) -> Any:
        result = attempt(args, kwargs)
        return guard.plain(keys, args, kwargs) if result is NotImplemented else result

    return with_shortcuts(guard, above, True), with_shortcuts(guard, below, False)
