/* The oracle reproduces every committed digest. For a case whose digest is wrong or still "", it
 * prints the key and the oracle's digest, and fails. */
#include <stdlib.h>
#include <string.h>

#include "base/sha256.h"
#include "support/support.h"

static void hash_gradients(const sbi_case *spec, sb_tensor *const *inputs,
                           const oracle_array *result, sbi_sha256 *hash) {
    sb_tensor *gradient;
    OK(sbi_case_gradient(NULL, spec, &gradient, result->ndim, result->shape));
    oracle_array grads[SBI_MAX_INPUTS] = {0};
    oracle_find_rule(spec->op)(grads, sb_tensor_data(gradient), (sbi_tensors)inputs, spec->params);
    for (int i = 0; i < SBI_MAX_INPUTS; i++) {
        if (spec->gradients >> i & 1) {
            sbi_sha256_update(hash, grads[i].data, (size_t)grads[i].count * sizeof(float));
        }
        free(grads[i].data);
    }
    sb_tensor_release(gradient);
}

static void oracle_digest(const sbi_case *spec, char digest[SB_DIGEST_SIZE]) {
    sb_tensor *inputs[SBI_MAX_INPUTS];
    OK(sbi_case_inputs(NULL, spec, inputs));
    oracle_array outputs[SBI_MAX_OUTPUTS];
    CHECK(oracle_find(spec->op)(outputs, (const sb_tensor *const *)inputs, spec->params),
          "%s is an error by the contract", spec->key);
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    for (int i = 0; i < sbi_op_find(spec->op)->outputs; i++) {
        sbi_sha256_update(&hash, outputs[i].data,
                          (size_t)outputs[i].count * sb_dtype_size(outputs[i].dtype));
        free(outputs[i].data);
    }
    if (spec->gradients) {
        hash_gradients(spec, inputs, &outputs[0], &hash);
    }
    sbi_sha256_finish(&hash, digest);
    sbi_case_release(inputs);
}

static void check_lists(void) {
    const sbi_op *op;
    for (size_t i = 0; (op = sbi_op_at(i)); i++) {
        size_t cases = 0, with_gradients = 0;
        for (size_t j = 0; sbi_case_at(j); j++) {
            if (strcmp(sbi_case_at(j)->op, op->name) == 0) {
                cases++;
                with_gradients += sbi_case_at(j)->gradients != 0;
            }
        }
        CHECK(cases > 0, "%s has no conformance case", op->name);
        CHECK((with_gradients > 0) == (oracle_find_rule(op->name) != NULL),
              "%s needs both a case with gradients and the oracle's rule, or neither", op->name);
        CHECK(oracle_find(op->name), "%s has no oracle", op->name);
    }
    const sbi_case *spec;
    for (size_t i = 0; (spec = sbi_case_at(i)); i++) {
        CHECK(sbi_op_find(spec->op), "%s names no operation", spec->key);
        CHECK(sb_conformance_is_dis(i) || strncmp(spec->key, spec->op, strlen(spec->op)) == 0,
              "%s does not start with its operation's name", spec->key);
        for (size_t j = 0; j < i; j++) {
            CHECK(strcmp(sbi_case_at(j)->key, spec->key) != 0, "%s is listed twice", spec->key);
        }
    }
}

/* An argument picks the cases whose keys contain it. */
int main(int argc, char **argv) {
    if (argc < 2) {
        check_lists();
    }
    int wrong = 0;
    const sbi_case *spec;
    for (size_t i = 0; (spec = sbi_case_at(i)); i++) {
        if (case_is_left_out(i) || (argc > 1 && !strstr(spec->key, argv[1]))) {
            continue;
        }
        char digest[SB_DIGEST_SIZE];
        oracle_digest(spec, digest);
        if (strcmp(digest, spec->digest) != 0) {
            printf("%s %s\n", spec->key, digest);
            wrong++;
        }
    }
    CHECK(wrong == 0, "the oracle gives the %d digests above, not the committed ones", wrong);
    return 0;
}
