/* The elementary functions of docs/numerics.md. */
#include "functions.h"

#include <math.h>

float oracle_horner(float x, const float *c, size_t count) {
    float p = c[--count];
    while (count > 0) {
        p = oracle_fma(p, x, c[--count]);
    }
    return p;
}

/* a * b, rounded to an integer. */
static float nearest(float a, float b) {
    return FMA(a, b, 0x1.8p23F) - 0x1.8p23F;
}

static float scaled(float x, float n) {
    return (float)ldexp(x, (int)n); /* exact in float64 */
}

static float clamp(float x, float low, float high) {
    return x < low ? low : x > high ? high : x;
}

float oracle_exp_reduce(float x, float *n) {
    *n = nearest(x, 0x1.715476p0F);
    return FMA(*n, 0x1.05c61p-29F, FMA(*n, -0x1.62e43p-1F, x));
}

static float exp_curve(float r) {
    return POLY(r, 0x1p-1F, 0x1.555554p-3F, 0x1.5554e8p-5F, 0x1.11130ep-7F, 0x1.6d4cbcp-10F,
                0x1.9dfba4p-13F);
}

float oracle_grow(float n, float r) {
    return scaled(FMA(FMA(exp_curve(r), r, 1), r, 1), n);
}

static float exp_sum(float high, float low) {
    if (isnan(high)) {
        return high;
    }
    float n;
    const float r = oracle_exp_reduce(clamp(high, -176, 89), &n) + low;
    return oracle_grow(n, r);
}

static float two(float r) {
    return POLY(r, 1, 0x1.62e42ap-1F, 0x1.ebf9c2p-3F, 0x1.c6b6dap-5F, 0x1.3ce8b2p-7F,
                0x1.5bd96ep-10F);
}

float oracle_expm1(float x) {
    if (!(fabsf(x) >= 0x1p-25F)) {
        return x;
    }
    float n;
    const float r = oracle_exp_reduce(clamp(x, -18, 89), &n), s = scaled(1, n - 1);
    return 2 * FMA(FMA(exp_curve(r) * r, r, r), s, s - 0.5F);
}

/* x = 2^e m, with m in [2/3, 4/3). */
static float significand_of(float x, int *e) {
    const float m = frexpf(x, e);
    *e -= m < 0x1.555556p-1F;
    return m < 0x1.555556p-1F ? 2 * m : m;
}

static float log_core(int e, float f) {
    const float p = POLY(f, -0.5F, 0x1.555506p-2F, -0x1.fffefap-3F, 0x1.99d048p-3F, -0x1.559c9p-3F,
                         0x1.1ed608p-3F, -0x1.f32baep-4F, 0x1.1e697cp-3F, -0x1.07d70ep-3F);
    return FMA((float)e, 0x1.62e43p-1F, FMA(p * f, f, f));
}

float oracle_log(float x) {
    if (!(x > 0) || isinf(x)) {
        return x == 0 ? -INFINITY : x > 0 ? x : oracle_canonical(NAN);
    }
    int e;
    const float m = significand_of(x, &e);
    return log_core(e, m - 1);
}

float oracle_log1p(float x) {
    const float u = x + 1;
    if (!(u > 0) || isinf(u)) {
        return oracle_log(u);
    }
    int e;
    const float m = significand_of(u, &e);
    return copysignf(log_core(e, FMA(x - (u - 1), ldexpf(1, -e), m - 1)), x);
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
    return FMA(h, 0x1.921fb6p0F, FMA(h, -0x1.777a5cp-25F, l * 0x1.921fb6p0F));
}

static float reduce_small(float a, int *n) {
    const float k = nearest(a, 0x1.45f306p-1F);
    *n = (int)k;
    return FMA(k, 0x1.ee59dap-50F, FMA(k, 0x1.777a5cp-25F, FMA(k, -0x1.921fb6p0F, a)));
}

/* The sine of |x| + turn * pi / 2. */
static float wave(float x, int turn) {
    if (!isfinite(x)) {
        return oracle_canonical(NAN);
    }
    int n;
    const float r = (fabsf(x) < 0x1p17F ? reduce_small : reduce_large)(fabsf(x), &n), s = r * r;
    n += turn;
    const float y = n % 2 == 0
                        ? FMA(POLY(s, -0x1.555544p-3F, 0x1.1106c6p-7F, -0x1.991bf4p-13F) * s, r, r)
                        : POLY(s, 1, -0.5F, 0x1.55554ap-5F, -0x1.6c0c14p-10F, 0x1.99de6ep-16F);
    return n % 4 < 2 ? y : -y;
}

float oracle_sin(float x) {
    return oracle_canonical(signbit(x) ? -wave(x, 0) : wave(x, 0));
}

float oracle_cos(float x) {
    return wave(x, 1);
}

float oracle_tanh(float x) {
    if (isnan(x)) {
        return x;
    }
    const float a = fminf(fabsf(x), 10), n = nearest(a - 0x1.6p-4F, 0x1.715476p1F);
    const float r = FMA(n, -0x1.62e43p-2F, a), s = r * r;
    const float t = FMA(POLY(s, -0x1.555506p-2F, 0x1.10d942p-3F, -0x1.a3a3p-5F), s * r, r);
    const float u = scaled(1, -n), b = 1 - u;
    return copysignf(FMA(u, FMA(3 - u, t, -b) / FMA(b, t, 1 + u), b), x);
}

float oracle_erf(float x) {
    if (isnan(x)) {
        return x;
    }
    const float a = fminf(fabsf(x), 4);
    if (a < 1) {
        const float p = POLY(a * a, 0x1.06eba8p-3F, -0x1.81273ep-2F, 0x1.ce2ce6p-4F,
                             -0x1.b7f71ap-6F, 0x1.53f224p-8F, -0x1.a3515cp-11F, 0x1.4771ecp-14F);
        return copysignf(FMA(p, a, a), x);
    }
    const float z = POLY(a - 1, -0x1.558eaep1F, -0x1.e75308p1F, -0x1.37661ap0F, -0x1.e90d5ap-5F,
                         0x1.c8fb34p-7F, -0x1.3782a8p-9F, 0x1.99e39ep-13F);
    const float n = nearest(z, 1);
    return copysignf(1 - scaled(two(z - n), n), x);
}

float oracle_erfc(float x) {
    const float a = clamp(fabsf(x), 0, 10.125F), s = a * a;
    const float above = POLY(a, 0x1.1699bap4F, 0x1.dd1cccp3F, 0x1.77b73cp2F, 0x1.ffec58p-1F);
    const float below = POLY(a, 0x1.b08f2cp4F, 0x1.14f1c6p5F, 0x1.4f4fc2p4F, 0x1.b0214ep2F, 0x1p0F);
    const float y = exp_sum(-s, FMA(-a, a, s)) / FMA(a, 0x1.c5bf8ap0F - above / below, 1);
    return x < 0 ? 2 - y : y;
}

float oracle_log_in_two(float a, float *low) {
    int exponent;
    const float f = significand_of(a, &exponent) - 1, e = (float)exponent, k = 0x1.555556p-2F;
    const float d = f + 2, z = f / d, s = z * z, c = s * z;
    const float zl = FMA(-z, f - (d - 2), FMA(-z, d, f)) * FMA(-z, 0.5F, 0.5F);
    const float cl = FMA(FMA(z, z, -s), z, FMA(s, z, -c));
    const float h = FMA(c, k, z), w = e * 0x1.62e4p-1F, u = w + 2 * h;
    float l = FMA(cl, k, FMA(c, k, z - h) + FMA(zl, s, zl));
    l = FMA(c, POLY(s, -0x1.dd6572p-26F, 0x1.999bdcp-3F, 0x1.23e982p-3F, 0x1.ed917ep-4F), l);
    l = FMA(e, 0x1.7f7d1cp-20F, 2 * l + ((w - u) + 2 * h));
    *low = l - ((u + l) - u);
    return u + l;
}

/* For a positive finite a and a finite b. */
static float general_power(float a, float b) {
    float low;
    const float v = oracle_log_in_two(a, &low), t = b * v;
    return exp_sum(t, fabsf(t) < 128 ? FMA(b, low, FMA(b, v, -t)) : 0);
}

float oracle_pow(float a, float b) {
    if (b == 0 || a == 1) {
        return 1;
    }
    if (b == 1 || b == 2 || b == 3) {
        return b == 1 ? a : b == 2 ? a * a : a * a * a;
    }
    if (isnan(a) || isnan(b) || (a < 0 && isfinite(a) && b != truncf(b))) {
        return NAN;
    }
    const float m = fabsf(a);
    float y;
    if (b == 0.5F || b == -1 || m == 1) {
        y = b == 0.5F ? sqrtf(m) : 1 / m;
    } else if (m == 0 || isinf(m) || isinf(b)) {
        y = (m > 1) == (b > 0) ? INFINITY : 0;
    } else {
        y = general_power(m, b);
    }
    return fabsf(fmodf(b, 2)) == 1 ? copysignf(y, a) : y;
}

float oracle_sigmoid(float x) {
    const float e = oracle_exp(-fabsf(x));
    return (x < 0 ? e : 1) / (e + 1);
}

static float bell(float a) {
    const float s = a * a, k = -0x1.715476p-1F, n = nearest(s, k);
    return scaled(two(FMA(FMA(a, a, -s), k, FMA(s, k, -n))), n + 32);
}

static float ratio(float a) {
    return POLY(a, 0x1.6fc4bap-27F, 0x1.475162p-27F, 0x1.14996cp-28F, 0x1.f0b0a6p-31F,
                0x1.9883fap-34F) /
           POLY(a, 0x1.6fc4bap6F, 0x1.36609ep7F, 0x1.c1b448p6F, 0x1.629908p5F, 0x1.3742ccp3F,
                0x1p0F);
}

float oracle_gelu(float x) {
    const float a = fminf(fabsf(x), 14.625F);
    return FMA(-ratio(a), a * bell(a), x < 0 ? 0 : x);
}

float oracle_gelu_slope(float x) {
    const float a = fminf(fabsf(x), 14.625F), w = FMA(a, -0x1.988454p-34F, ratio(a)) * bell(a);
    return isnan(x) ? x : x < 0 ? w : 1 - w;
}

/* Returns p, and sets u. */
static float odds(float c, float *u) {
    const float w = POLY(c * c, -0x1.26aec2p1F, -0x1.a5a7dp-4F), n = nearest(c, w);
    *u = isnan(n) ? n : scaled(1, n);
    return two(FMA(c, w, -n));
}

float oracle_gelu_tanh(float x) {
    float u;
    const float c = clamp(x, -10.0625F, 8), p = odds(c, &u);
    return (x < c ? c : x) / FMA(p, u, 1);
}

float oracle_gelu_tanh_slope(float x) {
    float u;
    const float c = clamp(x, -10.0625F, 8), p = odds(c, &u), e = p * u, s = 1 / (e + 1);
    return s * FMA(c * POLY(c * c, 0x1.988454p0F, 0x1.b6676cp-3F), e * s < 1 ? e * s : 1, 1);
}
