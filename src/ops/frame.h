/* What every operation does around its primitives: check and convert inputs, find a safe place
 * for each result, and clean up. An operation is
 *
 *     sbi_frame frame;
 *     SBI_TRY(sbi_frame_begin(&frame, context));
 *     return sbi_frame_end(&frame, body(&frame, ...));
 *
 * where the body declares its inputs, then its record if it has a gradient, then its outputs, and
 * then saves what its rule will read. It may return at any point. */
#ifndef SBI_OPS_FRAME_H
#define SBI_OPS_FRAME_H

#include "tensor/tape.h"

#define SBI_MAX_INPUTS 12
#define SBI_MAX_OUTPUTS 4
#define SBI_MAX_TEMPORARIES 20

typedef struct sbi_frame {
    sbi_call call;
    int input_count, temporary_count, output_count;
    const sb_tensor *inputs[SBI_MAX_INPUTS];
    sb_tensor *temporaries[SBI_MAX_TEMPORARIES];
    sbi_node *node;   /* for the first output; NULL unless the call is being recorded */
    bool elementwise; /* set by a body whose output may be the very view that an input is */
    struct {
        sb_tensor **slot;
        sb_tensor *fresh; /* new, or standing in for a *slot that overlaps an input */
    } outputs[SBI_MAX_OUTPUTS];
} sbi_frame;

sb_status sbi_frame_begin(sbi_frame *frame, sb_context *context);

/* Fails for NULL, or a tensor on another device. Declaring an input does this too. */
sb_status sbi_frame_check(const sbi_frame *frame, const char *name, const sb_tensor *tensor);

/* Declares an input, in its own type. `name` is for messages. */
sb_status sbi_frame_input(sbi_frame *frame, const char *name, const sb_tensor *tensor,
                          const sbi_view **view);

/* Declares an input, rounded to float32 if it is of another type. */
sb_status sbi_frame_float_input(sbi_frame *frame, const char *name, const sb_tensor *tensor,
                                const sbi_view **view);

/* Starts a node if the record's inputs call for one. Only the first output has a gradient. */
sb_status sbi_frame_record(sbi_frame *frame, const sbi_record *record);

/* Whether the gradient of an input of the record will be wanted. */
bool sbi_frame_wants(const sbi_frame *frame, size_t input);

/* Saves a tensor as the rule's saved[slot]. Does nothing for NULL, or if there is no node. */
sb_status sbi_frame_save(sbi_frame *frame, int slot, const sb_tensor *tensor);
/* For a product of the record's first two inputs: saves each in its own slot if the other's
 * gradient will be wanted. */
sb_status sbi_frame_save_factors(sbi_frame *frame, const sb_tensor *a, const sb_tensor *b);

/* An uninitialised C-order tensor that lasts until the frame ends, or longer if it is saved. */
sb_status sbi_frame_temporary(sbi_frame *frame, sb_dtype dtype, int ndim, const int64_t *shape,
                              const sb_tensor **tensor);
/* Such a tensor without axes, holding zero. */
sb_status sbi_frame_zero(sbi_frame *frame, sb_dtype dtype, const sb_tensor **tensor);

/* Declares an output and gives the view to write it to. */
sb_status sbi_frame_output(sbi_frame *frame, sb_tensor **slot, sb_dtype dtype, int ndim,
                           const int64_t *shape, const sbi_view **view);

/* The tensor behind a declared output's view, for saving. */
const sb_tensor *sbi_frame_result(const sbi_frame *frame, int output);

/* The back end's copy, for views that may be empty. */
sb_status sbi_frame_copy(const sbi_frame *frame, const sbi_view *to, const sbi_view *from);

/* Delivers the outputs if `status` is SB_OK, releases all else, and returns the call's status. */
sb_status sbi_frame_end(sbi_frame *frame, sb_status status);

#endif
