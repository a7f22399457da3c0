#include "cpu/attention_keys.h"

/* Moves on to a word that has a key. False at the end. */
static bool refill(sbi_key_cursor *c) {
    while (c->word == 0 && c->key + 64 < c->end) {
        c->key += 64;
        if (!sbi_attention_look(c->plan, c->head, c->query, 1, c->key, &c->word)) {
            c->word = 0;
        }
    }
    return c->word != 0;
}

/* Takes a run of consecutive keys, at most `most`. */
static sbi_range take_run(sbi_key_cursor *c, int64_t most) {
    const int first = __builtin_ctzll(c->word);
    const uint64_t gaps = ~(c->word >> first);
    const int64_t end = first + sbi_min(most, gaps ? __builtin_ctzll(gaps) : 64);
    c->word &= end < 64 ? UINT64_MAX << end : 0;
    return (sbi_range){c->key + first, c->key + end};
}

sbi_key_cursor sbi_keys_from(const sbi_attention_plan *plan, int64_t head, int64_t query,
                             int64_t block) {
    const sbi_range reach = sbi_attention_reach(plan, (sbi_range){query, query + 1});
    sbi_key_cursor c = {plan, head, query, reach.begin / 64 * 64 - 64, reach.end, 0};
    if (plan->gate_count == 0) { /* all within reach are seen, so none need be counted */
        c.key += block * SBI_DOT_BLOCK;
        c.word = refill(&c) ? c.word & UINT64_MAX << reach.begin % 64 : 0;
        return c;
    }
    for (int64_t left = block * SBI_DOT_BLOCK; left > 0 && refill(&c);) {
        const sbi_range run = take_run(&c, left);
        left -= run.end - run.begin;
    }
    return c;
}

void sbi_keys_take(sbi_key_cursor *c, sbi_key_block *b) {
    b->count = 0;
    b->is_range = true;
    while (b->count < SBI_DOT_BLOCK && refill(c)) {
        const sbi_range run = take_run(c, SBI_DOT_BLOCK - b->count);
        if (b->count == 0) {
            b->keys[0] = run.begin;
        } else if (b->is_range && run.begin != b->keys[0] + b->count) {
            b->is_range = false;
            for (int64_t i = 1; i < b->count; i++) {
                b->keys[i] = b->keys[0] + i;
            }
        }
        for (int64_t key = run.begin; !b->is_range && key < run.end; key++) {
            b->keys[b->count + key - run.begin] = key;
        }
        b->count += run.end - run.begin;
    }
}
