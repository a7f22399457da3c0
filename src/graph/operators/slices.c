/* Cutting tensors apart, and joining them. */
#include "base/memory.h"
#include "graph/operators/recipe.h"

static sbi_ref slice(sbi_work *w) {
    sbi_ref x = w->in[0];
    sbi_ints starts, ends, given, steps;
    NEED(w, sbi_list(w, 1, "starts", &starts));
    NEED(w, sbi_list(w, 2, "ends", &ends));
    NEED(w, sbi_list(w, 3, "axes", &given));
    NEED(w, sbi_node_ints(w->run, 4, &steps));
    const int n = starts.count;
    EXPECT(w,
           ends.count == n && (!given.count || given.count == n) &&
               (!steps.count || steps.count == n),
           "there are %d starts, so ends, axes and steps must have as many", n);
    for (; given.count < n; given.count++) {
        given.at[given.count] = given.count;
    }
    int axes[SBI_INTS_ROOM];
    NEED(w, sbi_axes_check(&given, x->view.ndim, axes));
    for (int i = 0; x && i < n; i++) {
        /* Unlike in Python, a backward slice that starts before the axis has its first element. */
        const int64_t start = sbi_max(starts.at[i], -x->view.shape[axes[i]]);
        x = DO(w, sb_slice, x, axes[i], start, ends.at[i], steps.count ? steps.at[i] : 1);
    }
    return x;
}

/* A size for each output: the given ones, or else equal shares with a smaller last one. */
static const int64_t *split_sizes(sbi_work *w, int64_t total, int64_t *room) {
    const int64_t count = (int64_t)w->run->output_count;
    const sbi_onnx_attribute *listed = sbi_attribute(w->node, "split");
    const sbi_ref given = w->in[1];
    const int64_t found = listed ? (int64_t)listed->count : given ? sb_tensor_count(given) : 0;
    EXPECT(w, found == 0 || found == count, "split has %" PRId64 " sizes for %" PRId64 " outputs",
           found, count);
    if (found && listed) {
        return listed->ints;
    }
    if (found) {
        EXPECT(w, given->view.dtype == SB_INT64, "split must be int64");
        NEED(w, sb_tensor_read(w->run->context, given, room, (size_t)count * sizeof *room));
        return room;
    }
    EXPECT(w, w->node->opset >= 18 || total % count == 0,
           "an axis of %" PRId64 " has no %" PRId64 " equal parts", total, count);
    const int64_t share = sbi_ceil_div(total, count);
    for (int64_t i = 0; i < count; i++) {
        room[i] = sbi_max(0, sbi_min(share, total - i * share));
    }
    return room;
}

static sb_status check_part(int64_t size, int64_t start, int64_t total, bool is_last) {
    if (is_last ? size == total - start : size >= 0 && size <= total - start) {
        return SB_OK;
    }
    return SBI_FAIL(SB_ERROR_VALUE,
                    "the sizes in split must add up to %" PRId64 ", and none may be negative",
                    total);
}

static sbi_ref split_along(sbi_work *w, int axis, int64_t *room) {
    const int64_t total = w->in[0]->view.shape[axis], *sizes = split_sizes(w, total, room);
    int64_t start = 0;
    for (size_t i = 0; sizes && i < w->run->output_count; i++) {
        NEED(w, check_part(sizes[i], start, total, i + 1 == w->run->output_count));
        sbi_give(w, i, sbi_part(w, w->in[0], axis, start, start + sizes[i]));
        start += sizes[i];
    }
    return NULL;
}

static sbi_ref split(sbi_work *w) {
    int axis;
    NEED(w, sbi_axis(w, 0, w->in[0]->view.ndim, &axis));
    int64_t *room = sbi_alloc((uint64_t)w->run->output_count * sizeof *room);
    NEED(w, room ? SB_OK : SB_ERROR_MEMORY);
    split_along(w, axis, room);
    sbi_free(room);
    return NULL;
}

static sb_status check_split(const sbi_onnx_node *node) {
    const int64_t count = (int64_t)node->output_count;
    if (count == 0 || sbi_attribute_int(node, "num_outputs", count) != count) {
        return SBI_FAIL(SB_ERROR_VALUE, "num_outputs must be the number of outputs, %" PRId64,
                        count);
    }
    return SB_OK;
}

/* The part at a position, where input 2 lists every part's size. */
static sbi_ref listed_part(sbi_work *w, int axis, int64_t at, int64_t count, int64_t *sizes) {
    NEED(w, sb_tensor_read(w->run->context, w->in[2], sizes, (size_t)count * sizeof *sizes));
    const int64_t total = w->in[0]->view.shape[axis];
    int64_t start = 0, end = 0;
    for (int64_t i = 0; i < count; i++) {
        NEED(w, check_part(sizes[i], end, total, i + 1 == count));
        start = i == at ? end : start;
        end += sizes[i];
    }
    return sbi_part(w, w->in[0], axis, start, start + sizes[at]);
}

/* Its inputs are the tensor, the position, and the size or sizes of the parts. */
static sbi_ref sequence_part(sbi_work *w) {
    const sbi_ref x = w->in[0], given = w->in[2];
    const bool is_list = given && given->view.ndim > 0;
    int axis;
    int64_t at = 0, size = 1;
    NEED(w, sbi_axis(w, 0, x->view.ndim, &axis));
    NEED(w, sbi_node_int(w->run, 1, &at));
    NEED(w, is_list ? SB_OK : sbi_node_int(w->run, 2, &size));
    EXPECT(w, size > 0, "split is %" PRId64 ", but must be positive", size);
    const int64_t total = x->view.shape[axis];
    const int64_t count = is_list ? sb_tensor_count(given) : total ? (total - 1) / size + 1 : 0;
    EXPECT(w, at >= -count && at < count,
           "position is %" PRId64 ", but there are %" PRId64 " parts", at, count);
    at += at < 0 ? count : 0;
    if (!given && !sbi_attribute_int(w->node, "keepdims", 1)) {
        return DO(w, sb_select, x, axis, at);
    }
    if (!is_list) {
        return sbi_part(w, x, axis, at * size, at * size + sbi_min(size, total - at * size));
    }
    EXPECT(w, given->view.dtype == SB_INT64, "split must be int64");
    int64_t *sizes = sbi_alloc((uint64_t)count * sizeof *sizes);
    const sbi_ref part =
        sizes ? listed_part(w, axis, at, count, sizes) : sbi_keep(w, SB_ERROR_MEMORY);
    sbi_free(sizes);
    return part;
}

/* PyTorch's exports join an empty vector to a tensor of any shape, as torch.cat allows. */
static sbi_ref concat(sbi_work *w) {
    sbi_ref *parts = (sbi_ref *)sbi_alloc((uint64_t)w->run->input_count * sizeof(sbi_ref));
    NEED(w, parts ? SB_OK : SB_ERROR_MEMORY);
    size_t count = 0;
    for (size_t i = 0; i < w->run->input_count; i++) {
        const bool blank = w->in[i]->view.ndim == 1 && w->in[i]->view.shape[0] == 0;
        if (!blank || (count == 0 && i + 1 == w->run->input_count)) {
            parts[count++] = w->in[i];
        }
    }
    int axis = 0;
    sbi_went_well(w, sbi_axis(w, 0, parts[0]->view.ndim, &axis));
    const sbi_ref result = count == 1 ? parts[0] : DO(w, sb_concat, parts, count, axis);
    sbi_free((void *)parts);
    return result;
}

static sbi_ref trilu(sbi_work *w) {
    int64_t diagonal = 0;
    NEED(w, sbi_node_int(w->run, 1, &diagonal));
    return DO(w, sbi_attribute_int(w->node, "upper", 1) ? sb_triu : sb_tril, w->in[0], diagonal);
}

static const sbi_recipe recipes[] = {
    OPERATOR("Slice", 1, 1, 1, 1, slice, ATTRIBUTES("starts:I! ends:I! axes:I")),
    OPERATOR("Slice", 10, 3, 5, 1, slice, READS(FROM(1))),
    OPERATOR("Split", 2, 1, 1, SBI_ANY_NUMBER, split, ATTRIBUTES("axis:i split:I"),
             .check = check_split),
    OPERATOR("Split", 13, 1, 2, SBI_ANY_NUMBER, split, ATTRIBUTES("axis:i num_outputs:i"),
             READS(FROM(1)), .check = check_split),
    OPERATOR(SBI_ONNX_PART, 11, 2, 3, 1, sequence_part, ATTRIBUTES("axis:i keepdims:i"),
             READS(FROM(1))),
    OPERATOR("Concat", 4, 1, SBI_ANY_NUMBER, 1, concat, ATTRIBUTES("axis:i!")),
    OPERATOR("Trilu", 14, 1, 2, 1, trilu, ATTRIBUTES("upper:i"), READS(FROM(1))),
};

FAMILY(slice, recipes);
