#include "cpu/scan_operands.h"

#include "base/flags.h"
#include "base/integer.h"

const float sbi_scan_zeros[SBI_SCAN_ROW] __attribute__((aligned(64)));

static bool is_in_place(sbi_operand x, int64_t columns) {
    return x.dtype == SB_FLOAT32 && (x.column == 1 || columns == 1);
}

static sbi_rows fetch(const sbi_kernels *kernels, sbi_operand x, int64_t rows, int64_t columns,
                      float *buffer) {
    if (!x.data) {
        return (sbi_rows){(float *)sbi_scan_zeros, 0};
    }
    if (is_in_place(x, columns)) {
        return (sbi_rows){(float *)x.data, x.row};
    }
    if (x.dtype == SB_FLOAT32 && x.row == 1) {
        const int64_t width = sbi_round_up(columns, kernels->lanes);
        kernels->pack(buffer, width, 0, (sbi_matrix){(float *)x.data, 1, x.column}, rows, columns);
        return (sbi_rows){buffer, width};
    }
    const int64_t joined = x.row == columns * x.column ? rows : 1;
    for (int64_t i = 0; i < rows; i += joined) {
        kernels->to_float(
            buffer + i * columns, 1,
            (sbi_line){sbi_operand_at(x, i, 0).data, x.column, joined * columns, x.dtype});
    }
    return (sbi_rows){buffer, columns};
}

/* Actions [first, first + count) of n elements from column j, an element to a row. */
static sbi_rows fetch_actions(const sbi_kernels *kernels, sbi_operand x, int64_t j,
                              const sbi_expectations *e, float *buffer) {
    const sbi_operand patch = {x.data, x.dtype, x.size, x.column, x.action, 0};
    return fetch(kernels, sbi_operand_at(patch, j, e->first), e->n, e->count, buffer);
}

/* Retrace's expected next Q becomes the block's next values, and the probability of the action
 * taken its target. */
static void reduce_actions(const sbi_kernels *kernels, sbi_scan_block *b,
                           const sbi_operand operands[SBI_ROLES], sbi_scan_buffers *buffers) {
    const bool has_next = operands[SBI_ROLE_NEXT_POLICY].data != NULL;
    const sbi_operand all[3] = {operands[SBI_ROLE_POLICY], operands[SBI_ROLE_NEXT_Q],
                                operands[has_next ? SBI_ROLE_NEXT_POLICY : SBI_ROLE_POLICY]};
    const int64_t actions = (int64_t)b->actions;
    bool in_place = true, joined = b->in[SBI_ROLE_ACTIONS].stride == b->columns;
    for (int x = 0; x < 3; x++) {
        in_place &= all[x].dtype == SB_FLOAT32 && all[x].action == 1;
        joined &= all[x].row == b->columns * all[x].column;
    }
    const int64_t rows = joined ? 1 : b->rows, columns = joined ? b->rows * b->columns : b->columns;
    const int64_t step = in_place ? columns : SBI_SCAN_PATCH;
    b->in[SBI_ROLE_NEXT_VALUES] = (sbi_rows){buffers->roles[SBI_ROLE_NEXT_VALUES], b->columns};
    b->in[SBI_ROLE_TARGET] = (sbi_rows){buffers->roles[SBI_ROLE_TARGET], b->columns};
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t j = 0; j < columns; j += step) {
            sbi_expectations e = {.expected = b->in[SBI_ROLE_NEXT_VALUES].data + i * columns + j,
                                  .taken = b->in[SBI_ROLE_TARGET].data + i * columns + j,
                                  .actions = b->in[SBI_ROLE_ACTIONS].data +
                                             i * b->in[SBI_ROLE_ACTIONS].stride + j,
                                  .n = sbi_min(step, columns - j),
                                  .jump = joined ? 0 : all[0].row - columns * all[0].column};
            for (; e.first < actions; e.first += SBI_DOT_BLOCK) {
                e.count = sbi_min(SBI_DOT_BLOCK, actions - e.first);
                e.policy = fetch_actions(kernels, sbi_operand_at(all[0], i, 0), j, &e,
                                         buffers->patches[0]);
                e.next_q = fetch_actions(kernels, sbi_operand_at(all[1], i, 0), j, &e,
                                         buffers->patches[1]);
                e.weights = has_next ? fetch_actions(kernels, sbi_operand_at(all[2], i, 0), j, &e,
                                                     buffers->patches[2])
                                     : e.policy;
                kernels->expectations(&e);
            }
        }
    }
}

void sbi_scan_fetch(const sbi_kernels *kernels, sbi_scan_block *b,
                    const sbi_operand operands[SBI_ROLES], sbi_scan_buffers *buffers) {
    for (int role = 0; role < SBI_ROLE_LAST; role++) {
        b->in[role] = fetch(kernels, operands[role], b->rows, b->columns, buffers->roles[role]);
    }
    if (sbi_scan_is_retrace(b->kind)) {
        reduce_actions(kernels, b, operands, buffers);
    }
    for (int i = 0; i < sbi_scan_outputs(b->kind); i++) {
        const sbi_operand x = operands[SBI_ROLE_RESULT + i];
        b->out[i] = is_in_place(x, b->columns) ? (sbi_rows){(float *)x.data, x.row}
                                               : (sbi_rows){buffers->results[i], b->columns};
    }
}

void sbi_scan_deliver(const sbi_kernels *kernels, const sbi_scan_block *b,
                      const sbi_operand operands[SBI_ROLES]) {
    for (int i = 0; i < sbi_scan_outputs(b->kind); i++) {
        const sbi_operand x = operands[SBI_ROLE_RESULT + i];
        if (is_in_place(x, b->columns)) {
            continue;
        }
        const sbi_matrix from = {b->out[i].data, b->columns, 1};
        /* An output laid out the other way round takes whole vectors of rows by transposing. */
        const int64_t done =
            x.row == 1 && x.column >= b->rows ? b->rows / kernels->lanes * kernels->lanes : 0;
        if (done > 0) {
            kernels->pack((float *)x.data, x.column, 0, sbi_matrix_transposed(from), b->columns,
                          done);
        }
        for (int64_t row = done; row < b->rows; row++) {
            kernels->to_float(
                (float *)sbi_operand_at(x, row, 0).data, x.column,
                (sbi_line){sbi_matrix_at(from, row, 0).data, 1, b->columns, SB_FLOAT32});
        }
    }
}

sb_status sbi_scan_explain(const sbi_scan_block *b, const char *const names[SBI_ROLES]) {
    for (int64_t i = 0; i < b->rows; i++) {
        for (int64_t j = 0; j < b->columns; j++) {
            float step[SBI_ROLES] = {0};
            for (int role = SBI_ROLE_ACTIONS; role <= SBI_ROLE_MASK; role++) {
                step[role] = b->in[role].data[i * b->in[role].stride + j];
            }
            SBI_TRY(sbi_check_step(names, step, b->actions));
        }
    }
    return sbi_fail_flags_changed();
}
