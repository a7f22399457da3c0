/* Tensors' files and manifests. */
#include <fcntl.h>
#include <unistd.h>

#include "fuzz.h"
#include "samebits/io.h"
#include "samebits/safetensors.h"
#include "verify/manifest.h"

/* Some file systems sync a file that is emptied and then written, so it is cut afterwards. */
const char *fuzz_put(const char *path, const char *data, size_t size) {
    const int file = open(path, O_WRONLY | O_CREAT, 0666);
    REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size &&
            ftruncate(file, (off_t)size) == 0 && close(file) == 0);
    return path;
}

void fuzz_tensor(sb_context *context, const char *data, size_t size) {
    sb_tensor *tensor;
    if (sb_load(context, &tensor, fuzz_put("input", data, size)) == SB_OK) {
        sb_digest(context, tensor, (char[SB_DIGEST_SIZE]){0});
        sb_save(context, tensor, "/dev/null");
        sb_tensor_release(tensor);
    }
}

void fuzz_safetensors(sb_context *context, const char *data, size_t size) {
    sb_state *state;
    if (sb_safetensors_load(context, &state, fuzz_put("input", data, size)) == SB_OK) {
        sb_state_digest(context, state, (char[SB_DIGEST_SIZE]){0});
        sb_safetensors_save(context, state, "/dev/null");
        sb_state_destroy(state);
    }
}

void fuzz_manifest(sb_context *context, const char *data, size_t size) {
    (void)context;
    sbi_manifest *manifest = NULL;
    sbi_manifest_table table = {0};
    sbi_bytes text = {0};
    if (sbi_manifest_create(&manifest) == SB_OK &&
        sbi_manifest_add_file(manifest, fuzz_put("input", data, size), NULL) == SB_OK &&
        sbi_manifest_tabulate(manifest, &table) == SB_OK &&
        sbi_manifest_format(manifest, &text) == SB_OK) {
        sbi_manifest_compare(&table);
        const sb_status status =
            sbi_manifest_add_file(manifest, fuzz_put("output", text.data, text.size), NULL);
        REQUIRE(status == SB_OK || status == SB_ERROR_MEMORY);
    }
    sbi_bytes_free(&text);
    sbi_manifest_table_free(&table);
    sbi_manifest_free(manifest);
}
