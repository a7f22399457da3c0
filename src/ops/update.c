#include "ops/update.h"

#include "base/error.h"
#include "base/fpmode.h"
#include "base/integer.h"
#include "math/bits.h"

const char *sbi_optimizer_name(sb_optimizer_kind kind) {
    static const char *const names[] = {[SB_SGD] = "SGD", [SB_ADAM] = "Adam", [SB_ADAMW] = "AdamW"};
    return (size_t)kind < SBI_COUNT(names) ? names[kind] : NULL;
}

sb_status sbi_update_check(sb_optimizer_kind kind, const sb_optimizer_options *settings) {
    static const struct range {
        double least, most;
        const char *words;
    } amount = {0, FLT_MAX, "at least 0, and finite as a float32"},
      fraction = {0, 1 - DBL_EPSILON / 2, "at least 0 and under 1"},
      finite = {-FLT_MAX, FLT_MAX, "finite as a float32"};
    const struct {
        const char *name;
        double value;
        const struct range *range;
    } numbers[] = {
        {"lr", settings->lr, &amount},
        {"weight_decay", settings->weight_decay, &amount},
        {"beta1", settings->beta1, &fraction},
        {"beta2", settings->beta2, &fraction},
        {"eps", settings->eps, &amount},
        {"momentum", settings->momentum, &amount},
        {"dampening", settings->dampening, &finite},
    };
    const char *name = sbi_optimizer_name(kind);
    if (!name) {
        return SBI_FAIL(SB_ERROR_VALUE, "kind is %d, which is no sb_optimizer_kind", (int)kind);
    }
    for (size_t i = 0; i < SBI_COUNT(numbers); i++) {
        const struct range *range = numbers[i].range;
        if (!(numbers[i].value >= range->least && numbers[i].value <= range->most)) {
            return SBI_FAIL(SB_ERROR_VALUE, "%s: %s is %g, but must be %s", name, numbers[i].name,
                            numbers[i].value, range->words);
        }
    }
    if (settings->nesterov && (settings->momentum == 0 || settings->dampening != 0)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "%s: momentum is %g and dampening is %g, but nesterov needs some momentum "
                        "and no dampening",
                        name, settings->momentum, settings->dampening);
    }
    return SB_OK;
}

/* 1 - beta^step, by squaring. It works on the complement, so a beta near 1 cancels nothing. */
static double bias_correction(double beta, int64_t step) {
    double c = 0;
    for (int bit = 63 - __builtin_clzll((uint64_t)step); bit >= 0; bit--) {
        c = c * (2 - c);
        c = step >> bit & 1 ? c + (1 - c) * (1 - beta) : c;
    }
    return c;
}

/* In float64, since rounding beta2 = 0.999 first would put 1 - beta2 out by 200 ulp. Not inlined,
 * so that the arithmetic stays inside the floating-point mode. */
static __attribute__((noinline)) int derive(sbi_update_rule *rule, sb_optimizer_kind kind,
                                            const sb_optimizer_options *settings, int64_t step) {
    *rule = (sbi_update_rule){.maximize = settings->maximize};
    if (kind == SB_ADAMW) {
        rule->decay = (float)(settings->lr * settings->weight_decay);
    } else {
        rule->penalty = (float)settings->weight_decay;
    }
    if (kind == SB_SGD) {
        rule->rate = (float)settings->lr;
        rule->keep[0] = (float)settings->momentum;
        rule->take[0] = (float)(1 - settings->dampening);
        rule->nesterov = settings->nesterov;
        return rule->keep[0] != 0;
    }
    const double betas[] = {settings->beta1, settings->beta2};
    for (int i = 0; i < 2; i++) {
        rule->keep[i] = (float)betas[i];
        rule->take[i] = (float)(1 - betas[i]);
    }
    rule->rate = (float)(settings->lr / bias_correction(betas[0], step));
    rule->unbias = (float)(1 / __builtin_sqrt(bias_correction(betas[1], step)));
    rule->eps = (float)settings->eps;
    return 2;
}

int sbi_update_derive(sbi_update_rule *rule, sb_optimizer_kind kind,
                      const sb_optimizer_options *settings, int64_t step) {
    const sbi_fpmode caller = sbi_fpmode_enter();
    const int moments = derive(rule, kind, settings, step);
    sbi_fpmode_leave(caller);
    return moments;
}

static sb_status check_limit(const char *name, double limit) {
    return limit >= 0 ? SB_OK
                      : SBI_FAIL(SB_ERROR_VALUE, "%s is %g, but must be at least 0", name, limit);
}

sb_status sbi_clip_norm(const sbi_call *call, const sbi_view *norm, const sbi_update_item *items,
                        int64_t count, double max_norm, bool error_if_nonfinite) {
    SBI_TRY(check_limit("clip_grad_norm: max_norm", max_norm));
    sbi_update_args args = {SBI_UPDATE_NORM, items, count, norm, max_norm};
    SBI_TRY(call->backend->update(&call->exec, &args));
    if (error_if_nonfinite) {
        uint32_t bits;
        SBI_TRY(call->backend->read(&call->exec, norm, 0, 1, &bits));
        if (bits >= 0x7f800000) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "clip_grad_norm: the norm is %s, and error_if_nonfinite is set",
                            bits == SBI_NAN_BITS ? "NaN" : "infinite");
        }
    }
    const sbi_call steady = sbi_call_to_the_end(call);
    args.kind = SBI_UPDATE_CLIP_NORM;
    return steady.backend->update(&steady.exec, &args);
}

sb_status sbi_clip_value(const sbi_call *call, const sbi_update_item *items, int64_t count,
                         double clip_value) {
    SBI_TRY(check_limit("clip_grad_value: clip_value", clip_value));
    const sbi_call steady = sbi_call_to_the_end(call);
    const sbi_update_args args = {SBI_UPDATE_CLIP_VALUE, items, count, .limit = clip_value};
    return steady.backend->update(&steady.exec, &args);
}
