/* The pool of device memory, over a driver that only counts. */
#include "gpu/buffers.h"

#include "support/unit.h"

static int live, room, waits;

static sb_status allocate(void *device, uint64_t bytes, void **memory) {
    (void)bytes;
    *memory = device;
    return live < room ? (live++, SB_OK) : SB_ERROR_MEMORY;
}

static void release(void *device, void *memory) {
    (void)device, (void)memory;
    live--;
}

static sb_status synchronise(void *device) {
    (void)device;
    waits++;
    return SB_OK;
}

static const sbi_driver driver = {
    .allocate = allocate, .free = release, .synchronise = synchronise};
static sbi_gpu gpu = {.driver = &driver};

static void start(int buffers) {
    sbi_buffers_trim(&gpu);
    assert_int_equal(live, 0);
    room = buffers;
    waits = 0;
}

static void use(uint64_t bytes, bool lent) {
    sbi_buffer *buffer;
    OK(sbi_buffer_allocate(&gpu, bytes, &buffer));
    assert_false(buffer->lent);
    buffer->lent = lent;
    sbi_buffer_free(buffer);
}

TEST(our_own_memory_is_reused_at_once) {
    start(100);
    for (int i = 0; i < 200; i++) {
        use(1000, false);
    }
    assert_int_equal(live, 1);
    assert_int_equal(waits, 0);
}

TEST(lent_memory_is_reused_only_after_a_wait) {
    start(100);
    for (int i = 0; i < 200; i++) {
        use(1000, true);
        assert_int_equal(waits, i / 64);
    }
    assert_int_equal(live, 64);
    start(100);
    use(1 << 30, true);
    use(1 << 30, true);
    assert_int_equal(live, 1);
    assert_int_equal(waits, 1);
}

TEST(a_full_device_gets_lent_memory_back) {
    start(1);
    use(1000, true);
    use(5000, false);
    assert_int_equal(waits, 1);
    start(0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_own_memory_is_reused_at_once),
        cmocka_unit_test(lent_memory_is_reused_only_after_a_wait),
        cmocka_unit_test(a_full_device_gets_lent_memory_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
