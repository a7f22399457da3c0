/* A checked copy of the options of a generation. */
#ifndef SBI_LLM_OPTIONS_H
#define SBI_LLM_OPTIONS_H

#include "samebits/llm.h"

/* `options` points into the rest, so it must not move. */
typedef struct sbi_llm_settings {
    sb_llm_options options;
    const char *stops[SB_LLM_MAX_STOPS];
    char text[SB_LLM_MAX_STOPS][SB_LLM_MAX_STOP_SIZE + 1];
} sbi_llm_settings;

sb_status sbi_llm_settings_read(sbi_llm_settings *settings, const sb_llm_options *given);

#endif
