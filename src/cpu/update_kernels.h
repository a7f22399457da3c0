/* The kernels of the update primitive. */
#ifndef SBI_CPU_UPDATE_KERNELS_H
#define SBI_CPU_UPDATE_KERNELS_H

#include "base/args/update.h"
#include "cpu/kernels.h"

/* The same n elements of each of an item's views; NULL where it has none. */
typedef struct sbi_update_run {
    float *grad, *param, *moments[2];
    int64_t n;
} sbi_update_run;

struct sbi_update_kernels {
    void (*sgd)(sbi_update_run run, sbi_update_rule rule);
    void (*adam)(sbi_update_run run, sbi_update_rule rule);
    /* The contract's sum of n <= SBI_SUM_CHUNK squares. */
    float (*squares)(const float *x, int64_t n);
    void (*scale)(float *x, int64_t n, float factor);
    void (*clamp)(float *x, int64_t n, float limit);
};

#endif
