/* Attention's matrix products. One operand is broadcast from where it lies, and the other is a
 * panel of lanes. */
#include "cpu/kernels/attention.h"
#include "cpu/kernels/tile.h"

enum {
    PACE = 8 / PANELS /* the upcoming rows for each strip, so that a tile asks for all 64 */
};

typedef enum chaining {
    NEW_CHAIN,      /* c = chain */
    CONTINUE_CHAIN, /* the chain starts from c */
    ADD_CHAIN       /* c = c + chain */
} chaining;

/* c[rows][PANEL] from a[rows, depth] @ b[depth][PANEL]. */
typedef struct product {
    sbi_matrix a;
    const float *b;
    float *c;
    int64_t rows, depth;
    chaining chaining;
} product;

INLINE void run_tile(const product *p, int rows, const float *a, float *c) {
    const int64_t a_row = p->a.row, a_column = p->a.column;
    tile t;
    tile_zero(&t, rows, TILE_VECTORS);
    if (p->chaining == CONTINUE_CHAIN) {
        UNROLL
        for (int i = 0; i < rows; i++) {
            UNROLL
            for (int v = 0; v < TILE_VECTORS; v++) {
                t.chain[i][v] = vf_load(c + i * PANEL + v * LANES);
            }
        }
    }
    const float *b = p->b;
#pragma GCC unroll 4
    for (int64_t k = 0, depth = p->depth; k < depth; k++) {
        tile_step(&t, rows, TILE_VECTORS, LANES, a + k * a_column, a_row, b + k * PANEL);
    }
    if (p->chaining == ADD_CHAIN) {
        tile_finish(&t, rows, TILE_VECTORS, LANES, c, PANEL, true);
        return;
    }
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++) {
            vf_store(c + i * PANEL + v * LANES, t.chain[i][v]);
        }
    }
}

INLINE void prefetch_some(sbi_upcoming *upcoming) {
    for (int i = 0; i < upcoming->count; i++) {
        sbi_upcoming_rows *rows = &upcoming->each[i];
        if (rows->done >= rows->count) {
            continue;
        }
        for (int64_t start = 0; start < rows->width; start += 4 * LINE) {
            UNROLL
            for (int j = 0; j < 4 * PACE; j++) {
                prefetch_l2(rows->data, (rows->done + j / 4) * rows->stride + start + j % 4 * LINE);
            }
        }
        rows->done += PACE;
    }
}

/* Each height is a function, which runs the strips from row `first` to row `end`. */
typedef void strips_function(const product *p, int64_t first, int64_t end, sbi_upcoming *upcoming);

#define DEFINE_STRIPS(rows)                                                                        \
    static void strips_##rows(const product *p, int64_t first, int64_t end,                        \
                              sbi_upcoming *upcoming) {                                            \
        for (int64_t i = first; (rows) <= TILE_ROWS && i < end; i += (rows)) {                     \
            prefetch_some(upcoming);                                                               \
            run_tile(p, rows, p->a.data + i * p->a.row, p->c + i * PANEL);                         \
        }                                                                                          \
    }
#define LIST_STRIPS(rows) strips_##rows,
#define HEIGHTS(X) X(1) X(2) X(3) X(4) X(5) X(6)

HEIGHTS(DEFINE_STRIPS)

static strips_function *const strips[] = {HEIGHTS(LIST_STRIPS)};

/* The strips share the rows evenly, since a very low tile can't fill the pipeline. */
static void run_product(const product *p, sbi_upcoming *upcoming) {
    const int64_t count = sbi_ceil_div(p->rows, TILE_ROWS);
    int64_t height = TILE_ROWS;
    while (height > 1 && (height - 1) * count >= p->rows) {
        height--;
    }
    const int64_t split = (p->rows - (height - 1) * count) * height;
    strips[height - 1](p, 0, split, upcoming);
    if (height > 1 && split < p->rows) {
        strips[height - 2](p, split, p->rows, upcoming);
    }
}

void KERNEL(attention_multiply)(float *to, const sbi_sight *sight, sbi_matrix steps,
                                const float *lanes, int64_t depth, sbi_upcoming *upcoming) {
    for (int panel = 0; panel < PANELS; panel++) {
        const int first = first_step(sight->any[panel]), end = end_step(sight->any[panel]);
        for (int64_t k = 0; k == 0 || k < depth; k += SBI_DOT_BLOCK) {
            run_product(&(product){sbi_matrix_at(steps, first, k),
                                   lanes + (panel * depth + k) * PANEL,
                                   to + panel * PANEL_TILE + first * PANEL, end - first,
                                   sbi_min(SBI_DOT_BLOCK, depth - k), k ? ADD_CHAIN : NEW_CHAIN},
                        upcoming);
        }
    }
}

/* One panel's share of a call of `accumulate`. */
typedef struct terms {
    sbi_dots *dots;
    int panel;
    float *chains;
    const float *rows;
    int64_t pitch;
    sbi_upcoming *upcoming;
} terms;

static void add_steps(const terms *t, const float *weights, int first, int end) {
    bool *has_chains = &t->dots->has_chains[t->panel];
    if (first < end || !*has_chains) {
        const sbi_matrix columns = {(float *)t->rows + first * t->pitch, 1, t->pitch};
        run_product(&(product){columns, weights + first * PANEL, t->chains, t->dots->width,
                               end - first, *has_chains ? CONTINUE_CHAIN : NEW_CHAIN},
                    t->upcoming);
        *has_chains = true;
    }
}

/* Staged rows are padded with finite values to whole vectors. */
static bool is_finite(const terms *t, uint64_t steps) {
    vi largest = vi_splat(0);
    for (; steps; steps &= steps - 1) {
        const float *row = t->rows + first_step(steps) * t->pitch;
        for (int64_t c = 0; c < t->dots->width; c += LANES) {
            largest = vi_larger(largest, (vi)vf_abs(vf_load(row + c)));
        }
    }
    return vm_bits(vi_greater(largest, vi_splat(0x7f7fffff))) == 0;
}

static void add_step_where_seen(const terms *t, const sbi_sight *sight, const float *weights,
                                int step) {
    for (int lane = 0; lane < PANEL; lane += LANES) {
        const vm seen = sees(sight, t->panel * PANEL + lane, step);
        const vf weight = vf_load(weights + step * PANEL + lane);
        for (int64_t c = 0; c < t->dots->width; c++) {
            float *at = t->chains + c * PANEL + lane;
            const vf x = vf_splat(t->rows[step * t->pitch + c]), chain = vf_load(at);
            vf_store(at, vf_select(seen, vf_fma(x, weight, chain), chain));
        }
    }
}

/* A weight of +0 leaves a chain as it was, up to a zero's sign, unless its row is not finite. */
static void add_seen(const terms *t, const sbi_sight *sight, const float *weights) {
    const uint64_t any = sight->any[t->panel];
    if (!any) {
        return;
    }
    int first = first_step(any);
    const int end = end_step(any);
    uint64_t partial = ~sight->all[t->panel] & UINT64_MAX << first & UINT64_MAX >> (64 - end);
    for (partial = is_finite(t, partial) ? 0 : partial; partial; partial &= partial - 1) {
        const int step = first_step(partial);
        if (!is_finite(t, (uint64_t)1 << step)) {
            add_steps(t, weights, first, step);
            add_step_where_seen(t, sight, weights, step);
            first = step + 1;
        }
    }
    add_steps(t, weights, first, end);
}

/* Adds only some of the steps that each lane sees. */
static void add_part(const terms *t, const uint64_t seen[PANEL], const float *weights) {
    sbi_sight part;
    _Alignas(64) float kept[PANEL_TILE];
    set_panel(&part, t->panel, seen);
    const uint64_t any = part.any[t->panel];
    for (int step = first_step(any), end = end_step(any); step < end; step++) {
        UNROLL
        for (int lane = 0; lane < PANEL; lane += LANES) {
            const int at = step * PANEL + lane;
            vf_store(kept + at,
                     keep(sees(&part, t->panel * PANEL + lane, step), vf_load(weights + at)));
        }
    }
    add_seen(t, &part, kept);
}

/* total = total + chain, and a new chain, in the lanes whose counts have passed a block. */
static void end_blocks(const terms *t) {
    sbi_dots *dots = t->dots;
    float *totals = dots->totals + (t->chains - dots->chains);
    const bool has_totals = dots->has_totals[t->panel];
    for (int lane = 0; lane < PANEL; lane += LANES) {
        int32_t *counts = dots->counts + t->panel * PANEL + lane;
        const vm ends = vi_greater((vi)vu_load((uint32_t *)counts), vi_splat(SBI_DOT_BLOCK));
        for (int64_t at = lane; at < dots->width * PANEL; at += PANEL) {
            const vf chain = vf_load(t->chains + at);
            vf_store(totals + at,
                     (has_totals ? vf_load(totals + at) : vf_splat(0)) + keep(ends, chain));
            vf_store(t->chains + at, vf_select(ends, vf_splat(0), chain));
        }
        for (int i = 0; i < LANES; i++) {
            counts[i] -= counts[i] > SBI_DOT_BLOCK ? SBI_DOT_BLOCK : 0;
        }
    }
    dots->has_totals[t->panel] = true;
}

/* All but the last `count` steps of a set. */
static uint64_t without_last(uint64_t steps, int count) {
    const int most = __builtin_popcountll(steps) - count;
    int end = 0;
    for (int stride = 32; stride > 0; stride /= 2) {
        end += __builtin_popcountll(steps << (64 - end - stride)) <= most ? stride : 0;
    }
    return steps & ~(UINT64_MAX << end);
}

/* A tile holds at most one block edge of each lane, so two products cover it: the steps before the
 * edges, and those after. A lane without an edge joins the side where its neighbours mostly are. */
static void add_across_edges(const terms *t, const sbi_sight *sight, const float *weights) {
    uint64_t early[PANEL], late[PANEL], any_early = 0;
    for (int i = 0; i < PANEL; i++) {
        const uint64_t seen = seen_by(sight, t->panel * PANEL + i);
        const int count = t->dots->counts[t->panel * PANEL + i];
        early[i] = count > SBI_DOT_BLOCK       ? without_last(seen, count - SBI_DOT_BLOCK)
                   : count > SBI_DOT_BLOCK / 2 ? seen
                                               : 0;
        late[i] = seen & ~early[i];
        any_early |= early[i];
    }
    if (any_early) {
        add_part(t, early, weights);
        end_blocks(t);
        add_part(t, late, weights);
    } else {
        end_blocks(t);
        add_seen(t, sight, weights);
    }
}

void KERNEL(attention_accumulate)(sbi_dots *dots, const sbi_sight *sight, const float *weights,
                                  const float *rows, int64_t pitch, sbi_upcoming *upcoming) {
    for (int panel = 0; panel < PANELS; panel++) {
        const terms t = {dots, panel, dots->chains + panel * dots->width * PANEL,
                         rows, pitch, upcoming};
        bool has_edge = false;
        for (int lane = panel * PANEL; lane < (panel + 1) * PANEL; lane++) {
            dots->counts[lane] += __builtin_popcountll(seen_by(sight, lane));
            has_edge |= dots->counts[lane] > SBI_DOT_BLOCK;
        }
        (has_edge ? add_across_edges : add_seen)(&t, sight, weights + panel * PANEL_TILE);
    }
}
