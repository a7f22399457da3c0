/* The RL recurrences and exp, line by line as the contract has them. */
#include "rl_scans.h"

#include <math.h>

float oracle_exp(float x) {
    static const float coefficients[] = {
        0x1.6d4cbcp-10F, 0x1.11130ep-7F, 0x1.5554e8p-5F, 0x1.555554p-3F, 0.5F, 1, 1};
    if (isnan(x)) {
        return oracle_canonical(x);
    }
    x = x > 89 ? 89 : x < -104 ? -104 : x;
    const float n = oracle_fma(x, 0x1.715476p0F, 0x1.8p23F) - 0x1.8p23F;
    const float r = oracle_fma(n, 0x1.05c61p-29F, oracle_fma(n, -0x1.62e43p-1F, x));
    float p = 0x1.9dfba4p-13F;
    for (size_t i = 0; i < sizeof coefficients / sizeof *coefficients; i++) {
        p = oracle_fma(p, r, coefficients[i]);
    }
    return (float)ldexp(p, (int)n); /* exact in float64 */
}

static bool is_last(const series *s, int64_t t) {
    return t == s->steps - 1;
}

static bool is_set(const series *s, role flag, int64_t t) {
    return s->in[flag] && s->in[flag][t] != 0;
}

static bool is_open(const series *s, int64_t t) {
    return is_set(s, TRUNCATED, t) || is_last(s, t);
}

static bool is_cut(const series *s, int64_t t) {
    return is_set(s, TERMINATED, t) || is_open(s, t);
}

static float bootstrap(const series *s, int64_t t) {
    if (s->in[BOOTSTRAP]) {
        return s->in[BOOTSTRAP][t];
    }
    return s->in[EDGE] && is_last(s, t) ? s->in[EDGE][0] : 0;
}

static float to(const series *s, int64_t t, float gamma, float x) {
    return is_set(s, TERMINATED, t) ? s->in[REWARD][t] : oracle_fma(gamma, x, s->in[REWARD][t]);
}

static float clip(float w, float bar) {
    return w > bar ? bar : w;
}

static float next_value(const series *s, int64_t t) {
    if (s->in[NEXT_VALUE]) {
        return s->in[NEXT_VALUE][t];
    }
    return is_open(s, t) ? bootstrap(s, t) : s->in[VALUE][t + 1];
}

static void discounted(const series *s, const double *params) {
    float *g = s->out[0];
    for (int64_t t = s->steps - 1; t >= 0; t--) {
        g[t] = to(s, t, (float)params[0], is_open(s, t) ? bootstrap(s, t) : g[t + 1]);
    }
}

static void lambda_returns(const series *s, const double *params) {
    const float gamma = (float)params[0], lambda = (float)params[1];
    float *g = s->out[0];
    for (int64_t t = s->steps - 1; t >= 0; t--) {
        if (is_set(s, TERMINATED, t) || is_set(s, TRUNCATED, t)) {
            g[t] = to(s, t, gamma, bootstrap(s, t));
        } else {
            const float near =
                oracle_fma(gamma * (1 - lambda), s->in[NEXT_VALUE][t], s->in[REWARD][t]);
            g[t] = oracle_fma(gamma * lambda, is_last(s, t) ? bootstrap(s, t) : g[t + 1], near);
        }
    }
}

/* Going forward, g[t + 1] is still G(m-1). Once m reaches the number of steps, nothing changes. */
static void n_step(const series *s, const double *params) {
    const float gamma = (float)params[0];
    float *g = s->out[0];
    for (int64_t m = 1; (double)m <= params[1] && m <= s->steps; m++) {
        for (int64_t t = 0; t < s->steps; t++) {
            g[t] = m == 1 || is_cut(s, t) ? to(s, t, gamma, s->in[NEXT_VALUE][t])
                                          : oracle_fma(gamma, g[t + 1], s->in[REWARD][t]);
        }
    }
}

static void gae(const series *s, const double *params) {
    const float gamma = (float)params[0], gl = gamma * (float)params[1];
    float *a = s->out[0];
    for (int64_t t = s->steps - 1; t >= 0; t--) {
        const float delta = to(s, t, gamma, next_value(s, t)) - s->in[VALUE][t];
        a[t] = is_cut(s, t) ? delta : oracle_fma(gl, a[t + 1], delta);
    }
}

static void vtrace(const series *s, const double *params) {
    const float gamma = (float)params[0], rho_bar = (float)params[1], c_bar = (float)params[2];
    float *targets = s->out[0], d = 0;
    for (int64_t t = s->steps - 1; t >= 0; t--) {
        const float w = oracle_exp(s->in[TARGET][t] - s->in[BEHAVIOR][t]), rho = clip(w, rho_bar);
        const float next = next_value(s, t), v = s->in[VALUE][t];
        const float delta = rho * (to(s, t, gamma, next) - v);
        d = is_cut(s, t) ? delta : oracle_fma(gamma * clip(w, c_bar), d, delta);
        targets[t] = v + d;
        s->out[1][t] = rho * (to(s, t, gamma, is_open(s, t) ? next : targets[t + 1]) - v);
    }
}

static float retrace_weight(const series *s, int64_t t) {
    return s->in[POLICY][t * s->actions + (int64_t)s->in[ACTION][t]] / s->in[BEHAVIOR][t];
}

static void retrace(const series *s, const double *params) {
    const float gamma = (float)params[0], gl = gamma * (float)params[1];
    const float c_bar = (float)params[2], rho_bar = (float)params[3];
    const float *p = s->in[NEXT_POLICY] ? s->in[NEXT_POLICY] : s->in[POLICY];
    float *targets = s->out[0], d = 0;
    for (int64_t t = s->steps - 1; t >= 0; t--) {
        const int64_t row = t * s->actions;
        const float e = oracle_dot(p + row, s->in[NEXT_Q] + row, 1, s->actions);
        const float q = s->in[VALUE][t], delta = to(s, t, gamma, e) - q;
        d = is_cut(s, t) ? delta : oracle_fma(gl * clip(retrace_weight(s, t + 1), c_bar), d, delta);
        targets[t] = q + d;
        float target;
        if (s->in[NEXT_POLICY]) {
            target = to(s, t, gamma, is_open(s, t) ? e : targets[t + 1]);
        } else {
            target = is_last(s, t) ? s->in[REWARD][t] : to(s, t, gamma, targets[t + 1]);
        }
        s->out[1][t] = clip(retrace_weight(s, t), rho_bar) * (target - q);
    }
}

static void from_starts(const series *s, const double *params) {
    (void)params;
    for (int64_t t = 0; t < s->steps; t++) {
        const bool ends = is_last(s, t) ? is_set(s, LAST_DONE, 0) : is_set(s, TERMINATED, t + 1);
        s->out[0][t] = ends ? 1 : 0;
    }
}

/* Z[t-1], or +0 if the flag at `flag_at` is set. */
static float carried(const series *s, int64_t t, int64_t flag_at) {
    if (flag_at >= 0 && is_set(s, TERMINATED, flag_at)) {
        return 0;
    }
    return t > 0 ? s->out[0][t - 1] : s->in[EDGE] ? s->in[EDGE][0] : 0;
}

static void traces(const series *s, const double *params) {
    const float gl = (float)params[0] * (float)params[1];
    for (int64_t t = 0; t < s->steps; t++) {
        s->out[0][t] = oracle_fma(gl, carried(s, t, t - 1), s->in[REWARD][t]);
    }
}

static void prefix_sum(const series *s, const double *params) {
    for (int64_t t = 0; t < s->steps; t++) {
        s->out[0][t] = carried(s, t, params[0] != 0 ? t : t - 1) + s->in[REWARD][t];
    }
}

/* An operation: its recurrence, how many outputs it has, and its inputs after the mask. */
#define SCAN(name, run, count, ...)                                                                \
    bool name(oracle_array *outputs, const sb_tensor *const *inputs, const double *params) {       \
        static const role roles[] = {MASK, __VA_ARGS__, NO_ROLE};                                  \
        return oracle_scan(outputs, count, inputs, roles, params, run);                            \
    }

SCAN(oracle_gae, gae, 1, REWARD, VALUE, TERMINATED, TRUNCATED, BOOTSTRAP, EDGE, NEXT_VALUE)
SCAN(oracle_vtrace, vtrace, 2, TARGET, BEHAVIOR, VALUE, REWARD, TERMINATED, TRUNCATED, BOOTSTRAP,
     EDGE, NEXT_VALUE)
SCAN(oracle_retrace, retrace, 2, POLICY, BEHAVIOR, VALUE, NEXT_Q, ACTION, REWARD, TERMINATED,
     TRUNCATED, NEXT_POLICY)
SCAN(oracle_lambda_returns, lambda_returns, 1, REWARD, NEXT_VALUE, TERMINATED, TRUNCATED, BOOTSTRAP,
     EDGE)
SCAN(oracle_discounted_returns, discounted, 1, REWARD, TERMINATED, TRUNCATED, BOOTSTRAP, EDGE)
SCAN(oracle_n_step_returns, n_step, 1, REWARD, NEXT_VALUE, TERMINATED, TRUNCATED)
SCAN(oracle_eligibility_traces, traces, 1, REWARD, TERMINATED, EDGE)
SCAN(oracle_episodic_prefix_sum, prefix_sum, 1, REWARD, TERMINATED, EDGE)
SCAN(oracle_terminateds_from_starts, from_starts, 1, TERMINATED, LAST_DONE)
