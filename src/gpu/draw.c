/* The draw primitive. */
#include "base/args/draw.h"

#include "gpu/kernels/draw_params.h"
#include "gpu/primitives.h"

#define SAME(kind) ((int)DRAW_##kind == (int)SBI_DRAW_##kind)
_Static_assert(SAME(UNIFORM) && SAME(NORMAL) && SAME(DROPOUT) && SAME(GUMBEL), "the kinds differ");

sb_status sbi_gpu_draw(sbi_job *job, const sbi_draw_args *args) {
    const sbi_view *out = &args->out, *x = args->x ? args->x : out;
    const float scale = args->fan ? __builtin_sqrtf((float)args->spread / (float)args->fan) : 1;
    draw_params p = {.seed = args->generator.seed,
                     .stream = args->generator.stream,
                     .low = (uint64_t)args->low,
                     .span = args->span,
                     .kind = args->kind,
                     .a = (float)args->a * scale};
    p.b = args->kind == SBI_DRAW_DROPOUT ? 1 / (1 - p.a) : (float)args->b * scale;
    gpu_strides strides[2];
    sbi_gpu_layout(&p.shape, strides, (const sbi_view *const[]){out, x}, 2, 0, out->ndim);
    p.out = strides[0];
    p.x = strides[1];
    if (args->kind == SBI_DRAW_INTEGERS) {
        return SBI_LAUNCH(job, "draw_integers", sbi_ceil_div(p.shape.count, 2 * DRAW_THREADS),
                          DRAW_THREADS, &p, out->memory);
    }
    return SBI_LAUNCH(job, "draw_floats", sbi_ceil_div(p.shape.count, 4 * DRAW_THREADS),
                      DRAW_THREADS, &p, out->memory, x->memory);
}
