/* Listing and running the conformance cases. */
#include "samebits/conformance.h"

#include "base/error.h"
#include "tensor/read.h"
#include "verify/cases.h"

#define ADDRESS_OF_FAMILY(name) &sbi_##name##_cases,
static const sbi_family *const families[] = {SBI_FAMILIES(ADDRESS_OF_FAMILY) NULL};

/* The family that holds a case, with `index` changed to count within it; NULL past the last. */
static const sbi_family *find_family(size_t *index) {
    const sbi_family *const *family = families;
    for (; *family && *index >= (*family)->count; family++) {
        *index -= (*family)->count;
    }
    return *family;
}

const sbi_case *sbi_case_at(size_t index) {
    const sbi_family *family = find_family(&index);
    return family ? &family->cases[index] : NULL;
}

size_t sb_conformance_count(void) {
    size_t count = 0;
    for (const sbi_family *const *family = families; *family; family++) {
        count += (*family)->count;
    }
    return count;
}

const char *sb_conformance_key(size_t index) {
    const sbi_case *spec = sbi_case_at(index);
    return spec ? spec->key : NULL;
}

const char *sb_conformance_expected(size_t index) {
    const sbi_case *spec = sbi_case_at(index);
    return spec ? spec->digest : NULL;
}

bool sb_conformance_is_dis(size_t index) {
    return find_family(&index) == &sbi_dis_cases;
}

sb_status sbi_case_digest(sb_context *context, const sbi_case *spec,
                          sb_tensor *const inputs[SBI_MAX_INPUTS], char digest[SB_DIGEST_SIZE]) {
    const sbi_op *op = sbi_op_find(spec->op);
    sb_tensor *outputs[SBI_MAX_OUTPUTS] = {NULL};
    sb_status status =
        sbi_op_call(op, context, outputs, (const sb_tensor *const *)inputs, spec->params);
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    for (int i = 0; i < op->outputs; i++) {
        if (status == SB_OK) {
            status = sbi_tensor_hash(context, outputs[i], &hash);
        }
        sb_tensor_release(outputs[i]);
    }
    if (status == SB_OK) {
        sbi_sha256_finish(&hash, digest);
    }
    return status;
}

sb_status sb_conformance_run(sb_context *context, size_t index, char digest[SB_DIGEST_SIZE]) {
    SBI_REQUIRE(digest);
    const sbi_case *spec = sbi_case_at(index);
    if (!spec) {
        return SBI_FAIL(SB_ERROR_VALUE, "index is %zu, but there are %zu conformance cases", index,
                        sb_conformance_count());
    }
    sb_tensor *inputs[SBI_MAX_INPUTS];
    SBI_TRY(sbi_case_inputs(context, spec, inputs));
    const sb_status status = sbi_case_digest(context, spec, inputs, digest);
    sbi_case_release(inputs);
    return status;
}
