/* Each allocation of a computation fails in turn: the result is right or an error, and nothing
 * leaks. The tests of files, tokenizers, ONNX and receipts do the same for theirs. */
#include "support/unit.h"

#include <inttypes.h>

#include "support/heap.h"
#include "verify/replays/run.h"

typedef struct attempt {
    sb_status (*call)(size_t index, int threads);
    size_t index;
    int threads;
    int64_t failing; /* which allocation fails */
    bool reached;
} attempt;

static void *make_attempt(void *argument) {
    attempt *a = argument;
    heap_fail_after(a->failing);
    const sb_status status = a->call(a->index, a->threads);
    a->reached = heap_has_failed();
    if (!a->reached) {
        OK(status);
    } else if (status != SB_OK) { /* a call can do without some workers, and may try again */
        FAILS(status, SB_ERROR_MEMORY, "out of memory");
        OK(a->call(a->index, 1));
    }
    return NULL;
}

static void fail_each_allocation(attempt a) {
    for (a.reached = true; a.reached; a.failing++) {
        OK(sb_empty_cache(NULL));
        const int64_t before = heap_live;
        in_new_thread(make_attempt, &a);
        OK(sb_empty_cache(NULL));
        /* Workers keep their scratch memory. */
        CHECK(a.threads > 1 || heap_live == before,
              "%" PRId64 " bytes leak in case %zu when allocation %" PRId64 " fails",
              heap_live - before, a.index, a.failing);
    }
    assert_true(a.failing > 3);
}

static sb_status run_case(size_t index, int threads) {
    note("%s", sb_conformance_key(index));
    sb_context *context;
    sb_status status = sb_context_create(&context);
    if (status == SB_OK) {
        char digest[SB_DIGEST_SIZE];
        OK(sb_context_set_threads(context, threads));
        status = sb_conformance_run(context, index, digest);
        CHECK(status != SB_OK || strcmp(digest, sb_conformance_expected(index)) == 0, "wrong bits");
        CHECK(info_of(context).memory_used == 0, "memory is still counted against the limit");
        sb_context_destroy(context);
    }
    return status;
}

static size_t index_of(const char *key) {
    size_t index = 0;
    while (strcmp(sb_conformance_key(index), key) != 0) {
        index++;
    }
    return index;
}

static bool is_small(const sbi_case *spec) {
    return case_work(spec) < (is_brief() ? 20000 : 300000);
}

/* Each operation has one, and so has each gradient that a larger case takes. */
TEST(each_allocation_of_each_small_case_may_fail) {
    for (size_t i = 0; sbi_case_at(i); i++) {
        const sbi_case *spec = sbi_case_at(i), *other;
        if (is_small(spec)) {
            fail_each_allocation((attempt){.call = run_case, .index = i, .threads = 1});
        }
        bool is_covered = is_brief();
        for (size_t j = 0; !is_covered && (other = sbi_case_at(j)); j++) {
            is_covered = strcmp(other->op, spec->op) == 0 && is_small(other) &&
                         (other->gradients || !spec->gradients);
        }
        CHECK(is_covered, "no small case stands for %s", spec->key);
    }
}

enum {
    EMBEDDING,
    LINEAR,
    CONV,
    LAYER_NORM,
    RMS_NORM,
    BATCH_NORM,
    BLOCK,
    GCN,
    SAGE,
    GAT,
    LAYER_KINDS
};

/* For an input of 4 by 4. */
static sb_status make_layer(sb_context *context, sb_layer **out, sb_generator *g, size_t kind) {
    const sb_block_options block = {sizeof block, .dropout = 0.25, .causal = true, .rotary = true};
    switch (kind) {
    case EMBEDDING: return sb_layer_embedding(context, out, g, 4, 4, NULL);
    case LINEAR: return sb_layer_linear(context, out, g, 4, 4, true);
    case CONV: return sb_layer_conv1d(context, out, g, 4, 4, 3, true, NULL);
    case LAYER_NORM: return sb_layer_layer_norm(context, out, 4, NULL);
    case RMS_NORM: return sb_layer_rms_norm(context, out, 4, NULL);
    case BATCH_NORM: return sb_layer_batch_norm(context, out, 4, NULL);
    case BLOCK: return sb_layer_transformer_block(context, out, g, 4, 2, &block);
    case GCN: return sb_layer_gcn_conv(context, out, g, 4, 4, NULL);
    case SAGE: return sb_layer_sage_conv(context, out, g, 4, 4, NULL);
    default: return sb_layer_gat_conv(context, out, g, 4, 4, NULL);
    }
}

/* From making a layer and its optimiser to the weights after a step. */
static sb_status train(size_t kind, int threads) {
    static char expected[LAYER_KINDS][SB_DIGEST_SIZE];
    note("training layer %zu", kind);
    sbi_run state = {0}, *run = &state;
    SBI_DO(run, sb_context_create(&run->context));
    SBI_DO(run, sb_context_set_threads(run->context, threads));
    SBI_DO(run, make_layer(run->context, &run->layers[0], &run->generator, kind));
    SBI_DO(run, sb_state_create(&run->parameters));
    SBI_DO(run, sb_layer_parameters(run->layers[0], "layer.", run->parameters));
    const sb_optimizer_kind method = (sb_optimizer_kind[]){SB_SGD, SB_ADAM, SB_ADAMW}[kind % 3];
    sb_optimizer_options options = SB_OPTIMIZER_DEFAULTS(method);
    options.momentum = method == SB_SGD ? 0.9 : 0;
    SBI_DO(run, sb_optimizer_create(&run->optimizer, method, run->parameters, &options));

    const sb_tensor *ids = sbi_run_draw(run, 2, 5, 4);
    const int batched = kind == CONV;
    SBI_MAKE(run, x, sb_random_normal, &run->generator, 2 + batched,
             ((int64_t[]){1, 4, 4}) + !batched, 0, 1);
    const sb_tensor *y = sbi_run_layer(run, 0, kind == EMBEDDING ? ids : x, ids);
    const sb_tensor *squares = sbi_run_binary(run, y, sb_multiply, y);
    SBI_MAKE(run, loss, sb_sum, squares, NULL);
    sbi_run_descend(run, loss);

    char digest[SB_DIGEST_SIZE] = "";
    SBI_DO(run, sb_state_digest(run->context, run->parameters, digest));
    if (!*expected[kind]) {
        memcpy(expected[kind], digest, sizeof digest);
    }
    CHECK(run->status != SB_OK || strcmp(digest, expected[kind]) == 0, "wrong bits");
    sbi_run_end(run);
    sb_context_destroy(run->context);
    return run->status;
}

TEST(each_allocation_of_training_each_layer_may_fail) {
    for (size_t kind = 0; kind < LAYER_KINDS; kind++) {
        OK(train(kind, 1));
        fail_each_allocation((attempt){.call = train, .index = kind, .threads = 1});
    }
}

TEST(each_allocation_of_a_decoder_may_fail) {
    const size_t index = index_of("decoder_llama_bfloat16");
    fail_each_allocation((attempt){.call = run_case, .index = index, .threads = 1});
}

/* c is also a and b, so the call needs a temporary. */
static sb_status square_in_place(size_t index, int threads) {
    (void)index;
    (void)threads;
    float x[4] = {1, 2, 3, 4};
    const sb_status status =
        sb_sgemm(SB_ROW_MAJOR, SB_NO_TRANS, SB_TRANS, 2, 2, 2, 1, x, 2, x, 2, 0, x, 2);
    CHECK(x[3] == (status == SB_OK ? 25 : 4), "c is neither the result nor as it was");
    return status;
}

TEST(each_allocation_of_sgemm_may_fail) {
    fail_each_allocation((attempt){.call = square_in_place, .threads = 1});
}

TEST(allocations_may_fail_while_workers_start) {
    static const char *const keys[] = {"matmul_289x257x65_random_at",
                                       "gae_257x263_bools_masked_bootstrap_time_major",
                                       "normalize_257x300_bools_masked_population"};
    for (size_t i = 0; i < SBI_COUNT(keys); i++) {
        const size_t index = index_of(keys[i]);
        fail_each_allocation((attempt){.call = run_case, .index = index, .threads = 4 + (int)i});
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_of_each_small_case_may_fail),
        cmocka_unit_test(each_allocation_of_training_each_layer_may_fail),
        cmocka_unit_test(each_allocation_of_a_decoder_may_fail),
        cmocka_unit_test(each_allocation_of_sgemm_may_fail),
        cmocka_unit_test(allocations_may_fail_while_workers_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
