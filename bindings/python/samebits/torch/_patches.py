"""What a mode changes in PyTorch outside the dispatcher. Each change is undone by the stack."""

import functools
import importlib
import sys
from collections.abc import Callable
from contextlib import ExitStack
from importlib.machinery import PathFinder
from typing import Any

import torch

from . import _state


def wrap(stack: ExitStack, owner: object, name: str, around: Callable[..., Any]) -> None:
    """Replaces a function by `around`, which gets the original and then the arguments."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def replacement(*args: Any, **kwargs: Any) -> Any:
        return around(original, *args, **kwargs)

    stack.callback(setattr, owner, name, original)
    setattr(owner, name, replacement)


def switch_off_fast_paths(stack: ExitStack) -> None:
    """Each of these picks other operators by the device, the mode or what else is installed."""
    einsum, mha, core = torch.backends.opt_einsum, torch.backends.mha, torch._C
    switches = [
        (core._get_cudnn_enabled, core._set_cudnn_enabled),
        (mha.get_fastpath_enabled, mha.set_fastpath_enabled),
        (core._jit_texpr_fuser_enabled, core._jit_set_texpr_fuser_enabled),
        (lambda: einsum.enabled, lambda on: setattr(einsum, "enabled", on)),
    ]
    for is_on, switch in switches:
        if is_on():
            stack.callback(switch, True)
            switch(False)


class _CompilerWatch:
    """An import hook that calls `loaded` once torch._dynamo is there."""

    def __init__(self, loaded: Callable[[], None]) -> None:
        self._loaded = loaded

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec: Any = PathFinder.find_spec(name, path) if name == "torch._dynamo" else None
        if spec:
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (execute(module), self._loaded())
        return spec


def keep_eager(stack: ExitStack) -> None:
    """Makes torch.compile run functions as they are. Importing the compiler only to tell it so
    would take seconds."""
    stances = stack.enter_context(ExitStack())

    def tell() -> None:
        torch._dynamo = sys.modules["torch._dynamo"]  # its import may not have bound it yet
        stances.enter_context(torch.compiler.set_stance("force_eager"))

    if "torch._dynamo" in sys.modules:
        importlib.import_module("torch._dynamo")  # waits for any other thread's import
        tell()
    else:
        sys.meta_path.insert(0, watch := _CompilerWatch(tell))
        stack.callback(sys.meta_path.remove, watch)


def check_autocast(enabled: bool) -> None:
    if enabled:
        _state.leave_to_torch(
            "autocast",
            "it narrows different operators on each kind of device, so convert the model with "
            ".to(torch.bfloat16) instead",
        )


def _enter_autocast(original: Callable[..., Any], context: Any) -> Any:
    check_autocast(context._enabled)
    return original(context)


def _print(original: Callable[..., str], *args: Any, **kwargs: Any) -> str:
    """PyTorch lays numbers out with float64 arithmetic."""
    with _state.excused():
        return original(*args, **kwargs)


def watch_python(stack: ExitStack, notice: Callable[[str], None]) -> None:
    """`notice` hears the name of each operator that Python looks up for the first time."""

    def look_up(original: Callable[..., Any], namespace: Any, name: str) -> Any:
        packet = original(namespace, name)
        if namespace.name != "aten":
            notice(f"{namespace.name}::{name}")
        return packet

    wrap(stack, torch._ops._OpNamespace, "__getattr__", look_up)
    wrap(stack, torch.autocast, "__enter__", _enter_autocast)
    wrap(stack, torch._tensor_str, "_str", _print)
