/* The kernels of attention and rotary embedding.
 *
 * Attention works on tiles of 64 lanes by 64 steps. Lanes are queries and steps are keys, or the
 * other way round. Every sum runs along the steps, so a lane holds its chain and no kernel reduces
 * across a vector. Matrices with a column for each lane are in panels: [panel][row][lane]. */
#ifndef SBI_CPU_ATTENTION_KERNELS_H
#define SBI_CPU_ATTENTION_KERNELS_H

#include "cpu/kernels.h"
#include "cpu/rotary_kernels.h"

enum {
    SBI_SIDE = 64,
    SBI_TILE = SBI_SIDE * SBI_SIDE,
    SBI_MOST_PANELS = SBI_SIDE / 8
};

/* Which steps each lane of a tile sees, a bit for each. */
typedef struct sbi_sight {
    uint32_t halves[2][SBI_SIDE];
    uint64_t any[SBI_MOST_PANELS], all[SBI_MOST_PANELS]; /* over the lanes of each panel */
} sbi_sight;

/* Each lane's dot products of its weights with `width` columns, over the steps that it sees. */
typedef struct sbi_dots {
    float *chains, *totals; /* in panels of `width` rows */
    int64_t width;
    int32_t counts[SBI_SIDE];                                      /* of the terms in a chain */
    bool has_chains[SBI_MOST_PANELS], has_totals[SBI_MOST_PANELS]; /* if not, they are +0 */
} sbi_dots;

/* Rows that will be wanted soon. The products prefetch a few of each matrix at a time. */
typedef struct sbi_upcoming_rows {
    const float *data;
    int64_t stride, count, width, done;
} sbi_upcoming_rows;

typedef struct sbi_upcoming {
    int count;
    sbi_upcoming_rows each[3];
} sbi_upcoming;

/* How dots reach memory: rows of `to` are lanes, and its columns are the dots' first. */
typedef struct sbi_delivery {
    sbi_matrix to;
    int64_t lanes, columns;
    enum {
        SBI_DELIVER_QUOTIENT, /* dot / the last dot, or +0 where that is 0 */
        SBI_DELIVER_SCALED,   /* +0 + dot * scale */
        SBI_DELIVER_ADDED     /* to + dot * scale */
    } form;
    float scale;
    float *last; /* NULL, or where each lane's last dot goes as it is */
} sbi_delivery;

/* score = dot * scale + bias, where the bias is NULL or lies as the dots do. */
typedef struct sbi_scoring {
    float scale;
    const float *bias;
} sbi_scoring;

/* For each step's query: its greatest score, 1 / the sum of its weights, and dot(grad, result). */
typedef struct sbi_query_terms {
    const float *top, *inverse, *center;
} sbi_query_terms;

struct sbi_attention_kernels {
    void (*summarize)(sbi_sight *sight, const uint64_t seen[SBI_SIDE]);
    /* Bit i is set if bias[i], of n <= 64, leaves its key visible. */
    uint64_t (*visible)(const float *bias, int64_t n);
    /* Copies n rows of `width` to rows that are `pitch` apart, with a 1 after each. */
    void (*stage)(float *to, int64_t pitch, sbi_matrix from, int64_t n, int64_t width);

    /* tile[step][lane] = dot(steps[step], lanes[:, lane]), but for a zero's sign. Like the others,
     * it covers a panel from the first step that any lane sees to the last. */
    void (*multiply)(float *tile, const sbi_sight *sight, sbi_matrix steps, const float *lanes,
                     int64_t depth, sbi_upcoming *upcoming);
    /* Adds the terms weights[step][lane] * rows[step]; the weights of unseen steps must be +0. */
    void (*accumulate)(sbi_dots *dots, const sbi_sight *sight, const float *weights,
                       const float *rows, int64_t pitch, sbi_upcoming *upcoming);
    /* Uses the dots up. */
    void (*deliver)(const sbi_dots *dots, const sbi_delivery *delivery);

    /* Turns dots into scores, or -inf where unseen, and raises each lane's `top` to its greatest
     * that is not NaN. */
    void (*score)(float *tile, const sbi_sight *sight, sbi_scoring scoring, float *top);
    /* Turns scores into exp(score - top). */
    void (*weigh)(float *tile, const sbi_sight *sight, const float *top);
    /* With keys for lanes: turns `p` from dots of q and k into probabilities, and `slopes` from
     * dots of the gradient and v into the scores' gradients. Both are +0 where unseen. */
    void (*differentiate)(float *p, float *slopes, const sbi_sight *sight, sbi_scoring scoring,
                          sbi_query_terms terms);
    /* Exchanges lanes and steps. `sight` is that of `to`, which gets +0 where unseen. */
    void (*turn)(float *to, const float *from, const sbi_sight *sight);
    /* to[lane] = dot(a[:, lane], b[:, lane]), for all 64. */
    void (*lane_dots)(float *to, const float *a, const float *b, int64_t depth);

    /* For a few rows and at most a block of keys. The first is `stream_columns` but for a zero's
     * sign, and is fastest where a's rows are a block apart, which they must be for the second.
     * That gives one chain of a @ b, into rows of whole vectors, and each row's sum as a chain. */
    void (*row_dots)(const sbi_product *product);
    void (*row_products)(const sbi_product *product, float *sums);
    /* `score` and `weigh` for n keys of one row, which has room for a block. */
    float (*score_row)(float *row, int64_t n, sbi_scoring scoring);
    void (*weigh_row)(float *row, int64_t n, float top);

    const sbi_rotary_kernels *rotary;
};

#endif
