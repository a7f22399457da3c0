/* Lines of any element type, read as float32 or float64. The compiler vectorises these loops. */
#include <math.h>

#include "cpu/kernels/table.h"
#include "math/bits.h"

/* Runs EACH(element type, its value given `x`) for the line's type. */
#define FOR_DTYPE(dtype, EACH)                                                                     \
    switch (dtype) {                                                                               \
    case SB_FLOAT32: EACH(float, x); break;                                                        \
    case SB_FLOAT64: EACH(double, x); break;                                                       \
    case SB_FLOAT16: EACH(uint16_t, sbi_float16_to_float(x)); break;                               \
    case SB_BFLOAT16: EACH(uint16_t, sbi_bfloat16_to_float(x)); break;                             \
    case SB_BOOL: EACH(uint8_t, x != 0); break;                                                    \
    case SB_INT8: EACH(int8_t, x); break;                                                          \
    case SB_INT16: EACH(int16_t, x); break;                                                        \
    case SB_INT32: EACH(int32_t, x); break;                                                        \
    case SB_INT64: EACH(int64_t, x); break;                                                        \
    case SB_UINT8: EACH(uint8_t, x); break;                                                        \
    case SB_UINT16: EACH(uint16_t, x); break;                                                      \
    case SB_UINT32: EACH(uint32_t, x); break;                                                      \
    case SB_UINT64: EACH(uint64_t, x); break;                                                      \
    }

#define FOR_LINE(type, statement)                                                                  \
    for (int64_t i = 0; i < from.n; i++) {                                                         \
        const type x = ((const type *)from.data)[i * stride];                                      \
        statement;                                                                                 \
    }

INLINE void to_float(float *restrict to, int64_t to_stride, sbi_line from, int64_t stride) {
#define EACH(type, value) FOR_LINE(type, to[i * to_stride] = sbi_canonical((float)(value)))
    FOR_DTYPE(from.dtype, EACH)
#undef EACH
}

/* Few processors convert a vector of int64, but most values fit 32 bits. False if these don't. */
static bool small_integers_to_float(float *restrict to, const int64_t *from, int64_t n) {
    uint64_t biased = 0;
    for (int64_t i = 0; i < n; i++) {
        biased |= (uint64_t)from[i] + 0x80000000;
        to[i] = (float)(int32_t)from[i];
    }
    return biased >> 32 == 0;
}

void KERNEL(to_float)(float *to, int64_t to_stride, sbi_line from) {
    if (to_stride == 1 && from.stride == 1) {
        if (from.dtype != SB_INT64 || !small_integers_to_float(to, from.data, from.n)) {
            to_float(to, 1, from, 1);
        }
    } else {
        to_float(to, to_stride, from, from.stride);
    }
}

void KERNEL(fill)(void *to, const void *element, int64_t n) {
    uint32_t bits;
    memcpy(&bits, element, sizeof bits);
    const vf x = vf_from_bits(vu_splat(bits));
    float *out = to;
    int64_t i = 0;
    for (; i + 2 * LINE <= n; i += 2 * LINE) {
        prefetch_l2(out, i + 32 * LINE);
        prefetch_l2(out, i + 33 * LINE);
        UNROLL
        for (int j = 0; j < 2 * LINE; j += LANES) {
            vf_store(out + i + j, x);
        }
    }
    for (; i < n; i++) {
        memcpy(out + i, &bits, sizeof bits);
    }
}

INLINE void to_double(double *restrict to, sbi_line from, int64_t stride) {
#define EACH(type, value) FOR_LINE(type, to[i] = (double)(value))
    FOR_DTYPE(from.dtype, EACH)
#undef EACH
}

void KERNEL(to_double)(double *to, sbi_line from) {
    if (from.stride == 1) {
        to_double(to, from, 1);
    } else {
        to_double(to, from, from.stride);
    }
}

/* float64s as integers that sort the same way, with NaNs at the two ends; its own inverse. */
INLINE int64_t ordered(int64_t bits) {
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

typedef union word {
    double real;
    int64_t bits;
} word;

void KERNEL(range)(sbi_line from, double *least, double *greatest) {
    enum {
        PIECE = 512
    };
    int64_t low = ordered((word){*least}.bits), high = ordered((word){*greatest}.bits);
    const int64_t step = from.stride * (int64_t)sb_dtype_size(from.dtype);
    for (int64_t start = 0; start < from.n; start += PIECE) {
        const sbi_line piece = {(const char *)from.data + start * step, from.stride,
                                sbi_min(PIECE, from.n - start), from.dtype};
        double values[PIECE];
        KERNEL(to_double)(values, piece);
        for (int64_t i = 0; i < piece.n; i++) {
            int64_t bits;
            memcpy(&bits, &values[i], sizeof bits);
            low = sbi_min(low, ordered(bits));
            high = sbi_max(high, ordered(bits));
        }
    }
    *least = (word){.bits = ordered(low)}.real;
    *greatest = (word){.bits = ordered(high)}.real;
    if (isnan(*least) || isnan(*greatest)) {
        *least = *greatest = NAN;
    }
}
