/* The back-end table that all GPUs share. */
#ifndef SBI_GPU_BACKEND_H
#define SBI_GPU_BACKEND_H

#include "base/backend.h"

extern const sbi_backend sbi_gpu_backend;

#endif
