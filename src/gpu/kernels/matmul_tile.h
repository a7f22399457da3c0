/* What the kernels of matmul.cl share: finding a group's tile, bringing slices of the factors into
 * the group's memory, and finishing results. */
#ifndef SBI_GPU_KERNELS_MATMUL_TILE_H
#define SBI_GPU_KERNELS_MATMUL_TILE_H

#include "gpu/kernels/matmul_params.h"

typedef struct tile {
    int64_t matrix, part, top, left;
    int64_t start, depth; /* its share of k */
} tile;

/* Neighbouring groups go along the shorter side, so that the larger factor is read from cache. */
INLINE tile tile_of(const matmul_params *p, int64_t group, int rows, int columns) {
    const bool downward = p->down <= p->across;
    const int64_t tiles = p->down * p->across, side = downward ? p->down : p->across;
    const int64_t layer = quotient(group, tiles), index = group - layer * tiles;
    const int64_t slow = quotient(index, side), fast = index - slow * side;
    tile t;
    t.matrix = quotient(layer, p->parts);
    t.part = layer - t.matrix * p->parts;
    t.top = (downward ? fast : slow) * rows;
    t.left = (downward ? slow : fast) * columns;
    t.start = t.part * p->span;
    t.depth = least(p->span, p->k - t.start);
    return t;
}

INLINE bool is_quad(GLOBAL const float *address) {
    return (uint64_t)address % 16 == 0;
}

/* Reads a tile's `side` lines of a factor, in slices of `depth` steps of k. */
typedef struct reader {
    GLOBAL const float *corner; /* of the next slice */
    int64_t line_step, k_step;
    int side, depth;
    int lines; /* those that exist */
    bool along_k, quads;
} reader;

INLINE reader reader_of(const matmul_params *p, const matmul_factor *x, GLOBAL const float *data,
                        const tile *t, int64_t first, int side, int depth) {
    reader r;
    r.corner = data + (locate(&p->batch, &x->batch, t->matrix) + first * x->line_step +
                       t->start * x->k_step);
    r.line_step = x->line_step;
    r.k_step = x->k_step;
    r.side = side;
    r.depth = depth;
    r.lines = (int)least(side, x->lines - first);
    r.along_k = x->along_k != 0;
    r.quads = x->quads != 0 && is_quad(r.corner);
    return r;
}

/* How many runs of a slice each thread carries. */
#define RUNS(side, depth) ((side) * (depth) / (4 * MATMUL_THREADS))

/* Where the thread's i-th run starts. Neighbouring threads take neighbours in memory. */
INLINE int run_line(const reader *r, int i) {
    const int at = 4 * (i * MATMUL_THREADS + THREAD);
    return r->along_k ? at / r->depth : at % r->side;
}

INLINE int run_k(const reader *r, int i) {
    const int at = 4 * (i * MATMUL_THREADS + THREAD);
    return r->along_k ? at % r->depth : at / r->side;
}

/* Loads the next slice, with `remaining` steps of k to go. Zeros fill the edges: they can turn a
 * chain of -0 into +0, which adds the same to a total. */
INLINE void fetch(reader *r, quad *runs, int count, int64_t remaining) {
    const int depth = (int)least(remaining, r->depth);
    const int64_t apart = r->along_k ? r->k_step : r->line_step;
    UNROLL
    for (int i = 0; i < count; i++) {
        const int line = run_line(r, i), k = run_k(r, i);
        const int length = line >= r->lines || k >= depth ? 0
                           : r->along_k                   ? depth - k
                                                          : r->lines - line;
        GLOBAL const float *at = r->corner + (line * r->line_step + k * r->k_step);
        if (r->quads && length >= 4) {
            runs[i] = *(GLOBAL const quad *)at;
        } else {
            runs[i].x = length > 0 ? at[0] : 0.0f;
            runs[i].y = length > 1 ? at[apart] : 0.0f;
            runs[i].z = length > 2 ? at[2 * apart] : 0.0f;
            runs[i].w = length > 3 ? at[3 * apart] : 0.0f;
        }
    }
    r->corner += r->depth * r->k_step;
}

/* Puts what was fetched into slice[k][line], whose rows are `pitch` apart. */
INLINE void stash(const reader *r, const quad *runs, int count, LOCAL float *slice, int pitch) {
    UNROLL
    for (int i = 0; i < count; i++) {
        LOCAL float *at = slice + run_k(r, i) * pitch + run_line(r, i);
        if (!r->along_k && pitch % 4 == 0) {
            *(LOCAL quad *)at = runs[i];
        } else {
            const int apart = r->along_k ? pitch : 1;
            at[0] = runs[i].x;
            at[apart] = runs[i].y;
            at[2 * apart] = runs[i].z;
            at[3 * apart] = runs[i].w;
        }
    }
}

/* The new value of c[i, j], where `c` is the matrix's first element. */
INLINE float finish(const matmul_result *r, GLOBAL const float *c, GLOBAL const float *bias,
                    int64_t i, int64_t j, float total) {
    float value = r->alpha * total;
    if (r->beta != 0.0f) {
        value = value + r->beta * c[i * r->row_step + j * r->column_step];
    }
    if (r->has_bias) {
        value = value + bias[r->bias_offset + i * r->bias_row_step + j * r->bias_column_step];
    }
    return vf_canonical(value);
}

INLINE void put(const matmul_result *r, GLOBAL float *c, GLOBAL const float *bias, int64_t i,
                int64_t j, float total) {
    c[i * r->row_step + j * r->column_step] = finish(r, c, bias, i, j, total);
}

#endif
