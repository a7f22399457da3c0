/* The CPU back end. */
#ifndef SBI_CPU_CPU_H
#define SBI_CPU_CPU_H

#include "base/backend.h"

const sbi_device *sbi_cpu_device(void);

#endif
