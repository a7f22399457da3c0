/* float32 products. A chain of 256 steps always belongs to one thread, and chains are added in
 * order: by that thread, or by matmul_totals if k was cut into blocks. */
#include "gpu/kernels/matmul_tile.h"
#include "math/bits.h"

/* The padding keeps quads aligned, and spreads a run along k over the memory's banks. */
#define A_PITCH (GEMM_ROWS + 4)
#define B_PITCH (GEMM_COLUMNS + 4)
#define A_RUNS RUNS(GEMM_ROWS, GEMM_DEPTH)
#define B_RUNS RUNS(GEMM_COLUMNS, GEMM_DEPTH)
#define OWN (GEMM_THREAD_ROWS * GEMM_THREAD_COLUMNS)

/* Threads form a square of 16 by 16, and each 32 of them a patch of 4 by 8. A thread has squares of
 * 4 by 4 outputs, which are SPREAD apart. */
#define SPREAD 64
#define OWN_ROW (4 * (THREAD / 64 * 4 + THREAD / 8 % 4))
#define OWN_COLUMN (4 * (THREAD / 32 % 2 * 8 + THREAD % 8))

#if GEMM_ROWS != 16 * GEMM_THREAD_ROWS || GEMM_COLUMNS != 16 * GEMM_THREAD_COLUMNS ||              \
    A_RUNS < 1 || B_RUNS < 1 || MATMUL_BLOCK % GEMM_DEPTH != 0
#error "these tile sizes don't fit matmul_tiles"
#endif

INLINE void read_own(float *to, LOCAL const float *from, int count) {
    UNROLL
    for (int i = 0; i < count; i += 4) {
        const quad run = *(LOCAL const quad *)(from + i / 4 * SPREAD);
        to[i] = run.x;
        to[i + 1] = run.y;
        to[i + 2] = run.z;
        to[i + 3] = run.w;
    }
}

INLINE void extend_chains(float *chains, LOCAL const float *a, LOCAL const float *b) {
    UNROLL
    for (int k = 0; k < GEMM_DEPTH; k++) {
        float x[GEMM_THREAD_ROWS], y[GEMM_THREAD_COLUMNS];
        read_own(x, a + k * A_PITCH, GEMM_THREAD_ROWS);
        read_own(y, b + k * B_PITCH, GEMM_THREAD_COLUMNS);
        UNROLL
        for (int i = 0; i < OWN; i++) {
            chains[i] = vf_fma(x[i / GEMM_THREAD_COLUMNS], y[i % GEMM_THREAD_COLUMNS], chains[i]);
        }
    }
}

/* c[i, j] to c[i, j + 3], as far as they exist. */
INLINE void put_run(const matmul_params *p, GLOBAL float *c, GLOBAL const float *bias, int64_t i,
                    int64_t j, const float *totals) {
    const int length = i < p->a.lines ? (int)least(p->b.lines - j, 4) : 0;
    GLOBAL float *at = c + (i * p->c.row_step + j);
    if (length == 4 && p->c.column_step == 1 && is_quad(at)) {
        quad run;
        run.x = finish(&p->c, c, bias, i, j, totals[0]);
        run.y = finish(&p->c, c, bias, i, j + 1, totals[1]);
        run.z = finish(&p->c, c, bias, i, j + 2, totals[2]);
        run.w = finish(&p->c, c, bias, i, j + 3, totals[3]);
        *(GLOBAL quad *)at = run;
        return;
    }
    const float x = totals[0], y = totals[1], z = totals[2], w = totals[3];
    _Pragma("unroll 1") for (int e = 0; e < length; e++) {
        put(&p->c, c, bias, i, j + e, e == 0 ? x : e == 1 ? y : e == 2 ? z : w);
    }
}

/* One slice is multiplied while the next is on its way to the other half of the group's memory. */
KERNEL(matmul_tiles, MATMUL_THREADS, matmul_params, GLOBAL float *c, GLOBAL const float *a,
       GLOBAL const float *b, GLOBAL const float *bias) {
    SHARED float a_slices[2][GEMM_DEPTH * A_PITCH];
    SHARED float b_slices[2][GEMM_DEPTH * B_PITCH];
    const tile t = tile_of(&p, GROUP, GEMM_ROWS, GEMM_COLUMNS);
    reader rows = reader_of(&p, &p.a, a, &t, t.top, GEMM_ROWS, GEMM_DEPTH);
    reader columns = reader_of(&p, &p.b, b, &t, t.left, GEMM_COLUMNS, GEMM_DEPTH);
    quad a_runs[A_RUNS], b_runs[B_RUNS];
    float chains[OWN], totals[OWN];
    UNROLL
    for (int i = 0; i < OWN; i++) {
        chains[i] = totals[i] = 0.0f;
    }
    fetch(&rows, a_runs, A_RUNS, t.depth);
    fetch(&columns, b_runs, B_RUNS, t.depth);
    for (int64_t k = GEMM_DEPTH; k < t.depth + GEMM_DEPTH; k += GEMM_DEPTH) {
        const int turn = (k & GEMM_DEPTH) != 0;
        stash(&rows, a_runs, A_RUNS, a_slices[turn], A_PITCH);
        stash(&columns, b_runs, B_RUNS, b_slices[turn], B_PITCH);
        BARRIER();
        fetch(&rows, a_runs, A_RUNS, t.depth - k);
        fetch(&columns, b_runs, B_RUNS, t.depth - k);
        extend_chains(chains, a_slices[turn] + OWN_ROW, b_slices[turn] + OWN_COLUMN);
        if (k % MATMUL_BLOCK == 0 || k >= t.depth) {
            UNROLL
            for (int i = 0; i < OWN; i++) {
                totals[i] = totals[i] + chains[i];
                chains[i] = 0.0f;
            }
        }
    }
    c += locate(&p.batch, &p.c.batch, t.matrix) + t.part * p.part_step;
    UNROLL
    for (int at = 0; at < OWN; at += 4) {
        const int i = at / GEMM_THREAD_COLUMNS, j = at % GEMM_THREAD_COLUMNS;
        put_run(&p, c, bias, t.top + OWN_ROW + i / 4 * SPREAD + i % 4,
                t.left + OWN_COLUMN + j / 4 * SPREAD, totals + at);
    }
}

#define THIN_A_RUNS RUNS(THIN_ROWS, THIN_DEPTH)
#define THIN_B_RUNS RUNS(THIN_COLUMNS, THIN_DEPTH)

INLINE float widen(uint64_t bits, int64_t type) {
    return type == MATMUL_FLOAT16 ? sbi_float16_to_float((uint16_t)bits)
                                  : sbi_bfloat16_to_float((uint16_t)bits);
}

/* The slice of b that starts `done` steps into the tile's share of k. */
INLINE void fetch_thin(const matmul_params *p, reader *r, GLOBAL const float *b, const tile *t,
                       quad *runs, int64_t done) {
    if (!p->narrow) {
        fetch(r, runs, THIN_B_RUNS, t->depth - done);
        return;
    }
    UNROLL
    for (int i = 0; i < THIN_B_RUNS; i++) {
        const int line = run_line(r, i);
        const int64_t k = done + run_k(r, i);
        const int64_t at = p->b.batch.offset + (t->start + k) * r->k_step + t->left + line;
        const uint64_t bits =
            line < r->lines && k < t->depth ? ((GLOBAL const uint64_t *)b)[at >> 2] : 0;
        runs[i].x = widen(bits, p->narrow);
        runs[i].y = widen(bits >> 16, p->narrow);
        runs[i].z = widen(bits >> 32, p->narrow);
        runs[i].w = widen(bits >> 48, p->narrow);
    }
}

/* With few rows the time goes to reading b, so all threads load, however few have an output. */
KERNEL(matmul_rows, MATMUL_THREADS, matmul_params, GLOBAL float *c, GLOBAL const float *a,
       GLOBAL const float *b, GLOBAL const float *bias) {
    SHARED float a_slice[THIN_DEPTH * (THIN_ROWS + 1)];
    SHARED float b_slice[THIN_DEPTH * (THIN_COLUMNS + 1)];
    const tile t = tile_of(&p, GROUP, THIN_ROWS, THIN_COLUMNS);
    reader rows = reader_of(&p, &p.a, a, &t, t.top, THIN_ROWS, THIN_DEPTH);
    reader columns = reader_of(&p, &p.b, b, &t, t.left, THIN_COLUMNS, THIN_DEPTH);
    const int i = THREAD / THIN_COLUMNS, j = THREAD % THIN_COLUMNS;
    const bool has_output = i < rows.lines && j < columns.lines;
    quad a_runs[THIN_A_RUNS], b_runs[THIN_B_RUNS];
    float chain = 0.0f, total = 0.0f;
    fetch(&rows, a_runs, THIN_A_RUNS, t.depth);
    fetch_thin(&p, &columns, b, &t, b_runs, 0);
    for (int64_t k = THIN_DEPTH; k < t.depth + THIN_DEPTH; k += THIN_DEPTH) {
        stash(&rows, a_runs, THIN_A_RUNS, a_slice, THIN_ROWS + 1);
        stash(&columns, b_runs, THIN_B_RUNS, b_slice, THIN_COLUMNS + 1);
        BARRIER();
        fetch(&rows, a_runs, THIN_A_RUNS, t.depth - k);
        fetch_thin(&p, &columns, b, &t, b_runs, k);
        const int steps = has_output ? (int)least(THIN_DEPTH, t.depth - k + THIN_DEPTH) : 0;
        for (int first = 0; first < steps; first += 8) {
            UNROLL
            for (int s = 0; s < 8; s++) {
                chain = vf_fma(a_slice[(first + s) * (THIN_ROWS + 1) + i],
                               b_slice[(first + s) * (THIN_COLUMNS + 1) + j], chain);
            }
        }
        if (k % MATMUL_BLOCK == 0 || k >= t.depth) {
            total = total + chain;
            chain = 0.0f;
        }
        BARRIER();
    }
    if (has_output) {
        c += locate(&p.batch, &p.c.batch, t.matrix) + t.part * p.part_step;
        put(&p.c, c, bias, t.top + i, t.left + j, total);
    }
}

/* `c` may be the first of the parts. */
KERNEL(matmul_totals, MATMUL_THREADS, matmul_params, GLOBAL float *c, GLOBAL const float *parts,
       GLOBAL const float *bias) {
    const int64_t index = GROUP * MATMUL_THREADS + THREAD;
    if (index < p.part_step) {
        float total = 0.0f;
        _Pragma("unroll 8") for (int64_t part = 0; part < p.parts; part++) {
            total = total + parts[part * p.part_step + index];
        }
        const int64_t row = quotient(index, p.b.lines), matrix = quotient(row, p.a.lines);
        c += locate(&p.batch, &p.c.batch, matrix);
        put(&p.c, c, bias, row - matrix * p.a.lines, index - row * p.b.lines, total);
    }
}
