/* Working memory of any size for a task. A function that carves its buffers from a space runs
 * twice: on a zeroed space to measure them, and again once the space is open. The memory is the
 * thread's SBI_SCRATCH_STAGE, unless it is too large for that or `shared` is set. */
#ifndef SBI_CPU_SPACE_H
#define SBI_CPU_SPACE_H

#include <stdbool.h>
#include <stdint.h>

#include "samebits/status.h"

typedef struct sbi_space {
    char *memory;
    uint64_t used;
    bool shared, allocated;
} sbi_space;

void *sbi_space_carve(sbi_space *space, int64_t rows, int64_t row_bytes);
/* Provides what has been measured, and starts over. */
sb_status sbi_space_open(sbi_space *space);
/* Returns `status`. */
sb_status sbi_space_close(sbi_space *space, sb_status status);

static inline float *sbi_space_floats(sbi_space *space, int64_t rows, int64_t width) {
    return sbi_space_carve(space, rows, width * (int64_t)sizeof(float));
}

/* Opens a zeroed space that holds one buffer, at `memory`. */
static inline sb_status sbi_space_open_floats(sbi_space *space, int64_t rows, int64_t width) {
    sbi_space_floats(space, rows, width);
    return sbi_space_open(space);
}

#endif
