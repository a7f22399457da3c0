#include "gpu/rows.h"

bool sbi_rows_plan(gpu_rows *rows, gpu_walk *walks, const sbi_view *views, int count, int kept) {
    const sbi_view *pointers[SBI_ROWS_VIEWS] = {views};
    for (int i = 1; i < count; i++) {
        pointers[i] = views[i].memory ? &views[i] : views;
    }
    gpu_shape row;
    gpu_strides across[SBI_ROWS_VIEWS], along[SBI_ROWS_VIEWS];
    *rows = (gpu_rows){.parts = 1, .pass = EVERY_PASS};
    sbi_gpu_layout(&rows->kept, across, pointers, count, 0, kept);
    sbi_gpu_layout(&row, along, pointers, count, kept, views->ndim);
    rows->n = row.count;
    rows->run = sbi_max(1, row.sizes[row.ndim - 1]);
    rows->chunks = sbi_max(1, sbi_ceil_div(row.count, ROWS_CHUNK));
    while (1 << rows->lane_bits < sbi_min(row.count, ROWS_LANES)) {
        rows->lane_bits++;
    }
    for (int i = 0; i < count; i++) {
        const int64_t step = along[i].steps[row.ndim - 1];
        walks[i] =
            (gpu_walk){across[i], step, row.ndim == 2 ? along[i].steps[0] - rows->run * step : 0};
    }
    const int64_t between_rows = sbi_abs(across->steps[rows->kept.ndim - 1]);
    rows->down = between_rows > 0 && between_rows < sbi_abs(walks->step);
    return row.ndim <= 2 || row.count == 0;
}

void sbi_rows_join_chunks(gpu_rows *rows) {
    if (!rows->down && rows->chunks <= ROWS_PARTS) {
        while (rows->parts < rows->chunks) {
            rows->parts *= 2;
        }
        rows->chunks = rows->parts;
    }
}

int64_t sbi_rows_groups(const gpu_rows *rows) {
    return sbi_ceil_div(rows->kept.count * rows->chunks, ROWS_THREADS >> rows->lane_bits);
}

sbi_view sbi_rows_of_units(const gpu_rows *rows, const sbi_view *units, const sbi_view *kept) {
    sbi_view view = *kept;
    view.memory = units->memory;
    view.offset = units->offset;
    view.dtype = units->dtype;
    sbi_view_set_c_order(&view);
    for (int axis = 0; axis < view.ndim && !rows->down; axis++) {
        view.strides[axis] *= rows->chunks;
    }
    view.shape[view.ndim] = rows->chunks;
    view.strides[view.ndim++] = rows->down ? rows->kept.count : 1;
    return view;
}
