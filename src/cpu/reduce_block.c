/* One block of a reduction: finding or staging its terms, folding them, and storing the results. */
#include "base/error.h"
#include "base/memory.h"
#include "cpu/cast.h"
#include "cpu/primitives.h"
#include "cpu/reduce_level.h"

/* A thread's scratch. */
typedef struct workspace {
    union {
        float floats[SBI_BLOCK_STAGED];
        int64_t integers[SBI_BLOCK_STAGED];
    } x;
    float center[SBI_BLOCK_STAGED], squares[SBI_BLOCK_STAGED + SBI_REDUCE_PADDING];
    float lanes[SBI_SUM_LANES * (SBI_BLOCK_RESULTS + SBI_REDUCE_PADDING)];
    union {
        float floats[SBI_BLOCK_RESULTS + SBI_REDUCE_PADDING];
        int64_t integers[SBI_BLOCK_RESULTS];
    } results;
    int32_t places[SBI_BLOCK_RESULTS + SBI_REDUCE_PADDING];
} workspace;

/* How many positions of a row the block covers. */
static int64_t span_of(const sbi_reduce_block *b) {
    return b->chunkwise ? b->count * b->length : b->length;
}

static int64_t locate(const sbi_view *view, int64_t index) {
    return view->ndim == 1 ? index * view->strides[0] : sbi_view_locate(view, view->ndim, index);
}

/* The largest box of a row's axes from position `first`, of at most `most` elements. */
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
static sb_status stage(const sbi_reduce_block *b, const sbi_reduce_input *x, sbi_view to) {
    sbi_exec alone = *b->pass->exec;
    alone.threads = 1;
    const int64_t span = span_of(b), step = b->columns ? b->count : 1;
    for (int64_t done = 0; done < span;) {
        const int64_t first = b->chunk * SBI_SUM_CHUNK + done;
        sbi_view from = box_at(&x->row, first, span - done);
        from.offset += locate(&x->kept, b->row) + locate(&x->row, first);
        to.offset = done * step;
        to.ndim = from.ndim;
        int64_t size = 1;
        for (int axis = from.ndim - 1; axis >= 0; size *= from.shape[axis--]) {
            to.shape[axis] = from.shape[axis];
            to.strides[axis] = size * step;
        }
        if (!b->chunkwise && b->count > 1) { /* an axis is kept, so there is room for one */
            sbi_view_add_axis(&from, b->count, sbi_last_stride(&x->kept));
            sbi_view_add_axis(&to, b->count, b->columns ? 1 : b->length);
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

static sb_status fetch(const sbi_reduce_block *b, const sbi_reduce_input *x, void *room,
                       lines *found) {
    const sb_dtype dtype = sbi_reduce_term_type(b->pass);
    const int64_t first = b->chunk * SBI_SUM_CHUNK, run = sbi_last_size(&x->row);
    const int64_t along = sbi_last_stride(&x->row);
    const int64_t across = b->chunkwise ? along * b->length : sbi_last_stride(&x->kept);
    const int64_t step = b->columns ? across : b->length > 1 ? along : 1;
    if (x->kept.dtype == dtype && (step == 1 || (step == 0 && x == &b->pass->center)) &&
        first % run + span_of(b) <= run) {
        *found =
            (lines){sbi_view_element(&x->kept, locate(&x->kept, b->row) + locate(&x->row, first)),
                    b->columns ? along : across, step};
        return SB_OK;
    }
    *found = (lines){room, b->columns ? b->count : b->length, 1};
    return stage(b, x, (sbi_view){.memory = room, .dtype = dtype});
}

static sb_status fold_floats(const sbi_reduce_block *b, lines x, workspace *w) {
    const sbi_reduce_pass *pass = b->pass;
    const struct sbi_reduce_kernels *kernels = b->kernels->reduce;
    sbi_sequences terms = {x.data, x.stride, b->count, b->length};
    if (pass->centered) {
        lines c;
        SBI_TRY(fetch(b, &pass->center, w->center, &c));
        terms.data = w->squares;
        terms.stride = b->columns ? b->count : b->length;
        kernels->squares(w->squares, (sbi_matrix){x.data, x.stride, 1},
                         (sbi_matrix){c.data, c.stride, c.step}, b->columns ? b->length : b->count,
                         terms.stride);
    }
    if (b->columns) {
        kernels->fold_columns(w->results.floats, pass->fold, terms, w->lanes);
    } else {
        kernels->fold_rows(w->results.floats, pass->fold, terms);
    }
    if (pass->places.memory) {
        (b->columns ? kernels->find_in_columns : kernels->find_in_rows)(w->places,
                                                                        w->results.floats, terms);
    }
    return SB_OK;
}

static void fold_integers(const sbi_reduce_block *b, lines x, workspace *w) {
    const sbi_reduce_pass *pass = b->pass;
    const int64_t flip =
        (pass->fold == SBI_FOLD_MIN ? -1 : 0) ^ (pass->x.kept.dtype == SB_UINT64 ? INT64_MIN : 0);
    b->kernels->reduce->fold_integers(
        w->results.integers, w->places, pass->fold == SBI_FOLD_SUM, flip,
        (sbi_integer_sequences){x.data, x.stride, b->count, b->length, b->columns});
}

/* Sums a block where it lies, run by run of the last axis. */
static void sum_runs(const sbi_reduce_block *b, workspace *w) {
    const sbi_reduce_input *x = &b->pass->x;
    const float *start = sbi_view_element(&x->kept, locate(&x->kept, b->row));
    const int64_t run = sbi_last_size(&x->row), pitch = 2 * SBI_SUM_LANES;
    sbi_sequences piece = {.stride = sbi_last_stride(&x->kept),
                           .count = b->chunkwise ? 1 : b->count};
    for (int64_t done = 0; done < span_of(b); done += piece.n) {
        const int64_t first = b->chunk * SBI_SUM_CHUNK + done, taken = done % SBI_SUM_CHUNK;
        const int turn = taken > 0 ? (int)(piece.n % SBI_SUM_LANES) : -1;
        piece.data = start + locate(&x->row, first);
        piece.n = sbi_min(run - first % run, b->length - taken);
        b->kernels->reduce->add_runs(w->lanes + done / SBI_SUM_CHUNK * pitch, piece,
                                     sbi_last_stride(&x->row) == 0, turn);
    }
    b->kernels->reduce->fold_rows(w->results.floats, SBI_FOLD_SUM,
                                  (sbi_sequences){w->lanes, pitch, b->count, SBI_SUM_LANES});
}

static sb_status fold_block(const sbi_reduce_block *b, workspace *w) {
    if (b->by_runs) {
        sum_runs(b, w);
        return SB_OK;
    }
    lines x;
    SBI_TRY(fetch(b, &b->pass->x, &w->x, &x));
    if (b->pass->floats) {
        return fold_floats(b, x, w);
    }
    fold_integers(b, x, w);
    return SB_OK;
}

static sbi_line output_line(const sbi_reduce_block *b, const sbi_view *out) {
    const int64_t step = b->pass->chunk_step;
    return (sbi_line){sbi_view_element(out, locate(out, b->row) + b->chunk * step),
                      b->chunkwise ? step : sbi_last_stride(out), b->count, out->dtype};
}

static void store_places(const sbi_reduce_block *b, const int32_t *places) {
    const sbi_reduce_input *x = &b->pass->x;
    const sbi_line out = output_line(b, &b->pass->places);
    const int64_t *origins = b->pass->origins;
    for (int64_t i = 0; i < b->count; i++) {
        const int64_t row = b->chunkwise ? b->row : b->row + i;
        const int64_t place = (b->chunkwise ? b->chunk + i : b->chunk) * SBI_SUM_CHUNK + places[i];
        ((int64_t *)out.data)[i * out.stride] =
            origins ? origins[locate(&x->kept, row) + locate(&x->row, place)] : place;
    }
}

sb_status sbi_reduce_run_block(const sbi_reduce_block *b) {
    const sbi_reduce_pass *pass = b->pass;
    workspace *w = sbi_scratch(SBI_SCRATCH_TASK, sizeof *w);
    if (!w) {
        return SB_ERROR_MEMORY;
    }
    SBI_TRY(fold_block(b, w));
    if (pass->floats) {
        b->kernels->reduce->finish(w->results.floats, b->count, pass->divisor, pass->root);
    }
    if (pass->values.memory) {
        sbi_cast_line(b->kernels, output_line(b, &pass->values),
                      (sbi_line){&w->results, 1, b->count, sbi_reduce_term_type(pass)});
    }
    if (pass->places.memory) {
        store_places(b, w->places);
    }
    return SB_OK;
}
