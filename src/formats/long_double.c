/* NumPy writes '<f16' both for x87's 80 bits with six bytes of padding and for IEEE binary128, so
 * the values have to show which a file holds. All in integers: the host may have neither type. */
#include "formats/npy.h"

#include <string.h>

#include "base/error.h"

enum {
    BIAS = 16383,
    SPECIAL = 0x7fff,   /* the exponent of infinity and NaN */
    USUAL_RANGE = 1100, /* of exponents: float64's, and a little more */
};

#define INTEGER_BIT ((uint64_t)1 << 63)

typedef struct wide {
    bool negative;
    int exponent;      /* biased */
    uint64_t mantissa; /* the leading 64 bits; the last is also set if any later one is */
} wide;

static uint64_t little_endian(const uint8_t *bytes, int size) {
    uint64_t value = 0;
    while (size-- > 0) {
        value = value << 8 | bytes[size];
    }
    return value;
}

static wide unpack(const uint8_t *item, bool quad) {
    const int top = (int)little_endian(item + (quad ? 14 : 8), 2);
    wide x = {top >> 15, top & SPECIAL, little_endian(item + (quad ? 6 : 0), 8)};
    if (quad) {
        const bool more = (x.mantissa & 1) || little_endian(item, 6);
        x.mantissa = (x.exponent ? INTEGER_BIT : 0) | x.mantissa >> 1 | more;
    }
    return x;
}

typedef enum reading {
    IMPOSSIBLE,
    UNUSUAL,
    USUAL
} reading;

static reading judge(const uint8_t *data, int64_t count, size_t item_size, bool quad) {
    reading verdict = USUAL;
    for (int64_t i = 0; i < count; i++, data += item_size) {
        const wide x = unpack(data, quad);
        if ((x.exponent != 0) != (x.mantissa >= INTEGER_BIT)) {
            return IMPOSSIBLE;
        }
        const bool far = x.exponent < BIAS - USUAL_RANGE || x.exponent > BIAS + USUAL_RANGE;
        if (far && x.mantissa != 0 && x.exponent != SPECIAL) {
            verdict = UNUSUAL;
        }
    }
    return verdict;
}

/* The bits of the float64 magnitude. */
static uint64_t round_to_odd(wide x) {
    const uint64_t infinity = (uint64_t)0x7ff << 52;
    const int exponent = x.exponent - BIAS + 1023;
    if (x.exponent == SPECIAL) {
        return x.mantissa == INTEGER_BIT ? infinity : infinity | (uint64_t)1 << 51;
    }
    if (exponent >= 0x7ff) {
        return infinity - 1;
    }
    const int shift = exponent >= 1 ? 11 : 12 - exponent;
    if (shift >= 64) {
        return x.mantissa != 0;
    }
    const uint64_t kept = x.mantissa >> shift | (x.mantissa << (64 - shift) != 0);
    /* A normal number's integer bit adds the last 1 to its exponent. */
    return exponent >= 1 ? ((uint64_t)(exponent - 1) << 52) + kept : kept;
}

static uint64_t narrow(const uint8_t *item, bool quad) {
    const wide x = unpack(item, quad);
    return (uint64_t)x.negative << 63 | round_to_odd(x);
}

sb_status sbi_narrow_long_doubles(void *data, int64_t count, size_t item_size) {
    uint8_t *bytes = data;
    const reading as_x87 = judge(bytes, count, item_size, false);
    const reading as_quad = item_size == 16 ? judge(bytes, count, item_size, true) : IMPOSSIBLE;
    if (as_x87 == IMPOSSIBLE && as_quad == IMPOSSIBLE) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the long doubles are not valid 80-bit numbers");
    }
    /* NumPy takes the host's layout, which would give one file two digests. An x87 number's padding
     * can look like anything, so a tie goes to x87, unless that reading is nothing but zeros, as it
     * is for binary128's round numbers. */
    bool x87_has_values = false, quad_has_values = false;
    for (size_t i = 0; as_quad == as_x87 && i < (size_t)count; i++) {
        x87_has_values |= unpack(bytes + i * item_size, false).mantissa != 0;
        quad_has_values |= unpack(bytes + i * item_size, true).mantissa != 0;
    }
    if (quad_has_values && !x87_has_values) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the long doubles may be 80-bit or 128-bit numbers, and "
                                         "the file does not say which; save them as float64");
    }
    for (size_t i = 0; i < (size_t)count; i++) {
        const uint64_t bits = narrow(bytes + i * item_size, as_quad > as_x87);
        memcpy(bytes + i * sizeof bits, &bits, sizeof bits);
    }
    return SB_OK;
}
