/* Arithmetic and its gradients, lane by lane. Include a vector layer first (cpu/simd/simd.h).
 * g is the gradient of the result y. The caller makes NaNs canonical. */
#ifndef SBI_MATH_ARITHMETIC_H
#define SBI_MATH_ARITHMETIC_H

INLINE vf vf_add(vf a, vf b) {
    return a + b;
}

INLINE vf vf_subtract(vf a, vf b) {
    return a - b;
}

INLINE vf vf_multiply(vf a, vf b) {
    return a * b;
}

INLINE vf vf_divide(vf a, vf b) {
    return a / b;
}

INLINE vf vf_negative(vf x) {
    return -x;
}

INLINE vf vf_keep(vm m, vf x) {
    return vf_select(m, x, vf_splat(0));
}

INLINE vf vf_drop(vm m, vf x) {
    return vf_select(m, vf_splat(0), x);
}

INLINE vm vf_is_true(vf x) {
    return vf_differs(x, vf_splat(0));
}

INLINE vf vf_truth(vm m) {
    return vf_keep(m, vf_splat(1));
}

INLINE vf vf_relu_grad(vf g, vf y) {
    return vf_drop(vf_at_least(vf_splat(0), y), g);
}

INLINE vf vf_relu(vf x) {
    return vf_relu_grad(x, x);
}

INLINE vf vf_divisor_grad(vf g, vf b, vf y) {
    return -(g / b * y);
}

/* For a, in maximum(a, b). A tie is shared. */
INLINE vf vf_maximum_grad(vf g, vf a, vf b) {
    return vf_drop(vf_greater(b, a), vf_select(vf_equal(a, b), g * vf_splat(0.5f), g));
}

INLINE vf vf_abs_grad(vf g, vf x) {
    return vf_select(vf_greater(x, vf_splat(0)), g, vf_keep(vf_greater(vf_splat(0), x), -g));
}

INLINE vf vf_sqrt_grad(vf g, vf y) {
    return g / (y + y);
}

INLINE vf vf_if_true(vf g, vf condition) {
    return vf_keep(vf_is_true(condition), g);
}

INLINE vf vf_if_false(vf g, vf condition) {
    return vf_drop(vf_is_true(condition), g);
}

INLINE vf vf_if_greater(vf g, vf a, vf b) {
    return vf_keep(vf_greater(a, b), g);
}

INLINE vf vf_if_at_least(vf g, vf a, vf b) {
    return vf_keep(vf_at_least(a, b), g);
}

INLINE vf vf_map_equal(vf a, vf b) {
    return vf_truth(vf_equal(a, b));
}

INLINE vf vf_map_not_equal(vf a, vf b) {
    return vf_truth(vf_differs(a, b));
}

INLINE vf vf_map_greater(vf a, vf b) {
    return vf_truth(vf_greater(a, b));
}

INLINE vf vf_map_greater_equal(vf a, vf b) {
    return vf_truth(vf_at_least(a, b));
}

INLINE vf vf_map_logical_and(vf a, vf b) {
    return vf_truth(vm_and(vf_is_true(a), vf_is_true(b)));
}

INLINE vf vf_map_logical_or(vf a, vf b) {
    return vf_truth(vm_or(vf_is_true(a), vf_is_true(b)));
}

INLINE vf vf_map_logical_xor(vf a, vf b) {
    return vf_abs(vf_truth(vf_is_true(a)) - vf_truth(vf_is_true(b)));
}

INLINE vf vf_map_logical_not(vf a) {
    return vf_if_false(vf_splat(1), a);
}

INLINE vf vf_map_where(vf a, vf b, vf c) {
    return vf_select(vf_is_true(a), b, c);
}

#endif
