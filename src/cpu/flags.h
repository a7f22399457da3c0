/* Flags: values of any type that must be 0 or 1, once rounded to float32. */
#ifndef SBI_CPU_FLAGS_H
#define SBI_CPU_FLAGS_H

#include "base/error.h"

static inline sb_status sbi_check_flag(const char *name, float value) {
    if (value != 0 && value != 1) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s holds %.9g, but a flag must be 0 or 1", name, value);
    }
    return SB_OK;
}

#endif
