/* The rotary embedding primitive. docs/numerics.md gives the formula. */
#ifndef SBI_BASE_ARGS_ROTARY_H
#define SBI_BASE_ARGS_ROTARY_H

#include "base/backend.h"

struct sbi_rotary_args {
    sbi_view x, out; /* float32 (..., time, dim); they may be the very same view */
    /* NULL for the index along time, or int64 in x's shape less its last axis. Rows that a stride
     * of 0 gives one position share their sines and cosines. */
    const sbi_view *positions;
    int64_t offset;           /* added to each position, modulo 2^64 */
    const sbi_view *inv_freq; /* float32 (pairs), or NULL to derive them from `base` */
    double base;
    int64_t pairs; /* 1 to dim / 2; the rest of a row is copied */
    bool interleaved;
    bool inverse; /* negates the sines, which gives the gradient */
};

#endif
