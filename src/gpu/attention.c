#include "gpu/primitives.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

sb_status sbi_gpu_attention(sbi_job *job, const sbi_attention_args *args) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "attention is not built");
}
