"""The sum of the gradients, of which each rank holds one shard."""

import torch

from .._library import Tensor
from .ranks import Ranks


def _gradient_type(parameter: Tensor) -> object:
    return getattr(parameter, "grad_dtype", None) or parameter.dtype


class _Bucket:
    """The gradients of one type, end to end in C order, cut into one row for each rank.

    An absent gradient is -0, the one number whose addition changes no other.
    """

    def __init__(self, parameters: list[Tensor], ranks: Ranks) -> None:
        self.parameters, self._ranks = parameters, ranks
        self._sizes = [p.numel() for p in parameters]
        shape = (ranks.size, sum(self._sizes) // ranks.size + 1)
        device = ranks.device_for(parameters[0].device)
        self._rows = torch.zeros(shape, dtype=_gradient_type(parameters[0]), device=device)
        self.collect()
        self._shard = self._rows[ranks.rank].clone()

    def _places(self, rows: Tensor) -> list[tuple[Tensor, Tensor]]:
        pieces = rows.view(-1)[: sum(self._sizes)].split(self._sizes)
        return [(p, piece.view(p.shape)) for p, piece in zip(self.parameters, pieces, strict=True)]

    def collect(self) -> None:
        for parameter, place in self._places(self._rows):
            if parameter.grad is None:
                place.fill_(-0.0)
            else:
                place.copy_(parameter.grad.detach())

    def add(self, senders: int) -> None:
        for row in self._ranks.deal(self._rows, senders):
            self._shard.add_(row)

    def totals(self) -> list[tuple[Tensor, Tensor]]:
        return self._places(self._ranks.gather(self._rows, self._shard))


class Sums:
    """Starts from the gradients that the parameters already have."""

    def __init__(self, model: torch.nn.Module, ranks: Ranks) -> None:
        self._named = [(name, p) for name, p in model.named_parameters() if p.requires_grad]
        self._before = [p.grad for _, p in self._named]
        self._used = 0  # a bit for each parameter
        self._check_dense()
        by_type: dict[object, list[Tensor]] = {}
        for _, parameter in self._named:
            by_type.setdefault(_gradient_type(parameter), []).append(parameter)
        self._buckets = [_Bucket(parameters, ranks) for parameters in by_type.values()]

    def _check_dense(self) -> None:
        for name, parameter in self._named:
            if parameter.grad is not None and parameter.grad.layout != torch.strided:
                raise TypeError(f"the gradient of '{name}' is sparse: use sparse=False")

    def clear(self) -> None:
        for _, parameter in self._named:
            parameter.grad = None

    def collect(self) -> int:
        """Takes one micro-batch's gradients. Returns a bit for each parameter that has one."""
        self._check_dense()
        for bucket in self._buckets:
            bucket.collect()
        used = sum(1 << i for i, (_, p) in enumerate(self._named) if p.grad is not None)
        self.clear()
        return used

    def add(self, used: list[int]) -> None:
        """Adds what the first ranks collected, in their order. `used` has what each returned."""
        for bucket in self._buckets:
            bucket.add(len(used))
        for bits in used:
            self._used |= bits

    def restore(self) -> None:
        for (_, parameter), gradient in zip(self._named, self._before, strict=True):
            parameter.grad = gradient

    def finish(self) -> None:
        totals = {id(p): total for bucket in self._buckets for p, total in bucket.totals()}
        self.restore()
        for i, (_, parameter) in enumerate(self._named):
            if self._used >> i & 1:
                total = totals[id(parameter)]
                if parameter.grad is None:
                    parameter.grad = torch.empty_like(parameter, dtype=total.dtype)
                parameter.grad.detach().copy_(total)
