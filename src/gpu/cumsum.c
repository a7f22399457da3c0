/* The cumsum primitive. An x of another type is first cast into out, and summed there in place. */
#include "base/args/cumsum.h"

#include "gpu/kernels/cumsum_params.h"
#include "gpu/primitives.h"

enum {
    RUN_BITS = 5,    /* 32 sequences: a full load across them, and a full warp of chains */
    SECTOR_BITS = 3, /* 32 bytes: the least that memory delivers */
    ENOUGH_GROUPS = 256
};

/* More sequences a group, for as long as they leave enough groups or else a tile would be half
 * empty. */
static int choose_sequence_bits(const cumsum_params *p) {
    int bits = 0;
    for (; bits < CUMSUM_THREAD_BITS && 1 << bits < p->shape.count; bits++) {
        const bool half_empty = p->n <= 1 << (CUMSUM_TILE_BITS - bits - 1);
        const bool plenty = bits < RUN_BITS && p->shape.count >> (bits + 1) >= ENOUGH_GROUPS;
        if (!half_empty && !plenty && !(p->across && bits < SECTOR_BITS)) {
            break;
        }
    }
    return bits;
}

sb_status sbi_gpu_cumsum(sbi_job *job, const sbi_cumsum_args *args) {
    const sbi_view *out = &args->out, *x = &args->x;
    if (x->dtype != out->dtype) {
        SBI_TRY(sbi_gpu_copy(job, out, x));
        x = out;
    }
    const int last = out->ndim - 1;
    cumsum_params p = {out->shape[last], x->strides[last], out->strides[last]};
    gpu_strides strides[2];
    sbi_gpu_layout(&p.shape, strides, (const sbi_view *const[]){x, out}, 2, 0, last);
    p.x = strides[0];
    p.out = strides[1];
    if (args->product) {
        return SBI_LAUNCH(job, "cumprod", sbi_ceil_div(p.shape.count, CUMSUM_THREADS),
                          CUMSUM_THREADS, &p, out->memory, x->memory);
    }
    p.across = sbi_abs(p.out_step) > 1;
    p.sequence_bits = choose_sequence_bits(&p);
    return SBI_LAUNCH(job, out->dtype == SB_FLOAT32 ? "cumsum_floats" : "cumsum_integers",
                      sbi_ceil_div(p.shape.count, 1 << p.sequence_bits), CUMSUM_THREADS, &p,
                      out->memory, x->memory);
}
