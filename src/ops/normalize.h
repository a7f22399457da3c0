#ifndef SBI_OPS_NORMALIZE_H
#define SBI_OPS_NORMALIZE_H

#include "samebits/rl.h"

/* sb_rl_normalize, whose messages call its input `name`. */
sb_status sbi_normalize(sb_context *context, sb_tensor **out, const char *name, const sb_tensor *x,
                        const sb_rl_normalize_options *options);

#endif
