/* Multiplies two matrices and prints the result and its digest, which is the same everywhere. */
#include <stdio.h>

#include <samebits/samebits.h>

int main(void) {
    float a[2][3] = {{0.1f, 0.2f, 0.3f}, {-1.5f, 2.25f, 0.001f}};
    float b[3][2] = {{1, 0.7f}, {-0.3f, 1e-3f}, {3.14159f, 2.71828f}};
    float c[2][2];
    char digest[SB_DIGEST_SIZE];

    sb_tensor *left = NULL, *right = NULL, *product = NULL;
    const bool failed =
        sb_tensor_wrap(&left, SB_FLOAT32, 2, (int64_t[]){2, 3}, NULL, a, NULL, NULL) ||
        sb_tensor_wrap(&right, SB_FLOAT32, 2, (int64_t[]){3, 2}, NULL, b, NULL, NULL) ||
        sb_matmul(NULL, &product, left, right) || sb_tensor_read(NULL, product, c, sizeof c) ||
        sb_digest(NULL, product, digest);
    if (failed) {
        fprintf(stderr, "%s\n", sb_last_error());
    } else {
        printf("%g %g\n%g %g\n%s\n", c[0][0], c[0][1], c[1][0], c[1][1], digest);
    }
    sb_tensor_release(left);
    sb_tensor_release(right);
    sb_tensor_release(product);
    return failed;
}
