/* The host's side of kernels/rows.h. */
#ifndef SBI_GPU_ROWS_H
#define SBI_GPU_ROWS_H

#include "gpu/job.h"
#include "gpu/kernels/rows_params.h"

#define SBI_ROWS_VIEWS 3

/* Seats threads on views of one shape, whose first `kept` axes count the rows, to suit the first
 * view's memory. One without memory takes the first's strides. False if a row's axes cannot be
 * joined into two. */
bool sbi_rows_plan(gpu_rows *rows, gpu_walk *walks, const sbi_view *views, int count, int kept);

/* Lets a group join the chunks of a row, if it has room for them all. */
void sbi_rows_join_chunks(gpu_rows *rows);

int64_t sbi_rows_groups(const gpu_rows *rows);

/* A result for each unit, from the start of `units`, as rows with the shape of `kept`. */
sbi_view sbi_rows_of_units(const gpu_rows *rows, const sbi_view *units, const sbi_view *kept);

#endif
