/* The list's entries for reductions, cumsum and the mean squared error. */
#include "ops/entry.h"
#include "samebits/reduce.h"
#include "samebits/softmax.h"

/* With `all`, the list of axes is ignored. */
#define OVER "keepdims", "all", "#axes"

typedef struct over {
    sbi_list axes;
    sb_reduce_options options;
} over;

static const sb_reduce_options *read_over(over *room, const double *params) {
    room->axes = sbi_param_list(params + 2);
    room->options =
        (sb_reduce_options){sizeof room->options, params[1] != 0 ? NULL : room->axes.axes,
                            room->axes.count, params[0] != 0};
    return &room->options;
}

#define OPTIONS(params) read_over(&(over){0}, params)
#define REDUCERS(X)                                                                                \
    X(sum) X(prod) X(mean) X(max) X(min) X(argmax) X(argmin) X(any) X(all) X(logsumexp)
#define REDUCER_CALL(name) SBI_CALL(name, sb_##name(context, out, in[0], OPTIONS(params)))
#define REDUCER_ENTRY(name) {#name, 1, {"x"}, {OVER}, call_##name},

REDUCERS(REDUCER_CALL)
SBI_CALL(var, sb_var(context, out, in[0], (float)params[0], OPTIONS(params + 1)))
SBI_CALL(std, sb_std(context, out, in[0], (float)params[0], OPTIONS(params + 1)))
SBI_CALL(vector_norm, sb_vector_norm(context, out, in[0], (float)params[0], OPTIONS(params + 1)))
SBI_CALL(cumprod, sb_cumprod(context, out, in[0], sbi_param_int(params[0])))
SBI_CALL(cumsum, sb_cumsum(context, out, in[0], sbi_param_int(params[0])))
SBI_CALL(mse_loss, sb_mse_loss(context, out, in[0], in[1], (sb_reduction)sbi_param_int(params[0])))

static const sbi_op operations[] = {{"var", 1, {"x"}, {"correction", OVER}, call_var},
                                    {"std", 1, {"x"}, {"correction", OVER}, call_std},
                                    {"vector_norm", 1, {"x"}, {"ord", OVER}, call_vector_norm},
                                    {"cumprod", 1, {"x"}, {"axis"}, call_cumprod},
                                    {"cumsum", 1, {"x"}, {"axis"}, call_cumsum},
                                    {"mse_loss", 1, {"x", "target"}, {"reduction"}, call_mse_loss},
                                    REDUCERS(REDUCER_ENTRY)};

const sbi_op_family sbi_reduce_ops = {operations, SBI_COUNT(operations)};
