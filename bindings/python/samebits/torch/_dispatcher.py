"""Putting the entries into PyTorch's dispatcher, and taking them out.

They go on the BackendSelect key, which every thread has, and which lies just above the kernels of
all devices and layouts. So no thread can miss them, and operators that pass cost nothing.
"""

import collections
import contextlib
import itertools
import threading
from collections.abc import Iterator
from typing import Any

import torch

from . import _collectives, _gate, _kernels, _state  # noqa: F401 (it fills the table)
from ._entries import entry, forms, override_entries
from ._guard import HOST, Guard, Key, Keys
from ._passing import COMPUTING_FACTORIES, FORWARDING, OPAQUE, PASSING
from ._table import KERNELS, OVERRIDES, Function

Plan = list[tuple[str, Any, Function, bool]]  # the arguments of Library.impl

_AUTOGRAD = (Key.AutogradCPU, Key.AutogradCUDA)
_COMPUTING = ("CPU", "CUDA", "CompositeExplicitAutograd")
_has = torch._C._dispatch_has_kernel_for_dispatch_key


def _taken_over() -> Plan:
    plan: Plan = [
        (form, Key.BackendSelect, entry(form, function), True)
        for name, kernel in KERNELS.items()
        if torch._C._dispatch_has_kernel(name)
        for form, function in forms(name, kernel)
        if form == name or form not in KERNELS
    ]
    for name, function in OVERRIDES.items():
        above, below = override_entries(name, function)
        plan += [(name, key, above, False) for key in _AUTOGRAD]
        plan.append((name, Key.BackendSelect, below, True))
    return plan


def _one_by_one(name: str) -> Function:
    """The CPU's form of a foreach operator is a loop over the plain one, which suits any device."""
    guard = Guard(name)
    return lambda keys, /, *args, **kwargs: guard.plain(HOST, args, kwargs)


def _reported_factory(guard: Guard) -> Function:
    """A factory has BackendSelect for its own use, so this stands on the devices' keys."""
    on_key = torch._C._get_operation_overload(guard.packet, guard.overload)[1]

    def enter(keys: Keys, /, *args: Any, **kwargs: Any) -> Any:
        _state.leave_to_torch(guard.name, "samebits does not cover this operator")
        with _state.excused():
            result = on_key(Key.CompositeExplicitAutograd, *args, **kwargs)
        _state.announce(f"{guard.name} (PyTorch's)", result)
        return result

    return enter


def _is_in_python(name: str) -> bool:
    """Then what it computes with PyTorch comes to us in turn."""
    path = name.replace("::", "/")
    return name in torch._library.custom_ops.OPDEFS or any(
        f"{path}/{key}" in torch.library._impls for key in _COMPUTING
    )


def _needs_guard(guard: Guard) -> bool:
    name = guard.name
    namespace, _, base = guard.packet.partition("::")
    is_native = any(_has(name, key) for key in _COMPUTING)
    if _has(name, "BackendSelect") or (_has(name, "CompositeImplicitAutograd") and not is_native):
        return False  # a factory, which fills by an operator, or a decomposition
    if namespace != "aten":
        return not (namespace == "profiler" or _collectives.only_moves(name) or _is_in_python(name))
    if base.rstrip("_") in PASSING or name in FORWARDING:
        return False
    if torch.Tag.generated in guard.tags or torch.Tag.view_copy in guard.tags:
        return False  # it calls another, and copies
    aliases = (a.alias_info for a in guard.handle.schema().arguments)
    return not any(alias is not None and not alias.is_write for alias in aliases)  # a view


def _guarded(name: str) -> Plan:
    guard = Guard(name)
    try:
        guard.handle  # noqa: B018
    except RuntimeError:  # it has kernels, but was never declared
        return []
    if name.startswith(OPAQUE) and _has(name, "CompositeImplicitAutograd"):
        return [(name, key, guard, True) for key in (*_AUTOGRAD, Key.BackendSelect)]
    if guard.packet in COMPUTING_FACTORIES and _has(name, "BackendSelect"):
        return [(name, key, _reported_factory(guard), True) for key in (Key.CPU, Key.CUDA)]
    if not _needs_guard(guard):
        return []
    if name.startswith("aten::_foreach_") and _has(name, "CompositeExplicitAutograd"):
        return [(name, Key.BackendSelect, _one_by_one(name), True)]
    if _collectives.is_reduction(name):
        guard = Guard(name, _collectives.judge_reduction)
    return [(name, Key.BackendSelect, guard, True)]


class Registry:
    """The plan is made once for each operator, and registered whenever the first mode opens."""

    def __init__(self) -> None:
        self._plan: Plan = []
        self._seen: set[str] = set()
        self._libraries: dict[str, Any] = {}
        self._retired: collections.deque[list[Any]] = collections.deque(maxlen=8)

    def _extend(self) -> Plan:
        new = [] if self._plan else _taken_over()
        self._seen.update(name for name, *_ in new)
        names = [name for name in torch._C._dispatch_get_all_op_names() if name not in self._seen]
        self._seen.update(names)
        new += (item for name in names for item in _guarded(name))
        new.sort(key=lambda item: item[0])
        self._plan += new
        return new

    def _register(self, plan: Plan) -> None:
        for namespace, items in itertools.groupby(plan, lambda item: item[0].partition("::")[0]):
            if namespace not in self._libraries:
                self._libraries[namespace] = torch._C._dispatch_library(
                    "IMPL", namespace, "", __file__, 0
                )
            # One call into C, so that no other thread runs Python while the tables change.
            list(itertools.starmap(self._libraries[namespace].impl, list(items)))

    def install(self) -> None:
        self._extend()
        self._register(self._plan)

    def notice(self, name: str) -> None:
        """Guards the operators of a library that was loaded after `install`."""
        if self._libraries and name not in self._seen:
            self._register(self._extend())

    def _registered(self) -> Iterator[Any]:
        for name, key, *_ in self._plan:
            with contextlib.suppress(RuntimeError):  # its library has gone
                yield torch._C._dispatch_get_computed_kernel_for_dispatch_key(name, key)

    def remove(self) -> None:
        if self._libraries and threading.active_count() > 1:
            # Another thread may have entered one of these, and be waiting for the GIL.
            self._retired.append(list(self._registered()))
        with _gate.others_held():
            while self._libraries:
                self._libraries.popitem()[1].reset()
