/* The skeleton of every scan. A block's terms are formed row by row, as its memory lies, into L1.
 * Then the recurrence runs with an environment in each lane; if the rows were environments, only
 * the terms and the results are transposed.
 *
 * A vector's flags are bits of a word, at flags[column / LANES][row]: `cut` low and `stop` high,
 * and `skip` in a second array. Loaded by rows, those words are transposed for free.
 *
 * `whole` is a constant: every lane is live and no step is masked. */
#include "cpu/kernels/recurrences.h"

enum {
    STOP_SHIFT = 16,
    SKIP_WORDS = SBI_SCAN_BLOCK / 2
};

typedef struct layout {
    int64_t term_row, flag_row;
} layout;

INLINE layout find_layout(const sbi_scan_block *b) {
    return (layout){sbi_round_up(b->columns, LANES), b->rows};
}

static void prefetch_row(const sbi_scan_block *b, int row) {
    for (int i = 0; i < b->ahead_count && row < b->ahead_rows; i++) {
        const char *line = b->ahead[i].data + row * b->ahead[i].stride;
        for (int64_t at = 0; at < b->ahead[i].bytes; at += 64) {
            __builtin_prefetch(line + at, 0, 2);
        }
    }
}

/* Which lanes are set. Leaves bits in `bad` unless each is 0 or 1. */
INLINE vm read_flag(vf flag, vu *bad) {
    const vm set = vf_differs(flag, vf_splat(0));
    *bad |= vf_to_bits(
        vf_select(set, vf_from_bits(vf_to_bits(flag) ^ vf_to_bits(vf_splat(1))), vf_splat(0)));
    return set;
}

/* Anything but a whole number in [0, count) gives a lane that is not +0. */
INLINE vf action_error(vf action, float count) {
    const vf nearest = (action + vf_splat(0x1p23f)) - vf_splat(0x1p23f);
    const vm bad = vf_differs(action, nearest) | vf_greater(vf_splat(0), action) |
                   ~vf_greater(vf_splat(count), action);
    return vf_select(bad, vf_splat(1), vf_splat(0));
}

INLINE void form_vector(const sbi_scan_block *b, sbi_scan_kind kind, bool whole, const constants *c,
                        const float *const row[], int j, float *to, uint32_t *flags, vu *bad) {
    const int lanes = whole ? LANES : (int)sbi_min(LANES, b->columns - j);
#define LOAD(role) vf_load_n(row[SBI_ROLE_##role] + j, lanes)
    vf terminated = LOAD(TERMINATED), truncated = LOAD(TRUNCATED);
    vf error = sbi_scan_is_retrace(kind) ? action_error(LOAD(ACTIONS), b->actions) : vf_splat(0);
    if (!whole && b->masked) {
        const vm visible = read_flag(LOAD(MASK), bad);
        terminated = vf_select(visible, terminated, vf_splat(0));
        truncated = vf_select(visible, truncated, vf_splat(0));
        error = vf_select(visible, error, vf_splat(0));
        flags[SKIP_WORDS] = vm_bits(~visible);
    } else if (!whole) {
        flags[SKIP_WORDS] = 0;
    }
    *bad |= vf_to_bits(error);
    inputs in = {LOAD(REWARDS),
                 LOAD(VALUES),
                 LOAD(NEXT_VALUES),
                 LOAD(BOOTSTRAP),
                 LOAD(TARGET),
                 LOAD(BEHAVIOR),
                 .last = vf_differs(LOAD(LAST), vf_splat(0))};
#undef LOAD
    in.terminated = read_flag(terminated, bad);
    in.truncated = sbi_scan_is_seeded(kind) ? in.last : read_flag(truncated, bad);
    const terms t = find_terms(kind, c, &in);
    UNROLL
    for (int i = 0; i < term_count(kind); i++) {
        vf_store(to + i * SBI_SCAN_BLOCK, t.x[i]);
    }
    *flags = vm_bits(t.cut) | (kind == SBI_SCAN_RETRACE ? vm_bits(t.stop) << STOP_SHIFT : 0);
}

INLINE bool form_terms(const sbi_scan_block *b, sbi_scan_kind kind, const constants *c) {
    const layout at = find_layout(b);
    const int columns = b->columns, whole_columns = b->masked ? 0 : columns / LANES * LANES;
    vu bad = vu_splat(0);
    for (int i = 0; i < b->rows; i++) {
        prefetch_row(b, i);
        const float *row[SBI_ROLE_LAST + 1];
        UNROLL
        for (int role = 0; role <= SBI_ROLE_LAST; role++) {
            row[role] = b->in[role].data + i * b->in[role].stride;
        }
        float *to = b->terms + i * at.term_row;
        uint32_t *flags = b->flags + i;
        int j = 0;
        for (; j < whole_columns; j += LANES, flags += at.flag_row) {
            form_vector(b, kind, true, c, row, j, to + j, flags, &bad);
        }
        for (; j < columns; j += LANES, flags += at.flag_row) {
            form_vector(b, kind, false, c, row, j, to + j, flags, &bad);
        }
    }
    uint32_t any = 0;
    for (int lane = 0; lane < LANES; lane++) {
        any |= bad[lane];
    }
    return any == 0;
}

/* One step. `words` and `skips` hold its flags at `bit`. */
INLINE void run_step(const sbi_scan_block *b, sbi_scan_kind kind, bool whole, const constants *c,
                     terms *t, vu words, vu skips, vu bit, carry *s, float *state, vf out[2]) {
    const vm skip = vu_test(skips, bit);
    const carry before = *s;
    t->cut = vu_test(words, bit);
    t->stop = vu_test(words, bit << STOP_SHIFT);
    if (kind == SBI_SCAN_N_STEP) {
        out[0] = advance_window(c, t, skip, state, b->slots);
    } else {
        advance(kind, c, t, s, out);
    }
    if (!whole) {
        *s = (carry){vf_select(skip, before.y, s->y), vf_select(skip, before.value, s->value),
                     vf_select(skip, before.target, s->target)};
    }
    UNROLL
    for (int i = 0; i < sbi_scan_outputs(kind); i++) {
        out[i] = vf_canonical(whole ? out[i] : vf_select(skip, vf_splat(0), out[i]));
    }
}

INLINE carry load_carry(sbi_scan_kind kind, const float *state) {
    if (kind == SBI_SCAN_N_STEP) {
        return (carry){vf_splat(0), vf_splat(0), vf_splat(0)};
    }
    return (carry){vf_load(state), vf_load(state + LANES), vf_load(state + 2 * LANES)};
}

INLINE void store_carry(sbi_scan_kind kind, float *state, const carry *s) {
    if (kind != SBI_SCAN_N_STEP) {
        vf_store(state, s->y);
        vf_store(state + LANES, s->value);
        vf_store(state + 2 * LANES, s->target);
    }
}

/* Time-major: all the block's steps for the environments from column j. */
INLINE void run_column(const sbi_scan_block *b, sbi_scan_kind kind, bool whole, const constants *c,
                       int j) {
    static const uint32_t lane_bits[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                           256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    const layout at = find_layout(b);
    const int lanes = whole ? LANES : (int)sbi_min(LANES, b->columns - j), rows = b->rows;
    const uint32_t *flags = b->flags + j / LANES * at.flag_row;
    const float *from = b->terms + j;
    const sbi_rows to[2] = {b->out[0], b->out[1]};
    float *state = b->state + j * b->slots;
    carry s = load_carry(kind, state);
    for (int step = 0; step < rows; step++) {
        const int i = sbi_scan_is_forward(kind) ? step : rows - 1 - step;
        terms t;
        UNROLL
        for (int x = 0; x < term_count(kind); x++) {
            t.x[x] = vf_load(from + x * SBI_SCAN_BLOCK + i * at.term_row);
        }
        vf out[2];
        run_step(b, kind, whole, c, &t, vu_splat(flags[i]),
                 vu_splat(whole ? 0 : flags[SKIP_WORDS + i]), vu_load(lane_bits), &s, state, out);
        UNROLL
        for (int x = 0; x < sbi_scan_outputs(kind); x++) {
            vf_store_n(to[x].data + i * to[x].stride + j, out[x], lanes);
        }
    }
    store_carry(kind, state, &s);
}

/* The edges' squares are not worth a copy of the transposes in every kind. */
static __attribute__((noinline)) void load_edge(vf square[LANES], const float *from, int64_t stride,
                                                int rows) {
    vf_load_square(square, from, stride, rows, LANES);
}

static __attribute__((noinline)) void store_edge(float *to, int64_t stride, vf square[LANES],
                                                 int rows, int columns) {
    vf_transpose(square);
    for (int i = 0; i < rows; i++) {
        vf_store_n(to + i * stride, square[i], columns);
    }
}

INLINE void run_square_step(const sbi_scan_block *b, sbi_scan_kind kind, bool whole,
                            const constants *c, vf squares[][LANES], int k, vu words, vu skips,
                            carry *s, float *state) {
    terms t;
    UNROLL
    for (int x = 0; x < term_count(kind); x++) {
        t.x[x] = squares[x][k];
    }
    vf out[2];
    run_step(b, kind, whole, c, &t, words, skips, vu_splat(1u << k), s, state, out);
    UNROLL
    for (int x = 0; x < sbi_scan_outputs(kind); x++) {
        squares[x][k] = out[x];
    }
}

/* Environment-major: the steps from column j for the environments from row i. The results take the
 * place of the first terms. */
INLINE void run_square(const sbi_scan_block *b, sbi_scan_kind kind, bool whole, const constants *c,
                       int i, int j, carry *s, float *state) {
    const layout at = find_layout(b);
    const int rows = (int)sbi_min(LANES, b->rows - i), steps = (int)sbi_min(LANES, b->columns - j);
    const uint32_t *flags = b->flags + j / LANES * at.flag_row + i;
    const vu words = vu_load(flags),
             skips = !whole && b->masked ? vu_load(flags + SKIP_WORDS) : vu_splat(0);
    vf squares[SBI_SCAN_TERMS][LANES];
    UNROLL
    for (int x = 0; x < term_count(kind); x++) {
        const float *from = b->terms + x * SBI_SCAN_BLOCK + i * at.term_row + j;
        if (whole) {
            vf_load_square(squares[x], from, at.term_row, LANES, LANES);
        } else {
            load_edge(squares[x], from, at.term_row, rows);
        }
    }
    if (whole) {
        UNROLL
        for (int k = 0; k < LANES; k++) {
            run_square_step(b, kind, true, c, squares,
                            sbi_scan_is_forward(kind) ? k : LANES - 1 - k, words, skips, s, state);
        }
    } else {
        for (int k = 0; k < steps; k++) {
            run_square_step(b, kind, false, c, squares,
                            sbi_scan_is_forward(kind) ? k : steps - 1 - k, words, skips, s, state);
        }
    }
    UNROLL
    for (int x = 0; x < sbi_scan_outputs(kind); x++) {
        const int64_t stride = b->out[x].stride;
        float *to = b->out[x].data + i * stride + j;
        if (whole) {
            vf_transpose(squares[x]);
            UNROLL
            for (int row = 0; row < LANES; row++) {
                vf_store(to + row * stride, squares[x][row]);
            }
        } else {
            store_edge(to, stride, squares[x], rows, steps);
        }
    }
}

INLINE bool run(const sbi_scan_block *b, sbi_scan_kind kind) {
    const constants c = find_constants(b);
    if (!form_terms(b, kind, &c)) {
        return false;
    }
    const bool plain = !b->masked && kind != SBI_SCAN_N_STEP;
    const int vectors = (b->columns + LANES - 1) / LANES;
    for (int j = 0; b->time_major && j < b->columns; j += LANES) {
        if (!b->masked && j + LANES <= b->columns) {
            run_column(b, kind, true, &c, j);
        } else {
            run_column(b, kind, false, &c, j);
        }
    }
    for (int i = 0; !b->time_major && i < b->rows; i += LANES) {
        float *state = b->state + i * b->slots;
        carry s = load_carry(kind, state);
        for (int v = 0; v < vectors; v++) {
            const int j = (sbi_scan_is_forward(kind) ? v : vectors - 1 - v) * LANES;
            if (plain && i + LANES <= b->rows && j + LANES <= b->columns) {
                run_square(b, kind, true, &c, i, j, &s, state);
            } else {
                run_square(b, kind, false, &c, i, j, &s, state);
            }
        }
        store_carry(kind, state, &s);
    }
    return true;
}

#define DEFINE_KIND(name)                                                                          \
    static __attribute__((noinline)) bool run_##name(const sbi_scan_block *b) {                    \
        return run(b, SBI_SCAN_##name);                                                            \
    }
SBI_SCAN_KINDS(DEFINE_KIND)

bool KERNEL(scan)(const sbi_scan_block *block) {
#define LIST_KIND(name) run_##name,
    static bool (*const kinds[])(const sbi_scan_block *) = {SBI_SCAN_KINDS(LIST_KIND)};
    return kinds[block->kind](block);
}
