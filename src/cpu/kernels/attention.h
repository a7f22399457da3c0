/* What the files of attention kernels share. cpu/attention_kernels.h says what each does. */
#ifndef SBI_CPU_KERNELS_ATTENTION_H
#define SBI_CPU_KERNELS_ATTENTION_H

#include "cpu/attention_kernels.h"
#include "cpu/kernels/table.h"

enum {
    PANELS = SBI_SIDE / PANEL,
    PANEL_TILE = SBI_SIDE * PANEL /* the floats in a panel of a tile */
};

void KERNEL(attention_multiply)(float *to, const sbi_sight *sight, sbi_matrix steps,
                                const float *lanes, int64_t depth, sbi_upcoming *upcoming);
void KERNEL(attention_accumulate)(sbi_dots *dots, const sbi_sight *sight, const float *weights,
                                  const float *rows, int64_t pitch, sbi_upcoming *upcoming);
void KERNEL(attention_score)(float *tile, const sbi_sight *sight, sbi_scoring scoring, float *top);
void KERNEL(attention_weigh)(float *tile, const sbi_sight *sight, const float *top);
void KERNEL(attention_differentiate)(float *p, float *slopes, const sbi_sight *sight,
                                     sbi_scoring scoring, sbi_query_terms terms);
void KERNEL(attention_row_dots)(const sbi_product *product);
void KERNEL(attention_row_products)(const sbi_product *product, float *sums);
float KERNEL(attention_score_row)(float *row, int64_t n, sbi_scoring scoring);
void KERNEL(attention_weigh_row)(float *row, int64_t n, float top);

extern const sbi_rotary_kernels KERNEL(rotary_kernels);

/* The steps from the first in a set to the last are [first_step, end_step); none if it is empty. */
INLINE int first_step(uint64_t steps) {
    return steps ? __builtin_ctzll(steps) : 0;
}

INLINE int end_step(uint64_t steps) {
    return steps ? 64 - __builtin_clzll(steps) : 0;
}

INLINE uint64_t seen_by(const sbi_sight *sight, int lane) {
    return sight->halves[0][lane] | (uint64_t)sight->halves[1][lane] << 32;
}

/* Which of the lanes from `lane` see the step. */
INLINE vm sees(const sbi_sight *sight, int lane, int step) {
    return vu_test(vu_load(sight->halves[step >> 5] + lane), vu_splat(1u << (step & 31)));
}

INLINE vf keep(vm m, vf x) {
    return vf_select(m, x, vf_splat(0));
}

/* Sets what the lanes of one panel see. */
INLINE void set_panel(sbi_sight *sight, int panel, const uint64_t seen[PANEL]) {
    uint64_t any = 0, all = UINT64_MAX;
    for (int i = 0; i < PANEL; i++) {
        any |= seen[i];
        all &= seen[i];
        sight->halves[0][panel * PANEL + i] = (uint32_t)seen[i];
        sight->halves[1][panel * PANEL + i] = (uint32_t)(seen[i] >> 32);
    }
    sight->any[panel] = any;
    sight->all[panel] = all;
}

#endif
