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

/* A group reads where it is from its memory again and again. A compiler that knew these numbers to
 * be constant would keep every operand's addresses in registers throughout, and spill. */
#define PLACE 5

INLINE void remember(const walk *w, LOCAL int64_t *place) {
    if (THREAD == 0) {
        place[0] = w->batch;
        place[1] = w->key_head;
        place[2] = w->own;
        place[3] = w->end;
        place[4] = w->slice;
    }
    BARRIER();
}

INLINE void recall(walk *w, LOCAL const int64_t *place) {
    w->batch = place[0];
    w->key_head = place[1];
    w->own = place[2];
    w->end = place[3];
    w->slice = place[4];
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

/* Where the group's panel of a gradient starts: past every column, if that is not wanted. */
INLINE int64_t left_of(const walk *w, int buffer) {
    return has(w, buffer) ? w->slice * ATTENTION_PANEL : most(w->p->dim, w->p->width);
}

/* The gradients of k and v, a panel of each, and of a bias that all queries share. */
KERNEL(attention_by_key, THREADS, attention_params, BUFFERS) {
    SHARED float room[ROOM];
    SHARED uint32_t counter[1];
    SHARED int64_t place[PLACE];
    SHARED row_sum of_bias[OWN];
    walk w = walk_of(&p, GROUP, true, counter);
    const int bias_rows = has(&w, AT_GRAD_BIAS) && w.slice == 0 ? w.own_rows : 0;
    const int64_t first_head = w.head;
    remember(&w, place);
    do {
        restart(&w);
        sums of_k = no_sums(), of_v = of_k;
        if (THREAD < bias_rows) {
            of_bias[THREAD].total = of_bias[THREAD].chain = 0.0f;
            of_bias[THREAD].length = 0;
        }
        do {
            advance(&w, room, counter, mask, bias, statistics, terms, FACTS);
            recall(&w, place);
            tile weights = weights_of(&w, room, q, k, bias);
            recall(&w, place);
            const tile slopes = slopes_of(&w, room, &weights, grad, v);
            share_weights(room, &slopes, w.seen);
            recall(&w, place);
            if (THREAD < bias_rows) {
                row_sum own = of_bias[THREAD];
                add_row(&own, room, bias_rows);
                of_bias[THREAD] = own;
            }
            add_panel(&of_k, room, rows_of(&w, AT_Q, q), left_of(&w, AT_GRAD_K), w.own_rows,
                      w.whole);
            share_weights(room, &weights, w.seen);
            recall(&w, place);
            add_panel(&of_v, room, rows_of(&w, AT_GRAD, grad), left_of(&w, AT_GRAD_V), w.own_rows,
                      w.whole);
        } while (has_more(&w));
        recall(&w, place);
        store_gradient(room, rows_of(&w, AT_GRAD_K, grad_k), left_of(&w, AT_GRAD_K), &of_k, p.scale,
                       w.head > first_head);
        store_gradient(room, rows_of(&w, AT_GRAD_V, grad_v), left_of(&w, AT_GRAD_V), &of_v, 1.0f,
                       w.head > first_head);
        if (THREAD < bias_rows) {
            grad_bias[element(&w, AT_GRAD_BIAS, 0, w.own + THREAD)] =
                vf_canonical(of_bias[THREAD].total + of_bias[THREAD].chain);
        }
    } while (++w.head < first_head + p.group);
}
