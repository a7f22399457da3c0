/* The oracle's bits from several threads at once, and in forked children. */
#include "support/unit.h"

#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/pool.h"

enum {
    CALLERS = 4,
    SIDE = 130 /* with a depth of twice this, enough for threads */
};

static struct {
    sb_tensor *a, *b;
    sb_packed *packed;
    oracle_array product, fixed;
    sb_context *context;
    atomic_int products;
    atomic_bool stop;
} shared;

static int set_up(void **state) {
    (void)state;
    sbi_random random = sbi_random_seeded(1);
    shared.a = new_input(&random, &ordinary, PLAIN, SHAPE(SIDE, 2 * SIDE));
    shared.b = new_input(&random, &ordinary, PLAIN, SHAPE(2 * SIDE, SIDE));
    shared.product = expected_product(shared.a, shared.b);
    oracle_fixed_matmul(&shared.fixed, (const sb_tensor *[]){shared.a, shared.b}, (double[3]){0});
    shared.context = new_context(3);
    OK(sb_pack(shared.context, &shared.packed, shared.b));
    return 0;
}

static void check_all_products(sb_context *context) {
    check_product(context, shared.a, shared.b, &shared.product);
    sb_tensor *packed = NULL, *fixed = NULL;
    OK(sb_matmul_packed(context, &packed, shared.a, shared.packed));
    check_equal(packed, &shared.product);
    OK(sb_fixed_matmul(context, &fixed, shared.a, shared.b, NULL));
    check_equal(fixed, &shared.fixed);
    sb_tensor_release(packed);
    sb_tensor_release(fixed);
}

static void start(pthread_t threads[CALLERS], void *(*body)(void *)) {
    for (int i = 0; i < CALLERS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, body, NULL), 0);
    }
}

static void join(pthread_t threads[CALLERS]) {
    for (int i = 0; i < CALLERS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
}

/* They share the inputs, the packed matrix and a context, which each of them also changes. */
static void *multiply_and_compare(void *unused) {
    sb_context *own = new_context(8);
    for (int round = 0; round < rounds(40); round++) {
        sb_tensor *view;
        OK(sb_tensor_detach(&view, shared.a));
        OK(sb_context_set_threads(shared.context, 2 + round % 3));
        check_all_products(round % 2 ? own : shared.context);
        sb_tensor_release(view);
    }
    sb_context_destroy(own);
    return unused;
}

TEST(four_threads_at_once) {
    const uint64_t used = info_of(shared.context).memory_used;
    pthread_t threads[CALLERS];
    start(threads, multiply_and_compare);
    join(threads);
    assert_int_equal(info_of(shared.context).memory_used, used);
}

/* Returns only once three threads are in it together. */
static sb_status meet(const void *arrived, int64_t index) {
    (void)index;
    atomic_fetch_add((atomic_int *)arrived, 1);
    while (atomic_load((atomic_int *)arrived) < 3) {
        sched_yield();
    }
    return SB_OK;
}

/* glibc gives a child's threads the stacks, and so the ids, of its parent's, which ThreadSanitizer
 * takes for threads that still run. They are too small for a thread that asks for more. */
static void avoid_used_stacks(void) {
    pthread_attr_t defaults;
    size_t size;
    CHECK(pthread_getattr_default_np(&defaults) == 0 &&
              pthread_attr_getstacksize(&defaults, &size) == 0 &&
              pthread_attr_setstacksize(&defaults, 2 * size) == 0 &&
              pthread_setattr_default_np(&defaults) == 0,
          "can't change the default stack size");
    pthread_attr_destroy(&defaults);
}

/* The child has workers of its own, and gets the same bits; so do its descendants. */
static void check_child(int generations) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(120); /* a child that hangs must not outlive the test */
        avoid_used_stacks();
        atomic_int arrived = 0;
        OK(sbi_parallel_for(3, 3, meet, &arrived));
        check_all_products(shared.context);
        if (generations > 1) {
            check_child(generations - 1);
        }
        _exit(0);
    }
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0,
          "the child ended with status %#x", status);
}

TEST(a_forked_child_and_then_its_parent) {
    check_all_products(shared.context);
    check_child(2);
    check_all_products(shared.context);
}

/* It allocates only at first: a sanitizer's allocator may stay locked across a fork. */
static void *keep_multiplying(void *unused) {
    sb_tensor *product = NULL;
    for (int round = 0; !atomic_load(&shared.stop); round++) {
        OK(sb_matmul(shared.context, &product, shared.a, shared.b));
        check_equal(product, &shared.product);
        atomic_fetch_add(&shared.products, round == 3);
    }
    sb_tensor_release(product);
    return unused;
}

TEST(a_child_forked_while_other_threads_multiply) {
    pthread_t threads[CALLERS];
    start(threads, keep_multiplying);
    while (atomic_load(&shared.products) < CALLERS) {
        sched_yield();
    }
    for (int round = 0; round < rounds(24); round++) {
        check_child(1);
    }
    atomic_store(&shared.stop, true);
    join(threads);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_threads_at_once),
        cmocka_unit_test(a_forked_child_and_then_its_parent),
        cmocka_unit_test(a_child_forked_while_other_threads_multiply),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
