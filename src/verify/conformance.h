/* What the program asks of the conformance set beyond the public calls. */
#ifndef SBI_VERIFY_CONFORMANCE_H
#define SBI_VERIFY_CONFORMANCE_H

#include "samebits/conformance.h"
#include "verify/replay.h"

/* The title of the family that has this index of the conformance set. */
const char *sbi_conformance_family(size_t index);

/* The replay at an index of the conformance set; NULL for any other case. */
const sbi_replay *sbi_replay_at(size_t index);

#endif
