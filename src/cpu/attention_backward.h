/* One task of attention's backward pass. */
#ifndef SBI_CPU_ATTENTION_BACKWARD_H
#define SBI_CPU_ATTENTION_BACKWARD_H

#include "cpu/attention_plan.h"

/* A task has all the keys if it is for the queries' gradients, and all
 * the queries, of all of a group's heads, if it is for the keys'. */
typedef struct sbi_assignment {
    sbi_range heads, queries, keys;
    bool for_queries, for_keys;
    /* [head][3][queries rounded up to tiles], as in sbi_query_terms. Tasks for queries fill it. */
    float *terms;
} sbi_assignment;

sb_status sbi_attention_differentiate(const sbi_attention_plan *plan, const sbi_assignment *own);

#endif
