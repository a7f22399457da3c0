/* A merge sort of items. A thread makes SORT_EACH neighbours of the result at a time, having found
 * by bisection how many of those before them come from each side. */
#include "gpu/kernels/elements.h"
#include "gpu/kernels/items.h"
#include "gpu/kernels/sort_params.h"

#define PADDING (~(uint64_t)0) /* above every item */
/* A gap after each thread's items puts neighbouring threads in different banks. */
#define SLOT(i) ((i) + (int)((uint32_t)(i) / SORT_EACH))
#define TILE_SLOTS (SORT_TILE + SORT_THREADS)

/* Sets `taken` to how many of the first `count` merged items come from the first run. */
#define BISECT(type, taken, count, first_size, second_size, in_order)                              \
    taken = (count) > (second_size) ? (count) - (second_size) : 0;                                 \
    for (type high = (count) < (first_size) ? (count) : (first_size); taken < high;) {             \
        const type i = (taken + high) / 2, j = (count)-1 - i;                                      \
        const bool more = in_order;                                                                \
        taken = more ? i + 1 : taken;                                                              \
        high = more ? high : i;                                                                    \
    }

/* Items from number `skipped` on, of the merge of the runs that meet at `middle`. */
INLINE void merge_own(uint64_t *own, LOCAL const uint64_t *tile, int start, int middle, int end,
                      int skipped) {
    int taken;
    BISECT(int, taken, skipped, middle - start, end - middle,
           tile[SLOT(start + i)] <= tile[SLOT(middle + j)])
    int a = start + taken, b = middle + skipped - taken;
    uint64_t x = a < middle ? tile[SLOT(a)] : PADDING, y = b < end ? tile[SLOT(b)] : PADDING;
    UNROLL
    for (int i = 0; i < SORT_EACH; i++) {
        const bool first = x <= y;
        own[i] = first ? x : y;
        a += first;
        b += !first;
        const int at = first ? a : b;
        const uint64_t next = at < (first ? middle : end) ? tile[SLOT(at)] : PADDING;
        x = first ? next : x;
        y = first ? y : next;
    }
}

/* By odd-even transposition, whose indices are constants. */
INLINE void sort_own(uint64_t *own, LOCAL const uint64_t *tile) {
    UNROLL
    for (int i = 0; i < SORT_EACH; i++) {
        own[i] = tile[SLOT(THREAD * SORT_EACH) + i];
    }
    UNROLL
    for (int pass = 0; pass < SORT_EACH; pass++) {
        UNROLL
        for (int i = 0; i < SORT_EACH - 1; i++) {
            const uint64_t x = own[i], y = own[i + 1];
            const bool swaps = i % 2 == pass % 2 && y < x;
            own[i] = swaps ? y : x;
            own[i + 1] = swaps ? x : y;
        }
    }
}

INLINE void put_own(LOCAL uint64_t *tile, const uint64_t *own) {
    UNROLL
    for (int i = 0; i < SORT_EACH; i++) {
        tile[SLOT(THREAD * SORT_EACH) + i] = own[i];
    }
}

INLINE uint32_t key_of(uint64_t bits, int dtype, bool high_half) {
    const uint32_t top = 0x80000000, low = (uint32_t)bits, magnitude = low & ~top;
    if (dtype == FLOAT32) {
        return magnitude > 0x7f800000 ? 0xffffffff : low & top ? top - magnitude : top + magnitude;
    }
    const uint32_t bias = is_signed(dtype) && (high_half || dtype != INT64) ? top : 0;
    return (uint32_t)(high_half ? bits >> 32 : (uint64_t)integer_of(bits, dtype)) ^ bias;
}

INLINE uint64_t load_item(const sort_tiles_params *p, GLOBAL const void *x,
                          GLOBAL const uint64_t *earlier, int64_t row, int64_t j) {
    if (p->source == SORT_ITEMS) {
        return earlier[row * p->n + j];
    }
    const bool high_half = p->source == SORT_HIGH_HALVES;
    const int64_t at = row * p->n + (high_half ? item_position(earlier[row * p->n + j]) : j);
    return item_of(key_of(load_bits(x, p->offset + at, p->dtype), p->dtype, high_half) ^ p->flip,
                   j);
}

/* A tile is a piece of one long row, or as many short rows as fit. */
KERNEL(sort_tiles, SORT_THREADS, sort_tiles_params, GLOBAL uint64_t *items, GLOBAL const void *x,
       GLOBAL const uint64_t *earlier) {
    SHARED uint64_t tile[TILE_SLOTS];
    const int shift = 63 - LEADING_ZEROS(p.span);
    const int64_t first_run = GROUP * (SORT_TILE >> shift), first_row = quotient(first_run, p.runs);
    const int64_t left = (first_run - first_row * p.runs) * SORT_TILE;
    for (int i = THREAD; i < SORT_TILE; i += SORT_THREADS) {
        const int64_t row = first_row + (i >> shift), j = left + (i & (p.span - 1));
        tile[SLOT(i)] = row < p.rows && j < p.n ? load_item(&p, x, earlier, row, j) : PADDING;
    }
    BARRIER();
    uint64_t own[SORT_EACH];
    sort_own(own, tile);
    put_own(tile, own);
    BARRIER();
    for (int size = SORT_EACH; size < p.span; size *= 2) {
        const int start = THREAD * SORT_EACH & -2 * size;
        merge_own(own, tile, start, start + size, start + 2 * size, THREAD * SORT_EACH - start);
        BARRIER();
        put_own(tile, own);
        BARRIER();
    }
    for (int i = THREAD; i < SORT_TILE; i += SORT_THREADS) {
        const int64_t run = first_run + (i >> shift), j = i & (p.span - 1);
        if (run < p.rows * p.runs && j < p.kept) {
            items[run * p.kept + j] = tile[SLOT(i)];
        }
    }
}

/* A group makes a tile of a pair's result. A row's last run may have no partner. */
KERNEL(sort_merge, SORT_THREADS, sort_merge_params, GLOBAL uint64_t *to,
       GLOBAL const uint64_t *from) {
    SHARED uint64_t tile[TILE_SLOTS];
    SHARED int64_t from_first[2]; /* before the tile's start, and before its end */
    const int64_t pair = quotient(GROUP, p.tiles), row = quotient(pair, p.pairs);
    const int64_t run = 2 * (pair - row * p.pairs), left = (GROUP - pair * p.tiles) * SORT_TILE;
    const int64_t second_size = run + 1 < p.runs ? p.size : 0;
    const int64_t filled = least(p.kept, p.size + second_size);
    const int64_t start = least(left, filled), end = least(left + SORT_TILE, filled);
    from += (row * p.runs + run) * p.size;
    if (THREAD < 2) {
        const int64_t count = THREAD == 0 ? start : end;
        int64_t taken;
        BISECT(int64_t, taken, count, p.size, second_size, from[i] <= from[p.size + j])
        from_first[THREAD] = taken;
    }
    BARRIER();
    const int middle = (int)(from_first[1] - from_first[0]), count = (int)(end - start);
    const int64_t a = from_first[0], b = p.size + start - a - middle;
    for (int i = THREAD; i < count; i += SORT_THREADS) {
        tile[SLOT(i)] = from[(i < middle ? a : b) + i];
    }
    BARRIER();
    uint64_t own[SORT_EACH];
    merge_own(own, tile, 0, middle, count, THREAD * SORT_EACH);
    BARRIER();
    put_own(tile, own);
    BARRIER();
    for (int i = THREAD; i < SORT_TILE && left + i < p.kept; i += SORT_THREADS) {
        to[pair * p.kept + left + i] = tile[SLOT(i)];
    }
}

KERNEL(sort_store, SORT_THREADS, sort_move_params, GLOBAL int64_t *indices, GLOBAL void *values,
       GLOBAL const void *x, GLOBAL const uint64_t *items, GLOBAL const uint64_t *by_low) {
    const int64_t at = GROUP * SORT_THREADS + THREAD, row = quotient(at, p.k);
    if (at >= p.shape.count) {
        return;
    }
    const int64_t position = item_position(items[at]);
    const int64_t j = p.has_halves ? item_position(by_low[row * p.n + position]) : position;
    indices[locate(&p.shape, &p.indices, at)] = j;
    if (p.has_values) {
        const int dtype = (int)p.x.dtype;
        const uint64_t bits = load_bits(x, locate(&p.shape, &p.x, at) + j * p.x_step, dtype);
        store_bits(values, locate(&p.shape, &p.values, at), dtype,
                   dtype == BOOL ? bits != 0 : bits);
    }
}

KERNEL(sort_backward, SORT_THREADS, sort_move_params, GLOBAL const int64_t *indices,
       GLOBAL const uint32_t *values, GLOBAL uint32_t *x) {
    const int64_t at = GROUP * SORT_THREADS + THREAD;
    if (at < p.shape.count) {
        const int64_t j = indices[locate(&p.shape, &p.indices, at)];
        x[locate(&p.shape, &p.x, at) + j * p.x_step] = values[locate(&p.shape, &p.values, at)];
    }
}
