/* The inside of a packed matrix. */
#ifndef SBI_OPS_PACKED_H
#define SBI_OPS_PACKED_H

#include "ops/frame.h"
#include "ops/fused.h"

struct sb_packed {
    sb_tensor *panels; /* see base/args/panels.h */
    int isa;
    int64_t k, n;
};

/* Fails unless the matrix was packed for the call's device and instruction set. */
sb_status sbi_packed_check(const sbi_frame *frame, const sb_packed *packed);

/* a @ b; see `integers` in base/args/packed.h. */
sb_status sbi_packed_product(sb_context *context, sb_tensor **out, const sb_tensor *a,
                             const sb_packed *b, const sbi_epilogue *epilogue, bool integers);

#endif
