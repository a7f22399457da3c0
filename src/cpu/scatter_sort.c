/* A stable counting sort of edges by key. A large one has two levels: chunks of edges are first
 * dealt into buckets of consecutive keys, and then each bucket is sorted in one thread's cache. */
#include "cpu/scatter_sort.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"

enum {
    MOST_BUCKETS = 128,
    MOST_CHUNKS = 64,
    PADDING = 16,          /* how far ahead of a bucket's next place to prefetch */
    CHUNK_EDGES = 1 << 14, /* at least */
    ONE_LEVEL = 1 << 16    /* up to this many edges stay in cache without buckets */
};

typedef struct sorting {
    const sbi_exec *exec;
    const int64_t *keys, *ends;
    int64_t count, size, *starts, *edges, *rows;
    int shift; /* a key's bucket is key >> shift */
    int64_t chunks, per_chunk, buckets;
    int64_t (*places)[MOST_BUCKETS]; /* for each chunk: counts, and then where to deal next */
    int64_t bucket_starts[MOST_BUCKETS + 1];
} sorting;

/* Turns counts into the places where their groups start. */
static void accumulate(int64_t *counts, int64_t n, int64_t first) {
    for (int64_t i = 0; i < n; i++) {
        const int64_t count = counts[i];
        counts[i] = first;
        first += count;
    }
}

static void find_rows(const sorting *s, int64_t first, int64_t end) {
    const int64_t *ends = s->ends, *edges = s->edges;
    int64_t *rows = s->rows;
    for (int64_t k = first; ends && k < end; k++) {
        rows[k] = ends[edges[k]];
    }
}

/* In both sorts, a group's cursor is the start of the next, which is where it comes to rest. */
static void sort_at_once(const sorting *s) {
    int64_t *cursors = s->starts + 1, *edges = s->edges;
    const int64_t *keys = s->keys, count = s->count;
    memset(cursors, 0, (size_t)s->size * sizeof *cursors);
    for (int64_t e = 0; e < count; e++) {
        cursors[keys[e]]++;
    }
    accumulate(cursors, s->size, 0);
    for (int64_t e = 0; e < count; e++) {
        edges[cursors[keys[e]]++] = e;
    }
    find_rows(s, 0, count);
}

static sb_status sort_bucket(const void *argument, int64_t bucket) {
    const sorting *s = argument;
    SBI_TRY(sbi_exec_check(s->exec));
    const int shift = s->shift;
    const int64_t mask = ((int64_t)1 << shift) - 1, lowest = bucket << shift;
    const int64_t keys = sbi_min(mask + 1, s->size - lowest);
    const int64_t first = s->bucket_starts[bucket], end = s->bucket_starts[bucket + 1];
    int64_t *cursors = s->starts + lowest + 1, *edges = s->edges;
    const size_t bytes = (size_t)(end - first) * sizeof *edges;
    const bool large = bytes > SBI_SCRATCH_LIMIT;
    int64_t *dealt = large ? sbi_alloc(bytes) : sbi_scratch(SBI_SCRATCH_TASK, bytes);
    if (!dealt) {
        return SB_ERROR_MEMORY;
    }
    memcpy(dealt, edges + first, bytes);
    memset(cursors, 0, (size_t)keys * sizeof *cursors);
    for (int64_t k = 0; k < end - first; k++) {
        cursors[dealt[k] & mask]++;
    }
    accumulate(cursors, keys, first);
    for (int64_t k = 0; k < end - first; k++) {
        edges[cursors[dealt[k] & mask]++] = dealt[k] >> shift;
    }
    sbi_free(large ? dealt : NULL);
    find_rows(s, first, end);
    return SB_OK;
}

static sb_status count_chunk(const void *argument, int64_t chunk) {
    const sorting *s = argument;
    const int64_t *keys = s->keys, end = sbi_min(s->count, (chunk + 1) * s->per_chunk);
    int64_t counts[MOST_BUCKETS] = {0};
    for (int64_t e = chunk * s->per_chunk; e < end; e++) {
        counts[keys[e] >> s->shift]++;
    }
    memcpy(s->places[chunk], counts, sizeof counts);
    return sbi_exec_check(s->exec);
}

/* Until its bucket is sorted, an edge is stored with its key's low bits below it. */
static sb_status deal_chunk(const void *argument, int64_t chunk) {
    const sorting *s = argument;
    const int shift = s->shift;
    const int64_t mask = ((int64_t)1 << shift) - 1;
    const int64_t *keys = s->keys, end = sbi_min(s->count, (chunk + 1) * s->per_chunk);
    int64_t *places = s->places[chunk], *edges = s->edges;
    for (int64_t e = chunk * s->per_chunk; e < end; e++) {
        const int64_t key = keys[e];
        const int64_t place = places[key >> shift]++;
        __builtin_prefetch(edges + place + PADDING, 1);
        edges[place] = e << shift | (key & mask);
    }
    return sbi_exec_check(s->exec);
}

static sb_status sort_by_buckets(sorting *s) {
    const int threads = sbi_threads_for(s->exec, s->count, CHUNK_EDGES);
    s->chunks = sbi_min(MOST_CHUNKS, s->count / CHUNK_EDGES);
    s->per_chunk = sbi_ceil_div(s->count, s->chunks);
    s->buckets = ((s->size - 1) >> s->shift) + 1;
    SBI_TRY(sbi_parallel_for(threads, s->chunks, count_chunk, s));
    int64_t place = 0;
    for (int64_t bucket = 0; bucket < s->buckets; bucket++) {
        s->bucket_starts[bucket] = place;
        for (int64_t chunk = 0; chunk < s->chunks; chunk++) {
            const int64_t count = s->places[chunk][bucket];
            s->places[chunk][bucket] = place;
            place += count;
        }
    }
    s->bucket_starts[s->buckets] = place;
    SBI_TRY(sbi_parallel_for(threads, s->chunks, deal_chunk, s));
    return sbi_parallel_for(threads, s->buckets, sort_bucket, s);
}

sb_status sbi_group_edges(const sbi_exec *exec, sbi_groups *groups, const int64_t *keys,
                          const int64_t *ends, int64_t count, int64_t size) {
    sorting s = {.exec = exec, .keys = keys, .ends = ends, .count = count, .size = size};
    while ((size - 1) >> s.shift >= MOST_BUCKETS) {
        s.shift++;
    }
    const bool two_levels = count > ONE_LEVEL && count <= INT64_MAX >> s.shift;
    const int64_t table = two_levels ? MOST_CHUNKS * MOST_BUCKETS : 0;
    const int64_t words = table + size + 1 + (ends ? 2 : 1) * count + PADDING;
    int64_t *memory = sbi_alloc((uint64_t)words * sizeof *memory);
    if (!memory) {
        return SB_ERROR_MEMORY;
    }
    s.places = (void *)memory;
    s.starts = memory + table;
    s.edges = s.starts + size + 1;
    s.rows = ends ? s.edges + count : s.edges;
    s.starts[0] = 0;
    const sb_status status = two_levels ? sort_by_buckets(&s) : (sort_at_once(&s), SB_OK);
    if (status != SB_OK) {
        sbi_free(memory);
        return status;
    }
    *groups = (sbi_groups){size, count, s.starts, s.edges, s.rows, memory};
    return SB_OK;
}
