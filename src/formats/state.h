/* What the library does to a state beyond the public calls. */
#ifndef SBI_FORMATS_STATE_H
#define SBI_FORMATS_STATE_H

#include "samebits/safetensors.h"

void sbi_state_swap_metadata(sb_state *a, sb_state *b);

#endif
