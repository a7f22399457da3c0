/* The QR decomposition, by Householder reflections, with LAPACK's signs. */
#ifndef SBI_OPS_QR_H
#define SBI_OPS_QR_H

#include "samebits/tensor.h"

/* x is (..., m, n), q is (..., m, k) and r is (..., k, n), where k is m if `complete`, and else the
 * lesser of m and n. Both are float32. It is not recorded. */
sb_status sbi_qr(sb_context *context, sb_tensor **q, sb_tensor **r, const sb_tensor *x,
                 bool complete);

#endif
