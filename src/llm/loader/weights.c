#include "llm/loader/weights.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "llm/loader/shard.h"
#include "llm/model.h"

enum {
    MOST_SHARDS = 512 /* they are all open at once */
};

static const char whole_name[] = "model.safetensors", index_name[] = "model.safetensors.index.json";

static void close_shard(void *shard) {
    if (shard) {
        sbi_safetensors_close(shard);
        sbi_free(shard);
    }
}

static sb_status name_shards(sbi_names *shards, const json_t *index) {
    json_t *map;
    SBI_TRY(sbi_json_object(index, "weight_map", SBI_JSON_REQUIRED, &map));
    const char *tensor, *name;
    const json_t *value;
    json_object_foreach(map, tensor, value) {
        SBI_TRY(sbi_json_string(map, tensor, SBI_JSON_REQUIRED, &name));
        if (!*name || strpbrk(name, "/\\") || strcmp(SBI_SHOWN(name), name) != 0) {
            return sbi_json_refuse(tensor, value, "the plain name of a file in the same folder");
        }
        SBI_TRY(sbi_names_find(shards, name) ? SB_OK : sbi_names_add(shards, name, NULL));
    }
    if (shards->count > MOST_SHARDS) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "there are %d shards, but the limit is %d",
                        (int)shards->count, MOST_SHARDS);
    }
    return SB_OK;
}

static sb_status list_shards(sbi_names *shards, sbi_model_files *files) {
    const bool is_whole = sbi_model_has_file(files, whole_name);
    if (!is_whole && sbi_model_has_file(files, index_name)) {
        json_t *index;
        sb_status status = sbi_model_read_json(files, &index, index_name);
        if (status == SB_OK) {
            status = sbi_name_file(name_shards(shards, index), files->path);
        }
        json_decref(index);
        return status;
    }
    if (!is_whole && (sbi_model_has_file(files, "pytorch_model.bin") ||
                      sbi_model_has_file(files, "pytorch_model.bin.index.json"))) {
        return sbi_name_file(SBI_FAIL(SB_ERROR_UNSUPPORTED,
                                      "samebits reads weights only from %s, which transformers' "
                                      "save_pretrained writes",
                                      whole_name),
                             files->path);
    }
    return sbi_names_add(shards, whole_name, NULL);
}

static sb_status open_shard(sbi_named *shard, sbi_model_files *files, const sbi_names *wanted) {
    SBI_TRY(sbi_model_find_file(files, shard->name));
    sbi_safetensors_file *file = shard->value = sbi_alloc(sizeof *file);
    if (!file) {
        return SB_ERROR_MEMORY;
    }
    SBI_TRY(sbi_name_file(sbi_safetensors_open(file, files->path), files->path));
    return sbi_name_file(sbi_shard_check(file, wanted), files->path);
}

/* A tied embedding may be stored under either of its names, or under both. */
static sb_status check_complete(sbi_shard_loader *loader) {
    const sbi_names *names = loader->wanted;
    int embeddings = 0;
    for (int32_t i = 0; i < names->count; i++) {
        const sbi_wanted *wanted = names->entries[i].value;
        embeddings += wanted->found && wanted->slot.role == SBI_LLM_EMBEDDING;
    }
    loader->has_twins = embeddings > 1;
    for (int32_t i = 0; i < names->count; i++) {
        const sbi_wanted *wanted = names->entries[i].value;
        if (wanted->slot.role == SBI_LLM_EMBEDDING ? embeddings == 0 : !wanted->found) {
            return SBI_FAIL(SB_ERROR_FORMAT, "the weights lack \"%s\", which config.json calls for",
                            names->entries[i].name);
        }
    }
    return SB_OK;
}

static sb_status load(sbi_shard_loader *loader, sbi_model_files *files, sbi_names *shards) {
    SBI_TRY(list_shards(shards, files));
    for (int32_t i = 0; i < shards->count; i++) {
        SBI_TRY(open_shard(&shards->entries[i], files, loader->wanted));
    }
    SBI_TRY(sbi_name_file(check_complete(loader), files->folder.path));
    for (int32_t i = 0; i < shards->count; i++) {
        const sbi_named *shard = &shards->entries[i];
        char digest[SB_DIGEST_SIZE];
        SBI_TRY(sbi_path_join(files->path, files->folder.path, shard->name));
        SBI_TRY(sbi_name_file(sbi_shard_load(loader, shard->value, digest), files->path));
        SBI_TRY(sbi_model_record_file(files, shard->name, digest));
    }
    return SB_OK;
}

sb_status sbi_model_load_weights(sb_context *context, sb_llm *model, sbi_model_files *files) {
    sbi_names wanted = {0}, shards = {0};
    sb_status status = sbi_model_list_wanted(&wanted, &model->config);
    if (status == SB_OK) {
        status = load(&(sbi_shard_loader){context, model, &wanted}, files, &shards);
    }
    sbi_names_clear(&shards, close_shard);
    sbi_names_clear(&wanted, sbi_free);
    return status;
}
