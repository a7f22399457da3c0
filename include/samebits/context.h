/* Where and how calls run. No setting changes a bit of any result.
 *
 * NULL stands for the default context, which starts from SAMEBITS_THREADS, SAMEBITS_ISA and
 * SAMEBITS_DEVICE. If one of those can't be honoured, every call that takes a context fails and
 * says why. Any number of threads may use and change one context at once. */
#ifndef SAMEBITS_CONTEXT_H
#define SAMEBITS_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "status.h"

typedef struct sb_context sb_context;

/* A context with the default context's threads, instruction set and device. */
SB_API sb_status sb_context_create(sb_context **out);
/* Tensors made with the context stay valid. NULL is ignored. */
SB_API void sb_context_destroy(sb_context *context);

/* 1 to 1024, or 0 for the cores that affinity and the cgroup allow. */
SB_API sb_status sb_context_set_threads(sb_context *context, int threads);
/* One of the names that sb_isa_name lists. */
SB_API sb_status sb_context_set_isa(sb_context *context, const char *isa);
/* One of the names that sb_device_name lists; "cuda" is "cuda:0", and so on. The first use of a GPU
 * runs conformance cases on it, which can take minutes, and refuses it if a bit differs. */
SB_API sb_status sb_context_set_device(sb_context *context, const char *device);
/* The device's native queue on which calls are ordered. The CPU has none, so takes only NULL. */
SB_API sb_status sb_context_set_stream(sb_context *context, void *stream);
/* Caps the bytes of live tensors that calls on this context allocated. 0 means no cap. */
SB_API sb_status sb_context_set_memory_limit(sb_context *context, uint64_t bytes);
/* While set, running and new calls return SB_ERROR_CANCELLED; an output that the caller supplied
 * may then be partly written. */
SB_API sb_status sb_context_set_cancelled(sb_context *context, bool cancelled);
/* Whether operations on tensors that require gradients are recorded. On by default. */
SB_API sb_status sb_context_set_grad_enabled(sb_context *context, bool enabled);

/* Waits for all the work queued on the device. Reading a tensor waits by itself. */
SB_API sb_status sb_synchronize(sb_context *context);

/* The memory of released tensors is kept for reuse: at most 1 GiB, and never so much that the total
 * passes its peak by more than an eighth. This gives what the context's device keeps back. */
SB_API sb_status sb_empty_cache(sb_context *context);

typedef struct sb_context_info {
    size_t size; /* set to sizeof(sb_context_info) before the call */
    int threads;
    const char *isa;
    const char *device;
    const char *hardware; /* the device's model name */
    void *stream;
    uint64_t memory_limit;
    uint64_t memory_used;
    bool cancelled;
    bool grad_enabled;
} sb_context_info;

/* The strings last as long as the process. */
SB_API sb_status sb_context_get_info(sb_context *context, sb_context_info *info);

/* The instruction sets that this machine runs, slowest first; NULL past the last. */
SB_API const char *sb_isa_name(int index);
/* The devices that this build can open on this machine; NULL past the last. */
SB_API const char *sb_device_name(int index);

#endif
