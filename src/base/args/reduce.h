/* The reduce primitive: one value from each row. */
#ifndef SBI_BASE_ARGS_REDUCE_H
#define SBI_BASE_ARGS_REDUCE_H

#include "base/backend.h"

typedef enum sbi_reduce_op {
    SBI_REDUCE_SUM,
    SBI_REDUCE_MEAN
} sbi_reduce_op;

/* x has out's axes and then those of a row, which is taken in C order. */
struct sbi_reduce_args {
    sbi_reduce_op op;
    sbi_view x, out;
};

#endif
