/* b goes up whole. Then bands of a's rows go up on one queue, are multiplied on the call's stream,
 * and come down as bands of c on a third. A row's bits don't depend on the rows beside it. */
#include "gpu/host_matmul.h"

#include "base/args/matmul.h"
#include "gpu/primitives.h"
#include "gpu/staging.h"

enum {
    DEPTH = SBI_PIPELINE_DEPTH,
    FEWEST_BANDS = 4,
    BAND_UNIT = 128,       /* rows; whole tiles */
    BAND_OUTPUTS = 2 << 20 /* enough tiles to fill a large device */
};

/* Each band in flight has buffers of its own, since OpenCL lets no two queues write to one at once.
 */
typedef struct plan {
    sbi_job *job;
    sbi_pipeline *pipeline;
    const sbi_view *a, *c; /* the host's */
    int64_t height;        /* of a band */
    sbi_view b, a_bands[DEPTH], c_bands[DEPTH];
} plan;

static uint64_t bytes_of(const sbi_view *x) {
    return (uint64_t)sbi_view_count(x) * sizeof(float);
}

static float *band_in(const plan *p, const sbi_view *host, int64_t band) {
    return (float *)sbi_view_address(host) + band * p->height * host->shape[1];
}

/* The band's buffer, cut to its rows. */
static sbi_view band_of(const plan *p, const sbi_view *buffers, int64_t band) {
    sbi_view view = buffers[band % DEPTH];
    view.shape[0] = sbi_min(p->height, p->a->shape[0] - band * p->height);
    return view;
}

/* What `later` is given from now on waits for what `earlier` has been given. */
static sb_status order(const plan *p, void *earlier, void *later) {
    const sbi_gpu *gpu = p->job->gpu;
    SBI_TRY(gpu->driver->mark(gpu->handle, earlier, &p->pipeline->ready));
    return gpu->driver->follow(gpu->handle, later, p->pipeline->ready);
}

static sb_status send_band(const plan *p, int64_t band) {
    if (band * p->height >= p->a->shape[0]) {
        return SB_OK;
    }
    const sbi_gpu *gpu = p->job->gpu;
    void *stream = p->job->exec->stream;
    const sbi_matmul_args args = {.a = band_of(p, p->a_bands, band),
                                  .b = p->b,
                                  .c = band_of(p, p->c_bands, band),
                                  .alpha = 1};
    SBI_TRY(sbi_staging_upload(p->job, p->pipeline->up, args.a.memory, 0, band_in(p, p->a, band),
                               bytes_of(&args.a)));
    SBI_TRY(order(p, p->pipeline->up, stream));
    SBI_TRY(sbi_gpu_matmul(p->job, &args));
    return gpu->driver->mark(gpu->handle, stream, &p->pipeline->computed[band % DEPTH]);
}

/* While it comes down, another goes up, into the buffers of the band that was received last. */
static sb_status receive_band(const plan *p, int64_t band) {
    const sbi_gpu *gpu = p->job->gpu;
    const sbi_view c = band_of(p, p->c_bands, band);
    const sbi_download download = {p->pipeline->down, band_in(p, p->c, band), c.memory, 0,
                                   bytes_of(&c)};
    SBI_TRY(gpu->driver->follow(gpu->handle, download.queue, p->pipeline->computed[band % DEPTH]));
    SBI_TRY(sbi_download_start(p->job, &download));
    SBI_TRY(send_band(p, band + DEPTH - 1));
    return sbi_download_finish(p->job, &download);
}

static sb_status run(sbi_job *job, const sbi_view *c, const sbi_view *a, const sbi_view *b) {
    const int64_t m = a->shape[0], k = a->shape[1], n = b->shape[1];
    const int64_t rows = sbi_min(sbi_ceil_div(m, FEWEST_BANDS), sbi_ceil_div(BAND_OUTPUTS, n));
    plan p = {.job = job, .a = a, .c = c, .height = sbi_round_up(rows, BAND_UNIT)};
    SBI_TRY(sbi_staging_pipeline(job, &p.pipeline));
    SBI_TRY(sbi_job_temporary(job, &p.b, SB_FLOAT32, 2, b->shape));
    for (int i = 0; i < DEPTH; i++) {
        SBI_TRY(
            sbi_job_temporary(job, &p.a_bands[i], SB_FLOAT32, 2, (const int64_t[]){p.height, k}));
        SBI_TRY(
            sbi_job_temporary(job, &p.c_bands[i], SB_FLOAT32, 2, (const int64_t[]){p.height, n}));
    }
    SBI_TRY(order(&p, job->exec->stream, p.pipeline->up)); /* pooled memory may still be in use */
    SBI_TRY(
        sbi_staging_upload(job, p.pipeline->up, p.b.memory, 0, sbi_view_address(b), bytes_of(b)));
    for (int64_t band = 0; band < DEPTH - 1; band++) {
        SBI_TRY(send_band(&p, band));
    }
    for (int64_t band = 0; band * p.height < m; band++) {
        SBI_TRY(receive_band(&p, band));
    }
    return SB_OK;
}

sb_status sbi_gpu_host_matmul(const sbi_exec *exec, const sbi_view *c, const sbi_view *a,
                              const sbi_view *b) {
    sbi_job job;
    SBI_TRY(sbi_job_begin(&job, exec));
    sb_status status = run(&job, c, a, b);
    if (status != SB_OK) { /* the pool must not get buffers that the other queues still use */
        const sb_status drained = job.gpu->driver->synchronise(job.gpu->handle);
        status = drained == SB_OK ? status : drained;
    }
    return sbi_job_end(&job, status);
}
