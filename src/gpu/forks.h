/* No vendor supports a GPU in the child of a process that had loaded its driver. */
#ifndef SBI_GPU_FORKS_H
#define SBI_GPU_FORKS_H

#include <stdbool.h>

#include "samebits/status.h"

/* To be called before a driver is loaded. */
void sbi_gpu_watch_forks(void);

/* Whether this process is such a child; and the same as an error. */
bool sbi_gpu_is_inherited(void);
sb_status sbi_gpu_check_process(void);

#endif
