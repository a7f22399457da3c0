/* Copying a line of elements from any type to any other. */
#ifndef SBI_CPU_CAST_H
#define SBI_CPU_CAST_H

#include "cpu/kernels.h"

/* Between lines of one type and length, keeping the bits. It writes through to.data. */
void sbi_move_line(sbi_line to, sbi_line from);

/* The same, or the contract's cast if the types differ. */
void sbi_cast_line(const sbi_kernels *kernels, sbi_line to, sbi_line from);

#endif
