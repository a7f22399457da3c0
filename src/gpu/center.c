/* Deviations from the mean of each set, scaled. */
#include "base/args/center.h"
#include "gpu/flags.h"
#include "gpu/kernels/center_params.h"
#include "gpu/primitives.h"

#define SAME_SCALING(name) _Static_assert((int)CENTER_##name == (int)SB_RL_##name, #name)
SAME_SCALING(SAMPLE_STD);
SAME_SCALING(POPULATION_STD);
SAME_SCALING(UNSCALED);
SAME_SCALING(LEAVE_ONE_OUT);

typedef struct plan {
    center_params p;
    sbi_view x, mask, out;
    sbi_view packed, starts, verdicts; /* without a mask, `packed` is x */
    sbi_view totals;
} plan;

static sb_status new_line(sbi_job *job, sbi_view *out, sb_dtype dtype, int64_t count) {
    return sbi_job_temporary(job, out, dtype, 1, &count);
}

static sb_status pack_visible(sbi_job *job, plan *s, const sbi_view *mask) {
    const int64_t total = s->p.sets * s->p.length;
    SBI_TRY(sbi_gpu_dense(job, &s->mask, mask, SB_FLOAT32));
    s->p.mask = s->mask.offset;
    s->p.span = sbi_round_up(sbi_ceil_div(total, CENTER_SPANS), CENTER_CHUNK);
    const int64_t spans = sbi_ceil_div(total, s->p.span);
    sbi_view counts;
    SBI_TRY(new_line(job, &counts, SB_INT64, spans));
    SBI_TRY(new_line(job, &s->verdicts, SB_UINT8, spans));
    SBI_TRY(new_line(job, &s->packed, SB_FLOAT32, total));
    SBI_TRY(new_line(job, &s->starts, SB_INT64, s->p.sets + 1));
    SBI_TRY(SBI_LAUNCH(job, "center_count", spans, CENTER_THREADS, &s->p, s->mask.memory,
                       counts.memory, s->verdicts.memory));
    return SBI_LAUNCH(job, "center_pack", spans, CENTER_THREADS, &s->p, s->x.memory, s->mask.memory,
                      counts.memory, s->packed.memory, s->starts.memory);
}

static int64_t groups_for(const center_params *p) {
    return sbi_ceil_div(p->sets * p->chunks, CENTER_TEAMS);
}

static sb_status run_passes(sbi_job *job, plan *s, int first, int last, void *sums) {
    s->p.first_pass = first;
    s->p.last_pass = last;
    return SBI_LAUNCH(job, "center_chunks", groups_for(&s->p), CENTER_THREADS, &s->p, s->x.memory,
                      s->mask.memory, s->packed.memory, s->starts.memory, s->totals.memory, sums,
                      s->out.memory);
}

static sb_status find_totals(sbi_job *job, plan *s, int pass) {
    sbi_view sums;
    SBI_TRY(new_line(job, &sums, SB_FLOAT32, s->p.sets * s->p.chunks));
    SBI_TRY(run_passes(job, s, pass, pass, sums.memory));
    for (center_params p = s->p; p.chunks > 1;) {
        void *below = sums.memory;
        p.length = p.chunks;
        p.chunks = sbi_ceil_div(p.length, CENTER_CHUNK);
        p.sums = p.chunks > 1 ? 0 : pass * p.sets;
        sums = s->totals;
        SBI_TRY(p.chunks > 1 ? new_line(job, &sums, SB_FLOAT32, p.sets * p.chunks) : SB_OK);
        SBI_TRY(SBI_LAUNCH(job, "center_level", groups_for(&p), CENTER_THREADS, &p, below,
                           sums.memory));
    }
    return SB_OK;
}

static sb_status center(sbi_job *job, plan *s) {
    if (s->p.chunks == 1) {
        return run_passes(job, s, CENTER_ESTIMATE, CENTER_WRITE, NULL);
    }
    SBI_TRY(new_line(job, &s->totals, SB_FLOAT32, CENTER_WRITE * s->p.sets));
    for (int pass = CENTER_ESTIMATE; pass < CENTER_WRITE; pass++) {
        SBI_TRY(find_totals(job, s, pass));
    }
    return run_passes(job, s, CENTER_WRITE, CENTER_WRITE, NULL);
}

sb_status sbi_gpu_center(sbi_job *job, const sbi_center_args *args) {
    plan s = {.p = {.sets = sbi_view_count(&args->x) / args->length,
                    .length = args->length,
                    .chunks = sbi_ceil_div(args->length, CENTER_CHUNK),
                    .masked = args->masked,
                    .scaling = (int32_t)args->scaling,
                    .eps = (float)args->eps},
              .out = args->out};
    SBI_TRY(sbi_gpu_dense(job, &s.x, &args->x, SB_FLOAT32));
    const bool in_place = sbi_view_is_c_order(&args->out);
    SBI_TRY(in_place ? SB_OK : sbi_job_temporary(job, &s.out, SB_FLOAT32, s.x.ndim, s.x.shape));
    s.p.x = s.x.offset;
    s.p.out = s.out.offset;
    s.packed = s.x;
    SBI_TRY(args->masked ? pack_visible(job, &s, &args->mask) : SB_OK);
    SBI_TRY(center(job, &s));
    SBI_TRY(in_place ? SB_OK : sbi_gpu_copy(job, &args->out, &s.out));
    if (!args->masked) {
        return SB_OK;
    }
    const char *const names[SBI_ROLES] = {[SBI_ROLE_MASK] = "mask"};
    const sbi_view views[SBI_ROLES] = {[SBI_ROLE_MASK] = args->mask};
    return sbi_gpu_check_flags(job, &s.verdicts, names, views, 0);
}
