/* Built-in cases whose digests every machine must reproduce. A key keeps its digest in every
 * later version; its index may change. */
#ifndef SAMEBITS_CONFORMANCE_H
#define SAMEBITS_CONFORMANCE_H

#include "tensor.h"

SB_API size_t sb_conformance_count(void);

/* A case's name and committed digest; NULL past the last case. */
SB_API const char *sb_conformance_key(size_t index);
SB_API const char *sb_conformance_expected(size_t index);

/* Whether the case is one of the 31 that DIS v1.0 defines. */
SB_API bool sb_conformance_is_dis(size_t index);

/* Generates the case's inputs, runs it on the context and gives the digest of the result. */
SB_API sb_status sb_conformance_run(sb_context *context, size_t index, char digest[SB_DIGEST_SIZE]);

#endif
