/* The weight gradient. x is staged in planes, so that a strip of rows, which are the taps of a
 * channel or two, reads few cache lines. y's gradient is packed into panels, a block at a time. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/conv_stage.h"
#include "cpu/grid.h"
#include "cpu/space.h"

enum {
    STAGE_FLOATS = 16 << 10,  /* of a task that stages */
    FEW_OUTPUTS = 8 << 10,    /* for each thread; under this, threads share out the blocks of k */
    WAITING_FLOATS = 2 << 20, /* the chains that may wait to be added, unless threads need more */
    ADD_FLOATS = 1 << 10      /* of a task that adds them */
};

typedef struct plan {
    const sbi_conv *conv;
    int threads;
    int64_t depth, blocks;
    sbi_stage stage;
    float *staged;        /* [slab][sample]; NULL if x is read where it lies */
    int64_t slabs;        /* one for each unit, or for each panel if lanewise */
    int64_t channel_step; /* of a task that stages */
    int64_t *rows;
    sbi_grid grid; /* of a unit's (channel, tap) by its columns */
    int64_t totals_panel, totals_floats, packed_floats;

    /* Where k is shared out: [part][the totals, then the chains of `room` blocks]. */
    float *waiting;
    int64_t room, first, round; /* the present round has `round` blocks from `first` */
} plan;

static sb_status stage_channels(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_conv *c = p->conv;
    const int64_t pieces = sbi_ceil_div(c->channels, p->channel_step);
    const int64_t image = index / pieces, slab = image / c->samples;
    const int64_t channel = index % pieces * p->channel_step;
    sbi_stage_fill(c, &p->stage, p->staged + image * p->stage.sample + channel * p->stage.channel,
                   (sbi_stage_part){.unit = c->lanewise ? 0 : slab,
                                    .column = c->lanewise ? slab * c->kernels->panel : 0,
                                    .sample = image % c->samples,
                                    .samples = 1,
                                    .channel = channel,
                                    .channels = sbi_min(p->channel_step, c->channels - channel)});
    return sbi_exec_check(c->exec);
}

static bool is_read_in_place(const sbi_conv *c) {
    for (int i = 0; i < 2; i++) {
        const sbi_conv_axis *a = &c->axes[i];
        if (a->origin < 0 || (a->count - 1) * a->stride + (a->taps - 1) * a->dilation >= a->size) {
            return false;
        }
    }
    return !c->lanewise && c->samples > 0 && sbi_abs(c->x.step[c->axes[1].size > 1]) <= 2;
}

static sb_status stage_input(plan *p) {
    const sbi_conv *c = p->conv;
    if (is_read_in_place(c)) {
        p->stage = sbi_stage_in_place(c);
        return SB_OK;
    }
    p->stage = sbi_stage_plan(c, c->axes[0].count, c->axes[1].count, true);
    p->slabs = c->lanewise ? sbi_ceil_div(c->columns, c->kernels->panel) : c->units;
    p->channel_step = sbi_round_up(sbi_ceil_div(STAGE_FLOATS, p->stage.channel), 16);
    const int64_t images = p->slabs * c->samples;
    p->staged = sbi_alloc((uint64_t)sbi_times(images, p->stage.sample) * sizeof(float));
    if (!p->staged) {
        return SB_ERROR_MEMORY;
    }
    return sbi_parallel_for(p->threads, images * sbi_ceil_div(c->channels, p->channel_step),
                            stage_channels, p);
}

/* One part of the output. */
typedef struct part {
    int64_t unit;
    sbi_block block;
} part;

static int64_t count_parts(const plan *p) {
    return p->conv->units * sbi_grid_blocks(&p->grid);
}

static part find_part(const plan *p, int64_t index) {
    const int64_t blocks = sbi_grid_blocks(&p->grid);
    return (part){index / blocks, sbi_grid_block(&p->grid, index % blocks)};
}

/* Pixels [k, k + count) of y's gradient, in up to a panel of columns. */
static void pack_panel(const sbi_conv *c, float *to, float *from, int64_t columns, int64_t k,
                       int64_t count) {
    const sbi_conv_operand *y = &c->y;
    const int64_t width = c->kernels->panel, pixels = sbi_conv_pixels(c), row = c->axes[1].count;
    const int64_t line = sbi_conv_is_flat(y, c->axes[0].count, row) ? pixels : row;
    if (columns < width) {
        memset(to, 0, (size_t)(count * width) * sizeof *to);
    }
    for (int64_t n; count > 0; k += n, count -= n, to += n * width) {
        const int64_t pixel = k % pixels;
        float *start =
            from + k / pixels * y->sample + pixel / row * y->step[0] + pixel % row * y->step[1];
        n = sbi_min(count, line - pixel % line);
        sbi_move_in(c->kernels,
                    (sbi_box){to,
                              start,
                              {{columns, 1, y->column}, {n, width, y->step[row > 1]}, {1}, {1}}});
    }
}

/* Adds a block's chains to the totals, or to +0 if `first`. */
static sb_status run_block(const plan *p, part at, int64_t number, float *packed, float *totals,
                           bool first) {
    const sbi_conv *c = p->conv;
    const sbi_stage *s = &p->stage;
    const int64_t width = c->kernels->panel, k = number * SBI_DOT_BLOCK;
    const int64_t slab = c->lanewise ? at.block.column / width : at.unit;
    const float *x =
        p->staged ? p->staged + slab * c->samples * s->sample : sbi_conv_at(&c->x, at.unit, 0);
    int64_t steps[SBI_DOT_BLOCK];
    const sbi_conv_block block = {.m = at.block.m,
                                  .n = at.block.n,
                                  .k = sbi_min(SBI_DOT_BLOCK, p->depth - k),
                                  .a = x + s->first,
                                  .b = packed,
                                  .rows = p->rows + at.block.row,
                                  .steps = steps,
                                  .totals = totals,
                                  .b_panel = (SBI_DOT_BLOCK + 1) * width,
                                  .totals_panel = p->totals_panel,
                                  .first = first,
                                  .last = number + 1 == p->blocks,
                                  .lanewise = c->lanewise};
    const sbi_counters pixels = {{c->samples, c->axes[0].count, c->axes[1].count},
                                 {s->sample, s->axes[0].result, s->axes[1].result}};
    sbi_count_offsets(steps, pixels, k, block.k);
    for (int64_t j = 0; j < block.n; j += width) {
        pack_panel(c, packed + j / width * block.b_panel,
                   sbi_conv_at(&c->y, at.unit, at.block.column + j), sbi_min(width, block.n - j), k,
                   block.k);
    }
    c->kernels->conv->tiles(&block);
    return sbi_exec_check(c->exec);
}

static void deliver(const plan *p, part at, float *totals) {
    const sbi_conv *c = p->conv;
    const sbi_conv_operand *w = &c->weight;
    const int64_t width = c->kernels->panel, taps = sbi_conv_taps(c);
    for (int64_t j = 0; j < at.block.n; j += width) {
        float *corner =
            sbi_conv_at(w, at.unit, at.block.column + j) + at.block.row / taps * w->channel;
        sbi_move_out(c->kernels, (sbi_box){totals + j / width * p->totals_panel,
                                           corner,
                                           {{sbi_min(width, at.block.n - j), 1, w->column},
                                            {at.block.m / taps, taps * width, w->channel},
                                            {c->axes[0].taps, c->axes[1].taps * width, w->step[0]},
                                            {c->axes[1].taps, width, w->step[1]}}});
    }
}

static sb_status run_part(const void *argument, int64_t index) {
    const plan *p = argument;
    const part at = find_part(p, index);
    sbi_space space = {0};
    SBI_TRY(sbi_space_open_floats(&space, 1, p->packed_floats + p->totals_floats));
    float *packed = (float *)space.memory, *totals = packed + p->packed_floats;
    if (p->blocks == 0) {
        memset(totals, 0, (size_t)p->totals_floats * sizeof *totals);
    }
    sb_status status = SB_OK;
    for (int64_t block = 0; block < p->blocks && status == SB_OK; block++) {
        status = run_block(p, at, block, packed, totals, block == 0);
    }
    if (status == SB_OK) {
        deliver(p, at, totals);
    }
    return sbi_space_close(&space, status);
}

static float *waiting_totals(const plan *p, int64_t part_index) {
    return p->waiting + part_index * (p->room + 1) * p->totals_floats;
}

static sb_status run_chains(const void *argument, int64_t index) {
    const plan *p = argument;
    const int64_t block = index % p->round;
    float *packed = sbi_scratch(SBI_SCRATCH_TASK, (size_t)p->packed_floats * sizeof(float));
    float *chains = waiting_totals(p, index / p->round) + (block + 1) * p->totals_floats;
    return packed ? run_block(p, find_part(p, index / p->round), p->first + block, packed, chains,
                              true)
                  : SB_ERROR_MEMORY;
}

static sb_status add_chains(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_kernels *kernels = p->conv->kernels;
    const int64_t pieces = sbi_ceil_div(p->totals_floats, ADD_FLOATS);
    const int64_t start = index % pieces * ADD_FLOATS;
    const int64_t n = sbi_min(ADD_FLOATS, p->totals_floats - start);
    float *totals = waiting_totals(p, index / pieces) + start;
    if (p->first == 0) {
        memset(totals, 0, (size_t)n * sizeof *totals);
    }
    kernels->add_chains(totals, totals + p->totals_floats, p->totals_floats, p->round, n);
    return SB_OK;
}

static sb_status deliver_waiting(const void *argument, int64_t index) {
    const plan *p = argument;
    const sbi_matrix totals = {waiting_totals(p, index), p->totals_floats, 1};
    p->conv->kernels->scale(totals, totals, 1, p->totals_floats, 1, 0); /* for canonical NaNs */
    deliver(p, find_part(p, index), totals.data);
    return SB_OK;
}

/* Threads run the chains of different blocks, which are then added in order. */
static sb_status run_rounds(plan *p) {
    const int64_t parts = count_parts(p), floats = sbi_times(parts, p->totals_floats);
    const int64_t busy = sbi_ceil_div(p->threads, parts); /* the blocks that occupy every thread */
    p->room = sbi_min(p->blocks, sbi_round_up(sbi_max(1, WAITING_FLOATS / floats), busy));
    p->waiting = sbi_alloc((uint64_t)sbi_times(floats, p->room + 1) * sizeof(float));
    if (!p->waiting) {
        return SB_ERROR_MEMORY;
    }
    for (; p->first < p->blocks; p->first += p->round) {
        p->round = sbi_min(p->room, p->blocks - p->first);
        SBI_TRY(sbi_parallel_for(p->threads, parts * p->round, run_chains, p));
        SBI_TRY(sbi_parallel_for(p->threads, parts * sbi_ceil_div(p->totals_floats, ADD_FLOATS),
                                 add_chains, p));
    }
    return sbi_parallel_for(p->threads, parts, deliver_waiting, p);
}

/* A part has whole channels. Its totals take up to half of L2, and its panels a quarter. */
static void cut_parts(plan *p, int64_t batches) {
    const sbi_conv *c = p->conv;
    const int64_t l2 = sbi_cache_floats();
    const int64_t width = c->kernels->panel, taps = sbi_conv_taps(c);
    const int64_t most = c->lanewise ? 1 : sbi_max(1, l2 / 4 / SBI_DOT_BLOCK / width);
    const int64_t panels = sbi_min(most, sbi_ceil_div(c->columns, width));
    const int64_t unit = taps * (taps == 1 ? c->kernels->tile_rows : 2);
    p->grid.rows =
        (sbi_grid_axis){c->channels * taps, unit, sbi_round_up(l2 / 2 / (panels * width), unit)};
    p->grid.columns = (sbi_grid_axis){c->columns, width, panels * width};
    sbi_grid_plan(&p->grid, batches, p->threads);
    const sbi_block largest = sbi_grid_block(&p->grid, 0);
    p->totals_panel = (largest.m + c->kernels->tile_rows) * width;
    p->totals_floats = sbi_ceil_div(largest.n, width) * p->totals_panel;
    p->packed_floats = sbi_ceil_div(largest.n, width) * (SBI_DOT_BLOCK + 1) * width;
}

static sb_status run(plan *p) {
    const sbi_conv *c = p->conv;
    const int64_t rows = c->channels * sbi_conv_taps(c);
    SBI_TRY(stage_input(p));
    p->rows = sbi_alloc((uint64_t)rows * sizeof *p->rows);
    if (!p->rows) {
        return SB_ERROR_MEMORY;
    }
    const sbi_counters taps = {{c->channels, c->axes[0].taps, c->axes[1].taps},
                               {p->stage.channel, p->stage.axes[0].tap, p->stage.axes[1].tap}};
    sbi_count_offsets(p->rows, taps, 0, rows);
    const bool shares_depth =
        p->threads > 1 && p->blocks > 3 && c->units * rows * c->columns / p->threads < FEW_OUTPUTS;
    cut_parts(p, c->units * (shares_depth ? p->blocks : 1));
    return shares_depth ? run_rounds(p) : sbi_parallel_for(p->threads, count_parts(p), run_part, p);
}

sb_status sbi_conv_weight_gradient(const sbi_conv *c) {
    plan p = {.conv = c, .threads = sbi_conv_threads(c), .depth = c->samples * sbi_conv_pixels(c)};
    p.blocks = sbi_ceil_div(p.depth, SBI_DOT_BLOCK);
    const sb_status status = run(&p);
    sbi_free(p.staged);
    sbi_free(p.rows);
    sbi_free(p.waiting);
    return status;
}
