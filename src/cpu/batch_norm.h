/* The norm primitive's driver for the two kinds of batch norm. */
#ifndef SBI_CPU_BATCH_NORM_H
#define SBI_CPU_BATCH_NORM_H

#include "base/args/norm.h"

sb_status sbi_cpu_batch_norm(const sbi_exec *exec, const sbi_norm_args *args);

#endif
