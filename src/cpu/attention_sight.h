/* Which keys a query sees, as bits: causality, the mask and the bias together. */
#ifndef SBI_CPU_ATTENTION_SIGHT_H
#define SBI_CPU_ATTENTION_SIGHT_H

#include "cpu/attention_plan.h"

/* Close the gates even if opening them fails. */

sb_status sbi_gates_open(sbi_attention_plan *plan);
void sbi_gates_close(sbi_attention_plan *plan);

/* The keys that causality leaves to any of the queries. */
sbi_range sbi_attention_reach(const sbi_attention_plan *plan, sbi_range queries);

/* seen[i] gets a bit for each of the 64 keys from `key`, a multiple of 64, that query + i sees, for
 * i < n. False if there are none, and `seen` is then unspecified. */
bool sbi_attention_look(const sbi_attention_plan *plan, int64_t head, int64_t query, int64_t n,
                        int64_t key, uint64_t *seen);

/* Bit j of word i becomes bit i of word j: each query's keys become each key's queries. */
void sbi_attention_transpose(uint64_t words[SBI_SIDE]);

#endif
