/* The sort primitive, a row at a time. A row becomes items of a key and an index, which a stable
 * sort puts in order. For a small k, a first pass leaves only the items that can be among the k. */
#include "base/args/sort.h"

#include <string.h>

#include "base/error.h"
#include "base/join_axes.h"
#include "base/pool.h"
#include "cpu/cast.h"
#include "cpu/primitives.h"
#include "cpu/reduce_kernels.h"
#include "cpu/space.h"

enum {
    THREAD_ELEMENTS = 1 << 12,
    SELECTING_GAIN = 32, /* how much faster an element is passed over than sorted */
    LEAST_GROUP = 16,
    DIGITS = 4, /* of a key, which are its bytes */
    RADIX = 256
};

typedef struct job {
    const sbi_exec *exec;
    const sbi_kernels *kernels;
    const sbi_sort_args *args;
    bool integers;
    int64_t rows, n, k, rows_per_task;
    int64_t group; /* 0 if every element is sorted */
} job;

/* Each has room for a row. A sort may exchange the first two. */
typedef struct room {
    sbi_item *items, *spare;
    uint64_t *integers;
    float *floats;
} room;

static uint32_t key_of(sbi_item item) {
    return (uint32_t)(item >> 32);
}

static uint32_t index_of(sbi_item item) {
    return (uint32_t)item;
}

static size_t digit_of(sbi_item item, int digit) {
    return key_of(item) >> 8 * digit & (RADIX - 1);
}

static void exchange(room *r) {
    sbi_item *items = r->items;
    r->items = r->spare;
    r->spare = items;
}

/* From the lowest digit up, leaving out those in which all keys agree. */
static sb_status radix_sort(const job *j, room *r, int64_t count) {
    uint32_t starts[DIGITS][RADIX] = {0};
    for (int64_t i = 0; i < count; i++) {
        for (int digit = 0; digit < DIGITS; digit++) {
            starts[digit][digit_of(r->items[i], digit)]++;
        }
    }
    for (int digit = 0; digit < DIGITS; digit++) {
        uint32_t *start = starts[digit];
        if (start[digit_of(r->items[0], digit)] == count) {
            continue;
        }
        SBI_TRY(sbi_exec_check(j->exec));
        for (uint32_t value = 0, before = 0; value < RADIX; value++) {
            const uint32_t own = start[value];
            start[value] = before;
            before += own;
        }
        const sbi_item *from = r->items;
        exchange(r);
        for (int64_t i = 0; i < count; i++) {
            r->items[start[digit_of(from[i], digit)]++] = from[i];
        }
    }
    return SB_OK;
}

static sb_status sort_items(const job *j, room *r, int64_t count) {
    if (count > SBI_RANK_ITEMS) {
        return radix_sort(j, r, count);
    }
    j->kernels->reduce->rank(r->spare, r->items, count);
    exchange(r);
    return SB_OK;
}

/* Items, by index, for a superset of the first k. There are k groups with a key of at most `bound`,
 * so no greater key is among them. That holds for integers too, as rounding keeps their order. */
static sb_status select_items(const job *j, room *r, const float *x, int64_t *count) {
    const struct sbi_reduce_kernels *kernels = j->kernels->reduce;
    const int64_t groups = sbi_ceil_div(j->n, j->group);
    room best = {r->items, r->items + groups};
    kernels->least_keys(r->spare, x, j->n, j->group, j->args->descending);
    memcpy(best.items, r->spare, (size_t)groups * sizeof *r->spare);
    SBI_TRY(sort_items(j, &best, groups));
    const uint32_t bound = key_of(best.items[j->k - 1]);
    *count = 0;
    for (int64_t g = 0; g < groups; g++) {
        if (key_of(r->spare[g]) <= bound) {
            *count +=
                kernels->collect(r->items + *count, x, g * j->group,
                                 sbi_min(j->n, (g + 1) * j->group), bound, j->args->descending);
        }
    }
    return SB_OK;
}

/* By the distance from the least: its low half, and then its high half if any has one. */
static sb_status sort_integers(const job *j, room *r, int64_t count) {
    const uint64_t flip = (j->args->descending ? UINT64_MAX : 0) ^
                          (j->args->x.dtype == SB_UINT64 ? 0 : (uint64_t)1 << 63);
    uint64_t least = UINT64_MAX, greatest = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t key = r->integers[index_of(r->items[i])] ^ flip;
        least = key < least ? key : least;
        greatest = key > greatest ? key : greatest;
    }
    for (int shift = 0; shift < 64 && (greatest - least) >> shift > 0; shift += 32) {
        for (int64_t i = 0; i < count; i++) {
            const uint32_t index = index_of(r->items[i]);
            r->items[i] = ((r->integers[index] ^ flip) - least) >> shift << 32 | index;
        }
        SBI_TRY(sort_items(j, r, count));
    }
    return SB_OK;
}

static sbi_line row_of(const sbi_view *view, int64_t row) {
    return (sbi_line){sbi_view_element(view, sbi_view_locate(view, view->ndim - 1, row)),
                      sbi_last_stride(view), sbi_last_size(view), view->dtype};
}

static const float *as_floats(const job *j, room r, sbi_line x) {
    if (x.dtype == SB_FLOAT32 && x.stride == 1) {
        return x.data;
    }
    sbi_cast_line(j->kernels, (sbi_line){r.floats, 1, x.n, SB_FLOAT32}, x);
    return r.floats;
}

static void store_values(const job *j, room r, const float *floats, sbi_line to) {
    if (j->integers) {
        for (int64_t i = 0; i < to.n; i++) {
            r.spare[i] = r.integers[index_of(r.items[i])];
        }
        sbi_cast_line(j->kernels, to, (sbi_line){r.spare, 1, to.n, SB_INT64});
        return;
    }
    for (int64_t i = 0; i < to.n; i++) {
        memcpy((float *)to.data + i * to.stride, floats + index_of(r.items[i]), sizeof *floats);
    }
}

static sb_status sort_row(const job *j, room r, int64_t row) {
    const sbi_line x = row_of(&j->args->x, row), indices = row_of(&j->args->indices, row);
    const float *floats = as_floats(j, r, x);
    int64_t count = j->n;
    if (j->group > 0) {
        SBI_TRY(select_items(j, &r, floats, &count));
    } else {
        j->kernels->reduce->collect(r.items, floats, 0, count, UINT32_MAX, j->args->descending);
    }
    if (j->integers) {
        sbi_cast_line(j->kernels, (sbi_line){r.integers, 1, x.n, SB_INT64}, x);
    }
    SBI_TRY((j->integers ? sort_integers : sort_items)(j, &r, count));
    for (int64_t i = 0; i < j->k; i++) {
        ((int64_t *)indices.data)[i * indices.stride] = index_of(r.items[i]);
    }
    if (j->args->has_values) {
        store_values(j, r, floats, row_of(&j->args->values, row));
    }
    return SB_OK;
}

static sb_status sort_rows(const void *argument, int64_t index) {
    const job *j = argument;
    const int64_t n = j->n, first = index * j->rows_per_task, words = (j->integers ? 3 : 2) * n;
    sbi_space space = {0};
    SBI_TRY(sbi_space_open_floats(&space, 1, 2 * words + n));
    uint64_t *memory = (void *)space.memory;
    sb_status status = sbi_exec_check(j->exec);
    for (int64_t row = first; row < sbi_min(first + j->rows_per_task, j->rows) && status == SB_OK;
         row++) {
        status =
            sort_row(j, (room){memory, memory + n, memory + 2 * n, (float *)(memory + words)}, row);
    }
    return sbi_space_close(&space, status);
}

static sb_status unsort_rows(const void *argument, int64_t index) {
    const job *j = argument;
    SBI_TRY(sbi_exec_check(j->exec));
    const int64_t first = index * j->rows_per_task;
    for (int64_t row = first; row < sbi_min(first + j->rows_per_task, j->rows); row++) {
        const sbi_line x = row_of(&j->args->x, row), values = row_of(&j->args->values, row),
                       indices = row_of(&j->args->indices, row);
        for (int64_t i = 0; i < j->k; i++) {
            const int64_t place = ((const int64_t *)indices.data)[i * indices.stride];
            memcpy((float *)x.data + place * x.stride,
                   (const float *)values.data + i * values.stride, sizeof(float));
        }
    }
    return SB_OK;
}

/* Selecting sorts n / group items and passes over k groups again; this size balances the two. With
 * at least twice k groups, few elements besides the k are left. */
static int64_t choose_group(int64_t n, int64_t k) {
    int64_t group = 0;
    for (int64_t size = LEAST_GROUP; 2 * k * size <= n && k * size * size <= SELECTING_GAIN * n;
         size *= 2) {
        group = size;
    }
    return group;
}

sb_status sbi_cpu_sort(const sbi_exec *exec, const sbi_sort_args *args) {
    const int64_t n = sbi_last_size(&args->x), k = sbi_last_size(&args->indices);
    job j = {exec,
             sbi_cpu_kernels(exec),
             args,
             !sbi_dtype_is_float(args->x.dtype),
             .rows = sbi_view_count(&args->x) / n,
             .n = n,
             .k = k,
             .group = choose_group(n, k)};
    const int64_t work = args->backward ? sbi_ceil_div(k, 8)
                         : j.group > 0  ? k + n / SELECTING_GAIN
                                        : n;
    j.rows_per_task = sbi_ceil_div(THREAD_ELEMENTS, work);
    return sbi_parallel_for(sbi_threads_for(exec, j.rows * work, THREAD_ELEMENTS),
                            sbi_ceil_div(j.rows, j.rows_per_task),
                            args->backward ? unsort_rows : sort_rows, &j);
}
