/* Listing and running the conformance cases. */
#include "verify/conformance.h"

#include "base/error.h"
#include "ops/scope.h"
#include "samebits/autograd.h"
#include "tensor/read.h"
#include "verify/cases.h"
#include "verify/decoders.h"

#define ADDRESS_OF_FAMILY(name, title) &sbi_##name##_cases,
static const sbi_case_family *const families[] = {SBI_FAMILIES(ADDRESS_OF_FAMILY) NULL};

/* They follow the cases, and the decoders follow them. */
static const sbi_replay *const replays[] = {&sbi_transformer_replay, &sbi_gcn_replay,
                                            &sbi_ppo_replay};

/* The family that holds a case, with `index` changed to count within it; NULL past the last. */
static const sbi_case_family *const *find_family(size_t *index) {
    const sbi_case_family *const *family = families;
    for (; *family && *index >= (*family)->count; family++) {
        *index -= (*family)->count;
    }
    return family;
}

const sbi_case *sbi_case_at(size_t index) {
    const sbi_case_family *family = *find_family(&index);
    return family ? &family->cases[index] : NULL;
}

static size_t count_cases(void) {
    size_t count = 0;
    for (const sbi_case_family *const *family = families; *family; family++) {
        count += (*family)->count;
    }
    return count;
}

const sbi_replay *sbi_replay_at(size_t index) {
    index -= count_cases();
    return index < SBI_COUNT(replays) ? replays[index] : NULL;
}

static const sbi_decoder *decoder_at(size_t index) {
    index -= count_cases() + SBI_COUNT(replays);
    return index < SBI_DECODERS ? &sbi_decoders[index] : NULL;
}

size_t sb_conformance_count(void) {
    return count_cases() + SBI_COUNT(replays) + SBI_DECODERS;
}

const char *sb_conformance_key(size_t index) {
    const sbi_case *spec = sbi_case_at(index);
    const sbi_replay *replay = sbi_replay_at(index);
    const sbi_decoder *decoder = decoder_at(index);
    return spec ? spec->key : replay ? replay->key : decoder ? decoder->key : NULL;
}

const char *sb_conformance_expected(size_t index) {
    const sbi_case *spec = sbi_case_at(index);
    const sbi_replay *replay = sbi_replay_at(index);
    const sbi_decoder *decoder = decoder_at(index);
    return spec ? spec->digest : replay ? replay->digest : decoder ? decoder->digest : NULL;
}

const char *sbi_conformance_family(size_t index) {
#define TITLE(name, title) title,
    static const char *const titles[] = {SBI_FAMILIES(TITLE) "training replays"};
    return decoder_at(index) ? "text generation" : titles[find_family(&index) - families];
}

bool sb_conformance_is_dis(size_t index) {
    return *find_family(&index) == &sbi_dis_cases;
}

static sb_status hash_gradients(sbi_scope *scope, const sbi_case *spec, const sb_tensor *result,
                                sbi_tensors leaves, sbi_sha256 *hash) {
    sb_tensor **gradient = sbi_scope_slot(scope);
    SBI_TRY(sbi_case_gradient(scope->context, spec, gradient, sb_tensor_ndim(result),
                              sb_tensor_shape(result)));
    const sb_backward_options options = {.size = sizeof options, .gradient = *gradient};
    SBI_TRY(sb_backward(scope->context, result, &options));
    for (int i = 0; i < SBI_MAX_INPUTS; i++) {
        if (spec->gradients >> i & 1) {
            sb_tensor **grad = sbi_scope_slot(scope);
            *grad = sb_tensor_grad(leaves[i]);
            SBI_TRY(sbi_tensor_hash(scope->context, *grad, hash));
        }
    }
    return SB_OK;
}

static sb_status hash_case(sbi_scope *scope, const sbi_case *spec, sb_tensor *const *inputs,
                           sbi_sha256 *hash) {
    const sb_tensor *operands[SBI_MAX_INPUTS];
    for (int i = 0; i < SBI_MAX_INPUTS; i++) {
        operands[i] = inputs[i];
        if (spec->gradients >> i & 1) {
            sb_tensor **leaf = sbi_scope_slot(scope);
            SBI_TRY(sb_tensor_detach(leaf, inputs[i]));
            SBI_TRY(sb_tensor_set_requires_grad(*leaf, true));
            operands[i] = *leaf;
        }
    }
    const sbi_op *op = sbi_op_find(spec->op);
    sb_tensor *outputs[SBI_MAX_OUTPUTS] = {NULL};
    SBI_TRY(sbi_op_call(op, scope->context, outputs, operands, spec->params));
    for (int i = 0; i < op->outputs; i++) {
        *sbi_scope_slot(scope) = outputs[i];
    }
    for (int i = 0; i < op->outputs; i++) {
        SBI_TRY(sbi_tensor_hash(scope->context, outputs[i], hash));
    }
    return spec->gradients ? hash_gradients(scope, spec, outputs[0], operands, hash) : SB_OK;
}

sb_status sbi_case_digest(sb_context *context, const sbi_case *spec,
                          sb_tensor *const inputs[SBI_MAX_INPUTS], char digest[SB_DIGEST_SIZE]) {
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    sbi_scope scope = {.context = context};
    const sbi_tape_mode before = sbi_tape_set_mode(SBI_TAPE_ON);
    const sb_status status = sbi_scope_end(&scope, hash_case(&scope, spec, inputs, &hash));
    sbi_tape_set_mode(before);
    if (status == SB_OK) {
        sbi_sha256_finish(&hash, digest);
    }
    return status;
}

sb_status sb_conformance_run(sb_context *context, size_t index, char digest[SB_DIGEST_SIZE]) {
    SBI_REQUIRE(digest);
    if (sbi_replay_at(index)) {
        int first_wrong;
        return sbi_replay_run(context, sbi_replay_at(index), digest, &first_wrong);
    }
    if (decoder_at(index)) {
        return sbi_decoder_run(context, decoder_at(index), digest);
    }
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
