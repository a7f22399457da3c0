/* The update primitive, several tensors to a launch. */
#include "base/args/update.h"

#include "gpu/kernels/update_params.h"
#include "gpu/primitives.h"

enum {
    GROUP_ELEMENTS = UPDATE_THREADS * UPDATE_EACH
};

_Static_assert(4 * STEP_ITEMS <= SBI_MAX_BUFFERS && 1 + GRADIENT_ITEMS <= SBI_MAX_BUFFERS,
               "a launch has too many buffers");

static step_rule rule_of(const sbi_update_rule *r) {
    return (step_rule){r->rate,
                       r->penalty,
                       r->decay,
                       {r->keep[0], r->keep[1]},
                       {r->take[0], r->take[1]},
                       r->unbias,
                       r->eps,
                       r->maximize,
                       r->nesterov,
                       r->fresh};
}

/* The items from `first` on. The buffers are the gradients, and then each item's other three. */
static sb_status step_some(sbi_job *job, const sbi_update_args *args, int64_t first) {
    step_params p = {.is_adam = args->kind == SBI_UPDATE_ADAM};
    void *buffers[4 * STEP_ITEMS] = {NULL};
    int64_t groups = 0;
    for (int i = 0; i < STEP_ITEMS; i++) {
        p.starts[i] = groups;
        if (first + i < args->count) {
            const sbi_update_item *item = &args->items[first + i];
            const sbi_view *views[] = {item->grad, item->param, item->moments[0], item->moments[1]};
            p.items[i] = (step_item){.count = sbi_view_count(item->grad),
                                     .moments = p.is_adam ? 2 : views[2] != NULL,
                                     .rule = rule_of(&item->rule)};
            for (int v = 0; v < 2 + p.items[i].moments; v++) {
                buffers[v == 0 ? i : STEP_ITEMS + 3 * i + v - 1] = views[v]->memory;
                p.items[i].offsets[v] = views[v]->offset;
            }
            groups += sbi_ceil_div(p.items[i].count, GROUP_ELEMENTS);
        }
    }
    return sbi_job_launch(job, "update_step", groups, UPDATE_THREADS, &p, sizeof p, buffers,
                          (int)SBI_COUNT(buffers));
}

static int64_t chunks_of(const sbi_update_item *item) {
    return sbi_ceil_div(sbi_view_count(item->grad), UPDATE_CHUNK);
}

/* Runs a kernel whose buffers are `lead` and the gradients, with `span` elements to a group. */
static sb_status over_gradients(sbi_job *job, const sbi_update_args *args, const char *kernel,
                                int64_t span, gradient_params p, void *lead) {
    for (int64_t next = 0, chunks = 0; next < args->count;) {
        void *buffers[1 + GRADIENT_ITEMS] = {lead};
        int64_t groups = 0;
        for (int i = 0; i < GRADIENT_ITEMS; i++) {
            p.starts[i] = groups;
            if (next < args->count) {
                const sbi_update_item *item = &args->items[next++];
                buffers[1 + i] = item->grad->memory;
                p.counts[i] = sbi_view_count(item->grad);
                p.offsets[i] = item->grad->offset;
                p.first_chunks[i] = chunks;
                chunks += chunks_of(item);
                groups += sbi_ceil_div(p.counts[i], span);
            }
        }
        SBI_TRY(sbi_job_launch(job, kernel, groups, UPDATE_THREADS, &p, sizeof p, buffers,
                               (int)SBI_COUNT(buffers)));
    }
    return SB_OK;
}

/* Sums the squares by chunks, those by tensors, and then the tensors. */
static sb_status take_norm(sbi_job *job, const sbi_update_args *args) {
    int64_t chunks = 0;
    for (int64_t i = 0; i < args->count; i++) {
        chunks += chunks_of(&args->items[i]);
    }
    sbi_view sums, totals;
    SBI_TRY(sbi_job_temporary(job, &sums, SB_FLOAT32, 1, &chunks));
    SBI_TRY(sbi_job_temporary(job, &totals, SB_FLOAT32, 1, &args->count));
    SBI_TRY(over_gradients(job, args, "update_squares", UPDATE_RUNS * UPDATE_CHUNK,
                           (gradient_params){0}, sums.memory));
    for (join_params p = {0}; p.first < args->count; p.first += JOIN_ITEMS) {
        const int64_t items = sbi_min(JOIN_ITEMS, args->count - p.first);
        p.bounds[0] = p.bounds[JOIN_ITEMS];
        for (int64_t i = 0; i < items; i++) {
            p.bounds[i + 1] = p.bounds[i] + chunks_of(&args->items[p.first + i]);
        }
        SBI_TRY(
            SBI_LAUNCH(job, "update_join", items, UPDATE_THREADS, &p, totals.memory, sums.memory));
    }
    const join_params all = {
        .first = args->norm->offset, .takes_root = 1, .bounds = {0, args->count}};
    return SBI_LAUNCH(job, "update_join", 1, UPDATE_THREADS, &all, args->norm->memory,
                      totals.memory);
}

static sb_status clip(sbi_job *job, const sbi_update_args *args) {
    const bool by_norm = args->kind == SBI_UPDATE_CLIP_NORM;
    const gradient_params p = {.by_norm = by_norm,
                               .limit = (float)args->limit,
                               .norm_offset = by_norm ? args->norm->offset : 0};
    return over_gradients(job, args, "update_clip", GROUP_ELEMENTS, p,
                          by_norm ? args->norm->memory : NULL);
}

sb_status sbi_gpu_update(sbi_job *job, const sbi_update_args *args) {
    if (args->kind != SBI_UPDATE_SGD && args->kind != SBI_UPDATE_ADAM) {
        return args->kind == SBI_UPDATE_NORM ? take_norm(job, args) : clip(job, args);
    }
    for (int64_t first = 0; first < args->count; first += STEP_ITEMS) {
        SBI_TRY(step_some(job, args, first));
    }
    return SB_OK;
}
