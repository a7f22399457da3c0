/* Slabs: the form in which the softmax and norm drivers hand work to their kernels. A kernel
 * applies one formula to each element of some contiguous lines, and stores the results, or adds
 * them along each line or down each column. */
#ifndef SBI_CPU_SLAB_H
#define SBI_CPU_SLAB_H

#include "base/integer.h"
#include "cpu/kernels.h"

#define SBI_SLAB_VALUES 5
/* How many lines a sum down columns adds in registers, and so how far it looks ahead. */
#define SBI_LINES_AT_ONCE 4

/* Line i starts at data[i * stride]. */
typedef struct sbi_strip {
    float *data;
    int64_t stride;
} sbi_strip;

typedef struct sbi_slab {
    int64_t lines, length;
    sbi_strip x, g, out;
    /* The formula's other operands. A kernel reads each either by line, as values[k][line], or by
     * column, as values[k][column + i]. */
    const float *values[SBI_SLAB_VALUES];
    int64_t column;
    bool uniform;   /* every line has the first line's values */
    int64_t ahead;  /* how many lines on a kernel prefetches */
    float *sums[2]; /* for each line or each column; NaN is not made canonical */
    bool folds;     /* sums down columns are the contract's whole sums, of at most 32 lines */
    /* Sums down columns that a kernel along lines adds to, with room for whole vectors. */
    float *tallies[2];
} sbi_slab;

typedef void sbi_slab_kernel(const sbi_slab *slab);

/* A formula for groups that lie along lines, and for those that lie down columns. As a sum, `along`
 * gives the contract's, of at most SBI_SUM_CHUNK elements; `down` gives one of its lanes: +0 plus
 * each line in turn, into sums that have room for whole vectors. */
typedef struct sbi_slab_kernels {
    sbi_slab_kernel *along, *down;
} sbi_slab_kernels;

/* `ahead` for blocks of `lines`: the next block, but 8 KiB on at least, for memory to answer in
 * time. A very long line would push the present one out of the cache. */
static inline int64_t sbi_lines_ahead(int64_t lines, int64_t length) {
    return length > 1 << 14 ? 0 : sbi_max(lines, sbi_ceil_div(2048, length));
}

static inline float *sbi_floats_of(const sbi_view *view) {
    return view->memory ? (float *)view->memory + view->offset : NULL;
}

/* Every `step`th line from `line` on, each from `column` on. An absent strip stays so. */
static inline sbi_strip sbi_strip_at(sbi_strip strip, int64_t line, int64_t step, int64_t column) {
    return (sbi_strip){strip.data ? strip.data + line * strip.stride + column : NULL,
                       strip.stride * step};
}

/* The same for all three strips, and for the values that are read by column. */
static inline void sbi_slab_move(sbi_slab *slab, int64_t line, int64_t step, int64_t column) {
    slab->x = sbi_strip_at(slab->x, line, step, column);
    slab->g = sbi_strip_at(slab->g, line, step, column);
    slab->out = sbi_strip_at(slab->out, line, step, column);
    slab->column += column;
}

#endif
