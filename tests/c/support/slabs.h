/* Random shapes and layouts for the sweeps of softmax and the norms. */
#ifndef TESTS_SUPPORT_SLABS_H
#define TESTS_SUPPORT_SLABS_H

#include "support/support.h"

static inline arrangement random_arrangement(sbi_random *random) {
    return random_below(random, 2) ? PLAIN : (arrangement)random_below(random, 3);
}

/* Sizes around the edges of vectors, lanes and chunks, with about `room` elements in all. */
static inline int64_t random_shape(sbi_random *random, int ndim, int64_t *shape, int64_t room) {
    static const int64_t edges[] = {1, 2, 4, 8, 16, 32, 32, 64, 128, 256, 1024, 2048};
    int64_t count = 1;
    for (int i = 0, start = (int)random_below(random, 4); i < ndim; i++) {
        int64_t size;
        do {
            size = edges[random_below(random, SBI_COUNT(edges))] + random_below(random, 5) - 1;
        } while (size * count > room);
        count *= shape[(start + i) % ndim] = size == 0 && random_below(random, 2) ? 1 : size;
    }
    return count;
}

#endif
