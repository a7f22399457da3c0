/* Batch norm. Where each channel has planes of its own, it is a task and stays in the cache for all
 * its passes. Where channels are columns, each pass covers them all and is shared among threads. */
#include "cpu/batch_norm.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/norm_kernels.h"
#include "cpu/primitives.h"
#include "cpu/slab_sums.h"
#include "cpu/sum.h"

enum {
    TASK_ELEMENTS = 1 << 15,
    GRAIN = 1 << 15, /* the elements that are worth a thread */
    WIDEST_MAP = 1024
};

typedef struct plan {
    const sbi_exec *exec;
    const sbi_norm_args *args;
    const struct sbi_norm_kernels *kernels;
    int threads;
    int64_t batch, channels, plane, task;
    float *values[SBI_SLAB_VALUES]; /* for each channel */
} plan;

/* One channel's planes, or all the channels as columns. */
typedef struct group {
    const plan *plan;
    int64_t first, end;
    sbi_slab slab;
} group;

typedef struct workspace {
    _Alignas(SBI_ALIGNMENT) float x[SBI_SUM_CHUNK], g[SBI_SUM_CHUNK];
    sbi_sum chunks[2];
} workspace;

/* `count` elements of a channel from `first`: where they lie, or gathered if they span planes. */
static sbi_strip find_chunk(sbi_strip planes, int64_t plane, int64_t first, int64_t count,
                            float *buffer) {
    int64_t line = first / plane, at = first % plane;
    if (!planes.data || at + count <= plane || planes.stride == plane) {
        return sbi_strip_at(planes, line, 0, at);
    }
    for (int64_t done = 0, taken; done < count; done += taken, line++, at = 0) {
        taken = sbi_min(count - done, plane - at);
        memcpy(buffer + done, planes.data + line * planes.stride + at,
               (size_t)taken * sizeof *buffer);
    }
    return (sbi_strip){buffer, 0};
}

static sb_status sum_planes(const plan *p, sbi_slab_kernel *kernel, const sbi_slab *planes) {
    workspace *w = sbi_scratch(SBI_SCRATCH_TASK, sizeof *w);
    if (!w) {
        return SB_ERROR_MEMORY;
    }
    const int count = planes->sums[1] ? 2 : 1;
    float totals[2];
    sbi_slab chunk = *planes;
    chunk.lines = 1;
    for (int k = 0; k < count; k++) {
        sbi_sum_start(&w->chunks[k], sbi_cpu_kernels(p->exec));
        chunk.sums[k] = &totals[k];
    }
    for (int64_t first = 0, n = p->batch * p->plane; first < n; first += SBI_SUM_CHUNK) {
        SBI_TRY(sbi_exec_check(p->exec));
        chunk.length = sbi_min(SBI_SUM_CHUNK, n - first);
        chunk.x = find_chunk(planes->x, p->plane, first, chunk.length, w->x);
        chunk.g = find_chunk(planes->g, p->plane, first, chunk.length, w->g);
        kernel(&chunk);
        for (int k = 0; k < count; k++) {
            sbi_sum_add(&w->chunks[k], &totals[k], 1);
        }
    }
    for (int k = 0; k < count; k++) {
        *planes->sums[k] = sbi_sum_finish(&w->chunks[k]);
    }
    return SB_OK;
}

/* Each channel's sums, into arrays with room for all channels. `second` may be NULL. */
static sb_status sum(const group *c, sbi_slab_kernels kernels, float *first, float *second) {
    const plan *p = c->plan;
    sbi_slab s = c->slab;
    s.sums[0] = first + c->first;
    s.sums[1] = second ? second + c->first : NULL;
    return p->plane > 1 ? sum_planes(p, kernels.along, &s)
                        : sbi_slab_sum_down(&(sbi_sum_down){p->exec, p->threads, kernels.down}, &s);
}

typedef struct mapping {
    const group *group;
    sbi_slab_kernel *kernel;
    int64_t lines, panels; /* a task has that many lines of one panel of columns */
} mapping;

static sb_status map_columns(const void *argument, int64_t index) {
    const mapping *m = argument;
    SBI_TRY(sbi_exec_check(m->group->plan->exec));
    const int64_t line = index / m->panels * m->lines, column = index % m->panels * WIDEST_MAP;
    sbi_slab s = m->group->slab;
    sbi_slab_move(&s, line, 1, column);
    s.lines = sbi_min(m->lines, s.lines - line);
    s.length = sbi_min(WIDEST_MAP, s.length - column);
    m->kernel(&s);
    return SB_OK;
}

static sb_status map(const group *c, sbi_slab_kernels kernels) {
    const plan *p = c->plan;
    if (p->plane > 1) {
        kernels.along(&c->slab);
        return sbi_exec_check(p->exec);
    }
    const mapping m = {c, kernels.down, TASK_ELEMENTS / sbi_min(p->channels, WIDEST_MAP),
                       sbi_ceil_div(p->channels, WIDEST_MAP)};
    return sbi_parallel_for(p->threads, sbi_ceil_div(p->batch, m.lines) * m.panels, map_columns,
                            &m);
}

static float blend(float old, float now, float momentum) {
    return sbi_canonical((1 - momentum) * old + momentum * now);
}

static sb_status measure(const group *c) {
    const plan *p = c->plan;
    const sbi_norm_args *args = p->args;
    float *means = p->values[SBI_NORM_MEAN], *squares = p->values[SBI_NORM_SCALE];
    const int64_t n = p->batch * p->plane;
    SBI_TRY(sum(c, p->kernels->sum, means, NULL));
    for (int64_t i = c->first; i < c->end; i++) {
        means[i] /= (float)n;
    }
    SBI_TRY(sum(c, p->kernels->squares, squares, NULL));
    float *updated = sbi_floats_of(&args->updated);
    for (int64_t i = c->first; updated && i < c->end; i++) {
        const float momentum = (float)args->momentum;
        updated[i] = blend(sbi_floats_of(&args->running_mean)[i], means[i], momentum);
        updated[p->channels + i] =
            blend(sbi_floats_of(&args->running_var)[i], squares[i] / (float)(n - 1), momentum);
    }
    for (int64_t i = c->first; i < c->end; i++) {
        squares[i] = sbi_norm_scale(squares[i] / (float)n, (float)args->eps);
    }
    return SB_OK;
}

static sb_status forward(const group *c) {
    const plan *p = c->plan;
    const sbi_norm_args *args = p->args;
    const float *weight = sbi_floats_of(&args->weight), *bias = sbi_floats_of(&args->bias);
    for (int64_t i = c->first; i < c->end; i++) {
        p->values[SBI_NORM_WEIGHT][i] = weight ? weight[i] : 1;
        p->values[SBI_NORM_SHIFT][i] = bias ? bias[i] : -0.0f;
        if (args->kind == SBI_BATCH_NORM_FIXED) {
            p->values[SBI_NORM_MEAN][i] = sbi_floats_of(&args->running_mean)[i];
            p->values[SBI_NORM_SCALE][i] =
                sbi_norm_scale(sbi_floats_of(&args->running_var)[i], (float)args->eps);
        }
    }
    if (args->kind == SBI_BATCH_NORM) {
        SBI_TRY(measure(c));
    }
    return map(c, p->kernels->normalize);
}

static sb_status backward(group *c) {
    const plan *p = c->plan;
    const sbi_norm_args *args = p->args;
    const bool fixed = args->kind == SBI_BATCH_NORM_FIXED;
    float *slopes = p->values[SBI_NORM_SLOPE], *shifts = p->values[SBI_NORM_SHIFT];
    if (args->x.memory) {
        SBI_TRY(sum(c, p->kernels->moments, slopes, shifts));
    }
    if (fixed) { /* the rest depends on g alone */
        c->slab.x = c->slab.g;
        c->slab.g.data = NULL;
    }
    if (!args->x.memory && args->bias_grad.memory) {
        SBI_TRY(sum(c, p->kernels->sum, shifts, NULL));
    }
    sbi_norm_deliver(&args->weight_grad, slopes, c->first, c->end - c->first);
    sbi_norm_deliver(&args->bias_grad, shifts, c->first, c->end - c->first);
    if (!args->out.memory) {
        return SB_OK;
    }
    const float *weight = sbi_floats_of(&args->weight), n = (float)(p->batch * p->plane);
    for (int64_t i = c->first; i < c->end; i++) {
        p->values[SBI_NORM_WEIGHT][i] = p->values[SBI_NORM_SCALE][i] * (weight ? weight[i] : 1);
        if (!fixed) {
            slopes[i] /= n;
            shifts[i] /= n;
        }
    }
    return map(c, fixed ? p->kernels->scale : p->kernels->gradient);
}

static sbi_strip strip_of(const sbi_view *view, int64_t channel) {
    const sbi_strip whole = {sbi_floats_of(view), view->strides[0]};
    return sbi_strip_at(whole, 0, 1, channel * view->strides[1]);
}

static sb_status run_group(const plan *p, int64_t first, int64_t end) {
    const sbi_norm_args *args = p->args;
    group c = {p,
               first,
               end,
               {p->batch, p->plane > 1 ? p->plane : p->channels, strip_of(&args->x, first),
                strip_of(&args->grad, first), strip_of(&args->out, first), .uniform = true}};
    for (int k = 0; k < SBI_SLAB_VALUES; k++) {
        c.slab.values[k] = p->values[k] + first;
    }
    return args->backward ? backward(&c) : forward(&c);
}

static sb_status run_planes(const void *argument, int64_t index) {
    const plan *p = argument;
    for (int64_t c = index * p->task; c < sbi_min((index + 1) * p->task, p->channels); c++) {
        SBI_TRY(run_group(p, c, c + 1));
    }
    return SB_OK;
}

sb_status sbi_cpu_batch_norm(const sbi_exec *exec, const sbi_norm_args *args) {
    const sbi_view *whole = args->backward ? &args->grad : &args->x;
    const int64_t batch = whole->shape[0], channels = whole->shape[1], plane = whole->shape[2];
    float *statistics = sbi_floats_of(&args->statistics);
    float *own = sbi_alloc((uint64_t)channels * 3 * sizeof *own);
    if (!own) {
        return SB_ERROR_MEMORY;
    }
    const plan p = {exec,
                    args,
                    sbi_cpu_kernels(exec)->norm,
                    sbi_threads_for(exec, batch * channels * plane, GRAIN),
                    batch,
                    channels,
                    plane,
                    sbi_ceil_div(TASK_ELEMENTS, batch * plane),
                    {statistics, statistics + channels, own, own + channels, own + 2 * channels}};
    const sb_status status =
        plane > 1 ? sbi_parallel_for(p.threads, sbi_ceil_div(channels, p.task), run_planes, &p)
                  : run_group(&p, 0, channels);
    sbi_free(own);
    return status;
}
