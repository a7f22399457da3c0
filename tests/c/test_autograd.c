/* The tape: what is recorded, the order of sums, and what a failed pass leaves. */
#include "support/unit.h"

#include <pthread.h>

static sb_tensor *held[64];
static size_t held_count;

/* A place for a tensor that lasts until the test ends. */
static sb_tensor **place(void) {
    assert_true(held_count < SBI_COUNT(held));
    held[held_count] = NULL;
    return &held[held_count++];
}

static int release_all(__attribute__((unused)) void **state) {
    while (held_count > 0) {
        sb_tensor_release(held[--held_count]);
    }
    return info_of(NULL).memory_used != 0;
}

static sb_tensor *number(float value, bool requires_grad) {
    sb_tensor **x = place();
    OK(sb_scalar(NULL, x, value));
    OK(sb_tensor_set_requires_grad(*x, requires_grad));
    return *x;
}

static sb_tensor *apply(sb_binary *op, const sb_tensor *a, const sb_tensor *b) {
    sb_tensor **out = place();
    OK(op(NULL, out, a, b));
    return *out;
}

static sb_tensor *grad_of(const sb_tensor *x) {
    return *place() = sb_tensor_grad(x);
}

static float value_of(const sb_tensor *x) {
    assert_non_null(x);
    return *(const float *)sb_tensor_data(x);
}

static const sb_backward_options retaining = {sizeof retaining, NULL, true};

/* 1 + 2^24 - 2^24 is 0 from the left, and 1 from the right. The order of creation plays no part. */
TEST(later_inputs_gradients_are_added_first) {
    const float factors[3] = {1, 0x1p24f, -0x1p24f};
    for (int reversed = 0; reversed < 2; reversed++) {
        sb_tensor *x = number(1, true), *terms[3];
        for (int i = 0; i < 3; i++) {
            const int at = reversed ? 2 - i : i;
            terms[at] = apply(sb_multiply, x, number(factors[at], false));
        }
        OK(sb_backward(NULL, apply(sb_add, apply(sb_add, terms[0], terms[1]), terms[2]), NULL));
        assert_true(value_of(grad_of(x)) == 1);
        OK(sb_tensor_set_grad(NULL, x, NULL));
        terms[0] = apply(sb_multiply, x, number(factors[0], false));
        terms[1] = apply(sb_multiply, x, number(factors[1], false));
        terms[2] = apply(sb_multiply, x, number(factors[2], false));
        OK(sb_backward(NULL, apply(sb_add, apply(sb_add, terms[2], terms[1]), terms[0]), NULL));
        assert_true(value_of(grad_of(x)) == 0);
    }
}

TEST(gradients_add_up_in_memory_of_their_own) {
    sb_tensor *a = number(2, true), *b = number(3, true), *given = number(5, false);
    const sb_tensor *sum = apply(sb_add, a, b);
    const sb_backward_options options = {sizeof options, given};
    OK(sb_backward(NULL, sum, &options));
    const sb_tensor *first = grad_of(a);
    assert_ptr_not_equal(sb_tensor_data(first), sb_tensor_data(grad_of(b)));
    assert_ptr_not_equal(sb_tensor_data(first), sb_tensor_data(given));
    OK(sb_backward(NULL, sum, &options)); /* add saves nothing, so it can run again */
    assert_true(value_of(grad_of(a)) == 10 && value_of(first) == 5 && value_of(given) == 5);
    assert_null(grad_of(sum));
}

TEST(a_second_pass_needs_the_graph_retained) {
    sb_tensor *x = number(3, true);
    const sb_tensor *square = apply(sb_multiply, x, x);
    OK(sb_backward(NULL, square, &retaining));
    OK(sb_backward(NULL, square, NULL));
    FAILS(sb_backward(NULL, square, NULL), SB_ERROR_VALUE, "retain_graph");
    assert_true(value_of(grad_of(x)) == 12);
    FAILS(sb_backward(NULL, grad_of(x), NULL), SB_ERROR_VALUE, "second derivatives");
}

TEST(a_change_in_place_fails_the_pass_and_changes_no_leaf) {
    sb_tensor *x = number(3, true), *other = number(1, true), *factor = number(2, false);
    const sb_tensor *loss = apply(sb_add, apply(sb_multiply, x, factor), other);
    sb_tensor **view = place();
    OK(sb_reshape(NULL, view, factor, SHAPE(1, 1)));
    OK(sb_negative(NULL, view, *view));
    FAILS(sb_backward(NULL, loss, NULL), SB_ERROR_VALUE, "multiply needs a tensor of shape ()");
    assert_true(!grad_of(x) && !grad_of(other));
}

TEST(wrapped_memory_is_saved_as_it_was) {
    float memory = 2;
    sb_tensor *x = number(3, true), **factor = place();
    OK(sb_tensor_wrap(factor, SB_FLOAT32, 0, NULL, NULL, &memory, NULL, NULL));
    const sb_tensor *product = apply(sb_multiply, x, *factor);
    memory = 7;
    OK(sb_backward(NULL, product, NULL));
    assert_true(value_of(grad_of(x)) == 2 && memory == 7);
}

TEST(nothing_loses_a_gradient_in_silence) {
    sb_tensor *x = number(3, true), *plain = number(1, false), **matrix = place();
    FAILS(sb_add(NULL, &plain, x, x), SB_ERROR_VALUE, "add: an input requires gradients");
    FAILS(sb_add(NULL, &x, plain, plain), SB_ERROR_VALUE, "out requires gradients");
    FAILS(sb_tensor_view(place(), x, 0, NULL, NULL, 0), SB_ERROR_VALUE, "would lose");
    OK(sb_reshape(NULL, matrix, x, SHAPE(1, 1)));
    FAILS(sb_tensor_set_requires_grad(*matrix, false), SB_ERROR_VALUE, "result of reshape");
    sb_packed *packed;
    FAILS(sb_pack(NULL, &packed, *matrix), SB_ERROR_VALUE, "b requires gradients");
    sb_tensor **detached = place();
    OK(sb_tensor_detach(detached, *matrix));
    OK(sb_pack(NULL, &packed, *detached));
    FAILS(sb_matmul_packed(NULL, place(), *matrix, packed), SB_ERROR_VALUE, "requires gradients");
    sb_packed_destroy(packed);
    assert_true(value_of(x) == 3 && value_of(plain) == 1);

    OK(sb_context_set_grad_enabled(NULL, false));
    assert_false(sb_tensor_requires_grad(apply(sb_add, x, x)));
    OK(sb_add(NULL, &x, x, plain));
    OK(sb_context_set_grad_enabled(NULL, true));
    assert_true(value_of(x) == 4);
}

TEST(a_failure_midway_changes_no_leaf) {
    sb_context *context = new_context(1);
    sb_tensor *x = number(3, true), *y = number(4, true);
    const sb_tensor *loss = apply(sb_multiply, apply(sb_multiply, x, x), y);
    uint64_t limit = 4;
    for (;; limit += 4) {
        OK(sb_context_set_memory_limit(context, limit));
        if (sb_backward(context, loss, &retaining) == SB_OK) {
            break;
        }
        assert_true(!grad_of(x) && !grad_of(y) && info_of(context).memory_used == 0);
    }
    assert_true(limit > 12 && value_of(grad_of(x)) == 24 && value_of(grad_of(y)) == 9);
    sb_context_destroy(context);
}

TEST(a_long_chain_needs_no_stack) {
    const int length = rounds(200000);
    sb_tensor *x = number(1, true), *chain = sb_tensor_retain(x);
    for (int i = 0; i < length; i++) {
        sb_tensor *next = NULL;
        OK(sb_add(NULL, &next, chain, x));
        sb_tensor_release(chain);
        chain = next;
    }
    OK(sb_backward(NULL, chain, NULL));
    sb_tensor_release(chain);
    assert_true(value_of(grad_of(x)) == (float)(length + 1));
}

static void *differentiate_often(void *leaf) {
    for (int i = 0; i < 200; i++) {
        sb_tensor *square = NULL;
        OK(sb_multiply(NULL, &square, leaf, leaf));
        OK(sb_backward(NULL, square, NULL));
        sb_tensor_release(square);
    }
    return NULL;
}

TEST(threads_that_share_a_leaf_lose_no_gradient) {
    sb_tensor *x = number(1, true);
    pthread_t threads[4];
    for (size_t i = 0; i < SBI_COUNT(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, differentiate_often, x), 0);
    }
    for (size_t i = 0; i < SBI_COUNT(threads); i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    assert_true(value_of(grad_of(x)) == 1600);
}

#define CASE(name) cmocka_unit_test_teardown(name, release_all)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(later_inputs_gradients_are_added_first),
        CASE(gradients_add_up_in_memory_of_their_own),
        CASE(a_second_pass_needs_the_graph_retained),
        CASE(a_change_in_place_fails_the_pass_and_changes_no_leaf),
        CASE(wrapped_memory_is_saved_as_it_was),
        CASE(nothing_loses_a_gradient_in_silence),
        CASE(a_failure_midway_changes_no_leaf),
        CASE(a_long_chain_needs_no_stack),
        CASE(threads_that_share_a_leaf_lose_no_gradient),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
