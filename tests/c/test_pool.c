/* The thread pool. The first test needs a process that has not started it yet. */
#include "support/unit.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/pool.h"

enum {
    TEAM = 4
};

static int count_threads(void) {
    DIR *folder = opendir("/proc/self/task");
    CHECK(folder, "can't list this process's threads");
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        count += entry->d_name[0] != '.';
    }
    closedir(folder);
    return count;
}

static void square(int threads, int64_t n) {
    sb_context *context = new_context(threads);
    sb_tensor *a, *product = NULL;
    OK(sb_tensor_create(context, &a, SB_FLOAT32, SHAPE(n, n), NULL));
    OK(sb_matmul(context, &product, a, a));
    sb_tensor_release(a);
    sb_tensor_release(product);
    sb_context_destroy(context);
}

TEST(workers_start_when_first_needed_and_are_reused) {
    const int before = count_threads();
    square(8, 16);
    square(1, 300);
    assert_int_equal(count_threads(), before);
    square(3, 300);
    const int after = count_threads();
    assert_in_range(after - before, 2,
                    TEST_SLOWNESS > 1 ? 3 : 2); /* a sanitizer may start one of its own */
    square(3, 300);
    square(2, 300);
    assert_int_equal(count_threads(), after);
}

static sb_status count_visit(const void *visits, int64_t index) {
    atomic_fetch_add((atomic_int *)visits + index, 1);
    return SB_OK;
}

static sb_status visit_ten(const void *visits, int64_t index) {
    return sbi_parallel_for(3, 10, count_visit, (const atomic_int *)visits + 10 * index);
}

TEST(every_task_runs_once_even_when_nested) {
    for (int round = 0; round < rounds(2000); round++) {
        atomic_int visits[100] = {0};
        const int threads = 1 + round % 8, count = round % 11;
        const bool nested = round % 3 == 0;
        OK(sbi_parallel_for(threads, count, nested ? visit_ten : count_visit, visits));
        for (int i = 0; i < 100; i++) {
            assert_int_equal(visits[i], i < count * (nested ? 10 : 1));
        }
    }
}

static struct {
    atomic_int arrived;
    struct member {
        pid_t id;
        clockid_t clock;
        bool blocks_signals;
    } members[TEAM];
} team;

/* Waits for the others, so each of TEAM tasks has a thread of its own. */
static sb_status meet(const void *unused, int64_t index) {
    (void)unused;
    struct member *self = &team.members[index];
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    self->blocks_signals = sigismember(&blocked, SIGINT) && sigismember(&blocked, SIGCHLD);
    self->id = gettid();
    pthread_getcpuclockid(pthread_self(), &self->clock);
    atomic_fetch_add(&team.arrived, 1);
    while (atomic_load(&team.arrived) % TEAM != 0) {
        sched_yield();
    }
    return SB_OK;
}

static sb_status fail_on_workers(const void *unused, int64_t index) {
    meet(unused, index);
    return gettid() == getpid() ? SB_OK : SBI_FAIL(SB_ERROR_IO, "100%% from a worker");
}

static sb_status fail_at_five(const void *unused, int64_t index) {
    (void)unused;
    return index == 5 ? SBI_FAIL(SB_ERROR_FORMAT, "task five") : SB_OK;
}

TEST(a_failing_task_stops_the_rest_and_passes_its_message) {
    FAILS(sbi_parallel_for(TEAM, TEAM, fail_on_workers, NULL), SB_ERROR_IO, "100% from a worker");
    for (int threads = 1; threads <= TEAM; threads++) {
        sbi_set_error("an earlier message");
        FAILS(sbi_parallel_for(threads, (int64_t)1 << 60, fail_at_five, NULL), SB_ERROR_FORMAT,
              "task five");
    }
}

TEST(only_workers_block_signals) {
    OK(sbi_parallel_for(TEAM, TEAM, meet, NULL));
    for (int i = 0; i < TEAM; i++) {
        assert_int_equal(team.members[i].blocks_signals, team.members[i].id != getpid());
    }
}

static bool is_asleep(pid_t id) {
    char text[512];
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", (int)id);
    FILE *file = fopen(text, "r");
    CHECK(file && fgets(text, sizeof text, file), "can't read a thread's state");
    fclose(file);
    return strstr(text, ") S ") != NULL;
}

static int64_t nanoseconds_used(clockid_t clock) {
    struct timespec time;
    CHECK(clock_gettime(clock, &time) == 0, "can't read a thread's clock");
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Asleep, and with no processor time at all over a pause. A busy machine only delays that. */
static bool comes_to_rest(const struct member *worker) {
    for (int attempt = 0; attempt < 200; attempt++) {
        const int64_t before = nanoseconds_used(worker->clock);
        usleep(100000);
        if (is_asleep(worker->id) && nanoseconds_used(worker->clock) == before) {
            return true;
        }
    }
    return false;
}

TEST(idle_workers_use_no_processor_time_and_wake_again) {
    OK(sbi_parallel_for(TEAM, TEAM, meet, NULL));
    for (int i = 0; i < TEAM; i++) {
        assert_true(team.members[i].id == getpid() || comes_to_rest(&team.members[i]));
    }
    OK(sbi_parallel_for(TEAM, TEAM, meet, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_start_when_first_needed_and_are_reused),
        cmocka_unit_test(every_task_runs_once_even_when_nested),
        cmocka_unit_test(a_failing_task_stops_the_rest_and_passes_its_message),
        cmocka_unit_test(only_workers_block_signals),
        cmocka_unit_test(idle_workers_use_no_processor_time_and_wake_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
