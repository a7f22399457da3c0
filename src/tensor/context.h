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

/* Where a thread's calls run, whatever their context says, while it has a device. */
typedef struct sbi_place {
    const sbi_device *device;
    void *stream;
} sbi_place;

/* Returns the place that it replaces. */
sbi_place sbi_place_set(sbi_place place);

/* A context for a device that may not have been attested yet. */
sb_status sbi_context_for(sb_context **out, const sbi_device *device);

/* Fails if the environment's settings are bad or the context is cancelled. */
sb_status sbi_call_begin(sbi_call *call, sb_context *context);

/* The call as it would be on another device. */
sbi_call sbi_call_on(const sbi_call *call, const sbi_device *device);
/* The same call, deaf to cancellation, for writes that must not stop half way. */
sbi_call sbi_call_to_the_end(const sbi_call *call);

/* Counts bytes against the memory limit. The context lives until they are refunded. */
sb_status sbi_context_charge(sb_context *context, uint64_t bytes);
void sbi_context_refund(sb_context *context, uint64_t bytes);

#endif
