/* Naming the files that are most often taken for one of ours. */
#ifndef SBI_FORMATS_SIGNATURES_H
#define SBI_FORMATS_SIGNATURES_H

#include <stddef.h>

#include "samebits/status.h"

/* How many of a file's first bytes are enough. */
#define SBI_SIGNATURE_SIZE 32

/* Fails if `start` shows the file to be an archive, a Git LFS pointer or the like. `wanted` is what
 * it should have been, such as "an ONNX model". */
sb_status sbi_refuse_known_file(const char *start, size_t size, const char *wanted);

#endif
