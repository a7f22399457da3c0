/* The layer, RMS and batch norms, as passes of rows.h. */
#include "gpu/kernels/norm_params.h"
#include "gpu/kernels/rows.h"

INLINE float blend(float old, float now, float momentum) {
    return vf_canonical((1.0f - momentum) * old + momentum * now);
}

/* A row is a group. */
KERNEL(norm_forward, ROWS_THREADS, norm_params, GLOBAL float *ledger, WRITES(float) out,
       WRITES(float) statistics, WRITES(float) updated, READS(float) x, READS(float) weight,
       READS(float) bias, READS(float) running_mean, READS(float) running_var) {
    SHARED float room[ROWS_THREADS];
    const seat s = take_seat(&p.rows, GROUP);
    const gpu_walk *xs = &p.views[NORM_X], *outs = &p.views[NORM_OUT];
    x += start_of(&p.rows, &s, xs);
    out += start_of(&p.rows, &s, outs);
    float mean = 0.0f, squares = 0.0f;
    EACH_TERM(d, terms_in(&p.rows, &s, 0)) {
        mean += x[term_at(&s, xs, d)];
    }
    mean = settle(&p.rows, &s, room, ledger, 0, 0, mean) / p.n;
    EACH_TERM(d, terms_in(&p.rows, &s, 1)) {
        const float deviation = x[term_at(&s, xs, d)] - mean;
        squares += deviation * deviation;
    }
    squares = settle(&p.rows, &s, room, ledger, 1, 0, squares);
    mean = p.fixed ? running_mean[p.running_mean + s.row] : mean;
    const float variance = p.fixed ? running_var[p.running_var + s.row] : squares / p.n;
    const float r = 1.0f / vf_sqrt(variance + p.eps);
    EACH_TERM(d, terms_in(&p.rows, &s, LAST_PASS)) {
        const int64_t feature = p.channels ? s.row : s.first + d;
        const float w = weight ? weight[p.weight + feature] : 1.0f,
                    b = bias ? bias[p.bias + feature] : -0.0f;
        out[term_at(&s, outs, d)] = vf_canonical(vf_fma((x[term_at(&s, xs, d)] - mean) * r, w, b));
    }
    if (s.leads_row && statistics) {
        statistics[p.statistics + s.row] = mean;
        statistics[p.statistics + p.rows.kept.count + s.row] = r;
    }
    if (s.leads_row && updated) {
        updated[p.updated + s.row] = blend(running_mean[p.running_mean + s.row], mean, p.momentum);
        updated[p.updated + p.rows.kept.count + s.row] =
            blend(running_var[p.running_var + s.row], squares / p.n_less_one, p.momentum);
    }
}

/* From the sums of g * h and of g over a feature, which is the thread's row. */
INLINE void deliver(const norm_params *p, const seat *s, GLOBAL float *weight_grad,
                    GLOBAL float *bias_grad, float slope, float shift) {
    if (s->leads_row && weight_grad) {
        weight_grad[p->weight_grad + s->row] = vf_canonical(slope);
    }
    if (s->leads_row && bias_grad) {
        bias_grad[p->bias_grad + s->row] = vf_canonical(shift);
    }
}

/* The contract's u for a layer or RMS norm, and g for batch norm. */
INLINE float weighted(const norm_params *p, const seat *s, GLOBAL const float *grad,
                      GLOBAL const float *weight, int d) {
    const float w = weight && !p->channels ? weight[p->weight + s->first + d] : 1.0f;
    return grad[term_at(s, &p->views[NORM_GRAD], d)] * w;
}

/* A row is a group. A channel's two sums are also its parameters' gradients. */
KERNEL(norm_backward, ROWS_THREADS, norm_params, GLOBAL float *ledger, WRITES(float) out,
       WRITES(float) weight_grad, WRITES(float) bias_grad, READS(float) x, READS(float) grad,
       READS(float) weight, READS(float) statistics) {
    SHARED float room[ROWS_THREADS];
    const seat s = take_seat(&p.rows, GROUP);
    const gpu_walk *xs = &p.views[NORM_X], *outs = &p.views[NORM_OUT];
    const int64_t x_start = start_of(&p.rows, &s, xs), out_start = start_of(&p.rows, &s, outs);
    grad += start_of(&p.rows, &s, &p.views[NORM_GRAD]);
    const float mean = p.centered ? statistics[p.statistics + s.row] : 0.0f;
    const float r = statistics[p.statistics + p.rows.kept.count + s.row];
    float slope = 0.0f, shift = 0.0f;
    EACH_TERM(d, terms_in(&p.rows, &s, 0)) {
        const float u = weighted(&p, &s, grad, weight, d);
        slope += x ? u * ((x[x_start + term_at(&s, xs, d)] - mean) * r) : 0.0f;
        shift += u;
    }
    slope = settle(&p.rows, &s, room, ledger, 0, 0, slope);
    shift = settle(&p.rows, &s, room, ledger, 0, 1, shift);
    deliver(&p, &s, weight_grad, bias_grad, slope, shift);
    slope = slope / p.n;
    shift = p.centered ? shift / p.n : 0.0f;
    const float factor = weight && p.channels ? r * weight[p.weight + s.row] : r;
    EACH_TERM(d, out ? terms_in(&p.rows, &s, LAST_PASS) : 0) {
        const float u = weighted(&p, &s, grad, weight, d);
        const float h = p.fixed ? 0.0f : (x[x_start + term_at(&s, xs, d)] - mean) * r;
        out[out_start + term_at(&s, outs, d)] =
            vf_canonical((p.fixed ? u : vf_fma(-h, slope, u - shift)) * factor);
    }
}

/* The gradients of a layer or RMS norm's parameters. A row is a feature, with a term from each
 * group. */
KERNEL(norm_parameters, ROWS_THREADS, norm_params, GLOBAL float *ledger, WRITES(float) weight_grad,
       WRITES(float) bias_grad, READS(float) x, READS(float) grad, READS(float) statistics) {
    SHARED float room[ROWS_THREADS];
    const seat s = take_seat(&p.rows, GROUP);
    const gpu_walk *xs = &p.views[NORM_X], *grads = &p.views[NORM_GRAD];
    x += start_of(&p.rows, &s, xs);
    grad += start_of(&p.rows, &s, grads);
    statistics += p.statistics + s.first;
    float slope = 0.0f, shift = 0.0f;
    EACH_TERM(d, terms_in(&p.rows, &s, 0)) {
        const float g = grad[d * grads->step], mean = p.centered ? statistics[d] : 0.0f;
        slope += g * ((x[d * xs->step] - mean) * statistics[p.rows.n + d]);
        shift += g;
    }
    slope = settle(&p.rows, &s, room, ledger, 0, 0, slope);
    shift = settle(&p.rows, &s, room, ledger, 0, 1, shift);
    deliver(&p, &s, weight_grad, bias_grad, slope, shift);
}
