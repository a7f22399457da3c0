/* The gather primitive. It only moves and adds single elements, so it needs no vector kernel. */
#include "base/args/gather.h"

#include <string.h>

#include "base/error.h"
#include "base/pool.h"
#include "base/refusals.h"
#include "cpu/cast.h"
#include "cpu/lines.h"
#include "cpu/primitives.h"
#include "math/combine.h"

enum {
    CHECK_PIECE = 2048, /* indices that are copied, and then checked while they are in L1 */
    TASK_ELEMENTS = 1 << 15,
    AHEAD = 12,        /* how many rows ahead to prefetch */
    AHEAD_BYTES = 512, /* of each; the hardware follows a longer row by itself */
    ADD_COLUMNS = 256
};

typedef struct checking {
    const sbi_exec *exec;
    const sbi_gather_args *args;
    int64_t count;
    _Atomic int64_t *first_bad;
} checking;

/* Wraps what may be wrapped, and returns how many indices come before the first bad one. */
static int64_t check_piece(int64_t *index, int64_t n, int64_t limit, bool wraps) {
    const uint64_t wrap = wraps ? (uint64_t)limit : 0;
    for (int64_t i = 0; i < n; i++) {
        if (__builtin_expect((uint64_t)index[i] >= (uint64_t)limit, 0)) {
            if (index[i] >= 0 || (uint64_t)index[i] + wrap >= (uint64_t)limit) {
                return i;
            }
            index[i] += limit;
        }
    }
    return n;
}

static sb_status check_task(const void *argument, int64_t task) {
    const checking *c = argument;
    SBI_TRY(sbi_exec_check(c->exec));
    const sbi_index_range *range = c->args->range;
    const bool wraps = range->wraps && sbi_dtype_is_signed(c->args->index.dtype);
    int64_t *copy = sbi_view_address(&c->args->picked);
    const int64_t end = sbi_min(c->count, (task + 1) * TASK_ELEMENTS);
    for (int64_t at = task * TASK_ELEMENTS; at < end;) {
        const sbi_line line = sbi_line_at(&c->args->index, at, sbi_min(CHECK_PIECE, end - at));
        sbi_cast_line(sbi_cpu_kernels(c->exec), (sbi_line){copy + at, 1, line.n, SB_INT64}, line);
        const int64_t good = check_piece(copy + at, line.n, range->limit, wraps);
        at += good;
        if (good < line.n) {
            int64_t seen = atomic_load(c->first_bad);
            while (at < seen && !atomic_compare_exchange_weak(c->first_bad, &seen, at)) {
            }
            break;
        }
    }
    return SB_OK;
}

static sb_status check(const sbi_exec *exec, const sbi_gather_args *args) {
    const int64_t count = sbi_view_count(&args->index);
    _Atomic int64_t first_bad = count;
    SBI_TRY(sbi_parallel_for(sbi_threads_for(exec, count, TASK_ELEMENTS),
                             sbi_ceil_div(count, TASK_ELEMENTS), check_task,
                             &(checking){exec, args, count, &first_bad}));
    const int64_t *copy = sbi_view_address(&args->picked);
    return first_bad == count ? SB_OK
                              : sbi_refuse_index(args->range, copy[first_bad], args->index.dtype);
}

static inline void pick_elements(const sbi_line *lines, int64_t step, int64_t size) {
    const sbi_line picked = lines[0], index = lines[1], table = lines[2];
    for (int64_t i = 0; i < picked.n; i++) {
        const int64_t at =
            i * table.stride + ((const int64_t *)index.data)[i * index.stride] * step;
        memcpy((char *)picked.data + i * picked.stride * size, (const char *)table.data + at * size,
               (size_t)size);
    }
}

static void pick_line(void *state, const sbi_line *lines) {
    const int64_t step = *(const int64_t *)state, size = (int64_t)sb_dtype_size(lines[0].dtype);
    if (lines[1].stride == 0) {
        sbi_line row = lines[2];
        row.data = (const char *)row.data + *(const int64_t *)lines[1].data * step * size;
        sbi_move_line(lines[0], row);
        return;
    }
    switch (size) { /* constant sizes, so that each element is one move */
    case 1: pick_elements(lines, step, 1); break;
    case 2: pick_elements(lines, step, 2); break;
    case 4: pick_elements(lines, step, 4); break;
    default: pick_elements(lines, step, 8);
    }
}

/* The usual case: a list of indices, each of which picks a contiguous row of one table. */
typedef struct rows {
    const sbi_exec *exec;
    char *picked;
    const char *table;
    const int64_t *index;
    int64_t count, per_task, bytes, step; /* the step is in bytes too */
} rows;

static sb_status pick_rows(const void *argument, int64_t task) {
    const rows r = *(const rows *)argument;
    SBI_TRY(sbi_exec_check(r.exec));
    const int64_t end = sbi_min(r.count, (task + 1) * r.per_task);
    for (int64_t i = task * r.per_task; i < end; i++) {
        const char *later = r.table + r.index[sbi_min(i + AHEAD, r.count - 1)] * r.step;
        for (int64_t at = 0; at < sbi_min(r.bytes, AHEAD_BYTES); at += 64) {
            __builtin_prefetch(later + at);
        }
        memcpy(r.picked + i * r.bytes, r.table + r.index[i] * r.step, (size_t)r.bytes);
    }
    return SB_OK;
}

/* The elements in such a row, or 0 if this is another case. */
static int64_t row_length(const sbi_gather_args *args) {
    int64_t length = 1, count = 1;
    for (int axis = args->picked.ndim - 1; axis >= 0; axis--) {
        const int64_t n = args->picked.shape[axis];
        const int64_t index = args->index.strides[axis], table = args->table.strides[axis];
        if (count == 1 && index == 0 && table == length) {
            length *= n;
        } else if (index == count && table == 0) {
            count *= n;
        } else if (n != 1) {
            return 0;
        }
    }
    return sbi_view_is_c_order(&args->picked) ? length : 0;
}

static sb_status pick(const sbi_exec *exec, const sbi_gather_args *args) {
    const int64_t elements = sbi_view_count(&args->picked), length = row_length(args);
    const int threads = sbi_threads_for(exec, elements, TASK_ELEMENTS);
    if (length <= 1) {
        int64_t step = args->step;
        sbi_view table = args->table; /* as integers, which the visit never replaces with a copy */
        table.dtype = table.dtype == SB_FLOAT32 ? SB_UINT32 : table.dtype;
        return sbi_visit_lines(exec, threads,
                               (const sbi_view *const[]){&args->picked, &args->index, &table}, 3,
                               pick_line, &step);
    }
    const int64_t size = (int64_t)sb_dtype_size(args->picked.dtype);
    const rows r = {.exec = exec,
                    .picked = sbi_view_address(&args->picked),
                    .table = sbi_view_address(&args->table),
                    .index = sbi_view_address(&args->index),
                    .count = elements / length,
                    .per_task = sbi_ceil_div(TASK_ELEMENTS, length),
                    .bytes = length * size,
                    .step = args->step * size};
    return sbi_parallel_for(threads, sbi_ceil_div(r.count, r.per_task), pick_rows, &r);
}

/* The views are [..., length, columns], and a task has a run of blocks of columns. */
typedef struct adding {
    const sbi_exec *exec;
    sbi_view views[3]; /* picked, index and table */
    int64_t step, length, columns, strides[3][2], blocks_across, blocks, per_task;
    sbi_combining how;
} adding;

static inline void combine_elements(const sbi_line *lines, int64_t step, int how, int64_t size) {
    const sbi_line picked = lines[0], index = lines[1], table = lines[2];
    for (int64_t i = 0; i < picked.n; i++) {
        const int64_t at =
            i * table.stride + ((const int64_t *)index.data)[i * index.stride] * step;
        void *to = (char *)table.data + at * size;
        const void *from = (const char *)picked.data + i * picked.stride * size;
        if (how == SBI_COMBINE_SET) {
            memcpy(to, from, (size_t)size);
        } else if (size == sizeof(float)) {
            *(float *)to = sbi_combine_floats(how, *(float *)to, *(const float *)from);
        } else {
            *(int64_t *)to = sbi_combine_integers(how, *(int64_t *)to, *(const int64_t *)from);
        }
    }
}

static void add_row(float *restrict sums, const float *restrict terms, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        sums[i] = sbi_canonical(sums[i] + terms[i]);
    }
}

static void combine_line(const sbi_line *lines, int64_t step, sbi_combining how, int64_t size) {
    const bool adds_floats = how == SBI_COMBINE_ADD && size == sizeof(float);
    const bool is_row = lines[0].stride == 1 && lines[1].stride == 0 && lines[2].stride == 1;
    void *row = (char *)lines[2].data + *(const int64_t *)lines[1].data * step * size;
    if (is_row && how == SBI_COMBINE_SET) {
        memcpy(row, lines[0].data, (size_t)(lines[0].n * size));
    } else if (is_row && adds_floats) {
        add_row(row, lines[0].data, lines[0].n);
    } else if (adds_floats) { /* constant arguments shape the commoner loops */
        combine_elements(lines, step, SBI_COMBINE_ADD, sizeof(float));
    } else if (size == 4) {
        combine_elements(lines, step, how, 4);
    } else if (size == 8) {
        combine_elements(lines, step, how, 8);
    } else {
        combine_elements(lines, step, SBI_COMBINE_SET, size);
    }
}

/* A single column is one line, and a wider block has a line for each step along the axis. */
static void add_block(const adding *a, int64_t block) {
    const int64_t left = block % a->blocks_across * ADD_COLUMNS;
    const bool across = a->columns > 1;
    const int64_t n = across ? sbi_min(ADD_COLUMNS, a->columns - left) : a->length;
    const int64_t size = (int64_t)sb_dtype_size(a->views[0].dtype);
    const int64_t sizes[3] = {size, sizeof(int64_t), size};
    const char *starts[3];
    for (int i = 0; i < 3; i++) {
        const sbi_view *view = &a->views[i];
        const int64_t at = sbi_view_locate(view, view->ndim, block / a->blocks_across);
        starts[i] =
            (const char *)sbi_view_address(view) + (at + left * a->strides[i][1]) * sizes[i];
    }
    for (int64_t j = 0; j < (across ? a->length : 1); j++) {
        sbi_line lines[3];
        for (int i = 0; i < 3; i++) {
            lines[i] =
                (sbi_line){starts[i] + j * a->strides[i][0] * sizes[i], a->strides[i][across], n};
        }
        combine_line(lines, a->step, a->how, size);
    }
}

static sb_status add_task(const void *argument, int64_t task) {
    const adding *a = argument;
    SBI_TRY(sbi_exec_check(a->exec));
    for (int64_t b = task * a->per_task; b < sbi_min(a->blocks, (task + 1) * a->per_task); b++) {
        add_block(a, b);
    }
    return SB_OK;
}

static sb_status add(const sbi_exec *exec, const sbi_gather_args *args) {
    const int axis = args->axis, last = args->picked.ndim - 1;
    const int64_t elements = sbi_view_count(&args->picked);
    adding a = {.exec = exec,
                .views = {args->picked, args->index, args->table},
                .how = args->how,
                .step = args->step,
                .length = args->picked.shape[axis],
                .columns = axis == last ? 1 : args->picked.shape[last]};
    for (int i = 0; i < 3; i++) { /* what is left of each view is its leading axes */
        a.strides[i][0] = a.views[i].strides[axis];
        a.strides[i][1] = a.views[i].strides[last];
        a.views[i].shape[axis] = 1;
        a.views[i].ndim = last;
    }
    a.blocks_across = sbi_ceil_div(a.columns, ADD_COLUMNS);
    a.blocks = elements / (a.length * a.columns) * a.blocks_across;
    a.per_task = sbi_ceil_div(TASK_ELEMENTS, elements / a.blocks);
    return sbi_parallel_for(sbi_threads_for(exec, elements, TASK_ELEMENTS),
                            sbi_ceil_div(a.blocks, a.per_task), add_task, &a);
}

sb_status sbi_cpu_gather(const sbi_exec *exec, const sbi_gather_args *args) {
    switch (args->op) {
    case SBI_GATHER_CHECK: return check(exec, args);
    case SBI_GATHER_PICK: return pick(exec, args);
    default: return add(exec, args);
    }
}
