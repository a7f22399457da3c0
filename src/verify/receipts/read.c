/* Receipts from text and from files. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "formats/decimal.h"
#include "formats/json/bulk.h"
#include "verify/receipts/detect.h"
#include "verify/receipts/receipt.h"

static sb_status check_size(size_t size) {
    return size <= SBI_RECEIPT_LIMIT
               ? SB_OK
               : SBI_FAIL(SB_ERROR_FORMAT, "the receipt is over the limit of %d bytes",
                          SBI_RECEIPT_LIMIT);
}

static sb_status parse(json_t **root, const sbi_bytes *text) {
    SBI_TRY(check_size(text->size));
    sbi_decimal_mode caller;
    SBI_TRY(sbi_decimal_enter(&caller));
    const sb_status status =
        sbi_json_parse(root, text->data, text->size, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL);
    sbi_decimal_leave(&caller);
    return status;
}

static sb_status read_text(sb_receipt **out, const sbi_bytes *text, const char *path) {
    json_t *root;
    SBI_TRY(parse(&root, text));
    const sb_status status = sbi_receipt_check_form(root);
    if (status != SB_OK) {
        json_decref(root);
        return status;
    }
    SBI_TRY(sbi_receipt_wrap(out, root));
    const bool has_folder =
        path && strcmp(path, "/dev/stdin") != 0 && strncmp(path, "/dev/fd/", 8) != 0;
    if (has_folder) {
        snprintf((*out)->folder, SBI_PATH_SIZE, "%.*s", (int)sbi_folder_length(path), path);
    }
    return SB_OK;
}

sb_status sb_receipt_parse(sb_receipt **out, const char *json, size_t size) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(json);
    SBI_TRY(check_size(size));
    sbi_bytes text = {0};
    sb_status status = sbi_bytes_append(&text, json, size);
    status = status == SB_OK ? sbi_text_decode(&text) : status;
    status = status == SB_OK ? read_text(out, &text, NULL) : status;
    sbi_bytes_free(&text);
    return status;
}

sb_status sb_receipt_load(sb_receipt **out, const char *path) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(path);
    sbi_bytes text = {0};
    sb_status status = sbi_text_load(&text, path, SBI_RECEIPT_LIMIT, NULL);
    status = status == SB_OK ? read_text(out, &text, path) : status;
    sbi_bytes_free(&text);
    return sbi_name_file(status, path);
}

/* A manifest may have members that nothing checks. So whatever a reader could take for a receipt,
 * however its keys are escaped, must not pass as one. */
static sb_status find_claims(bool *found, const sbi_bytes *text, sbi_bytes *scratch) {
    static const char *const claims[] = {SBI_RECEIPT_MARK, "receipt", "prompt", "output",
                                         "outputs"};
    *found = strstr(text->data, "\"" SBI_RECEIPT_MARK "\"") != NULL;
    sbi_json_walk walk = sbi_json_walk_over((sb_text){text->data, text->size}, '{');
    while (!*found && sbi_json_walk_next(&walk)) {
        sb_text key;
        SBI_TRY(sbi_json_unquote(&key, walk.key, scratch));
        for (size_t i = 0; i < SBI_COUNT(claims); i++) {
            *found |= key.size == strlen(claims[i]) && memcmp(key.data, claims[i], key.size) == 0;
        }
    }
    return SB_OK;
}

sb_status sbi_receipt_detect(sb_receipt **out, const sbi_bytes *text, const char *path) {
    *out = NULL;
    bool found;
    sbi_bytes scratch = {0};
    const sb_status status = find_claims(&found, text, &scratch);
    sbi_bytes_free(&scratch);
    return status == SB_OK && found ? read_text(out, text, path) : status;
}
