/* The parts of scans in which no step waits for another. A thread takes one, in memory's order. */
#include "gpu/kernels/scan_params.h"
#include "gpu/kernels/verdict.h"

#define DOT_BLOCK 256

typedef struct position {
    int64_t env, t;
} position;

/* False past the last. */
INLINE bool find_position(const scan_params *p, int64_t group, position *at) {
    const int64_t index = group * SCAN_THREADS + THREAD, inner = p->time_major ? p->envs : p->steps;
    const int64_t line = quotient(index, inner), within = index - line * inner;
    at->env = p->time_major ? within : line;
    at->t = p->time_major ? line : within;
    return index < p->envs * p->steps;
}

INLINE uint32_t flag_at(GLOBAL const void *buffer, const scan_operand *x, int64_t env, int64_t t) {
    return x->present ? load_flag(buffer, x, place_of(x, env, t)) : 0;
}

INLINE bool is_visible(const scan_params *p, GLOBAL const void *mask, int64_t env, int64_t t) {
    return !p->mask.present || flag_is_set(flag_at(mask, &p->mask, env, t));
}

/* The step at which the window of a visible step ends. Its successors are the lower steps. */
INLINE int64_t window_end(const scan_params *p, position at, GLOBAL const void *terminated,
                          GLOBAL const void *truncated, GLOBAL const void *mask) {
    int64_t end = at.t;
    int left = p->window;
    for (int64_t t = at.t; t >= 0 && left > 0; t--) {
        if (is_visible(p, mask, at.env, t)) {
            const bool cut = flag_is_set(flag_at(terminated, &p->terminated, at.env, t) |
                                         flag_at(truncated, &p->truncated, at.env, t));
            left = cut ? 0 : left - 1;
            end = t;
        }
    }
    return end;
}

KERNEL(scan_windows, SCAN_THREADS, scan_params, GLOBAL const float *rewards,
       GLOBAL const float *next_values, GLOBAL const void *terminated, GLOBAL const void *truncated,
       GLOBAL const void *mask, GLOBAL float *result, GLOBAL uint8_t *verdicts) {
    SHARED uint32_t word[1];
    position at;
    bool bad = false;
    if (find_position(&p, GROUP, &at)) {
        float y = 0.0f;
        bad = flag_is_bad(&p.mask, flag_at(mask, &p.mask, at.env, at.t));
        if (is_visible(&p, mask, at.env, at.t)) {
            bad |= flag_is_bad(&p.terminated, flag_at(terminated, &p.terminated, at.env, at.t));
            bad |= flag_is_bad(&p.truncated, flag_at(truncated, &p.truncated, at.env, at.t));
            const int64_t end = window_end(&p, at, terminated, truncated, mask);
            y = rewards[place_of(&p.rewards, at.env, end)];
            if (!flag_is_set(flag_at(terminated, &p.terminated, at.env, end))) {
                y = vf_fma(p.gamma, next_values[place_of(&p.next_values, at.env, end)], y);
            }
            for (int64_t t = end + 1; t <= at.t; t++) {
                const float reward = rewards[place_of(&p.rewards, at.env, t)];
                y = is_visible(&p, mask, at.env, t) ? vf_fma(p.gamma, y, reward) : y;
            }
        }
        result[place_of(&p.result, at.env, at.t)] = vf_canonical(y);
    }
    give_verdict(verdicts + GROUP, word, bad);
}

INLINE float expectation(GLOBAL const float *weights, int64_t weight_step, GLOBAL const float *q,
                         int64_t q_step, int count) {
    float total = 0.0f;
    for (int first = 0; first < count; first += DOT_BLOCK) {
        float sum = 0.0f;
        for (int a = first; a < vi_smaller(first + DOT_BLOCK, count); a++) {
            sum = vf_fma(weights[a * weight_step], q[a * q_step], sum);
        }
        total += sum;
    }
    return total;
}

/* Retrace's expected next Q becomes the next values, and the probability of the action taken the
 * target. A valid action is far below where float32 rounds integers. */
KERNEL(scan_expectations, SCAN_THREADS, scan_params, GLOBAL const float *policy,
       GLOBAL const float *next_policy, GLOBAL const float *next_q, GLOBAL const void *actions,
       GLOBAL const void *mask, GLOBAL float *next_values, GLOBAL float *target,
       GLOBAL uint8_t *verdicts) {
    SHARED uint32_t word[1];
    position at;
    bool bad = false;
    if (find_position(&p, GROUP, &at)) {
        const int64_t place = place_of(&p.actions, at.env, at.t);
        const int type = p.actions.dtype;
        const float action = is_float(type) ? load_float(actions, place, type)
                                            : (float)load_integer(actions, place, type);
        const bool valid =
            action >= 0.0f && action < (float)p.action_count && action == (float)(int)action;
        bad = !valid && is_visible(&p, mask, at.env, at.t);
        target[place_of(&p.target, at.env, at.t)] =
            valid ? policy[place_of(&p.policy, at.env, at.t) + (int)action * p.policy.action]
                  : 0.0f;
        next_values[place_of(&p.next_values, at.env, at.t)] = expectation(
            next_policy + place_of(&p.next_policy, at.env, at.t), p.next_policy.action,
            next_q + place_of(&p.next_q, at.env, at.t), p.next_q.action, (int)p.action_count);
    }
    give_verdict(verdicts + GROUP, word, bad);
}
