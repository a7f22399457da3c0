/* Normal variates by a ziggurat of 256 layers, consuming the stream as NumPy does. libm's exp and
 * log differ between platforms, so these are built from the exactly rounded operations. */
#include <math.h>
#include <pthread.h>

#include "verify/random.h"

#define LN2 0.6931471805599453
#define TAIL_START 3.6541528853610088
#define LAYER_AREA 0.004928673233974658

enum {
    LAYERS = 256
};

/* For -700 < x <= 0: e^x = e^r / 2^n, with |r| <= ln(2) / 2 in a Taylor series. */
static double exponential(double x) {
    const int n = (int)(0.5 - x / LN2);
    const double r = x + n * LN2;
    double sum = 1;
    for (int term = 14; term > 0; term--) {
        sum = 1 + sum * r / term;
    }
    for (int i = 0; i < n; i++) {
        sum *= 0.5;
    }
    return sum;
}

/* For 0 < x <= 1: with x = m / 2^n and m near 1, log(m) = 2 atanh((m - 1) / (m + 1)). */
static double logarithm(double x) {
    int n = 0;
    for (; x < 0.7; n++) {
        x *= 2;
    }
    const double s = (x - 1) / (x + 1);
    double sum = 0;
    for (int odd = 23; odd > 0; odd -= 2) {
        sum = 1.0 / odd + sum * s * s;
    }
    return 2 * s * sum - n * LN2;
}

static double density(double x) {
    return exponential(-0.5 * x * x);
}

/* Layer 0 is the base with the tail; then they run from the top, 1, down to 255. */
static struct {
    double step;    /* the layer's width / 2^52 */
    double floor;   /* the density at its outer edge; for layer 0, the peak */
    int64_t inside; /* fewer steps than this are under the curve at any height */
} layers[LAYERS];

static void build_layers(void) {
    const double base_width = LAYER_AREA / density(TAIL_START);
    layers[0].step = base_width * 0x1p-52;
    layers[0].floor = 1;
    layers[0].inside = (int64_t)(TAIL_START / base_width * 0x1p52);
    double width = TAIL_START;
    for (int i = LAYERS - 1; i > 0; i--) {
        layers[i].step = width * 0x1p-52;
        layers[i].floor = density(width);
        const double above = i > 1 ? sqrt(-2 * logarithm(LAYER_AREA / width + layers[i].floor)) : 0;
        layers[i].inside = (int64_t)(above / width * 0x1p52);
        width = above;
    }
}

static double tail(sbi_random *random) {
    for (;;) {
        const double x = -logarithm(1 - sbi_random_uniform(random)) / TAIL_START;
        const double y = -logarithm(1 - sbi_random_uniform(random));
        if (y + y > x * x) {
            return TAIL_START + x;
        }
    }
}

double sbi_random_normal(sbi_random *random) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_layers);
    for (;;) {
        const uint64_t word = sbi_random_bits(random); /* 52 bits of steps, a sign, 8 of layer */
        const int i = (int)(word % LAYERS);
        const int64_t steps = (int64_t)(word << 3 >> 12);
        const double x = (double)steps * layers[i].step * (1 - (int)(word >> 7 & 2));
        if (steps < layers[i].inside) {
            return x;
        }
        if (i == 0) {
            return steps >> 8 & 1 ? -tail(random) : tail(random);
        }
        const double height = layers[i - 1].floor - layers[i].floor;
        if (height * sbi_random_uniform(random) + layers[i].floor < density(x)) {
            return x;
        }
    }
}
