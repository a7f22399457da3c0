"""Checkpoints, and plain safetensors files."""

import contextlib
import operator
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, overload

from . import _core, random
from ._arrays import call, operand
from ._settings import device_name
from ._tensor import Tensor
from .nn import Module
from .optim import Optimizer


class _Stateful(Protocol):
    def state_dict(self) -> Mapping[str, Any]: ...


class _Generator(Protocol):
    seed: int
    stream: int


class Checkpoint(NamedTuple):
    """What a checkpoint holds beside the state that was restored."""

    step: int
    metadata: dict[str, str]


_Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
_Model: TypeAlias = _Stateful | Mapping[str, Any]


def _tensors(name: str, model: Any) -> Mapping[str, Any]:
    tensors = model.state_dict() if hasattr(model, "state_dict") else model
    if not isinstance(tensors, Mapping):
        raise TypeError(
            f"{name} is a {type(model).__name__}, not a dict of tensors, and has no state_dict()"
        )
    return tensors


def _operands(tensors: Mapping[str, Any]) -> dict[str, object]:
    return {
        name: operand(f'"{name}"', x, detach=True, keep_type=True) for name, x in tensors.items()
    }


def _target(name: str, x: Any, device: str | None) -> Tensor:
    """`x`; or for another kind of array a stand-in, once it is known that `x` can be written."""
    if isinstance(x, Tensor):
        return x
    try:
        stand_in = Tensor(x, device=device, dtype=getattr(x, "dtype", None))
        call("copy", (stand_in,), (), (x,))
    except (TypeError, ValueError) as error:
        raise type(error)(f"the model's \"{name}\" can't be loaded into: {error}") from None
    return stand_in


def _generators(generators: Iterable[_Generator] | None, model: _Model) -> list[_Generator]:
    if generators is None:
        modules = model.modules() if isinstance(model, Module) else ()
        held = (generator for module in modules for generator in module._own_generators())
        generators = dict.fromkeys((random.default_generator, *held))
    chosen = list(generators)
    for generator in chosen:
        if not (hasattr(generator, "seed") and hasattr(generator, "stream")):
            raise TypeError(f"generators has {generator!r}, which is no samebits.random.Generator")
    return chosen


@contextlib.contextmanager
def _handle(optimizer: Optimizer | None) -> Iterator[object]:
    if optimizer is None:
        yield None
    elif isinstance(optimizer, Optimizer):
        with optimizer._lock:
            yield optimizer._handle
    else:
        raise TypeError(f"optimizer is a {type(optimizer)}, but must be one of samebits.optim")


def save_file(tensors: _Model, path: _Path, metadata: Mapping[str, str] | None = None) -> None:
    """Write arrays or tensors of any kind as a safetensors file, all at once or not at all."""
    _core.save_file(os.fspath(path), _operands(_tensors("tensors", tensors)), dict(metadata or {}))


@overload
def load_file(
    path: _Path, device: object = None, *, with_metadata: Literal[False] = False
) -> dict[str, Tensor]: ...
@overload
def load_file(
    path: _Path, device: object = None, *, with_metadata: Literal[True]
) -> tuple[dict[str, Tensor], dict[str, str]]: ...
def load_file(path: _Path, device: object = None, *, with_metadata: bool = False) -> Any:
    """The tensors of a safetensors file, each in the type that it was stored in."""
    tensors, metadata = _core.load_file(os.fspath(path), device_name(device))
    return (tensors, metadata) if with_metadata else tensors


def save_checkpoint(
    path: _Path,
    model: _Model,
    optimizer: Optimizer | None = None,
    *,
    step: int = 0,
    generators: Iterable[_Generator] | None = None,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Write all that a run needs to go on with the same bits, all at once or not at all.

    `generators` defaults to `samebits.random.default_generator` and those that the modules hold.
    """
    if not -(2**63) <= operator.index(step) < 2**63:
        raise ValueError(f"step is {step}, but must fit in 64 bits")
    path, tensors = os.fspath(path), _operands(_tensors("model", model))
    with _handle(optimizer) as handle:
        if optimizer is not None:
            optimizer._push_settings()
        states = [
            (generator.seed, generator.stream) for generator in _generators(generators, model)
        ]
        _core.save_checkpoint(path, tensors, dict(metadata or {}), handle, states, step)


def load_checkpoint(
    path: _Path,
    model: _Model,
    optimizer: Optimizer | None = None,
    *,
    generators: Iterable[_Generator] | None = None,
) -> Checkpoint:
    """Restore the model, optimiser and generators in place; return the step and the metadata.

    `generators` defaults as in `save_checkpoint`; give `()` to leave them alone. A plain
    safetensors file is a model at step 0. The model must be on one device. An error changes
    nothing.
    """
    path, tensors = os.fspath(path), _tensors("model", model)
    chosen = _generators(generators, model)
    device = next((x.device for x in tensors.values() if isinstance(x, Tensor)), None)
    targets = {name: _target(name, x, device) for name, x in tensors.items()}
    with _handle(optimizer) as handle:
        step, metadata, states = _core.load_checkpoint(
            path, targets, handle, len(chosen), generators is None
        )
        if optimizer is not None:
            optimizer._pull_settings()
    for generator, state in zip(chosen, states, strict=False):
        generator.seed, generator.stream = state
    for name, x in tensors.items():
        if x is not targets[name]:
            call("copy", (targets[name],), (), (x,))
    return Checkpoint(step, metadata)
