#include "cpu/packed_steps.h"

#include "base/integer.h"
#include "cpu/map.h"

/* The slot that holds the value of the first `count` steps. */
static int slot_after(const sbi_packed_args *args, int count) {
    return count > 0 ? args->steps[count - 1].to : 0;
}

static bool reads_latest(const sbi_packed_args *args, int step, int operand) {
    const sbi_packed_step *s = &args->steps[step];
    return !s->in[operand].memory && s->from[operand] == slot_after(args, step);
}

void sbi_steps_plan(sbi_packed_plan *plan) {
    const sbi_packed_args *args = plan->args;
    int count = args->step_count;
    plan->relu =
        count > 0 && args->steps[count - 1].op == SBI_MAP_relu && reads_latest(args, count - 1, 0);
    count -= plan->relu;
    for (int i = 0; i < 2 && count > 0 && args->steps[count - 1].op == SBI_MAP_add; i++) {
        const sbi_strided other = args->steps[count - 1].in[1 - i];
        if (reads_latest(args, count - 1, i) && other.memory && other.column == 1) {
            plan->addend = sbi_matrix_of(other);
            count--;
            break;
        }
    }
    plan->mapped = count;
    plan->last_slot = slot_after(args, count);
}

static bool is_scalar(sbi_strided x) {
    return x.memory && x.row == 0 && x.column == 0;
}

/* The room holds two pieces for operands, then slots from 1 on, and then the scalars. */
static float *piece_at(float *room, int64_t index) {
    return room + index * SBI_STEP_PIECE;
}

static float *scalar_piece(float *room, int step, int operand) {
    return piece_at(room, 2 + SBI_PACKED_STEPS + 2 * step + operand);
}

static float *slot_piece(float *room, float *totals, int slot) {
    return slot == 0 ? totals : piece_at(room, 1 + slot);
}

void sbi_steps_begin(const sbi_packed_plan *plan, float *room, int64_t count) {
    for (int s = 0; s < plan->mapped; s++) {
        const sbi_packed_step *step = &plan->args->steps[s];
        for (int i = 0; i < step->count; i++) {
            if (is_scalar(step->in[i])) {
                plan->kernels->fill(scalar_piece(room, s, i), sbi_matrix_of(step->in[i]).data,
                                    sbi_min(count, SBI_STEP_PIECE));
            }
        }
    }
}

static void run_steps(const sbi_packed_plan *plan, float *room, float *totals, int64_t pitch,
                      sbi_block block) {
    const sbi_kernels *kernels = plan->kernels;
    for (int s = 0; s < plan->mapped; s++) {
        const sbi_packed_step *step = &plan->args->steps[s];
        const float *in[SBI_MAP_INPUTS] = {NULL};
        for (int i = 0; i < step->count; i++) {
            if (!step->in[i].memory) {
                in[i] = slot_piece(room, totals, step->from[i]);
            } else if (is_scalar(step->in[i])) {
                in[i] = scalar_piece(room, s, i);
            } else {
                const sbi_matrix x =
                    sbi_matrix_at(sbi_matrix_of(step->in[i]), block.row, block.column);
                kernels->packed->load(piece_at(room, i), pitch, x, block.m, block.n);
                in[i] = piece_at(room, i);
            }
        }
        sbi_map_line *line = kernels->functions->lines[step->op];
        (line ? line : kernels->arithmetic->lines[step->op])(slot_piece(room, totals, step->to), in,
                                                             block.m * pitch);
    }
}

static void finish_piece(const sbi_packed_plan *plan, float *room, sbi_finish f, sbi_block block) {
    void (*finish)(const sbi_finish *) = plan->kernels->packed->finish;
    if (plan->mapped > 0) {
        f.to = f.from;
        finish(&f);
        run_steps(plan, room, f.from.data, f.from.row, block);
        f.from.data = slot_piece(room, f.from.data, plan->last_slot);
        f.bias = NULL;
    }
    f.to = sbi_matrix_at(sbi_matrix_of(plan->args->c), block.row, block.column);
    if (plan->addend.data) {
        f.addend = sbi_matrix_at(plan->addend, block.row, block.column);
    }
    f.relu = plan->relu;
    finish(&f);
}

void sbi_steps_finish(const sbi_packed_plan *plan, float *room, float *totals, sbi_block block) {
    const sbi_packed_args *args = plan->args;
    const int64_t pitch = sbi_round_up(block.n, plan->kernels->panel);
    const int64_t height = plan->mapped > 0 ? SBI_STEP_PIECE / pitch : block.m;
    const float *bias = args->bias ? (float *)sbi_view_address(args->bias) + block.column : NULL;
    for (int64_t i = 0; i < block.m; i += height) {
        const int64_t m = sbi_min(height, block.m - i);
        const sbi_finish f = {m, block.n, .from = {totals + i * pitch, pitch, 1}, .bias = bias,
                              .integers = args->integers};
        finish_piece(plan, room, f, (sbi_block){block.row + i, block.column, m, block.n});
    }
}
