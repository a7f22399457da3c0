#include "cpu/attention_plan.h"

#include <assert.h>
#include <string.h>

sbi_matrix sbi_attention_head(const sbi_view *view, int64_t head) {
    static const float nothing; /* for an empty view, whose memory may be NULL */
    const int last = view->ndim - 1;
    if (view->shape[last] == 0 || view->shape[last - 1] == 0) {
        return (sbi_matrix){(float *)&nothing, 0, 1};
    }
    return (sbi_matrix){(float *)sbi_view_address(view) + sbi_view_locate(view, last - 1, head),
                        view->strides[last - 1], view->strides[last]};
}

void sbi_attention_expect(sbi_upcoming *upcoming, const sbi_view *view, int64_t head,
                          int64_t first) {
    if (!view || view->strides[view->ndim - 1] != 1 || first >= view->shape[view->ndim - 2]) {
        return;
    }
    assert(upcoming->count < (int)SBI_COUNT(upcoming->each));
    const sbi_matrix x = sbi_matrix_at(sbi_attention_head(view, head), first, 0);
    upcoming->each[upcoming->count++] =
        (sbi_upcoming_rows){x.data, x.row, sbi_min(SBI_SIDE, view->shape[view->ndim - 2] - first),
                            view->shape[view->ndim - 1]};
}

void sbi_attention_pack(const sbi_attention_plan *plan, float *to, sbi_matrix x, int64_t n,
                        int64_t width) {
    const int panel = plan->base->panel;
    if (n < SBI_SIDE) {
        memset(to, 0, (size_t)width * SBI_SIDE * sizeof *to);
    }
    plan->base->pack(to, panel, width * panel, sbi_matrix_transposed(x), width, n);
}

sbi_scoring sbi_attention_scoring(const sbi_attention_plan *plan, float *room, sbi_matrix bias,
                                  int64_t steps, int64_t lanes) {
    const int panel = plan->base->panel;
    plan->base->pack(room, panel, SBI_SIDE * panel, bias, steps, lanes);
    return (sbi_scoring){plan->scale, room};
}

void sbi_dots_clear(sbi_dots *dots) {
    *dots = (sbi_dots){dots->chains, dots->totals, dots->width};
}
