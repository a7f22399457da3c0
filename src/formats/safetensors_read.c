/* Reading a safetensors file from front to back, straight into its tensors. */
#include "formats/safetensors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/sha256.h"
#include "tensor/tensor.h"

enum {
    PIECE_BYTES = 256 << 10 /* hashed while it is still in the cache */
};

typedef struct reader {
    sbi_call call;
    sbi_input input;
    sbi_bytes buffer;
    sbi_safetensors_header header;
    const sbi_stored **order; /* by place in the file */
    sb_tensor **tensors;      /* in the header's order */
    int64_t data_size;
    const sbi_stored *seal;
    sbi_sha256 hash;
    char sealed[SBI_SEAL_SIZE];
} reader;

/* The first 8 bytes of these give a length far past the limit. */
static sb_status refuse_length(const char *start, uint64_t length) {
    static const struct {
        const char *magic, *what;
    } others[] = {
        {"PK\x03\x04", "a zip archive, such as torch.save writes"},
        {"\x1f\x8b", "compressed with gzip"},
        {"\x93NUMPY", "a .npy file"},
        {"GGUF", "a GGUF file"},
        {"version ", "a Git LFS pointer"},
    };
    for (size_t i = 0; i < SBI_COUNT(others); i++) {
        if (memcmp(start, others[i].magic, strlen(others[i].magic)) == 0) {
            return SBI_FAIL(SB_ERROR_FORMAT, "the file is %s, not safetensors", others[i].what);
        }
    }
    return SBI_FAIL(SB_ERROR_FORMAT,
                    "the file is damaged or not safetensors: its header claims to be %" PRIu64
                    " bytes long, and the limit is %d",
                    length, SBI_SAFETENSORS_LONGEST_HEADER);
}

static sb_status read_header(reader *file, sb_state *state) {
    sbi_bytes *bytes = &file->buffer;
    SBI_TRY(sbi_input_append(&file->input, bytes, 8));
    if (bytes->size < 8) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the file is %s",
                        bytes->size ? "cut off before its header" : "empty");
    }
    uint64_t length = 0;
    for (int i = 7; i >= 0; i--) {
        length = length << 8 | (uint8_t)bytes->data[i];
    }
    if (length > SBI_SAFETENSORS_LONGEST_HEADER) {
        return refuse_length(bytes->data, length);
    }
    SBI_TRY(sbi_input_append(&file->input, bytes, length));
    if (bytes->size - 8 < length) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the file is cut off: it holds %zu of its header's %" PRIu64 " bytes",
                        bytes->size - 8, length);
    }
    sbi_sha256_init(&file->hash);
    sbi_sha256_update(&file->hash, bytes->data, bytes->size);
    return sbi_safetensors_parse(&file->header, state, bytes->data + 8, (size_t)length);
}

static int by_place(const void *left, const void *right) {
    const sbi_stored *a = *(const sbi_stored *const *)left, *b = *(const sbi_stored *const *)right;
    const int64_t apart = a->begin != b->begin ? a->begin - b->begin : a->end - b->end;
    return apart ? (apart > 0) - (apart < 0) : (a > b) - (a < b);
}

static sb_status check_total(const reader *file, int64_t held) {
    if (held == file->data_size) {
        return SB_OK;
    }
    return SBI_FAIL(SB_ERROR_FORMAT,
                    "the file %s: its header claims %" PRId64 " bytes of data, but %s%" PRId64
                    " follow",
                    held < file->data_size ? "is cut off" : "goes on after its tensors",
                    file->data_size, held < file->data_size ? "only " : "at least ", held);
}

/* The tensors must cover the data exactly. */
static sb_status check_layout(reader *file, const char *seal) {
    const size_t count = file->header.count;
    for (size_t i = 0; i < count; i++) {
        file->order[i] = &file->header.tensors[i];
    }
    qsort(file->order, count, sizeof(void *), by_place);
    for (size_t i = 0; i < count; i++) {
        const sbi_stored *tensor = file->order[i];
        if (tensor->begin < file->data_size) {
            return SBI_FAIL(SB_ERROR_FORMAT, "the data of \"%s\" overlaps that of \"%s\"",
                            SBI_SHOWN(tensor->name), SBI_SHOWN(file->order[i - 1]->name));
        }
        if (tensor->begin > file->data_size) {
            return SBI_FAIL(SB_ERROR_FORMAT,
                            "there is a gap of %" PRId64 " bytes before the data of \"%s\"",
                            tensor->begin - file->data_size, SBI_SHOWN(tensor->name));
        }
        file->data_size = tensor->end;
        file->seal = seal && strcmp(tensor->name, seal) == 0 ? tensor : file->seal;
    }
    if (file->seal && (file->seal->begin != file->data_size - SBI_SEAL_SIZE ||
                       file->seal->end != file->data_size)) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the file is damaged, or another program rewrote it: \"%s\" is not its "
                        "last %d bytes",
                        seal, SBI_SEAL_SIZE);
    }
    return file->input.left < 0 ? SB_OK : check_total(file, file->input.left);
}

/* Hashes some of a tensor's elements as the file has them, and turns them into the host's. */
static void take_piece(reader *file, const sbi_stored *tensor, uint8_t *data, size_t bytes) {
    if (tensor == file->seal) {
        memcpy(file->sealed, data, SBI_SEAL_SIZE);
    } else if (file->seal) {
        sbi_sha256_update(&file->hash, data, bytes);
    }
    for (size_t i = 0; tensor->dtype == SB_BOOL && i < bytes; i++) {
        data[i] = data[i] != 0;
    }
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) {
        const size_t size = sb_dtype_size(tensor->dtype);
        sbi_reverse_bytes(data, (int64_t)(bytes / size), size);
    }
}

static sb_status read_in_place(reader *file, const sbi_stored *tensor, sb_tensor **out) {
    SBI_TRY(sbi_tensor_empty(&file->call, out, tensor->dtype, tensor->ndim, tensor->shape));
    for (int64_t at = tensor->begin; at < tensor->end; at += PIECE_BYTES) {
        uint8_t *piece = (uint8_t *)sb_tensor_data(*out) + (at - tensor->begin);
        const size_t bytes = (size_t)sbi_min(PIECE_BYTES, tensor->end - at);
        size_t got;
        SBI_TRY(sbi_exec_check(&file->call.exec));
        SBI_TRY(sbi_input_read(&file->input, piece, bytes, &got));
        if (got < bytes) {
            return check_total(file, at + (int64_t)got);
        }
        take_piece(file, tensor, piece, bytes);
    }
    return SB_OK;
}

/* For another device; and for a pipe, where memory is taken only for bytes that have come. */
static sb_status read_staged(reader *file, const sbi_stored *tensor, sb_tensor **out) {
    sbi_bytes *staged = &file->buffer;
    staged->size = 0;
    SBI_TRY(sbi_input_append(&file->input, staged, (uint64_t)(tensor->end - tensor->begin)));
    if ((int64_t)staged->size < tensor->end - tensor->begin) {
        return check_total(file, tensor->begin + (int64_t)staged->size);
    }
    take_piece(file, tensor, (uint8_t *)staged->data, staged->size);
    return sb_tensor_create(file->call.context, out, tensor->dtype, tensor->ndim, tensor->shape,
                            staged->data);
}

static sb_status check_end(reader *file) {
    char digest[SB_DIGEST_SIZE];
    file->buffer.size = 0;
    SBI_TRY(sbi_input_append(&file->input, &file->buffer, 1));
    SBI_TRY(check_total(file, file->data_size + (int64_t)file->buffer.size));
    sbi_sha256_finish(&file->hash, digest);
    if (file->seal && memcmp(digest, file->sealed, SBI_SEAL_SIZE) != 0) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the file is damaged: its content does not match its SHA-256");
    }
    return SB_OK;
}

static sb_status read_file(reader *file, sb_state *state, const char *seal) {
    SBI_TRY(read_header(file, state));
    const size_t count = file->header.count;
    file->order = sbi_alloc(count * sizeof(void *));
    file->tensors = file->order ? sbi_alloc(count * sizeof(void *)) : NULL;
    if (!file->tensors) {
        return SB_ERROR_MEMORY;
    }
    memset(file->tensors, 0, count * sizeof(void *));
    SBI_TRY(check_layout(file, seal));
    const bool in_place = file->input.left >= 0 && file->call.exec.device->is_host;
    for (size_t i = 0; i < count; i++) {
        const sbi_stored *tensor = file->order[i];
        sb_tensor **out = &file->tensors[tensor - file->header.tensors];
        SBI_TRY((in_place ? read_in_place : read_staged)(file, tensor, out));
    }
    SBI_TRY(check_end(file));
    for (size_t i = 0; i < count; i++) {
        SBI_TRY(sb_state_add(state, file->header.tensors[i].name, file->tensors[i]));
    }
    return SB_OK;
}

sb_status sbi_safetensors_load(sb_context *context, sb_state **out, const char *path,
                               const char *seal) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(path);
    reader file = {0};
    SBI_TRY(sbi_call_begin(&file.call, context));
    SBI_TRY(sbi_name_file(sbi_input_open(&file.input, path), path));
    sb_status status = sb_state_create(out);
    if (status == SB_OK) {
        status = read_file(&file, *out, seal);
    }
    if (status != SB_OK) {
        sb_state_destroy(*out);
        *out = NULL;
    }
    for (size_t i = 0; file.tensors && i < file.header.count; i++) {
        sb_tensor_release(file.tensors[i]);
    }
    sbi_free(file.tensors);
    sbi_free(file.order);
    sbi_safetensors_header_free(&file.header);
    sbi_bytes_free(&file.buffer);
    sbi_input_close(&file.input);
    return sbi_name_file(status, path);
}

sb_status sb_safetensors_load(sb_context *context, sb_state **out, const char *path) {
    return sbi_safetensors_load(context, out, path, NULL);
}
