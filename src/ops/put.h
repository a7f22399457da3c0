/* The parts of sb_put_along_axis: put_place.c moves the elements, for put_gradient.c and put.c. */
#ifndef SBI_OPS_PUT_H
#define SBI_OPS_PUT_H

#include "base/args/combining.h"
#include "ops/rule.h"
#include "samebits/index.h"

/* The rule's state. */
typedef struct sbi_putting {
    int axis;
    sb_put_options options;
} sbi_putting;

/* The rule's saved tensors. The index is checked, and broadcast to the shape of the sources. */
enum {
    SBI_PUT_INDEX,
    SBI_PUT_X,
    SBI_PUT_SRC,
    SBI_PUT_RESULT
};

sbi_rule sbi_put_rule;

/* Combines src, which is cast and broadcast, into `table`, by such an index. Nothing is recorded.
 */
sb_status sbi_put_place(sb_context *context, sb_tensor *table, const sb_tensor *index,
                        const sb_tensor *src, int axis, sbi_combining how);

/* How many sources reach each element of a table like this one, as int64. */
sb_status sbi_count_sources(sb_context *context, sb_tensor **out, const sb_tensor *like,
                            const sb_tensor *index, int axis);

/* What a mean divides by, from those counts. */
sb_status sbi_count_terms(sb_context *context, sb_tensor **out, const sb_tensor *sources,
                          bool exclude_self);

#endif
