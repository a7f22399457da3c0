"""Every micro-batch sees the buffers as the step found them. Batch norm's updates are recorded, and
every rank replays them in micro-batch order. Any other change is an error."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch

from .._kernels.norms import batch_statistics, move_toward
from .._library import Tensor
from .bits import same_bits
from .checks import unshared_change

_COUNTER = "num_batches_tracked"

# The batches that each counter counted, and the updates in order. An update is a buffer's name, the
# statistic's float32 bytes, the momentum, and for a cumulative average its layer's count so far.
Record: TypeAlias = tuple[dict[str, int], list[tuple[str, bytes, float, int]]]


@dataclass
class _Slot:
    module: Any
    key: str
    tensor: Tensor
    start: Tensor  # a copy

    @property
    def now(self) -> Tensor:
        return getattr(self.module, self.key, None)

    def is_changed(self) -> bool:
        return self.now is None or not same_bits(self.now, self.start)

    def counted(self) -> int:
        return int(self.now) - int(self.start)

    def restore(self) -> None:
        if self.is_changed():
            if self.tensor.layout != torch.strided or self.tensor.shape != self.start.shape:
                self.tensor = self.start.clone()
            elif not same_bits(self.tensor, self.start):
                self.tensor.detach().copy_(self.start)
            setattr(self.module, self.key, self.tensor)


def _named(model: Any) -> Iterator[tuple[str, Any, str, Tensor]]:
    for prefix, module in model.named_modules():
        for key, tensor in module.named_buffers(recurse=False, remove_duplicate=False):
            yield f"{prefix}.{key}" if prefix else key, module, key, tensor


def _address(x: Tensor) -> object:
    return (x.device, x.data_ptr(), x.shape) if x.layout == torch.strided and x.ndim == 1 else None


def _counter_beside(name: str) -> str:
    return "".join(name.rpartition(".")[:2]) + _COUNTER


class Buffers:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._slots = {
            name: _Slot(module, key, x, x.detach().clone())
            for name, module, key, x in _named(model)
        }
        self._names = {_address(slot.tensor): name for name, slot in self._slots.items()}
        self._counts = {
            name: 0
            for name, slot in self._slots.items()
            if slot.key == _COUNTER and slot.start.dtype == torch.int64 and slot.start.numel() == 1
        }
        self._moved: dict[str, Tensor] = {}

    def _receive(self, record: Record, running: Tensor, statistic: Tensor, momentum: float) -> None:
        name = self._names.get(_address(running))
        if name is None:
            raise unshared_change(
                "running statistics that are no buffer of the model",
                "Put batch norm in the model or in eval mode, and give instance norm "
                "track_running_stats=False",
            )
        counter, counted = _counter_beside(name), 0
        if counter in self._counts and getattr(self._slots[name].module, "momentum", 0) is None:
            counted = self._slots[counter].counted()
        record[1].append((name, statistic.cpu().numpy().tobytes(), momentum, counted))

    @contextlib.contextmanager
    def recording(self) -> Iterator[Record]:
        """Around one micro-batch. The record is whole when the block has ended."""
        record: Record = ({}, [])
        before = batch_statistics.receiver
        batch_statistics.receiver = functools.partial(self._receive, record)
        try:
            yield record
        finally:
            batch_statistics.receiver = before
        for name in self._counts:
            if counted := self._slots[name].counted():
                record[0][name] = counted
                self._slots[name].restore()
        changed = [name for name, *_ in _named(self._model) if name not in self._slots]
        changed += (name for name, slot in self._slots.items() if slot.is_changed())
        if changed:
            raise unshared_change(
                f"the buffer '{changed[0]}'",
                "Only batch norm's can be merged: update it between steps, alike on every rank",
            )

    def replay(self, record: Record) -> None:
        counts, updates = record
        for name, data, momentum, counted in updates:
            if name not in self._moved:
                self._moved[name] = self._slots[name].start.clone()
            if counted:
                counter = _counter_beside(name)
                momentum = 1 / (int(self._slots[counter].start) + self._counts[counter] + counted)
            statistic = torch.frombuffer(bytearray(data), dtype=torch.float32)
            move_toward(self._moved[name], statistic.to(self._moved[name].device), momentum)
        for name, counted in counts.items():
            self._counts[name] += counted

    def finish(self) -> None:
        for name, value in self._moved.items():
            self._slots[name].now.detach().copy_(value)
        for name, counted in self._counts.items():
            self._slots[name].now.add_(counted)

    def restore(self) -> None:
        for name, module, key, _ in list(_named(self._model)):
            if name not in self._slots:
                setattr(module, key, None)
        for slot in self._slots.values():
            slot.restore()
