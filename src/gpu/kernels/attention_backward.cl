/* Attention's gradients. One kernel's groups own queries and another's own keys, and both compute
 * the pairs' P and S afresh, so each sum has one owner and memory stays linear in the length. */
#include "gpu/kernels/attention_walk.h"

KERNEL(attention_terms, THREADS, attention_params, BUFFERS) {
    SHARED float room[ROOM];
    SHARED uint32_t counter[1];
    const walk w = walk_of(&p, GROUP, false, counter);
    float total = 0.0f, chain = 0.0f;
    for (int64_t left = 0; left < p.width; left += DEPTH) {
        stage_both(room, rows_of(&w, AT_GRAD, grad), rows_of(&w, AT_OUT, out), left);
        for (int d = 0; d < (THREAD < w.own_rows ? DEPTH : 0); d++) {
            chain = vf_fma(room[THREAD * STAGE_PITCH + d], room[(OWN + THREAD) * STAGE_PITCH + d],
                           chain);
        }
        if (left % BLOCK == BLOCK - DEPTH) {
            total += chain;
            chain = 0.0f;
        }
    }
    if (THREAD < w.own_rows) {
        const int64_t query = w.own + THREAD;
        terms[element(&w, AT_TERMS, 0, query)] = total + chain;
        terms[element(&w, AT_TERMS, 1, query)] =
            1.0f / statistics[element(&w, AT_STATISTICS, 1, query)];
    }
}

/* Turns the weights into P, and returns S. */
INLINE tile slopes_of(const walk *w, LOCAL float *room, tile *weights, GLOBAL float *grad,
                      GLOBAL float *v) {
    tile x = pair_dots(w, room, rows_of(w, AT_GRAD, grad), rows_of(w, AT_V, v));
    SIXTEEN(r, s) {
        weights->at[r][s] *= fact_of(w, room, INVERSE, r, s);
        x.at[r][s] = weights->at[r][s] * (x.at[r][s] - fact_of(w, room, CENTER, r, s));
    }
    return x;
}

/* Adding +0 first changes no later sum, since what is stored is then never -0. */
INLINE void store_gradient(LOCAL float *room, matrix to, int64_t left, const sums *x, float scale,
                           bool adds) {
    tile scaled;
    SIXTEEN(r, s) {
        scaled.at[r][s] = 0.0f + sum_at(x, r, s) * scale;
    }
    store_panel(room, to, left, &scaled, adds);
}

INLINE void store_slopes(const walk *w, LOCAL const float *room, GLOBAL float *grad_bias) {
    const int rows = has(w, AT_GRAD_BIAS) && w->slice == 0 ? w->own_rows : 0, j = THREAD % OTHERS;
    ROLLED
    for (int i = THREAD / OTHERS; i < rows; i += THREADS / OTHERS) {
        const float slope = room[i * WEIGHT_PITCH + j];
        if (vf_to_bits(slope) != HIDDEN) {
            grad_bias[pair_element(w, AT_GRAD_BIAS, i, j)] = vf_canonical(0.0f + slope);
        }
    }
}

/* The gradients of q, and of a bias that has a row for each query. */
KERNEL(attention_by_query, THREADS, attention_params, BUFFERS) {
    SHARED float room[ROOM];
    SHARED uint32_t counter[1];
    walk w = walk_of(&p, GROUP, false, counter);
    const int64_t left = has(&w, AT_GRAD_Q) ? w.slice * 2 * ATTENTION_PANEL : p.dim,
                  middle = left + ATTENTION_PANEL;
    sums first = no_sums(), second = first;
    do {
        advance(&w, room, counter, mask, bias, statistics, terms, FACTS);
        tile weights = weights_of(&w, room, q, k, bias);
        const tile slopes = slopes_of(&w, room, &weights, grad, v);
        share_weights(room, &slopes, w.seen);
        store_slopes(&w, room, grad_bias);
        add_panel(&first, room, rows_of(&w, AT_K, k), left, w.own_rows, w.whole);
        add_panel(&second, room, rows_of(&w, AT_K, k), middle, w.own_rows, w.whole);
    } while (has_more(&w));
    store_gradient(room, rows_of(&w, AT_GRAD_Q, grad_q), left, &first, p.scale, false);
    store_gradient(room, rows_of(&w, AT_GRAD_Q, grad_q), middle, &second, p.scale, false);
}

/* The gradients of k and v, a panel of each, and of a bias that all queries share. */
KERNEL(attention_by_key, THREADS, attention_params, BUFFERS) {
    SHARED float room[ROOM];
    SHARED uint32_t counter[1];
    walk w = walk_of(&p, GROUP, true, counter);
    const int64_t k_left = has(&w, AT_GRAD_K) ? w.slice * ATTENTION_PANEL : p.dim;
    const int64_t v_left = has(&w, AT_GRAD_V) ? w.slice * ATTENTION_PANEL : p.width;
    const int bias_rows = has(&w, AT_GRAD_BIAS) && w.slice == 0 ? w.own_rows : 0;
    const int64_t first_head = w.head;
    do {
        restart(&w);
        sums of_k = no_sums(), of_v = of_k;
        row_sum of_bias = {0.0f, 0.0f, 0};
        do {
            advance(&w, room, counter, mask, bias, statistics, terms, FACTS);
            tile weights = weights_of(&w, room, q, k, bias);
            const tile slopes = slopes_of(&w, room, &weights, grad, v);
            share_weights(room, &slopes, w.seen);
            add_row(&of_bias, room, bias_rows);
            add_panel(&of_k, room, rows_of(&w, AT_Q, q), k_left, w.own_rows, w.whole);
            share_weights(room, &weights, w.seen);
            add_panel(&of_v, room, rows_of(&w, AT_GRAD, grad), v_left, w.own_rows, w.whole);
        } while (has_more(&w));
        store_gradient(room, rows_of(&w, AT_GRAD_K, grad_k), k_left, &of_k, p.scale,
                       w.head > first_head);
        store_gradient(room, rows_of(&w, AT_GRAD_V, grad_v), v_left, &of_v, 1.0f,
                       w.head > first_head);
        if (THREAD < bias_rows) {
            grad_bias[element(&w, AT_GRAD_BIAS, 0, w.own + THREAD)] =
                vf_canonical(of_bias.total + of_bias.chain);
        }
    } while (++w.head < first_head + p.group);
}
