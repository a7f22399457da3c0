/* What the files behind ops/fused.h share. */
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

/* The view as a matrix whose columns are the axis `across`, if its other axes make one. */
bool sbi_as_rows(sbi_strided *rows, const sbi_view *view, int across);

/* Gives a new tensor, which nobody else has seen, the strides that put `across` last in memory. */
void sbi_lay_across(sb_tensor *fresh, int across);

/* The product that `args` begins to describe, and then the epilogue. The result's axis `across`
 * holds the columns. The caller has declared the inputs, and this declares the output. */
typedef struct sbi_fusion {
    sbi_packed_args args; /* with no panels, args.conv is an ordinary convolution */
    const sbi_epilogue *epilogue;
    int ndim, across;
    int64_t shape[SB_MAX_DIMS];
} sbi_fusion;

sb_status sbi_fuse(sbi_frame *frame, sb_tensor **out, sbi_fusion *fusion);

/* a @ b; see `integers` in base/args/packed.h. */
sb_status sbi_packed_product(sb_context *context, sb_tensor **out, const sb_tensor *a,
                             const sb_packed *b, const sbi_epilogue *epilogue, bool integers);

#endif
