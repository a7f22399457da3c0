#include "llm/frequencies.h"

#include "ops/ranges.h"
#include "ops/scope.h"
#include "samebits/functions.h"
#include "samebits/shape.h"

/* Short waves keep their frequency, long ones are slowed, and those between are blended. */
static sb_status blend(sbi_scope *scope, sb_tensor **out, const sbi_rope *rope,
                       const sb_tensor *plain, const sb_tensor *slowed) {
    SBI_LET(scope, zero, sb_scalar, 0);
    SBI_LET(scope, one, sb_scalar, 1);
    SBI_LET(scope, turn, sb_scalar, 0x1.921fb6p2f);
    SBI_LET(scope, low, sb_scalar, rope->low);
    SBI_LET(scope, high, sb_scalar, rope->high);
    SBI_LET(scope, length, sb_scalar, rope->original_length);
    SBI_LET(scope, wavelength, sb_divide, turn, plain);
    SBI_LET(scope, waves, sb_divide, length, wavelength);
    SBI_LET(scope, excess, sb_subtract, waves, low);
    SBI_LET(scope, range, sb_subtract, high, low);
    SBI_LET(scope, ratio, sb_divide, excess, range);
    SBI_LET(scope, share, sb_clamp, ratio, zero, one);
    SBI_LET(scope, rest, sb_subtract, one, share);
    SBI_LET(scope, slow_part, sb_multiply, rest, slowed);
    SBI_LET(scope, plain_part, sb_multiply, share, plain);
    return sb_add(scope->context, out, slow_part, plain_part);
}

static sb_status derive(sbi_scope *scope, sb_tensor **out, const sbi_rope *rope, int64_t pairs) {
    SBI_LET(scope, index, sbi_integer_range, pairs, 0, 1);
    SBI_LET(scope, count, sbi_integer, pairs);
    SBI_LET(scope, theta, sb_scalar, rope->theta);
    SBI_LET(scope, one, sb_scalar, 1);
    SBI_LET(scope, exponent, sb_divide, index, count);
    SBI_LET(scope, power, sb_pow, theta, exponent);
    SBI_LET(scope, plain, sb_divide, one, power);
    if (rope->kind == SBI_ROPE_PLAIN) {
        return sb_copy(scope->context, out, plain);
    }
    SBI_LET(scope, factor, sb_scalar, rope->factor);
    SBI_LET(scope, slowed, sb_divide, plain, factor);
    return rope->kind == SBI_ROPE_LINEAR ? sb_copy(scope->context, out, slowed)
                                         : blend(scope, out, rope, plain, slowed);
}

sb_status sbi_rope_frequencies(sb_context *context, sb_tensor **out, const sbi_rope *rope,
                               int64_t pairs) {
    sbi_scope scope = {.context = context};
    return sbi_scope_end(&scope, derive(&scope, out, rope, pairs));
}
