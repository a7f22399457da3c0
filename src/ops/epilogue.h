/* Running a product and then its epilogue, for the files behind ops/fused.h. */
#ifndef SBI_OPS_EPILOGUE_H
#define SBI_OPS_EPILOGUE_H

#include "ops/frame.h"
#include "ops/fused.h"

/* The view as a matrix whose columns are the axis `across`, if its other axes make one. */
bool sbi_as_rows(sbi_strided *rows, const sbi_view *view, int across);

/* The product that `args` begins to describe, and then the epilogue. The result's axis `across`
 * holds the columns. The caller has declared the inputs, and this declares the output. */
typedef struct sbi_fusion {
    sbi_packed_args args; /* with no panels, args.conv is an ordinary convolution */
    const sbi_epilogue *epilogue;
    int ndim, across;
    int64_t shape[SB_MAX_DIMS];
} sbi_fusion;

sb_status sbi_fuse(sbi_frame *frame, sb_tensor **out, sbi_fusion *fusion);

#endif
