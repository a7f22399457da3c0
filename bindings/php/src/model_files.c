#include "model_files.h"

#include <sys/stat.h>

#include "formats/hub.h"
#include "tensor/context.h"

static bool is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

/* Outside open_basedir, not even whether a file exists is told. */
sb_status sbi_php_locate(sbi_php_wish *wish, const char *path) {
    SBI_TRY(sbi_php_absolute(path, wish->root));
    const bool is_allowed = sbi_php_allow(wish->root) == SB_OK;
    const bool is_local = is_allowed && wish->kind != SBI_PHP_ONNX && is_folder(wish->root);
    if (wish->kind == SBI_PHP_TOKENIZER && is_local) {
        strlcat(wish->root, "/tokenizer.json", sizeof wish->root);
    }
    sbi_model_folder folder;
    const sb_status on_hub =
        wish->kind == SBI_PHP_LANGUAGE && !is_local ? sbi_hub_find(&folder, path) : SB_ERROR_VALUE;
    if (on_hub == SB_ERROR_VALUE) { /* it is no name on the hub */
        strlcpy(wish->name, wish->root, sizeof wish->name);
        return is_allowed ? SB_OK : sbi_php_allow(wish->root);
    }
    if (on_hub != SB_OK) {
        return SBI_FAIL(on_hub, "'%.300s' %s, and %s", wish->root,
                        is_allowed ? "is not a folder" : "lies outside open_basedir",
                        sb_last_error());
    }
    strlcpy(wish->name, path, sizeof wish->name);
    SBI_TRY(sbi_php_absolute(folder.path, wish->root));
    return sbi_php_allow(wish->root);
}

static bool stat_start(const char *path, size_t length, struct stat *info) {
    char start[MAXPATHLEN];
    snprintf(start, sizeof start, "%.*s", (int)length, path);
    return stat(start, info) == 0;
}

/* A link to a file is not that file, since a model's external data lies beside the link. A name on
 * the hub stays apart from its folder, since receipts record it. */
bool sbi_php_is_alias(const sbi_php_wish *wish, const char *name) {
    if (*name != '/' || *wish->name != '/') {
        return false;
    }
    const bool is_file = wish->kind != SBI_PHP_LANGUAGE;
    const char *ours = is_file ? strrchr(wish->name, '/') + 1 : strchr(wish->name, '\0');
    const char *theirs = is_file ? strrchr(name, '/') + 1 : strchr(name, '\0');
    struct stat a, b;
    return strcmp(ours, theirs) == 0 && stat_start(wish->name, (size_t)(ours - wish->name), &a) &&
           stat_start(name, (size_t)(theirs - name), &b) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* In a context of its own, so that the weights don't count against a request's memory limit. */
static sb_status read_weights(sbi_php_files *files, const sbi_php_wish *wish) {
    sb_context *context;
    SBI_TRY(sbi_context_for(&context, wish->device));
    SBI_PHP(loading) = context;
    sb_status status = sb_context_set_threads(context, wish->threads);
    if (status == SB_OK && wish->kind == SBI_PHP_ONNX) {
        const sb_onnx_options options = {.size = sizeof options, .digests = true};
        status = sb_onnx_load(context, &files->onnx, wish->root, &options);
    } else if (status == SB_OK) {
        /* Receipts keep a name on the hub, unless a folder that was not allowed has it too. */
        const char *name = is_folder(wish->name) ? wish->root : wish->name;
        status = sb_llm_load(context, &files->llm, name);
    }
    SBI_PHP(loading) = NULL;
    context->cancelled = false;
    sb_empty_cache(context);
    sb_context_destroy(context);
    return status;
}

static sb_status watch_in(sbi_php_files *files, const char *folder, size_t length,
                          const char *name) {
    char path[2 * MAXPATHLEN];
    snprintf(path, sizeof path, "%.*s/%s", (int)length, folder, name);
    return sbi_php_watch_file(&files->watch, path);
}

static sb_status read_language(sbi_php_files *files, const sbi_php_wish *wish) {
    sb_llm_info info = {.size = sizeof info};
    SBI_TRY(sbi_php_watch_folder(&files->watch, wish->root));
    SBI_TRY(read_weights(files, wish));
    SBI_TRY(sb_llm_get_info(files->llm, &info));
    files->tokenizer = sb_tokenizer_retain((sb_tokenizer *)info.tokenizer);
    for (int64_t i = 0; i < info.file_count; i++) { /* a shard may have any name */
        SBI_TRY(watch_in(files, wish->root, strlen(wish->root), info.files[i].name));
    }
    return SB_OK;
}

sb_status sbi_php_files_read(sbi_php_files *files, const sbi_php_wish *wish) {
    if (wish->kind == SBI_PHP_LANGUAGE) {
        return read_language(files, wish);
    }
    SBI_TRY(sbi_php_watch_file(&files->watch, wish->root));
    if (wish->kind == SBI_PHP_TOKENIZER) {
        return sb_tokenizer_load(&files->tokenizer, wish->root);
    }
    SBI_TRY(read_weights(files, wish));
    const size_t folder = (size_t)(strrchr(wish->root, '/') - wish->root);
    for (size_t i = 1; sb_onnx_file(files->onnx, i); i++) {
        SBI_TRY(watch_in(files, wish->root, folder, sb_onnx_file(files->onnx, i)->name));
    }
    return SB_OK;
}

void sbi_php_files_free(sbi_php_files *files) {
    sb_tokenizer_release(files->tokenizer);
    sb_llm_release(files->llm);
    sb_onnx_destroy(files->onnx);
    sbi_php_watch_free(&files->watch);
}
