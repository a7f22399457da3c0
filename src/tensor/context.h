/* The inside of a context. */
#ifndef SBI_TENSOR_CONTEXT_H
#define SBI_TENSOR_CONTEXT_H

#include "base/backend.h"

struct sb_context {
    atomic_long references; /* its creator's, and one for each storage charged to it */
    atomic_int threads;
    atomic_int isa;
    _Atomic(const sbi_device *) device;
    _Atomic(void *) stream;
    _Atomic uint64_t memory_limit;
    _Atomic uint64_t memory_used;
    atomic_bool cancelled;
    atomic_bool grad_enabled;
};

/* One call of an operation: its context, never NULL, and the settings that it runs with. */
typedef struct sbi_call {
    sb_context *context;
    const sbi_backend *backend;
    sbi_exec exec;
} sbi_call;

/* Fails if the environment's settings are bad or the context is cancelled. */
sb_status sbi_call_begin(sbi_call *call, sb_context *context);

/* Counts bytes against the memory limit. The context lives until they are refunded. */
sb_status sbi_context_charge(sb_context *context, uint64_t bytes);
void sbi_context_refund(sb_context *context, uint64_t bytes);

#endif
