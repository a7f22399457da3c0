/* What this machine can do at best: its FMA peak and a plain pass over memory. */
#if defined(__AVX512DQ__)
#define SBI_SIMD "cpu/simd/avx512.h"
#elif defined(__AVX2__)
#define SBI_SIMD "cpu/simd/avx2.h"
#elif defined(__aarch64__)
#define SBI_SIMD "cpu/simd/neon.h"
#else
#define SBI_SIMD "cpu/simd/portable.h"
#endif

#include "base/integer.h"
#include "base/pool.h"
#include "cpu/simd/simd.h"

enum {
    CHAINS = LANES == 8 ? 12 : 16, /* enough to hide the latency, few enough for the registers */
    STEPS = 1 << 18,
    TASKS_PER_THREAD = 16
};

static sb_status spin(const void *argument, int64_t index) {
    const vf x = vf_splat(*(const float *)argument);
    vf chain[CHAINS];
    UNROLL
    for (int i = 0; i < CHAINS; i++) {
        chain[i] = vf_splat((float)(index + i));
    }
    for (int step = 0; step < STEPS; step++) {
        UNROLL
        for (int i = 0; i < CHAINS; i++) {
            chain[i] = vf_fma(x, x, chain[i]);
        }
    }
    UNROLL
    for (int i = 0; i < CHAINS; i++) {
        const volatile vf kept = chain[i];
        (void)kept;
    }
    return SB_OK;
}

/* Runs independent fmas in registers and returns how many floating-point operations that was. */
SB_API double yardstick_fma(int threads);
double yardstick_fma(int threads) {
    const float x = 0.001f;
    sbi_parallel_for(threads, threads * TASKS_PER_THREAD, spin, &x);
    return 2.0 * LANES * CHAINS * STEPS * TASKS_PER_THREAD * threads;
}

typedef struct pass {
    const float *const *inputs;
    const int *widths;
    float *const *outputs;
    int input_count, output_count;
    int64_t n, share;
} pass;

static sb_status stream(const void *argument, int64_t index) {
    const pass p = *(const pass *)argument;
    const int64_t end = sbi_min((index + 1) * p.share, p.n);
    for (int64_t i = index * p.share; i < end; i += 4 * LANES) {
        vq mixed[4] = {0};
        for (int x = 0; x < p.input_count; x++) {
            const float *from = p.inputs[x] + i * p.widths[x];
            for (int word = 0; word < p.widths[x]; word++) {
                UNROLL
                for (int v = 0; v < 4; v++) {
                    mixed[v] ^= (vq)vf_load(from + (4 * word + v) * LANES);
                }
            }
        }
        for (int x = 0; x < p.output_count; x++) {
            UNROLL
            for (int v = 0; v < 4; v++) {
                vf_store(p.outputs[x] + i + v * LANES, (vf)mixed[v]);
            }
        }
    }
    return SB_OK;
}

/* Reads n elements of each input, `widths` 4-byte words each, and writes n floats to each output.
 * n is a multiple of 64. */
SB_API void yardstick_stream(int threads, int64_t n, int input_count, const float *const *inputs,
                             const int *widths, int output_count, float *const *outputs);
void yardstick_stream(int threads, int64_t n, int input_count, const float *const *inputs,
                      const int *widths, int output_count, float *const *outputs) {
    const pass p = {inputs,
                    widths,
                    outputs,
                    input_count,
                    output_count,
                    n,
                    sbi_round_up(sbi_ceil_div(n, threads), 64)};
    sbi_parallel_for(threads, threads, stream, &p);
}

typedef struct reading {
    const float *data;
    int64_t run; /* the floats in one stream of one thread */
    int streams;
} reading;

static sb_status read_streams(const void *argument, int64_t index) {
    const reading r = *(const reading *)argument;
    const float *first = r.data + index * r.streams * r.run;
    vq mixed[4] = {0};
    for (int64_t i = 0; i < r.run; i += 4 * LANES) {
        for (int stream = 0; stream < r.streams; stream++) {
            UNROLL
            for (int v = 0; v < 4; v++) {
                mixed[v] ^= (vq)vf_load(first + stream * r.run + i + v * LANES);
            }
        }
    }
    const volatile vq kept = mixed[0] ^ mixed[1] ^ mixed[2] ^ mixed[3];
    (void)kept;
    return SB_OK;
}

/* Reads nearly all of n floats, each thread from `streams` places at once, and returns how many
 * bytes that was. */
SB_API double yardstick_read(int threads, int streams, const float *data, int64_t n);
double yardstick_read(int threads, int streams, const float *data, int64_t n) {
    const int64_t lines = n / threads / streams / 64;
    const reading r = {data, (lines - 1 + lines % 2) * 64, streams}; /* odd, to spread the sets */
    sbi_parallel_for(threads, threads, read_streams, &r);
    return (double)(r.run * streams * threads) * sizeof(float);
}
