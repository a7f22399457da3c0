/* The skeleton of every scan. The recurrence runs over a block's terms with an environment in each
 * lane; if the rows were environments, the terms and the results are transposed. In between, the
 * next block's terms are formed, so that reading memory overlaps with the serial work. */
#include "cpu/kernels/scan_terms.h"

/* One step, whose terms are at `from`. `words` and `skips` hold its flags at `bit`. */
INLINE void run_step(sbi_scan_kind kind, bool whole, const constants *c, const float *from,
                     vu words, vu skips, vu bit, carry *s, vf out[2]) {
    const vm skip = vu_test(skips, bit);
    const carry before = *s;
    step t = {.linked = vu_test(words, bit), .follows = vu_test(words, bit << FOLLOWS_SHIFT)};
    UNROLL
    for (int x = 0; x < term_count(kind); x++) {
        t.x[x] = vf_load(from + x * SBI_SCAN_TERM);
    }
    if (kind == SBI_SCAN_N_STEP) {
        out[0] = advance_window(c, &t, skip, s->memory, s->slots);
    } else {
        advance(kind, c, &t, s, out);
    }
    if (!whole) {
        s->y = vf_select(skip, before.y, s->y);
        s->value = vf_select(skip, before.value, s->value);
        s->target = vf_select(skip, before.target, s->target);
        UNROLL
        for (int x = 0; x < sbi_scan_outputs(kind); x++) {
            out[x] = vf_select(skip, vf_splat(0), out[x]);
        }
    }
}

/* For the vector of environments from `env`. */
INLINE carry load_carry(const sbi_scan_block *b, sbi_scan_kind kind, int env) {
    carry s = {.memory = b->state + env * b->slots, .slots = b->slots};
    vf *const values[] = {&s.y, &s.value, &s.target};
    UNROLL
    for (int i = 0; i < sbi_scan_carried(kind); i++) {
        *values[i] = vf_load(s.memory + i * LANES);
    }
    return s;
}

INLINE void store_carry(sbi_scan_kind kind, const carry *s) {
    const vf values[] = {s->y, s->value, s->target};
    UNROLL
    for (int i = 0; i < sbi_scan_carried(kind); i++) {
        vf_store(s->memory + i * LANES, values[i]);
    }
}

INLINE bool is_aligned(const float *rows, int64_t stride) {
    return (uintptr_t)rows % sizeof(vf) == 0 && stride % LANES == 0;
}

/* Time-major: all the block's steps for the environments from column j. */
INLINE void run_column(const sbi_scan_block *b, sbi_scan_kind kind, bool whole, const constants *c,
                       int j) {
    static const uint32_t lane_bits[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                           256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    const int lanes = whole ? LANES : (int)sbi_min(LANES, b->columns - j), rows = b->rows;
    const uint32_t *flags = b->flags + j / LANES * column_stride(b);
    const float *from = b->terms + j * column_stride(b);
    const sbi_rows to[2] = {b->out[0], b->out[1]};
    bool stream = STREAMS && b->bypass_cache && lanes == LANES;
    UNROLL
    for (int x = 0; x < sbi_scan_outputs(kind); x++) {
        stream = stream && is_aligned(to[x].data, to[x].stride);
    }
    carry s = load_carry(b, kind, j);
    for (int n = 0; n < rows; n++) {
        const int i = sbi_scan_is_forward(kind) ? n : rows - 1 - n;
        vf out[2];
        run_step(kind, whole, c, from + i * LANES, vu_splat(flags[i]),
                 vu_splat(whole ? 0 : flags[SKIP_WORDS + i]), vu_load(lane_bits), &s, out);
        UNROLL
        for (int x = 0; x < sbi_scan_outputs(kind); x++) {
            float *at = to[x].data + i * to[x].stride + j;
            if (stream) {
                vf_stream(at, vf_canonical(out[x]));
            } else {
                vf_store_n(at, vf_canonical(out[x]), lanes);
            }
        }
    }
    store_carry(kind, &s);
}

/* Environment-major: LANES environments from row i, and LANES steps from column j. */
typedef struct square {
    int i, j;
    int64_t at;
} square;

/* Lanes past the last environment become zeros. */
static void transpose_terms(const sbi_scan_block *b, square q, int count) {
    for (int row = b->rows - q.i; row < LANES; row++) {
        b->flags[q.at + row] = b->flags[SKIP_WORDS + q.at + row] = 0;
    }
    for (int x = 0; x < count; x++) {
        float *base = b->terms + x * SBI_SCAN_TERM + q.at * LANES;
        for (int row = b->rows - q.i; row < LANES; row++) {
            vf_store(base + row * LANES, vf_splat(0));
        }
        vf vectors[LANES];
        UNROLL
        for (int k = 0; k < LANES; k++) {
            vectors[k] = vf_load(base + k * LANES);
        }
        vf_transpose(vectors);
        UNROLL
        for (int k = 0; k < LANES; k++) {
            vf_store(base + k * LANES, vectors[k]);
        }
    }
}

/* Their sum shows a NaN for less than mending each would cost. */
INLINE void make_canonical(vf vectors[LANES]) {
    vf sums[2] = {vectors[0], vectors[1]};
    UNROLL
    for (int k = 2; k < LANES; k++) {
        sums[k % 2] += vectors[k];
    }
    const vf sum = sums[0] + sums[1];
    if (__builtin_expect(vm_bits(vf_differs(sum, sum)) != 0, 0)) {
        UNROLL
        for (int k = 0; k < LANES; k++) {
            vectors[k] = vf_canonical(vectors[k]);
        }
    }
}

static void store_results(const sbi_scan_block *b, square q, int count) {
    const int rows = (int)sbi_min(LANES, b->rows - q.i),
              steps = (int)sbi_min(LANES, b->columns - q.j);
    for (int x = 0; x < count; x++) {
        float *results = b->terms + x * SBI_SCAN_TERM + q.at * LANES;
        const int64_t stride = b->out[x].stride;
        float *to = b->out[x].data + q.i * stride + q.j;
        vf vectors[LANES];
        UNROLL
        for (int k = 0; k < LANES; k++) {
            vectors[k] = vf_load(results + k * LANES);
        }
        make_canonical(vectors);
        vf_transpose(vectors);

        if (STREAMS && b->bypass_cache && rows == LANES && steps == LANES &&
            is_aligned(to, stride)) {
            UNROLL
            for (int row = 0; row < LANES; row++) {
                vf_stream(to + row * stride, vectors[row]);
            }
            continue;
        }
        if (rows == LANES && steps == LANES) {
            UNROLL
            for (int row = 0; row < LANES; row++) {
                vf_store(to + row * stride, vectors[row]);
            }
            continue;
        }
        UNROLL
        for (int row = 0; row < LANES; row++) {
            if (row < rows) {
                vf_store_part(to + row * stride, vectors[row], steps);
            }
        }
    }
}

/* The results take the place of the first terms. */
INLINE void run_square(const sbi_scan_block *b, sbi_scan_kind kind, bool whole, const constants *c,
                       square q, carry *s) {
    const int steps = whole ? LANES : (int)sbi_min(LANES, b->columns - q.j);
    const vu words = vu_load(b->flags + q.at);
    const vu skips = !whole && b->masked ? vu_load(b->flags + SKIP_WORDS + q.at) : vu_splat(0);
    float *base = b->terms + q.at * LANES;
    vu bit = vu_splat(sbi_scan_is_forward(kind) ? 1 : 1u << (steps - 1));
    for (int n = 0; n < steps; n++, bit = sbi_scan_is_forward(kind) ? bit << 1 : bit >> 1) {
        float *at = base + (sbi_scan_is_forward(kind) ? n : steps - 1 - n) * LANES;
        vf out[2];
        run_step(kind, whole, c, at, words, skips, bit, s, out);
        UNROLL
        for (int x = 0; x < sbi_scan_outputs(kind); x++) {
            vf_store(at + x * SBI_SCAN_TERM, out[x]);
        }
    }
}

/* The serial part waits on its own latency, so the next square's terms and the last one's results
 * are transposed in its shadow. */
INLINE void run_squares(const sbi_scan_block *b, sbi_scan_kind kind, const constants *c, former *f,
                        slice_function *form) {
    const int all = (int)(sbi_ceil_div(b->rows, LANES) * sbi_ceil_div(b->columns, LANES));
    const int final_column = (b->columns - 1) / LANES * LANES;
    const int start = sbi_scan_is_forward(kind) ? 0 : final_column, end = final_column - start;
    const int64_t stride = column_stride(b);
    square q = {0, start, start / LANES * stride}, previous = q;
    transpose_terms(b, q, term_count(kind));
    for (int done = 1; done <= all; done++) {
        keep_pace(f, form, done, all);
        prefetch_some(f);
        carry s = load_carry(b, kind, q.i);
        if (!b->masked && q.j + LANES <= b->columns) {
            run_square(b, kind, true, c, q, &s);
        } else {
            run_square(b, kind, false, c, q, &s);
        }
        store_carry(kind, &s);
        prefetch_some(f);
        square next = q.j == end ? (square){q.i + LANES, start, 0}
                                 : (square){q.i, q.j + (start < end ? LANES : -LANES), 0};
        next.at = next.j / LANES * stride + next.i;
        if (next.i < b->rows) {
            transpose_terms(b, next, term_count(kind));
        }
        prefetch_some(f);
        if (done > 1) {
            store_results(b, previous, sbi_scan_outputs(kind));
        }

        previous = q;
        q = next;
    }
    store_results(b, previous, sbi_scan_outputs(kind));
}

INLINE void run_columns(const sbi_scan_block *b, sbi_scan_kind kind, const constants *c, former *f,
                        slice_function *form) {
    for (int j = 0; j < b->columns; j += LANES) {
        keep_pace(f, form, j + 1, b->columns);
        prefetch_some(f);
        if (!b->masked && j + LANES <= b->columns) {
            run_column(b, kind, true, c, j);
        } else {
            run_column(b, kind, false, c, j);
        }
    }
}

INLINE void run(const sbi_scan_block *b, sbi_scan_kind kind, former *f, slice_function *form) {
    if (b) {
        const constants c = find_constants(b);
        if (b->time_major) {
            run_columns(b, kind, &c, f, form);
        } else {
            run_squares(b, kind, &c, f, form);
        }
    }
    keep_pace(f, form, 1, 1);
}

#define DEFINE_KIND(name)                                                                          \
    static __attribute__((noinline)) void form_##name(former *f) {                                 \
        form_slice(f, SBI_SCAN_##name);                                                            \
    }                                                                                              \
    static void run_##name(const sbi_scan_block *b, former *f) {                                   \
        run(b, SBI_SCAN_##name, f, form_##name);                                                   \
    }
SBI_SCAN_KINDS(DEFINE_KIND)

bool KERNEL(scan)(const sbi_scan_block *block, const sbi_scan_block *next) {
#define LIST_KIND(name) run_##name,
    static void (*const kinds[])(const sbi_scan_block *, former *) = {SBI_SCAN_KINDS(LIST_KIND)};
    former f = {.block = next};
    if (next) {
        f.slice_rows = (int)sbi_max(SLICE / next->columns, 1);
        f.rows_ahead = (int)sbi_ceil_div(AHEAD, next->columns);
    }
    if (block || next) {
        kinds[(block ? block : next)->kind](block, &f);
    }
    uint32_t bad = 0;
    for (int lane = 0; lane < LANES; lane++) {
        bad |= f.bad[lane];
    }

    if (block && !next && block->bypass_cache) {
        vf_stream_finish();
    }
    return bad == 0;
}
