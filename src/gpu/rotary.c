/* Rotary embedding: chooses the axis along which threads reuse their sines and cosines. */
#include "base/args/rotary.h"

#include "gpu/kernels/rotary_params.h"
#include "gpu/primitives.h"

sb_status sbi_gpu_rotary(sbi_job *job, const sbi_rotary_args *args) {
    const int last = args->x.ndim - 1;
    sbi_view rows = args->out, positions = {0};
    positions.strides[last - 1] = 1;
    positions = args->positions ? *args->positions : positions;
    rotary_params p = {.repeats = 1,
                       .out_column = args->out.strides[last],
                       .x_column = args->x.strides[last],
                       .dim = args->x.shape[last],
                       .pairs = args->pairs,
                       .offset = args->offset,
                       .frequency_offset = args->inv_freq ? args->inv_freq->offset : 0,
                       .frequency_step = args->inv_freq ? args->inv_freq->strides[0] : 0,
                       .base = (float)args->base,
                       .sign = args->inverse ? -1 : 1,
                       .has_positions = args->positions != NULL,
                       .has_frequencies = args->inv_freq != NULL,
                       .interleaved = args->interleaved};
    int repeated = last;
    for (int axis = 0; axis < last; axis++) {
        if (positions.strides[axis] == 0 && rows.shape[axis] > p.repeats) {
            repeated = axis;
            p.repeats = rows.shape[axis];
        }
    }
    rows.shape[repeated] = 1;
    p.out_repeat = args->out.strides[repeated];
    p.x_repeat = args->x.strides[repeated];
    gpu_strides strides[3];
    sbi_gpu_layout(&p.rows, strides, (const sbi_view *const[]){&rows, &args->x, &positions}, 3, 0,
                   last);
    p.out = strides[0];
    p.x = strides[1];
    p.positions = strides[2];
    const int64_t threads = sbi_ceil_div(p.repeats, ROTARY_EACH) * p.rows.count * (p.dim - p.pairs);
    return SBI_LAUNCH(job, "rotary_pairs", sbi_ceil_div(threads, ROTARY_THREADS), ROTARY_THREADS,
                      &p, args->out.memory, args->x.memory, positions.memory,
                      args->inv_freq ? args->inv_freq->memory : NULL);
}
