/* Results that lie in memory in another order than C order. */
#ifndef SBI_OPS_STORAGE_ORDER_H
#define SBI_OPS_STORAGE_ORDER_H

#include "ops/frame.h"

/* Declares a float32 output with as many axes as `like`. If the frame allocates it, its last axis
 * is contiguous and the others are stored in the order of like's. */
sb_status sbi_frame_output_like(sbi_frame *frame, sb_tensor **slot, const int64_t *shape,
                                const sbi_view *like, const sbi_view **view);

/* Gives a new tensor, which nobody else has seen, the strides that put `across` last in memory. */
void sbi_lay_across(sb_tensor *fresh, int across);

#endif
