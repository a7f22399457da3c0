/* Manifests in a build without Jansson. */
#include "verify/manifest.h"

#include "formats/list.h"

static sb_status missing(void) {
    return sbi_format_missing("manifests");
}

sb_status sbi_manifest_create(sbi_manifest **out) {
    *out = NULL;
    return missing();
}

void sbi_manifest_free(sbi_manifest *manifest) {
    (void)manifest;
}

sb_status sbi_manifest_add_file(sbi_manifest *manifest, const char *path, size_t *runs) {
    (void)manifest, (void)path, (void)runs;
    return missing();
}

sb_status sbi_manifest_add_text(sbi_manifest *manifest, const sbi_bytes *text, size_t *count) {
    (void)manifest, (void)text, (void)count;
    return missing();
}

sb_status sbi_manifest_add_run(sbi_manifest *manifest, sb_context *context,
                               char (*digests)[SB_DIGEST_SIZE]) {
    (void)manifest, (void)context, (void)digests;
    return missing();
}

sb_status sbi_manifest_format(const sbi_manifest *manifest, sbi_bytes *text) {
    (void)manifest, (void)text;
    return missing();
}

sb_status sbi_manifest_save(const sbi_manifest *manifest, const char *path) {
    (void)manifest, (void)path;
    return missing();
}

sb_status sbi_manifest_tabulate(const sbi_manifest *manifest, sbi_manifest_table *table) {
    (void)manifest;
    *table = (sbi_manifest_table){0};
    return missing();
}
