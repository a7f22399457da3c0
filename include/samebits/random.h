/* Random numbers from Philox4x32-10. An element depends on the generator and on its position in C
 * order, so threads, devices and strides don't matter. The formulas are in docs/numerics.md. */
#ifndef SAMEBITS_RANDOM_H
#define SAMEBITS_RANDOM_H

#include "tensor.h"

/* Start from {seed, 0}. A draw that succeeds uses `stream` and then adds one to it, so a copy of
 * the struct replays what follows. Threads that share a generator must take turns. */
typedef struct sb_generator {
    uint64_t seed, stream;
} sb_generator;

#endif
