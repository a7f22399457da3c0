/* The default context's variables, and counting cores. Variables are read once, so each setting
 * gets a process of its own, and this one never resolves the default context. */
#include "support/unit.h"

#include <ftw.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/host.h"

/* `words` are in the message, or with SB_OK in "threads/isa/device". */
static void check_variable(const char *name, const char *value, sb_status status,
                           const char *words) {
    const pid_t child = fork();
    if (child == 0) {
        note("%s=%s", name, value);
        setenv(name, value, 1);
        if (status == SB_OK) {
            const sb_context_info info = info_of(NULL);
            char text[128];
            snprintf(text, sizeof text, "%d/%s/%s", info.threads, info.isa, info.device);
            CHECK(strstr(text, words), "the context has %s", text);
        } else {
            sb_context *context;
            sb_tensor *tensor;
            FAILS(sb_context_create(&context), status, name);
            FAILS(sb_tensor_create(NULL, &tensor, SB_INT8, SHAPE(1), NULL), status, words);
        }
        _exit(0);
    }
    int ending = -1;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(ending, 0);
}

TEST(variables_set_the_default_context) {
    check_variable("SAMEBITS_THREADS", "37", SB_OK, "37/");
    check_variable("SAMEBITS_ISA", "portable", SB_OK, "/portable/");
    check_variable("SAMEBITS_DEVICE", "cpu", SB_OK, "/cpu");
    int fastest = 0;
    while (sb_isa_name(fastest + 1)) {
        fastest++;
    }
    check_variable("SAMEBITS_ISA", "", SB_OK, sb_isa_name(fastest));
}

TEST(a_variable_that_cannot_be_honoured_is_an_error) {
    check_variable("SAMEBITS_THREADS", "0", SB_ERROR_VALUE, "'0'");
    check_variable("SAMEBITS_THREADS", "2x", SB_ERROR_VALUE, "'2x'");
    check_variable("SAMEBITS_THREADS", "4294967297", SB_ERROR_VALUE, "1 to 1024");
    check_variable("SAMEBITS_ISA", "mmx", SB_ERROR_UNSUPPORTED, "'mmx'");
    check_variable("SAMEBITS_DEVICE", "abacus", SB_ERROR_UNSUPPORTED, "'abacus'");
}

TEST(cores_follow_the_affinity_mask) {
    cpu_set_t before, one;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    assert_in_range(sbi_host_cores(), 1, CPU_COUNT(&before));
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(sbi_host_cores(), 1);
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
}

static void write_file(const char *root, const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0, "can't write %s", path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where) {
    (void)status;
    (void)type;
    (void)where;
    return remove(path);
}

/* The quota under a made-up mount point that holds `files`: names and contents in turn. */
static int quota(const char *membership, const char *const *files) {
    char root[] = "cgroup-XXXXXX", path[64];
    assert_non_null(mkdtemp(root));
    write_file(root, "membership", membership);
    for (; *files; files += 2) {
        write_file(root, files[0], files[1]);
    }
    snprintf(path, sizeof path, "%s/membership", root);
    const int cores = sbi_cgroup_cores(path, root);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    return cores;
}

#define QUOTA(membership, ...) quota(membership, (const char *[]){__VA_ARGS__, NULL})

TEST(cgroup_v2_quotas) {
    assert_int_equal(QUOTA("0::/\n", "cpu.max", "200000 100000\n"), 2);
    assert_int_equal(QUOTA("0::/\n", "cpu.max", "200001 100000\n"), 3);
    assert_int_equal(QUOTA("0::/", "cpu.max", "1000 100000"), 1);
    assert_int_equal(QUOTA("0::/\n", "cpu.max", "max 100000\n"), 0);
    assert_int_equal(QUOTA("0::/a/b:c\n", "a/b:c/cpu.max", "3 1\n", "a/cpu.max", "5 1\n"), 3);
    assert_int_equal(
        QUOTA("0::/a/b\n", "a/b/cpu.max", "max 1\n", "a/cpu.max", "5 1\n", "cpu.max", "7 1\n"), 5);
    assert_int_equal(QUOTA("0::/a\n", "other/cpu.max", "1 1\n", "a/child/cpu.max", "1 1\n"), 0);
    /* A container may see its host's path, but have its own group mounted as the root. */
    assert_int_equal(QUOTA("0::/docker/1f\n", "cpu.max", "4 1\n"), 4);
}

TEST(cgroup_v1_quotas) {
    const char *groups = "5:memory:/job\n4:cpu,cpuacct:/job\n0::/\n";
    const char *limit = "cpu,cpuacct/job/cpu.cfs_quota_us",
               *period = "cpu,cpuacct/job/cpu.cfs_period_us";
    assert_int_equal(QUOTA(groups, limit, "150000\n", period, "100000\n"), 2);
    assert_int_equal(QUOTA(groups, limit, "-1\n", period, "100000\n"), 0);
    assert_int_equal(QUOTA(groups, limit, "150000\n"), 0);
}

TEST(damaged_cgroup_files_mean_no_quota) {
    assert_int_equal(sbi_cgroup_cores("no-such-file", "no-such-folder"), 0);
    assert_int_equal(QUOTA("", "cpu.max", "2 1\n"), 0);
    assert_int_equal(QUOTA("nonsense\n0:\n", "cpu.max", "2 1\n"), 0);
    assert_int_equal(QUOTA("0::/\n", "cpu.max", ""), 0);
    assert_int_equal(QUOTA("0::/\n", "cpu.max", "100000 0\n"), 0);
    assert_int_equal(QUOTA("0::/\n", "cpu.max", "99999999999999999999 1\n"), INT32_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_set_the_default_context),
        cmocka_unit_test(a_variable_that_cannot_be_honoured_is_an_error),
        cmocka_unit_test(cores_follow_the_affinity_mask),
        cmocka_unit_test(cgroup_v2_quotas),
        cmocka_unit_test(cgroup_v1_quotas),
        cmocka_unit_test(damaged_cgroup_files_mean_no_quota),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
