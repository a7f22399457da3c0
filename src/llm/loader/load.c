/* A model from a Hugging Face folder. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "formats/decimal.h"
#include "formats/names.h"
#include "formats/tokenizer/digest.h"
#include "llm/loader/config.h"
#include "llm/loader/weights.h"
#include "llm/model.h"

typedef sb_status (*config_reader)(sbi_llm_config *config, const json_t *root);

/* The numbers must not depend on the caller's locale or rounding mode. */
static sb_status read_config(sbi_llm_config *config, sbi_model_files *files, const char *name,
                             config_reader reader) {
    sbi_decimal_mode caller;
    SBI_TRY(sbi_decimal_enter(&caller));
    json_t *root;
    sb_status status = sbi_model_read_json(files, &root, name);
    if (status == SB_OK) {
        status = sbi_name_file(reader(config, root), files->path);
    }
    json_decref(root);
    sbi_decimal_leave(&caller);
    return status;
}

static sb_status read_configs(sbi_llm_config *config, sbi_model_files *files) {
    static const char generation[] = "generation_config.json";
    if (sbi_model_has_file(files, "adapter_config.json")) {
        return sbi_name_file(SBI_FAIL(SB_ERROR_UNSUPPORTED,
                                      "adapters are not supported: merge this one into its model"),
                             files->path);
    }
    SBI_TRY(read_config(config, files, "config.json", sbi_model_read_config));
    return sbi_model_has_file(files, generation)
               ? read_config(config, files, generation, sbi_model_read_tokens)
               : SB_OK;
}

static sb_status read_tokenizer(sb_llm *model, sbi_model_files *files) {
    static const char name[] = "tokenizer.json";
    SBI_TRY(sbi_model_find_file(files, name));
    SBI_TRY(sb_tokenizer_load(&model->tokenizer, files->path));
    return sbi_model_record_file(files, name, sbi_tokenizer_digest(model->tokenizer));
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const sb_llm_file *)a)->name, ((const sb_llm_file *)b)->name);
}

/* The model takes over the names of the files. */
static sb_status identify(sb_llm *model, sbi_model_files *files) {
    const char *revision = files->folder.revision;
    if (!(model->name = sbi_copy_string(files->name)) ||
        !(model->folder = sbi_copy_string(files->folder.path)) ||
        (*revision && !(model->revision = sbi_copy_string(revision))) ||
        !(model->files = sbi_alloc(files->read.size))) {
        return SB_ERROR_MEMORY;
    }
    memcpy(model->files, files->read.data, files->read.size);
    model->file_count = (int64_t)(files->read.size / sizeof(sb_llm_file));
    files->read.size = 0;
    qsort(model->files, (size_t)model->file_count, sizeof(sb_llm_file), by_name);
    return SB_OK;
}

/* The tokenizer goes first, so that the weights reuse the memory that parsing it took. */
static sb_status load(sb_context *context, sb_llm **model, sbi_model_files *files) {
    sbi_llm_config config;
    SBI_TRY(sbi_hub_resolve(&files->folder, files->name));
    SBI_TRY(read_configs(&config, files));
    SBI_TRY(sbi_llm_create(context, model, &config));
    SBI_TRY(read_tokenizer(*model, files));
    SBI_TRY(sbi_model_load_weights(context, *model, files));
    return identify(*model, files);
}

sb_status sb_llm_load(sb_context *context, sb_llm **out, const char *name) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_REQUIRE(name);
    sbi_model_files files = {name};
    const sb_status status = load(context, out, &files);
    for (size_t i = 0; i < files.read.size / sizeof(sb_llm_file); i++) {
        sbi_free((char *)((sb_llm_file *)files.read.data)[i].name);
    }
    sbi_bytes_free(&files.read);
    if (status != SB_OK) {
        sb_llm_release(*out);
        *out = NULL;
    }
    return status;
}
