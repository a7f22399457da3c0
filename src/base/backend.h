/* A back end: the table of primitives from which every operation is composed. Its callers have
 * checked the arguments. Outputs are not empty and overlap neither the inputs nor themselves. */
#ifndef SBI_BASE_BACKEND_H
#define SBI_BASE_BACKEND_H

#include <stdatomic.h>

#include "base/integer.h"
#include "base/view.h"

/* The length of a dot product's chains; part of the contract. */
#define SBI_DOT_BLOCK 256

typedef struct sbi_backend sbi_backend;

typedef struct sbi_device {
    const char *name;
    const char *hardware;
    const sbi_backend *backend;
    bool is_host;     /* its memory handles are addresses in this process */
    bool is_software; /* it emulates a GPU, so it is no evidence about hardware */
    /* The address behind a memory handle, where different handles may overlap; else NULL. */
    uintptr_t (*address)(const void *memory);
} sbi_device;

/* A context's settings, as they were when a call began. */
typedef struct sbi_exec {
    const sbi_device *device;
    int isa; /* an index for sb_isa_name */
    int threads;
    void *stream;
    const atomic_bool *cancelled;
} sbi_exec;

/* The primitives of one form. base/args/NAME.h defines and describes sbi_NAME_args, which for most
 * also selects between the forward and the backward pass. */
/* clang-format off */
#define SBI_PRIMITIVES(X) \
    X(matmul) X(fixed_matmul) X(scan) X(center) X(map) X(reduce) X(cumsum) X(sort) X(softmax) \
    X(norm) X(attention) X(rotary) X(conv) X(pooling) X(gather) X(scatter) X(draw) X(update) \
    X(panels) X(packed)
/* clang-format on */

#define SBI_DECLARE_ARGS(name) typedef struct sbi_##name##_args sbi_##name##_args;
SBI_PRIMITIVES(SBI_DECLARE_ARGS)

struct sbi_backend {
    sb_status (*allocate)(const sbi_exec *exec, uint64_t bytes, void **memory);
    void (*free)(void *memory);
    /* Gives the system whatever freed memory is being kept for reuse. */
    sb_status (*trim)(const sbi_exec *exec);
    /* Waits for all that has been queued. NULL if nothing ever is. */
    sb_status (*synchronise)(const sbi_exec *exec);
    /* Elements [first, first + count) of the view, in C order, to host memory. */
    sb_status (*read)(const sbi_exec *exec, const sbi_view *from, int64_t first, int64_t count,
                      void *host);
    /* Fills a C-order view from host memory, or with zeros for NULL. */
    sb_status (*write)(const sbi_exec *exec, const sbi_view *to, const void *host);
    /* Between views of one shape: keeps the bits if the types agree, else casts. */
    sb_status (*copy)(const sbi_exec *exec, const sbi_view *to, const sbi_view *from);
    /* The least and greatest element of a non-empty view, rounded to float64; NaN if any is. */
    sb_status (*range)(const sbi_exec *exec, const sbi_view *from, double *least, double *greatest);

    /* float32(from) / 65536, for an int64 `from`. */
    sb_status (*fixed_decode)(const sbi_exec *exec, const sbi_view *to, const sbi_view *from);

#define SBI_ENTRY(name) sb_status (*(name))(const sbi_exec *exec, const sbi_##name##_args *args);
    SBI_PRIMITIVES(SBI_ENTRY)
#undef SBI_ENTRY

    /* Packing pads N to a multiple of this. */
    int64_t (*pack_width)(const sbi_exec *exec);
    /* Whether `packed` takes elementwise steps. */
    bool fuses;

    /* These two are NULL on the host. The first is c = a @ b, for C-order float32 matrices in host
     * memory, with the copies overlapping the work. The second is sb_matmul_fast's product. */
    sb_status (*host_matmul)(const sbi_exec *exec, const sbi_view *c, const sbi_view *a,
                             const sbi_view *b);
    sb_status (*fast_matmul)(const sbi_exec *exec, const sbi_matmul_args *args);
};

/* SB_ERROR_CANCELLED once the context is cancelled. Long primitives ask between blocks. */
sb_status sbi_exec_check(const sbi_exec *exec);

/* The threads that `work` keeps busy, if each needs `grain` of it to be worth waking. */
static inline int sbi_threads_for(const sbi_exec *exec, int64_t work, int64_t grain) {
    return (int)sbi_max(1, sbi_min(exec->threads, work / grain));
}

#endif
