/* The CPU's entries for the back-end table, which base/backend.h describes. device.c sets the
 * floating-point mode around them. */
#ifndef SBI_CPU_PRIMITIVES_H
#define SBI_CPU_PRIMITIVES_H

#include "cpu/isa.h"

sb_status sbi_cpu_read(const sbi_exec *exec, const sbi_view *from, int64_t first, int64_t count,
                       void *host);
sb_status sbi_cpu_copy(const sbi_exec *exec, const sbi_view *to, const sbi_view *from);
sb_status sbi_cpu_range(const sbi_exec *exec, const sbi_view *from, double *least,
                        double *greatest);
sb_status sbi_cpu_fixed_decode(const sbi_exec *exec, const sbi_view *to, const sbi_view *from);

#define SBI_DECLARE_PRIMITIVE(name)                                                                \
    sb_status sbi_cpu_##name(const sbi_exec *exec, const sbi_##name##_args *args);
SBI_PRIMITIVES(SBI_DECLARE_PRIMITIVE)

#endif
