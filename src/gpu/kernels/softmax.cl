/* Softmax, log-softmax, logsumexp and cross-entropy, as passes of rows.h. Cross-entropy is
 * logsumexp with targets. */
#include "gpu/kernels/rows.h"
#include "gpu/kernels/softmax_params.h"
#include "math/exp.h"
#include "math/log.h"

typedef struct measures {
    float m, s;
} measures;

/* Passes 0 and 1, over a thread's terms, which lie `apart` from each other. */
INLINE measures measure(const gpu_rows *rows, const seat *s, LOCAL float *room,
                        GLOBAL float *ledger, GLOBAL const float *x, int64_t apart) {
    measures row = {fold_start(true), 0.0f};
    EACH_TERM(d, terms_in(rows, s, 0)) {
        row.m = vf_maximum(row.m, x[d * apart]);
    }
    row.m = settle(rows, s, room, ledger, 0, 0, row.m);
    EACH_TERM(d, terms_in(rows, s, 1)) {
        row.s += vf_exp_nonpositive(x[d * apart] - row.m);
    }
    row.s = settle(rows, s, room, ledger, 1, 0, row.s);
    return row;
}

KERNEL(softmax_forward, ROWS_THREADS, softmax_params, GLOBAL float *ledger, WRITES(float) out,
       READS(float) x) {
    SHARED float room[ROWS_THREADS];
    const seat s = take_seat(&p.rows, GROUP);
    const gpu_walk *xs = &p.views[SOFTMAX_X], *outs = &p.views[SOFTMAX_OUT];
    x += start_of(&p.rows, &s, xs);
    out += start_of(&p.rows, &s, outs);
    const measures row = measure(&p.rows, &s, room, ledger, x, xs->step);
    if (p.logs) {
        const float log_s = vf_log(row.s);
        EACH_TERM(d, terms_in(&p.rows, &s, LAST_PASS)) {
            out[d * outs->step] = vf_canonical((x[d * xs->step] - row.m) - log_s);
        }
    } else {
        EACH_TERM(d, terms_in(&p.rows, &s, LAST_PASS)) {
            out[d * outs->step] = vf_canonical(vf_exp_nonpositive(x[d * xs->step] - row.m) / row.s);
        }
    }
}

KERNEL(softmax_backward, ROWS_THREADS, softmax_params, GLOBAL float *ledger, WRITES(float) out,
       READS(float) y, READS(float) grad) {
    SHARED float room[ROWS_THREADS];
    const seat s = take_seat(&p.rows, GROUP);
    const gpu_walk *ys = &p.views[SOFTMAX_X], *grads = &p.views[SOFTMAX_GRAD],
                   *outs = &p.views[SOFTMAX_OUT];
    y += start_of(&p.rows, &s, ys);
    grad += start_of(&p.rows, &s, grads);
    out += start_of(&p.rows, &s, outs);
    float total = 0.0f;
    EACH_TERM(d, terms_in(&p.rows, &s, 0)) {
        total += grad[d * grads->step] * (p.logs ? 1.0f : y[d * ys->step]);
    }
    total = settle(&p.rows, &s, room, ledger, 0, 0, total);
    EACH_TERM(d, terms_in(&p.rows, &s, LAST_PASS)) {
        const float g = grad[d * grads->step], result = y[d * ys->step];
        out[d * outs->step] = vf_canonical(p.logs ? vf_fma(-vf_exp_nonpositive(result), total, g)
                                                  : result * (g - total));
    }
}

INLINE float weight_of(const softmax_params *p, GLOBAL const float *weight, int64_t index) {
    return weight ? weight[p->weight + index] : 1.0f;
}

KERNEL(logsumexp_forward, ROWS_THREADS, softmax_params, GLOBAL float *ledger, WRITES(float) out,
       WRITES(float) statistics, WRITES(float) shares, READS(float) x, READS(int64_t) targets,
       READS(float) weight) {
    SHARED float room[ROWS_THREADS];
    const seat s = take_seat(&p.rows, GROUP);
    const int64_t apart = p.views[SOFTMAX_X].step;
    x += start_of(&p.rows, &s, &p.views[SOFTMAX_X]);
    const measures row = measure(&p.rows, &s, room, ledger, x, apart);
    const float log_s = vf_log(row.s);
    float surprise = 0.0f;
    EACH_TERM(d, terms_in(&p.rows, &s, 2)) {
        surprise += (log_s - (x[d * apart] - row.m)) * weight_of(&p, weight, s.first + d);
    }
    surprise = settle(&p.rows, &s, room, ledger, 2, 0, surprise);
    if (!s.leads_row) {
        return;
    }
    if (statistics) {
        statistics[p.statistics + s.row] = row.m;
        statistics[p.statistics + p.rows.kept.count + s.row] = row.s;
    }
    if (!targets) {
        out[p.out + s.row] =
            vf_abs(row.m) == __builtin_inff() ? row.m : vf_canonical(row.m + log_s);
        return;
    }
    const int64_t target = targets[p.targets + s.row];
    float share = 0.0f, loss = 0.0f;
    if (target != p.ignore_index) {
        share = weight_of(&p, weight, target);
        loss = (p.kept * share) * (log_s - (x[target * apart] - row.m));
        loss = p.smoothed ? loss + p.spread * surprise : loss;
    }
    out[p.out + s.row] = vf_canonical(loss);
    if (shares) {
        shares[p.shares + s.row] = share;
    }
}

/* With smoothing, `total_weight` holds W. */
KERNEL(logsumexp_backward, ROWS_THREADS, softmax_params, WRITES(float) out, READS(float) x,
       READS(float) grad, READS(float) statistics, READS(int64_t) targets, READS(float) weight,
       READS(float) total_weight) {
    const seat s = take_seat(&p.rows, GROUP);
    const gpu_walk *xs = &p.views[SOFTMAX_X], *outs = &p.views[SOFTMAX_OUT];
    x += start_of(&p.rows, &s, xs);
    out += start_of(&p.rows, &s, outs);
    const int64_t target = targets ? targets[p.targets + s.row] : -1;
    const bool ignored = targets && target == p.ignore_index;
    const float k = grad[p.grad + s.row], m = statistics[p.statistics + s.row];
    const float own = targets && !ignored ? p.kept * weight_of(&p, weight, target) : 1.0f;
    const float whole = p.smoothed ? own + p.spread * total_weight[0] : own;
    const float factor = (k * whole) / statistics[p.statistics + p.rows.kept.count + s.row];
    EACH_TERM(d, s.count) {
        float dx = vf_exp_nonpositive(x[d * xs->step] - m) * factor;
        dx = p.smoothed ? dx - (k * p.spread) * weight_of(&p, weight, s.first + d) : dx;
        dx = s.first + d == target ? dx - k * own : dx;
        out[d * outs->step] = ignored ? 0.0f : vf_canonical(dx);
    }
}

/* Lowers `offender` to the position of each target that is neither a class nor ignored. */
KERNEL(check_targets, ROWS_THREADS, targets_params, GLOBAL uint32_t *offender,
       READS(int64_t) targets) {
    const int64_t index = GROUP * ROWS_THREADS + THREAD;
    const int64_t target = index < p.count ? targets[p.offset + index] : p.ignore_index;
    if ((target < 0 || target >= p.classes) && target != p.ignore_index) {
        ATOMIC_MIN(offender, index);
    }
}
