/* Bringing a tensor's elements to the host. */
#ifndef SBI_TENSOR_READ_H
#define SBI_TENSOR_READ_H

#include "base/sha256.h"
#include "samebits/tensor.h"

typedef sb_status (*sbi_sink)(void *state, const void *data, size_t bytes);

/* Gives `sink` the elements in C order, little-endian, in pieces of whole elements. */
sb_status sbi_tensor_stream(sb_context *context, const sb_tensor *tensor, sbi_sink sink,
                            void *state);

/* Adds those bytes to a running hash. */
sb_status sbi_tensor_hash(sb_context *context, const sb_tensor *tensor, sbi_sha256 *hash);

#endif
