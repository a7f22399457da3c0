/* The RL recurrences of docs/numerics.md, brought to one form: y = cut ? x : fma(c, y before, x).
 * "Before" is the visible step that the scan took last, which in a backward scan is the successor.
 * All else that a step needs from that one is a single number, which needs no y. */
#ifndef SBI_GPU_KERNELS_SCAN_TERMS_H
#define SBI_GPU_KERNELS_SCAN_TERMS_H

#include "gpu/kernels/scan_params.h"

typedef struct scan_step {
    float reward, value, next_value, bootstrap, weight;
    bool terminated, truncated;
    bool is_first; /* there is no step before it */
    float handed;  /* by the step before */
} scan_step;

typedef struct scan_link {
    float x, c;
    bool cut;
} scan_link;

INLINE scan_link link_of(float x, float c, bool cut) {
    const scan_link link = {x, c, cut};
    return link;
}

/* A NaN weight stays NaN. */
INLINE float clip(float weight, float bar) {
    return weight > bar ? bar : weight;
}

/* The episode goes on where we can't see it. */
INLINE bool is_open(const scan_step *s) {
    return s->truncated || s->is_first;
}

INLINE bool is_cut(const scan_step *s) {
    return s->terminated || is_open(s);
}

INLINE float one_step(const scan_params *p, const scan_step *s, float successor) {
    return s->terminated ? s->reward : vf_fma(p->gamma, successor, s->reward);
}

/* The successor's value, for a step that was handed V. */
INLINE float successor_of(const scan_params *p, const scan_step *s) {
    return p->next_values.present ? s->next_value : is_open(s) ? s->bootstrap : s->handed;
}

/* For the kinds with one result. They are handed V, or the flag if they have a seed. */
INLINE scan_link link_returns(const scan_params *p, const scan_step *s, float seed) {
    const float decay = p->gamma * p->lambda;
    if (p->kind == SCAN_GAE || p->kind == SCAN_GAE_NEXT) {
        return link_of(one_step(p, s, successor_of(p, s)) - s->value, decay, is_cut(s));
    }
    if (p->kind == SCAN_DISCOUNTED) {
        return link_of(is_cut(s) ? one_step(p, s, s->bootstrap) : s->reward, p->gamma, is_cut(s));
    }
    if (p->kind == SCAN_LAMBDA) {
        const float blended = vf_fma(p->gamma * (1.0f - p->lambda), s->next_value, s->reward);
        const float x = s->is_first ? vf_fma(decay, s->bootstrap, blended) : blended;
        return link_of(s->terminated || s->truncated ? one_step(p, s, s->bootstrap) : x, decay,
                       is_cut(s));
    }
    if (p->kind == SCAN_SHIFT) {
        return link_of(s->is_first ? seed + 0.0f : s->handed, 0.0f, true); /* -0 becomes +0 */
    }
    const bool restarts =
        p->kind == SCAN_STARTS_AT ? s->terminated : !s->is_first && s->handed != 0.0f;
    return link_of(restarts ? vf_fma(decay, 0.0f, s->reward) : s->reward, decay, restarts);
}

/* V-trace is handed V. Retrace is handed the coefficient, and its next value is the expected Q. */
INLINE scan_link link_off_policy(const scan_params *p, const scan_step *s) {
    const float delta = one_step(p, s, successor_of(p, s)) - s->value;
    return p->kind >= SCAN_RETRACE ? link_of(delta, s->handed, is_cut(s))
                                   : link_of(clip(s->weight, p->rho_bar) * delta,
                                             p->gamma * clip(s->weight, p->c_bar), is_cut(s));
}

INLINE float hand_on(const scan_params *p, bool off_policy, const scan_step *s) {
    if (off_policy) {
        return p->kind >= SCAN_RETRACE ? p->gamma * p->lambda * clip(s->weight, p->c_bar)
                                       : s->value;
    }
    return p->kind < SCAN_SHIFT ? s->value : s->terminated ? 1.0f : 0.0f;
}

/* The little that an off-policy step keeps while the chain runs. */
typedef struct scan_ending {
    float reward; /* with the successor's value, unless that is the target before */
    float value, value_before, rho;
    bool follows;
} scan_ending;

INLINE scan_ending ending_of(const scan_params *p, const scan_step *s, float value_before) {
    const bool closes = p->kind != SCAN_RETRACE && is_open(s);
    const scan_ending e = {closes ? one_step(p, s, successor_of(p, s)) : s->reward, s->value,
                           value_before, clip(s->weight, p->rho_bar),
                           !closes && !s->terminated && !s->is_first};
    return e;
}

INLINE float advantage_of(const scan_params *p, const scan_ending *e, float y_before) {
    const float ahead =
        e->follows ? vf_fma(p->gamma, e->value_before + y_before, e->reward) : e->reward;
    return e->rho * (ahead - e->value);
}

#endif
