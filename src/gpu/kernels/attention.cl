/* Attention's forward pass: one sweep over the keys for each query's greatest score, and another
 * for its weights and result. No score leaves the group. */
#include "gpu/kernels/attention_walk.h"

/* A NaN score is passed over here: its weight makes the row NaN anyway. */
KERNEL(attention_tops, THREADS, attention_params, BUFFERS) {
    SHARED float room[ROOM];
    SHARED uint32_t counter[1];
    walk w = walk_of(&p, GROUP, false, counter);
    const float lowest = -__builtin_inff();
    float tops[4] = {lowest, lowest, lowest, lowest};
    do {
        advance(&w, room, counter, mask, bias, statistics, terms, TOP);
        const tile scores = scores_of(&w, room, q, k, bias);
        SIXTEEN(r, s) {
            tops[r] = has_pair(w.seen, r, s) ? vf_larger(scores.at[r][s], tops[r]) : tops[r];
        }
    } while (has_more(&w));
    BARRIER();
    FOUR(r) {
        room[OWN_ROW(r) * 17 + OTHER_ROW(0)] = tops[r];
    }
    BARRIER();
    if (THREAD < w.own_rows) {
        float top = lowest;
        for (int j = 0; j < 16; j++) {
            top = vf_larger(room[THREAD * 17 + j], top);
        }
        statistics[element(&w, AT_STATISTICS, 0, w.own + THREAD)] = top == lowest ? 0.0f : top;
    }
}

INLINE void store_results(LOCAL float *room, matrix to, int64_t left, const sums *x) {
    tile results;
    SIXTEEN(r, s) {
        results.at[r][s] = result_of(sum_at(x, r, s), room[TILES_END + OWN_ROW(r)]);
    }
    store_panel(room, to, left, &results, false);
}

KERNEL(attention_results, THREADS, attention_params, BUFFERS) {
    SHARED float room[ROOM];
    SHARED uint32_t counter[1];
    walk w = walk_of(&p, GROUP, false, counter);
    const int64_t left = w.slice * 2 * ATTENTION_PANEL, middle = left + ATTENTION_PANEL;
    sums first = no_sums(), second = first;
    row_sum l = {0.0f, 0.0f, 0};
    do {
        advance(&w, room, counter, mask, bias, statistics, terms, SUM);
        const tile weights = weights_of(&w, room, q, k, bias);
        share_weights(room, &weights, w.seen);
        add_row(&l, room, w.own_rows);
        add_panel(&first, room, rows_of(&w, AT_V, v), left, w.own_rows, w.whole);
        add_panel(&second, room, rows_of(&w, AT_V, v), middle, w.own_rows, w.whole);
    } while (has_more(&w));
    BARRIER();
    room[TILES_END + THREAD] = l.total + l.chain;
    BARRIER();
    if (THREAD < w.own_rows && w.slice == 0) {
        statistics[element(&w, AT_STATISTICS, 1, w.own + THREAD)] = l.total + l.chain;
    }
    store_results(room, rows_of(&w, AT_OUT, out), left, &first);
    store_results(room, rows_of(&w, AT_OUT, out), middle, &second);
}
