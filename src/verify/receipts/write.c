/* Receipts as text. Jansson's own layout would give each token a line, and 0.8 seventeen digits. */
#include <string.h>

#include "base/error.h"
#include "formats/decimal.h"
#include "formats/given.h"
#include "formats/output.h"
#include "verify/receipts/receipt.h"

static sb_status put(sbi_bytes *text, const char *words) {
    return sbi_bytes_append(text, words, strlen(words));
}

static int put_piece(const char *piece, size_t size, void *text) {
    return sbi_bytes_append(text, piece, size) == SB_OK ? 0 : -1;
}

static sb_status put_scalar(sbi_bytes *text, const json_t *value) {
    if (json_is_real(value)) {
        char digits[32];
        sbi_decimal_format(json_real_value(value), false, digits);
        return put(text, digits);
    }
    /* ASCII, which readers that assume the system's code page get right too. */
    return json_dump_callback(value, put_piece, text, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) == 0
               ? SB_OK
               : SBI_RECEIPT_NO_MEMORY();
}

static sb_status put_line(sbi_bytes *text, int depth) {
    SBI_TRY(put(text, "\n"));
    for (int i = 0; i < depth; i++) {
        SBI_TRY(put(text, "  "));
    }
    return SB_OK;
}

/* What comes before an item. A negative depth stands for one line. */
static sb_status put_gap(sbi_bytes *text, size_t index, int depth) {
    SBI_TRY(put(text, index == 0 ? "" : depth < 0 ? ", " : ","));
    return depth < 0 ? SB_OK : put_line(text, depth);
}

static sb_status put_value(sbi_bytes *text, const json_t *value, int depth);

/* Numbers share a line, and any other item has one of its own. */
static sb_status put_list(sbi_bytes *text, const json_t *list, int depth) {
    const bool flat =
        depth < 0 || !json_array_size(list) || json_is_number(json_array_get(list, 0));
    SBI_TRY(put(text, "["));
    for (size_t i = 0; i < json_array_size(list); i++) {
        SBI_TRY(put_gap(text, i, flat ? -1 : depth + 1));
        SBI_TRY(put_value(text, json_array_get(list, i), -1));
    }
    SBI_TRY(flat ? SB_OK : put_line(text, depth));
    return put(text, "]");
}

static sb_status put_key(sbi_bytes *text, const char *key) {
    json_t *string = json_string(key);
    const sb_status status = string ? put_scalar(text, string) : SBI_RECEIPT_NO_MEMORY();
    json_decref(string);
    return status == SB_OK ? put(text, ": ") : status;
}

static sb_status put_object(sbi_bytes *text, const json_t *object, int depth) {
    const int inner = depth < 0 ? -1 : depth + 1;
    size_t index = 0;
    const char *key;
    json_t *value;
    SBI_TRY(put(text, "{"));
    json_object_foreach((json_t *)object, key, value) {
        SBI_TRY(put_gap(text, index++, inner));
        SBI_TRY(put_key(text, key));
        SBI_TRY(put_value(text, value, inner));
    }
    SBI_TRY(depth < 0 || index == 0 ? SB_OK : put_line(text, depth));
    return put(text, "}");
}

static sb_status put_value(sbi_bytes *text, const json_t *value, int depth) {
    return json_is_object(value)  ? put_object(text, value, depth)
           : json_is_array(value) ? put_list(text, value, depth)
                                  : put_scalar(text, value);
}

static sb_status format(sbi_bytes *text, const sb_receipt *receipt) {
    sbi_decimal_mode caller;
    SBI_TRY(sbi_decimal_enter(&caller));
    const sb_status status = put_value(text, receipt->root, 0);
    sbi_decimal_leave(&caller);
    SBI_TRY(status);
    if (text->size >= SBI_RECEIPT_LIMIT) {
        return SBI_FAIL(SB_ERROR_VALUE, "the receipt would be over the limit of %d bytes",
                        SBI_RECEIPT_LIMIT);
    }
    return put(text, "\n");
}

sb_status sb_receipt_format(const sb_receipt *receipt, sb_text *out) {
    SBI_REQUIRE(out);
    *out = (sb_text){0};
    SBI_REQUIRE(receipt);
    sbi_bytes text = {0};
    return sbi_give_text(format(&text, receipt), out, &text);
}

sb_status sb_receipt_save(const sb_receipt *receipt, const char *path) {
    SBI_REQUIRE(path);
    sb_text text;
    SBI_TRY(sb_receipt_format(receipt, &text));
    const sb_status status = sbi_write_text(path, text);
    sb_text_free(&text);
    return status;
}
