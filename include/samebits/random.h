/* Random numbers from Philox4x32-10. An element depends on the generator and on its position in C
 * order, so threads, devices and strides don't matter. The formulas are in docs/numerics.md. */
#ifndef SAMEBITS_RANDOM_H
#define SAMEBITS_RANDOM_H

#include "tensor.h"

/* Start from {seed, 0}. A draw that succeeds uses `stream` and then adds one to it, so a copy of
 * the struct replays what follows. Threads that share a generator must take turns. */
typedef struct sb_generator {
    uint64_t seed, stream;
} sb_generator;

/* float32 in [low, high). */
SB_API sb_status sb_random_uniform(sb_context *context, sb_tensor **out, sb_generator *generator,
                                   int ndim, const int64_t *shape, double low, double high);
/* float32. */
SB_API sb_status sb_random_normal(sb_context *context, sb_tensor **out, sb_generator *generator,
                                  int ndim, const int64_t *shape, double mean, double std);
/* int64 from low to high - 1. */
SB_API sb_status sb_random_integers(sb_context *context, sb_tensor **out, sb_generator *generator,
                                    int ndim, const int64_t *shape, int64_t low, int64_t high);
/* The int64 numbers from 0 to n - 1, shuffled. */
SB_API sb_status sb_random_permutation(sb_context *context, sb_tensor **out,
                                       sb_generator *generator, int64_t n);
/* For logits (..., classes), an int64 class (...) with the probabilities softmax(logits). A logit
 * of -inf rules its class out. It is an error if a row's maximum is not finite. */
SB_API sb_status sb_random_categorical(sb_context *context, sb_tensor **out,
                                       sb_generator *generator, const sb_tensor *logits);

/* Each element is +0 with probability p, and otherwise x / (1 - p). The gradient draws the same
 * numbers again, so nothing is saved for it. */
SB_API sb_status sb_dropout(sb_context *context, sb_tensor **out, sb_generator *generator,
                            const sb_tensor *x, double p);

/* Initialisers fill a tensor in place, even one that requires gradients. All but the first need
 * float32. */
SB_API sb_status sb_init_constant(sb_context *context, sb_tensor *tensor, double value);
SB_API sb_status sb_init_uniform(sb_context *context, sb_tensor *tensor, sb_generator *generator,
                                 double low, double high);
SB_API sb_status sb_init_normal(sb_context *context, sb_tensor *tensor, sb_generator *generator,
                                double mean, double std);

/* The rest take a weight (out, in, kernel...), whose fans are in and out times the kernel's size.
 * The numbers never change. */
typedef enum sb_fan {
    SB_FAN_IN,
    SB_FAN_OUT
} sb_fan;

/* The standard deviation is gain * sqrt(2 / (fan in + fan out)). */
SB_API sb_status sb_init_xavier_uniform(sb_context *context, sb_tensor *tensor,
                                        sb_generator *generator, double gain);
SB_API sb_status sb_init_xavier_normal(sb_context *context, sb_tensor *tensor,
                                       sb_generator *generator, double gain);
/* The standard deviation is gain / sqrt(fan). The gain for ReLU is sqrt(2). */
SB_API sb_status sb_init_kaiming_uniform(sb_context *context, sb_tensor *tensor,
                                         sb_generator *generator, double gain, sb_fan fan);
SB_API sb_status sb_init_kaiming_normal(sb_context *context, sb_tensor *tensor,
                                        sb_generator *generator, double gain, sb_fan fan);
/* gain times a matrix (out, fan in) whose rows, or else whose columns, are orthonormal. */
SB_API sb_status sb_init_orthogonal(sb_context *context, sb_tensor *tensor, sb_generator *generator,
                                    double gain);

#endif
