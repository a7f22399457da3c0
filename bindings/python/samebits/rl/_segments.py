"""Sums that run forward through an episode, and the flags that divide episodes."""

from typing import Any, Literal

from .._arrays import Array, Out, call
from ._whole import whole


def compute_eligibility_traces(
    gradients: Array,
    dones: Array,
    gamma: float,
    lambda_: float,
    seed_values: Array | None = None,
    *,
    mask: Array | None = None,
    time_axis: int = -1,
    out: Out | None = None,
) -> Any:
    """Accumulating traces, from `seed_values` or 0, that start again after each done step."""
    inputs = (mask, gradients, dones, seed_values)
    params = (whole("time_axis", time_axis), gamma, lambda_)
    return call("eligibility_traces", inputs, params, (out,), detach=True)


def compute_episodic_prefix_sum(
    inputs: Array,
    dones: Array,
    seed_values: Array | None = None,
    boundary: Literal["ends_at", "starts_at"] = "ends_at",
    *,
    mask: Array | None = None,
    time_axis: int = -1,
    out: Out | None = None,
) -> Any:
    """Running sums within segments. A flag marks a segment's last step, or its first."""
    if boundary not in ("ends_at", "starts_at"):
        raise ValueError(f"boundary is {boundary!r}, but must be 'ends_at' or 'starts_at'")
    arrays = (mask, inputs, dones, seed_values)
    params = (whole("time_axis", time_axis), boundary == "starts_at")
    return call("episodic_prefix_sum", arrays, params, (out,), detach=True)


def terminateds_from_starts(
    episode_starts: Array,
    last_done: Array,
    *,
    mask: Array | None = None,
    time_axis: int = -1,
    out: Out | None = None,
) -> Any:
    """`terminateds` from flags on each episode's first step, as SB3 and CleanRL store them.

    `last_done` says, for each environment, whether the final step ended an episode.
    """
    inputs = (mask, episode_starts, last_done)
    return call(
        "terminateds_from_starts", inputs, (whole("time_axis", time_axis),), (out,), detach=True
    )
