/* The recurrences. A group takes its environments a tile at a time. All threads load steps and form
 * their terms; one thread an environment runs the fma chain; and all threads store the results. */
#include "gpu/kernels/scan_terms.h"
#include "gpu/kernels/verdict.h"
#include "math/exp.h"

/* A row of the group's memory is an environment's steps, after a quad whose last slot stands for
 * the tile before. That quad also spreads the rows over the banks. */
#define ROOM_QUADS (SCAN_TILE / 4 + SCAN_MOST_ENVS)

/* Marks among the numbers there, whose own NaNs are canonical. */
#define CUT 0xffffffffu
#define HIDDEN 0xffffffffu
#define NO_STEP 0xfffffffeu

/* The thread takes steps t, t + spread and so on of one environment, while under `left` from t. */
typedef struct cursor {
    int64_t env, t;
    int spread, left;
} cursor;

INLINE void load_reals(float *to, GLOBAL const float *buffer, const scan_operand *x, cursor at) {
    const int64_t first = place_of(x, at.env, at.t), jump = at.spread * x->step;
    UNROLL
    for (int i = 0; i < SCAN_EACH; i++) {
        to[i] = i * at.spread < at.left ? buffer[first + i * jump] : 0.0f;
    }
}

INLINE void load_flags(uint32_t *to, GLOBAL const void *buffer, const scan_operand *x, cursor at) {
    const int64_t first = place_of(x, at.env, at.t), jump = at.spread * x->step;
    UNROLL
    for (int i = 0; i < SCAN_EACH; i++) {
        to[i] = i * at.spread < at.left ? load_flag(buffer, x, first + i * jump) : 0;
    }
}

/* An absent operand reads as zeros. */
#define LOAD(type, how, role, wanted)                                                              \
    type role##_in[SCAN_EACH] = {0};                                                               \
    if ((wanted) && p->role.present) {                                                             \
        how(role##_in, role, &p->role, at);                                                        \
    }

#define INPUTS                                                                                     \
    GLOBAL const float *rewards, GLOBAL const float *values, GLOBAL const float *next_values,      \
        GLOBAL const float *bootstrap, GLOBAL const float *target, GLOBAL const float *behavior,   \
        GLOBAL const void *terminated, GLOBAL const void *truncated, GLOBAL const void *mask
#define INPUT_NAMES                                                                                \
    rewards, values, next_values, bootstrap, target, behavior, terminated, truncated, mask

/* Returns whether a flag is bad. */
INLINE bool load_steps(const scan_params *p, bool off_policy, cursor at, scan_step *steps,
                       bool *visible, INPUTS) {
    LOAD(float, load_reals, rewards, true)
    LOAD(float, load_reals, values, true)
    LOAD(float, load_reals, next_values, true)
    LOAD(float, load_reals, bootstrap, true)
    LOAD(float, load_reals, target, off_policy)
    LOAD(float, load_reals, behavior, off_policy)
    LOAD(uint32_t, load_flags, terminated, true)
    LOAD(uint32_t, load_flags, truncated, true)
    LOAD(uint32_t, load_flags, mask, true)
    bool bad = false;
    UNROLL
    for (int i = 0; i < SCAN_EACH; i++) {
        const float weight = !off_policy               ? 0.0f
                             : p->kind >= SCAN_RETRACE ? target_in[i] / behavior_in[i]
                                                       : vf_exp(target_in[i] - behavior_in[i]);
        const scan_step s = {rewards_in[i],
                             values_in[i],
                             next_values_in[i],
                             bootstrap_in[i],
                             weight,
                             flag_is_set(terminated_in[i]),
                             flag_is_set(truncated_in[i]),
                             false,
                             0.0f};
        steps[i] = s;
        visible[i] = p->mask.present ? flag_is_set(mask_in[i]) : i * at.spread < at.left;
        bad |= flag_is_bad(&p->mask, mask_in[i]);
        bad |= visible[i] && (flag_is_bad(&p->terminated, terminated_in[i]) ||
                              flag_is_bad(&p->truncated, truncated_in[i]));
    }
    return bad;
}

INLINE float pass_hidden(float x, float *held) {
    return *held = vf_to_bits(x) == HIDDEN ? *held : x;
}

/* Gives each hidden slot the number before it. */
INLINE void fill_hidden(LOCAL quad *row, int count) {
    float held = row[0].w;
    for (int j = 1; j <= (count + 3) / 4; j++) {
        quad q = row[j];
        q.x = pass_hidden(q.x, &held);
        q.y = pass_hidden(q.y, &held);
        q.z = pass_hidden(q.z, &held);
        q.w = pass_hidden(q.w, &held);
        row[j] = q;
    }
}

INLINE float advance(float x, float c, float y) {
    return vf_to_bits(c) == CUT ? x : vf_fma(c, y, x);
}

INLINE quad advance_quad(quad x, quad c, float y) {
    x.x = advance(x.x, c.x, y);
    x.y = advance(x.y, c.y, x.x);
    x.z = advance(x.z, c.z, x.y);
    x.w = advance(x.w, c.w, x.z);
    return x;
}

/* Replaces each x with its y. Eight steps are fetched while the eight before them run. */
INLINE float run_chain(LOCAL quad *x, LOCAL const quad *c, int count, float y) {
    const int last = (count - 1) / 8 * 2 + 1;
    quad x0 = x[1], x1 = x[2], c0 = c[1], c1 = c[2];
    ((LOCAL float *)x)[3] = y;
    for (int j = 1; j <= last; j += 2) {
        const int next = vi_smaller(j + 2, last);
        const quad x2 = x[next], x3 = x[next + 1], c2 = c[next], c3 = c[next + 1];
        x[j] = x0 = advance_quad(x0, c0, y);
        x[j + 1] = x1 = advance_quad(x1, c1, x0.w);
        y = x1.w;
        x0 = x2, x1 = x3, c0 = c2, c1 = c3;
    }
    return y;
}

/* The group's memory. Hidden steps pass on both what was handed and V or Q. */
typedef struct rooms {
    LOCAL float *x, *c, *handed, *values;
    LOCAL int64_t *constants;
} rooms;

INLINE void form_link(const scan_params *p, bool off_policy, rooms r, int slot, scan_step *s,
                      bool visible, float edge) {
    s->handed = r.handed[slot - 1];
    s->is_first = vf_to_bits(s->handed) == NO_STEP;
    s->bootstrap = s->is_first && p->edge.present ? edge : s->bootstrap;
    const scan_link link = off_policy ? link_off_policy(p, s) : link_returns(p, s, edge);
    /* fma(1, y, -0) is y, even a zero. */
    r.x[slot] = visible ? link.x : -0.0f;
    r.c[slot] = !visible ? 1.0f : link.cut ? vf_from_bits(CUT) : vf_canonical(link.c);
}

INLINE float mark_hidden(bool visible, float x) {
    return visible ? vf_canonical(x) : vf_from_bits(HIDDEN);
}

INLINE void store_real(GLOBAL float *buffer, const scan_operand *x, cursor at, int i, bool visible,
                       float y) {
    if (i * at.spread < at.left) {
        buffer[place_of(x, at.env, at.t) + i * (at.spread * x->step)] =
            visible ? vf_canonical(y) : 0.0f;
    }
}

/* `off_policy` is a constant. Returns whether the thread saw a bad flag. */
INLINE bool scan_group(const scan_params *p, bool off_policy, int64_t group, rooms r, INPUTS,
                       GLOBAL const float *edges, GLOBAL float *result, GLOBAL float *advantages) {
    const int envs = 1 << p->env_bits, spread = SCAN_THREADS >> p->env_bits,
              length = spread * SCAN_EACH;
    const int row =
        p->time_major ? THREAD & (envs - 1) : THREAD >> (SCAN_THREAD_BITS - p->env_bits);
    const int lane = p->time_major ? THREAD >> p->env_bits : THREAD & (spread - 1);
    const int first_slot = row * (length + 4) + 4 + lane, chain = THREAD * (length + 4);
    const int64_t env = group * envs + row, chain_env = group * envs + THREAD;
    const bool has_chain = THREAD < envs, has_edge = p->edge.present != 0;
    const float edge = has_edge && env < p->envs ? edges[place_of(&p->edge, env, 0)] : 0.0f;
    float y = has_chain && has_edge && chain_env < p->envs ? edges[place_of(&p->edge, chain_env, 0)]
                                                           : 0.0f;
    bool bad = p->kind == SCAN_SHIFT && !is_flag(edge);
    if (has_chain) {
        r.handed[chain + 3] = vf_from_bits(NO_STEP);
        if (off_policy) {
            r.values[chain + 3] = 0.0f;
        }
    }
    /* These are read again for each tile, or compilers keep every address in a register. */
    if (THREAD == 0) {
        r.constants[0] = group * envs;
        r.constants[1] = spread;
    }
    BARRIER();
    for (int64_t start = 0; start < p->steps; start += length) {
        const int count = (int)least(length, p->steps - start);
        const cursor at = {r.constants[0] + row, start + lane, (int)r.constants[1],
                           env < p->envs ? count - lane : 0};
        scan_step steps[SCAN_EACH];
        bool visible[SCAN_EACH];
        scan_ending endings[SCAN_EACH];
        bad |= load_steps(p, off_policy, at, steps, visible, INPUT_NAMES);
        UNROLL
        for (int i = 0; i < SCAN_EACH; i++) {
            r.handed[first_slot + i * at.spread] =
                mark_hidden(visible[i], hand_on(p, off_policy, &steps[i]));
            if (off_policy) {
                r.values[first_slot + i * at.spread] = mark_hidden(visible[i], steps[i].value);
            }
        }
        BARRIER();
        if (has_chain && p->mask.present) {
            fill_hidden((LOCAL quad *)(r.handed + chain), count);
            if (off_policy) {
                fill_hidden((LOCAL quad *)(r.values + chain), count);
            }
        }
        BARRIER();
        UNROLL
        for (int i = 0; i < SCAN_EACH; i++) {
            form_link(p, off_policy, r, first_slot + i * at.spread, &steps[i], visible[i], edge);
            endings[i] = ending_of(p, &steps[i],
                                   off_policy ? r.values[first_slot + i * at.spread - 1] : 0.0f);
        }
        BARRIER();
        if (has_chain) {
            y = run_chain((LOCAL quad *)(r.x + chain), (LOCAL const quad *)(r.c + chain), count, y);
            r.handed[chain + 3] = r.handed[chain + 3 + length];
            if (off_policy) {
                r.values[chain + 3] = r.values[chain + 3 + length];
            }
        }
        BARRIER();
        UNROLL
        for (int i = 0; i < SCAN_EACH; i++) {
            LOCAL const float *sum = r.x + first_slot + i * at.spread;
            store_real(result, &p->result, at, i, visible[i],
                       off_policy ? endings[i].value + *sum : *sum);
            if (off_policy) {
                store_real(advantages, &p->advantages, at, i, visible[i],
                           advantage_of(p, &endings[i], sum[-1]));
            }
        }
    }
    return bad;
}

KERNEL(scan_returns, SCAN_THREADS, scan_params, INPUTS, GLOBAL const float *edges,
       GLOBAL float *result, GLOBAL float *advantages, GLOBAL uint8_t *verdicts) {
    SHARED quad x[ROOM_QUADS], c[ROOM_QUADS], handed[ROOM_QUADS];
    SHARED int64_t constants[2];
    SHARED uint32_t word[1];
    const rooms r = {(LOCAL float *)x, (LOCAL float *)c, (LOCAL float *)handed, 0, constants};
    give_verdict(verdicts + p.first_verdict + GROUP, word,
                 scan_group(&p, false, GROUP, r, INPUT_NAMES, edges, result, advantages));
}

KERNEL(scan_off_policy, SCAN_THREADS, scan_params, INPUTS, GLOBAL const float *edges,
       GLOBAL float *result, GLOBAL float *advantages, GLOBAL uint8_t *verdicts) {
    SHARED quad x[ROOM_QUADS], c[ROOM_QUADS], handed[ROOM_QUADS], kept[ROOM_QUADS];
    SHARED int64_t constants[2];
    SHARED uint32_t word[1];
    const rooms r = {(LOCAL float *)x, (LOCAL float *)c, (LOCAL float *)handed, (LOCAL float *)kept,
                     constants};
    give_verdict(verdicts + p.first_verdict + GROUP, word,
                 scan_group(&p, true, GROUP, r, INPUT_NAMES, edges, result, advantages));
}
