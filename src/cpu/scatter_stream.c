/* Reductions without a sort, for narrow rows on a few threads. Each thread owns a range of
 * destinations, reads all the indices, and takes the edges that are its own, in order. */
#include "cpu/scatter_stream.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "cpu/isa.h"

enum {
    BLOCK = 2048,           /* edges that a thread sifts at a time */
    SAMPLES = 1024,         /* edges that are read to balance the ranges */
    SLICES = 256,           /* of the destinations; a range is a run of them */
    CACHED_FLOATS = 1 << 17 /* rows of this many need no prefetching */
};

typedef struct streaming {
    const sbi_exec *exec;
    sbi_scatter_plan plan;
    int64_t edges, *counts;
    const int64_t *bounds;
} streaming;

static int64_t sift(int64_t *own, const int64_t *to, int64_t first, int64_t end, int64_t low,
                    int64_t high) {
    int64_t count = 0;
    for (int64_t e = first; e < end; e++) {
        own[count] = e;
        count += (uint64_t)(to[e] - low) < (uint64_t)(high - low);
    }
    return count;
}

static void start_rows(const streaming *s, int64_t low, int64_t high) {
    float *states = s->plan.out + low * s->plan.width;
    const int64_t n = (high - low) * s->plan.width;
    if (s->plan.op <= SBI_SCATTER_MEAN) {
        memset(states, 0, (size_t)n * sizeof *states);
    } else {
        for (int64_t i = 0; i < n; i++) {
            states[i] = INFINITY;
        }
    }
    if (s->counts) {
        memset(s->counts + low, 0, (size_t)(high - low) * sizeof *s->counts);
    }
}

static sb_status stream_range(const void *argument, int64_t range) {
    const streaming *s = argument;
    const struct sbi_scatter_kernels *kernels = sbi_cpu_kernels(s->exec)->scatter;
    const int64_t low = s->bounds[range], high = s->bounds[range + 1], *to = s->plan.to;
    int64_t own[BLOCK], *counts = s->counts;
    start_rows(s, low, high);
    for (int64_t first = 0; first < s->edges; first += BLOCK) {
        SBI_TRY(sbi_exec_check(s->exec));
        const int64_t count = sift(own, to, first, sbi_min(s->edges, first + BLOCK), low, high);
        for (int64_t k = 0; counts && k < count; k++) {
            counts[to[own[k]]]++;
        }
        kernels->stream(&s->plan, own, count);
    }
    kernels->finish(&s->plan, low, high, counts);
    return SB_OK;
}

/* Cuts the destinations into ranges of about equal work, judged from a sample of the edges. False
 * if a hub makes that impossible. */
static bool balance(int64_t *bounds, int ranges, const sbi_scatter_args *args) {
    const int64_t *to = sbi_view_address(args->to), size = args->destinations;
    const int64_t slice = sbi_ceil_div(size, SLICES), step = sbi_ceil_div(args->edges, SAMPLES) | 1;
    int64_t work[SLICES] = {0}, total = size, done = 0;
    for (int64_t e = 0; e < args->edges; e += step) {
        work[to[e] / slice] += step;
        total += step;
    }
    const int64_t share = sbi_ceil_div(total, ranges);
    for (int64_t i = 0, range = 1; i * slice < size; i++) {
        const int64_t own = work[i] + sbi_min(slice, size - i * slice);
        if (own > share) {
            return false;
        }
        for (; range < ranges && done + own / 2 >= range * share; range++) {
            bounds[range] = i * slice;
        }
        done += own;
    }
    return true;
}

/* A sort pays for itself where a row's state stays in registers over many columns. */
static bool suits_streaming(const sbi_scatter_args *args) {
    const int64_t width = args->width;
    if (args->op > SBI_SCATTER_MIN) {
        return false;
    }
    if (args->heads > 1 && width <= 128 && width / args->heads < 16) {
        return true;
    }
    return width < 8 || (width <= (args->from ? 16 : 32) && 2 * args->edges >= args->destinations);
}

bool sbi_stream_ranges(sbi_ranges *ranges, int threads, const sbi_scatter_args *args) {
    if (!suits_streaming(args) || threads > SBI_MOST_RANGES) {
        return false;
    }
    ranges->count = args->width < 8 ? 1 : threads;
    for (int i = 0; i <= ranges->count; i++) {
        ranges->bounds[i] = i == 0 ? 0 : args->destinations;
    }
    return ranges->count <= 1 || balance(ranges->bounds, ranges->count, args);
}

sb_status sbi_stream_edges(const sbi_exec *exec, const sbi_scatter_plan *plan,
                           const sbi_scatter_args *args, const sbi_ranges *ranges) {
    streaming s = {exec, *plan, args->edges, NULL, ranges->bounds};
    s.plan.prefetch = (args->sources + args->destinations) * args->width > CACHED_FLOATS;
    if (plan->op != SBI_SCATTER_SUM) {
        s.counts = sbi_alloc((uint64_t)args->destinations * sizeof *s.counts);
        if (!s.counts) {
            return SB_ERROR_MEMORY;
        }
    }
    const sb_status status = sbi_parallel_for(ranges->count, ranges->count, stream_range, &s);
    sbi_free(s.counts);
    return status;
}
