/* A context's settings, its memory limit, and cancellation. */
#include "support/unit.h"

#include <pthread.h>
#include <unistd.h>

#include "base/host.h"
#include "ops/resize.h"

TEST(settings_are_kept_and_belong_to_one_context) {
    sb_context *context = new_context(5), *other = new_context(0);
    OK(sb_context_set_isa(context, "portable"));
    OK(sb_context_set_device(context, "cpu"));
    OK(sb_context_set_stream(context, NULL));
    OK(sb_context_set_memory_limit(context, 77));
    OK(sb_context_set_grad_enabled(context, false));
    sb_context_info info = info_of(context);
    assert_int_equal(info.threads, 5);
    assert_string_equal(info.isa, "portable");
    assert_string_equal(info.device, sb_device_name(0));
    assert_true(info.memory_limit == 77 && !info.grad_enabled && strlen(info.hardware) > 0);
    info = info_of(other);
    assert_int_equal(info.threads, sbi_host_cores());
    assert_string_equal(info.isa, info_of(NULL).isa);
    assert_true(info.memory_limit == 0 && info.grad_enabled && !info.cancelled);
    sb_context_destroy(context);
    sb_context_destroy(other);
    sb_context_destroy(NULL);
    assert_null(sb_isa_name(-1));
    assert_null(sb_device_name(-1));
    assert_string_equal(sb_version(), SB_VERSION);
}

TEST(bad_settings_are_refused_and_change_nothing) {
    sb_context *context = new_context(2);
    FAILS(sb_context_create(NULL), SB_ERROR_VALUE, "out must not be NULL");
    FAILS(sb_context_set_threads(context, -1), SB_ERROR_VALUE, "threads is -1");
    FAILS(sb_context_set_threads(context, 1025), SB_ERROR_VALUE, "threads is 1025");
    FAILS(sb_context_set_isa(context, "mmx"), SB_ERROR_UNSUPPORTED, "have: portable");
    FAILS(sb_context_set_isa(context, NULL), SB_ERROR_VALUE, "isa must not be NULL");
    FAILS(sb_context_set_device(context, "abacus"), SB_ERROR_UNSUPPORTED, "'abacus'");
    FAILS(sb_context_set_device(context, NULL), SB_ERROR_VALUE, "device must not be NULL");
    FAILS(sb_context_set_stream(context, context), SB_ERROR_VALUE, "no streams");
    FAILS(sb_context_get_info(context, NULL), SB_ERROR_VALUE, "info must not be NULL");
    FAILS(sb_context_get_info(context, &(sb_context_info){.size = 8}), SB_ERROR_VALUE,
          "size field");
    assert_int_equal(info_of(context).threads, 2);
    assert_string_equal(info_of(context).isa, info_of(NULL).isa);
    sb_context_destroy(context);
}

static void *fail_elsewhere(void *unused) {
    CHECK(*sb_last_error() == '\0', "a new thread starts with a message");
    FAILS(sb_context_set_threads(NULL, -2), SB_ERROR_VALUE, "-2");
    return unused;
}

TEST(each_thread_has_its_own_message) {
    FAILS(sb_context_set_threads(NULL, -1), SB_ERROR_VALUE, "-1");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, NULL), 0);
    pthread_join(thread, NULL);
    assert_non_null(strstr(sb_last_error(), "threads is -1"));
}

TEST(the_memory_limit_counts_live_tensors) {
    sb_context *context = new_context(1);
    OK(sb_context_set_memory_limit(context, 800));
    sb_tensor *a, *view, *bytes, *product = NULL, *extra;
    OK(sb_tensor_create(context, &a, SB_FLOAT32, SHAPE(10, 10), NULL));
    OK(sb_matmul(context, &product, a, a));
    assert_int_equal(info_of(context).memory_used, 800);
    FAILS(sb_tensor_create(context, &extra, SB_INT8, SHAPE(1), NULL), SB_ERROR_MEMORY,
          "limit of 800");
    FAILS(sb_matmul(context, &extra, a, a), SB_ERROR_MEMORY, "float32 with shape (10, 10)");
    assert_null(extra);
    OK(sb_matmul(context, &product, a, a));
    OK(sb_tensor_create(NULL, &bytes, SB_INT8, SHAPE(10, 10), NULL));
    FAILS(sb_matmul(context, &product, a, bytes), SB_ERROR_MEMORY, "limit"); /* its float32 copy */
    sb_tensor_release(bytes);

    OK(sb_tensor_detach(&view, product));
    sb_tensor_release(product);
    assert_int_equal(info_of(context).memory_used, 800);
    sb_tensor_release(view);
    assert_int_equal(info_of(context).memory_used, 400);
    sb_context_destroy(context);
    OK(sb_matmul(NULL, &extra, a, a)); /* a tensor outlives its context */
    sb_tensor_release(extra);
    sb_tensor_release(a);
}

/* The filter is a million elements wide, and the tensors are tiny. */
TEST(the_memory_limit_counts_the_taps_of_a_resize) {
    sb_context *context = new_context(1);
    OK(sb_context_set_memory_limit(context, 1 << 20));
    sb_tensor *x, *y = NULL;
    OK(sb_tensor_create(NULL, &x, SB_FLOAT32, SHAPE(2), NULL));
    const sbi_resizing how = {SBI_RESIZE_LINEAR, 1, 0, 1e6, 1, .antialias = true, true};
    FAILS(sbi_resize(context, &y, x, 0, &how), SB_ERROR_MEMORY, "limit");
    OK(sb_context_set_memory_limit(context, 0));
    OK(sbi_resize(context, &y, x, 0, &how));
    assert_int_equal(info_of(context).memory_used, sizeof(float));
    sb_tensor_release(x);
    sb_tensor_release(y);
    sb_context_destroy(context);
}

TEST(a_cancelled_context_refuses_calls_until_it_is_reset) {
    sb_context *context = new_context(1);
    sb_tensor *a, *out = NULL;
    char digest[SB_DIGEST_SIZE];
    OK(sb_tensor_create(context, &a, SB_FLOAT32, SHAPE(2, 2), NULL));
    OK(sb_context_set_cancelled(context, true));
    assert_true(info_of(context).cancelled);
    FAILS(sb_matmul(context, &out, a, a), SB_ERROR_CANCELLED, "cancelled");
    FAILS(sb_fixed_matmul(context, &out, a, a, NULL), SB_ERROR_CANCELLED, "cancelled");
    FAILS(sb_digest(context, a, digest), SB_ERROR_CANCELLED, "cancelled");
    FAILS(sb_conformance_run(context, 0, digest), SB_ERROR_CANCELLED, "cancelled");
    OK(sb_digest(NULL, a, digest));
    OK(sb_context_set_cancelled(context, false));
    OK(sb_matmul(context, &out, a, a));
    sb_tensor_release(a);
    sb_tensor_release(out);
    sb_context_destroy(context);
}

static void *cancel_soon(void *context) {
    usleep(20000);
    OK(sb_context_set_cancelled(context, true));
    return NULL;
}

/* The operands repeat one element so often that the call would take hours. With no name, the
 * call is sb_digest. */
static void check_cancels(const char *name, int threads, int64_t m, int64_t k, int64_t n) {
    print_message("%s %dx%gx%d, %d threads\n", name ? name : "digest", (int)m, (double)k, (int)n,
                  threads);
    float one = 1;
    const int64_t still[2] = {0, 0};
    const double params[SBI_MAX_PARAMS] = {0};
    sb_tensor *a, *b, *out = NULL;
    OK(sb_tensor_wrap(&a, SB_FLOAT32, SHAPE(m, k), still, &one, NULL, NULL));
    OK(sb_tensor_wrap(&b, SB_FLOAT32, SHAPE(k, n), still, &one, NULL, NULL));
    sb_context *context = new_context(threads);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, cancel_soon, context), 0);
    char digest[SB_DIGEST_SIZE];
    FAILS(name ? sbi_op_call(sbi_op_find(name), context, &out, (const sb_tensor *[]){a, b}, params)
               : sb_digest(context, a, digest),
          SB_ERROR_CANCELLED, "cancelled");
    pthread_join(thread, NULL);
    assert_null(out);
    assert_int_equal(info_of(context).memory_used, 0);
    sb_tensor_release(a);
    sb_tensor_release(b);
    sb_context_destroy(context);
}

TEST(running_calls_can_be_cancelled) {
    const int64_t deep = (int64_t)1 << 44;
    for (int threads = 1; threads <= 3; threads += 2) {
        check_cancels("matmul", threads, 1000, deep, 1000);
        check_cancels("matmul", threads, 40, deep, 40);
        check_cancels("matmul", threads, 1, deep, 1000);
        check_cancels("matmul", threads, 1000, deep, 1);
        check_cancels("matmul", threads, 1, deep, 1);
        check_cancels("fixed_matmul", threads, 100, deep, 100);
    }
    check_cancels(NULL, 1, 1, deep, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_are_kept_and_belong_to_one_context),
        cmocka_unit_test(bad_settings_are_refused_and_change_nothing),
        cmocka_unit_test(each_thread_has_its_own_message),
        cmocka_unit_test(the_memory_limit_counts_live_tensors),
        cmocka_unit_test(the_memory_limit_counts_the_taps_of_a_resize),
        cmocka_unit_test(a_cancelled_context_refuses_calls_until_it_is_reset),
        cmocka_unit_test(running_calls_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
