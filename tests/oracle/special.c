/* The further functions of docs/numerics.md. */
#include <math.h>

#include "elementwise.h"
#include "functions.h"

#define PI 0x1.921fb6p1F
#define LN2 0x1.62e43p-1F

static float two_to(float x) {
    const float c = x < -160 ? -160 : x > 129 ? 129 : x, n = nearbyintf(c);
    return isnan(x) ? x : oracle_grow(n, (c - n) * LN2);
}

static float log_times(float x, float k, float rest) {
    if (!(x > 0) || isinf(x)) {
        return oracle_log(x);
    }
    float low;
    const float high = oracle_log_in_two(x, &low);
    return FMA(high, k, FMA(low, k, high * rest));
}

static float tangent(float x) {
    return oracle_sin(x) / oracle_cos(x);
}

static float angle(float a, float b) {
    const float rise = fabsf(a), run = fabsf(b);
    const bool steep = rise > run, left = signbit(b);
    const float t = rise == run ? (float)(run != 0) : steep ? run / rise : rise / run, s = t * t;
    const float p = FMA(POLY(s, -0x1.55553ep-2F, 0x1.9991e4p-3F, -0x1.242086p-3F, 0x1.c08c44p-4F,
                             -0x1.5808c4p-4F, 0x1.da27cp-5F, -0x1.fd76acp-6F, 0x1.64194ep-7F,
                             -0x1.d33e3cp-10F) *
                            s,
                        t, t),
                k = (float)(steep ? 1 : 2 * left);
    return copysignf(FMA(k, 0x1.921fb6p0F, FMA(k, -0x1.777a5cp-25F, steep != left ? -p : p)), a);
}

static float leg(float x) {
    return sqrtf(FMA(-x, x, 1));
}

static float angle_slope(float g, float a, float b) {
    const float square = FMA(a, a, b * b);
    return square == 0 ? 0 : g * (b / square);
}

static float half_exp(float x) {
    float n;
    const float r = oracle_exp_reduce(fminf(fabsf(x), 90), &n);
    return isnan(x) ? x : oracle_grow(n - 1, r);
}

static float even_part(float x) {
    return half_exp(x) + 0.25F / half_exp(x);
}

static float odd_part(float x) {
    const float t = oracle_expm1(fabsf(x)), h = half_exp(x);
    return copysignf(fabsf(x) < 1 ? FMA(-0.5F * t, t / (t + 1), t) : h - 0.25F / h, x);
}

static float area(float a, float excess) {
    return a > 0x1p32F ? oracle_log(a) + LN2 : oracle_log1p(excess);
}

static float area_sine(float x) {
    const float a = fabsf(x);
    return copysignf(area(a, FMA(a, a / (1 + sqrtf(FMA(a, a, 1))), a)), x);
}

static float softplus(float x) {
    return (x < 0 ? 0 : x) + oracle_log1p(oracle_exp(-fabsf(x)));
}

static float mish_slope(float x) {
    const float t = oracle_tanh(softplus(x));
    return FMA(x * oracle_sigmoid(x), FMA(-t, t, 1), t);
}

static float half_turns(float x) {
    return PI * (x - nearbyintf(x));
}

static float log_gamma(float x) {
    if (x <= -0.5F) {
        return x == floorf(x)
                   ? INFINITY
                   : oracle_log(PI / fabsf(x * oracle_sin(half_turns(x)))) - log_gamma(-x);
    }
    if (x >= 8) {
        const float r = 1 / x;
        return FMA(
            x - 0.5F, oracle_log(x) - 1,
            FMA(r, POLY(r * r, 0x1.555556p-4F, -0x1.6c16c2p-9F, 0x1.a01a02p-11F), 0x1.acfe3ap-2F));
    }
    if (x < 1.5F) {
        const float t = x < 0.5F ? x : x - 1;
        return FMA(t,
                   POLY(t, -0x1.2788dp-1F, 0x1.a51a66p-1F, -0x1.9a4d34p-2F, 0x1.1514a2p-2F,
                        -0x1.a8c026p-3F, 0x1.5ab40ep-3F, -0x1.268596p-3F, 0x1.09d438p-3F,
                        -0x1.d5dbe4p-4F, 0x1.1f74a6p-4F, -0x1.1035ep-4F, 0x1.6248bep-3F,
                        -0x1.3d7a4ep-3F),
                   x < 0.5F ? -oracle_log(fabsf(x)) : 0);
    }
    float product = 1;
    while (x >= 2.5F) {
        x -= 1;
        product *= x;
    }
    return FMA(x - 2,
               POLY(x - 2, 0x1.b0ee6p-2F, 0x1.4a34ccp-2F, -0x1.13df24p-4F, 0x1.513482p-6F,
                    -0x1.e51514p-8F, 0x1.79842ap-9F, -0x1.1d877ap-10F, 0x1.2a2d24p-11F,
                    -0x1.ce9546p-12F),
               oracle_log(product));
}

static float psi(float x) {
    if (x < 0) {
        return x == floorf(x) ? NAN : psi(1 - x) - PI / tangent(half_turns(x));
    }
    if (x >= 8) {
        const float r = 1 / x;
        return FMA(-r, FMA(r, POLY(r * r, 0x1.555556p-4F, -0x1.111112p-7F, 0x1.041042p-8F), 0.5F),
                   oracle_log(x));
    }
    const float k = x < 1 ? 1 : 0;
    float sum = x < 1 ? -(1 / x) : 0;
    while (x >= 2) {
        x -= 1;
        sum += 1 / x;
    }
    return FMA((x - (0x1.762d86p0F - k)) - 0x1.ab5f2p-27F,
               POLY(x - (1.5F - k), 0x1.e6f0ccp-1F, -0x1.b1cb64p-2F, 0x1.eca0dcp-3F,
                    -0x1.2fedcap-3F, 0x1.85344ep-4F, -0x1.fbddc4p-5F, 0x1.4bcbb8p-5F,
                    -0x1.ac0022p-6F, 0x1.2f883p-6F, -0x1.023c86p-6F, 0x1.223cd4p-7F),
               sum);
}

static float psi_slope(float x) {
    if (x < 0) {
        const float q = PI / oracle_sin(half_turns(x));
        return FMA(q, q, -psi_slope(1 - x));
    }
    const float r = 1 / (x + 6);
    float y =
        FMA(r * r, FMA(r, POLY(r * r, 0x1.555556p-3F, -0x1.111112p-5F, 0x1.861862p-6F), 0.5F), r);
    for (int i = 5; i >= 0; i--) {
        const float term = 1 / (x + (float)i);
        y = FMA(term, term, y);
    }
    return y;
}

static float inverse_erf(float x) {
    const float w = -oracle_log(FMA(-x, x, 1));
    if (fabsf(x) == 1) {
        return x * INFINITY;
    }
    if (w < 4) {
        return x * POLY(w - 2, 0x1.60912ep0F, 0x1.ff8668p-3F, -0x1.020476p-9F, -0x1.bb9e36p-10F,
                        0x1.c5b3dp-13F, 0x1.04a084p-17F, -0x1.509c6ep-18F, 0x1.f05b84p-23F,
                        0x1.66b98ep-24F);
    }
    return x * POLY(sqrtf(w) - 3, 0x1.6a9efcp1F, 0x1.006dc8p0F, 0x1.35883cp-7F, -0x1.f4a56ep-8F,
                    0x1.73f36cp-8F, -0x1.d661f8p-9F, 0x1.8f65ap-10F, -0x1.39db04p-14F,
                    -0x1.7380f2p-12F, 0x1.10c898p-13F, 0x1.cad3e4p-17F);
}

/* clang-format off */
#define ONE(X, name, result, gradient) X(name, 1, FLOATS, result, 0, gradient)
#define TWO(X, name, result, first, second) X(name, 2, FLOATS, result, 0, first, second)
#define FUNCTIONS(X) \
    ONE(X, exp2, two_to(a), g * (y * LN2)) \
    ONE(X, log2, log_times(a, 0x1.715476p0F, 0x1.4ae0cp-26F), g / (a * LN2)) \
    ONE(X, log10, log_times(a, 0x1.bcb7b2p-2F, -0x1.5b235ep-27F), g / (a * 0x1.26bb1cp1F)) \
    ONE(X, tan, tangent(a), g * FMA(y, y, 1)) \
    ONE(X, asin, angle(a, leg(a)), g / leg(a)) \
    ONE(X, acos, angle(leg(a), a), -(g / leg(a))) \
    ONE(X, atan, angle(a, 1), g / FMA(a, a, 1)) \
    TWO(X, atan2, angle(a, b), angle_slope(g, a, b), angle_slope(g, b, -a)) \
    ONE(X, sinh, odd_part(a), g * even_part(a)) \
    ONE(X, cosh, even_part(a), g * odd_part(a)) \
    ONE(X, asinh, area_sine(a), g / sqrtf(FMA(a, a, 1))) \
    ONE(X, acosh, a < 1 ? NAN : area(a, (a - 1) + sqrtf(FMA(a, a, -1))), g / sqrtf(FMA(a, a, -1))) \
    ONE(X, atanh, copysignf(0.5F * oracle_log1p(2 * (fabsf(a) / (1 - fabsf(a)))), a), \
        g / FMA(-a, a, 1)) \
    ONE(X, logit, a < 0.3125F ? oracle_log(a / (1 - a)) : oracle_log1p(((a + a) - 1) / (1 - a)), \
        g / FMA(-a, a, a)) \
    TWO(X, logaddexp, (a > b ? a : b) + oracle_log1p(oracle_exp(a == b ? 0 : -fabsf(a - b))), \
        g * oracle_sigmoid(a - b), g * oracle_sigmoid(b - a)) \
    TWO(X, xlogy, a == 0 && !isnan(b) ? 0 : a * oracle_log(b), \
        a == 0 && b <= 0 ? 0 : g * oracle_log(b), g * (a / b)) \
    ONE(X, log_sigmoid, -softplus(-a), g * oracle_sigmoid(-a)) \
    ONE(X, mish, a * oracle_tanh(softplus(a)), g * mish_slope(a)) \
    ONE(X, lgamma, log_gamma(a), g * psi(a)) \
    ONE(X, digamma, psi(a), g * psi_slope(a)) \
    ONE(X, erfinv, inverse_erf(a), g * (0x1.c5bf8ap-1F * oracle_exp(y * y)))
/* clang-format on */

FUNCTIONS(DEFINE_RUN)
FUNCTIONS(DEFINE_RULE)
ONE(DEFINE_RUN, trigamma, psi_slope(a), 0)

const oracle_entry oracle_special_entries[] = {
    {"trigamma", run_trigamma, NULL},
    FUNCTIONS(ENTRY_WITH_RULE){NULL, NULL, NULL},
};
