#include "cpu/attention_sight.h"

#include <float.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"

enum {
    GRAIN = 1 << 12 /* the words that are worth a thread */
};

/* Bits [begin, end), as far as a word has them. */
static uint64_t bits_between(int64_t begin, int64_t end) {
    begin = sbi_max(begin, 0);
    end = sbi_min(end, 64);
    return begin < end ? UINT64_MAX >> (64 - (end - begin)) << begin : 0;
}

/* A bit for each of eight bytes that is not 0. The product gathers their top bits. */
static uint64_t bits_of_bytes(const uint8_t *bytes) {
    const uint64_t low = 0x7f7f7f7f7f7f7f7f;
    uint64_t x;
    memcpy(&x, bytes, sizeof x);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    x = __builtin_bswap64(x);
#endif
    return ((((x & low) + low) | x) & ~low) * 0x0002040810204081 >> 56;
}

/* What the view shows of the 64 keys from `key`, in the row that starts at element `row`. */
static uint64_t read_word(const sbi_attention_plan *plan, const sbi_view *view, int64_t row,
                          int64_t key) {
    const int64_t stride = view->strides[view->ndim - 1], n = sbi_min(64, plan->keys - key);
    uint64_t word = 0;
    int64_t j = 0;
    if (view->dtype == SB_BOOL) {
        const uint8_t *mask = (const uint8_t *)sbi_view_address(view) + row + key * stride;
        for (; stride == 1 && j + 8 <= n; j += 8) {
            word |= bits_of_bytes(mask + j) << j;
        }
        for (; j < n; j++) {
            word |= (uint64_t)(mask[j * stride] != 0) << j;
        }
        return word;
    }
    const float *bias = (const float *)sbi_view_address(view) + row + key * stride;
    if (stride == 1) {
        return plan->kernels->visible(bias, n);
    }
    for (; j < n; j++) {
        word |= (uint64_t) !(bias[j * stride] <= -FLT_MAX) << j;
    }
    return word;
}

typedef struct conversion {
    const sbi_attention_plan *plan;
    uint64_t *words;
    sbi_view distinct; /* the gate's view, with a size of 1 wherever it repeats */
    int64_t queries, word_count, tiles;
} conversion;

/* Up to 64 queries of one head. */
static sb_status convert(const void *argument, int64_t index) {
    const conversion *c = argument;
    const int axes = c->distinct.ndim - 2;
    const int64_t head = index / c->tiles, first = index % c->tiles * SBI_SIDE;
    const int64_t start = sbi_view_locate(&c->distinct, axes, head);
    for (int64_t i = first; i < sbi_min(c->queries, first + SBI_SIDE); i++) {
        for (int64_t w = 0; w < c->word_count; w++) {
            c->words[(head * c->word_count + w) * c->queries + i] =
                read_word(c->plan, &c->distinct, start + i * c->distinct.strides[axes], w * 64);
        }
    }
    return sbi_exec_check(c->plan->exec);
}

/* Bits are kept only if they are used again, and take no more room than the view's own memory,
 * which is small where its rows overlap. */
static sb_status open_gate(const sbi_attention_plan *plan, sbi_gate *gate) {
    conversion c = {.plan = plan, .distinct = *gate->view};
    const int last = c.distinct.ndim - 1;
    int64_t low, high, heads = 1;
    for (int axis = 0; axis < last; axis++) {
        c.distinct.shape[axis] = c.distinct.strides[axis] != 0 ? c.distinct.shape[axis] : 1;
        heads *= axis < last - 1 ? c.distinct.shape[axis] : 1;
    }
    c.queries = c.distinct.shape[last - 1];
    c.word_count = sbi_ceil_div(plan->keys, 64);
    c.tiles = sbi_ceil_div(c.queries, SBI_SIDE);
    sbi_view_extent(&c.distinct, &low, &high);
    const int64_t rows = heads * c.queries;
    if (rows == plan->heads * plan->queries || c.word_count > (high - low + 1) / rows) {
        return SB_OK;
    }
    gate->layout = c.distinct;
    gate->layout.shape[last - 1] = c.word_count;
    gate->layout.shape[last] = c.queries;
    sbi_view_set_c_order(&gate->layout);
    sbi_view_swap_axes(&gate->layout, last - 1, last);
    for (int axis = 0; axis < last; axis++) {
        gate->layout.strides[axis] *= c.distinct.shape[axis] > 1;
        gate->layout.shape[axis] = gate->view->shape[axis];
    }
    c.words = gate->words = sbi_alloc((uint64_t)(rows * c.word_count) * sizeof *c.words);
    if (!c.words) {
        return SB_ERROR_MEMORY;
    }
    return sbi_parallel_for(sbi_threads_for(plan->exec, rows * c.word_count, GRAIN),
                            heads * c.tiles, convert, &c);
}

sb_status sbi_gates_open(sbi_attention_plan *plan) {
    const sbi_view *views[] = {plan->args->mask, plan->args->bias};
    for (int i = 0; i < 2 && plan->keys > 0; i++) {
        if (views[i]) {
            sbi_gate *gate = &plan->gates[plan->gate_count++];
            gate->view = views[i];
            SBI_TRY(open_gate(plan, gate));
        }
    }
    return SB_OK;
}

void sbi_gates_close(sbi_attention_plan *plan) {
    for (int i = 0; i < plan->gate_count; i++) {
        sbi_free(plan->gates[i].words);
    }
}

sbi_range sbi_attention_reach(const sbi_attention_plan *plan, sbi_range queries) {
    const sbi_attention_args *args = plan->args;
    if (!args->causal) {
        return (sbi_range){0, plan->keys};
    }
    const int64_t begin = args->window ? queries.begin + args->diagonal + 1 - args->window : 0;
    return (sbi_range){sbi_max(begin, 0), sbi_min(queries.end + args->diagonal, plan->keys)};
}

/* Clears in `seen` what the gate hides, and says whether anything is left. */
static bool pass_gate(const sbi_attention_plan *plan, const sbi_gate *gate, int64_t head,
                      int64_t query, int64_t n, int64_t key, uint64_t *seen) {
    const sbi_view *view = gate->words ? &gate->layout : gate->view;
    const int axes = view->ndim - 2;
    const int64_t stride = view->strides[axes];
    const int64_t row = sbi_view_locate(view, axes, head) + query * stride;
    uint64_t any = 0;
    if (gate->words) {
        const uint64_t *words = gate->words + row + key / 64 * view->strides[axes + 1];
        for (int64_t i = 0; i < n; i++) {
            any |= seen[i] &= words[i * stride];
        }
    } else {
        for (int64_t i = 0; i < n; i++) {
            any |= seen[i] &= seen[i] ? read_word(plan, view, row + i * stride, key) : 0;
        }
    }
    return any != 0;
}

bool sbi_attention_look(const sbi_attention_plan *plan, int64_t head, int64_t query, int64_t n,
                        int64_t key, uint64_t *seen) {
    const sbi_range any = sbi_attention_reach(plan, (sbi_range){query, query + n});
    const sbi_range all = sbi_attention_reach(plan, (sbi_range){query + n - 1, query + 1});
    const uint64_t word = bits_between(any.begin - key, any.end - key);
    if (word == 0) {
        return false;
    }
    if (word == bits_between(all.begin - key, all.end - key)) {
        for (int64_t i = 0; i < n; i++) {
            seen[i] = word;
        }
    } else {
        for (int64_t i = 0; i < n; i++) {
            const sbi_range own = sbi_attention_reach(plan, (sbi_range){query + i, query + i + 1});
            seen[i] = bits_between(own.begin - key, own.end - key);
        }
    }
    for (int i = 0; i < plan->gate_count; i++) {
        if (!pass_gate(plan, &plan->gates[i], head, query, n, key, seen)) {
            return false;
        }
    }
    return true;
}

/* By exchanging ever smaller blocks. */
void sbi_attention_transpose(uint64_t words[SBI_SIDE]) {
    uint64_t low = UINT32_MAX;
    for (int width = 32; width > 0; width /= 2, low ^= low << width) {
        for (int start = 0; start < SBI_SIDE; start += 2 * width) {
            for (int i = start; i < start + width; i++) {
                const uint64_t moved = (words[i] >> width ^ words[i + width]) & low;
                words[i] ^= moved << width;
                words[i + width] ^= moved;
            }
        }
    }
}
