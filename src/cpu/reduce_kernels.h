/* The kernels of reductions, running sums and sorting. */
#ifndef SBI_CPU_REDUCE_KERNELS_H
#define SBI_CPU_REDUCE_KERNELS_H

#include "cpu/kernels.h"

/* A kernel may write whole vectors to a buffer that is marked `padded`: this many more elements. */
#define SBI_REDUCE_PADDING 16
/* The most items that `rank` takes. */
#define SBI_RANK_ITEMS 128

typedef enum sbi_fold {
    SBI_FOLD_SUM,
    SBI_FOLD_MAX,
    SBI_FOLD_MIN
} sbi_fold;

/* `count` sequences of n floats, neither 0. For a kernel over rows, element j of sequence i is
 * data[i * stride + j]; for one over columns, it is data[j * stride + i]. */
typedef struct sbi_sequences {
    const float *data;
    int64_t stride, count, n;
} sbi_sequences;

typedef struct sbi_integer_sequences {
    const int64_t *data;
    int64_t stride, count, n;
    bool columns;
} sbi_integer_sequences;

/* Something to sort: an unsigned key in the high half, and its index in the low. */
typedef uint64_t sbi_item;

struct sbi_reduce_kernels {
    /* Fold each sequence, n <= SBI_SUM_CHUNK, into padded results whose NaNs are not canonical.
     * `lanes` has room for SBI_SUM_LANES padded rows of `count`. */
    void (*fold_rows)(float *results, sbi_fold fold, sbi_sequences x);
    void (*fold_columns)(float *results, sbi_fold fold, sbi_sequences x, float *lanes);
    /* For sums whose terms lie in several runs: adds a run of each row to its lanes, or n copies of
     * its first element if `repeated`. A row's lanes are stored twice over, so that the next run
     * can start at any: `turn` is the last run's length modulo 32, or -1 at first. The tree gives
     * the same sum however the lanes are turned, so fold_rows can finish them. */
    void (*add_runs)(float *lanes, sbi_sequences x, bool repeated, int turn);
    /* A sum wraps. Otherwise it gives the first greatest x ^ flip, and its place. */
    void (*fold_integers)(int64_t *results, int32_t *places, bool sum, int64_t flip,
                          sbi_integer_sequences x);
    /* The first place in each sequence that holds NaN or equals its extreme. Both are padded. */
    void (*find_in_rows)(int32_t *places, const float *extremes, sbi_sequences x);
    void (*find_in_columns)(int32_t *places, const float *extremes, sbi_sequences x);
    /* to[m, n] = (a - b)^2, padded and dense. a.column is 1, and b.column is 1 or 0. */
    void (*squares)(float *to, sbi_matrix a, sbi_matrix b, int64_t m, int64_t n);
    /* Divides padded results unless `divisor` is NULL, takes roots if asked, and makes NaNs
     * canonical. */
    void (*finish)(float *results, int64_t count, const float *divisor, bool root);

    /* Compensated running sums along each row of x[m, n]; `out` may be x. `cumsum_line` takes one
     * row, with any strides. For `cumsum_rows` both have column = 1 or both -1. For
     * `cumsum_columns` both have row = 1, and `state` has room for two padded rows of m. */
    void (*cumsum_line)(sbi_matrix out, sbi_matrix x, int64_t n);
    void (*cumsum_rows)(sbi_matrix out, sbi_matrix x, int64_t m, int64_t n);
    void (*cumsum_columns)(sbi_matrix out, sbi_matrix x, int64_t m, int64_t n, float *state);

    /* A float's key ascends in the order of the sort. This gives an item for each `group`
     * consecutive elements of x[n], with their least key and the group's number. */
    void (*least_keys)(sbi_item *items, const float *x, int64_t n, int64_t group, bool descending);
    /* Items for the elements of x[first, end) whose key is at most `bound`; returns how many. */
    int64_t (*collect)(sbi_item *items, const float *x, int64_t first, int64_t end, uint32_t bound,
                       bool descending);
    /* A stable sort by key. */
    void (*rank)(sbi_item *to, const sbi_item *from, int64_t n);
};

#endif
