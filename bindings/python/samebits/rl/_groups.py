"""Advantages relative to a batch or a group. Equal values, and a group of one, give zeros."""

from typing import Any

from .._arrays import Array, Out, call
from ._whole import whole

# sb_rl_scaling and the special group sizes, in samebits/rl.h.
_SAMPLE_STD, _POPULATION_STD, _UNSCALED, _LEAVE_ONE_OUT = range(4)
_WHOLE_ARRAY, _LAST_AXIS = 0, -1


def _group_size(size: int | None) -> int:
    if size is None:
        return _LAST_AXIS
    if whole("group_size", size) < 1:
        raise ValueError(f"group_size is {size}, but must be 1 or more")
    return size


def normalize(
    x: Array,
    mask: Array | None = None,
    *,
    eps: float = 1e-8,
    unbiased: bool = True,
    out: Out | None = None,
) -> Any:
    """`(x - mean) / (std + eps)` over all the elements where `mask` is 1; the others give 0.

    The deviation is taken over n - 1, as in PyTorch, or over n if not `unbiased`, as in NumPy.
    """
    params = (eps, _WHOLE_ARRAY, _SAMPLE_STD if unbiased else _POPULATION_STD)
    return call("normalize", (x, mask), params, (out,), detach=True)


def compute_group_advantages(
    rewards: Array,
    group_size: int | None = None,
    *,
    scale: bool = True,
    eps: float = 1e-6,
    mask: Array | None = None,
    out: Out | None = None,
) -> Any:
    """GRPO's `(reward - mean) / (std + eps)` in each group, or `reward - mean` if not `scale`.

    A group is the last axis, or each run of `group_size` along it.
    """
    params = (eps, _group_size(group_size), _SAMPLE_STD if scale else _UNSCALED)
    return call("group_advantages", (rewards, mask), params, (out,), detach=True)


def compute_leave_one_out_advantages(
    rewards: Array,
    group_size: int | None = None,
    *,
    mask: Array | None = None,
    out: Out | None = None,
) -> Any:
    """RLOO's reward minus the mean of the others in its group, grouped as for GRPO."""
    params = (0, _group_size(group_size), _LEAVE_ONE_OUT)
    return call("group_advantages", (rewards, mask), params, (out,), detach=True)
