/* Bad flags and actions. Kernels say only whether they saw one (kernels/verdict.h), and then the
 * host looks for it. */
#ifndef SBI_GPU_FLAGS_H
#define SBI_GPU_FLAGS_H

#include "base/args/scan.h"
#include "gpu/job.h"

/* Waits for the verdicts, which are a line of bytes. If one is set, it fails with the first bad
 * step in C order. Views are by role, and only the mask, the two flags, the actions and the edge
 * (as a flag) are read, where they have a name. */
sb_status sbi_gpu_check_flags(sbi_job *job, const sbi_view *verdicts,
                              const char *const names[SBI_ROLES], const sbi_view views[SBI_ROLES],
                              int64_t actions);

#endif
