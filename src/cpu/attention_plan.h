/* What attention's drivers share: a call's plan, and moving its rows into tiles. */
#ifndef SBI_CPU_ATTENTION_PLAN_H
#define SBI_CPU_ATTENTION_PLAN_H

#include "base/args/attention.h"
#include "base/integer.h"
#include "cpu/attention_kernels.h"
#include "cpu/space.h"

typedef struct sbi_range {
    int64_t begin, end;
} sbi_range;

/* A mask or a bias, as something that hides keys. One that several heads or queries share is
 * turned into bits once, 64 keys to a word: [head][word][query], less the axes that repeat. */
typedef struct sbi_gate {
    const sbi_view *view;
    uint64_t *words;
    sbi_view layout; /* strides into `words`, by (batch..., heads, queries, words) */
} sbi_gate;

typedef struct sbi_attention_plan {
    const sbi_exec *exec;
    const sbi_attention_args *args;
    const sbi_kernels *base;
    const struct sbi_attention_kernels *kernels;
    int64_t heads; /* of q, over the whole batch */
    int64_t group; /* the heads that share a key head */
    int64_t queries, keys, dim, value_dim;
    float scale;
    int threads;
    int gate_count;
    sbi_gate gates[2];
} sbi_attention_plan;

/* The routes, in attention_tiles.c, attention_rows.c and attention_rounds.c. */
sb_status sbi_attention_by_tiles(const sbi_attention_plan *plan);
sb_status sbi_attention_by_rows(const sbi_attention_plan *plan);
sb_status sbi_attention_backward(const sbi_attention_plan *plan);

/* One head of a view; heads are counted over the whole batch. */
sbi_matrix sbi_attention_head(const sbi_view *view, int64_t head);

/* The distance between staged rows: room for a 1, and an odd number of cache lines. */
static inline int64_t sbi_attention_pitch(int64_t width) {
    return (width / 16 + 1) / 2 * 32 + 16;
}

/* Adds rows [first, first + 64) of a head of the view, as far as it has them. Ignores NULL. */
void sbi_attention_expect(sbi_upcoming *upcoming, const sbi_view *view, int64_t head,
                          int64_t first);
/* Makes n <= 64 rows of x the lanes of panels, and any other lanes +0. */
void sbi_attention_pack(const sbi_attention_plan *plan, float *to, sbi_matrix x, int64_t n,
                        int64_t width);
/* Packs a tile of bias, whose rows are steps, into `room` for the kernels. */
sbi_scoring sbi_attention_scoring(const sbi_attention_plan *plan, float *room, sbi_matrix bias,
                                  int64_t steps, int64_t lanes);
/* Sets every dot to +0. */
void sbi_dots_clear(sbi_dots *dots);

static inline sbi_dots sbi_space_dots(sbi_space *space, int64_t width) {
    float *chains = sbi_space_floats(space, width, SBI_SIDE);
    return (sbi_dots){chains, sbi_space_floats(space, width, SBI_SIDE), width};
}

#endif
