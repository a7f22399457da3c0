/* The activations that have settings, which the recurrent operators name too. */
#ifndef SBI_GRAPH_OPERATORS_ACTIVATIONS_H
#define SBI_GRAPH_OPERATORS_ACTIVATIONS_H

#include "graph/operators/work.h"

typedef struct sbi_curve {
    const char *name;
    int setting_count; /* whether it reads neither, alpha, or both */
    float alpha, beta;
    sb_unary *plain; /* or else: */
    sbi_ref (*apply)(sbi_work *w, sbi_ref x, float alpha, float beta);
} sbi_curve;

/* With its default settings. Case is ignored; NULL if there is none of that name. */
const sbi_curve *sbi_curve_find(const char *name);

sbi_ref sbi_curve_apply(sbi_work *w, const sbi_curve *curve, sbi_ref x);

#endif
