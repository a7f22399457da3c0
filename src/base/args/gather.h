/* The gather primitive: checking indices, and moving single elements by them. */
#ifndef SBI_BASE_ARGS_GATHER_H
#define SBI_BASE_ARGS_GATHER_H

#include "base/args/combining.h"
#include "base/backend.h"

typedef enum sbi_gather_op {
    /* Copies `index`, of any integer type, to `picked`, which is int64 in C order. It fails for the
     * first index that the range does not allow. The other operations, and the scatter primitive,
     * are given only such copies, which no caller can change, so they check nothing. */
    SBI_GATHER_CHECK,
    /* picked[p] = the element index[p] * step after table[p], with its bits. */
    SBI_GATHER_PICK,
    /* The other way: adds picked[p] to that element, or combines them as `how` says, in ascending
     * order along `axis`. Positions that differ along another axis never meet. The two have one
     * type, which is float32 or int64 unless the element is only set. */
    SBI_GATHER_ADD
} sbi_gather_op;

/* An index is 0 to limit - 1; if it `wraps`, it may also be that less `limit`. */
typedef struct sbi_index_range {
    const char *op, *name; /* for the message */
    int64_t limit;
    bool wraps;
} sbi_index_range;

/* The views have one shape. `table` has strides of 0 along the axes that the indices replace. */
struct sbi_gather_args {
    sbi_gather_op op;
    sbi_view picked, index, table;
    int64_t step;
    int axis;
    const sbi_index_range *range; /* for CHECK, which has no table */
    sbi_combining how;
};

#endif
