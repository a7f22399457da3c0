/* Copies between ordinary host memory and a device, through a ring of pinned buffers: the host fills
 * or empties one while the device works on the others. */
#ifndef SBI_GPU_STAGING_H
#define SBI_GPU_STAGING_H

#include "gpu/job.h"

/* Returns once `host` has been read; the copy may still be queued. */
sb_status sbi_staging_upload(sbi_job *job, void *queue, const sbi_buffer *to, uint64_t offset, const void *host, uint64_t bytes);
/* Returns once `host` has been written. */
sb_status sbi_staging_download(sbi_job *job, void *queue, void *host, const sbi_buffer *from, uint64_t offset, uint64_t bytes);

#endif
