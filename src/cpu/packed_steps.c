#include "cpu/packed_steps.h"

#include <string.h>

#include "base/integer.h"
#include "cpu/map_kernels.h"

/* Whether an operand is the value that came just before its step. */
static bool reads_latest(const sbi_packed_args *args, int step, int operand) {
    const sbi_packed_step *s = &args->steps[step];
    return !s->in[operand].memory && s->from[operand] == (step > 0 ? s[-1].to : 0);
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

/* The last value replaces the totals. */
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
        line = line ? line : kernels->arithmetic->lines[step->op];
        line(slot_piece(room, totals, s + 1 < plan->mapped ? step->to : 0), in, block.m * pitch);
    }
}

static void move_integers(sbi_matrix to, const float *totals, int64_t pitch, sbi_block block) {
    for (int64_t i = 0; i < block.m; i++) {
        memcpy(to.data + i * to.row, totals + i * pitch, (size_t)block.n * sizeof *totals);
    }
}

void sbi_steps_finish(const sbi_packed_plan *plan, float *room, float *totals, sbi_block block) {
    const sbi_packed_args *args = plan->args;
    const int64_t pitch = sbi_round_up(block.n, plan->kernels->panel);
    const sbi_matrix whole = {(float *)args->c.memory + args->c.offset, args->c.row, 1};
    const sbi_matrix c = sbi_matrix_at(whole, block.row, block.column);
    if (args->integers) {
        move_integers(c, totals, pitch, block);
        return;
    }
    sbi_finish f = {block.m, block.n, .from = {totals, pitch, 1}};
    f.bias = args->bias ? (float *)sbi_view_address(args->bias) + block.column : NULL;
    if (plan->mapped > 0) {
        f.to = f.from;
        plan->kernels->packed->finish(&f);
        f.bias = NULL;
        const int64_t height = SBI_STEP_PIECE / pitch;
        for (int64_t i = 0; i < block.m; i += height) {
            const int64_t m = sbi_min(height, block.m - i);
            run_steps(plan, room, totals + i * pitch, pitch,
                      (sbi_block){block.row + i, block.column, m, block.n});
        }
    }
    f.to = c;
    f.relu = plan->relu;
    if (plan->addend.data) {
        f.addend = sbi_matrix_at(plan->addend, block.row, block.column);
    }
    plan->kernels->packed->finish(&f);
}
