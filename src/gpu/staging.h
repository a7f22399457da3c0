/* Copies between ordinary host memory and a device, through a ring of pinned buffers for each
 * direction: the host's threads fill or empty one while the device works on the others. */
#ifndef SBI_GPU_STAGING_H
#define SBI_GPU_STAGING_H

#include "gpu/job.h"

/* Returns once `host` has been read; the copy may still be queued. */
sb_status sbi_staging_upload(sbi_job *job, void *queue, const sbi_buffer *to, uint64_t offset,
                             const void *host, uint64_t bytes);
/* Returns once `host` has been written. */
sb_status sbi_staging_download(sbi_job *job, void *queue, void *host, const sbi_buffer *from,
                               uint64_t offset, uint64_t bytes);

/* A download in two steps, between which there may be uploads but no other download. The first
 * queues as much as the ring holds. */
typedef struct sbi_download {
    void *queue, *host;
    const sbi_buffer *from;
    uint64_t offset, bytes;
} sbi_download;

sb_status sbi_download_start(sbi_job *job, const sbi_download *download);
sb_status sbi_download_finish(sbi_job *job, const sbi_download *download);

/* The device's queues and events for copies that overlap its kernels. */
#define SBI_PIPELINE_DEPTH 3

typedef struct sbi_pipeline {
    void *up, *down;
    void *ready, *computed[SBI_PIPELINE_DEPTH];
} sbi_pipeline;

sb_status sbi_staging_pipeline(sbi_job *job, sbi_pipeline **out);

#endif
