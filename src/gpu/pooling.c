/* Pooling: the kernels' parameters. Threads run along the channels if the output does. */
#include "base/args/pooling.h"

#include "gpu/kernels/pooling_params.h"
#include "gpu/primitives.h"

static pooling_axis axis_of(const sbi_pooling_args *args, int axis) {
    const sbi_pooling_axis *a = &args->axes[axis];
    return (pooling_axis){a->kernel,
                          a->stride,
                          a->kernel == 0 ? 1 : a->dilation,
                          a->before,
                          a->after,
                          args->x.shape[2 + axis],
                          args->y.shape[2 + axis]};
}

static pooling_view view_of(const sbi_view *x) {
    return (pooling_view){x->offset, x->strides[0], x->strides[1], x->strides[2], x->strides[3]};
}

sb_status sbi_gpu_pooling(sbi_job *job, const sbi_pooling_args *args) {
    const sbi_view *written = args->backward ? &args->x_grad : &args->y;
    const int64_t inner = written->strides[1] == 1 ? written->shape[1] : 1,
                  windows = sbi_view_count(&args->y);
    const pooling_params p = {.samples = written->shape[0],
                              .outer = written->shape[1] / inner,
                              .inner = inner,
                              .down = axis_of(args, 0),
                              .across = axis_of(args, 1),
                              .x = view_of(&args->x),
                              .y = view_of(&args->y),
                              .x_grad = view_of(&args->x_grad),
                              .is_max = args->is_max,
                              .count_padding = args->count_padding};
    const int64_t groups = sbi_ceil_div(windows, POOLING_THREADS);
    if (!args->backward) {
        return SBI_LAUNCH(job, "pooling_forward", groups, POOLING_THREADS, &p, args->y.memory,
                          args->x.memory);
    }
    sbi_view notes;
    SBI_TRY(sbi_job_temporary(job, &notes, SB_INT64, 1, &windows));
    SBI_TRY(SBI_LAUNCH(job, "pooling_notes", groups, POOLING_THREADS, &p, notes.memory,
                       args->is_max ? args->x.memory : NULL, args->y.memory));
    return SBI_LAUNCH(job, "pooling_backward",
                      sbi_ceil_div(sbi_view_count(written), POOLING_THREADS), POOLING_THREADS, &p,
                      written->memory, notes.memory, args->y.memory);
}
