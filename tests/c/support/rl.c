#include "support/rl.h"

#include <string.h>

rl_input rl_input_of(const sbi_op *op, int index) {
    static const struct {
        const char *name;
        rl_input input;
    } known[] = {
        {"mask", {RL_MASK, .optional = true}},
        {"terminateds", {.content = RL_FLAG}},
        {"dones", {.content = RL_FLAG}},
        {"episode_starts", {.content = RL_FLAG}},
        {"truncateds", {RL_FLAG, .optional = true}},
        {"last_done", {RL_FLAG, .extra_axes = -1}},
        {"bootstrap_values", {RL_REAL, .optional = true, .is_successor = true}},
        {"last_value", {RL_REAL, -1, .optional = true, .is_successor = true}},
        {"seed_values", {RL_REAL, -1, .optional = true}},
        {"log_pi_target", {.content = RL_WEIGHT}},
        {"log_pi_behavior", {.content = RL_WEIGHT}},
        {"action_probs_behavior", {.content = RL_WEIGHT}},
        {"action_probs_target", {RL_WEIGHT, .extra_axes = 1}},
        {"next_action_probs_target", {RL_WEIGHT, 1, .optional = true}},
        {"next_q_values_all", {RL_REAL, .extra_axes = 1}},
        {"actions", {.content = RL_ACTION}},
    };
    for (size_t i = 0; i < SBI_COUNT(known); i++) {
        if (strcmp(known[i].name, op->inputs[index]) == 0) {
            return known[i].input;
        }
    }
    /* Where next_values is optional, it is the last input. */
    const bool optional = strcmp(op->inputs[index], "next_values") == 0 && !op->inputs[index + 1];
    return (rl_input){RL_REAL, .optional = optional, .is_successor = optional};
}

const sbi_op *rl_scan_at(size_t index) {
    const sbi_op *op;
    for (size_t i = 0; (op = sbi_op_at(i)); i++) {
        if (op->params[0] && strcmp(op->params[0], "time_axis") == 0 && index-- == 0) {
            break;
        }
    }
    return op;
}

int rl_shape_of(const rl_shape *steps, rl_input input, int64_t shape[SB_MAX_DIMS]) {
    int ndim = 0;
    for (int axis = 0; axis < steps->ndim; axis++) {
        if (axis != steps->time || input.extra_axes >= 0) {
            shape[ndim++] = steps->shape[axis];
        }
    }
    if (input.extra_axes > 0) {
        shape[ndim++] = steps->actions;
    }
    return ndim;
}
