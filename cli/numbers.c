#include "numbers.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static sb_status read_whole(const char *name, const char *text, uint64_t least, uint64_t most,
                            uint64_t *value) {
    if (!text) {
        return SB_OK;
    }
    errno = 0;
    *value = strtoull(text, NULL, 10);
    if (text[strspn(text, "0123456789")] || errno || *value < least || *value > most) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s is '%.100s', but must be a whole number from %" PRIu64 " to %" PRIu64,
                        name, text, least, most);
    }
    return SB_OK;
}

sb_status cli_read_count(const cli_call *call, int option, int64_t least, int64_t *value) {
    uint64_t whole = (uint64_t)*value;
    SBI_TRY(read_whole(call->command->options[option].name, call->values[option], (uint64_t)least,
                       INT32_MAX, &whole));
    *value = (int64_t)whole;
    return SB_OK;
}

sb_status cli_read_seed(const cli_call *call, int option, uint64_t *value) {
    return read_whole(call->command->options[option].name, call->values[option], 0, UINT64_MAX,
                      value);
}

sb_status cli_read_real(const cli_call *call, int option, double most, double *value) {
    const char *text = call->values[option];
    if (!text) {
        return SB_OK;
    }
    char *end;
    *value = strtod(text, &end);
    if (*end || !(*value >= 0 && *value <= most)) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s is '%.100s', but must be a number from 0 to %g",
                        call->command->options[option].name, text, most);
    }
    return SB_OK;
}
