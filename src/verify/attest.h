/* A GPU must give the committed digests before anyone may use it. */
#ifndef SBI_VERIFY_ATTEST_H
#define SBI_VERIFY_ATTEST_H

#include "gpu/gpu.h"

/* Runs conformance cases that reach every kernel, unless the verdict is known. A refusal is
 * SB_ERROR_DEVICE, and names the case. */
sb_status sbi_attest(sbi_gpu *gpu);

#endif
