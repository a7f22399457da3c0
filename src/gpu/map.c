/* The primitives that pass over elements once: map, copy, read and write. */
#include "base/args/map.h"

#include <string.h>

#include "base/join_axes.h"
#include "gpu/kernels/map_params.h"
#include "gpu/primitives.h"
#include "gpu/staging.h"

static int64_t groups_for(int64_t count) {
    return sbi_ceil_div(count, MAP_THREADS * MAP_EACH);
}

/* The layout of views of one shape, with the axes in the order of the first one's memory. */
static void lay_out(gpu_shape *shape, gpu_strides *strides, sbi_view *views, int count) {
    sbi_view *pointers[1 + SBI_MAP_INPUTS];
    for (int i = 0; i < count; i++) {
        pointers[i] = &views[i];
    }
    sbi_join_axes(pointers, count, true);
    sbi_gpu_layout(shape, strides, (const sbi_view *const *)pointers, count, 0, views[0].ndim);
}

sb_status sbi_gpu_map(sbi_job *job, const sbi_map_args *args) {
    sbi_view views[1 + SBI_MAP_INPUTS] = {args->out};
    bool floats = args->out.dtype == SB_FLOAT32;
    for (int i = 0; i < args->count; i++) {
        views[1 + i] = args->in[i];
        floats &= args->in[i].dtype == SB_FLOAT32;
    }
    map_params p = {.op = (int32_t)args->op, .inputs = args->count};
    lay_out(&p.shape, p.views, views, 1 + args->count);
    const char *kernel = args->integers                     ? "map_integers"
                         : args->op > SBI_MAP_FIRST_SPECIAL ? "map_special"
                         : floats && p.shape.ndim == 1      ? "map_line"
                                                            : "map_floats";
    return SBI_LAUNCH(job, kernel, groups_for(p.shape.count), MAP_THREADS, &p, views[0].memory,
                      views[1].memory, views[2].memory, views[3].memory, views[4].memory);
}

static void swap(int64_t *values, int64_t a, int64_t b) {
    const int64_t first = values[a];
    values[a] = values[b];
    values[b] = first;
}

/* If the source runs along another axis than the last, makes that the one before the last. */
static bool turns(copy_params *p) {
    const int64_t last = p->shape.ndim - 1;
    for (int64_t axis = 0;
         axis < last && sbi_abs(p->from.steps[last]) > 1 && p->shape.sizes[last] >= TURN_SIDE / 2;
         axis++) {
        if (p->from.steps[axis] == 1 && p->shape.sizes[axis] >= TURN_SIDE / 2) {
            swap(p->shape.sizes, axis, last - 1);
            swap(p->from.steps, axis, last - 1);
            swap(p->to.steps, axis, last - 1);
            return true;
        }
    }
    return false;
}

sb_status sbi_gpu_copy(sbi_job *job, const sbi_view *to, const sbi_view *from) {
    sbi_view views[2] = {*to, *from};
    gpu_strides strides[2];
    copy_params p = {.count = sbi_view_count(to)};
    lay_out(&p.shape, strides, views, 2);
    p.to = strides[0];
    p.from = strides[1];
    if (to->dtype == from->dtype && sb_dtype_size(to->dtype) == 4 && turns(&p)) {
        const int64_t rows = p.shape.sizes[p.shape.ndim - 2],
                      columns = p.shape.sizes[p.shape.ndim - 1];
        const int64_t squares = sbi_ceil_div(rows, TURN_SIDE) * sbi_ceil_div(columns, TURN_SIDE);
        return SBI_LAUNCH(job, "copy_turned", p.count / (rows * columns) * squares, MAP_THREADS, &p,
                          to->memory, from->memory);
    }
    return SBI_LAUNCH(job, "copy_elements", groups_for(p.count), MAP_THREADS, &p, to->memory,
                      from->memory);
}

sb_status sbi_gpu_dense(sbi_job *job, sbi_view *out, const sbi_view *from, sb_dtype dtype) {
    const sbi_view source = *from;
    *out = source;
    if (source.dtype == dtype && sbi_view_is_c_order(&source)) {
        sbi_view_set_c_order(out);
        return SB_OK;
    }
    SBI_TRY(sbi_job_temporary(job, out, dtype, source.ndim, source.shape));
    return sbi_gpu_copy(job, out, &source);
}

sb_status sbi_gpu_read(sbi_job *job, const sbi_view *from, int64_t first, int64_t count,
                       void *host) {
    const uint64_t size = sb_dtype_size(from->dtype);
    if (sbi_view_is_c_order(from)) {
        return sbi_staging_download(job, job->exec->stream, host, from->memory,
                                    (uint64_t)(from->offset + first) * size,
                                    (uint64_t)count * size);
    }
    sbi_view piece, whole = *from; /* a C-order tensor of which only that piece exists */
    SBI_TRY(sbi_job_temporary(job, &piece, from->dtype, 1, &count));
    sbi_view_set_c_order(&whole);
    whole.offset = -first;
    gpu_strides strides[2];
    copy_params p = {.first = first, .count = count};
    sbi_gpu_layout(&p.shape, strides, (const sbi_view *const[]){&whole, from}, 2, 0, from->ndim);
    p.to = strides[0];
    p.from = strides[1];
    SBI_TRY(SBI_LAUNCH(job, "copy_elements", groups_for(count), MAP_THREADS, &p, piece.memory,
                       from->memory));
    return sbi_gpu_read(job, &piece, 0, count, host);
}

/* A few bytes travel as a kernel's parameters, so that the host need not wait for a pinned buffer.
 */
sb_status sbi_gpu_write(sbi_job *job, const sbi_view *to, const void *host) {
    const int64_t size = (int64_t)sb_dtype_size(to->dtype);
    store_params p = {.offset = to->offset * size, .count = sbi_view_count(to) * size};
    if (host && p.count > STORE_BYTES) {
        return sbi_staging_upload(job, job->exec->stream, to->memory, (uint64_t)p.offset, host,
                                  (uint64_t)p.count);
    }
    if (host) {
        memcpy(p.words, host, (size_t)p.count);
    }
    return SBI_LAUNCH(job, "store_bytes", sbi_ceil_div(p.count, 16 * MAP_THREADS), MAP_THREADS, &p,
                      to->memory);
}
