/* Writing safetensors files, which needs no JSON library. The header follows the state's order. So
 * does the data among tensors of one element size, widest first, so that all are aligned. */
#include "formats/safetensors.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "formats/output.h"
#include "formats/shown.h"
#include "formats/utf8.h"
#include "tensor/read.h"
#include "tensor/tensor.h"

enum {
    WIDEST = 8,
    PREFIX_SIZE = 8
};

typedef struct source {
    sb_context *context;
    const sb_state *state;
    const char *seal;
    sbi_bytes header; /* with its length */
} source;

static sb_status put(sbi_bytes *json, const char *text) {
    return sbi_bytes_append(json, text, strlen(text));
}

static sb_status put_string(sbi_bytes *json, const char *text) {
    SBI_TRY(put(json, "\""));
    for (size_t at = 0, size = strlen(text), length; at < size; at += length) {
        uint32_t code;
        length = sbi_utf8_next(text + at, size - at, &code);
        if (length == 0) {
            return SBI_FAIL(SB_ERROR_VALUE, "\"%s\" is not UTF-8", SBI_SHOWN(text));
        }
        if (code < ' ' || code == '"' || code == '\\') {
            char escape[8];
            snprintf(escape, sizeof escape, code < ' ' ? "\\u%04x" : "\\%c", (int)code);
            SBI_TRY(put(json, escape));
        } else {
            SBI_TRY(sbi_bytes_append(json, text + at, length));
        }
    }
    return put(json, "\"");
}

static sb_status put_comma(sbi_bytes *json) {
    const char last = json->data[json->size - 1];
    return put(json, last == '{' || last == '[' ? "" : ",");
}

static sb_status put_key(sbi_bytes *json, const char *key) {
    SBI_TRY(put_comma(json));
    SBI_TRY(put_string(json, key));
    return put(json, ":");
}

static sb_status put_integers(sbi_bytes *json, const char *key, const int64_t *values, int count) {
    SBI_TRY(put_key(json, key));
    SBI_TRY(put(json, "["));
    for (int i = 0; i < count; i++) {
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRId64, values[i]);
        SBI_TRY(put_comma(json));
        SBI_TRY(put(json, digits));
    }
    return put(json, "]");
}

static sb_status put_metadata(sbi_bytes *json, const sb_state *state) {
    SBI_TRY(put_key(json, SBI_SAFETENSORS_METADATA));
    SBI_TRY(put(json, "{"));
    const char *key;
    for (int64_t i = 0; (key = sb_state_metadata_key(state, i)); i++) {
        SBI_TRY(put_key(json, key));
        SBI_TRY(put_string(json, sb_state_metadata(state, key)));
    }
    return put(json, "}");
}

static int64_t bytes_of(const sbi_view *view) {
    return sbi_view_count(view) * (int64_t)sb_dtype_size(view->dtype);
}

/* Moves *offset past the tensor's data. */
static sb_status put_tensor(sbi_bytes *json, const char *name, const sbi_view *view,
                            int64_t *offset) {
    const int64_t offsets[] = {*offset, *offset + bytes_of(view)};
    *offset = offsets[1];
    SBI_TRY(put_key(json, name));
    SBI_TRY(put(json, "{\"dtype\":"));
    SBI_TRY(put_string(json, sbi_safetensors_code(view->dtype)));
    SBI_TRY(put_integers(json, "shape", view->shape, view->ndim));
    SBI_TRY(put_integers(json, "data_offsets", offsets, 2));
    return put(json, "}");
}

/* starts[size] is where the tensors with elements of that size begin, and starts[0] the end. */
static sb_status find_starts(const sb_state *state, int64_t starts[WIDEST + 1]) {
    for (int64_t i = 0; i < sb_state_count(state); i++) {
        const sbi_view *view = &sb_state_tensor(state, i)->view;
        for (size_t size = 0; size < sb_dtype_size(view->dtype); size++) {
            starts[size] += bytes_of(view);
        }
        if (starts[0] > (int64_t)1 << 62) {
            return SBI_FAIL(SB_ERROR_VALUE, "the tensors hold more than 2^62 bytes");
        }
    }
    return SB_OK;
}

static sb_status put_entries(sbi_bytes *json, const sb_state *state, const char *seal) {
    if (sb_state_find(state, SBI_SAFETENSORS_METADATA)) {
        return SBI_FAIL(SB_ERROR_VALUE, "safetensors reserves the name \"%s\"",
                        SBI_SAFETENSORS_METADATA);
    }
    if (sb_state_metadata_key(state, 0)) {
        SBI_TRY(put_metadata(json, state));
    }
    int64_t starts[WIDEST + 1] = {0};
    SBI_TRY(find_starts(state, starts));
    for (int64_t i = 0; i < sb_state_count(state); i++) {
        const sbi_view *view = &sb_state_tensor(state, i)->view;
        SBI_TRY(
            put_tensor(json, sb_state_name(state, i), view, &starts[sb_dtype_size(view->dtype)]));
    }
    const sbi_view digest = {.dtype = SB_UINT8, .ndim = 1, .shape = {SBI_SEAL_SIZE}};
    return seal ? put_tensor(json, seal, &digest, &starts[0]) : SB_OK;
}

static sb_status make_header(source *from) {
    sbi_bytes *json = &from->header;
    SBI_TRY(put(json, "--------{"));
    SBI_TRY(put_entries(json, from->state, from->seal));
    SBI_TRY(put(json, "}"));
    SBI_TRY(sbi_bytes_append(json, "       ", -json->size % WIDEST));
    const uint64_t length = json->size - PREFIX_SIZE;
    if (length > SBI_SAFETENSORS_LONGEST_HEADER) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "the names and metadata make a header of %" PRIu64
                        " bytes, but the limit is %d",
                        length, SBI_SAFETENSORS_LONGEST_HEADER);
    }
    for (int i = 0; i < PREFIX_SIZE; i++) {
        json->data[i] = (char)(length >> 8 * i & 0xff);
    }
    return SB_OK;
}

typedef struct sink {
    sbi_output *output;
    bool is_sealed;
    sbi_sha256 hash;
} sink;

static sb_status write_piece(void *state, const void *data, size_t bytes) {
    sink *to = state;
    if (to->is_sealed) {
        sbi_sha256_update(&to->hash, data, bytes);
    }
    return sbi_output_write(to->output, data, bytes);
}

static sb_status write_all(sbi_output *output, const void *content) {
    const source *from = content;
    sink to = {output, from->seal != NULL};
    sbi_sha256_init(&to.hash);
    SBI_TRY(write_piece(&to, from->header.data, from->header.size));
    for (size_t size = WIDEST; size > 0; size /= 2) {
        for (int64_t i = 0; i < sb_state_count(from->state); i++) {
            const sb_tensor *tensor = sb_state_tensor(from->state, i);
            if (sb_dtype_size(tensor->view.dtype) == size) {
                SBI_TRY(sbi_tensor_stream(from->context, tensor, write_piece, &to));
            }
        }
    }
    char digest[SB_DIGEST_SIZE];
    sbi_sha256_finish(&to.hash, digest);
    return to.is_sealed ? sbi_output_write(output, digest, SBI_SEAL_SIZE) : SB_OK;
}

sb_status sbi_safetensors_save(sb_context *context, const sb_state *state, const char *path,
                               const char *seal) {
    SBI_REQUIRE(state);
    SBI_REQUIRE(path);
    source from = {context, state, seal};
    sb_status status = sbi_name_file(make_header(&from), path);
    if (status == SB_OK) {
        status = sbi_write_file(path, write_all, &from);
    }
    sbi_bytes_free(&from.header);
    return status;
}

sb_status sb_safetensors_save(sb_context *context, const sb_state *state, const char *path) {
    return sbi_safetensors_save(context, state, path, NULL);
}
