#include "llm/loader/folder.h"

#include <string.h>

#include "base/error.h"
#include "formats/names.h"

enum {
    LONGEST_JSON = 16 << 20
};

bool sbi_model_has_file(sbi_model_files *files, const char *name) {
    return sbi_path_join(files->path, files->folder.path, name) == SB_OK &&
           sbi_path_exists(files->path);
}

sb_status sbi_model_find_file(sbi_model_files *files, const char *name) {
    SBI_TRY(sbi_path_join(files->path, files->folder.path, name));
    const sb_status status = sbi_name_file(sbi_check_regular(files->path), files->path);
    if (status == SB_ERROR_IO && *files->folder.revision) {
        return SBI_FAIL(
            status, "%s. If the hub has it, run: hf download %.*s --revision %s " SBI_HUB_PATTERNS,
            sb_last_error(), (int)strcspn(files->name, "@"), files->name, files->folder.revision);
    }
    return status;
}

sb_status sbi_model_record_file(sbi_model_files *files, const char *name, const char *digest) {
    SBI_TRY(sbi_bytes_reserve(&files->read, sizeof(sb_llm_file)));
    sb_llm_file file = {sbi_copy_string(name)};
    memcpy(file.digest, digest, SB_DIGEST_SIZE);
    return file.name ? sbi_bytes_append(&files->read, &file, sizeof file) : SB_ERROR_MEMORY;
}

sb_status sbi_model_read_json(sbi_model_files *files, json_t **root, const char *name) {
    char digest[SB_DIGEST_SIZE];
    *root = NULL;
    SBI_TRY(sbi_model_find_file(files, name));
    SBI_TRY(sbi_name_file(sbi_json_load(root, files->path, LONGEST_JSON, digest), files->path));
    if (!json_is_object(*root)) {
        return sbi_name_file(SBI_FAIL(SB_ERROR_FORMAT, "this is not a JSON object"), files->path);
    }
    return sbi_model_record_file(files, name, digest);
}
