/* The JSON values that both kinds of receipt are made of. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "formats/utf8.h"
#include "samebits/version.h"
#include "verify/receipts/receipt.h"

json_t *sbi_receipt_push(json_t *list, json_t *value) {
    if (json_array_append_new(list, value) != 0) {
        json_decref(list);
        return NULL;
    }
    return list;
}

json_t *sbi_receipt_put(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

json_t *sbi_receipt_name(const char *name) {
    const size_t size = strlen(name);
    sbi_bytes text = {0};
    sb_status status = sbi_bytes_reserve(&text, size);
    for (size_t at = 0; status == SB_OK && at < size;) {
        uint32_t code;
        const size_t length = sbi_utf8_next(name + at, size - at, &code);
        status = length ? sbi_bytes_append(&text, name + at, length)
                        : sbi_bytes_append(&text, SBI_REPLACEMENT, strlen(SBI_REPLACEMENT));
        at += length ? length : 1;
    }
    json_t *string = status == SB_OK ? json_stringn(text.data, text.size) : NULL;
    sbi_bytes_free(&text);
    return string;
}

json_t *sbi_receipt_seed(uint64_t seed) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, seed);
    return json_string(digits);
}

bool sbi_receipt_read_seed(const json_t *value, uint64_t *seed) {
    const char *digits = json_string_value(value);
    *seed = 0;
    for (size_t i = 0; i < json_string_length(value); i++) {
        const unsigned digit = (unsigned)(digits[i] - '0');
        if (digit > 9 || *seed > (UINT64_MAX - digit) / 10) {
            return false;
        }
        *seed = *seed * 10 + digit;
    }
    return json_string_length(value) > 0;
}

json_t *sbi_receipt_begin(const char *kind) {
    return json_pack("{si ss si}", SBI_RECEIPT_MARK, SBI_RECEIPT_VERSION, "kind", kind, "contract",
                     SB_CONTRACT_VERSION);
}

sb_status sbi_receipt_wrap(sb_receipt **out, json_t *root) {
    *out = root ? sbi_alloc(sizeof **out) : NULL;
    if (!*out) {
        json_decref(root);
        return SBI_RECEIPT_NO_MEMORY();
    }
    (*out)->root = root;
    (*out)->folder[0] = '\0';
    return SB_OK;
}

void sb_receipt_destroy(sb_receipt *receipt) {
    if (receipt) {
        json_decref(receipt->root);
        sbi_free(receipt);
    }
}

const char *sb_receipt_kind(const sb_receipt *receipt) {
    return sbi_json_is(json_object_get(receipt->root, "kind"), "text") ? "text" : "onnx";
}
