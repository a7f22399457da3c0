/* Calling the float64 function for every input would take most of the time. So a run of inputs
 * first gets cheap estimates, and only a result that may be the worst is measured properly. */
#include "support/every_float.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    RUN = 256,
    RUNS = 1 << 24,
    BATCH_RUNS = 16,
    BATCH = BATCH_RUNS * RUN
};

/* In ulp, far above an estimate's error. */
static const double margin = 0.005;

typedef struct worker {
    const float_sweep *sweep;
    atomic_uint *next_batch;
    pthread_t thread;
    float_findings found;
    uint32_t inputs[BATCH], results[BATCH], others[BATCH];
} worker;

static double capped(double x) {
    return x > 0x1p128 ? 0x1p128 : x < -0x1p128 ? -0x1p128 : x;
}

/* The last place of a float of this size. */
static double ulp_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits &= 0x7ff0000000000000;
    memcpy(&x, &bits, sizeof x);
    return (x < 0x1p-126 ? 0x1p-126 : x) * 0x1p-23;
}

double ulp_error(float got, double exact) {
    if (isnan(got) || isnan(exact)) {
        return isnan(exact) && bits_of(got) == 0x7fc00000 ? 0 : INFINITY;
    }
    return fabs(capped(got) - capped(exact)) / ulp_of(capped(exact));
}

sb_tensor *wrap_floats(float *data, int64_t count) {
    sb_tensor *tensor;
    OK(sb_tensor_wrap(&tensor, SB_FLOAT32, SHAPE(count), NULL, data, NULL, NULL));
    return tensor;
}

static void measure(worker *w, uint32_t input, float result) {
    const double error = ulp_error(result, w->sweep->exact(float_of(input)));
    if (error > w->found.error) {
        w->found.error = error;
        w->found.input = float_of(input);
    }
}

/* Whether the run is one result, for one exact value: a limit, or the outside of the domain. */
static bool is_flat(const worker *w, uint32_t first, const uint32_t *results) {
    const double start = capped(w->sweep->exact(float_of(first))),
                 end = capped(w->sweep->exact(float_of(first + RUN - 1)));
    return (start == end || (isnan(start) && isnan(end))) &&
           memcmp(results, results + 1, (RUN - 1) * sizeof *results) == 0;
}

/* Whether a parabola through three exact values, which a fourth confirms, clears the whole run. */
static bool follows_parabola(const worker *w, double x, double gap, const float *results) {
    double (*exact)(double) = w->sweep->exact;
    const double first = exact(x), middle = exact(x + 128 * gap), last = exact(x + 256 * gap);
    const double bend = ((last - middle) - (middle - first)) / (2 * 128 * 128),
                 slope = (middle - first) / 128 - 128 * bend;
    const double ulp = ulp_of(fmin(fabs(first), fabs(last)));
    const double miss = fabs(first + 54 * (slope + 54 * bend) - exact(x + 54 * gap));
    const double allowed = (w->found.error - margin) * ulp;
    /* Two at a time, which compilers don't do unasked. */
    typedef double pair __attribute__((vector_size(16)));
    typedef int64_t truths __attribute__((vector_size(16)));
    truths close = {-1, -1};
    pair at = {0, 1};
    for (int i = 0; i < RUN; i += 2, at += 2) {
        const pair error = (pair){results[i], results[i + 1]} - (first + at * (slope + at * bend));
        close &= (truths)(error * error < allowed * allowed);
    }
    return close[0] && close[1] && first * last >= 0 && miss <= margin / 4 * ulp;
}

/* Turns by the gap, again and again. Near a zero that is too coarse. */
static void measure_wave(worker *w, uint32_t first, double gap, const float *results) {
    const double c = cos(gap), s = sin(gap);
    double value = w->sweep->exact(float_of(first)), slope = w->sweep->slope(float_of(first));
    for (uint32_t i = 0; i < RUN; i++) {
        if (!(fabs(value) > 0x1p-10 &&
              fabs(results[i] - value) < (w->found.error - margin) * ulp_of(value))) {
            measure(w, first + i, results[i]);
        }
        const double next = value * c + slope * s;
        slope = slope * c - value * s;
        value = next;
    }
}

static void measure_run(worker *w, uint32_t first, const uint32_t *bits) {
    float results[RUN];
    memcpy(results, bits, sizeof results);
    const double x = float_of(first), gap = float_of(first + 1) - x;
    if (w->sweep->slope && isfinite(x) && fabs(x) >= 1) {
        measure_wave(w, first, gap, results);
    } else if (is_flat(w, first, bits)) {
        measure(w, first, results[0]);
    } else if (!follows_parabola(w, x, gap, results)) {
        for (uint32_t i = 0; i < RUN; i++) {
            measure(w, first + i, results[i]);
        }
    }
}

/* Fills `results` on the first instruction set, and compares the others with it. */
static void compute(worker *w, sb_context *context, sb_tensor *tensors[3]) {
    bool first = true;
    for (int isa = 0; w->sweep->isas >> isa; isa++) {
        if (!(w->sweep->isas >> isa & 1)) {
            continue;
        }
        select_isa(context, isa);
        OK(w->sweep->function(context, &tensors[first ? 1 : 2], tensors[0]));
        const bool differs = !first && memcmp(w->others, w->results, sizeof w->results) != 0;
        for (int i = 0; differs && i < BATCH; i++) {
            CHECK(w->others[i] == w->results[i], "0x%08x gives 0x%08x, but 0x%08x on %s",
                  w->inputs[i], w->results[i], w->others[i], info_of(context).isa);
        }
        first = false;
    }
}

/* Batches come in any order, so their digests are summed. */
static uint64_t digest_of(const worker *w) {
    uint64_t digest = w->inputs[0];
    for (int i = 0; i < BATCH; i += 2) {
        digest = (digest ^ w->results[i] ^ (uint64_t)w->results[i + 1] << 32) * 0x9e3779b97f4a7c15;
        digest = digest << 29 | digest >> 35;
    }
    return digest;
}

static void *work(void *argument) {
    worker *w = argument;
    sb_context *context = new_context(1);
    sb_tensor *tensors[] = {wrap_floats((float *)w->inputs, BATCH),
                            wrap_floats((float *)w->results, BATCH),
                            wrap_floats((float *)w->others, BATCH)};
    const uint32_t step = w->sweep->step, batches = RUNS / BATCH_RUNS / step;
    for (uint32_t batch; (batch = atomic_fetch_add(w->next_batch, 1)) < batches;) {
        for (uint32_t run = 0; run < BATCH_RUNS; run++) {
            uint32_t *inputs = w->inputs + (size_t)run * RUN;
            for (uint32_t i = 0; i < RUN; i++) {
                inputs[i] = (batch * BATCH_RUNS + run) * step * RUN + i;
            }
        }
        compute(w, context, tensors);
        for (int i = 0; i < BATCH; i += RUN) {
            measure_run(w, w->inputs[i], w->results + i);
        }
        w->found.digest += digest_of(w);
    }
    for (size_t i = 0; i < SBI_COUNT(tensors); i++) {
        sb_tensor_release(tensors[i]);
    }
    sb_context_destroy(context);
    return NULL;
}

float_findings sweep_floats(const float_sweep *sweep) {
    const int count = info_of(NULL).threads;
    worker *workers = oracle_allocate(count, sizeof *workers);
    atomic_uint next_batch = 0;
    float_findings found = {sweep->floor, NAN, 0};
    for (worker *w = workers; w < workers + count; w++) {
        w->sweep = sweep;
        w->next_batch = &next_batch;
        w->found = found;
        CHECK(pthread_create(&w->thread, NULL, work, w) == 0, "no thread");
    }
    for (worker *w = workers; w < workers + count; w++) {
        pthread_join(w->thread, NULL);
        found.digest += w->found.digest;
        if (w->found.error > found.error) {
            found.error = w->found.error;
            found.input = w->found.input;
        }
    }
    free(workers);
    return found;
}
