/* Opening a safetensors file, and reading its data from front to back. */
#include "formats/safetensors.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "formats/shown.h"
#include "formats/signatures.h"

/* The first 8 bytes of another kind of file give a length far past the limit. */
static sb_status refuse_length(sbi_input *input, sbi_bytes *start, uint64_t length) {
    SBI_TRY(sbi_input_append(input, start, SBI_SIGNATURE_SIZE));
    SBI_TRY(sbi_refuse_known_file(start->data, start->size, "safetensors"));
    return SBI_FAIL(SB_ERROR_FORMAT,
                    "the file is damaged or not safetensors: its header claims to be %" PRIu64
                    " bytes long, and the limit is %d",
                    length, SBI_SAFETENSORS_LONGEST_HEADER);
}

static sb_status read_header(sbi_safetensors_file *file, sbi_bytes *bytes) {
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
        return refuse_length(&file->input, bytes, length);
    }
    SBI_TRY(sbi_input_append(&file->input, bytes, length));
    if (bytes->size - 8 < length) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "the file is cut off: it holds %zu of its header's %" PRIu64 " bytes",
                        bytes->size - 8, length);
    }
    sbi_sha256_init(&file->hash);
    sbi_sha256_update(&file->hash, bytes->data, bytes->size);
    return sbi_safetensors_parse(&file->header, file->state, bytes->data + 8, (size_t)length);
}

static int by_place(const void *left, const void *right) {
    const sbi_stored *a = *(const sbi_stored *const *)left, *b = *(const sbi_stored *const *)right;
    const int64_t apart = a->begin != b->begin ? a->begin - b->begin : a->end - b->end;
    return apart ? (apart > 0) - (apart < 0) : (a > b) - (a < b);
}

static sb_status check_total(const sbi_safetensors_file *file, int64_t held) {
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
static sb_status check_layout(sbi_safetensors_file *file) {
    const size_t count = file->header.count;
    if (!(file->order = sbi_alloc(count * sizeof(void *)))) {
        return SB_ERROR_MEMORY;
    }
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
    }
    return file->input.left < 0 ? SB_OK : check_total(file, file->input.left);
}

sb_status sbi_safetensors_open(sbi_safetensors_file *file, const char *path) {
    *file = (sbi_safetensors_file){0};
    SBI_TRY(sbi_input_open(&file->input, path));
    file->is_open = true;
    SBI_TRY(sb_state_create(&file->state));
    sbi_bytes header = {0};
    const sb_status status = read_header(file, &header);
    sbi_bytes_free(&header);
    return status == SB_OK ? check_layout(file) : status;
}

void sbi_safetensors_close(sbi_safetensors_file *file) {
    if (file->is_open) {
        sbi_input_close(&file->input);
    }
    sb_state_destroy(file->state);
    sbi_free(file->order);
    sbi_safetensors_header_free(&file->header);
}

sb_status sbi_safetensors_read(sbi_safetensors_file *file, void *data, size_t size) {
    size_t got;
    SBI_TRY(sbi_input_read(&file->input, data, size, &got));
    file->data_read += (int64_t)got;
    return got < size ? check_total(file, file->data_read) : SB_OK;
}

sb_status sbi_safetensors_next(sbi_safetensors_file *file, sbi_bytes *bytes, int64_t size) {
    bytes->size = 0;
    SBI_TRY(sbi_input_append(&file->input, bytes, (uint64_t)size));
    file->data_read += (int64_t)bytes->size;
    return (int64_t)bytes->size < size ? check_total(file, file->data_read) : SB_OK;
}

sb_status sbi_safetensors_finish(sbi_safetensors_file *file, char digest[SB_DIGEST_SIZE]) {
    char extra;
    size_t got = 0;
    SBI_TRY(file->input.left != 0 ? sbi_input_read(&file->input, &extra, 1, &got) : SB_OK);
    sbi_sha256_finish(&file->hash, digest);
    return check_total(file, file->data_size + (int64_t)got);
}
