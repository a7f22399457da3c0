#include "cpu/cast.h"

#include <assert.h>
#include <string.h>

#include "base/integer.h"
#include "cpu/lines.h"
#include "math/bits.h"

enum {
    PIECE = 512
};

static inline void move_elements(sbi_line to, sbi_line from, int64_t size) {
    char *out = (char *)to.data;
    if (from.stride == 0 && to.stride == 1) {
        char element[8];
        memcpy(element, from.data, (size_t)size);
        for (int64_t i = 0; i < from.n; i++) {
            memcpy(out + i * size, element, (size_t)size);
        }
        return;
    }
    for (int64_t i = 0; i < from.n; i++) {
        memcpy(out + i * to.stride * size, (const char *)from.data + i * from.stride * size,
               (size_t)size);
    }
}

void sbi_move_line(sbi_line to, sbi_line from) {
    const size_t size = sb_dtype_size(from.dtype);
    if (to.stride == 1 && from.stride == 1) {
        memcpy((void *)to.data, from.data, (size_t)from.n * size);
        return;
    }
    switch (size) { /* constant sizes, so that each element is one move */
    case 1: move_elements(to, from, 1); break;
    case 2: move_elements(to, from, 2); break;
    case 4: move_elements(to, from, 4); break;
    default: move_elements(to, from, 8);
    }
}

/* A piece on its way, contiguous. */
typedef union piece {
    float floats[PIECE];
    double doubles[PIECE];
    uint8_t u8[PIECE];
    uint16_t u16[PIECE];
    uint32_t u32[PIECE];
    uint64_t u64[PIECE];
} piece;

#define EACH(statement)                                                                            \
    for (int64_t i = 0; i < n; i++) {                                                              \
        statement;                                                                                 \
    }

static void widen_integers(uint64_t *restrict to, sbi_line from) {
    const int64_t n = from.n;
#define AT(type) ((const type *)from.data)[i * from.stride]
    switch (from.dtype) {
    case SB_BOOL: EACH(to[i] = AT(uint8_t) != 0) break;
    case SB_INT8: EACH(to[i] = (uint64_t)(int64_t)AT(int8_t)) break;
    case SB_INT16: EACH(to[i] = (uint64_t)(int64_t)AT(int16_t)) break;
    case SB_INT32: EACH(to[i] = (uint64_t)(int64_t)AT(int32_t)) break;
    case SB_UINT8: EACH(to[i] = AT(uint8_t)) break;
    case SB_UINT16: EACH(to[i] = AT(uint16_t)) break;
    case SB_UINT32: EACH(to[i] = AT(uint32_t)) break;
    default: EACH(to[i] = AT(uint64_t))
    }
#undef AT
}

static void saturate(uint64_t *restrict to, const double *from, int64_t n, sb_dtype dtype) {
    const bool is_signed = sbi_dtype_is_signed(dtype);
    const uint64_t greatest = UINT64_MAX >> (64 - 8 * sb_dtype_size(dtype) + is_signed);
    const uint64_t least = is_signed ? ~greatest : 0;
    const double high = (double)greatest, low = (double)(int64_t)least;
    for (int64_t i = 0; i < n; i++) {
        const double x = from[i];
        to[i] = x >= high  ? greatest
                : x <= low ? least
                : x > 0    ? (uint64_t)x
                : x < 0    ? (uint64_t)(int64_t)x
                           : 0;
    }
}

/* To int8 or uint8. The limits are applied to the bits, so that the loop has no branches. */
static void saturate_bytes(uint8_t *restrict to, const float *from, int64_t n, bool is_signed) {
    const int32_t above = (int32_t)sbi_float_bits(is_signed ? 127.0F : 255.0F),
                  below = (int32_t)sbi_float_bits(is_signed ? 128.0F : 0.0F);
    for (int64_t i = 0; i < n; i++) {
        const uint32_t bits = sbi_float_bits(from[i]), sign = bits & 0x80000000;
        const int32_t size = (int32_t)(bits ^ sign), limit = sign ? below : above;
        const int32_t kept = (size < limit ? size : limit) & -(size <= 0x7f800000);
        to[i] = (uint8_t)(int32_t)sbi_float_from_bits(sign | (uint32_t)kept);
    }
}

static void to_integers(const sbi_kernels *kernels, piece *restrict out, sb_dtype dtype,
                        sbi_line from) {
    const int64_t n = from.n;
    uint64_t wide[PIECE];
    if (sbi_dtype_is_float(from.dtype)) {
        kernels->to_double(out->doubles, from);
        saturate(wide, out->doubles, n, dtype);
    } else {
        widen_integers(wide, from);
    }
    switch (sb_dtype_size(dtype)) {
    case 1: EACH(out->u8[i] = (uint8_t)wide[i]) break;
    case 2: EACH(out->u16[i] = (uint16_t)wide[i]) break;
    case 4: EACH(out->u32[i] = (uint32_t)wide[i]) break;
    default: EACH(out->u64[i] = wide[i])
    }
}

static void cast_piece(const sbi_kernels *kernels, piece *restrict out, sb_dtype dtype,
                       sbi_line from) {
    const int64_t n = from.n;
    piece between;
    const float *floats = from.data;
    if (dtype == SB_BOOL && from.dtype != SB_FLOAT64 &&
        (from.dtype != SB_FLOAT32 || from.stride != 1)) {
        kernels->to_float(between.floats, 1, from);
        floats = between.floats;
    }
    if (dtype == SB_FLOAT16) {
        kernels->to_float(between.floats, 1, from);
        EACH(out->u16[i] = sbi_float_to_float16(between.floats[i]))
    } else if (dtype == SB_BFLOAT16) {
        kernels->to_float(between.floats, 1, from);
        EACH(out->u16[i] = sbi_float_to_bfloat16(between.floats[i]))
    } else if (dtype == SB_FLOAT64) {
        kernels->to_double(out->doubles, from);
        EACH(out->u64[i] = out->doubles[i] == out->doubles[i] ? out->u64[i] : 0x7ff8000000000000)
    } else if (dtype == SB_BOOL && from.dtype == SB_FLOAT64) {
        kernels->to_double(between.doubles, from);
        EACH(out->u8[i] = between.doubles[i] != 0)
    } else if (dtype == SB_BOOL) {
        EACH(out->u8[i] = floats[i] != 0)
    } else if (from.dtype == SB_FLOAT32 && from.stride == 1 && sb_dtype_size(dtype) == 1) {
        saturate_bytes(out->u8, floats, n, dtype == SB_INT8);
    } else {
        to_integers(kernels, out, dtype, from);
    }
}

void sbi_cast_line(const sbi_kernels *kernels, sbi_line to, sbi_line from) {
    assert(to.n == from.n);
    piece cast;
    if (to.dtype == from.dtype && from.stride == 0 && to.stride == 1 &&
        sb_dtype_size(to.dtype) == 4) {
        kernels->fill((void *)to.data, from.data, to.n);
    } else if (to.dtype == from.dtype) {
        sbi_move_line(to, from);
    } else if (from.stride == 0 && from.n > 1) {
        const sbi_line one = {&cast, 0, 1, to.dtype};
        sbi_cast_line(kernels, one, sbi_line_part(from, 0, 1));
        sbi_cast_line(kernels, to, sbi_line_part(one, 0, to.n));
    } else if (to.dtype == SB_FLOAT32) {
        kernels->to_float((float *)to.data, to.stride, from);
    } else {
        for (int64_t start = 0; start < from.n; start += PIECE) {
            const int64_t n = sbi_min(PIECE, from.n - start);
            cast_piece(kernels, &cast, to.dtype, sbi_line_part(from, start, n));
            sbi_move_line(sbi_line_part(to, start, n), (sbi_line){&cast, 1, n, to.dtype});
        }
    }
}
