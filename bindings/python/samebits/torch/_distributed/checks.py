"""What would make a step depend on the number of processes, found before it does."""

from collections.abc import Iterable
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from .. import _state
from .._library import Tensor
from .bits import fingerprint

Facts = dict[str, object]

# By name, since importing some of them takes seconds.
_WRAPPERS = {"DataParallel", "DistributedDataParallel", "FullyShardedDataParallel", "FSDPModule"}
_MICRO_BATCH = "micro-batch "


def _check_model(model: Any) -> None:
    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"model must be a torch.nn.Module, not {type(model).__name__}")
    for name, module in model.named_modules(prefix="model"):
        if wrappers := _WRAPPERS & {kind.__name__ for kind in type(module).__mro__}:
            raise TypeError(
                f"{name} is a {min(wrappers)}, which this call replaces: leave it unwrapped"
            )
        if isinstance(module, torch.nn.SyncBatchNorm) and module.training:
            raise TypeError(
                f"{name} is a SyncBatchNorm, whose batch grows with the number of processes: use "
                "plain batch norm"
            )
    for name, x in (*model.named_parameters(), *model.named_buffers()):
        if torch.nn.parameter.is_lazy(x) or x.is_meta:
            raise ValueError(f"'{name}' has no values yet: initialise the model first")
        if type(x).__name__ == "DTensor":
            raise TypeError(f"'{name}' is a DTensor, but each rank needs the whole model")
        if x.requires_grad and (x.is_complex() or x.layout != torch.strided):
            raise TypeError(f"'{name}' is {x.dtype} and {x.layout}, but must be real and dense")


def check_call(model: Any, micro_batches: Any, loss_fn: Any) -> None:
    if not _state.opened:
        raise _state.NotReproducibleError(
            "backward_in_order needs samebits.torch.deterministic_mode() around the training, "
            "from the model's initialisation on"
        )
    _check_model(model)
    if not all(hasattr(micro_batches, name) for name in ("__len__", "__getitem__")):
        raise TypeError(
            f"micro_batches must be a sequence, such as a list, not {type(micro_batches).__name__}"
        )
    if len(micro_batches) == 0:
        raise ValueError("micro_batches is empty")
    if not callable(loss_fn):
        raise TypeError(f"loss_fn must be a function of (model, batch), not {loss_fn!r}")


def check_loss(loss: Any, model: Any) -> None:
    if not isinstance(loss, torch.Tensor):
        raise TypeError(f"loss_fn must return a tensor, not {type(loss).__name__}")
    if loss.numel() != 1:
        raise ValueError(f"loss_fn must return one number, not the shape {tuple(loss.shape)}")
    own = {id(p) for p in model.parameters()}
    nodes, seen = [loss.grad_fn], {None}
    while nodes:
        if (node := nodes.pop()) in seen:
            continue
        seen.add(node)
        nodes += (earlier for earlier, _ in node.next_functions)
        leaf: Any = getattr(node, "variable", None)
        if isinstance(leaf, torch.nn.Parameter) and id(leaf) not in own:
            raise ValueError(
                f"the loss depends on a parameter of shape {tuple(leaf.shape)} outside the model, "
                "whose gradient would not be summed: put it in the model, or freeze it"
            )


def unshared_change(what: str, advice: str) -> RuntimeError:
    return RuntimeError(
        f"a micro-batch changed {what}, which only the rank that computed it would see. {advice}"
    )


def fingerprints(named: Iterable[tuple[str, Tensor]], kind: str) -> Facts:
    return {f"{kind} '{name}'": fingerprint(x) for name, x in named if x is not None}


def facts_of(model: Any, micro_batches: Any, seed: int) -> Facts:
    """What the ranks must agree on, beside the weights."""
    facts: Facts = {
        "the number of micro-batches": len(micro_batches),
        "the state of torch's generator": seed,
        "fixed_point": _state.is_fixed_point(),
        "which modules are in training mode": bytes(m.training for m in model.modules()),
        "which parameters are frozen": bytes(p.requires_grad for p in model.parameters()),
        "the order of the parameters": [name for name, _ in model.named_parameters()],
    }
    facts |= fingerprints(model.named_buffers(), "buffer")
    facts |= fingerprints(((n, p.grad) for n, p in model.named_parameters()), "the gradient of")
    if isinstance(micro_batches, list | tuple):  # any other sequence may load what is read
        for i, batch in enumerate(micro_batches):
            if tensors := [x for x in tree_leaves(batch) if isinstance(x, torch.Tensor)]:
                facts[f"{_MICRO_BATCH}{i}"] = fingerprint(*tensors)
    return facts


def check_agreement(everyones: list[Facts]) -> None:
    """A rank may lack a micro-batch, but no other fact."""
    for name in {name: None for facts in everyones for name in facts}:
        optional = name.startswith(_MICRO_BATCH)
        held = [(r, f.get(name)) for r, f in enumerate(everyones) if name in f or not optional]
        for rank, value in held:
            if value != held[0][1]:
                raise ValueError(
                    f"ranks {held[0][0]} and {rank} disagree on {name}: every rank needs the same "
                    "seed, model and micro-batches"
                )
