/* NVRTC or hipRTC. */
#ifndef SBI_GPU_DRIVERS_COMPILER_H
#define SBI_GPU_DRIVERS_COMPILER_H

#include "gpu/driver.h"
#include "gpu/drivers/twins_api.h"

typedef struct sbi_compiler_api {
    SBI_COMPILER_API(SBI_TWIN_FIELD)
} sbi_compiler_api;

typedef struct sbi_compiler {
    sbi_compiler_api api;
    char version[SBI_FACT_SIZE];
    char flags[2 * SBI_FACT_SIZE]; /* the architecture and the contract's; the driver writes them */
} sbi_compiler;

/* `files` ends with NULL. */
sb_status sbi_compiler_open(sbi_compiler *compiler, const char *const *files, bool is_hip);

/* Machine code rather than PTX, which a driver older than the compiler would refuse. */
sb_status sbi_compiler_run(const sbi_compiler *compiler, const char *source, const char *flags,
                           sbi_bytes *binary);

#endif
