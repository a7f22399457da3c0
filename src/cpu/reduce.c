/* The reduce primitive. Rows longer than a chunk are reduced level by level, as the contract's sum
 * is defined: one pass leaves a result for each chunk, and those are the next pass's rows. */
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "cpu/primitives.h"
#include "cpu/reduce_level.h"

enum {
    FEWEST_BLOCK_TERMS = 256 /* below this, blocks run along the longest kept axis */
};

/* Float32 holds the sum of a chunk of bytes exactly, and its kernels are the fast ones. */
static bool folds_as_floats(sb_dtype x, sb_dtype out) {
    return sbi_dtype_is_float(x) || sb_dtype_size(x) == 1 || out == SB_FLOAT32;
}

/* Whether the rows have several axes, of which the last is a whole number of chunks. */
static bool holds_whole_chunks(const sbi_reduce_pass *pass) {
    const sbi_reduce_input *x = &pass->x;
    return x->row.ndim > 1 && sbi_last_size(&x->row) % SBI_SUM_CHUNK == 0 && !pass->centered &&
           !pass->places.memory;
}

/* Then the row's other axes can be kept ones, and be visited in the order of their memory: the sum
 * of a transposed matrix goes down its columns. The chunks' results must be in C order. */
static void keep_outer_axes(sbi_reduce_pass *pass) {
    sbi_view *const kept[] = {&pass->x.kept, &pass->values}, *row = &pass->x.row;
    int64_t chunks = sbi_view_count(row) / SBI_SUM_CHUNK;
    for (int axis = 0; axis + 1 < row->ndim; axis++) {
        chunks /= row->shape[axis];
        sbi_view_add_axis(kept[0], row->shape[axis], row->strides[axis]);
        sbi_view_add_axis(kept[1], row->shape[axis], chunks);
    }
    *row = sbi_view_of_axes(row, row->ndim - 1, row->ndim);
    sbi_join_axes(kept, 2, true);
}

static sb_status run_levels(sbi_reduce_pass *pass);

/* `memory` has 8 bytes for each chunk's result, and for argmax 8 more for its position. */
static sb_status run_two_levels(sbi_reduce_pass *pass, int64_t rows, int64_t chunks,
                                int64_t *memory) {
    const bool whole = holds_whole_chunks(pass),
               across = !whole && !sbi_reduce_is_chunkwise(&pass->x);
    sbi_reduce_pass first = *pass;
    first.divisor = NULL;
    first.root = false;
    first.chunk_step = across ? rows : 1;
    first.values.memory = memory;
    first.values.offset = 0;
    if (pass->fold != SBI_FOLD_SUM) {
        first.values.dtype = pass->floats ? SB_FLOAT32 : pass->x.kept.dtype;
    }
    sbi_view_set_c_order(&first.values);
    for (int axis = 0; axis < first.values.ndim && !across; axis++) {
        first.values.strides[axis] *= chunks;
    }
    first.places = first.values;
    first.places.dtype = SB_INT64;
    first.places.memory = pass->places.memory ? memory + rows * chunks : NULL;
    const sbi_view partial = first.values;
    if (whole) {
        keep_outer_axes(&first);
    }
    SBI_TRY(sbi_reduce_run_pass(&first));

    pass->centered = false;
    pass->origins = first.places.memory;
    pass->x.kept = partial;
    pass->x.row = (sbi_view){memory, 0, partial.dtype, 1, {chunks}, {first.chunk_step}};
    return run_levels(pass);
}

static sb_status run_levels(sbi_reduce_pass *pass) {
    const int64_t rows = sbi_view_count(&pass->x.kept);
    const int64_t chunks = sbi_ceil_div(sbi_view_count(&pass->x.row), SBI_SUM_CHUNK);
    pass->floats = folds_as_floats(pass->x.kept.dtype, pass->values.dtype);
    if (chunks == 1) {
        return sbi_reduce_run_pass(pass);
    }
    int64_t *memory = sbi_alloc((uint64_t)(rows * chunks) * (pass->places.memory ? 16 : 8));
    const sb_status status = memory ? run_two_levels(pass, rows, chunks, memory) : SB_ERROR_MEMORY;
    sbi_free(memory);
    return status;
}

static sbi_reduce_input split(const sbi_view *view, int kept) {
    return (sbi_reduce_input){sbi_view_of_axes(view, 0, kept),
                              sbi_view_of_axes(view, kept, view->ndim)};
}

/* The rows have n terms for a mean, whatever args->x holds. */
static sb_status reduce_rows(const sbi_exec *exec, const sbi_reduce_args *args, int64_t n) {
    static const sbi_fold folds[] = {[SBI_REDUCE_MAX] = SBI_FOLD_MAX,
                                     [SBI_REDUCE_ARGMAX] = SBI_FOLD_MAX,
                                     [SBI_REDUCE_MIN] = SBI_FOLD_MIN,
                                     [SBI_REDUCE_ARGMIN] = SBI_FOLD_MIN};
    const float freedom = (float)n - args->correction, divisor = freedom > 0 ? freedom : 0;
    const bool root = args->op == SBI_REDUCE_ROOT_MEAN;
    sbi_reduce_pass pass = {exec,
                            folds[args->op],
                            args->centered,
                            .x = split(&args->x, args->out.ndim),
                            .values = args->out,
                            .divisor = root || args->op == SBI_REDUCE_MEAN ? &divisor : NULL,
                            .root = root};
    if (args->centered) {
        pass.center = split(&args->center, args->out.ndim);
    }
    sbi_view *const kept[] = {&pass.x.kept, &pass.values, &pass.center.kept};
    sbi_join_axes(kept, 2 + args->centered, true);
    sbi_join_axes((sbi_view *const[]){&pass.x.row, &pass.center.row}, 1 + args->centered, false);
    if (sbi_last_size(&pass.x.kept) * n < FEWEST_BLOCK_TERMS) {
        sbi_put_longest_last(kept, 2 + args->centered);
    }
    if (args->op == SBI_REDUCE_ARGMAX || args->op == SBI_REDUCE_ARGMIN) {
        pass.places = pass.values;
        pass.values.memory = NULL;
    }
    return run_levels(&pass);
}

/* Reduces the rows of `distinct` into memory of their own, and repeats the results to fill out. */
static sb_status reduce_and_repeat(const sbi_exec *exec, sbi_reduce_args *distinct, int64_t n,
                                   const sbi_view *out) {
    sbi_view *results = &distinct->out;
    results->offset = 0;
    results->memory = sbi_alloc((uint64_t)sbi_view_count(results) * sb_dtype_size(out->dtype));
    sbi_view_set_c_order(results);
    sb_status status = results->memory ? reduce_rows(exec, distinct, n) : SB_ERROR_MEMORY;
    for (int axis = 0; axis < out->ndim; axis++) {
        results->strides[axis] *= results->shape[axis] > 1;
        results->shape[axis] = out->shape[axis];
    }
    if (status == SB_OK) {
        status = sbi_cpu_copy(exec, out, results);
    }
    sbi_free(results->memory);
    return status;
}

sb_status sbi_cpu_reduce(const sbi_exec *exec, const sbi_reduce_args *args) {
    static const uint8_t zero = 0;
    const int64_t rows = sbi_view_count(&args->out), n = sbi_view_count(&args->x) / rows;
    sbi_reduce_args distinct = *args;
    if (n == 0) { /* an empty sum is that of one zero */
        distinct.x = sbi_view_of_axes(&args->x, 0, args->out.ndim);
        distinct.x.memory = (void *)&zero;
        distinct.x.offset = 0;
        distinct.x.dtype = SB_UINT8;
        distinct.centered = false;
    }
    for (int axis = 0; axis < args->out.ndim; axis++) {
        if (n == 0 ||
            (args->x.strides[axis] == 0 && (!args->centered || args->center.strides[axis] == 0))) {
            distinct.x.shape[axis] = distinct.center.shape[axis] = distinct.out.shape[axis] = 1;
        }
    }
    return sbi_view_count(&distinct.out) == rows
               ? reduce_rows(exec, &distinct, n)
               : reduce_and_repeat(exec, &distinct, n, &args->out);
}
