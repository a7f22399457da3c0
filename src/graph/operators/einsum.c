/* Einstein summation, as matrix products from left to right. */
#include <string.h>

#include "graph/operators/products.h"
#include "graph/operators/recipe.h"
#include "graph/operators/reductions.h"

/* Labels are numbered: the axes of the ellipsis, aligned at their end, then A to Z and a to z. */
enum {
    FIRST_LETTER = SB_MAX_DIMS,
    LABELS = FIRST_LETTER + 52,
    MOST_OPERANDS = 32
};

typedef struct term {
    sbi_ref x;
    int count;
    int labels[SB_MAX_DIMS];
} term;

typedef struct equation {
    term terms[MOST_OPERANDS], result;
    int64_t sizes[LABELS];
    int uses[LABELS];    /* how often the operands name it */
    size_t last[LABELS]; /* the last operand that does, or MOST_OPERANDS if the result does */
} equation;

static int label_of(char c) {
    return c >= 'A' && c <= 'Z'   ? FIRST_LETTER + c - 'A'
           : c >= 'a' && c <= 'z' ? FIRST_LETTER + 26 + c - 'a'
                                  : -1;
}

/* Reads up to a comma, an arrow or the end. *dots is where the ellipsis stands, or -1. */
static sb_status read_term(const char **text, term *t, int *dots) {
    t->count = 0;
    *dots = -1;
    for (const char *c = *text; *c && *c != ',' && strncmp(c, "->", 2) != 0; *text = ++c) {
        if (strncmp(c, "...", 3) == 0 && *dots < 0) {
            *dots = t->count;
            c += 2;
        } else if (label_of(*c) >= 0 && t->count < SB_MAX_DIMS) {
            t->labels[t->count++] = label_of(*c);
        } else if (*c != ' ') {
            return SBI_FAIL(SB_ERROR_VALUE, "the equation can't be read from '%.20s' on", c);
        }
    }
    return SB_OK;
}

static sb_status fill_ellipsis(term *t, int dots, int count) {
    if (count < 0 || (dots < 0 && count > 0) || t->count + count > SB_MAX_DIMS) {
        return SBI_FAIL(SB_ERROR_VALUE, "a term of %d letters does not fit %d axes", t->count,
                        t->count + count);
    }
    if (count > 0) {
        memmove(&t->labels[dots + count], &t->labels[dots],
                (size_t)(t->count - dots) * sizeof(int));
    }
    for (int i = 0; i < count; i++) {
        t->labels[dots + i] = FIRST_LETTER - count + i;
    }
    t->count += count;
    return SB_OK;
}

static sb_status note_sizes(equation *e, size_t operand) {
    const term *t = &e->terms[operand];
    for (int axis = 0; axis < t->count; axis++) {
        const int label = t->labels[axis];
        const int64_t size = t->x->view.shape[axis];
        if (e->uses[label]++ == 0 || e->sizes[label] == 1) {
            e->sizes[label] = size;
        } else if (size != 1 && size != e->sizes[label]) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "axis %d of input %zu has size %" PRId64
                            ", but its label has size %" PRId64 " elsewhere",
                            axis, operand, size, e->sizes[label]);
        }
        e->last[label] = operand;
    }
    return SB_OK;
}

/* Without an arrow, the result has the ellipsis and then the letters that are used once. */
static sb_status read_result(equation *e, const char *text) {
    term *result = &e->result;
    int dots = 0, width = 0;
    if (*text) {
        text += 2;
        SBI_TRY(read_term(&text, result, &dots));
    } else {
        for (int label = FIRST_LETTER; label < LABELS; label++) {
            if (e->uses[label] == 1 && result->count == SB_MAX_DIMS) {
                return SBI_FAIL(SB_ERROR_VALUE, "the result has more than %d axes", SB_MAX_DIMS);
            }
            if (e->uses[label] == 1) {
                result->labels[result->count++] = label;
            }
        }
    }
    for (int label = 0; dots >= 0 && label < FIRST_LETTER; label++) {
        width += e->uses[label] > 0;
    }
    SBI_TRY(fill_ellipsis(result, dots, width));
    for (int i = 0; i < result->count; i++) {
        if (!e->uses[result->labels[i]] || e->last[result->labels[i]] == MOST_OPERANDS) {
            return SBI_FAIL(SB_ERROR_VALUE, "a letter of the result is repeated, or in no input");
        }
        e->last[result->labels[i]] = MOST_OPERANDS;
    }
    return SB_OK;
}

static sb_status check_equation(const sbi_onnx_node *node) {
    const char *text = sbi_attribute_string(node, "equation", "");
    size_t count = 0;
    term t;
    int dots;
    do {
        text += count++ > 0;
        SBI_TRY(read_term(&text, &t, &dots));
    } while (*text == ',');
    if (*text) {
        text += 2;
        SBI_TRY(read_term(&text, &t, &dots));
    }
    if (*text || count != node->input_count || count > MOST_OPERANDS) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "the equation must have a term for each of the %zu inputs, "
                        "at most %d, and at most one result",
                        node->input_count, MOST_OPERANDS);
    }
    return SB_OK;
}

static sb_status read_equation(sbi_work *w, equation *e) {
    const char *text = sbi_attribute_string(w->node, "equation", "");
    for (size_t i = 0; i < w->run->input_count; i++) {
        term *t = &e->terms[i];
        int dots;
        t->x = w->in[i];
        text += i > 0;
        SBI_TRY(read_term(&text, t, &dots));
        SBI_TRY(fill_ellipsis(t, dots, t->x->view.ndim - t->count));
        SBI_TRY(note_sizes(e, i));
    }
    return read_result(e, text);
}

static bool has(const term *t, int label) {
    for (int i = 0; i < t->count; i++) {
        if (t->labels[i] == label) {
            return true;
        }
    }
    return false;
}

/* A view of t with the axes of `order`. Adding the strides of a repeated label takes a diagonal. */
static sbi_ref arranged(sbi_work *w, const equation *e, const term *t, const term *order) {
    NEED_MADE(w, t->x);
    sbi_view view = t->x->view;
    view.ndim = order->count;
    for (int axis = 0; axis < order->count; axis++) {
        view.shape[axis] = e->sizes[order->labels[axis]];
        view.strides[axis] = 0;
        for (int own = 0; own < t->count; own++) {
            if (t->labels[own] == order->labels[axis] && t->x->view.shape[own] > 1) {
                view.strides[axis] += t->x->view.strides[own];
            }
        }
    }
    return sbi_viewed(w, t->x, &view);
}

/* Appends the labels of t, each once and in t's order, that `other` has or lacks and that are or
 * aren't needed after operand `now`. Returns the product of their sizes, modulo 2^64. */
static int64_t pick(term *to, const equation *e, size_t now, const term *t, const term *other,
                    bool shared, bool needed) {
    uint64_t size = 1;
    for (int i = 0; i < t->count; i++) {
        const int label = t->labels[i];
        if (has(other, label) == shared && (e->last[label] > now) == needed && !has(to, label)) {
            to->labels[to->count++] = label;
            size *= (uint64_t)e->sizes[label];
        }
    }
    return (int64_t)size;
}

/* Sums over the labels that neither `other` nor anything later has. */
static term trimmed(sbi_work *w, const equation *e, size_t now, const term *t, const term *other) {
    term result = {0};
    pick(&result, e, now, t, other, true, true);
    pick(&result, e, now, t, other, false, true);
    pick(&result, e, now, t, other, true, false);
    const int kept = result.count;
    pick(&result, e, now, t, other, false, false);
    if (kept == result.count) {
        return *t;
    }
    result.x = sbi_reduced(w, sb_sum, arranged(w, e, t, &result), kept, result.count, false);
    result.count = kept;
    return result;
}

/* (batch, m, k) @ (batch, k, n), where k takes its labels in a's order. */
static term multiplied(sbi_work *w, const equation *e, size_t now, const term *a, const term *b) {
    term left = {0}, right = {0};
    const int64_t batch = pick(&left, e, now, a, b, true, true);
    const int64_t m = pick(&left, e, now, a, b, false, true);
    term result = left;
    const int64_t k = pick(&left, e, now, a, b, true, false);
    pick(&right, e, now, a, b, true, true);
    pick(&right, e, now, a, b, true, false);
    const int first_own = right.count;
    const int64_t n = pick(&right, e, now, b, a, false, true);
    if (result.count + right.count - first_own > SB_MAX_DIMS) {
        sbi_went_well(w, SBI_FAIL(SB_ERROR_VALUE, "a step has more than %d axes", SB_MAX_DIMS));
        return result;
    }
    pick(&result, e, now, b, a, false, true);
    int64_t shape[SB_MAX_DIMS] = {0};
    for (int axis = 0; axis < result.count; axis++) {
        shape[axis] = e->sizes[result.labels[axis]];
    }
    const sbi_ref product = sbi_product(w, RESHAPED(w, arranged(w, e, a, &left), batch, m, k),
                                        RESHAPED(w, arranged(w, e, b, &right), batch, k, n));
    result.x = DO(w, sb_reshape, product, result.count, shape);
    return result;
}

static sbi_ref einsum(sbi_work *w) {
    equation e = {0};
    NEED(w, read_equation(w, &e));
    term total = trimmed(w, &e, 0, &e.terms[0], &(term){0});
    for (size_t i = 1; i < w->run->input_count; i++) {
        const term next = trimmed(w, &e, i, &e.terms[i], &total);
        total = multiplied(w, &e, i, &total, &next);
    }
    return arranged(w, &e, &total, &e.result);
}

static const sbi_recipe recipes[] = {
    OPERATOR("Einsum", 12, 1, SBI_ANY_NUMBER, 1, einsum, .takes = NUMBERS,
             ATTRIBUTES("equation:s!"), .check = check_equation),
};

FAMILY(einsum, recipes);
