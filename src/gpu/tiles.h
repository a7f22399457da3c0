/* Tile sizes by architecture. They change speed, never bits. Kernels see each as a macro. */
#ifndef SBI_GPU_TILES_H
#define SBI_GPU_TILES_H

#include "gpu/driver.h"

/* A group of 256 threads computes GEMM_ROWS by GEMM_COLUMNS outputs, GEMM_DEPTH steps of k at a
 * time, and each thread GEMM_THREAD_ROWS by GEMM_THREAD_COLUMNS of them. Attention takes
 * ATTENTION_QUERIES queries a group. A scan takes SCAN_STEPS steps between barriers. */
#define SBI_TILE_SIZES(X)                                                                          \
    X(GEMM_ROWS)                                                                                   \
    X(GEMM_COLUMNS)                                                                                \
    X(GEMM_DEPTH) X(GEMM_THREAD_ROWS) X(GEMM_THREAD_COLUMNS) X(ATTENTION_QUERIES) X(SCAN_STEPS)

typedef struct sbi_tiles {
    const char *name;
#define SBI_TILE_FIELD(name) int name;
    SBI_TILE_SIZES(SBI_TILE_FIELD)
#undef SBI_TILE_FIELD
} sbi_tiles;

/* The candidates; NULL past the last. */
const sbi_tiles *sbi_tiles_at(int index);

/* The architecture's own, or the candidate that SAMEBITS_TILES names. */
sb_status sbi_tiles_choose(const sbi_gpu_facts *facts, const sbi_tiles **tiles);

#endif
