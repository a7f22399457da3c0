"""On-policy returns and advantages."""

from typing import Any

from .._arrays import Array, Out, call
from ._whole import whole


def compute_gae(
    rewards: Array,
    values: Array,
    terminateds: Array,
    truncateds: Array | None = None,
    gamma: float = 0.99,
    lambda_: float = 0.95,
    bootstrap_values: Array | None = None,
    last_value: Array | None = None,
    *,
    next_values: Array | None = None,
    mask: Array | None = None,
    time_axis: int = -1,
    out: Out | None = None,
) -> Any:
    """Generalised advantage estimates. Add `values` to them for the critic's targets.

    The successor's value at a truncation and after the last step is 0 unless one of three gives it:
    `bootstrap_values`, read only there; `last_value`, one for each environment's last step; or
    `next_values`, used at every step.
    """
    inputs = (
        mask,
        rewards,
        values,
        terminateds,
        truncateds,
        bootstrap_values,
        last_value,
        next_values,
    )
    return call("gae", inputs, (whole("time_axis", time_axis), gamma, lambda_), (out,), detach=True)


def compute_lambda_returns(
    rewards: Array,
    next_values: Array,
    terminateds: Array,
    truncateds: Array | None = None,
    gamma: float = 0.99,
    lambda_: float = 0.95,
    bootstrap_values: Array | None = None,
    *,
    last_value: Array | None = None,
    mask: Array | None = None,
    time_axis: int = -1,
    out: Out | None = None,
) -> Any:
    """TD(lambda) returns.

    The return that follows a truncation or the last step is `bootstrap_values` there, or 0, and not
    `next_values`. Pass `bootstrap_values=next_values` to bootstrap from the critic throughout.
    """
    inputs = (mask, rewards, next_values, terminateds, truncateds, bootstrap_values, last_value)
    return call(
        "lambda_returns",
        inputs,
        (whole("time_axis", time_axis), gamma, lambda_),
        (out,),
        detach=True,
    )


def compute_discounted_returns(
    rewards: Array,
    terminateds: Array,
    truncateds: Array | None = None,
    gamma: float = 0.99,
    bootstrap_values: Array | None = None,
    *,
    last_value: Array | None = None,
    mask: Array | None = None,
    time_axis: int = -1,
    out: Out | None = None,
) -> Any:
    """The discounted rewards to come, bootstrapped at truncations and after the last step."""
    inputs = (mask, rewards, terminateds, truncateds, bootstrap_values, last_value)
    return call(
        "discounted_returns", inputs, (whole("time_axis", time_axis), gamma), (out,), detach=True
    )


def compute_n_step_returns(
    rewards: Array,
    next_values: Array,
    terminateds: Array,
    truncateds: Array | None = None,
    gamma: float = 0.99,
    *,
    n: int,
    mask: Array | None = None,
    time_axis: int = -1,
    out: Out | None = None,
) -> Any:
    """Up to `n` discounted rewards, then `next_values` of the last step taken.

    The window stops early at an episode's end or the last step; a termination adds no value.
    """
    inputs = (mask, rewards, next_values, terminateds, truncateds)
    return call(
        "n_step_returns",
        inputs,
        (whole("time_axis", time_axis), gamma, whole("n", n)),
        (out,),
        detach=True,
    )
