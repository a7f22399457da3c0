/* One level of a reduction: a result from each chunk of each row. */
#include "gpu/kernels/elements.h"
#include "gpu/kernels/reduce_params.h"
#include "gpu/kernels/rows.h"

#define TOP_BIT ((uint64_t)1 << 63)

/* Sums and extremes of float32. The least is minus the greatest of the negated terms. */
KERNEL(reduce_floats, ROWS_THREADS, reduce_params, WRITES(float) out, READS(float) x,
       READS(float) center) {
    SHARED float room[ROWS_THREADS];
    const seat s = take_seat(&p.rows, GROUP);
    const gpu_walk *xs = &p.views[REDUCE_X], *centers = &p.views[REDUCE_CENTER];
    const bool extreme = p.direction != 0;
    const float sign = p.direction < 0 ? -1.0f : 1.0f;
    float y = fold_start(extreme);
    x += start_of(&p.rows, &s, xs);
    if (extreme) {
        EACH_TERM(d, s.count) {
            y = vf_maximum(y, sign * x[term_at(&s, xs, d)]);
        }
    } else if (center) {
        center += start_of(&p.rows, &s, centers);
        EACH_TERM(d, s.count) {
            const float deviation = x[term_at(&s, xs, d)] - center[term_at(&s, centers, d)];
            y += deviation * deviation;
        }
    } else {
        EACH_TERM(d, s.count) {
            y += x[term_at(&s, xs, d)];
        }
    }
    y = sign * fold(&p.rows, &s, room, extreme, y);
    if (!p.is_last && s.leads_unit) {
        out[s.unit] = y;
    } else if (p.is_last && s.leads_row) {
        y = p.divides ? y / p.divisor : y;
        out[locate(&p.rows.kept, &p.views[REDUCE_OUT].kept, s.row)] =
            vf_canonical(p.takes_root ? vf_sqrt(y) : y);
    }
}

/* XOR with this turns an integer into a key, and back. The greatest key is the one wanted. */
INLINE uint64_t key_mask(int dtype, int direction) {
    const uint64_t mask = direction != 0 && is_signed(dtype) ? TOP_BIT : 0;
    return direction < 0 ? ~mask : mask;
}

/* The two zeros have one key, and NaN has the greatest. */
INLINE uint64_t key_of(uint64_t bits, int dtype, int direction) {
    if (!is_float(dtype)) {
        return (uint64_t)integer_of(bits, dtype) ^ key_mask(dtype, direction);
    }
    const float x = float_of(bits, dtype);
    const int64_t magnitude = vf_to_bits(x) & 0x7fffffff;
    return vf_is_nan(x) ? ~(uint64_t)0
                        : TOP_BIT + (uint64_t)(direction * (x < 0 ? -magnitude : magnitude));
}

typedef struct candidate {
    uint64_t key, place;
} candidate;

INLINE candidate join(int direction, candidate a, uint64_t key, uint64_t place) {
    const bool better = key > a.key || (key == a.key && place < a.place);
    a.key = direction == 0 ? a.key + key : better ? key : a.key;
    a.place = better ? place : a.place;
    return a;
}

/* Integers' sums and extremes, and the places of any type's, none of which depend on the order.
 * Between levels the terms are keys, and `origins` and `places` hold their places. */
KERNEL(reduce_keys, ROWS_THREADS, reduce_params, GLOBAL void *out, WRITES(uint64_t) places,
       GLOBAL const void *x, READS(uint64_t) origins) {
    SHARED uint64_t keys[ROWS_THREADS], sources[ROWS_THREADS];
    const seat s = take_seat(&p.rows, GROUP);
    const gpu_walk *xs = &p.views[REDUCE_X];
    const int64_t start = start_of(&p.rows, &s, xs);
    candidate best = {0, ~(uint64_t)0};
    EACH_TERM(d, s.count) {
        const int64_t at = start + term_at(&s, xs, d);
        const uint64_t bits = load_bits(x, at, (int)xs->kept.dtype);
        best = join(p.direction, best, p.is_first ? key_of(bits, p.dtype, p.direction) : bits,
                    origins ? origins[at] : (uint64_t)(s.first + d));
    }
    keys[THREAD] = best.key;
    sources[THREAD] = best.place;
    BARRIER();
    if (!s.leads_unit) {
        return;
    }
    for (int lane = 1; lane < 1 << p.rows.lane_bits; lane++) {
        best = join(p.direction, best, keys[THREAD + lane * s.pitch],
                    sources[THREAD + lane * s.pitch]);
    }
    if (p.is_last) {
        const gpu_strides *to = &p.views[REDUCE_OUT].kept;
        store_bits(out, locate(&p.rows.kept, to, s.row), (int)to->dtype,
                   p.wants_place ? best.place : best.key ^ key_mask(p.dtype, p.direction));
        return;
    }
    ((GLOBAL uint64_t *)out)[s.unit] = best.key;
    if (places) {
        places[s.unit] = best.place;
    }
}
