/* The reduce primitive. Long rows are reduced level by level, as the contract's sum is defined: one
 * launch leaves a result for each chunk, and those are the next one's rows. */
#include "base/args/reduce.h"

#include "gpu/kernels/reduce_params.h"
#include "gpu/primitives.h"
#include "gpu/rows.h"

typedef struct level {
    reduce_params p;
    sbi_view x, center, out; /* the centre may have no memory */
    void *origins;           /* the terms' places in the first level's rows */
} level;

/* Makes the kept axis along which x is densest the last, for neighbouring threads to take. */
static void order_rows(level *l) {
    const int last = l->out.ndim - 1;
    for (int axis = 0; axis < last; axis++) {
        const int64_t step = sbi_abs(l->x.strides[axis]), best = sbi_abs(l->x.strides[last]);
        if (l->x.shape[axis] > 1 && step > 0 && (l->x.shape[last] == 1 || step < best)) {
            sbi_view_swap_axes(&l->x, axis, last);
            sbi_view_swap_axes(&l->center, axis, last);
            sbi_view_swap_axes(&l->out, axis, last);
        }
    }
}

static bool plan(level *l) {
    sbi_view views[REDUCE_VIEWS] = {l->x, l->center, l->out};
    for (int axis = l->out.ndim; axis < l->x.ndim; axis++) {
        views[REDUCE_OUT].strides[axis] = 0;
    }
    return sbi_rows_plan(&l->p.rows, l->p.views, views, REDUCE_VIEWS, l->out.ndim);
}

/* Whether each row is a transposed matrix, which a copy reads in runs and a sum would not. */
static bool is_turned(const reduce_params *p) {
    const gpu_walk *x = &p->views[REDUCE_X];
    return !p->rows.down && p->rows.n > ROWS_CHUNK && x->step > 1 &&
           x->jump + p->rows.run * x->step == 1;
}

/* Copies the inputs that the kernels cannot read where they lie. */
static sb_status prepare(sbi_job *job, level *l) {
    const bool floats = l->out.dtype == SB_FLOAT32;
    sbi_view *const inputs[] = {&l->x, &l->center};
    const bool awkward = !plan(l) || is_turned(&l->p);
    for (int i = 0; i < 2 && l->p.rows.n > 0; i++) {
        const sb_dtype dtype = floats ? SB_FLOAT32 : inputs[i]->dtype;
        if (inputs[i]->memory && (awkward || inputs[i]->dtype != dtype)) {
            SBI_TRY(sbi_gpu_dense(job, inputs[i], inputs[i], dtype));
        }
    }
    return SB_OK;
}

/* Unless it was the last, turns the level into the next. */
static sb_status run_level(sbi_job *job, level *l) {
    const bool floats = l->out.dtype == SB_FLOAT32;
    reduce_params *p = &l->p;
    plan(l);
    if (floats) {
        sbi_rows_join_chunks(&p->rows);
    }
    p->is_last = p->rows.parts == p->rows.chunks;
    const int64_t units = p->rows.kept.count * p->rows.chunks, groups = sbi_rows_groups(&p->rows);
    sbi_view results = l->out, places = {0};
    if (!p->is_last) {
        SBI_TRY(sbi_job_temporary(job, &results, floats ? SB_FLOAT32 : SB_UINT64, 1, &units));
        SBI_TRY(p->wants_place ? sbi_job_temporary(job, &places, SB_UINT64, 1, &units) : SB_OK);
    }
    SBI_TRY(floats ? SBI_LAUNCH(job, "reduce_floats", groups, ROWS_THREADS, p, results.memory,
                                l->x.memory, l->center.memory)
                   : SBI_LAUNCH(job, "reduce_keys", groups, ROWS_THREADS, p, results.memory,
                                places.memory, l->x.memory, l->origins));
    if (!p->is_last) {
        l->x = sbi_rows_of_units(&p->rows, &results, &l->out);
        l->center.memory = NULL;
        l->origins = places.memory;
        p->is_first = false;
    }
    return SB_OK;
}

sb_status sbi_gpu_reduce(sbi_job *job, const sbi_reduce_args *args) {
    static const int directions[] = {[SBI_REDUCE_MAX] = 1,
                                     [SBI_REDUCE_ARGMAX] = 1,
                                     [SBI_REDUCE_MIN] = -1,
                                     [SBI_REDUCE_ARGMIN] = -1};
    const int64_t n = sbi_view_count(&args->x) / sbi_view_count(&args->out);
    const float freedom = (float)n - args->correction;
    level l = {.p = {.direction = directions[args->op],
                     .is_first = true,
                     .wants_place = args->op == SBI_REDUCE_ARGMAX || args->op == SBI_REDUCE_ARGMIN,
                     .dtype = (int32_t)args->x.dtype,
                     .divides = args->op == SBI_REDUCE_MEAN || args->op == SBI_REDUCE_ROOT_MEAN,
                     .takes_root = args->op == SBI_REDUCE_ROOT_MEAN,
                     .divisor = freedom > 0 ? freedom : 0},
               .x = args->x,
               .out = args->out};
    if (args->centered) {
        l.center = args->center;
    }
    order_rows(&l);
    SBI_TRY(prepare(job, &l));
    while (!l.p.is_last) {
        SBI_TRY(run_level(job, &l));
    }
    return SB_OK;
}
