/* The elementwise steps of attention: scores, weights and their gradients. */
#include "cpu/kernels/attention.h"

#include "math/exp.h"

/* The vectors that a loop takes together: one step of a panel, or two. */
enum {
    STEPS = TILE_VECTORS < 4 ? 2 : 1,
    GROUP = STEPS * TILE_VECTORS
};

static const float MINUS_INFINITY = -__builtin_inff();

INLINE vf score_at(const float *dots, sbi_scoring scoring, int64_t at) {
    vf score = vf_load(dots + at) * vf_splat(scoring.scale);
    if (scoring.bias) {
        score += vf_load(scoring.bias + at);
    }
    return score;
}

/* Vector i of the group of a panel that starts at `step`. */
typedef struct place {
    int step, lane, at;
} place;

INLINE place place_of(int panel, int step, int i) {
    return (place){step + i / TILE_VECTORS, panel * PANEL + i % TILE_VECTORS * LANES,
                   panel * PANEL_TILE + step * PANEL + i * LANES};
}

/* Runs `body(..., panel, step, whole)` on each group; `whole` says that all of it is seen. */
#define EACH_GROUP(sight, panel, body, ...)                                                        \
    for (int step = first_step((sight)->any[panel]) / STEPS * STEPS,                               \
             end = end_step((sight)->any[panel]);                                                  \
         step < end; step += STEPS) {                                                              \
        if ((~(sight)->all[panel] >> step & ((1 << STEPS) - 1)) == 0) {                            \
            body(__VA_ARGS__, sight, panel, step, true);                                           \
        } else {                                                                                   \
            body(__VA_ARGS__, sight, panel, step, false);                                          \
        }                                                                                          \
    }

INLINE vf seen_or(vf x, float otherwise, const sbi_sight *sight, place p, bool whole) {
    return whole ? x : vf_select(sees(sight, p.lane, p.step), x, vf_splat(otherwise));
}

INLINE void score_group(float *tile, sbi_scoring scoring, vf tops[GROUP], const sbi_sight *sight,
                        int panel, int step, bool whole) {
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        const place p = place_of(panel, step, i);
        const vf score = seen_or(score_at(tile, scoring, p.at), MINUS_INFINITY, sight, p, whole);
        vf_store(tile + p.at, score);
        tops[i] = vf_larger(score, tops[i]);
    }
}

void KERNEL(attention_score)(float *tile, const sbi_sight *sight, sbi_scoring scoring, float *top) {
    for (int panel = 0; panel < PANELS; panel++) {
        vf tops[GROUP];
        UNROLL
        for (int i = 0; i < GROUP; i++) {
            tops[i] = vf_splat(MINUS_INFINITY);
        }
        EACH_GROUP(sight, panel, score_group, tile, scoring, tops)
        UNROLL
        for (int i = 0; i < GROUP; i++) {
            float *at = top + place_of(panel, 0, i).lane;
            vf_store(at, vf_larger(tops[i], vf_load(at)));
        }
    }
}

void KERNEL(attention_weigh)(float *tile, const sbi_sight *sight, const float *top) {
    for (int panel = 0; panel < PANELS; panel++) {
        const uint64_t any = sight->any[panel];
        for (int step = first_step(any), end = end_step(any); step < end; step++) {
            UNROLL
            for (int i = 0; i < TILE_VECTORS; i++) {
                const place p = place_of(panel, step, i);
                vf_store(tile + p.at,
                         vf_exp_nonpositive(vf_load(tile + p.at) - vf_load(top + p.lane)));
            }
        }
    }
}

INLINE void differentiate_group(float *dots, float *slopes, sbi_scoring scoring,
                                sbi_query_terms terms, const sbi_sight *sight, int panel, int step,
                                bool whole) {
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        const place p = place_of(panel, step, i);
        const vf x = score_at(dots, scoring, p.at) - vf_splat(terms.top[p.step]);
        const vf probability =
            vf_exp_nonpositive(seen_or(x, 0, sight, p, whole)) * vf_splat(terms.inverse[p.step]);
        const vf slope = probability * (vf_load(slopes + p.at) - vf_splat(terms.center[p.step]));
        vf_store(dots + p.at, seen_or(probability, 0, sight, p, whole));
        vf_store(slopes + p.at, seen_or(slope, 0, sight, p, whole));
    }
}

void KERNEL(attention_differentiate)(float *p, float *slopes, const sbi_sight *sight,
                                     sbi_scoring scoring, sbi_query_terms terms) {
    for (int panel = 0; panel < PANELS; panel++) {
        EACH_GROUP(sight, panel, differentiate_group, p, slopes, scoring, terms)
    }
}

/* Past n, the last vector gets -inf, and so weights of +0. */
float KERNEL(attention_score_row)(float *row, int64_t n, sbi_scoring scoring) {
    vf tops = vf_splat(MINUS_INFINITY);
    for (int64_t j = 0; j < n; j += LANES) {
        vf score = score_at(row, scoring, j);
        if (j + LANES > n) {
            score = vf_select(vm_first((int)(n - j)), score, vf_splat(MINUS_INFINITY));
        }
        vf_store(row + j, score);
        tops = vf_larger(score, tops);
    }
    float top = MINUS_INFINITY;
    for (int i = 0; i < LANES; i++) {
        top = tops[i] > top ? tops[i] : top;
    }
    return top;
}

void KERNEL(attention_weigh_row)(float *row, int64_t n, float top) {
    for (int64_t j = 0; j < n; j += LANES) {
        vf_store(row + j, vf_exp_nonpositive(vf_load(row + j) - vf_splat(top)));
    }
}
