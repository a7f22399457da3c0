/* Rounding, division with a remainder, and the operations on integers' bits. */
#include "ops/elementwise.h"
#include "samebits/arithmetic.h"

SBI_DEFINE_UNARY(floor, SBI_NUMBERS, SBI_FLAT)
SBI_DEFINE_UNARY(ceil, SBI_NUMBERS, SBI_FLAT)
SBI_DEFINE_UNARY(round, SBI_NUMBERS, SBI_FLAT)
SBI_DEFINE_UNARY(trunc, SBI_NUMBERS, SBI_FLAT)
SBI_DEFINE_UNARY(sign, SBI_NUMBERS, SBI_FLAT)

SBI_DEFINE_BINARY(floor_divide, SBI_NUMBERS, SBI_FLAT, SBI_FLAT)
SBI_DEFINE_BINARY(trunc_divide, SBI_NUMBERS, SBI_FLAT, SBI_FLAT)
SBI_DEFINE_BINARY(remainder, SBI_NUMBERS, SBI_UNCHANGED, {SBI_MAP_remainder_grad, "gab"})
SBI_DEFINE_BINARY(fmod, SBI_NUMBERS, SBI_UNCHANGED, {SBI_MAP_fmod_grad, "gab"})

SBI_DEFINE_BINARY(bitwise_and, SBI_INTEGERS, SBI_NO_GRADIENT)
SBI_DEFINE_BINARY(bitwise_or, SBI_INTEGERS, SBI_NO_GRADIENT)
SBI_DEFINE_BINARY(bitwise_xor, SBI_INTEGERS, SBI_NO_GRADIENT)
SBI_DEFINE_BINARY(left_shift, SBI_INTEGERS, SBI_NO_GRADIENT)
SBI_DEFINE_BINARY(right_shift, SBI_INTEGERS, SBI_NO_GRADIENT)

/* A bool has only one bit to turn. */
sb_status sb_bitwise_not(sb_context *context, sb_tensor **out, const sb_tensor *x) {
    static const sbi_elementwise spec = {"bitwise_not", {"x"}, SBI_MAP_bitwise_not, SBI_INTEGERS};
    return x && sb_tensor_dtype(x) == SB_BOOL ? sb_logical_not(context, out, x)
                                              : sbi_elementwise_run(context, out, &spec, &x);
}
