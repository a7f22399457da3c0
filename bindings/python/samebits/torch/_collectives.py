"""torch.distributed's operators. Those that move data pass; those that add floats do not."""

from typing import Any

from ._library import tensors_in

_NAMESPACES = (
    "c10d::",
    "_c10d_functional::",
    "_c10d_functional_autograd::",
    "fsdp::",
    "_dtensor::",
)


def only_moves(name: str) -> bool:
    return name.startswith(_NAMESPACES) and "reduce" not in name


def is_reduction(name: str) -> bool:
    return name.startswith(_NAMESPACES) and "reduce" in name


def judge_reduction(*args: Any, **kwargs: Any) -> str | None:
    if not any(x.is_floating_point() or x.is_complex() for x in tensors_in(args)):
        return None
    return (
        "the order of its float sums depends on the number of processes, so in place of DDP or "
        "FSDP use samebits.torch.backward_in_order"
    )
