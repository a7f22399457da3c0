#include "formats/list.h"
#include "samebits/llm.h"

sb_status sb_llm_load(sb_context *context, sb_llm **out, const char *name) {
    (void)context, (void)name;
    if (out) {
        *out = NULL;
    }
    return sbi_format_missing("language models");
}
