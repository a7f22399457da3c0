"""Returns and advantages for reinforcement learning, with the functions of rl-triton.

Arrays are `[N, T]`, environments and then time, unless `time_axis` says otherwise. They may be
NumPy arrays or torch tensors of any real type. Results are float32, of the same kind, and carry no
gradient. A flag at step t says that transition t ended its episode. Steps where `mask` is 0 are
skipped as if deleted, and give 0.
"""

from ._groups import compute_group_advantages, compute_leave_one_out_advantages, normalize
from ._off_policy import compute_retrace, compute_vtrace
from ._returns import (
    compute_discounted_returns,
    compute_gae,
    compute_lambda_returns,
    compute_n_step_returns,
)
from ._segments import (
    compute_eligibility_traces,
    compute_episodic_prefix_sum,
    terminateds_from_starts,
)

__all__ = [
    "compute_discounted_returns",
    "compute_eligibility_traces",
    "compute_episodic_prefix_sum",
    "compute_gae",
    "compute_group_advantages",
    "compute_lambda_returns",
    "compute_leave_one_out_advantages",
    "compute_n_step_returns",
    "compute_retrace",
    "compute_vtrace",
    "normalize",
    "terminateds_from_starts",
]
