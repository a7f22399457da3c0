"""One step's gradients, with the same bits on any number of processes."""

from collections.abc import Callable
from typing import Any

import torch

from .._library import Tensor
from .buffers import Buffers
from .checks import check_agreement, check_call, check_loss, facts_of, fingerprints, unshared_change
from .ranks import Ranks
from .streams import draw_seed, seeded
from .sums import Sums


class _Step:
    """The model keeps its buffers until `finish`, and `abandon` gives it back its gradients."""

    def __init__(self, model: Any, ranks: Ranks) -> None:
        self.model = model
        self.weights = fingerprints(model.named_parameters(), "parameter")
        self.buffers = Buffers(model)
        self.sums = Sums(model, ranks)
        self.seed = draw_seed()
        self.losses: list[float] = []

    def compute(self, micro_batches: Any, loss_fn: Callable[..., Tensor], i: int) -> Any:
        """What every rank needs to know of micro-batch i. Its gradients wait in `sums`."""
        self.sums.clear()
        # Batch norm is recorded by thread, and a checkpointed layer runs again in backward.
        one_thread = torch.autograd.set_multithreading_enabled(False)
        with one_thread, seeded(self.seed + i), self.buffers.recording() as record:
            loss = loss_fn(self.model, micro_batches[i])
            check_loss(loss, self.model)
            loss.backward()
        return loss.item(), self.sums.collect(), record

    def add(self, reports: list[Any]) -> None:
        self.sums.add([used for _, used, _ in reports])
        for loss, _, record in reports:
            self.losses.append(loss)
            self.buffers.replay(record)

    def check_weights(self) -> None:
        now = fingerprints(self.model.named_parameters(), "parameter")
        for name in now | self.weights:
            if now.get(name) != self.weights.get(name):
                raise unshared_change(name, "Change weights between steps, alike on every rank")

    def finish(self) -> Tensor:
        self.sums.finish()
        self.buffers.finish()
        return torch.tensor(self.losses, dtype=torch.float32, device="cpu")

    def abandon(self) -> None:
        self.sums.restore()
        self.buffers.restore()


def backward_in_order(
    model: Any, micro_batches: Any, loss_fn: Callable[[Any, Any], Tensor], group: Any = None
) -> Tensor:
    """Adds the gradients of `loss_fn(model, batch)` to each `.grad`, in micro-batch order.

    Every rank of `group` calls it inside `deterministic_mode`, with the same model and the same
    sequence of micro-batches, and computes its share of them. All end with the same gradients,
    batch-norm buffers and generator state, whatever their number. `group` defaults to the world,
    or to this process alone if there is none. Returns the micro-batches' losses, as float32 on the
    CPU. After an error on any rank, all raise. docs/distributed.md is the manual.
    """
    ranks, generator = Ranks(group), torch.get_rng_state()
    step = None
    try:
        with ranks.together("its call") as facts:
            check_call(model, micro_batches, loss_fn)
            step = _Step(model, ranks)
            facts.mine = step.weights | facts_of(model, micro_batches, step.seed)
        check_agreement(facts.everyones)
        count = len(micro_batches)
        for first in range(0, count, ranks.size):
            i = first + ranks.rank
            with ranks.together(f"micro-batch {i}") as reports:
                if i < count:
                    reports.mine = step.compute(micro_batches, loss_fn, i)
            step.add(reports.everyones[: count - first])
        with ranks.together("its micro-batches"):
            step.check_weights()
        return step.finish()
    except BaseException:
        torch.set_rng_state(generator)
        if step:
            step.abandon()
        raise
