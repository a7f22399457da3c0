/* A group's walk over the other side's tiles: where it is, which pairs are visible, and their
 * scores. */
#ifndef SBI_GPU_KERNELS_ATTENTION_WALK_H
#define SBI_GPU_KERNELS_ATTENTION_WALK_H

#include "gpu/kernels/attention_tiles.h"
#include "gpu/kernels/digits.h"
#include "math/exp.h"

#define BUFFERS                                                                                    \
    GLOBAL float *q, GLOBAL float *k, GLOBAL float *v, GLOBAL const uint8_t *mask,                 \
        GLOBAL float *bias, GLOBAL float *out, GLOBAL float *statistics, GLOBAL float *grad,       \
        GLOBAL float *terms, GLOBAL float *grad_q, GLOBAL float *grad_k, GLOBAL float *grad_v,     \
        GLOBAL float *grad_bias, GLOBAL float *lists, GLOBAL float *parts

/* After the tiles, the group's memory holds these for each of the tile's queries. */
enum {
    TOP,
    SUM,
    CENTER,
    INVERSE,
    FACTS
};
#define ROOM (TILES_END + FACTS * OTHERS)

typedef struct walk {
    const attention_params *p;
    bool by_key; /* the own rows are keys */
    int64_t batch, head, key_head, slice;
    int64_t own, other, end; /* the first row of each side's tile, and the end of the walk */
    int own_rows, other_rows;
    uint32_t seen, counted; /* the thread's visible pairs, and the group's count so far */
    bool whole;
} walk;

INLINE bool has(const walk *w, int buffer) {
    return (w->p->present >> buffer & 1) != 0;
}

/* To just before the first tile. */
INLINE void restart(walk *w) {
    w->other = most(0, w->own + (w->by_key ? -w->p->highest : w->p->lowest)) - OTHERS;
}

/* Under causality, late queries and early keys have the most to do, so they go first. */
INLINE walk walk_of(const attention_params *p, int64_t group, bool by_key,
                    LOCAL uint32_t *counter) {
    const int64_t rows = by_key ? p->keys : p->queries, tiles = (rows + OWN - 1) / OWN;
    walk w = {p, by_key};
    w.slice = take_digit(&group, p->slices);
    const int64_t turn = take_digit(&group, tiles);
    const int64_t head = take_digit(&group, by_key ? quotient(p->heads, p->group) : p->heads);
    w.batch = group;
    w.head = by_key ? head * p->group : head;
    w.key_head = by_key ? head : quotient(head, p->group);
    w.own = (by_key ? turn : tiles - 1 - turn) * OWN;
    w.own_rows = (int)least(OWN, rows - w.own);
    w.end = least(by_key ? p->queries : p->keys,
                  w.own + w.own_rows + (by_key ? -p->lowest : p->highest));
    restart(&w);
    if (THREAD == 0) {
        *counter = 0;
    }
    return w;
}

INLINE bool has_more(const walk *w) {
    return w->other + OTHERS < w->end;
}

INLINE bool is_keyed(int buffer) {
    return buffer == AT_K || buffer == AT_V || buffer == AT_GRAD_K || buffer == AT_GRAD_V;
}

INLINE int64_t element(const walk *w, int buffer, int64_t row, int64_t column) {
    const attention_view *x = &w->p->views[buffer];
    return x->offset + w->batch * x->batch + (is_keyed(buffer) ? w->key_head : w->head) * x->head +
           row * x->row + column * x->column;
}

/* The present tile's rows of an operand that has one for each query, or for each key. */
INLINE matrix rows_of(const walk *w, int buffer, GLOBAL float *data) {
    const bool own = is_keyed(buffer) == w->by_key;
    const bool scored =
        buffer == AT_Q || buffer == AT_K || buffer == AT_GRAD_Q || buffer == AT_GRAD_K;
    const matrix x = {data + element(w, buffer, own ? w->own : w->other, 0),
                      w->p->views[buffer].row, w->p->views[buffer].column,
                      !has(w, buffer) ? 0
                      : scored        ? w->p->dim
                                      : w->p->width,
                      own ? w->own_rows : w->other_rows};
    return x;
}

/* Where the tile's pair of own row i and other row j lies in an operand of queries by keys. */
INLINE int64_t pair_element(const walk *w, int buffer, int i, int j) {
    return w->by_key ? element(w, buffer, w->other + j, w->own + i)
                     : element(w, buffer, w->own + i, w->other + j);
}

/* Brings the facts of the tile's queries that come before `end`. */
INLINE void stage_facts(const walk *w, LOCAL float *room, GLOBAL const float *statistics,
                        GLOBAL const float *terms, int end) {
    const int64_t query = (w->by_key ? w->other : w->own) + THREAD;
    BARRIER();
    FOUR(fact) {
        if (fact < end && THREAD < OTHERS) {
            const bool exists = THREAD < (w->by_key ? w->other_rows : w->own_rows);
            const int64_t at =
                element(w, fact < CENTER ? AT_STATISTICS : AT_TERMS, fact % 2, query);
            room[TILES_END + fact * OTHERS + THREAD] = !exists         ? 0.0f
                                                       : fact < CENTER ? statistics[at]
                                                                       : terms[at];
        }
    }
    BARRIER();
}

/* Of the query of the thread's pair (r, s). */
INLINE float fact_of(const walk *w, LOCAL const float *room, int fact, int r, int s) {
    return room[TILES_END + fact * OTHERS + (w->by_key ? OTHER_ROW(s) : OWN_ROW(r))];
}

/* A bias of -FLT_MAX or below hides its key. */
INLINE bool is_sunk(float bias) {
    return bias <= -0x1.fffffep127f;
}

/* The other rows that exist and that causality leaves to own row i, as bits of `seen`. */
INLINE uint32_t in_band(const walk *w, int i) {
    const int64_t ahead = w->other - w->own;
    const int lowest = i + (int)most(-OWN, (w->by_key ? -w->p->highest : w->p->lowest) - ahead);
    const int highest = i + (int)least(OTHERS, (w->by_key ? -w->p->lowest : w->p->highest) - ahead);
    const int end = i < w->own_rows ? vi_smaller(w->other_rows, highest + 1) : 0;
    uint32_t seen = 0;
    FOUR(s) {
        seen |= (uint32_t)(OTHER_ROW(s) >= lowest && OTHER_ROW(s) < end) << s;
    }
    return seen;
}

/* Finds the tile's visible pairs, and tells the whole group if there are any. Going backward, a
 * query whose weights summed to 0 had only scores of -inf, and so sees nothing. */
INLINE bool survey(walk *w, LOCAL float *room, LOCAL uint32_t *counter, GLOBAL const uint8_t *mask,
                   GLOBAL float *bias, GLOBAL const float *statistics, GLOBAL const float *terms,
                   int facts) {
    w->other_rows = (int)most(0, least(OTHERS, w->end - w->other));
    stage_facts(w, room, statistics, terms, facts);
    w->seen = 0;
    ROLLED
    for (int r = 0; r < 4; r++) {
        uint32_t seen = in_band(w, OWN_ROW(r));
        FOUR(s) {
            seen &= ~((uint32_t)(facts > SUM && fact_of(w, room, SUM, r, s) == 0.0f) << s);
        }
        ROLLED
        for (int s = 0; s < (has(w, AT_MASK) || has(w, AT_BIAS) ? 4 : 0); s++) {
            const bool masked = has(w, AT_MASK) && has_pair(seen, 0, s) &&
                                !mask[pair_element(w, AT_MASK, OWN_ROW(r), OTHER_ROW(s))];
            const bool sunk = has(w, AT_BIAS) && has_pair(seen, 0, s) &&
                              is_sunk(bias[pair_element(w, AT_BIAS, OWN_ROW(r), OTHER_ROW(s))]);
            seen &= ~((uint32_t)(masked || sunk) << s);
        }
        w->seen |= seen << 4 * r;
    }
    ATOMIC_ADD(counter, count_bits(w->seen));
    BARRIER();
    const uint32_t count = *counter - w->counted;
    w->counted += count;
    w->whole = count == (uint32_t)(w->own_rows * OTHERS);
    return count > 0;
}

/* Goes to the next tile with a visible pair, or else to one with no rows. */
INLINE void advance(walk *w, LOCAL float *room, LOCAL uint32_t *counter, GLOBAL const uint8_t *mask,
                    GLOBAL float *bias, GLOBAL const float *statistics, GLOBAL const float *terms,
                    int facts) {
    bool found;
    do {
        w->other += OTHERS;
        found = survey(w, room, counter, mask, bias, statistics, terms, facts);
    } while (!found & has_more(w));
    w->other_rows = found ? w->other_rows : 0;
}

/* The dots of the tile's rows of an operand of the queries with those of one of the keys. */
INLINE tile pair_dots(const walk *w, LOCAL float *room, matrix of_queries, matrix of_keys) {
    return w->by_key ? row_dots(room, of_keys, of_queries) : row_dots(room, of_queries, of_keys);
}

INLINE tile scores_of(const walk *w, LOCAL float *room, GLOBAL float *q, GLOBAL float *k,
                      GLOBAL float *bias) {
    tile scores = pair_dots(w, room, rows_of(w, AT_Q, q), rows_of(w, AT_K, k));
    SIXTEEN(r, s) {
        scores.at[r][s] *= w->p->scale;
    }
    BARRIER();
    if (has(w, AT_BIAS)) {
        const attention_view *x = &w->p->views[AT_BIAS];
        const matrix pairs = {bias + pair_element(w, AT_BIAS, 0, 0), w->by_key ? x->column : x->row,
                              w->by_key ? x->row : x->column, w->other_rows, w->own_rows};
        stage(room, WEIGHT_PITCH, OWN, OTHERS, pairs, 0, 0);
    }
    BARRIER();
    if (has(w, AT_BIAS)) {
        SIXTEEN(r, s) {
            scores.at[r][s] += room[OWN_ROW(r) * WEIGHT_PITCH + OTHER_ROW(s)];
        }
    }
    return scores;
}

INLINE tile weights_of(const walk *w, LOCAL float *room, GLOBAL float *q, GLOBAL float *k,
                       GLOBAL float *bias) {
    tile x = scores_of(w, room, q, k, bias);
    if (w->seen) {
        SIXTEEN(r, s) {
            x.at[r][s] = vf_exp_nonpositive(x.at[r][s] - fact_of(w, room, TOP, r, s));
        }
    }
    return x;
}

/* The weights sum to 0 only if the query sees nothing, or only scores of -inf. */
INLINE float result_of(float total, float l) {
    return l == 0.0f ? 0.0f : total / l;
}

/* Writes the panel of `to` that starts at `left`, or adds to it. */
INLINE void store_panel(LOCAL float *room, matrix to, int64_t left, const tile *x, bool adds) {
    const int j = THREAD % ATTENTION_PANEL, rows = left + j < to.columns ? to.rows : 0;
    BARRIER();
    SIXTEEN(r, s) {
        room[OWN_ROW(r) * WEIGHT_PITCH + PANEL_COLUMN(s)] = x->at[r][s];
    }
    BARRIER();
    ROLLED
    for (int i = THREAD / ATTENTION_PANEL; i < rows; i += THREADS / ATTENTION_PANEL) {
        GLOBAL float *at = to.data + i * to.row + (left + j) * to.column;
        const float value = room[i * WEIGHT_PITCH + j];
        *at = vf_canonical(adds ? *at + value : value);
    }
}

#endif
