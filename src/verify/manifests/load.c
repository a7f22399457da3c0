/* Reading and checking a manifest's file. */
#include "verify/manifests/manifest.h"

#include <string.h>

#include "formats/json/json.h"
#include "samebits/fixed.h"

static sb_status check_digests(const char *field, json_t *digests) {
    if (!json_is_object(digests)) {
        return sbi_json_refuse(field, digests, "an object");
    }
    const char *key;
    json_t *value;
    json_object_foreach(digests, key, value) {
        if (json_string_length(value) != SB_DIGEST_SIZE - 1 ||
            strspn(json_string_value(value), "0123456789abcdefABCDEF") != SB_DIGEST_SIZE - 1) {
            return sbi_json_refuse(key, value, "a hash of 64 hexadecimal digits");
        }
    }
    return SB_OK;
}

static sb_status check_ours(const json_t *ours, const json_t *hashes) {
    if (!json_is_object(ours)) {
        return sbi_json_refuse("samebits", ours, "an object");
    }
    const json_t *format = json_object_get(ours, "format");
    if (json_number_value(format) > SBI_MANIFEST_FORMAT) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                        "its format is %s, which is newer than the %d that this samebits reads; "
                        "upgrade samebits",
                        sbi_json_show(format).text, SBI_MANIFEST_FORMAT);
    }
    if (json_number_value(format) != SBI_MANIFEST_FORMAT) {
        return sbi_json_refuse("format", format, "1");
    }
    json_t *digests = json_object_get(ours, "digests"), *value;
    SBI_TRY(check_digests("digests", digests));
    const char *key;
    json_object_foreach(digests, key, value) {
        if (json_object_get(hashes, key)) {
            return SBI_FAIL(SB_ERROR_FORMAT, "\"%s\" is in both \"hashes\" and \"digests\"",
                            SBI_SHOWN(key));
        }
    }
    return SB_OK;
}

static sb_status check_run(const json_t *run) {
    if (!json_is_object(run)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "it is %s, but must be an object",
                        sbi_json_show(run).text);
    }
    if (!json_is_string(json_object_get(run, "gpu"))) {
        return sbi_json_refuse("gpu", json_object_get(run, "gpu"), "a string");
    }
    json_t *hashes = json_object_get(run, "hashes");
    SBI_TRY(check_digests("hashes", hashes));
    const json_t *ours = json_object_get(run, "samebits");
    return ours ? check_ours(ours, hashes) : SB_OK;
}

static sb_status add_run(sbi_manifest *manifest, json_t *run, size_t number) {
    const sb_status status = check_run(run);
    return status == SB_OK ? sbi_manifest_append(manifest, run)
                           : SBI_FAIL(status, "run %zu: %s", number, sb_last_error());
}

/* Hashes of another standard or scale can't be compared with ours. */
static sb_status check_standard(const json_t *root) {
    const json_t *version = json_object_get(root, "spec_version");
    const json_t *scale = json_object_get(root, "scale_factor");
    if (json_is_string(version) && strcmp(json_string_value(version), SB_FIXED_SPEC_VERSION) != 0) {
        return sbi_json_refuse("spec_version", version, "\"" SB_FIXED_SPEC_VERSION "\"");
    }
    if (json_is_number(scale) && json_number_value(scale) != SB_FIXED_SCALE) {
        return sbi_json_refuse("scale_factor", scale, "65536");
    }
    return SB_OK;
}

static sb_status add_document(sbi_manifest *manifest, json_t *root, size_t *count) {
    const json_t *runs = json_object_get(root, "runs");
    if (!runs && json_object_get(root, "hashes")) {
        *count = 1;
        return add_run(manifest, root, 1); /* one run, saved as it came from build_manifest */
    }
    if (!json_is_array(runs)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the JSON is not a manifest: it has no list of \"runs\"");
    }
    SBI_TRY(check_standard(root));
    *count = json_array_size(runs);
    for (size_t i = 0; i < *count; i++) {
        SBI_TRY(add_run(manifest, json_array_get(runs, i), i + 1));
    }
    const char *key;
    json_t *value;
    json_object_foreach(root, key, value) {
        if (!json_object_get(manifest->root, key) && json_object_set(manifest->root, key, value)) {
            return SBI_MANIFEST_NO_MEMORY();
        }
    }
    return SB_OK;
}

sb_status sbi_manifest_add_text(sbi_manifest *manifest, const sbi_bytes *text, size_t *count) {
    *count = 0;
    if (strspn(text->data, " \t\r\n") == text->size) {
        return SB_OK;
    }
    json_t *root;
    SBI_TRY(sbi_json_parse(&root, text->data, text->size, JSON_REJECT_DUPLICATES));
    const sb_status status = add_document(manifest, root, count);
    json_decref(root);
    return status;
}

sb_status sbi_manifest_add_file(sbi_manifest *manifest, const char *path, size_t *runs) {
    sbi_bytes text = {0};
    size_t count = 0;
    sb_status status = sbi_text_load(&text, path, SBI_MANIFEST_LIMIT, NULL);
    if (status == SB_OK) {
        status = sbi_manifest_add_text(manifest, &text, &count);
    }
    if (runs) {
        *runs = count;
    }
    sbi_bytes_free(&text);
    return sbi_name_file(status, path);
}
