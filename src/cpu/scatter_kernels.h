/* The kernels behind the scatter primitive, for edges that are sorted into groups or streamed. */
#ifndef SBI_CPU_SCATTER_KERNELS_H
#define SBI_CPU_SCATTER_KERNELS_H

#include "base/args/scatter.h"
#include "cpu/kernels.h"

/* Group i has the places k from starts[i] up to starts[i + 1], in sorted order. */
typedef struct sbi_groups {
    int64_t count, places;
    const int64_t *starts; /* NULL if group i is place i alone */
    const int64_t *edges;  /* each place's edge, ascending within a group */
    const int64_t *rows;   /* the row at that edge's other end */
    void *memory;          /* for sbi_free */
} sbi_groups;

/* The primitive's arguments in host memory. */
typedef struct sbi_scatter_plan {
    sbi_scatter_op op;
    sbi_groups groups;
    int64_t width, heads;
    const int64_t *to, *from;
    const float *weights, *x, *result, *grad;
    float *out;
    bool prefetch; /* for `stream` */
} sbi_scatter_plan;

/* The groups, or edges, from `first` up to `end`, and the columns from `left` up to `right`. */
typedef struct sbi_scatter_part {
    int64_t first, end, left, right;
} sbi_scatter_part;

typedef void sbi_scatter_kernel(const sbi_scatter_plan *plan, sbi_scatter_part part);

struct sbi_scatter_kernels {
    sbi_scatter_kernel *reduce; /* the operations that write a row for each group */
    /* Over edges, in all columns, with no groups. */
    sbi_scatter_kernel *weight_gradient;
    /* Takes the listed edges' terms into `out`, which starts as +0, or for a max or a min as
     * infinity, and then makes results of its rows. `counts` is NULL for a sum. */
    void (*stream)(const sbi_scatter_plan *plan, const int64_t *edges, int64_t count);
    void (*finish)(const sbi_scatter_plan *plan, int64_t first, int64_t end, const int64_t *counts);
};

#endif
