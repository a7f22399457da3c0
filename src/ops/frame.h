/* What every operation does around its primitives: check and convert inputs, find a safe place
 * for each result, and clean up. An operation is
 *
 *     sbi_frame frame;
 *     SBI_TRY(sbi_frame_begin(&frame, context));
 *     return sbi_frame_end(&frame, body(&frame, ...));
 *
 * where the body declares its inputs, then its outputs, and may return at any point. */
#ifndef SBI_OPS_FRAME_H
#define SBI_OPS_FRAME_H

#include "tensor/tensor.h"

#define SBI_MAX_INPUTS 12
#define SBI_MAX_OUTPUTS 2

typedef struct sbi_frame {
    sbi_call call;
    int input_count, temporary_count, output_count;
    const sb_tensor *inputs[SBI_MAX_INPUTS];
    sb_tensor *temporaries[SBI_MAX_INPUTS];
    struct {
        sb_tensor **slot;
        sb_tensor *fresh; /* new, or standing in for a *slot that overlaps an input */
    } outputs[SBI_MAX_OUTPUTS];
} sbi_frame;

sb_status sbi_frame_begin(sbi_frame *frame, sb_context *context);

/* Declares an input, in its own type. `name` is for messages. */
sb_status sbi_frame_input(sbi_frame *frame, const char *name, const sb_tensor *tensor,
                          const sbi_view **view);

/* Declares an input, rounded to float32 if it is of another type. */
sb_status sbi_frame_float_input(sbi_frame *frame, const char *name, const sb_tensor *tensor,
                                const sbi_view **view);

/* Declares an output and gives the view to write it to. */
sb_status sbi_frame_output(sbi_frame *frame, sb_tensor **slot, sb_dtype dtype, int ndim,
                           const int64_t *shape, const sbi_view **view);

/* Delivers the outputs if `status` is SB_OK, releases all else, and returns the call's status. */
sb_status sbi_frame_end(sbi_frame *frame, sb_status status);

#endif
