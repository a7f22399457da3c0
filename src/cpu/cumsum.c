/* The cumsum primitive. Where x does not lie as a kernel needs it, it is first copied to out, and
 * summed there in place. */
#include "base/args/cumsum.h"

#include "base/error.h"
#include "base/join_axes.h"
#include "base/pool.h"
#include "cpu/primitives.h"
#include "cpu/reduce_kernels.h"
#include "math/bits.h"

enum {
    TASK_ELEMENTS = 1 << 15,
    ROW_MULTIPLE = 16,   /* of a task's rows: the widest vector, and a cache line */
    MOST_COLUMNS = 1024, /* of a task, so that their state stays in the first cache */
    FEWEST_LANES = 3     /* that make a vector faster than scalars */
};

typedef enum route {
    ROWS,
    COLUMNS,
    SCALARS,
    PRODUCTS
} route;

/* A task takes `size` sequences along the last axis of x and out, which lack the summed axis. */
typedef struct job {
    const sbi_exec *exec;
    route route;
    sbi_view x, out;
    int64_t n, x_step, out_step, size, parts;
} job;

/* m sequences, `stride` apart, in the order that suits their memory. */
static void sum_integers(uint64_t *x, int64_t stride, int64_t step, int64_t m, int64_t n) {
    if (m > 1 && sbi_abs(stride) < sbi_abs(step)) {
        for (int64_t j = 1; j < n; j++) {
            for (int64_t i = 0; i < m; i++) {
                x[i * stride + j * step] += x[i * stride + (j - 1) * step];
            }
        }
        return;
    }
    for (int64_t i = 0; i < m; i++) {
        uint64_t sum = 0;
        for (int64_t j = 0; j < n; j++) {
            x[i * stride + j * step] = sum += x[i * stride + j * step];
        }
    }
}

static void multiply_integers(uint64_t *x, int64_t stride, int64_t step, int64_t m, int64_t n) {
    for (int64_t i = 0; i < m; i++) {
        uint64_t product = 1;
        for (int64_t j = 0; j < n; j++) {
            x[i * stride + j * step] = product *= x[i * stride + j * step];
        }
    }
}

static void multiply_floats(float *x, int64_t stride, int64_t step, int64_t m, int64_t n) {
    const bool across = m > 1 && sbi_abs(stride) < sbi_abs(step);
    for (int64_t i = 0; i < m; i++) {
        float product = 1;
        for (int64_t j = 0; j < (across ? 1 : n); j++) {
            product *= x[i * stride + j * step];
            x[i * stride + j * step] = sbi_canonical(product);
        }
    }
    for (int64_t j = 1; across && j < n; j++) {
        for (int64_t i = 0; i < m; i++) {
            float *at = x + i * stride + j * step;
            *at = sbi_canonical(at[-step] * *at);
        }
    }
}

static sbi_matrix matrix_at(const sbi_view *view, int64_t first, int64_t step) {
    return (sbi_matrix){sbi_view_element(view, sbi_view_locate(view, view->ndim, first)),
                        sbi_last_stride(view), step};
}

static sb_status run_task(const void *argument, int64_t index) {
    const job *j = argument;
    SBI_TRY(sbi_exec_check(j->exec));
    const int64_t width = sbi_last_size(&j->out), start = index % j->parts * j->size;
    const int64_t first = index / j->parts * width + start, m = sbi_min(j->size, width - start);
    const sbi_matrix x = matrix_at(&j->x, first, j->x_step),
                     out = matrix_at(&j->out, first, j->out_step);
    const struct sbi_reduce_kernels *kernels = sbi_cpu_kernels(j->exec)->reduce;
    if (j->route == PRODUCTS && j->out.dtype == SB_INT64) {
        multiply_integers((void *)out.data, out.row, out.column, m, j->n);
    } else if (j->route == PRODUCTS) {
        multiply_floats(out.data, out.row, out.column, m, j->n);
    } else if (j->route == ROWS) {
        kernels->cumsum_rows(out, x, m, j->n);
    } else if (j->route == COLUMNS) {
        _Alignas(64) float state[2 * MOST_COLUMNS];
        kernels->cumsum_columns(out, x, m, j->n, state);
    } else if (j->out.dtype == SB_INT64) {
        sum_integers((void *)out.data, out.row, out.column, m, j->n);
    } else {
        for (int64_t i = 0; i < m; i++) {
            kernels->cumsum_line(sbi_matrix_at(out, i, 0), sbi_matrix_at(x, i, 0), j->n);
        }
    }
    return SB_OK;
}

static route choose_route(const job *j) {
    if (j->out.dtype != SB_FLOAT32 || sbi_last_size(&j->out) < FEWEST_LANES) {
        return SCALARS;
    }
    return sbi_last_stride(&j->out) == 1 ? COLUMNS : sbi_abs(j->out_step) == 1 ? ROWS : SCALARS;
}

sb_status sbi_cpu_cumsum(const sbi_exec *exec, const sbi_cumsum_args *args) {
    const int last = args->out.ndim - 1;
    job j = {exec,
             .x = sbi_view_of_axes(&args->x, 0, last),
             .out = sbi_view_of_axes(&args->out, 0, last),
             .n = args->out.shape[last],
             .x_step = args->x.strides[last],
             .out_step = args->out.strides[last]};
    sbi_join_axes((sbi_view *const[]){&j.out, &j.x}, 2, true);
    j.route = args->product ? PRODUCTS : choose_route(&j);
    const bool lies_well =
        j.route == ROWS ? j.x_step == j.out_step : j.route == SCALARS || sbi_last_stride(&j.x) == 1;
    if (j.x.dtype != SB_FLOAT32 || !lies_well || args->product) {
        SBI_TRY(sbi_cpu_copy(exec, &args->out, &args->x));
        j.x = j.out;
        j.x_step = j.out_step;
    }
    const int threads = sbi_threads_for(exec, sbi_view_count(&args->out), TASK_ELEMENTS);
    const int64_t width = sbi_last_size(&j.out), bands = sbi_view_count(&j.out) / width;
    const int64_t share = sbi_ceil_div(width, sbi_ceil_div(threads, bands));
    const int64_t wanted =
        sbi_last_stride(&j.out) == 1 ? MOST_COLUMNS : sbi_ceil_div(TASK_ELEMENTS, j.n);
    j.size = sbi_round_up(sbi_min(share, wanted), ROW_MULTIPLE);
    j.parts = sbi_ceil_div(width, j.size);
    return sbi_parallel_for(threads, bands * j.parts, run_task, &j);
}
