/* Placing elements by checked indices, which are in the shape of the sources. */
#ifndef SBI_OPS_PUT_PLACE_H
#define SBI_OPS_PUT_PLACE_H

#include "base/args/combining.h"
#include "samebits/tensor.h"

/* Combines src, which is cast and broadcast, into `table`. Nothing is recorded. */
sb_status sbi_put_place(sb_context *context, sb_tensor *table, const sb_tensor *index,
                        const sb_tensor *src, int axis, sbi_combining how);

/* How many sources reach each element of a table like this one, as int64. */
sb_status sbi_count_sources(sb_context *context, sb_tensor **out, const sb_tensor *like,
                            const sb_tensor *index, int axis);

/* What a mean divides by, from those counts. */
sb_status sbi_count_terms(sb_context *context, sb_tensor **out, const sb_tensor *sources,
                          bool exclude_self);

#endif
