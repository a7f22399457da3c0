/* What draws and initialisers share. `op` starts the message. */
#ifndef SBI_OPS_RANDOM_H
#define SBI_OPS_RANDOM_H

#include "base/args/draw.h"

/* Fails unless the value is finite and small enough that no draw overflows. */
sb_status sbi_draw_check_scalar(const char *op, const char *name, double value);
/* The same, and it must not be negative. */
sb_status sbi_draw_check_size(const char *op, const char *name, double value);
sb_status sbi_draw_check_probability(const char *op, const char *name, double value);

/* Runs a draw that reads no tensor. It sets args' generator and out. */
sb_status sbi_draw(sb_context *context, sb_tensor **out, sb_generator *generator, int ndim,
                   const int64_t *shape, sbi_draw_args *args);

#endif
