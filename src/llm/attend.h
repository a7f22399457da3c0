/* Each sequence's cache of keys and values, and attention over it. */
#ifndef SBI_LLM_ATTEND_H
#define SBI_LLM_ATTEND_H

#include "llm/model.h"

/* Starts as {0}, apart from the first two. */
typedef struct sbi_kv {
    int64_t least, most; /* the positions that it is sure to need, and that it may ever need */
    int64_t count;       /* of layers */
    sb_tensor **layers;  /* each (2 * key heads, capacity, dim): the keys, then the values */
} sbi_kv;

void sbi_kv_free(sbi_kv *cache);

/* One sequence's rows in a pass: `count` tokens, of which the first has the position `start`. The
 * cache holds those before it. The last `wanted` of them need logits. */
typedef struct sbi_span {
    sbi_kv *cache;
    const int64_t *tokens;
    int64_t start, count, wanted;
    int64_t row, wanted_row; /* the pass sets these: the totals of the spans before this one */
} sbi_span;

/* Makes room in the span's cache for its tokens. */
sb_status sbi_kv_reserve(const sbi_call *call, const sbi_llm_config *config, const sbi_span *span);

/* One layer's attention. `qkv` has a row for each token, and so has `out`; or with `only_wanted`,
 * for each wanted one. */
typedef struct sbi_attending {
    const sbi_call *call;
    const sbi_llm_config *config;
    int64_t layer;
    const sbi_span *spans;
    int64_t span_count;
    const sb_tensor *qkv, *out;
    bool only_wanted;
} sbi_attending;

/* Adds the keys and values to the caches, and attends. */
sb_status sbi_llm_attend(const sbi_attending *job);

#endif
