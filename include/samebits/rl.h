/* Returns and advantages for reinforcement learning. docs/rl.md says what each computes, and
 * docs/numerics.md gives the bits.
 *
 * Inputs have one shape, any element type and any strides; results are float32. Flags are 0 or 1.
 * A call that finds a bad flag or action may have written part of an `out` that was supplied. */
#ifndef SAMEBITS_RL_H
#define SAMEBITS_RL_H

#include "tensor.h"

/* Start from SB_RL_DEFAULTS. A call ignores the numbers that it has no use for, and refuses such
 * tensors. */
typedef struct sb_rl_options {
    size_t size;
    double gamma, lambda;  /* 0 to 1 */
    double rho_bar, c_bar; /* where importance weights are clipped; 0 or more */
    int64_t time_axis;     /* negative axes count from the end */

    const sb_tensor *mask; /* steps where it is 0 are skipped, and their results are +0 */
    const sb_tensor *truncateds;
    /* At most one of these three. last_value has no time axis. */
    const sb_tensor *bootstrap_values, *last_value, *next_values;
    const sb_tensor *seed_values; /* no time axis */
    const sb_tensor *next_action_probs_target;
} sb_rl_options;

#define SB_RL_DEFAULTS                                                                             \
    { sizeof(sb_rl_options), 0.99, 0.95, 1, 1, -1, NULL, NULL, NULL, NULL, NULL, NULL, NULL }

SB_API sb_status sb_rl_gae(sb_context *context, sb_tensor **out, const sb_tensor *rewards,
                           const sb_tensor *values, const sb_tensor *terminateds,
                           const sb_rl_options *options);

SB_API sb_status sb_rl_vtrace(sb_context *context, sb_tensor **targets, sb_tensor **advantages,
                              const sb_tensor *log_pi_target, const sb_tensor *log_pi_behavior,
                              const sb_tensor *values, const sb_tensor *rewards,
                              const sb_tensor *terminateds, const sb_rl_options *options);

/* action_probs_target and next_q_values_all end in one more axis, of actions. Set
 * next_action_probs_target for the published algorithm; without it the numbers are rl-triton's.
 * With NULL options lambda is 1, as in rl-triton; SB_RL_DEFAULTS has 0.95. */
SB_API sb_status sb_rl_retrace(sb_context *context, sb_tensor **targets, sb_tensor **advantages,
                               const sb_tensor *action_probs_target,
                               const sb_tensor *action_probs_behavior, const sb_tensor *q_values,
                               const sb_tensor *next_q_values_all, const sb_tensor *actions,
                               const sb_tensor *rewards, const sb_tensor *terminateds,
                               const sb_rl_options *options);

SB_API sb_status sb_rl_lambda_returns(sb_context *context, sb_tensor **out,
                                      const sb_tensor *rewards, const sb_tensor *next_values,
                                      const sb_tensor *terminateds, const sb_rl_options *options);

SB_API sb_status sb_rl_discounted_returns(sb_context *context, sb_tensor **out,
                                          const sb_tensor *rewards, const sb_tensor *terminateds,
                                          const sb_rl_options *options);

/* n is 1 or more; the lesser of n and the number of steps may be at most 4096. */
SB_API sb_status sb_rl_n_step_returns(sb_context *context, sb_tensor **out,
                                      const sb_tensor *rewards, const sb_tensor *next_values,
                                      const sb_tensor *terminateds, int64_t n,
                                      const sb_rl_options *options);

SB_API sb_status sb_rl_eligibility_traces(sb_context *context, sb_tensor **out,
                                          const sb_tensor *gradients, const sb_tensor *dones,
                                          const sb_rl_options *options);

/* Whether a flag marks the last step of a segment or the first. */
typedef enum sb_rl_boundary {
    SB_RL_ENDS_AT = 0,
    SB_RL_STARTS_AT = 1
} sb_rl_boundary;

SB_API sb_status sb_rl_episodic_prefix_sum(sb_context *context, sb_tensor **out,
                                           const sb_tensor *inputs, const sb_tensor *dones,
                                           sb_rl_boundary boundary, const sb_rl_options *options);

/* Turns flags on the first step of each episode into flags on the last. last_done has no time
 * axis, and says whether the final step ended an episode. */
SB_API sb_status sb_rl_terminateds_from_starts(sb_context *context, sb_tensor **out,
                                               const sb_tensor *episode_starts,
                                               const sb_tensor *last_done,
                                               const sb_rl_options *options);

/* What is done with the deviations from a group's mean. The numbers never change. */
typedef enum sb_rl_scaling {
    SB_RL_SAMPLE_STD = 0,     /* divide by eps plus the standard deviation, taken over n - 1 */
    SB_RL_POPULATION_STD = 1, /* the same, taken over n */
    SB_RL_UNSCALED = 2,
    SB_RL_LEAVE_ONE_OUT = 3 /* multiply by n / (n - 1): x minus the mean of the others */
} sb_rl_scaling;

typedef struct sb_rl_normalize_options {
    size_t size;
    double eps;
    /* Each run of this many along the last axis is a group. 0: the whole tensor is one; -1: each
     * whole last axis is. */
    int64_t group_size;
    sb_rl_scaling scaling;
    const sb_tensor *mask;
} sb_rl_normalize_options;

#define SB_RL_NORMALIZE_DEFAULTS                                                                   \
    { sizeof(sb_rl_normalize_options), 1e-8, 0, SB_RL_SAMPLE_STD, NULL }

/* Advantage normalisation, and with groups, GRPO's and leave-one-out advantages. A group of equal
 * values, or of one, gives zeros. */
SB_API sb_status sb_rl_normalize(sb_context *context, sb_tensor **out, const sb_tensor *x,
                                 const sb_rl_normalize_options *options);

#endif
