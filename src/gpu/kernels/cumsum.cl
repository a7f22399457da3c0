/* Running sums. All threads load and store a tile, and one for each sequence runs its chains in the
 * group's memory, at an addition a step. The next tile's loads are under way meanwhile. */
#include "gpu/kernels/cumsum_params.h"

#define TILE (1 << CUMSUM_TILE_BITS)
#define EACH (TILE / CUMSUM_THREADS)
/* A sequence has a slot before its steps, which also puts its neighbours in other banks. */
#define SLOTS (TILE + CUMSUM_THREADS)

/* A thread's elements in the first tile. Those of an absent sequence are past the end. */
typedef struct share {
    int64_t x[EACH], out[EACH], left[EACH];
    int slot[EACH];
} share;

INLINE void find_share(share *own, const cumsum_params *p, int64_t group, LOCAL int64_t *starts) {
    const int bits = p->sequence_bits, step_bits = CUMSUM_TILE_BITS - bits;
    if (THREAD < 1 << bits) {
        const int64_t sequence = least((group << bits) + THREAD, p->shape.count - 1);
        starts[2 * THREAD] = locate(&p->shape, &p->x, sequence);
        starts[2 * THREAD + 1] = locate(&p->shape, &p->out, sequence);
    }
    BARRIER();
    UNROLL
    for (int i = 0; i < EACH; i++) {
        const int at = i * CUMSUM_THREADS + THREAD;
        const int sequence = p->across ? at & ((1 << bits) - 1) : at >> step_bits;
        const int j = p->across ? at >> bits : at & ((1 << step_bits) - 1);
        own->x[i] = starts[2 * sequence] + j * p->x_step;
        own->out[i] = starts[2 * sequence + 1] + j * p->out_step;
        own->left[i] = (group << bits) + sequence < p->shape.count ? p->n - j : 0;
        own->slot[i] = (sequence << step_bits) + sequence + 1 + j;
    }
}

#define LOAD_TILE(into, first)                                                                     \
    UNROLL                                                                                         \
    for (int i = 0; i < EACH; i++) {                                                               \
        into[i] = (first) < own.left[i] ? x[own.x[i] + (first)*p.x_step] : 0;                      \
    }

/* Replaces the tile's terms with their running sums from `total`, which goes in the slot before. A
 * batch is read before it is summed, so that the chain does not wait for memory. */
#define DEFINE_CHAIN(name, type)                                                                   \
    INLINE type name(LOCAL type *tile, int steps, int64_t left, type total) {                      \
        BARRIER();                                                                                 \
        if (THREAD * steps < TILE) {                                                               \
            LOCAL type *line = tile + THREAD * (steps + 1);                                        \
            *line++ = total;                                                                       \
            for (int j = 0; j < steps && j < left; j += EACH) {                                    \
                type batch[EACH];                                                                  \
                UNROLL                                                                             \
                for (int i = 0; i < EACH; i++) {                                                   \
                    batch[i] = line[j + i];                                                        \
                }                                                                                  \
                UNROLL                                                                             \
                for (int i = 0; i < EACH; i++) {                                                   \
                    line[j + i] = total += batch[i];                                               \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        BARRIER();                                                                                 \
        return total;                                                                              \
    }

DEFINE_CHAIN(chain_floats, float)
DEFINE_CHAIN(chain_integers, uint64_t)

/* What a step loses depends only on the sums around it, so the losses are formed in parallel,
 * between the chain of the sums and their own. */
KERNEL(cumsum_floats, CUMSUM_THREADS, cumsum_params, GLOBAL float *out, GLOBAL const float *x) {
    SHARED float sums[SLOTS];
    SHARED float errors[SLOTS];
    SHARED int64_t starts[2 * CUMSUM_THREADS];
    const int steps = TILE >> p.sequence_bits;
    share own;
    find_share(&own, &p, GROUP, starts);
    float sum = 0.0f, error = 0.0f, next[EACH], terms[EACH];
    LOAD_TILE(next, 0)
    for (int64_t first = 0; first < p.n; first += steps) {
        UNROLL
        for (int i = 0; i < EACH; i++) {
            sums[own.slot[i]] = terms[i] = next[i];
        }
        LOAD_TILE(next, first + steps)
        sum = chain_floats(sums, steps, p.n - first, sum);
        UNROLL
        for (int i = 0; i < EACH; i++) {
            const float s = sums[own.slot[i] - 1], t = sums[own.slot[i]], b = t - s;
            errors[own.slot[i]] = (s - (t - b)) + (terms[i] - b);
        }
        error = chain_floats(errors, steps, p.n - first, error);
        UNROLL
        for (int i = 0; i < EACH; i++) {
            const float s = sums[own.slot[i]], e = errors[own.slot[i]];
            const bool finite = vf_to_bits(vf_abs(e)) < 0x7f800000;
            if (first < own.left[i]) {
                out[own.out[i] + first * p.out_step] = vf_canonical(finite ? s + e : s);
            }
        }
    }
}

KERNEL(cumsum_integers, CUMSUM_THREADS, cumsum_params, GLOBAL uint64_t *out,
       GLOBAL const uint64_t *x) {
    SHARED uint64_t sums[SLOTS];
    SHARED int64_t starts[2 * CUMSUM_THREADS];
    const int steps = TILE >> p.sequence_bits;
    share own;
    find_share(&own, &p, GROUP, starts);
    uint64_t sum = 0, next[EACH];
    LOAD_TILE(next, 0)
    for (int64_t first = 0; first < p.n; first += steps) {
        UNROLL
        for (int i = 0; i < EACH; i++) {
            sums[own.slot[i]] = next[i];
        }
        LOAD_TILE(next, first + steps)
        sum = chain_integers(sums, steps, p.n - first, sum);
        UNROLL
        for (int i = 0; i < EACH; i++) {
            if (first < own.left[i]) {
                out[own.out[i] + first * p.out_step] = sums[own.slot[i]];
            }
        }
    }
}
