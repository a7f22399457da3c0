/* The two products of attention, in tiles. A group owns OWN rows (queries, or keys for their
 * gradients) and meets the rows of the other side OTHERS at a time. A thread has 4 adjacent own
 * rows, and with them 4 other rows that are 16 apart, or 4 adjacent columns of a panel.
 *
 * Padding a chain with fma(0, 0, chain) can only turn -0 into +0, as adding it to the total does.
 * Loops with barriers run at least once: PoCL's compile time doubles with each that may be skipped.
 */
#ifndef SBI_GPU_KERNELS_ATTENTION_TILES_H
#define SBI_GPU_KERNELS_ATTENTION_TILES_H

#include "gpu/kernels/attention_params.h"

#define OWN ATTENTION_QUERIES
#define OTHERS 64
#define THREADS (OWN * ATTENTION_THREADS_A_ROW)
#define BLOCK 256 /* of the contract's dot */
#define DEPTH 32  /* the terms of either product that are staged at once */

/* The group's memory holds DEPTH columns of both sides' rows. Later it holds the weights, and DEPTH
 * rows of a panel. The pitches put the quads of 8 rows in different banks. */
#define STAGE_PITCH (DEPTH + 4)
#define WEIGHT_PITCH (OTHERS + 4)
#define TILES_END (OWN * WEIGHT_PITCH + DEPTH * ATTENTION_PANEL)
#define HIDDEN 0xffffffffu /* in place of a weight, whose NaN is canonical */

#define OWN_ROW(r) (THREAD / 16 * 4 + (r))
#define OTHER_ROW(s) (THREAD % 16 + 16 * (s))
#define PANEL_COLUMN(s) (THREAD % 16 * 4 + (s))
#define FOUR(i)                                                                                    \
    UNROLL                                                                                         \
    for (int i = 0; i < 4; i++)
#define SIXTEEN(r, s) FOUR(r) FOUR(s)
#define ROLLED _Pragma("unroll 1")

typedef struct tile {
    float at[4][4];
} tile;

/* Some rows of one head of an operand. */
typedef struct matrix {
    GLOBAL float *data;
    int64_t row, column; /* strides */
    int64_t columns;
    int rows;
} matrix;

INLINE tile tile_of(float x) {
    tile t;
    SIXTEEN(r, s) {
        t.at[r][s] = x;
    }
    return t;
}

INLINE void read_quad(float *to, LOCAL const float *from) {
    const quad x = *(LOCAL const quad *)from;
    to[0] = x.x;
    to[1] = x.y;
    to[2] = x.z;
    to[3] = x.w;
}

/* Brings `rows` by `columns` elements from (top, left) on, with zeros past x's edges. */
INLINE void stage(LOCAL float *to, int pitch, int rows, int columns, matrix x, int top,
                  int64_t left) {
    const int first = THREAD / columns, column = THREAD % columns, apart = THREADS / columns;
    const int inside = left + column < x.columns ? x.rows - top : 0;
    int64_t at = (top + first) * x.row + (left + column) * x.column;
    ROLLED
    for (int row = first; row < rows; row += 4 * apart) {
        float loaded[4];
        FOUR(i) {
            loaded[i] = row + i * apart < inside ? x.data[at + i * apart * x.row] : 0.0f;
        }
        FOUR(i) {
            to[(row + i * apart) * pitch + column] = loaded[i];
        }
        at += 4 * apart * x.row;
    }
}

INLINE void stage_both(LOCAL float *room, matrix own, matrix others, int64_t left) {
    BARRIER();
    stage(room, STAGE_PITCH, OWN, DEPTH, own, 0, left);
    stage(room + OWN * STAGE_PITCH, STAGE_PITCH, OTHERS, DEPTH, others, 0, left);
    BARRIER();
}

/* The dot of each own row with each other row. */
INLINE tile row_dots(LOCAL float *room, matrix own, matrix others) {
    tile totals = tile_of(0.0f), chains = totals;
    int64_t left = 0;
    do {
        stage_both(room, own, others, left);
        const int depth = OWN_ROW(0) < own.rows ? (int)least(DEPTH, own.columns - left) : 0;
        ROLLED
        for (int d = 0; d < depth; d += 4) {
            tile a, b;
            FOUR(r) {
                read_quad(a.at[r], room + OWN_ROW(r) * STAGE_PITCH + d);
            }
            FOUR(s) {
                read_quad(b.at[s], room + (OWN + OTHER_ROW(s)) * STAGE_PITCH + d);
            }
            FOUR(i) {
                SIXTEEN(r, s) {
                    chains.at[r][s] = vf_fma(a.at[r][i], b.at[s][i], chains.at[r][s]);
                }
            }
        }
        if (left % BLOCK == BLOCK - DEPTH || left + DEPTH >= own.columns) {
            SIXTEEN(r, s) {
                totals.at[r][s] += chains.at[r][s];
            }
            chains = tile_of(0.0f);
        }
    } while ((left += DEPTH) < own.columns);
    return totals;
}

/* Bit 4 * r + s of `seen` says whether the thread's pair (r, s) is visible. */
INLINE bool has_pair(uint32_t seen, int r, int s) {
    return (seen >> (4 * r + s) & 1) != 0;
}

INLINE void share_weights(LOCAL float *room, const tile *weights, uint32_t seen) {
    BARRIER();
    SIXTEEN(r, s) {
        const vu bits = has_pair(seen, r, s) ? vf_to_bits(vf_canonical(weights->at[r][s])) : HIDDEN;
        room[OWN_ROW(r) * WEIGHT_PITCH + OTHER_ROW(s)] = vf_from_bits(bits);
    }
    BARRIER();
}

/* Dots over each own row's visible pairs, in progress. */
typedef struct sums {
    tile totals, chains;
    int lengths[4]; /* of each row's chains */
} sums;

INLINE sums no_sums(void) {
    sums x;
    x.totals = x.chains = tile_of(0.0f);
    FOUR(r) {
        x.lengths[r] = 0;
    }
    return x;
}

INLINE float sum_at(const sums *x, int r, int s) {
    return x->totals.at[r][s] + x->chains.at[r][s];
}

INLINE void close_if_full(sums *x, int r) {
    if (x->lengths[r] == BLOCK) {
        FOUR(s) {
            x->totals.at[r][s] = sum_at(x, r, s);
            x->chains.at[r][s] = 0.0f;
        }
        x->lengths[r] = 0;
    }
}

/* DEPTH terms that are all visible, and that fit in every row's block. */
INLINE void add_all(sums *x, LOCAL const float *weights, LOCAL const float *panel) {
    ROLLED
    for (int j = 0; j < DEPTH; j += 4) {
        tile a, b;
        FOUR(r) {
            read_quad(a.at[r], weights + r * WEIGHT_PITCH + j);
        }
        FOUR(i) {
            read_quad(b.at[i], panel + (j + i) * ATTENTION_PANEL);
        }
        FOUR(i) {
            SIXTEEN(r, s) {
                x->chains.at[r][s] = vf_fma(a.at[r][i], b.at[i][s], x->chains.at[r][s]);
            }
        }
    }
    FOUR(r) {
        x->lengths[r] += DEPTH;
        close_if_full(x, r);
    }
}

INLINE void add_visible(sums *x, LOCAL const float *weights, LOCAL const float *panel) {
    ROLLED
    for (int j = 0; j < DEPTH; j++) {
        float b[4];
        read_quad(b, panel + j * ATTENTION_PANEL);
        FOUR(r) {
            const float a = weights[r * WEIGHT_PITCH + j];
            if (vf_to_bits(a) != HIDDEN) {
                FOUR(s) {
                    x->chains.at[r][s] = vf_fma(a, b[s], x->chains.at[r][s]);
                }
                x->lengths[r]++;
                close_if_full(x, r);
            }
        }
    }
}

/* Adds the shared weights times the panel of `others` that starts at `left`, if it has one. `whole`
 * says that none of the first `own_rows` rows has a hidden pair. */
INLINE void add_panel(sums *x, LOCAL float *room, matrix others, int64_t left, int own_rows,
                      bool whole) {
    LOCAL float *panel = room + OWN * WEIGHT_PITCH;
    const int rows = left < others.columns ? others.rows : 0;
    int top = 0;
    ROLLED
    do {
        BARRIER();
        if (rows > 0) {
            stage(panel, ATTENTION_PANEL, DEPTH, ATTENTION_PANEL, others, top, left);
        }
        BARRIER();
        if (rows > 0 && OWN_ROW(0) < own_rows && left + PANEL_COLUMN(0) < others.columns) {
            LOCAL const float *weights = room + OWN_ROW(0) * WEIGHT_PITCH + top;
            int longest = 0;
            FOUR(r) {
                longest = vi_larger(longest, x->lengths[r]);
            }
            if (whole && longest + DEPTH <= BLOCK) {
                add_all(x, weights, panel + PANEL_COLUMN(0));
            } else {
                add_visible(x, weights, panel + PANEL_COLUMN(0));
            }
        }
    } while ((top += DEPTH) < rows);
}

/* The dot of own row THREAD's visible weights with ones, in progress. */
typedef struct row_sum {
    float total, chain;
    int length;
} row_sum;

INLINE void add_row(row_sum *x, LOCAL const float *room, int own_rows) {
    ROLLED
    for (int j = 0; j < (THREAD < own_rows ? OTHERS : 0); j += 4) {
        float weights[4];
        read_quad(weights, room + THREAD * WEIGHT_PITCH + j);
        FOUR(i) {
            const bool visible = vf_to_bits(weights[i]) != HIDDEN;
            x->chain += visible ? weights[i] : 0.0f;
            x->length += visible;
            if (x->length == BLOCK) {
                x->total += x->chain;
                x->chain = 0.0f;
                x->length = 0;
            }
        }
    }
}

#endif
