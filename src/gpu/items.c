/* A merge sort. Groups sort tiles into runs, which are then merged in pairs. No run keeps more than
 * its first k items, so a small k leaves little to do after the first pass. */
#include "gpu/items.h"

#include "gpu/kernels/sort_params.h"
#include "gpu/primitives.h"

/* Runs this short are better sorted again, many to a tile, than merged. */
enum {
    SHORT_RUN = SORT_TILE / 8
};

static sb_status allocate(sbi_job *job, sbi_view *items, int64_t count) {
    return sbi_job_temporary(job, items, SB_UINT64, 1, &count);
}

/* Fills in the sizes that follow from the rows, n and k, and returns the number of groups. */
static int64_t plan_tiles(sort_tiles_params *p, int64_t k) {
    for (p->span = SORT_EACH; p->span < sbi_min(p->n, SORT_TILE);) {
        p->span *= 2;
    }
    p->runs = sbi_ceil_div(p->n, SORT_TILE);
    p->kept = sbi_min(k, SORT_TILE);
    return sbi_ceil_div(p->rows * p->runs, SORT_TILE / p->span);
}

static sort_merge_params plan_merge(int64_t runs, int64_t size, int64_t k) {
    const int64_t kept = sbi_min(k, 2 * size);
    return (sort_merge_params){runs, size, sbi_ceil_div(runs, 2), kept,
                               sbi_ceil_div(kept, SORT_TILE)};
}

/* The most items that a row has at any stage, with its padding. */
static int64_t row_room(int64_t runs, int64_t size, int64_t k) {
    int64_t room = runs * size;
    for (sort_merge_params p = plan_merge(runs, size, k); p.runs > 1;
         p = plan_merge(p.pairs, p.kept, k)) {
        room = sbi_max(room, p.pairs * p.kept);
    }
    return room;
}

static void exchange(sbi_view *a, sbi_view *b) {
    const sbi_view first = *a;
    *a = *b;
    *b = first;
}

sb_status sbi_gpu_sort_items(sbi_job *job, sbi_view *items, const sbi_view *x, int64_t k,
                             sbi_item_keys keys) {
    sbi_view dense, spare = {0};
    SBI_TRY(sbi_gpu_dense(job, &dense, x, x->dtype));
    const int64_t n = x->shape[x->ndim - 1], rows = sbi_view_count(x) / n;
    sort_tiles_params p = {.rows = rows,
                           .n = n,
                           .offset = dense.offset,
                           .dtype = x->dtype,
                           .source = keys.by_low ? SORT_HIGH_HALVES : SORT_ELEMENTS,
                           .flip = keys.descending ? UINT32_MAX : 0};
    int64_t groups = plan_tiles(&p, k);
    const int64_t room = rows * row_room(p.runs, p.kept, k);
    SBI_TRY(allocate(job, items, room));
    if (p.runs > 1) {
        SBI_TRY(allocate(job, &spare, room));
    }
    SBI_TRY(SBI_LAUNCH(job, "sort_tiles", groups, SORT_THREADS, &p, items->memory, dense.memory,
                       keys.by_low ? keys.by_low->memory : NULL));
    while (p.runs > 1 && k <= SHORT_RUN) {
        p = (sort_tiles_params){.rows = rows, .n = p.runs * k, .source = SORT_ITEMS};
        groups = plan_tiles(&p, k);
        exchange(items, &spare);
        SBI_TRY(SBI_LAUNCH(job, "sort_tiles", groups, SORT_THREADS, &p, items->memory, NULL,
                           spare.memory));
    }
    for (sort_merge_params m = plan_merge(p.runs, p.kept, k); m.runs > 1;
         m = plan_merge(m.pairs, m.kept, k)) {
        exchange(items, &spare);
        SBI_TRY(SBI_LAUNCH(job, "sort_merge", rows * m.pairs * m.tiles, SORT_THREADS, &m,
                           items->memory, spare.memory));
    }
    return SB_OK;
}
