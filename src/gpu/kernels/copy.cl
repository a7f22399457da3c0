/* Copies and casts between strided views, and filling memory. */
#include "gpu/kernels/elements.h"
#include "gpu/kernels/map_params.h"

KERNEL(copy_elements, MAP_THREADS, copy_params, GLOBAL void *to, GLOBAL const void *from) {
    const int to_type = (int)p.to.dtype, from_type = (int)p.from.dtype;
    for (int i = 0; i < MAP_EACH; i++) {
        const int64_t index = (GROUP * MAP_EACH + i) * MAP_THREADS + THREAD;
        if (index < p.count) {
            const uint64_t bits =
                load_bits(from, locate(&p.shape, &p.from, p.first + index), from_type);
            store_bits(to, locate(&p.shape, &p.to, p.first + index), to_type,
                       to_type == from_type ? bits : cast_bits(bits, from_type, to_type));
        }
    }
}

/* Four-byte elements, where `to` runs along the last axis and `from` along the one before. A square
 * goes through the group's memory, so that both sides are read and written in runs. */
KERNEL(copy_turned, MAP_THREADS, copy_params, GLOBAL uint32_t *to, GLOBAL const uint32_t *from) {
    SHARED uint32_t square[TURN_SIDE][TURN_SIDE + 1];
    const int last = (int)p.shape.ndim - 1, lane = THREAD % TURN_SIDE;
    const int64_t rows = p.shape.sizes[last - 1], columns = p.shape.sizes[last];
    const int64_t down = (rows + TURN_SIDE - 1) / TURN_SIDE,
                  across = (columns + TURN_SIDE - 1) / TURN_SIDE;
    const int64_t band = quotient(GROUP, across), matrix = quotient(band, down);
    const int64_t top = (band - matrix * down) * TURN_SIDE,
                  left = (GROUP - band * across) * TURN_SIDE;
    const int64_t corner = (matrix * rows + top) * columns + left;
    from += locate(&p.shape, &p.from, corner);
    to += locate(&p.shape, &p.to, corner);
    for (int j = THREAD / TURN_SIDE; j < TURN_SIDE; j += MAP_THREADS / TURN_SIDE) {
        if (top + lane < rows && left + j < columns) {
            square[lane][j] = from[lane * p.from.steps[last - 1] + j * p.from.steps[last]];
        }
    }
    BARRIER();
    for (int i = THREAD / TURN_SIDE; i < TURN_SIDE; i += MAP_THREADS / TURN_SIDE) {
        if (top + i < rows && left + lane < columns) {
            to[i * p.to.steps[last - 1] + lane * p.to.steps[last]] = square[i][lane];
        }
    }
}

/* A thread takes 16 bytes. A borrowed buffer of narrow elements may start at any address. */
KERNEL(store_bytes, MAP_THREADS, store_params, GLOBAL uint8_t *to) {
    const int64_t start = (GROUP * MAP_THREADS + THREAD) * 16;
    const int word = (int)(start % STORE_BYTES) / 4;
    to += p.offset;
    if (start + 16 <= p.count && (uint64_t)to % 4 == 0) {
        for (int i = 0; i < 4; i++) {
            ((GLOBAL uint32_t *)(to + start))[i] = p.words[word + i];
        }
        return;
    }
    for (int i = 0; i < 16 && start + i < p.count; i++) {
        to[start + i] = (uint8_t)(p.words[word + i / 4] >> 8 * (i % 4));
    }
}
