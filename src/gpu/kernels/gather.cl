/* Checking indices, and moving single elements by them. */
#include "gpu/kernels/elements.h"
#include "gpu/kernels/gather_params.h"
#include "gpu/kernels/items.h"
#include "math/combine.h"

typedef struct places {
    int64_t picked, index, table;
} places;

INLINE places moved(const gather_params *p, places at, int axis, int64_t distance) {
    at.picked += distance * p->views[GATHER_PICKED].steps[axis];
    at.index += distance * p->views[GATHER_INDEX].steps[axis];
    at.table += distance * p->views[GATHER_TABLE].steps[axis];
    return at;
}

/* `locate` for the three views, which share its divisions. */
INLINE places locate_all(const gather_params *p, int64_t position) {
    places at = {p->views[GATHER_PICKED].offset, p->views[GATHER_INDEX].offset,
                 p->views[GATHER_TABLE].offset};
    for (int axis = (int)p->shape.ndim - 1; axis > 0; axis--) {
        const int64_t outer = quotient(position, p->shape.sizes[axis]);
        at = moved(p, at, axis, position - outer * p->shape.sizes[axis]);
        position = outer;
    }
    return moved(p, at, 0, position);
}

/* A bad index is copied as it is, for the message. */
KERNEL(gather_check, GATHER_THREADS, gather_check_params, GLOBAL int64_t *copy,
       GLOBAL const void *index, GLOBAL uint32_t *first_bad) {
    for (int i = 0; i < GATHER_EACH; i++) {
        const int64_t position = (GROUP * GATHER_EACH + i) * GATHER_THREADS + THREAD;
        if (position < p.count) {
            const int64_t given = load_integer(
                index, locate(&p.shape, &p.index, p.first + position), (int)p.index.dtype);
            const int64_t wrapped = given < 0 ? given + p.wrap : given;
            const bool good = wrapped >= 0 && wrapped < p.limit;
            copy[p.copy_offset + p.first + position] = good ? wrapped : given;
            if (!good) {
                ATOMIC_MIN(first_bad, position);
            }
        }
    }
}

/* A thread has all of its loads under way before it stores. */
KERNEL(gather_pick, GATHER_THREADS, gather_params, GLOBAL void *picked, GLOBAL const int64_t *index,
       GLOBAL const void *table) {
    const int dtype = (int)p.views[GATHER_PICKED].dtype;
    const int64_t first = GROUP * GATHER_EACH * GATHER_THREADS + THREAD;
    places at[GATHER_EACH];
    int64_t chosen[GATHER_EACH];
    uint64_t bits[GATHER_EACH];
    UNROLL
    for (int i = 0; i < GATHER_EACH; i++) {
        at[i] = locate_all(&p, least(first + i * GATHER_THREADS, p.shape.count - 1));
        chosen[i] = index[at[i].index];
    }
    UNROLL
    for (int i = 0; i < GATHER_EACH; i++) {
        bits[i] = load_bits(table, at[i].table + chosen[i] * p.table_step, dtype);
    }
    UNROLL
    for (int i = 0; i < GATHER_EACH; i++) {
        if (first + i * GATHER_THREADS < p.shape.count) {
            store_bits(picked, at[i].picked, dtype, bits[i]);
        }
    }
}

INLINE void add_one(const gather_params *p, places line, int64_t j, GLOBAL const void *picked,
                    GLOBAL const int64_t *index, GLOBAL void *table) {
    const int how = (int)p->how, dtype = (int)p->views[GATHER_PICKED].dtype;
    const int64_t at = line.table + index[line.index + j * p->index_step] * p->table_step;
    const uint64_t term = load_bits(picked, line.picked + j * p->picked_step, dtype);
    if (how == SBI_COMBINE_SET) {
        store_bits(table, at, dtype, term);
    } else if (dtype == FLOAT32) {
        GLOBAL float *to = (GLOBAL float *)table + at;
        *to = vf_canonical(sbi_combine_floats(how, *to, vf_from_bits((vu)term)));
    } else {
        GLOBAL int64_t *to = (GLOBAL int64_t *)table + at;
        *to = sbi_combine_integers(how, *to, (int64_t)term);
    }
}

/* A thread takes a line. */
KERNEL(gather_add_lines, GATHER_THREADS, gather_params, GLOBAL const void *picked,
       GLOBAL const int64_t *index, GLOBAL void *table) {
    const int64_t line = GROUP * GATHER_THREADS + THREAD;
    if (line < p.shape.count) {
        const places at = locate_all(&p, line);
#pragma unroll 1 /* each step waits for the last, so unrolling would only cost registers */
        for (int64_t j = 0; j < p.n; j++) {
            add_one(&p, at, j, picked, index, table);
        }
    }
}

/* `items` has each line in the order of its indices' low halves. The thread at the start of a run
 * of equal keys takes the run. */
KERNEL(gather_add_runs, GATHER_THREADS, gather_params, GLOBAL const void *picked,
       GLOBAL const int64_t *index, GLOBAL void *table, GLOBAL const uint64_t *items) {
    const int64_t start = GROUP * GATHER_THREADS + THREAD, line = quotient(start, p.n);
    if (line >= p.shape.count) {
        return;
    }
    const int64_t key = item_key(items[start]);
    if (start == line * p.n || item_key(items[start - 1]) != key) {
        const places at = locate_all(&p, line);
        for (int64_t i = start; i < (line + 1) * p.n && item_key(items[i]) == key; i++) {
            add_one(&p, at, item_position(items[i]), picked, index, table);
        }
    }
}
