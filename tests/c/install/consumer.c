/* A user's program, in the common subset of C and C++. */
#include <samebits/samebits.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    const float values[4] = {1, 2, 3, 4}, expected[4] = {7, 10, 15, 22};
    const int64_t shape[2] = {2, 2};
    float found[4] = {0};
    char digest[SB_DIGEST_SIZE] = "";
    sb_tensor *a = NULL, *product = NULL, *loaded = NULL;
    if (sb_tensor_create(NULL, &a, SB_FLOAT32, 2, shape, values) != SB_OK ||
        sb_matmul(NULL, &product, a, a) != SB_OK ||
        sb_save(NULL, product, "product.npy") != SB_OK ||
        sb_load(NULL, &loaded, "product.npy") != SB_OK ||
        sb_tensor_read(NULL, loaded, found, sizeof found) != SB_OK ||
        sb_conformance_run(NULL, 0, digest) != SB_OK) {
        fprintf(stderr, "%s\n", sb_last_error());
        return 1;
    }
    sb_tensor_release(a);
    sb_tensor_release(product);
    sb_tensor_release(loaded);
    int wrong =
        strcmp(digest, sb_conformance_expected(0)) != 0 || strcmp(sb_version(), SB_VERSION) != 0;
    for (int i = 0; i < 4; i++) {
        wrong |= found[i] != expected[i];
    }
    return wrong;
}
