/* The instruction sets that this build has and this processor runs. sb_isa_name lists them. */
#ifndef SBI_CPU_ISA_H
#define SBI_CPU_ISA_H

#include "cpu/kernels.h"

/* Those of the call's instruction set. */
const sbi_kernels *sbi_cpu_kernels(const sbi_exec *exec);

#endif
