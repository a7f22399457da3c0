/* A sequence's text, as its tokens' bytes arrive. */
#ifndef SBI_LLM_TRANSCRIPT_H
#define SBI_LLM_TRANSCRIPT_H

#include "base/bytes.h"
#include "samebits/llm.h"

/* Starts as {0}. */
typedef struct sbi_transcript {
    sbi_bytes text; /* UTF-8, with a NUL after it */
    size_t settled; /* no stop string starts before this */
    char partial[4];
    size_t partial_size; /* the bytes so far of a character that is not in the text yet */
} sbi_transcript;

sb_status sbi_transcript_begin(sbi_transcript *transcript, sb_text prompt);

/* Adds a token's bytes, and cuts the text before the first stop string, if there now is one. After
 * the last token nothing is held back. A failure changes nothing. */
sb_status sbi_transcript_add(sbi_transcript *transcript, sb_text bytes, bool is_last,
                             const sb_llm_options *options, bool *stopped);

#endif
