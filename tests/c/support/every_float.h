/* Measuring a function of one float over all of its inputs, or an even sample of them. */
#ifndef TESTS_EVERY_FLOAT_H
#define TESTS_EVERY_FLOAT_H

#include "support/support.h"

typedef struct float_sweep {
    sb_unary *function;
    double (*exact)(double x);
    double (*slope)(double x); /* only for sin and cos: the derivative */
    unsigned isas;             /* a bit for each of select_isa's; they must all agree */
    uint32_t step;             /* one run of 256 consecutive inputs in this many is tried */
    double floor;              /* errors below this are of no interest */
} float_sweep;

typedef struct float_findings {
    double error; /* the worst, or `floor` */
    float input;
    uint64_t digest; /* of the results, cheaper than SHA-256 */
} float_findings;

/* Uses every core. */
float_findings sweep_floats(const float_sweep *sweep);

/* In units of the exact value's last place. Infinity counts as 2^128, where overflow starts. The
 * only right answer for a NaN is 0x7fc00000. */
double ulp_error(float got, double exact);

/* A tensor over the caller's floats. */
sb_tensor *wrap_floats(float *data, int64_t count);

#endif
