#include "cpu/space.h"

#include "base/memory.h"

/* A size that overflows sticks at the largest, which no allocation can have. */
void *sbi_space_carve(sbi_space *space, int64_t rows, int64_t row_bytes) {
    void *start = space->memory ? space->memory + space->used : NULL;
    uint64_t bytes;
    if (__builtin_mul_overflow((uint64_t)rows, (uint64_t)row_bytes, &bytes) ||
        __builtin_add_overflow(space->used, bytes, &space->used) ||
        __builtin_add_overflow(space->used, -bytes % SBI_ALIGNMENT, &space->used)) {
        space->used = UINT64_MAX;
    }
    return start;
}

sb_status sbi_space_open(sbi_space *space) {
    space->allocated = space->shared || space->used > SBI_SCRATCH_LIMIT;
    space->memory = space->allocated ? sbi_alloc(space->used)
                                     : sbi_scratch(SBI_SCRATCH_STAGE, (size_t)space->used);
    space->used = 0;
    return space->memory ? SB_OK : SB_ERROR_MEMORY;
}

sb_status sbi_space_close(sbi_space *space, sb_status status) {
    if (space->allocated) {
        sbi_free(space->memory);
    }
    return status;
}
