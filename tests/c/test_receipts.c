/* Receipts through the public C API, for a model and inputs that are in memory. */
#include "support/unit.h"

#if SBI_HAVE_FORMATS
#include "formats/json/json.h"
#include "samebits/receipt.h"
#include "support/heap.h"

/* y = Relu(x) on two floats, in opset 17. */
static const char relu[] = "\x08\x08\x3a\x30"
                           "\x0a\x0c\x0a\x01x\x12\x01y\x22\x04Relu"
                           "\x5a\x0f\x0a\x01x\x12\x0a\x0a\x08\x08\x01\x12\x04\x0a\x02\x08\x02"
                           "\x62\x0f\x0a\x01y\x12\x0a\x0a\x08\x08\x01\x12\x04\x0a\x02\x08\x02"
                           "\x42\x02\x10\x11";

static sb_onnx_model *load(bool digests) {
    const sb_onnx_options options = {sizeof options, .node_by_node = true, .digests = digests};
    sb_onnx_model *model;
    OK(sb_onnx_load_bytes(NULL, &model, relu, sizeof relu - 1, &options));
    return model;
}

static sb_tensor *pair(float first) {
    sb_tensor *x;
    OK(sb_tensor_create(NULL, &x, SB_FLOAT32, 1, (int64_t[]){2}, (float[]){first, 2}));
    return x;
}

/* Makes a receipt, and verifies it by way of its text. */
static sb_status round_trip(sb_verdict *verdict, const sb_onnx_model *model, const sb_tensor *x,
                            const sb_verify_options *options) {
    const sb_receipt_run_options run = {sizeof run, "relu.onnx", .trace = true};
    sb_receipt *made = NULL, *read = NULL;
    sb_tensor *y = NULL;
    sb_text json = {0};
    sb_status status =
        sb_receipt_run(NULL, &made, &y, model, &(sb_receipt_input){"x", x, "x.npy"}, 1, &run);
    assert_true((status == SB_OK) == (made != NULL) && (status == SB_OK) == (y != NULL));
    status = status == SB_OK ? sb_receipt_format(made, &json) : status;
    status = status == SB_OK ? sb_receipt_parse(&read, json.data, json.size) : status;
    status = status == SB_OK ? sb_receipt_verify(NULL, verdict, read, options) : status;
    sb_receipt_destroy(made);
    sb_receipt_destroy(read);
    sb_tensor_release(y);
    sb_text_free(&json);
    return status;
}

TEST(a_receipt_holds_for_its_own_inputs_alone) {
    sb_onnx_model *model = load(true), *unhashed = load(false);
    sb_tensor *x = pair(-1), *other = pair(-3);
    sb_receipt_input input = {"x", x};
    sb_verify_options options = {sizeof options, NULL, NULL, model, &input, 1, true};
    sb_verdict verdict = {sizeof verdict};
    OK(round_trip(&verdict, model, x, &options));
    assert_int_equal(verdict.difference, SB_DIFFERENCE_NONE);
    FAILS(round_trip(&verdict, unhashed, x, &options), SB_ERROR_VALUE, "digests");

    options.input_count = 0;
    FAILS(round_trip(&verdict, model, x, &options), SB_ERROR_VALUE, "input 'x' must be given");
    assert_int_not_equal(verdict.difference, SB_DIFFERENCE_NONE);
    options.input_count = 1;
    OK(round_trip(&verdict, model, other, &options));
    assert_string_equal(sb_difference_name(verdict.difference), "input");
    options.onnx = NULL;
    FAILS(round_trip(&verdict, model, x, &options), SB_ERROR_VALUE, "model must be given");
    sb_tensor_release(x);
    sb_tensor_release(other);
    sb_onnx_destroy(model);
    sb_onnx_destroy(unhashed);
}

TEST(each_allocation_may_fail) {
    sb_onnx_model *model = load(true);
    sb_tensor *x = pair(-1);
    const sb_verify_options options = {
        sizeof options, NULL, NULL, model, &(sb_receipt_input){"x", x}, 1};
    int64_t failing = 0;
    for (bool failed = true; failed; failing++) {
        sb_verdict verdict = {sizeof verdict};
        OK(sb_empty_cache(NULL));
        heap_fail_after(failing);
        const sb_status status = round_trip(&verdict, model, x, &options);
        failed = heap_has_failed();
        if (status == SB_OK) {
            assert_int_equal(verdict.difference, SB_DIFFERENCE_NONE);
        } else {
            assert_true(failed);
            FAILS(status, SB_ERROR_MEMORY, "out of memory");
        }
    }
    assert_true(failing > 10);
    sb_tensor_release(x);
    sb_onnx_destroy(model);
}

static long countdown = -1, live_blocks; /* the allocation that finds 0 fails */

static void *scarce_malloc(size_t size) {
    void *block = countdown-- == 0 ? NULL : malloc(size);
    live_blocks += block != NULL;
    return block;
}

static void counted_free(void *block) {
    live_blocks -= block != NULL;
    free(block);
}

TEST(json_may_run_out_of_memory_at_any_point) {
    sb_onnx_model *model = load(true);
    sb_tensor *x = pair(-1);
    const sb_verify_options options = {
        sizeof options, NULL, NULL, model, &(sb_receipt_input){"x", x}, 1};
    sb_verdict verdict = {sizeof verdict};
    long failing = 0;
    for (bool failed = true; failed; failing++) {
        countdown = failing;
        const sb_status status = round_trip(&verdict, model, x, &options);
        failed = countdown < 0;
        countdown = -1;
        assert_int_equal(live_blocks, 0);
        if (status == SB_OK) {
            assert_int_equal(verdict.difference, SB_DIFFERENCE_NONE);
        } else {
            assert_true(failed);
            FAILS(status, SB_ERROR_MEMORY, "out of memory");
        }
    }
    assert_true(failing > 100);
    sb_tensor_release(x);
    sb_onnx_destroy(model);
}

/* The lexer's buffer grows at one of these lengths just as it takes the closing quote. */
TEST(a_token_is_never_misread_for_lack_of_memory) {
    for (int length = 1; length < 70; length++) {
        char text[80];
        const int size = snprintf(text, sizeof text, "[\"%0*d\"]", length, 7);
        sb_status status = SB_ERROR_MEMORY;
        for (long failing = 0; status != SB_OK; failing++) {
            json_t *root;
            countdown = failing;
            status = sbi_json_parse(&root, text, (size_t)size, 0);
            assert_int_equal(status, countdown < 0 ? SB_ERROR_MEMORY : SB_OK);
            countdown = -1;
            assert_int_equal(json_string_length(json_array_get(root, 0)), root ? length : 0);
            json_decref(root);
            assert_int_equal(live_blocks, 0);
        }
    }
}

int main(void) {
    json_set_alloc_funcs(scarce_malloc, counted_free);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_receipt_holds_for_its_own_inputs_alone),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(json_may_run_out_of_memory_at_any_point),
        cmocka_unit_test(a_token_is_never_misread_for_lack_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void) {
    print_message("skipped: this build has no Jansson\n");
    return 0;
}
#endif
