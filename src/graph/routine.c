#include "graph/routine.h"

#include <string.h>

#include "base/integer.h"

static const struct {
    const char *name;
    sbi_map_op op;
    int count;
} maps[] = {
    {"Add", SBI_MAP_add, 2},    {"Sub", SBI_MAP_subtract, 2},    {"Mul", SBI_MAP_multiply, 2},
    {"Div", SBI_MAP_divide, 2}, {"Max", SBI_MAP_maximum, 2},     {"Min", SBI_MAP_minimum, 2},
    {"Pow", SBI_MAP_pow, 2},    {"Neg", SBI_MAP_negative, 1},    {"Abs", SBI_MAP_abs, 1},
    {"Relu", SBI_MAP_relu, 1},  {"Sqrt", SBI_MAP_sqrt, 1},       {"Exp", SBI_MAP_exp, 1},
    {"Log", SBI_MAP_log, 1},    {"Tanh", SBI_MAP_tanh, 1},       {"Erf", SBI_MAP_erf, 1},
    {"Gelu", SBI_MAP_gelu, 1},  {"Sigmoid", SBI_MAP_sigmoid, 1},
};

int sbi_routine_operand(sbi_routine *routine, int value) {
    for (int i = 0; i < routine->move_count; i++) {
        if (routine->moves[i].value == value) {
            return i;
        }
    }
    int i = 0;
    while (i < routine->input_count && routine->inputs[i] != value) {
        i++;
    }
    routine->inputs[i] = value;
    routine->input_count += i == routine->input_count;
    return ~i;
}

/* The one element of a constant of this type; NULL for any other value. */
static const void *single(const sbi_plan *plan, int value, sb_dtype dtype, int ndim) {
    const sb_tensor *x = sbi_constant(plan, value);
    return x && x->view.dtype == dtype && x->view.ndim == ndim && sb_tensor_count(x) == 1
               ? sb_tensor_data(x)
               : NULL;
}

static bool find_map(sbi_move *move, const sbi_plan *plan, const sbi_plan_step *step) {
    size_t i = 0;
    while (i < SBI_COUNT(maps) && !sbi_is_operator(step, maps[i].name)) {
        i++;
    }
    if (i == SBI_COUNT(maps) || step->inputs.count != maps[i].count) {
        return false;
    }
    move->op = maps[i].op;
    move->count = maps[i].count;
    move->in[1] = step->inputs.at[move->count - 1];
    if (strcmp(sbi_attribute_string(step->node, "approximate", ""), "tanh") == 0) {
        move->op = SBI_MAP_gelu_tanh;
    }
    const uint32_t two = 0x40000000;
    const void *exponent =
        move->op == SBI_MAP_pow ? single(plan, move->in[1], SB_FLOAT32, 0) : NULL;
    if (exponent && memcmp(exponent, &two, sizeof two) == 0) { /* as pow's formula has it */
        move->op = SBI_MAP_multiply;
        move->in[1] = move->in[0];
    }
    return true;
}

static bool find_mean(sbi_move *move, const sbi_plan *plan, const sbi_plan_step *step) {
    const sbi_onnx_attribute *listed = sbi_attribute(step->node, "axes");
    const int64_t *axis = listed && listed->count == 1 ? listed->ints : NULL;
    if (step->inputs.count > 1) {
        axis = listed ? NULL : single(plan, step->inputs.at[1], SB_INT64, 1);
    }
    move->kind = SBI_MOVE_MEAN;
    move->axis = axis ? *axis : 0;
    return axis && sbi_attribute_int(step->node, "keepdims", 1) == 1;
}

/* Leaves the plan's values in `in`. */
static bool find_move(sbi_move *move, const sbi_plan *plan, const sbi_plan_step *step) {
    *move = (sbi_move){.count = 1, .in = {step->inputs.at[0]}, .value = step->outputs.at[0]};
    if (sbi_is_operator(step, "ReduceMean")) {
        return find_mean(move, plan, step);
    }
    if (sbi_is_operator(step, "Softmax")) {
        move->kind = SBI_MOVE_SOFTMAX;
        move->axis = sbi_attribute_int(step->node, "axis", step->node->opset < 13 ? 1 : -1);
        return true;
    }
    if (sbi_is_operator(step, "MatMul")) {
        move->kind = SBI_MOVE_MATMUL;
        move->in[move->count++] = step->inputs.at[1];
        return true;
    }
    return find_map(move, plan, step);
}

static bool add_clip(sbi_routine *routine, const sbi_plan *plan, const sbi_plan_step *step) {
    const int *in = step->inputs.at;
    if (step->inputs.count != 3 || !single(plan, in[1], SB_FLOAT32, 0) ||
        !single(plan, in[2], SB_FLOAT32, 0)) {
        return false;
    }
    const int x = sbi_routine_operand(routine, in[0]), low = sbi_routine_operand(routine, in[1]),
              high = sbi_routine_operand(routine, in[2]), first = routine->move_count;
    routine->moves[first] = (sbi_move){SBI_MOVE_MAP, SBI_MAP_maximum, 0, 2, {x, low}};
    routine->moves[first + 1] =
        (sbi_move){SBI_MOVE_MAP, SBI_MAP_minimum, 0, 2, {first, high}, step->outputs.at[0]};
    routine->move_count += 2;
    return true;
}

bool sbi_routine_add(sbi_routine *routine, const sbi_plan *plan, const sbi_plan_step *step) {
    if (step->inputs.count == 0 || step->outputs.count != 1 ||
        routine->move_count + 2 > SBI_ROUTINE_MOVES) {
        return false;
    }
    if (sbi_is_operator(step, "Clip")) {
        return add_clip(routine, plan, step);
    }
    sbi_move move;
    if (!find_move(&move, plan, step)) {
        return false;
    }
    for (int i = 0; move.kind == SBI_MOVE_MATMUL && i < routine->move_count; i++) {
        if (routine->moves[i].value == move.in[1]) {
            return false;
        }
    }
    for (int i = 0; i < move.count; i++) {
        move.in[i] = sbi_routine_operand(routine, move.in[i]);
    }
    routine->moves[routine->move_count++] = move;
    return true;
}
