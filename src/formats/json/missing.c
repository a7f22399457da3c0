#include "formats/list.h"
#include "formats/safetensors.h"

sb_status sbi_safetensors_parse(sbi_safetensors_header *header, sb_state *state, const char *text,
                                size_t size) {
    (void)header, (void)state, (void)text, (void)size;
    return sbi_format_missing("safetensors files");
}
