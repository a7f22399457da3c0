/* Comparisons for the layers without mask registers: a true lane is all ones. */

typedef uint32_t vu __attribute__((vector_size(4 * LANES)));
typedef int32_t vi __attribute__((vector_size(4 * LANES)));
typedef int32_t vm __attribute__((vector_size(4 * LANES)));

INLINE vm vf_differs(vf a, vf b) {
    return (vm)(a != b);
}

INLINE vm vf_greater(vf a, vf b) {
    return (vm)(a > b);
}

/* Whether a has b's one set bit. */
INLINE vm vu_test(vu a, vu b) {
    return (vm)((a & b) == b);
}

INLINE vm vm_or(vm a, vm b) {
    return a | b;
}

INLINE vm vm_but(vm a, vm b) {
    return a & ~b;
}

INLINE vm vm_and(vm a, vm b) {
    return a & b;
}

INLINE vm vf_equal(vf a, vf b) {
    return (vm)(a == b);
}

INLINE vm vf_at_least(vf a, vf b) {
    return (vm)(a >= b);
}

INLINE vm vi_equal(vi a, vi b) {
    return a == b;
}

INLINE vm vi_greater(vi a, vi b) {
    return a > b;
}
