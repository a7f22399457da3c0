/* The sort primitive. A 64-bit integer is sorted by its low half, and then by its high half. */
#include "base/args/sort.h"

#include "gpu/items.h"
#include "gpu/kernels/sort_params.h"
#include "gpu/primitives.h"

static sort_move_params plan_move(const sbi_sort_args *args, sbi_view x) {
    const int last = x.ndim - 1;
    sort_move_params p = {x.shape[last], args->indices.shape[last], x.strides[last],
                          .has_values = args->has_values};
    x.strides[last] = 0;
    const sbi_view *views[] = {&args->indices, args->has_values ? &args->values : &x, &x};
    gpu_strides strides[SBI_COUNT(views)];
    sbi_gpu_layout(&p.shape, strides, views, SBI_COUNT(views), 0, x.ndim);
    p.indices = strides[0];
    p.values = strides[1];
    p.x = strides[2];
    return p;
}

sb_status sbi_gpu_sort(sbi_job *job, const sbi_sort_args *args) {
    const int64_t groups = sbi_ceil_div(sbi_view_count(&args->indices), SORT_THREADS);
    if (args->backward) {
        const sort_move_params p = plan_move(args, args->x);
        return SBI_LAUNCH(job, "sort_backward", groups, SORT_THREADS, &p, args->indices.memory,
                          args->values.memory, args->x.memory);
    }
    sbi_view x, items, by_low = {0};
    SBI_TRY(sbi_gpu_dense(job, &x, &args->x,
                          sbi_dtype_is_float(args->x.dtype) ? SB_FLOAT32 : args->x.dtype));
    sort_move_params p = plan_move(args, x);
    sbi_item_keys keys = {.descending = args->descending};
    p.has_halves = sb_dtype_size(x.dtype) == 8;
    if (p.has_halves) {
        SBI_TRY(sbi_gpu_sort_items(job, &by_low, &x, p.n, keys));
        keys.by_low = &by_low;
    }
    SBI_TRY(sbi_gpu_sort_items(job, &items, &x, p.k, keys));
    return SBI_LAUNCH(job, "sort_store", groups, SORT_THREADS, &p, args->indices.memory,
                      args->has_values ? args->values.memory : NULL, x.memory, items.memory,
                      by_low.memory);
}
