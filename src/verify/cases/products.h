/* Shorthand for the cases of matrix products, whose keys are OP_MxKxN_KIND[_LAYOUT]. A kind is an
 * array `KIND_values` that says what a and b hold. */
#ifndef SBI_VERIFY_CASES_PRODUCTS_H
#define SBI_VERIFY_CASES_PRODUCTS_H

#include "verify/cases.h"

/* For each layout: the end of the key, then how a and b are stored. */
#define SBI_LAYOUT_plain "", SBI_C_ORDER, SBI_C_ORDER
#define SBI_LAYOUT_at "_at", SBI_TRANSPOSED, SBI_C_ORDER
#define SBI_LAYOUT_bt "_bt", SBI_C_ORDER, SBI_TRANSPOSED
#define SBI_LAYOUT_abt "_abt", SBI_TRANSPOSED, SBI_TRANSPOSED
#define SBI_LAYOUT_strided "_strided", SBI_STRIDED, SBI_STRIDED
#define SBI_LAYOUT_reversed "_reversed", SBI_REVERSED, SBI_REVERSED

/* The fields of a case, all but its parameters and digest. `label` is the key's KIND. */
#define SBI_PRODUCT(name, m, k, n, kind, label, layout)                                            \
    SBI_PRODUCT_EXPANDED(name, m, k, n, kind, label, SBI_LAYOUT_##layout)
#define SBI_PRODUCT_EXPANDED(...) SBI_PRODUCT_FIELDS(__VA_ARGS__)
#define SBI_PRODUCT_FIELDS(name, m, k, n, kind, label, suffix, a_layout, b_layout)                 \
    .key = #name "_" #m "x" #k "x" #n "_" label suffix, .op = #name, .seed = (m) + (k) + (n),      \
    .inputs[0] = SBI_INPUT(&kind##_values[0], a_layout, m, k),                                     \
    .inputs[1] = SBI_INPUT(&kind##_values[1], b_layout, k, n)

#endif
