/* The file formats that this build reads. */
#ifndef SBI_FORMATS_LIST_H
#define SBI_FORMATS_LIST_H

#include "samebits/status.h"

/* NULL past the last. */
const char *sbi_format_name(int index);

/* The failure of a call in a build without the other libraries. `what` is a plural. */
sb_status sbi_format_missing(const char *what);

#endif
