#include "formats/given.h"

#include "base/error.h"

sb_status sbi_bytes_terminate(sbi_bytes *bytes) {
    SBI_TRY(sbi_bytes_reserve(bytes, 1));
    bytes->data[bytes->size] = '\0';
    return SB_OK;
}

sb_status sbi_give_text(sb_status status, sb_text *out, sbi_bytes *bytes) {
    if (status == SB_OK) {
        status = sbi_bytes_terminate(bytes);
    }
    if (status != SB_OK) {
        sbi_bytes_free(bytes);
    }
    *out = (sb_text){bytes->data, bytes->size};
    *bytes = (sbi_bytes){0};
    return status;
}

sb_status sbi_give_tokens(sb_status status, sb_tokens *out, sbi_bytes *bytes) {
    sb_text all;
    status = sbi_give_text(status, &all, bytes);
    *out =
        (sb_tokens){(const int64_t *)(const void *)all.data, (int64_t)(all.size / sizeof(int64_t))};
    return status;
}

void sb_text_free(sb_text *text) {
    if (text) {
        sbi_bytes_free(&(sbi_bytes){.data = (char *)text->data});
        *text = (sb_text){0};
    }
}

void sb_tokens_free(sb_tokens *tokens) {
    if (tokens) {
        sbi_bytes_free(&(sbi_bytes){.data = (char *)tokens->ids});
        *tokens = (sb_tokens){0};
    }
}
