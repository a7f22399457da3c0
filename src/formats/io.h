/* What the library asks of a tensor's file beyond the public calls. */
#ifndef SBI_FORMATS_IO_H
#define SBI_FORMATS_IO_H

#include "samebits/io.h"

/* sb_load, for a caller that gives a table of numbers a type and a shape of its own. */
sb_status sbi_load(sb_context *context, sb_tensor **out, bool *is_csv, const char *path);

#endif
