/* The center primitive: normalised advantages. docs/numerics.md gives the formulas. */
#ifndef SBI_BASE_ARGS_CENTER_H
#define SBI_BASE_ARGS_CENTER_H

#include "base/backend.h"
#include "samebits/rl.h"

/* Centres each run of `length` elements, in C order. x and mask have any type; out is float32.
 * The mask's values are checked as they are read. */
struct sbi_center_args {
    sbi_view x, mask, out;
    bool masked;
    int64_t length;
    sb_rl_scaling scaling;
    double eps;
};

#endif
