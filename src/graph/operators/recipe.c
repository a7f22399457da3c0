/* What surrounds every operator's body: the checks of types, and the rounding of its result. */
#include "graph/operators/recipe.h"

#include "base/fpmode.h"

sb_status sbi_refuse_double(size_t input) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                    "input %zu is float64, but samebits computes in float32: export the model "
                    "with float32 tensors (with skl2onnx, from a float32 example)",
                    input);
}

static sb_status check_type(size_t input, sb_dtype dtype, uint32_t types) {
    if (types >> dtype & 1) {
        return SB_OK;
    }
    if (dtype == SB_FLOAT64 && (types & FLOATS)) {
        return sbi_refuse_double(input);
    }
    const char *wanted = types == FLOATS  ? "a float"
                         : types == BOOLS ? "bool"
                         : types == BYTES ? "int8 or uint8"
                         : types & FLOATS ? "a number"
                                          : "an integer";
    return SBI_FAIL(SB_ERROR_TYPE, "input %zu is %s, but must be %s", input, sb_dtype_name(dtype),
                    wanted);
}

sb_status sbi_input_takes(const sbi_work *w, size_t input, uint32_t types) {
    return w->in[input] ? check_type(input, w->in[input]->view.dtype, types) : SB_OK;
}

static sb_status check_types(const sbi_recipe *recipe, const sbi_node_run *run) {
    const sbi_ref first = run->inputs[0];
    if (recipe->takes) {
        SBI_TRY(check_type(0, first->view.dtype, recipe->takes));
    }
    for (size_t i = 1; i < run->input_count; i++) {
        const uint32_t bit = SBI_INPUT_BIT(i < 31 ? i : 31);
        if (!run->inputs[i] || (recipe->op.read_inputs & bit)) {
            continue;
        }
        const sb_dtype dtype = run->inputs[i]->view.dtype;
        if (!(recipe->apart & bit) && dtype != first->view.dtype) {
            return SBI_FAIL(SB_ERROR_TYPE, "input %zu is %s, but must be %s, as input 0 is", i,
                            sb_dtype_name(dtype), sb_dtype_name(first->view.dtype));
        }
        if (recipe->takes) {
            SBI_TRY(check_type(i, dtype, NUMBERS | BOOLS));
        }
    }
    return SB_OK;
}

sb_status sbi_recipe_run(const sbi_node_run *run) {
    const sbi_recipe *recipe = (const sbi_recipe *)run->op;
    SBI_TRY(check_types(recipe, run));
    sbi_work w;
    sbi_work_begin(&w, run);
    const sbi_fpmode caller = sbi_fpmode_enter();
    sbi_ref result = recipe->body(&w);
    sbi_fpmode_leave(caller);
    if (recipe->takes && !recipe->own_type) {
        result = sbi_typed(&w, result, run->inputs[0]->view.dtype);
    }
    if (result) {
        sbi_give(&w, 0, result);
    }
    return sbi_work_end(&w);
}

sb_status sbi_type_setting(const sbi_work *w, const char *name, sb_dtype *dtype) {
    const int64_t code = sbi_attribute_int(w->node, name, 0);
    return code ? sbi_onnx_dtype(code, dtype) : SB_OK;
}
