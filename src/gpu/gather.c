/* The gather primitive. */
#include "base/args/gather.h"

#include "base/refusals.h"
#include "gpu/items.h"
#include "gpu/kernels/gather_params.h"
#include "gpu/primitives.h"

enum {
    CHECK_PIECE = 1 << 30, /* so that a position in it fits an atomic's 32 bits */
    SHORT_LINE = 64,
    MANY_LINES = 1 << 15 /* enough to fill a device with a thread for each */
};

static int64_t groups_for(int64_t count) {
    return sbi_ceil_div(count, GATHER_THREADS * GATHER_EACH);
}

static sb_status check(sbi_job *job, const sbi_gather_args *args) {
    const sbi_view *index = &args->index;
    const sbi_index_range *range = args->range;
    gather_check_params p = {
        .limit = range->limit,
        .wrap = range->wraps && sbi_dtype_is_signed(index->dtype) ? range->limit : 0,
        .copy_offset = args->picked.offset};
    sbi_gpu_layout(&p.shape, &p.index, &index, 1, 0, index->ndim);
    sbi_view note;
    uint32_t first_bad = UINT32_MAX;
    SBI_TRY(sbi_job_temporary(job, &note, SB_UINT32, 0, NULL));
    SBI_TRY(sbi_gpu_write(job, &note, &first_bad));
    for (; p.first < p.shape.count; p.first += p.count) {
        p.count = sbi_min(CHECK_PIECE, p.shape.count - p.first);
        SBI_TRY(SBI_LAUNCH(job, "gather_check", groups_for(p.count), GATHER_THREADS, &p,
                           args->picked.memory, index->memory, note.memory));
        SBI_TRY(sbi_gpu_read(job, &note, 0, 1, &first_bad));
        if (first_bad != UINT32_MAX) {
            int64_t bad;
            SBI_TRY(sbi_gpu_read(job, &args->picked, p.first + first_bad, 1, &bad));
            return sbi_refuse_index(range, bad, index->dtype);
        }
    }
    return SB_OK;
}

/* Of the first `axes` axes. */
static gather_params lay_out(const sbi_gather_args *args, int axes) {
    const sbi_view *views[GATHER_VIEWS] = {&args->picked, &args->index, &args->table};
    gather_params p = {.table_step = args->step, .how = args->how};
    sbi_gpu_layout(&p.shape, p.views, views, GATHER_VIEWS, 0, axes);
    return p;
}

static sb_status pick(sbi_job *job, const sbi_gather_args *args) {
    const gather_params p = lay_out(args, args->picked.ndim);
    return SBI_LAUNCH(job, "gather_pick", groups_for(p.shape.count), GATHER_THREADS, &p,
                      args->picked.memory, args->index.memory, args->table.memory);
}

/* Few long lines are sorted by index, so that every element of the table can have a thread. */
static sb_status add(sbi_job *job, sbi_gather_args args) {
    const int last = args.picked.ndim - 1;
    for (int axis = args.axis; axis < last; axis++) {
        sbi_view_swap_axes(&args.picked, axis, axis + 1);
        sbi_view_swap_axes(&args.index, axis, axis + 1);
        sbi_view_swap_axes(&args.table, axis, axis + 1);
    }
    gather_params p = lay_out(&args, last);
    p.n = args.picked.shape[last];
    p.picked_step = args.picked.strides[last];
    p.index_step = args.index.strides[last];
    if (p.n <= SHORT_LINE || p.n > SBI_MOST_ITEMS || p.shape.count >= MANY_LINES) {
        return SBI_LAUNCH(job, "gather_add_lines", sbi_ceil_div(p.shape.count, GATHER_THREADS),
                          GATHER_THREADS, &p, args.picked.memory, args.index.memory,
                          args.table.memory);
    }
    sbi_view items;
    SBI_TRY(sbi_gpu_sort_items(job, &items, &args.index, p.n, (sbi_item_keys){0}));
    return SBI_LAUNCH(job, "gather_add_runs", sbi_ceil_div(p.shape.count * p.n, GATHER_THREADS),
                      GATHER_THREADS, &p, args.picked.memory, args.index.memory, args.table.memory,
                      items.memory);
}

sb_status sbi_gpu_gather(sbi_job *job, const sbi_gather_args *args) {
    switch (args->op) {
    case SBI_GATHER_CHECK: return check(job, args);
    case SBI_GATHER_PICK: return pick(job, args);
    default: return add(job, *args);
    }
}
