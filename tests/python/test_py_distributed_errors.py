"""What would depend on the number of processes is an error, on every rank."""

import warnings

import pytest
import torch
import torch.distributed as dist
from py_ranks import on_ranks, outcome
from py_support import on_the_cpu
from torch import nn

import samebits as sb
from samebits.torch import backward_in_order

pytestmark = on_the_cpu


def total(model, x):
    return model(x).sin().sum()


def call():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(3, 6000), nn.BatchNorm1d(6000))
    return {"model": model, "micro_batches": list(torch.randn(4, 2, 3)), "loss_fn": total}


def state_of(model):
    gradients = [p.grad for p in model.parameters() if p.grad is not None]
    return sb.digest_all([*model.state_dict().values(), *gradients, torch.get_rng_state()])


def swap_two(x):
    x.data.view(-1)[[5, 2000]] = x.data.view(-1)[[2000, 5]]


DISAGREEMENTS = {
    "the state of torch's generator": lambda model, batches: torch.rand(1),
    "the number of micro-batches": lambda model, batches: batches.pop(),
    "micro-batch 2": lambda model, batches: batches[2].neg_(),
    "parameter '0.weight'": lambda model, batches: swap_two(model[0].weight),
    "parameter '1.bias'": lambda model, batches: model[1].bias.data.neg_(),
    "buffer '1.running_var'": lambda model, batches: model[1].running_var.add_(1),
    "the gradient of '0.bias'": lambda model, batches: model[0].bias.sum().backward(),
    "which modules are in training mode": lambda model, batches: model[1].eval(),
    "which parameters are frozen": lambda model, batches: model[0].requires_grad_(False),
}


def test_ranks_that_disagree():
    def run(spoil):
        arguments = call()
        if dist.get_rank() == 2:
            spoil(arguments["model"], arguments["micro_batches"])
        return outcome(lambda: backward_in_order(**arguments))

    for errors in on_ranks(3, lambda: [run(spoil) for spoil in DISAGREEMENTS.values()]):
        for error, name in zip(errors, DISAGREEMENTS, strict=True):
            assert error.startswith(f"ValueError: ranks 0 and 2 disagree on {name}:")


def test_an_error_on_one_rank_reaches_all_and_changes_nothing():
    def run():
        arguments, rank = call(), dist.get_rank()
        model, batches = arguments["model"], arguments["micro_batches"]
        backward_in_order(**arguments)
        before = state_of(model)
        errors = [
            outcome(lambda: backward_in_order(model, [*batches[:3], None], total)),
            outcome(lambda: backward_in_order(model, iter(batches) if rank else batches, total)),
        ]
        assert state_of(model) == before
        own = [x if i % 2 == rank else None for i, x in enumerate(batches)]
        return errors, backward_in_order(model, own, total).tolist()

    (theirs, losses), (own, same_losses) = on_ranks(2, run)
    assert all(error.startswith("TypeError") for error in own) and losses == same_losses
    assert theirs == [
        f"RuntimeError: backward_in_order failed on rank 1, in micro-batch 3: {own[0]}",
        f"RuntimeError: backward_in_order failed on rank 1, in its call: {own[1]}",
    ]


def in_ddp():
    return nn.parallel.DistributedDataParallel(nn.Linear(3, 4))


def in_fsdp():
    from torch.distributed.fsdp import fully_shard

    return fully_shard(nn.Linear(3, 4), mesh=dist.init_device_mesh("cpu", (2,)))


def in_first_fsdp():
    from torch.distributed.fsdp import FullyShardedDataParallel

    return FullyShardedDataParallel(nn.Linear(3, 4), device_id=torch.device("cpu"))


@pytest.mark.parametrize("wrapped", [in_ddp, in_fsdp, in_first_fsdp])
def test_ddp_and_fsdp_are_refused(wrapped):
    def run():
        torch.manual_seed(0)
        x = torch.randn(2, 3)
        first, second = wrapped(), wrapped()
        given = outcome(lambda: backward_in_order(first, [x], total))
        with sb.torch.deterministic_mode(strict=False), warnings.catch_warnings(action="ignore"):
            total(first, x).backward()
        left = list(sb.torch.stats()["fallbacks"])
        return given, left, outcome(lambda: total(second, x).backward())

    for given, left, error in on_ranks(2, run):
        assert "leave it unwrapped" in given
        assert left and all("reduce" in name for name in left)
        assert "NotReproducibleError" in error and "samebits.torch.backward_in_order" in error


def test_collectives_that_add_floats_are_refused_and_the_rest_pass():
    def run():
        from torch.distributed import _functional_collectives as functional

        x, count = torch.full((2,), float(dist.get_rank())), torch.ones(1, dtype=torch.int64)
        reductions = (
            lambda: dist.all_reduce(x),
            lambda: dist.all_reduce(x.bfloat16(), async_op=True),
            lambda: dist.reduce(x, 0),
            lambda: dist.reduce_scatter(x, [x, x]),
            lambda: functional.all_reduce(x, "sum", dist.group.WORLD),
        )
        for reduction in reductions:
            with pytest.raises(sb.torch.NotReproducibleError, match="backward_in_order"):
                reduction()
        dist.all_reduce(count)
        dist.all_gather(gathered := [torch.empty(2), torch.empty(2)], x)
        dist.broadcast(x, 1)
        return torch.cat((count, *gathered, x)).tolist()

    assert on_ranks(2, run) == [[2, 0, 0, 1, 1, 1, 1]] * 2


class Changing(nn.Linear):
    def __init__(self, change):
        super().__init__(3, 3)
        self.change = change
        self.register_buffer("seen", torch.zeros(3))
        self.register_buffer("cache", None)

    def forward(self, x):
        self.change(self)
        return super().forward(x)


def using(other):
    return {"loss_fn": lambda model, x: total(model, other(x))}


def changing(change):
    return {"model": Changing(change)}


REFUSED = [
    ("must be a torch.nn.Module", lambda: {"model": total}),
    ("must be a sequence", lambda: {"micro_batches": torch.utils.data.DataLoader([1])}),
    ("is empty", lambda: {"micro_batches": []}),
    ("must be a function", lambda: {"loss_fn": None}),
    ("must be a ProcessGroup", lambda: {"group": "gloo"}),
    ("must return a tensor", lambda: {"loss_fn": lambda model, x: total(model, x).item()}),
    ("must return one number", lambda: {"loss_fn": lambda model, x: model(x)}),
    ("does not require grad", lambda: {"loss_fn": torch.no_grad()(total)}),
    ("outside the model", lambda: using(nn.Linear(3, 3))),
    ("no buffer of the model", lambda: using(nn.BatchNorm1d(3, affine=False))),
    ("SyncBatchNorm", lambda: {"model": nn.SyncBatchNorm(3)}),
    ("has no values yet", lambda: {"model": nn.LazyLinear(3)}),
    ("buffer 'seen'", lambda: changing(lambda self: self.seen.data.add_(1))),
    ("buffer 'seen'", lambda: changing(lambda self: setattr(self, "seen", torch.ones(4)))),
    ("buffer 'cache'", lambda: changing(lambda self: setattr(self, "cache", torch.ones(1)))),
    ("buffer '.*_u'", lambda: {"model": nn.utils.parametrizations.spectral_norm(nn.Linear(3, 9))}),
    (
        "track_running_stats=False",
        lambda: {"model": nn.InstanceNorm1d(2, track_running_stats=True)},
    ),
    (
        "sparse",
        lambda: {"model": nn.Embedding(3, 2, sparse=True), "micro_batches": [torch.arange(2)]},
    ),
]


@pytest.mark.parametrize(("message", "changes"), REFUSED)
def test_a_refused_call_changes_nothing(message, changes):
    with sb.torch.deterministic_mode():
        arguments = call() | changes()
        model = arguments["model"]
        if model is total or isinstance(model, nn.LazyLinear):
            model = nn.Identity()
        before = state_of(model)
        with pytest.raises((TypeError, ValueError, RuntimeError), match=message):
            backward_in_order(**arguments)
        assert state_of(model) == before


def test_a_forward_pass_may_not_change_weights():
    with sb.torch.deterministic_mode(), pytest.raises(RuntimeError, match="parameter 'bias'"):
        backward_in_order(**call() | changing(lambda self: self.bias.data.mul_(0.5)))


def test_it_needs_the_mode():
    with pytest.raises(sb.torch.NotReproducibleError, match="deterministic_mode"):
        backward_in_order(**call())
