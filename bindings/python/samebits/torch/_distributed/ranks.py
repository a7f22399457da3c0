"""The processes of a step, and what passes between them. Nothing here computes."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
import torch.distributed as dist

from .._library import Tensor


@dataclass
class Exchange:
    mine: Any = None  # plain Python data
    everyones: list[Any] = field(default_factory=list)  # by rank


class Ranks:
    def __init__(self, group: Any) -> None:
        self._group, self.rank, self.size = group, 0, 1
        if group is None and not (dist.is_available() and dist.is_initialized()):
            return
        if group == dist.GroupMember.NON_GROUP_MEMBER:
            raise ValueError("this process is not a member of group")
        if not isinstance(group, dist.ProcessGroup | None):
            raise TypeError(f"group must be a ProcessGroup or None, not {type(group).__name__}")
        self.rank, self.size = dist.get_rank(group), dist.get_world_size(group)

    def device_for(self, device: Any) -> Any:
        """Where data from that device must be for the back end to send it."""
        if self.size == 1:
            return device
        backend = dist.get_backend_config(self._group)
        if "nccl" in backend and (device.type == "cuda" or "cpu:" not in backend):
            return torch.device("cuda", torch.cuda.current_device())
        return torch.device("cpu")

    def _gather_objects(self, mine: Any) -> list[Any]:
        everyones = [mine] * self.size
        if self.size > 1:
            dist.all_gather_object(everyones, mine, self._group)
        return everyones

    @contextlib.contextmanager
    def together(self, work: str) -> Iterator[Exchange]:
        """The ranks meet after the block. If it raised on one, all raise, so that none waits."""
        exchange = Exchange()
        try:
            yield exchange
        except Exception as error:
            where = f"backward_in_order failed on rank {self.rank}, in {work}"
            error.add_note(where)
            self._gather_objects((f"{where}: {type(error).__name__}: {error}", None))
            raise
        for failure, value in self._gather_objects((None, exchange.mine)):
            if failure:
                raise RuntimeError(failure)
            exchange.everyones.append(value)

    def deal(self, rows: Tensor, senders: int) -> Tensor:
        """Each of the first ranks sends its row r to rank r. Returns this rank's, by sender."""
        if self.size == 1:
            return rows
        received = rows.new_empty((senders, rows.shape[1]))
        is_sender = self.rank < senders
        dist.all_to_all_single(
            received.view(torch.uint8),
            (rows if is_sender else rows[:0]).view(torch.uint8),
            [int(rank < senders) for rank in range(self.size)],
            [int(is_sender)] * self.size,
            self._group,
        )
        return received

    def gather(self, rows: Tensor, mine: Tensor) -> Tensor:
        """Every rank's row, in the memory of `rows` if there are several."""
        if self.size == 1:
            return mine[None]
        dist.all_gather(list(rows.view(torch.uint8)), mine.view(torch.uint8), self._group)
        return rows
