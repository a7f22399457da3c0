#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_draw(sbi_job *job, const sbi_draw_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "draw is not built");
}
