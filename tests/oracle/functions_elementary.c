/* The elementary functions of docs/numerics.md. */
#include "functions.h"

#include <math.h>

static float horner(float x, const float *c, size_t count) {
    float p = c[--count];
    while (count > 0) {
        p = oracle_fma(p, x, c[--count]);
    }
    return p;
}

#define POLY(x, ...)                                                                               \
    horner(x, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

/* x = 2^e m, with m in [2/3, 4/3). */
static float significand_of(float x, int *e) {
    const float m = frexpf(x, e);
    *e -= m < 0x1.555556p-1F;
    return m < 0x1.555556p-1F ? 2 * m : m;
}

static float log_core(int e, float f) {
    const float p = POLY(f, -0.5F, 0x1.555506p-2F, -0x1.fffefap-3F, 0x1.99d048p-3F, -0x1.559c9p-3F,
                         0x1.1ed608p-3F, -0x1.f32baep-4F, 0x1.1e697cp-3F, -0x1.07d70ep-3F);
    return oracle_fma((float)e, 0x1.62e43p-1F, oracle_fma(p * f, f, f));
}

float oracle_log(float x) {
    if (!(x > 0) || isinf(x)) {
        return x == 0 ? -INFINITY : x > 0 ? x : oracle_canonical(NAN);
    }
    int e;
    const float m = significand_of(x, &e);
    return log_core(e, m - 1);
}

/* floor(2^k * 2 / pi) mod 2^32. */
static uint64_t two_over_pi(int k) {
    static const char digits[] = "a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163ab";
    uint32_t word = 0;
    for (int i = k > 32 ? k - 32 : 0; i < k; i++) {
        const int digit = digits[i / 4] - (digits[i / 4] > '9' ? 'a' - 10 : '0');
        word = word << 1 | (uint32_t)(digit >> (3 - i % 4) & 1);
    }
    return word;
}

static float reduce_large(float a, int *n) {
    int e;
    const uint64_t m = (uint64_t)ldexpf(frexpf(a, &e), 24);
    e -= 24;
    const uint64_t t =
        m * (two_over_pi(e + 30) << 32 | two_over_pi(e + 62)) + (m * two_over_pi(e + 94) >> 32);
    *n = (int)((t + (1ULL << 61)) >> 62);
    const float f1 = (float)((int)(t >> 39 & 0x7fffff) - (int)(t >> 61 & 1) * 0x800000) * 0x1p-23F;
    const float f2 = (float)(t >> 15 & 0xffffff) * 0x1p-47F, f3 = (float)(t & 0x7fff) * 0x1p-62F;
    const float h = f1 + f2, l = (f2 - (h - f1)) + f3;
    return oracle_fma(h, 0x1.921fb6p0F, oracle_fma(h, -0x1.777a5cp-25F, l * 0x1.921fb6p0F));
}

static float reduce_small(float a, int *n) {
    const float k = oracle_fma(a, 0x1.45f306p-1F, 0x1.8p23F) - 0x1.8p23F;
    *n = (int)k;
    return oracle_fma(k, 0x1.ee59dap-50F,
                      oracle_fma(k, 0x1.777a5cp-25F, oracle_fma(k, -0x1.921fb6p0F, a)));
}

/* The sine of |x| + turn * pi / 2. */
static float wave(float x, int turn) {
    if (!isfinite(x)) {
        return oracle_canonical(NAN);
    }
    int n;
    const float r = (fabsf(x) < 0x1p17F ? reduce_small : reduce_large)(fabsf(x), &n), s = r * r;
    n += turn;
    const float y =
        n % 2 == 0
            ? oracle_fma(POLY(s, -0x1.555544p-3F, 0x1.1106c6p-7F, -0x1.991bf4p-13F) * s, r, r)
            : POLY(s, 1, -0.5F, 0x1.55554ap-5F, -0x1.6c0c14p-10F, 0x1.99de6ep-16F);
    return n % 4 < 2 ? y : -y;
}

float oracle_sin(float x) {
    return oracle_canonical(signbit(x) ? -wave(x, 0) : wave(x, 0));
}

float oracle_cos(float x) {
    return wave(x, 1);
}
