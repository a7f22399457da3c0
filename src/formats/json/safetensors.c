/* Parsing a safetensors header. */
#include "formats/safetensors.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/view.h"
#include "formats/json/guard.h"
#include "formats/names.h"
#include "formats/shown.h"

static sb_status parse_dtype(sbi_stored *tensor, const json_t *value) {
    const char *code = json_string_value(value);
    if (!code) {
        return SBI_FAIL(SB_ERROR_FORMAT, "has no string for its dtype");
    }
    for (int dtype = 0; dtype < SBI_DTYPES; dtype++) {
        if (strcmp(code, sbi_safetensors_code(dtype)) == 0) {
            tensor->dtype = dtype;
            return SB_OK;
        }
    }
    return SBI_FAIL(SB_ERROR_FORMAT, "has dtype \"%s\", which samebits lacks", SBI_SHOWN(code));
}

/* False unless it is an array of `least` to `most` whole numbers, none negative. */
static bool parse_sizes(int64_t *sizes, const json_t *array, size_t least, size_t most) {
    const size_t count = json_array_size(array);
    bool valid = json_is_array(array) && count >= least && count <= most;
    for (size_t i = 0; valid && i < count; i++) {
        const json_t *item = json_array_get(array, i);
        sizes[i] = json_integer_value(item);
        valid = json_is_integer(item) && sizes[i] >= 0;
    }
    return valid;
}

static sb_status check_size(const sbi_stored *tensor) {
    int64_t span = 1;
    bool is_empty = false;
    for (int axis = 0; axis < tensor->ndim; axis++) {
        const int64_t size = tensor->shape[axis];
        is_empty |= size == 0;
        if (size > 0 && (__builtin_mul_overflow(span, size, &span) || span > (int64_t)1 << 56)) {
            return SBI_FAIL(SB_ERROR_FORMAT, "has shape %s, but the limit is 2^56 elements",
                            SBI_SHAPE(tensor));
        }
    }
    const int64_t bytes = is_empty ? 0 : span * (int64_t)sb_dtype_size(tensor->dtype);
    if (tensor->end - tensor->begin != bytes) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "has data_offsets [%" PRId64 ", %" PRId64 "], but %s with shape %s takes "
                        "%" PRId64 " bytes",
                        tensor->begin, tensor->end, sbi_safetensors_code(tensor->dtype),
                        SBI_SHAPE(tensor), bytes);
    }
    return SB_OK;
}

static sb_status parse_tensor(sbi_stored *tensor, const json_t *entry) {
    SBI_TRY(parse_dtype(tensor, json_object_get(entry, "dtype")));
    const json_t *shape = json_object_get(entry, "shape");
    if (!parse_sizes(tensor->shape, shape, 0, SB_MAX_DIMS)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "needs a shape of at most %d whole numbers, none negative",
                        SB_MAX_DIMS);
    }
    tensor->ndim = (int)json_array_size(shape);
    int64_t offsets[2] = {0};
    if (!parse_sizes(offsets, json_object_get(entry, "data_offsets"), 2, 2)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "needs data_offsets of 2 whole numbers, none negative");
    }
    tensor->begin = offsets[0];
    tensor->end = offsets[1];
    return check_size(tensor);
}

static sb_status parse_metadata(sb_state *state, json_t *metadata) {
    if (!json_is_object(metadata) && !json_is_null(metadata)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the header's metadata is not a JSON object");
    }
    const char *key;
    json_t *value;
    json_object_foreach(metadata, key, value) {
        if (!json_is_string(value)) {
            return SBI_FAIL(SB_ERROR_FORMAT, "the metadata \"%s\" is not a string", SBI_SHOWN(key));
        }
        SBI_TRY(sb_state_set_metadata(state, key, json_string_value(value)));
    }
    return SB_OK;
}

static sb_status parse_root(sbi_safetensors_header *header, sb_state *state, json_t *root) {
    if (!json_is_object(root)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the header is not a JSON object");
    }
    header->tensors = sbi_alloc(json_object_size(root) * sizeof *header->tensors);
    if (!header->tensors) {
        return SB_ERROR_MEMORY;
    }
    const char *name;
    json_t *entry;
    json_object_foreach(root, name, entry) {
        if (strcmp(name, SBI_SAFETENSORS_METADATA) == 0) {
            SBI_TRY(parse_metadata(state, entry));
            continue;
        }
        sbi_stored *tensor = &header->tensors[header->count++];
        *tensor = (sbi_stored){sbi_copy_string(name)};
        if (!tensor->name) {
            return SB_ERROR_MEMORY;
        }
        if (parse_tensor(tensor, entry) != SB_OK) {
            return SBI_FAIL(SB_ERROR_FORMAT, "the header's tensor \"%s\" %s", SBI_SHOWN(name),
                            sb_last_error());
        }
    }
    return SB_OK;
}

sb_status sbi_safetensors_parse(sbi_safetensors_header *header, sb_state *state, const char *text,
                                size_t size) {
    json_t *root;
    json_error_t error;
    SBI_TRY(sbi_json_try(&root, text, size, JSON_REJECT_DUPLICATES, &error));
    if (!root) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the header is damaged at byte %d of the file: %s",
                        error.position + 8, SBI_SHOWN(error.text));
    }
    const sb_status status = parse_root(header, state, root);
    json_decref(root);
    return status;
}
