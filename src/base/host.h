/* What the processor and the operating system offer this process. */
#ifndef SBI_BASE_HOST_H
#define SBI_BASE_HOST_H

#include <stdbool.h>
#include <stdint.h>

typedef struct sbi_host {
    bool avx2;   /* with FMA */
    bool avx512; /* F, DQ, BW and VL */
    bool sha256;
    int64_t l2_bytes; /* of one core; a cautious guess where the processor doesn't say */
    char model[64];
} sbi_host;

const sbi_host *sbi_host_get(void);

/* The cores that the affinity mask and the cgroup's quota allow now; at least 1. */
int sbi_host_cores(void);

/* The tightest CPU quota, in cores rounded up, of the cgroups that the file `membership` lists
 * and their ancestors under the mount point `root`; 0 if there is none. */
int sbi_cgroup_cores(const char *membership, const char *root);

#endif
