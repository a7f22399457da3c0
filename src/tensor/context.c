#include "tensor/context.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/host.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/pool.h"
#include "cpu/cpu.h"
#include "tensor/opening.h"

static sb_context default_context = {.references = 1, .grad_enabled = true};
static sb_status environment_status;
static char environment_error[SBI_MESSAGE_SIZE];

static const char *_Atomic wanted_device; /* from the environment, until it has been opened */
static _Thread_local sbi_place thread_place;

/* Finds `name` in a list such as sb_isa_name's; the error shows the list. */
static sb_status find_name(const char *(*list)(int), const char *kind, const char *name,
                           int *index) {
    char known[256] = "";
    for (*index = 0; list(*index); ++*index) {
        if (strcmp(list(*index), name) == 0) {
            return SB_OK;
        }
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", list(*index));
    }
    return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                    "%s '%.64s' is not available; this machine and build have: %s", kind, name,
                    known);
}

static sb_status set_threads(sb_context *context, int threads) {
    if (threads < 0 || threads > SBI_MAX_THREADS) {
        return SBI_FAIL(SB_ERROR_VALUE, "threads is %d, but must be 1 to %d, or 0 for all cores",
                        threads, SBI_MAX_THREADS);
    }
    context->threads = threads ? threads : (int)sbi_min(sbi_host_cores(), SBI_MAX_THREADS);
    return SB_OK;
}

static sb_status parse_threads(sb_context *context, const char *text) {
    char *end;
    const long threads = strtol(text, &end, 10);
    if (*end != '\0' || threads < 1 || threads > SBI_MAX_THREADS) {
        return SBI_FAIL(SB_ERROR_VALUE, "'%.64s' is not a whole number from 1 to %d", text,
                        SBI_MAX_THREADS);
    }
    return set_threads(context, (int)threads);
}

static sb_status set_isa(sb_context *context, const char *isa) {
    int index;
    SBI_TRY(find_name(sb_isa_name, "instruction set", isa, &index));
    context->isa = index;
    return SB_OK;
}

static sb_status set_device(sb_context *context, const char *name) {
    const sbi_device *device;
    SBI_TRY(sbi_device_open(name, &device));
    if (atomic_exchange(&context->device, device) != device) {
        context->stream = NULL;
    }
    return SB_OK;
}

static void apply_variable(const char *name, sb_status (*set)(sb_context *, const char *)) {
    const char *value = getenv(name);
    const sb_status status = value && *value ? set(&default_context, value) : SB_OK;
    if (status != SB_OK) {
        environment_status = status;
        snprintf(environment_error, sizeof environment_error, "%s: %s", name, sb_last_error());
    }
}

static void read_environment(void) {
    set_threads(&default_context, 0);
    default_context.device = sbi_cpu_device();
    while (sb_isa_name(default_context.isa + 1)) {
        default_context.isa++;
    }
    apply_variable("SAMEBITS_THREADS", parse_threads);
    apply_variable("SAMEBITS_ISA", set_isa);
    static char device[72];
    const char *name = getenv("SAMEBITS_DEVICE");
    snprintf(device, sizeof device, "%s", name ? name : "");
    wanted_device = *device ? device : NULL;
}

static sb_status check_environment(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return environment_status == SB_OK ? SB_OK
                                       : SBI_FAIL(environment_status, "%s", environment_error);
}

/* Replaces NULL with the default context. Its device is opened apart from the other settings,
 * which the attestation needs. */
static sb_status resolve(sb_context **context) {
    if (*context) {
        return SB_OK;
    }
    *context = &default_context;
    SBI_TRY(check_environment());
    const char *name = wanted_device;
    const sb_status status = name ? set_device(&default_context, name) : SB_OK;
    if (status != SB_OK) {
        return SBI_FAIL(status, "SAMEBITS_DEVICE: %s", sb_last_error());
    }
    if (name) {
        wanted_device = NULL;
    }
    return SB_OK;
}

sb_status sbi_context_for(sb_context **out, const sbi_device *device) {
    SBI_TRY(check_environment());
    sb_context *context = sbi_alloc(sizeof *context);
    if (!context) {
        return SB_ERROR_MEMORY;
    }
    *context = (sb_context){.references = 1, .grad_enabled = true};
    context->threads = default_context.threads;
    context->isa = default_context.isa;
    context->device = device;
    *out = context;
    return SB_OK;
}

sb_status sb_context_create(sb_context **out) {
    SBI_REQUIRE(out);
    *out = NULL;
    sb_context *model = NULL;
    SBI_TRY(resolve(&model));
    return sbi_context_for(out, model->device);
}

sbi_place sbi_place_set(sbi_place place) {
    const sbi_place before = thread_place;
    thread_place = place;
    return before;
}

void sb_context_destroy(sb_context *context) {
    if (context && atomic_fetch_sub(&context->references, 1) == 1) {
        sbi_free(context);
    }
}

sb_status sb_context_set_threads(sb_context *context, int threads) {
    SBI_TRY(resolve(&context));
    return set_threads(context, threads);
}

sb_status sb_context_set_isa(sb_context *context, const char *isa) {
    SBI_REQUIRE(isa);
    SBI_TRY(resolve(&context));
    return set_isa(context, isa);
}

sb_status sb_context_set_device(sb_context *context, const char *device) {
    SBI_REQUIRE(device);
    SBI_TRY(resolve(&context));
    return set_device(context, device);
}

sb_status sb_context_set_stream(sb_context *context, void *stream) {
    SBI_TRY(resolve(&context));
    const sbi_device *device = context->device;
    if (stream && (device->is_host || !device->address)) {
        return SBI_FAIL(SB_ERROR_VALUE, "stream must be NULL: device '%s' has no streams",
                        device->name);
    }
    context->stream = stream;
    return SB_OK;
}

sb_status sb_context_set_memory_limit(sb_context *context, uint64_t bytes) {
    SBI_TRY(resolve(&context));
    context->memory_limit = bytes;
    return SB_OK;
}

sb_status sb_context_set_cancelled(sb_context *context, bool cancelled) {
    SBI_TRY(resolve(&context));
    context->cancelled = cancelled;
    return SB_OK;
}

sb_status sb_context_set_grad_enabled(sb_context *context, bool enabled) {
    SBI_TRY(resolve(&context));
    context->grad_enabled = enabled;
    return SB_OK;
}

sb_status sb_empty_cache(sb_context *context) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    return call.backend->trim(&call.exec);
}

sb_status sb_synchronize(sb_context *context) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    return call.backend->synchronise ? call.backend->synchronise(&call.exec) : SB_OK;
}

sb_status sb_context_get_info(sb_context *context, sb_context_info *info) {
    SBI_REQUIRE(info);
    SBI_TRY(resolve(&context));
    const sbi_device *device = context->device;
    const sb_context_info ours = {.threads = context->threads,
                                  .isa = sb_isa_name(context->isa),
                                  .device = device->name,
                                  .hardware = device->hardware,
                                  .stream = context->stream,
                                  .memory_limit = context->memory_limit,
                                  .memory_used = context->memory_used,
                                  .cancelled = context->cancelled,
                                  .grad_enabled = context->grad_enabled};
    return sbi_options_write(info, SBI_SIZE_THROUGH(sb_context_info, grad_enabled), &ours,
                             sizeof ours);
}

sb_status sbi_call_begin(sbi_call *call, sb_context *context) {
    SBI_TRY(resolve(&context));
    call->context = context;
    call->exec = (sbi_exec){.device = context->device,
                            .isa = context->isa,
                            .threads = context->threads,
                            .stream = context->stream,
                            .cancelled = &context->cancelled};
    if (thread_place.device) {
        call->exec.device = thread_place.device;
        call->exec.stream = thread_place.stream;
    }
    call->backend = call->exec.device->backend;
    return sbi_exec_check(&call->exec);
}

sbi_call sbi_call_on(const sbi_call *call, const sbi_device *device) {
    sbi_call other = *call;
    if (device != call->exec.device) {
        other.exec.device = device;
        other.exec.stream = NULL;
        other.backend = device->backend;
    }
    return other;
}

sbi_call sbi_call_to_the_end(const sbi_call *call) {
    static const atomic_bool never = false;
    sbi_call steady = *call;
    steady.exec.cancelled = &never;
    return steady;
}

sb_status sbi_context_charge(sb_context *context, uint64_t bytes) {
    const uint64_t limit = context->memory_limit;
    uint64_t used = context->memory_used;
    do {
        if (limit != 0 && (used > limit || bytes > limit - used)) {
            return SBI_FAIL(SB_ERROR_MEMORY,
                            "%" PRIu64
                            " more bytes would pass the context's memory limit of %" PRIu64
                            " (%" PRIu64 " are in use)",
                            bytes, limit, used);
        }
    } while (!atomic_compare_exchange_weak(&context->memory_used, &used, used + bytes));
    atomic_fetch_add(&context->references, 1);
    return SB_OK;
}

void sbi_context_refund(sb_context *context, uint64_t bytes) {
    atomic_fetch_sub(&context->memory_used, bytes);
    sb_context_destroy(context);
}
