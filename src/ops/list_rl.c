/* The list's entries for reinforcement learning. */
#include "ops/entry.h"
#include "ops/normalize.h"
#include "samebits/rl.h"

/* Every scan's inputs start with its mask, and its params with its time axis. */
#define RL_OPTIONS(...)                                                                            \
    (&(sb_rl_options){.size = sizeof(sb_rl_options),                                               \
                      .mask = in[0],                                                               \
                      .time_axis = sbi_param_int64(params[0]),                                     \
                      __VA_ARGS__})

static sb_status gae(sb_context *context, sb_tensor **out, sbi_tensors in, const double *params) {
    return sb_rl_gae(context, out, in[1], in[2], in[3],
                     RL_OPTIONS(.truncateds = in[4], .bootstrap_values = in[5], .last_value = in[6],
                                .next_values = in[7], .gamma = params[1], .lambda = params[2]));
}

static sb_status vtrace(sb_context *context, sb_tensor **out, sbi_tensors in,
                        const double *params) {
    return sb_rl_vtrace(context, out, out + 1, in[1], in[2], in[3], in[4], in[5],
                        RL_OPTIONS(.truncateds = in[6], .bootstrap_values = in[7],
                                   .last_value = in[8], .next_values = in[9], .gamma = params[1],
                                   .rho_bar = params[2], .c_bar = params[3]));
}

static sb_status retrace(sb_context *context, sb_tensor **out, sbi_tensors in,
                         const double *params) {
    return sb_rl_retrace(context, out, out + 1, in[1], in[2], in[3], in[4], in[5], in[6], in[7],
                         RL_OPTIONS(.truncateds = in[8], .next_action_probs_target = in[9],
                                    .gamma = params[1], .lambda = params[2], .c_bar = params[3],
                                    .rho_bar = params[4]));
}

static sb_status lambda_returns(sb_context *context, sb_tensor **out, sbi_tensors in,
                                const double *params) {
    return sb_rl_lambda_returns(context, out, in[1], in[2], in[3],
                                RL_OPTIONS(.truncateds = in[4], .bootstrap_values = in[5],
                                           .last_value = in[6], .gamma = params[1],
                                           .lambda = params[2]));
}

static sb_status discounted_returns(sb_context *context, sb_tensor **out, sbi_tensors in,
                                    const double *params) {
    return sb_rl_discounted_returns(context, out, in[1], in[2],
                                    RL_OPTIONS(.truncateds = in[3], .bootstrap_values = in[4],
                                               .last_value = in[5], .gamma = params[1]));
}

static sb_status n_step_returns(sb_context *context, sb_tensor **out, sbi_tensors in,
                                const double *params) {
    return sb_rl_n_step_returns(context, out, in[1], in[2], in[3], sbi_param_int64(params[2]),
                                RL_OPTIONS(.truncateds = in[4], .gamma = params[1]));
}

static sb_status eligibility_traces(sb_context *context, sb_tensor **out, sbi_tensors in,
                                    const double *params) {
    return sb_rl_eligibility_traces(
        context, out, in[1], in[2],
        RL_OPTIONS(.seed_values = in[3], .gamma = params[1], .lambda = params[2]));
}

static sb_status episodic_prefix_sum(sb_context *context, sb_tensor **out, sbi_tensors in,
                                     const double *params) {
    return sb_rl_episodic_prefix_sum(context, out, in[1], in[2],
                                     params[1] != 0 ? SB_RL_STARTS_AT : SB_RL_ENDS_AT,
                                     RL_OPTIONS(.seed_values = in[3]));
}

static sb_status terminateds_from_starts(sb_context *context, sb_tensor **out, sbi_tensors in,
                                         const double *params) {
    return sb_rl_terminateds_from_starts(context, out, in[1], in[2], RL_OPTIONS());
}

#define NORMALIZE_OPTIONS                                                                          \
    (&(sb_rl_normalize_options){sizeof(sb_rl_normalize_options), params[0],                        \
                                sbi_param_int64(params[1]),                                        \
                                (sb_rl_scaling)sbi_param_int(params[2]), in[1]})

SBI_CALL(normalize, sb_rl_normalize(context, out, in[0], NORMALIZE_OPTIONS))
SBI_CALL(group_advantages, sbi_normalize(context, out, "rewards", in[0], NORMALIZE_OPTIONS))

static const sbi_op operations[] = {
    {"gae",
     1,
     {"mask", "rewards", "values", "terminateds", "truncateds", "bootstrap_values", "last_value",
      "next_values"},
     {"time_axis", "gamma", "lambda_"},
     gae},
    {"vtrace",
     2,
     {"mask", "log_pi_target", "log_pi_behavior", "values", "rewards", "terminateds", "truncateds",
      "bootstrap_values", "last_value", "next_values"},
     {"time_axis", "gamma", "rho_bar", "c_bar"},
     vtrace},
    {"retrace",
     2,
     {"mask", "action_probs_target", "action_probs_behavior", "q_values", "next_q_values_all",
      "actions", "rewards", "terminateds", "truncateds", "next_action_probs_target"},
     {"time_axis", "gamma", "lambda_", "c_bar", "rho_bar"},
     retrace},
    {"lambda_returns",
     1,
     {"mask", "rewards", "next_values", "terminateds", "truncateds", "bootstrap_values",
      "last_value"},
     {"time_axis", "gamma", "lambda_"},
     lambda_returns},
    {"discounted_returns",
     1,
     {"mask", "rewards", "terminateds", "truncateds", "bootstrap_values", "last_value"},
     {"time_axis", "gamma"},
     discounted_returns},
    {"n_step_returns",
     1,
     {"mask", "rewards", "next_values", "terminateds", "truncateds"},
     {"time_axis", "gamma", "n"},
     n_step_returns},
    {"eligibility_traces",
     1,
     {"mask", "gradients", "dones", "seed_values"},
     {"time_axis", "gamma", "lambda_"},
     eligibility_traces},
    {"episodic_prefix_sum",
     1,
     {"mask", "inputs", "dones", "seed_values"},
     {"time_axis", "starts_at"},
     episodic_prefix_sum},
    {"terminateds_from_starts",
     1,
     {"mask", "episode_starts", "last_done"},
     {"time_axis"},
     terminateds_from_starts},
    {"normalize", 1, {"x", "mask"}, {"eps", "group_size", "scaling"}, call_normalize},
    {"group_advantages",
     1,
     {"rewards", "mask"},
     {"eps", "group_size", "scaling"},
     call_group_advantages},
};

const sbi_op_family sbi_rl_ops = {operations, SBI_COUNT(operations)};
