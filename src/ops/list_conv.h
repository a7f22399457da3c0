/* The parameters of convolution and pooling in the list. Those that are pairs give the height's
 * number and then the width's, and 1-D operations ignore the second. */
#ifndef SBI_OPS_LIST_CONV_H
#define SBI_OPS_LIST_CONV_H

#include "ops/entry.h"
#include "samebits/conv.h"

#define SBI_SLIDE_PARAMS                                                                           \
    "stride_h", "stride_w", "dilation_h", "dilation_w", "top", "left", "bottom", "right"
#define SBI_WINDOW_PARAMS SBI_SLIDE_PARAMS, "kernel_h", "kernel_w", "ceil_mode"

#define SBI_PAIR(p, i)                                                                             \
    { sbi_param_int64((p)[i]), sbi_param_int64((p)[(i) + 1]) }

#define SBI_CONV_OPTIONS(p)                                                                        \
    (&(sb_conv_options){sizeof(sb_conv_options), SBI_PAIR(p, 0), SBI_PAIR(p, 2), SBI_PAIR(p, 4),   \
                        SBI_PAIR(p, 6), sbi_param_int64((p)[8])})
#define SBI_POOL_OPTIONS(p, count_include_pad)                                                     \
    (&(sb_pool_options){sizeof(sb_pool_options), SBI_PAIR(p, 8), SBI_PAIR(p, 0), SBI_PAIR(p, 2),   \
                        SBI_PAIR(p, 4), SBI_PAIR(p, 6), (p)[10] != 0, count_include_pad})

#endif
