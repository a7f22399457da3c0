"""Targets and advantages that correct for a different behaviour policy."""

import warnings
from typing import Any

from .._arrays import Array, Out, call
from ._whole import whole

_warned_of_retrace = False


def _pair(out: tuple[Out | None, Out | None] | None) -> tuple[object, ...]:
    if out is None:
        return (None, None)
    if not isinstance(out, tuple | list) or len(out) != 2:
        raise TypeError("out must be a pair: a buffer for the targets and one for the advantages")
    return tuple(out)


def compute_vtrace(
    log_pi_target: Array,
    log_pi_behavior: Array,
    values: Array,
    rewards: Array,
    terminateds: Array,
    truncateds: Array | None = None,
    gamma: float = 0.99,
    rho_bar: float = 1.0,
    c_bar: float = 1.0,
    bootstrap_values: Array | None = None,
    last_value: Array | None = None,
    *,
    next_values: Array | None = None,
    mask: Array | None = None,
    time_axis: int = -1,
    out: tuple[Out | None, Out | None] | None = None,
) -> tuple[Any, Any]:
    """V-trace's value targets and policy-gradient advantages.

    The successor's value is given as for `compute_gae`.
    """
    policies = (mask, log_pi_target, log_pi_behavior)
    steps = (values, rewards, terminateds, truncateds, bootstrap_values, last_value, next_values)
    params = (whole("time_axis", time_axis), gamma, rho_bar, c_bar)
    result: tuple[Any, Any] = call("vtrace", policies + steps, params, _pair(out), detach=True)
    return result


def compute_retrace(
    action_probs_target: Array,
    action_probs_behavior: Array,
    q_values: Array,
    next_q_values_all: Array,
    actions: Array,
    rewards: Array,
    terminateds: Array,
    truncateds: Array | None,
    gamma: float,
    lambda_: float = 1.0,
    c_bar: float = 1.0,
    rho_bar: float = 1.0,
    *,
    next_action_probs_target: Array | None = None,
    mask: Array | None = None,
    time_axis: int = -1,
    out: tuple[Out | None, Out | None] | None = None,
) -> tuple[Any, Any]:
    """Retrace's Q targets and advantages.

    `action_probs_target`, `next_action_probs_target` and `next_q_values_all` end in one more axis,
    of actions; `time_axis` counts the axes of `rewards`. Without `next_action_probs_target` the
    results are rl-triton's, which differ from the published algorithm, and the first call warns.
    """
    global _warned_of_retrace
    policies = (mask, action_probs_target, action_probs_behavior, q_values, next_q_values_all)
    steps = (actions, rewards, terminateds, truncateds, next_action_probs_target)
    params = (whole("time_axis", time_axis), gamma, lambda_, c_bar, rho_bar)
    result: tuple[Any, Any] = call("retrace", policies + steps, params, _pair(out), detach=True)
    if next_action_probs_target is None and not _warned_of_retrace:
        _warned_of_retrace = True
        warnings.warn(
            "compute_retrace is weighting the next state's Q by this state's policy, as rl-triton "
            "does; pass next_action_probs_target for the published algorithm",
            stacklevel=2,
        )
    return result
