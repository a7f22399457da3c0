/* One thread's share of a packed product. Panels are finished in groups that are wide enough to
 * repay the steps' calls: one panel, unless the rows are few. */
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "cpu/packed_steps.h"

enum {
    WIDEN_ROWS = 36 /* from here on, a 16-bit block is widened once, and not in every tile */
};

typedef struct worker {
    const sbi_packed_plan *plan;
    const sbi_packed_task *task;
    const char *panels; /* from the task's first */
    sb_dtype dtype;
    int64_t row_bytes; /* of a panel */
    float *steps, *widened, *chains, *totals;
} worker;

static sbi_matrix part_of(const worker *w, sbi_matrix x, int64_t panel) {
    const int64_t column = w->task->column + panel * w->plan->kernels->panel;
    return x.data ? sbi_matrix_at(x, w->task->row, column) : x;
}

static void list_bands(sbi_panel_block *block, const sbi_packed_task *t, int64_t k) {
    const int64_t *first = t->first_runs + k / SBI_DOT_BLOCK * SBI_BANDS;
    block->band_count = 0;
    for (int i = 0; i < SBI_BANDS; i++) {
        if (t->band_rows[i] > 0) {
            block->bands[block->band_count++] =
                (sbi_band){t->band_rows[i], t->runs + first[i], t->runs + first[i + 1]};
        }
    }
}

/* The blocks of one panel from k = start to end. */
static void run_panel(const worker *w, int64_t panel, int64_t start, int64_t end, float *totals,
                      int64_t pitch) {
    const sbi_packed_plan *p = w->plan;
    const sbi_packed_task *t = w->task;
    const struct sbi_packed_kernels *kernels = p->kernels->packed;
    const bool integers = p->args->integers, widens = w->dtype != SB_FLOAT32 && t->m >= WIDEN_ROWS;
    sbi_run whole;
    sbi_panel_block block;
    block.a = t->a;
    block.rows = t->rows;
    block.band_count = 1;
    block.bands[0] = (sbi_band){t->m, &whole, &whole + 1};
    block.dtype = widens ? SB_FLOAT32 : w->dtype;
    block.totals = integers ? w->chains : totals;
    block.pitch = integers ? p->kernels->panel : pitch;
    block.wanted[0].data = block.wanted[1].data = NULL;
    for (int64_t k = start; k < end; k += SBI_DOT_BLOCK) {
        const char *b = w->panels + (panel * p->k + k) * w->row_bytes;
        const int64_t depth = sbi_min(SBI_DOT_BLOCK, end - k);
        whole = (sbi_run){k, depth, 0};
        if (t->runs) {
            list_bands(&block, t, k);
        }
        block.b = widens ? (const void *)w->widened : b;
        block.first = k == 0 || integers;
        /* The next block is in the next panel, past the steps that another stretch takes. */
        const int64_t skipped = k + depth == end ? p->k - (end - start) : 0;
        const int64_t ahead = skipped > 0 ? depth + skipped : SBI_DOT_BLOCK;
        block.next = (uintptr_t)b + (uintptr_t)(ahead * w->row_bytes);
        block.next_bytes = (skipped > 0 ? SBI_DOT_BLOCK : depth) * w->row_bytes;
        if (k + depth == p->k) {
            block.wanted[0] = part_of(w, sbi_matrix_of(p->args->c), panel);
            block.wanted[1] = part_of(w, p->addend, panel);
        }
        if (widens) {
            kernels->widen(w->widened, b, w->dtype, depth);
        }
        kernels->tiles(&block);
        if (integers) {
            kernels->add_integers(totals, pitch, w->chains, t->m, k == 0);
        }
    }
}

static void finish(const worker *w, float *totals, int64_t column, int64_t width) {
    const sbi_packed_task *t = w->task;
    sbi_steps_finish(w->plan, w->steps, totals,
                     (sbi_block){t->row, t->column + column, t->m, sbi_min(width, t->n - column)});
}

static sb_status run_tiles(const worker *w, int64_t group) {
    const sbi_packed_plan *p = w->plan;
    const sbi_packed_task *t = w->task;
    const int64_t width = p->kernels->panel, padded = sbi_round_up(t->n, width);
    for (int64_t start = 0; start == 0 || start < p->k; start += t->depth) {
        const int64_t end = sbi_min(start + t->depth, p->k);
        for (int64_t column = 0; column < padded; column += group) {
            const int64_t pitch = sbi_min(group, padded - column);
            float *totals = w->totals + (t->depth < p->k ? column * t->m : 0);
            SBI_TRY(sbi_exec_check(p->exec));
            if (p->k == 0) {
                memset(totals, 0, (size_t)(t->m * pitch) * sizeof *totals);
            }
            for (int64_t j = 0; j < pitch; j += width) {
                run_panel(w, (column + j) / width, start, end, totals + j, pitch);
            }
            if (end == p->k) {
                finish(w, totals, column, pitch);
            }
        }
    }
    return SB_OK;
}

static sb_status run_row(const worker *w) {
    const sbi_packed_plan *p = w->plan;
    const sbi_packed_task *t = w->task;
    p->kernels->packed->row(w->totals, t->a + t->rows[0].offset, w->panels, w->dtype, p->k,
                            sbi_ceil_div(t->n, p->kernels->panel));
    for (int64_t column = 0; column < t->n; column += SBI_STEP_PIECE) {
        finish(w, w->totals + column, column, SBI_STEP_PIECE);
    }
    return sbi_exec_check(p->exec);
}

sb_status sbi_packed_run(const sbi_packed_plan *p, const sbi_packed_task *t) {
    const sbi_view *panels = p->args->panels;
    const int64_t width = p->kernels->panel, size = panels->dtype == SB_FLOAT32 ? 4 : 2;
    const int64_t padded = sbi_round_up(t->n, width);
    const bool one_row = p->args->m == 1 && !t->runs && !p->args->integers && p->k > 0;
    const int64_t group = one_row ? padded : sbi_max(1, SBI_STEP_PIECE / t->m / width) * width;
    const int64_t totals = t->m * (t->depth < p->k ? padded : group);
    const int64_t floats = SBI_STEP_FLOATS + (SBI_DOT_BLOCK + t->m) * width + totals;
    worker w = {p,
                t,
                (char *)sbi_view_address(panels) + t->column * p->k * size,
                panels->dtype,
                width * size,
                sbi_scratch(SBI_SCRATCH_TASK, (size_t)floats * sizeof(float))};
    if (!w.steps) {
        return SB_ERROR_MEMORY;
    }
    w.widened = w.steps + SBI_STEP_FLOATS;
    w.chains = w.widened + SBI_DOT_BLOCK * width;
    w.totals = w.chains + t->m * width;
    sbi_steps_begin(p, w.steps, totals);
    return one_row ? run_row(&w) : run_tiles(&w, group);
}
