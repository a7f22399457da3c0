#include "llm/loader/shard.h"

#include <string.h>

#include "base/integer.h"
#include "base/memory.h"
#include "base/pool.h"
#include "formats/shown.h"
#include "llm/model.h"
#include "ops/scope.h"
#include "samebits/shape.h"

enum {
    SLAB_BYTES = 2 << 20,
    ROW_STEP = 64 /* slabs of a multiple of this many rows hold whole panels */
};

static sbi_wanted *find_wanted(const sbi_names *wanted, const sbi_stored *tensor) {
    const sbi_named *entry = sbi_names_find(wanted, sbi_model_short_name(tensor->name));
    return entry ? entry->value : NULL;
}

static sb_status check_tensor(const sbi_stored *tensor, sbi_wanted *wanted) {
    if (!wanted) {
        return sbi_model_is_buffer(tensor->name)
                   ? SB_OK
                   : SBI_FAIL(SB_ERROR_FORMAT,
                              "has no place in the model that config.json describes");
    }
    if (wanted->found) {
        return SBI_FAIL(SB_ERROR_FORMAT, "is given twice");
    }
    if (tensor->dtype != SB_FLOAT32 && tensor->dtype != SB_FLOAT16 &&
        tensor->dtype != SB_BFLOAT16) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                        "is %s, but samebits supports only float32, float16 and bfloat16",
                        sb_dtype_name(tensor->dtype));
    }
    if (tensor->ndim != wanted->ndim ||
        memcmp(tensor->shape, wanted->shape, (size_t)wanted->ndim * sizeof(int64_t)) != 0) {
        return SBI_FAIL(SB_ERROR_FORMAT, "has shape %s, but config.json calls for %s",
                        SBI_SHAPE(tensor), SBI_SHAPE(wanted));
    }
    wanted->found = true;
    return SB_OK;
}

sb_status sbi_shard_check(const sbi_safetensors_file *file, const sbi_names *wanted) {
    for (size_t i = 0; i < file->header.count; i++) {
        const sbi_stored *tensor = &file->header.tensors[i];
        const sb_status status = check_tensor(tensor, find_wanted(wanted, tensor));
        if (status != SB_OK) {
            return SBI_FAIL(status, "the tensor \"%s\" %s", SBI_SHOWN(tensor->name),
                            sb_last_error());
        }
    }
    return SB_OK;
}

/* Some rows of a tensor, as the file has them. */
typedef struct slab {
    sbi_shard_loader *loader;
    sbi_safetensors_file *file;
    const sbi_stored *tensor;
    const sbi_wanted *wanted; /* NULL if they are only hashed */
    sbi_sha256 *twin_hash;    /* NULL, or a hash of this tensor alone */
    sbi_call call;
    sbi_bytes bytes;
    int64_t row, rows;
} slab;

static sb_status pack(sbi_scope *scope, slab *s) {
    const sbi_wanted *w = s->wanted;
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) {
        const size_t size = sb_dtype_size(s->tensor->dtype);
        sbi_reverse_bytes((uint8_t *)s->bytes.data, (int64_t)(s->bytes.size / size), size);
    }
    const int64_t shape[] = {s->rows, w->shape[1]};
    sb_tensor **stored = sbi_scope_slot(scope), **block = sbi_scope_slot(scope);
    SBI_TRY(
        sb_tensor_wrap(stored, s->tensor->dtype, w->ndim, shape, NULL, s->bytes.data, NULL, NULL));
    SBI_TRY(sb_transpose(scope->context, block, *stored, 0, w->by_outputs ? -1 : 0));
    return sbi_llm_put(scope->context, s->loader->model, w->slot, w->by_outputs ? 0 : s->row,
                       w->output + (w->by_outputs ? s->row : 0), *block);
}

/* Hashing is serial, so one thread does that while others pack. */
static sb_status hash_or_pack(const void *argument, int64_t index) {
    slab *s = (slab *)argument;
    if (index == 0) {
        sbi_sha256_update(&s->file->hash, s->bytes.data, s->bytes.size);
        if (s->twin_hash) {
            sbi_sha256_update(s->twin_hash, s->bytes.data, s->bytes.size);
        }
        return SB_OK;
    }
    sbi_scope scope = {.context = s->loader->context};
    return sbi_scope_end(&scope, pack(&scope, s));
}

static sb_status read_tensor(slab *s) {
    const int64_t total = s->tensor->end - s->tensor->begin;
    const int64_t row_bytes = s->wanted ? total / s->wanted->shape[0] : 1;
    const int64_t most = sbi_max(SLAB_BYTES / row_bytes / ROW_STEP, 1) * ROW_STEP;
    const bool abreast = s->call.exec.device->is_host && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    for (s->row = 0; s->row * row_bytes < total; s->row += s->rows) {
        s->rows = sbi_min(most, total / row_bytes - s->row);
        SBI_TRY(sbi_exec_check(&s->call.exec));
        SBI_TRY(sbi_safetensors_next(s->file, &s->bytes, s->rows * row_bytes));
        SBI_TRY(sbi_parallel_for(abreast ? s->call.exec.threads : 1, s->wanted ? 2 : 1,
                                 hash_or_pack, s));
    }
    return SB_OK;
}

/* Releases of transformers disagree on what a tied head means if it differs from the embedding. */
static sb_status read_twin(slab *s) {
    char *first = s->loader->twin_digest, digest[SB_DIGEST_SIZE];
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    sbi_sha256_update(&hash, &s->tensor->dtype, sizeof s->tensor->dtype);
    s->twin_hash = &hash;
    s->wanted = *first ? NULL : s->wanted;
    const sb_status status = read_tensor(s);
    s->twin_hash = NULL;
    sbi_sha256_finish(&hash, digest);
    if (status == SB_OK && *first && strcmp(first, digest) != 0) {
        return SBI_FAIL(SB_ERROR_FORMAT, "\"lm_head.weight\" differs from the embedding, but "
                                         "config.json has \"tie_word_embeddings\" true");
    }
    memcpy(first, digest, sizeof digest);
    return status;
}

static sb_status read_tensors(slab *s) {
    SBI_TRY(sbi_call_begin(&s->call, s->loader->context));
    for (size_t i = 0; i < s->file->header.count; i++) {
        s->tensor = s->file->order[i];
        s->wanted = find_wanted(s->loader->wanted, s->tensor);
        const bool is_twin =
            s->loader->has_twins && s->wanted && s->wanted->slot.role == SBI_LLM_EMBEDDING;
        SBI_TRY(is_twin ? read_twin(s) : read_tensor(s));
    }
    return SB_OK;
}

sb_status sbi_shard_load(sbi_shard_loader *loader, sbi_safetensors_file *file,
                         char digest[SB_DIGEST_SIZE]) {
    slab s = {loader, file};
    const sb_status status = read_tensors(&s);
    sbi_bytes_free(&s.bytes);
    return status == SB_OK ? sbi_safetensors_finish(file, digest) : status;
}
