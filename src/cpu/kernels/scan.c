/* Every kind of scan, in both layouts. */
#include "cpu/kernels/scan_tiles.h"
#include "cpu/kernels/scan_time_major.h"

/* The parts are compiled apart, so that each has all the registers. */
typedef struct parts {
    vu (*read)(const sbi_scan_block *b, prefetcher *p);
    void (*run)(const sbi_scan_block *b, prefetcher *p);
    vu (*time_major)(const sbi_scan_block *b, prefetcher *p);
} parts;

#define DEFINE_KIND(name)                                                                          \
    static vu read_##name(const sbi_scan_block *b, prefetcher *p) {                                \
        return read_block(b, SBI_SCAN_##name, p);                                                  \
    }                                                                                              \
    static void run_##name(const sbi_scan_block *b, prefetcher *p) {                               \
        run_tiles(b, SBI_SCAN_##name, p);                                                          \
    }                                                                                              \
    static vu time_major_##name(const sbi_scan_block *b, prefetcher *p) {                          \
        return run_time_major(b, SBI_SCAN_##name, p);                                              \
    }
SBI_SCAN_KINDS(DEFINE_KIND)

/* A NULL block ends a task: it lets other threads see the results that bypassed the cache. */
bool KERNEL(scan)(const sbi_scan_block *block) {
#define LIST_KIND(name) [SBI_SCAN_##name] = {read_##name, run_##name, time_major_##name},
    static const parts kinds[] = {SBI_SCAN_KINDS(LIST_KIND)};
    if (!block) {
        vf_stream_finish();
        return true;
    }
    const parts *kind = &kinds[block->kind];
    prefetcher p = start_prefetching(block);
    const vu bad = block->time_major ? kind->time_major(block, &p) : kind->read(block, &p);
    if (!block->time_major) {
        kind->run(block, &p);
    }
    return vm_bits(vi_equal((vi)bad, vi_splat(0))) == (1u << LANES) - 1;
}
