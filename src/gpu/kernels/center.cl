/* Centring. A mask is dealt with first, by packing the visible values, since a value's place among
 * those decides its place in the sums. */
#include "gpu/kernels/center_params.h"
#include "gpu/kernels/digits.h"
#include "gpu/kernels/verdict.h"

KERNEL(center_count, CENTER_THREADS, center_params, GLOBAL const float *mask,
       GLOBAL int64_t *counts, GLOBAL uint8_t *verdicts) {
    SHARED uint32_t words[2];
    const int64_t end = least((GROUP + 1) * p.span, p.sets * p.length);
    uint32_t count = 0;
    bool bad = false;
    for (int64_t i = GROUP * p.span + THREAD; i < end; i += CENTER_THREADS) {
        count += mask[p.mask + i] != 0.0f;
        bad |= !is_flag(mask[p.mask + i]);
    }
    if (THREAD == 0) {
        words[0] = 0;
    }
    BARRIER();
    ATOMIC_ADD(words, count);
    give_verdict(verdicts + GROUP, words + 1, bad);
    if (THREAD == 0) {
        counts[GROUP] = words[0];
    }
}

/* The sum of the counts before this group's. `room` has one for each of 32 threads. */
INLINE int64_t count_before(LOCAL int64_t *room, GLOBAL const int64_t *counts, int64_t group) {
    int64_t sum = 0;
    if (THREAD < 32) {
        for (int64_t i = THREAD; i < group; i += 32) {
            sum += counts[i];
        }
        room[THREAD] = sum;
    }
    BARRIER();
    sum = 0;
    for (int i = 0; i < 32; i++) {
        sum += room[i];
    }
    return sum;
}

/* Set s comes to lie from packed[starts[s]] to just before packed[starts[s + 1]]. */
KERNEL(center_pack, CENTER_THREADS, center_params, GLOBAL const float *x, GLOBAL const float *mask,
       GLOBAL const int64_t *counts, GLOBAL float *packed, GLOBAL int64_t *starts) {
    SHARED int64_t room[32];
    SHARED uint32_t shown[CENTER_TEAMS]; /* a bit a thread */
    const int64_t total = p.sets * p.length, end = least((GROUP + 1) * p.span, total);
    int64_t done = count_before(room, counts, GROUP);
    for (int64_t first = GROUP * p.span; first < end; first += CENTER_THREADS) {
        const int64_t i = first + THREAD;
        const bool visible = i < end && mask[p.mask + i] != 0.0f;
        if (THREAD < CENTER_TEAMS) {
            shown[THREAD] = 0;
        }
        BARRIER();
        if (visible) {
            ATOMIC_ADD(shown + THREAD / 32, 1u << THREAD % 32);
        }
        BARRIER();
        int64_t place = done + count_bits(shown[THREAD / 32] & ((1u << THREAD % 32) - 1));
        for (int team = 0; team < CENTER_TEAMS; team++) {
            place += team < THREAD / 32 ? count_bits(shown[team]) : 0;
            done += count_bits(shown[team]);
        }
        const int64_t set = quotient(i, p.length);
        if (visible) {
            packed[place] = x[p.x + i];
        }
        if (i < end && i == set * p.length) {
            starts[set] = place;
        }
        if (i == total - 1) {
            starts[p.sets] = place + visible;
        }
        BARRIER();
    }
}

/* A value's deviation is (x - origin) - mean. The mean is +0 until it is known. */
typedef struct moments {
    float origin, mean, scale;
} moments;

INLINE moments learn(const center_params *p, moments m, int pass, float sum, int64_t count) {
    const float all = (float)count, others = (float)most(count - 1, 1);
    if (pass == CENTER_ESTIMATE) {
        m.origin += sum / all;
    } else if (pass == CENTER_MEAN) {
        m.mean = sum / all;
        m.scale = p->scaling == CENTER_LEAVE_ONE_OUT ? others / all : 1.0f;
    } else if (p->scaling <= CENTER_POPULATION_STD) {
        m.scale = vf_sqrt(sum / (p->scaling == CENTER_SAMPLE_STD ? others : all)) + p->eps;
    }
    return m;
}

/* One of the 32 lanes of a chunk's sum. */
INLINE float sum_lane(GLOBAL const float *x, int64_t first, int64_t end, moments m, bool squared) {
    const int count = (int)most(least(end - first, CENTER_CHUNK), 0);
    float sum = 0.0f;
    for (int i = THREAD % 32; i < count; i += 32) {
        const float deviation = (x[first + i] - m.origin) - m.mean;
        sum += squared ? deviation * deviation : deviation;
    }
    return sum;
}

/* Sets of one chunk take all the passes at once. Longer ones take a launch for each, and find the
 * earlier passes' results in `totals`, which is [pass][set]. */
KERNEL(center_chunks, CENTER_THREADS, center_params, GLOBAL const float *x,
       GLOBAL const float *mask, GLOBAL const float *packed, GLOBAL const int64_t *starts,
       GLOBAL const float *totals, GLOBAL float *sums, GLOBAL float *out) {
    SHARED float room[CENTER_THREADS];
    const int64_t team = GROUP * CENTER_TEAMS + THREAD / 32,
                  set = least(quotient(team, p.chunks), p.sets - 1);
    const int64_t skipped = (team - set * p.chunks) * CENTER_CHUNK; /* a spare team skips all */
    const int64_t start = p.masked ? starts[set] : p.x + set * p.length;
    const int64_t count = p.masked ? starts[set + 1] - start : p.length;
    moments m = {count > 0 ? packed[start] : 0.0f, 0.0f, 1.0f};
    for (int pass = 0; pass < p.first_pass; pass++) {
        m = learn(&p, m, pass, totals[pass * p.sets + set], count);
    }
    for (int pass = p.first_pass; pass <= vi_smaller(p.last_pass, CENTER_VARIANCE); pass++) {
        const float sum = fold_sum(
            room, sum_lane(packed, start + skipped, start + count, m, pass == CENTER_VARIANCE));
        m = learn(&p, m, pass, sum, count);
        if (p.chunks > 1 && skipped < p.length && THREAD % 32 == 0) {
            sums[p.sums + team] = sum;
        }
    }
    const int written =
        p.last_pass == CENTER_WRITE ? (int)least(p.length - skipped, CENTER_CHUNK) : 0;
    for (int i = THREAD % 32; i < written; i += 32) {
        const int64_t at = set * p.length + skipped + i;
        const float y = ((x[p.x + at] - m.origin) - m.mean) / m.scale;
        out[p.out + at] =
            m.scale == 0.0f || (p.masked && mask[p.mask + at] == 0.0f) ? 0.0f : vf_canonical(y);
    }
}

/* A higher level of the sum, where `length` is that of the level below. A chunk of hidden values
 * sums to +0, which changes no sum, as none is -0. */
KERNEL(center_level, CENTER_THREADS, center_params, GLOBAL const float *below, GLOBAL float *sums) {
    SHARED float room[CENTER_THREADS];
    const int64_t team = GROUP * CENTER_TEAMS + THREAD / 32,
                  set = least(quotient(team, p.chunks), p.sets - 1);
    const int64_t start = set * p.length, skipped = (team - set * p.chunks) * CENTER_CHUNK;
    const moments none = {0.0f, 0.0f, 1.0f};
    const float sum =
        fold_sum(room, sum_lane(below, start + skipped, start + p.length, none, false));
    if (skipped < p.length && THREAD % 32 == 0) {
        sums[p.sums + team] = sum;
    }
}
