#include "graph/operators/products.h"

#include "graph/operators/recipe.h"
#include "graph/operators/unsigned.h"
#include "ops/fused.h"

sbi_ref sbi_product(sbi_work *w, sbi_ref a, sbi_ref b) {
    if (sbi_holds_floats(a)) {
        return DO(w, sb_matmul, a, b);
    }
    return DO(w, sbi_matmul_integer, sbi_as_signed(w, a), NULL, sbi_as_signed(w, b), NULL);
}

static sbi_ref matmul(sbi_work *w) {
    return sbi_product(w, w->in[0], w->in[1]);
}

static sbi_ref turned(sbi_work *w, size_t input, const char *flag) {
    const sbi_ref x = w->in[input];
    return sbi_flag(w, flag) && x->view.ndim > 1 ? DO(w, sb_transpose, x, -2, -1) : x;
}

static sbi_ref scaled(sbi_work *w, sbi_ref x, const char *name) {
    const float factor = sbi_attribute_float(w->node, name, 1);
    return factor == 1 ? x : DO(w, sb_multiply, x, sbi_real(w, factor));
}

static sbi_ref gemm(sbi_work *w) {
    const sbi_view *a = &w->in[0]->view, *b = &w->in[1]->view;
    EXPECT(w, b->ndim == 2 && (a->ndim == 2 || w->node->opset >= 29),
           "A has shape %s and B has %s, but they must be matrices", SBI_SHAPE(a), SBI_SHAPE(b));
    const sbi_ref total = sbi_product(w, turned(w, 0, "transA"), turned(w, 1, "transB"));
    const sbi_ref y = scaled(w, total, "alpha");
    if (!y || !w->in[2] || sbi_attribute_float(w->node, "beta", 1) == 0) {
        return y;
    }
    const sbi_ref c = scaled(w, sbi_as_signed(w, w->in[2]), "beta");
    return DO(w, sb_add, y, DO(w, sb_broadcast_to, c, y->view.ndim, y->view.shape));
}

static const sbi_recipe recipes[] = {
    OPERATOR("MatMul", 1, 2, 2, 1, matmul, .takes = NUMBERS),
    OPERATOR("Gemm", 7, 2, 3, 1, gemm, .takes = NUMBERS,
             ATTRIBUTES("alpha:f beta:f transA:i transB:i")),
};

FAMILY(product, recipes);
