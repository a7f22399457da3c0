/* What index.c, index_graph.c and index_put.c share. */
#ifndef ORACLE_INDEX_H
#define ORACLE_INDEX_H

#include "oracle.h"

/* Whether every index is from `low` up to, and without, `limit`. */
bool oracle_indices_fit(const sb_tensor *index, int64_t first, int64_t count, int64_t low,
                        int64_t limit);

/* Frees the result's data, and is false. */
bool oracle_refuse(oracle_array *result);

oracle_op oracle_scatter, oracle_aggregate, oracle_segment_softmax, oracle_put_along_axis;
oracle_rule oracle_scatter_rule, oracle_aggregate_rule, oracle_segment_softmax_rule,
    oracle_put_along_axis_rule;

#endif
