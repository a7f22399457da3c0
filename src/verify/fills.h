/* What a conformance input holds. Released digests depend on every bit that a fill returns and on
 * how much of the stream it takes, so a fill never changes: add another. */
#ifndef SBI_VERIFY_FILLS_H
#define SBI_VERIFY_FILLS_H

#include "samebits/tensor.h"
#include "verify/random.h"

typedef struct sbi_values sbi_values;

/* The bits of the element at position `index` in C order, in the low end of the result. It is
 * called for each position in turn, in the contract's floating-point mode. */
typedef uint64_t sbi_fill(const sbi_values *values, sbi_random *random, int64_t index);

struct sbi_values {
    sbi_fill *fill;
    sb_dtype dtype;
    int period;           /* one element in this many is special, or the length of `list` */
    double low, high;     /* a range; each fill says of what */
    const uint64_t *list; /* bits */
};

/* Any float type. Random signs and significands, with exponents from low to high; those under the
 * type's least give subnormals and then zeros. */
sbi_fill sbi_fill_floats;
/* The same, but one in `period`, on average, is an infinity of either sign... */
sbi_fill sbi_fill_infinities;
/* ...or a NaN, quiet or signalling, with a random sign and payload. */
sbi_fill sbi_fill_nans;

/* Any integer type, or bool. Whole numbers from low to high, such as indices. */
sbi_fill sbi_fill_integers;
/* Magnitudes of low to high bits, at most 63; random signs, which wrap in an unsigned type. */
sbi_fill sbi_fill_wide_integers;

/* Any type. 1 for one element in `period`, on average, and otherwise 0. */
sbi_fill sbi_fill_flags;
/* Any type. 0 for one element in `period`, on average, and otherwise 1. */
sbi_fill sbi_fill_mask;
/* The `period` elements of `list`, over and over. */
sbi_fill sbi_fill_list;

/* float32. NumPy's standard_normal() and uniform(low, high), rounded from float64. */
sbi_fill sbi_fill_normal;
sbi_fill sbi_fill_uniform;

#endif
