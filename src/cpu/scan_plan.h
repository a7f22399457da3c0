/* How a scan is cut: into tasks of environments, and those into blocks. An environment never meets
 * another, so neither changes a bit. */
#ifndef SBI_CPU_SCAN_PLAN_H
#define SBI_CPU_SCAN_PLAN_H

#include "cpu/scan_operands.h"

/* Environments are shared out in whole vectors of the widest kind. */
#define SBI_SCAN_GROUP 16
/* The floats that a block's environments may carry between steps. */
#define SBI_SCAN_STATE (SBI_SCAN_GROUP * SBI_SCAN_MAX_WINDOW)

typedef struct sbi_scan_plan {
    const sbi_exec *exec;
    const sbi_kernels *kernels;
    const sbi_scan_args *args;
    sbi_operand operands[SBI_ROLES];
    bool outer_axis[SB_MAX_DIMS]; /* batch axes that could not join the environments */
    int64_t outer, envs, steps;
    int64_t block_envs, block_steps, task_envs;
    int slots;
    sbi_scan_role lead; /* blocks follow its memory */
    bool time_major;
    bool uncached; /* the arrays are too large to stay in the caches */
} sbi_scan_plan;

/* Runs one of the plan's tasks. */
sb_status sbi_scan_task(const void *plan, int64_t index);

#endif
