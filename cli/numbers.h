/* Options whose values are numbers. One that is absent leaves `value` as it was. */
#ifndef CLI_NUMBERS_H
#define CLI_NUMBERS_H

#include "command.h"

sb_status cli_read_count(const cli_call *call, int option, int64_t least, int64_t *value);
sb_status cli_read_seed(const cli_call *call, int option, uint64_t *value);
/* From 0 to `most`. */
sb_status cli_read_real(const cli_call *call, int option, double most, double *value);

#endif
