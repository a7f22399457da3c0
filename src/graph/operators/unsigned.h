/* uint64, which the library's arithmetic refuses, by way of int64. */
#ifndef SBI_GRAPH_OPERATORS_UNSIGNED_H
#define SBI_GRAPH_OPERATORS_UNSIGNED_H

#include "graph/operators/work.h"

static inline bool sbi_is_uint64(sbi_ref x) {
    return x && x->view.dtype == SB_UINT64;
}

/* A uint64's bits as int64. Any other tensor, or NULL, is returned as it is. */
sbi_ref sbi_as_signed(sbi_work *w, sbi_ref x);

/* The same, with the top bit turned, so that the order is kept; and the way back, for a tensor that
 * came from one such as `like`. */
sbi_ref sbi_ordered(sbi_work *w, sbi_ref x);
sbi_ref sbi_unordered(sbi_work *w, sbi_ref x, sbi_ref like);

/* These take uint64 and give its bits as int64. */
sbi_ref sbi_unsigned_divide(sbi_work *w, sbi_ref a, sbi_ref b);
sbi_ref sbi_unsigned_remainder(sbi_work *w, sbi_ref a, sbi_ref b);
sbi_ref sbi_unsigned_right_shift(sbi_work *w, sbi_ref a, sbi_ref b);

#endif
