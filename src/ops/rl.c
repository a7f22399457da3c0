/* The RL scans. Each names its tensors by role, and rl_request.c checks and runs them. */
#include "samebits/rl.h"

#include "base/error.h"
#include "ops/rl_request.h"

/* What every kind of return takes. */
#define RETURNS (SBI_TAKES_GAMMA | SBI_TAKES_TRUNCATEDS)

#define AS(role, tensor) [SBI_ROLE_##role] = {#tensor, tensor}

sb_status sb_rl_gae(sb_context *context, sb_tensor **out, const sb_tensor *rewards,
                    const sb_tensor *values, const sb_tensor *terminateds,
                    const sb_rl_options *options) {
    sbi_rl_request r = {SBI_SCAN_GAE,
                        RETURNS | SBI_TAKES_LAMBDA | SBI_TAKES_BOOTSTRAP | SBI_TAKES_NEXT_VALUES,
                        {AS(REWARDS, rewards), AS(VALUES, values), AS(TERMINATED, terminateds)},
                        {out},
                        0};
    return sbi_rl_run(context, &r, options);
}

sb_status sb_rl_vtrace(sb_context *context, sb_tensor **targets, sb_tensor **advantages,
                       const sb_tensor *log_pi_target, const sb_tensor *log_pi_behavior,
                       const sb_tensor *values, const sb_tensor *rewards,
                       const sb_tensor *terminateds, const sb_rl_options *options) {
    sbi_rl_request r = {SBI_SCAN_VTRACE,
                        RETURNS | SBI_TAKES_BARS | SBI_TAKES_BOOTSTRAP | SBI_TAKES_NEXT_VALUES,
                        {AS(REWARDS, rewards), AS(VALUES, values), AS(TARGET, log_pi_target),
                         AS(BEHAVIOR, log_pi_behavior), AS(TERMINATED, terminateds)},
                        {targets, advantages},
                        0};
    return sbi_rl_run(context, &r, options);
}

sb_status sb_rl_retrace(sb_context *context, sb_tensor **targets, sb_tensor **advantages,
                        const sb_tensor *action_probs_target,
                        const sb_tensor *action_probs_behavior, const sb_tensor *q_values,
                        const sb_tensor *next_q_values_all, const sb_tensor *actions,
                        const sb_tensor *rewards, const sb_tensor *terminateds,
                        const sb_rl_options *options) {
    sbi_rl_request r = {SBI_SCAN_RETRACE,
                        RETURNS | SBI_TAKES_LAMBDA | SBI_TAKES_BARS | SBI_TAKES_NEXT_POLICY,
                        {AS(REWARDS, rewards), AS(VALUES, q_values),
                         AS(BEHAVIOR, action_probs_behavior), AS(ACTIONS, actions),
                         AS(TERMINATED, terminateds), AS(POLICY, action_probs_target),
                         AS(NEXT_Q, next_q_values_all)},
                        {targets, advantages},
                        0};
    return sbi_rl_run(context, &r, options);
}

sb_status sb_rl_lambda_returns(sb_context *context, sb_tensor **out, const sb_tensor *rewards,
                               const sb_tensor *next_values, const sb_tensor *terminateds,
                               const sb_rl_options *options) {
    sbi_rl_request r = {
        SBI_SCAN_LAMBDA,
        RETURNS | SBI_TAKES_LAMBDA | SBI_TAKES_BOOTSTRAP,
        {AS(REWARDS, rewards), AS(NEXT_VALUES, next_values), AS(TERMINATED, terminateds)},
        {out},
        0};
    return sbi_rl_run(context, &r, options);
}

sb_status sb_rl_discounted_returns(sb_context *context, sb_tensor **out, const sb_tensor *rewards,
                                   const sb_tensor *terminateds, const sb_rl_options *options) {
    sbi_rl_request r = {SBI_SCAN_DISCOUNTED,
                        RETURNS | SBI_TAKES_BOOTSTRAP,
                        {AS(REWARDS, rewards), AS(TERMINATED, terminateds)},
                        {out},
                        0};
    return sbi_rl_run(context, &r, options);
}

sb_status sb_rl_n_step_returns(sb_context *context, sb_tensor **out, const sb_tensor *rewards,
                               const sb_tensor *next_values, const sb_tensor *terminateds,
                               int64_t n, const sb_rl_options *options) {
    sbi_rl_request r = {
        SBI_SCAN_N_STEP,
        RETURNS,
        {AS(REWARDS, rewards), AS(NEXT_VALUES, next_values), AS(TERMINATED, terminateds)},
        {out},
        n};
    return sbi_rl_run(context, &r, options);
}

sb_status sb_rl_eligibility_traces(sb_context *context, sb_tensor **out, const sb_tensor *gradients,
                                   const sb_tensor *dones, const sb_rl_options *options) {
    sbi_rl_request r = {SBI_SCAN_ENDS_AT,
                        SBI_TAKES_GAMMA | SBI_TAKES_LAMBDA | SBI_TAKES_SEED,
                        {AS(REWARDS, gradients), AS(TERMINATED, dones)},
                        {out},
                        0};
    return sbi_rl_run(context, &r, options);
}

sb_status sb_rl_episodic_prefix_sum(sb_context *context, sb_tensor **out, const sb_tensor *inputs,
                                    const sb_tensor *dones, sb_rl_boundary boundary,
                                    const sb_rl_options *options) {
    if (boundary != SB_RL_ENDS_AT && boundary != SB_RL_STARTS_AT) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "boundary is %d, but must be SB_RL_ENDS_AT or SB_RL_STARTS_AT",
                        (int)boundary);
    }
    sbi_rl_request r = {boundary == SB_RL_ENDS_AT ? SBI_SCAN_ENDS_AT : SBI_SCAN_STARTS_AT,
                        SBI_TAKES_SEED,
                        {AS(REWARDS, inputs), AS(TERMINATED, dones)},
                        {out},
                        0};
    return sbi_rl_run(context, &r, options);
}

sb_status sb_rl_terminateds_from_starts(sb_context *context, sb_tensor **out,
                                        const sb_tensor *episode_starts, const sb_tensor *last_done,
                                        const sb_rl_options *options) {
    sbi_rl_request r = {
        SBI_SCAN_SHIFT, 0, {AS(TERMINATED, episode_starts), AS(EDGE, last_done)}, {out}, 0};
    return sbi_rl_run(context, &r, options);
}
