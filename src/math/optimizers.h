/* The optimisers' steps, lane by lane. Include a vector layer (cpu/simd/simd.h) and a definition of
 * sbi_update_rule (base/args/update.h) first. No result is canonical. */
#ifndef SBI_MATH_OPTIMIZERS_H
#define SBI_MATH_OPTIMIZERS_H

/* The gradient g of the parameter p, as the steps below take it. */
INLINE vf vf_update_gradient(const sbi_update_rule *rule, vf g, vf p) {
    g = vf_from_bits(vf_to_bits(g) ^ ((uint32_t)rule->maximize << 31));
    return rule->penalty != 0 ? vf_fma(vf_splat(rule->penalty), p, g) : g;
}

/* Advances SGD's buffer, and returns what takes the gradient's place. */
INLINE vf vf_momentum(const sbi_update_rule *rule, vf g, vf *buffer) {
    const vf momentum = vf_splat(rule->keep[0]);
    *buffer = rule->fresh ? g : vf_fma(vf_splat(rule->take[0]), g, momentum * *buffer);
    return rule->nesterov ? vf_fma(momentum, *buffer, g) : *buffer;
}

INLINE vf vf_sgd(const sbi_update_rule *rule, vf g, vf p) {
    return vf_fma(vf_splat(-rule->rate), g, p);
}

/* Advances the moments, which start at +0, and returns the new parameter. */
INLINE vf vf_adam(const sbi_update_rule *rule, vf g, vf p, vf *m, vf *v) {
    *m = rule->take[0] < 0.5f ? vf_fma(vf_splat(rule->take[0]), g - *m, *m)
                              : vf_fma(vf_splat(-rule->keep[0]), g - *m, g);
    *v = vf_fma(vf_splat(rule->take[1]) * g, g, vf_splat(rule->keep[1]) * *v);
    const vf divisor = vf_fma(vf_sqrt(*v), vf_splat(rule->unbias), vf_splat(rule->eps));
    const vf change = vf_splat(rule->rate) * (*m / divisor);
    return p - (rule->decay != 0 ? vf_fma(vf_splat(rule->decay), p, change) : change);
}

INLINE vf vf_clip_value(vf g, float limit) {
    return vf_smaller(vf_splat(limit), vf_larger(vf_splat(-limit), g));
}

#endif
