#include "cpu/reduce_pass.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/cast.h"
#include "cpu/lines.h"
#include "cpu/primitives.h"

enum {
    MOST_RESULTS = 1024,      /* of one block */
    BLOCK_TERMS = 1 << 15,    /* of a block that is staged or read twice, and so must stay cached */
    STREAMED_TERMS = 1 << 18, /* of one that is read once, where it lies */
    SHORTEST_RUN = 2 * SBI_SUM_LANES, /* that is added where it lies */
    MANY_CHUNKS = 64,                 /* that fill a block without other rows */
    THREAD_TERMS = 1 << 17,           /* worth waking a thread for */
    BLOCK_MULTIPLE = 64, /* of the sequences in a block of columns, or in a streamed one */
    MOST_STAGED = BLOCK_MULTIPLE * SBI_SUM_CHUNK
};

/* A thread's scratch. */
typedef struct workspace {
    union {
        float floats[MOST_STAGED];
        int64_t integers[MOST_STAGED];
    } x;
    float center[MOST_STAGED], squares[MOST_STAGED + SBI_REDUCE_PADDING];
    float lanes[SBI_SUM_LANES * (MOST_RESULTS + SBI_REDUCE_PADDING)];
    union {
        float floats[MOST_RESULTS + SBI_REDUCE_PADDING];
        int64_t integers[MOST_RESULTS];
    } results;
    int32_t places[MOST_RESULTS + SBI_REDUCE_PADDING];
} workspace;

typedef struct plan {
    const sbi_reduce_pass *pass;
    const sbi_kernels *kernels;
    bool chunkwise; /* a block holds chunks of one row, or else one chunk of neighbouring rows */
    bool columns;   /* it is for the kernels over columns */
    bool by_runs;   /* it is for `add_runs` */
    int64_t n, chunks, width;
    /* Blocks hold `size` sequences, and `parts` of them span a row's chunks or the last kept axis.
     */
    int64_t size, parts, blocks, blocks_per_task;
} plan;

/* `count` sequences of `length` terms. The first is in this row and chunk. */
typedef struct block {
    int64_t row, chunk, count, length;
} block;

static sb_dtype term_type(const sbi_reduce_pass *pass) {
    return pass->floats ? SB_FLOAT32 : SB_INT64;
}

static block block_at(const plan *p, int64_t index) {
    const int64_t start = index % p->parts * p->size, rest = index / p->parts;
    if (!p->chunkwise) {
        const int64_t chunk = rest % p->chunks;
        return (block){rest / p->chunks * p->width + start, chunk,
                       sbi_min(p->size, p->width - start),
                       sbi_min(SBI_SUM_CHUNK, p->n - chunk * SBI_SUM_CHUNK)};
    }
    const int64_t whole = p->n / SBI_SUM_CHUNK;
    return start < whole ? (block){rest, start, sbi_min(p->size, whole - start), SBI_SUM_CHUNK}
                         : (block){rest, whole, 1, p->n % SBI_SUM_CHUNK};
}

/* How many positions of a row the block covers. */
static int64_t span_of(const plan *p, block b) {
    return p->chunkwise ? b.count * b.length : b.length;
}

static int64_t locate(const sbi_view *view, int64_t index) {
    return view->ndim == 1 ? index * view->strides[0] : sbi_view_locate(view, view->ndim, index);
}

/* The largest box of a row's axes that starts at position `first` and has at most `most` elements.
 */
static sbi_view box_at(const sbi_view *row, int64_t first, int64_t most) {
    int axis = row->ndim - 1;
    int64_t inner = 1;
    for (; axis > 0 && first % (inner * row->shape[axis]) == 0 && inner * row->shape[axis] <= most;
         axis--) {
        inner *= row->shape[axis];
    }
    sbi_view box = sbi_view_of_axes(row, axis, row->ndim);
    box.shape[0] = sbi_min(most / inner, row->shape[axis] - first / inner % row->shape[axis]);
    return box;
}

/* Copies a block, box by box, to `to`, whose memory and type are set. */
static sb_status stage(const plan *p, const sbi_reduce_input *x, block b, sbi_view to) {
    sbi_exec alone = *p->pass->exec;
    alone.threads = 1;
    const int64_t span = span_of(p, b), step = p->columns ? b.count : 1;
    for (int64_t done = 0; done < span;) {
        const int64_t first = b.chunk * SBI_SUM_CHUNK + done;
        sbi_view from = box_at(&x->row, first, span - done);
        from.offset += locate(&x->kept, b.row) + locate(&x->row, first);
        to.offset = done * step;
        to.ndim = from.ndim;
        int64_t size = 1;
        for (int axis = from.ndim - 1; axis >= 0; size *= from.shape[axis--]) {
            to.shape[axis] = from.shape[axis];
            to.strides[axis] = size * step;
        }
        if (!p->chunkwise && b.count > 1) { /* an axis is kept, so there is room for one */
            sbi_view_add_axis(&from, b.count, sbi_last_stride(&x->kept));
            sbi_view_add_axis(&to, b.count, p->columns ? 1 : b.length);
        }
        SBI_TRY(sbi_cpu_copy(&alone, &to, &from));
        done += size;
    }
    return SB_OK;
}

/* A block's terms as lines of neighbouring elements: the sequences, or for columns their steps.
 * They are staged in `room` unless they lie so already; a centre's lines may repeat one element. */
typedef struct lines {
    void *data;
    int64_t stride, step;
} lines;

static sb_status fetch(const plan *p, const sbi_reduce_input *x, block b, void *room,
                       lines *found) {
    const sb_dtype dtype = term_type(p->pass);
    const int64_t first = b.chunk * SBI_SUM_CHUNK, run = sbi_last_size(&x->row);
    const int64_t along = sbi_last_stride(&x->row);
    const int64_t across = p->chunkwise ? along * b.length : sbi_last_stride(&x->kept);
    const int64_t step = p->columns ? across : b.length > 1 ? along : 1;
    if (x->kept.dtype == dtype && (step == 1 || (step == 0 && x == &p->pass->center)) &&
        first % run + span_of(p, b) <= run) {
        *found =
            (lines){sbi_view_element(&x->kept, locate(&x->kept, b.row) + locate(&x->row, first)),
                    p->columns ? along : across, step};
        return SB_OK;
    }
    *found = (lines){room, p->columns ? b.count : b.length, 1};
    return stage(p, x, b, (sbi_view){.memory = room, .dtype = dtype});
}

static sb_status fold_floats(const plan *p, block b, lines x, workspace *w) {
    const sbi_reduce_pass *pass = p->pass;
    const struct sbi_reduce_kernels *kernels = p->kernels->reduce;
    sbi_sequences terms = {x.data, x.stride, b.count, b.length};
    if (pass->centered) {
        lines c;
        SBI_TRY(fetch(p, &pass->center, b, w->center, &c));
        terms.data = w->squares;
        terms.stride = p->columns ? b.count : b.length;
        kernels->squares(w->squares, (sbi_matrix){x.data, x.stride, 1},
                         (sbi_matrix){c.data, c.stride, c.step}, p->columns ? b.length : b.count,
                         terms.stride);
    }
    if (p->columns) {
        kernels->fold_columns(w->results.floats, pass->fold, terms, w->lanes);
    } else {
        kernels->fold_rows(w->results.floats, pass->fold, terms);
    }
    if (pass->places.memory) {
        (p->columns ? kernels->find_in_columns : kernels->find_in_rows)(w->places,
                                                                        w->results.floats, terms);
    }

    return SB_OK;
}

static void fold_integers(const plan *p, block b, lines x, workspace *w) {
    const sbi_reduce_pass *pass = p->pass;
    const int64_t flip =
        (pass->fold == SBI_FOLD_MIN ? -1 : 0) ^ (pass->x.kept.dtype == SB_UINT64 ? INT64_MIN : 0);
    p->kernels->reduce->fold_integers(
        w->results.integers, w->places, pass->fold == SBI_FOLD_SUM, flip,
        (sbi_integer_sequences){x.data, x.stride, b.count, b.length, p->columns});
}

/* Sums a block where it lies, run by run of the last axis. */
static void sum_runs(const plan *p, block b, workspace *w) {
    const sbi_reduce_input *x = &p->pass->x;
    const float *start = sbi_view_element(&x->kept, locate(&x->kept, b.row));
    const int64_t run = sbi_last_size(&x->row), pitch = 2 * SBI_SUM_LANES;
    sbi_sequences piece = {.stride = sbi_last_stride(&x->kept),
                           .count = p->chunkwise ? 1 : b.count};
    for (int64_t done = 0; done < span_of(p, b); done += piece.n) {
        const int64_t first = b.chunk * SBI_SUM_CHUNK + done, taken = done % SBI_SUM_CHUNK;
        const int turn = taken > 0 ? (int)(piece.n % SBI_SUM_LANES) : -1;
        piece.data = start + locate(&x->row, first);
        piece.n = sbi_min(run - first % run, b.length - taken);
        p->kernels->reduce->add_runs(w->lanes + done / SBI_SUM_CHUNK * pitch, piece,
                                     sbi_last_stride(&x->row) == 0, turn);
    }
    p->kernels->reduce->fold_rows(w->results.floats, SBI_FOLD_SUM,
                                  (sbi_sequences){w->lanes, pitch, b.count, SBI_SUM_LANES});
}

static sb_status fold_block(const plan *p, block b, workspace *w) {
    if (p->by_runs) {
        sum_runs(p, b, w);
        return SB_OK;
    }
    lines x;
    SBI_TRY(fetch(p, &p->pass->x, b, &w->x, &x));
    if (p->pass->floats) {
        return fold_floats(p, b, x, w);
    }
    fold_integers(p, b, x, w);
    return SB_OK;
}

static sbi_line output_line(const plan *p, const sbi_view *out, block b) {
    const int64_t step = p->pass->chunk_step;
    return (sbi_line){sbi_view_element(out, locate(out, b.row) + b.chunk * step),
                      p->chunkwise ? step : sbi_last_stride(out), b.count, out->dtype};
}

static void store_places(const plan *p, block b, const int32_t *places) {
    const sbi_reduce_input *x = &p->pass->x;
    const sbi_line out = output_line(p, &p->pass->places, b);
    const int64_t *origins = p->pass->origins;
    for (int64_t i = 0; i < b.count; i++) {
        const int64_t row = p->chunkwise ? b.row : b.row + i;
        const int64_t place = (p->chunkwise ? b.chunk + i : b.chunk) * SBI_SUM_CHUNK + places[i];
        ((int64_t *)out.data)[i * out.stride] =
            origins ? origins[locate(&x->kept, row) + locate(&x->row, place)] : place;
    }
}

static sb_status run_block(const plan *p, block b, workspace *w) {
    const sbi_reduce_pass *pass = p->pass;
    SBI_TRY(fold_block(p, b, w));
    if (pass->floats) {
        p->kernels->reduce->finish(w->results.floats, b.count, pass->divisor, pass->root);
    }
    if (pass->values.memory) {
        sbi_cast_line(p->kernels, output_line(p, &pass->values, b),
                      (sbi_line){&w->results, 1, b.count, term_type(pass)});
    }
    if (pass->places.memory) {
        store_places(p, b, w->places);
    }
    return SB_OK;
}

static sb_status run_task(const void *argument, int64_t index) {
    const plan *p = argument;
    SBI_TRY(sbi_exec_check(p->pass->exec));
    workspace *w = sbi_scratch(SBI_SCRATCH_TASK, sizeof *w);
    if (!w) {
        return SB_ERROR_MEMORY;
    }
    const int64_t first = index * p->blocks_per_task;
    for (int64_t i = first; i < sbi_min(first + p->blocks_per_task, p->blocks); i++) {
        SBI_TRY(run_block(p, block_at(p, i), w));
    }
    return SB_OK;
}

/* Whether neighbouring rows lie closer together than the elements of one. */
static bool runs_across(const sbi_reduce_input *x) {
    const int64_t along = sbi_abs(sbi_last_stride(&x->row)),
                  across = sbi_abs(sbi_last_stride(&x->kept));
    return sbi_last_size(&x->kept) > 1 &&
           (along == 0 ? across <= 1 || x->row.ndim == 1 : across < along);
}

bool sbi_reduce_is_chunkwise(const sbi_reduce_input *x) {
    const int64_t chunks = sbi_ceil_div(sbi_view_count(&x->row), SBI_SUM_CHUNK);
    const bool fills_block = sbi_last_size(&x->row) >= MANY_CHUNKS * SBI_SUM_CHUNK;
    return !runs_across(x) &&
           (fills_block || chunks > sbi_last_size(&x->kept) * (x->row.ndim > 1 ? MANY_CHUNKS : 1));
}

static bool goes_by_runs(const plan *p) {
    const sbi_reduce_pass *pass = p->pass;
    const int64_t step = sbi_last_stride(&pass->x.row);
    return pass->fold == SBI_FOLD_SUM && !pass->centered && pass->x.kept.dtype == SB_FLOAT32 &&
           !p->columns && sbi_last_size(&pass->x.row) >= SHORTEST_RUN &&
           (step == 0 || (step == 1 && pass->x.row.ndim > 1));
}

/* Blocks that need not stay cached are large, as far as that leaves each thread some. `bands` is
 * how many times the blocks span `extent` sequences. */
static int64_t block_size(const plan *p, int64_t bands, int64_t extent, int threads) {
    const sbi_reduce_pass *pass = p->pass;
    const int64_t length = sbi_min(p->n, SBI_SUM_CHUNK),
                  cached = sbi_min(MOST_RESULTS, BLOCK_TERMS / length);
    if (pass->centered || pass->places.memory || pass->x.kept.dtype != term_type(pass) ||
        pass->x.row.ndim > 1 || sbi_last_stride(p->columns ? &pass->x.kept : &pass->x.row) != 1) {
        return p->columns ? sbi_round_up(cached, BLOCK_MULTIPLE) : cached;
    }
    const int64_t most = p->columns ? MOST_RESULTS : sbi_min(MOST_RESULTS, STREAMED_TERMS / length);
    const int64_t fewest_parts = sbi_ceil_div(p->columns ? threads : 2 * threads - 1, bands);
    return sbi_round_up(sbi_ceil_div(extent, sbi_max(sbi_ceil_div(extent, most), fewest_parts)),
                        BLOCK_MULTIPLE);
}

sb_status sbi_reduce_run_pass(const sbi_reduce_pass *pass) {
    const int64_t rows = sbi_view_count(&pass->x.kept), n = sbi_view_count(&pass->x.row);
    const int threads = sbi_threads_for(pass->exec, rows * n, THREAD_TERMS);
    plan p = {pass,
              sbi_cpu_kernels(pass->exec),
              .chunkwise = sbi_reduce_is_chunkwise(&pass->x),
              .columns = runs_across(&pass->x),
              .n = n,
              .chunks = sbi_ceil_div(n, SBI_SUM_CHUNK),
              .width = sbi_last_size(&pass->x.kept)};
    p.by_runs = goes_by_runs(&p);
    const int64_t bands = p.chunkwise ? rows : rows / p.width * p.chunks;
    p.size = block_size(&p, bands, p.chunkwise ? n / SBI_SUM_CHUNK : p.width, threads);
    p.parts = p.chunkwise ? sbi_ceil_div(n / SBI_SUM_CHUNK, p.size) + (n % SBI_SUM_CHUNK > 0)
                          : sbi_ceil_div(p.width, p.size);
    p.blocks = bands * p.parts;
    p.blocks_per_task = sbi_ceil_div(THREAD_TERMS / 2, rows * n / p.blocks);
    return sbi_parallel_for(threads, sbi_ceil_div(p.blocks, p.blocks_per_task), run_task, &p);
}
