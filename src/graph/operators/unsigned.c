#include "graph/operators/unsigned.h"

sbi_ref sbi_as_signed(sbi_work *w, sbi_ref x) {
    return sbi_is_uint64(x) ? sbi_typed(w, x, SB_INT64) : x;
}

static sbi_ref turned(sbi_work *w, sbi_ref x) {
    return DO(w, sb_add, x, sbi_whole(w, INT64_MIN));
}

sbi_ref sbi_ordered(sbi_work *w, sbi_ref x) {
    return sbi_is_uint64(x) ? turned(w, sbi_as_signed(w, x)) : x;
}

sbi_ref sbi_unordered(sbi_work *w, sbi_ref x, sbi_ref like) {
    return sbi_is_uint64(like) ? sbi_typed(w, turned(w, x), SB_UINT64) : x;
}

static sbi_ref halved(sbi_work *w, sbi_ref x) {
    return DO(w, sb_bitwise_and, DO(w, sb_right_shift, x, sbi_whole(w, 1)),
              sbi_whole(w, INT64_MAX));
}

/* Twice the quotient of a's half is at most 1 too small. It is 0 if b has its top bit. */
sbi_ref sbi_unsigned_divide(sbi_work *w, sbi_ref a, sbi_ref b) {
    a = sbi_as_signed(w, a);
    b = sbi_as_signed(w, b);
    const sbi_ref zero = sbi_whole(w, 0);
    const sbi_ref half = DO(w, sb_trunc_divide, halved(w, a), DO(w, sb_maximum, b, zero));
    const sbi_ref low = DO(w, sb_add, half, half);
    const sbi_ref rest = DO(w, sb_subtract, a, DO(w, sb_multiply, low, b));
    const sbi_ref more = DO(w, sb_greater_equal, turned(w, rest), turned(w, b));
    return DO(w, sb_where, b, DO(w, sb_add, low, sbi_typed(w, more, SB_INT64)), zero);
}

sbi_ref sbi_unsigned_remainder(sbi_work *w, sbi_ref a, sbi_ref b) {
    const sbi_ref divisor = sbi_as_signed(w, b);
    const sbi_ref taken = DO(w, sb_multiply, sbi_unsigned_divide(w, a, b), divisor);
    return DO(w, sb_where, divisor, DO(w, sb_subtract, sbi_as_signed(w, a), taken), divisor);
}

sbi_ref sbi_unsigned_right_shift(sbi_work *w, sbi_ref a, sbi_ref b) {
    a = sbi_as_signed(w, a);
    b = sbi_as_signed(w, b);
    const sbi_ref rest = DO(w, sb_subtract, b, sbi_whole(w, 1));
    return DO(w, sb_where, b, DO(w, sb_right_shift, halved(w, a), rest), a);
}
