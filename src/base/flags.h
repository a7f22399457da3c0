/* Flags and actions: values of any type, which are checked once rounded to float32. */
#ifndef SBI_BASE_FLAGS_H
#define SBI_BASE_FLAGS_H

#include <math.h>

#include "base/args/scan.h"
#include "base/error.h"

static inline sb_status sbi_check_flag(const char *name, float value) {
    if (value != 0 && value != 1) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s holds %.9g, but a flag must be 0 or 1", name, value);
    }
    return SB_OK;
}

/* One step of a scan, by role. Only the mask, the two flags and the action are read, and those
 * without a name must be 0. */
static inline sb_status sbi_check_step(const char *const names[SBI_ROLES],
                                       const float step[SBI_ROLES], float actions) {
    SBI_TRY(sbi_check_flag(names[SBI_ROLE_MASK], step[SBI_ROLE_MASK]));
    if (names[SBI_ROLE_MASK] && step[SBI_ROLE_MASK] == 0) {
        return SB_OK;
    }
    SBI_TRY(sbi_check_flag(names[SBI_ROLE_TERMINATED], step[SBI_ROLE_TERMINATED]));
    SBI_TRY(sbi_check_flag(names[SBI_ROLE_TRUNCATED], step[SBI_ROLE_TRUNCATED]));
    const float action = step[SBI_ROLE_ACTIONS];
    if (names[SBI_ROLE_ACTIONS] && !(action >= 0 && action < actions && action == truncf(action))) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "actions holds %.9g, but an action must be a whole number from 0 to %.0f",
                        action, actions - 1);
    }
    return SB_OK;
}

/* For when a second look finds no fault. */
static inline sb_status sbi_fail_flags_changed(void) {
    return SBI_FAIL(SB_ERROR_VALUE, "a flag or an action changed while the call was reading it");
}

#endif
