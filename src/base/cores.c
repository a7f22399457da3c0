/* How many cores this process may use. */
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/host.h"
#include "base/integer.h"

enum {
    PATH_SIZE = 4096
};

/* The two numbers that start a file; 0 for one that is missing or is a word, such as "max". */
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char path[2 * PATH_SIZE];
    char line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (file) {
        if (!fgets(line, sizeof line, file)) {
            line[0] = '\0';
        }
        fclose(file);
    }
    char *rest;
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

static int folder_quota(const char *folder) {
    long long quota[2];
    read_numbers(folder, "cpu.max", quota);
    if (quota[0] <= 0) { /* cgroup v1 has a file for each number */
        long long period[2];
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? (int)sbi_min((quota[0] - 1) / quota[1] + 1, INT_MAX) : 0;
}

static int tighter(int a, int b) {
    return a == 0 || (b != 0 && b < a) ? b : a;
}

int sbi_cgroup_cores(const char *membership, const char *root) {
    FILE *file = fopen(membership, "r");
    if (!file) {
        return 0;
    }
    int cores = 0;
    char line[PATH_SIZE / 2];
    while (fgets(line, sizeof line, file)) { /* id:controllers:path */
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group) {
            continue;
        }
        *group++ = '\0';
        group[strcspn(group, "\n")] = '\0';
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = '\0';
            char folder[PATH_SIZE];
            snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, group);
            cores = tighter(cores, folder_quota(folder));
        }
    }
    fclose(file);
    return cores;
}

int sbi_host_cores(void) {
    int cores = (int)sbi_max(sysconf(_SC_NPROCESSORS_ONLN), 1);
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        cores = CPU_COUNT(&allowed);
    }
    cores = tighter(cores, sbi_cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
#endif
    return cores;
}
