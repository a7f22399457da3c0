/* What gathering and scattering share. */
#ifndef SBI_GRAPH_OPERATORS_INDICES_H
#define SBI_GRAPH_OPERATORS_INDICES_H

#include "graph/operators/work.h"

/* Each tuple along the last axis of `tuples` names a place in x's axes from `first` on. This gives
 * its number in C order among them, and fails if any part is out of range. */
sbi_ref sbi_flat_indices(sbi_work *w, const sbi_view *x, int first, sbi_ref tuples);

#endif
