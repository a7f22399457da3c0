/* Q16.16 products, and the range of a tensor, in integer arithmetic. */
#include "gpu/kernels/elements.h"
#include "gpu/kernels/fixed_params.h"

INLINE bool add_with_carry(uint64_t a, uint64_t b, uint64_t *sum) {
    *sum = a + b;
    return *sum < a;
}

/* Not every device's compiler has it. */
#define __builtin_add_overflow add_with_carry

#include "math/wide.h"

#define EACH_INDEX(index)                                                                          \
    for (int64_t index = GROUP * FIXED_THREADS + THREAD; index < p.shape.count; index += p.threads)

/* Each group gives its least and its greatest element, as the bits of a float64 with the magnitude
 * of a negative one inverted, which order as integers. NaN is the greatest of all. */
KERNEL(fixed_range, FIXED_THREADS, fixed_pass, GLOBAL int64_t *extremes, GLOBAL const void *from) {
    SHARED int64_t lows[FIXED_THREADS];
    SHARED int64_t highs[FIXED_THREADS];
    const int64_t magnitude = (int64_t)(~(uint64_t)0 >> 1);
    const int dtype = (int)p.from.dtype;
    int64_t low = magnitude, high = ~magnitude;
    EACH_INDEX(index) {
        const uint64_t element = load_bits(from, locate(&p.shape, &p.from, index), dtype);
        const int64_t bits = (int64_t)round_number(number_of(element, dtype), 64, 52);
        const int64_t key = bits < 0 ? bits ^ magnitude : bits;
        low = least(low, key);
        high = most(high, key);
    }
    lows[THREAD] = low;
    highs[THREAD] = high;
    for (int distance = FIXED_THREADS / 2; distance > 0; distance /= 2) {
        BARRIER();
        if (THREAD < distance) {
            lows[THREAD] = least(lows[THREAD], lows[THREAD + distance]);
            highs[THREAD] = most(highs[THREAD], highs[THREAD + distance]);
        }
    }
    if (THREAD == 0) {
        extremes[2 * GROUP] = lows[0];
        extremes[2 * GROUP + 1] = highs[0];
    }
}

KERNEL(fixed_encode, FIXED_THREADS, fixed_pass, GLOBAL uint64_t *to, GLOBAL const void *from) {
    const int dtype = (int)p.from.dtype;
    EACH_INDEX(index) {
        number x = number_of(load_bits(from, locate(&p.shape, &p.from, index), dtype), dtype);
        x.exponent += (int)p.shift;
        to[locate(&p.shape, &p.to, index)] = truncate_number(x, INT64);
    }
}

/* The type is always int64, but given that, the compiler uses an instruction that Oclgrind lacks.
 */
KERNEL(fixed_decode, FIXED_THREADS, fixed_pass, GLOBAL uint32_t *to, GLOBAL const uint64_t *from) {
    EACH_INDEX(index) {
        number x = number_of(from[locate(&p.shape, &p.from, index)], (int)p.from.dtype);
        x.exponent -= (int)p.shift;
        to[locate(&p.shape, &p.to, index)] = (uint32_t)round_number(x, 32, 23);
    }
}

/* A group's `side` by `side` outputs. */
typedef struct square {
    int64_t top, left;
    int side;
} square;

INLINE square square_of(const fixed_params *p, int64_t group, int side) {
    const int64_t across = (p->n + side - 1) / side, band = quotient(group, across);
    const square s = {band * side, (group - band * across) * side, side};
    return s;
}

/* Fills rows[side][FIXED_SIDE] and columns[FIXED_SIDE][side] from step `start` of k on, with zeros
 * past the edges. Every thread of the group must call it. */
INLINE void load_slices(const fixed_params *p, square s, int64_t start, LOCAL int64_t *rows,
                        LOCAL int64_t *columns, GLOBAL const int64_t *a, GLOBAL const int64_t *b) {
    BARRIER();
    UNROLL
    for (int pass = 0; pass < s.side / FIXED_SIDE; pass++) {
        const int at = pass * FIXED_THREADS + THREAD;
        const int64_t i = s.top + at / FIXED_SIDE, a_k = start + at % FIXED_SIDE;
        const int64_t j = s.left + at % s.side, b_k = start + at / s.side;
        rows[at] = i < p->m && a_k < p->k ? a[i * p->k + a_k] : 0;
        columns[at] = j < p->n && b_k < p->k ? b[b_k * p->n + j] : 0;
    }
    BARRIER();
}

/* Raises the flag if an exact sum does not fit int64. */
KERNEL(fixed_check, FIXED_THREADS, fixed_params, GLOBAL uint32_t *flag, GLOBAL const int64_t *a,
       GLOBAL const int64_t *b) {
    SHARED int64_t rows[FIXED_THREADS];
    SHARED int64_t columns[FIXED_THREADS];
    const square s = square_of(&p, GROUP, FIXED_SIDE);
    const int i = THREAD / FIXED_SIDE, j = THREAD % FIXED_SIDE;
    sbi_wide sum = {0, 0, 0};
    for (int64_t start = 0; start < p.k; start += FIXED_SIDE) {
        load_slices(&p, s, start, rows, columns, a, b);
        for (int k = 0; k < FIXED_SIDE && s.top + i < p.m; k++) {
            sbi_wide_add_product(&sum, rows[i * FIXED_SIDE + k], columns[k * FIXED_SIDE + j]);
        }
    }
    if (!sbi_wide_fits_int64(&sum)) {
        ATOMIC_MAX(flag, 1);
    }
}

#define TILE (FIXED_SIDE * FIXED_EACH)

/* Modulo 2^64. A product of two int32 is one instruction, and one of two int64 is several. */
INLINE void add_products(uint64_t *sums, LOCAL const int64_t *rows, LOCAL const int64_t *columns,
                         bool narrow) {
    _Pragma("unroll 2") for (int k = 0; k < FIXED_SIDE; k++) {
        UNROLL
        for (int at = 0; at < FIXED_EACH * FIXED_EACH; at++) {
            const int64_t x = rows[at / FIXED_EACH * FIXED_SIDE + k];
            const int64_t y = columns[k * TILE + at % FIXED_EACH * FIXED_SIDE];
            sums[at] +=
                narrow ? (uint64_t)((int64_t)(int32_t)x * (int32_t)y) : (uint64_t)x * (uint64_t)y;
        }
    }
}

/* A thread's rows are neighbours, and its columns are FIXED_SIDE apart. */
KERNEL(fixed_product, FIXED_THREADS, fixed_params, GLOBAL int64_t *c, GLOBAL const int64_t *a,
       GLOBAL const int64_t *b) {
    SHARED int64_t rows[TILE * FIXED_SIDE];
    SHARED int64_t columns[FIXED_SIDE * TILE];
    const square s = square_of(&p, GROUP, TILE);
    const int row = THREAD / FIXED_SIDE * FIXED_EACH, column = THREAD % FIXED_SIDE;
    const bool has_output = s.top + row < p.m && s.left + column < p.n;
    uint64_t sums[FIXED_EACH * FIXED_EACH] = {0};
    for (int64_t start = 0; start < p.k; start += FIXED_SIDE) {
        load_slices(&p, s, start, rows, columns, a, b);
        if (has_output && p.narrow) {
            add_products(sums, rows + row * FIXED_SIDE, columns + column, true);
        } else if (has_output) {
            add_products(sums, rows + row * FIXED_SIDE, columns + column, false);
        }
    }
    UNROLL
    for (int at = 0; at < FIXED_EACH * FIXED_EACH; at++) {
        const int64_t i = s.top + row + at / FIXED_EACH,
                      j = s.left + column + at % FIXED_EACH * FIXED_SIDE;
        /* (sum + 32768) >> 16, where that addition wraps only if asked to. */
        const int64_t rounded =
            p.wrap ? (int64_t)(sums[at] + 32768) >> 16 : (((int64_t)sums[at] >> 15) + 1) >> 1;
        if (i < p.m && j < p.n) {
            c[p.offset + i * p.row_step + j * p.column_step] = most(rounded, p.lowest);
        }
    }
}
