/* Packed matrices: making and reading them, and multiplying by them. */
#include "ops/packed.h"

#include <inttypes.h>

#include "base/args/panels.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "ops/epilogue.h"
#include "ops/matmul.h"

sb_status sbi_packed_create(sb_context *context, sb_packed **out, sb_dtype dtype, int64_t k,
                            int64_t n) {
    SBI_REQUIRE(out);
    *out = NULL;
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    if (n < 0 || n > INT64_MAX / 2) {
        return SBI_FAIL(SB_ERROR_VALUE, "pack: a matrix can't have %" PRId64 " columns", n);
    }
    sb_packed *packed = sbi_alloc(sizeof *packed);
    if (!packed) {
        return SB_ERROR_MEMORY;
    }
    *packed = (sb_packed){NULL, call.exec.isa, k, n};
    const int64_t shape[2] = {k, sbi_round_up(n, call.backend->pack_width(&call.exec))};
    const sb_dtype stored = dtype == SB_FLOAT16 || dtype == SB_BFLOAT16 ? dtype : SB_FLOAT32;
    const sb_status status = sb_tensor_create(context, &packed->panels, stored, 2, shape, NULL);
    if (status == SB_OK) {
        *out = packed;
    } else {
        sbi_free(packed);
    }
    return status;
}

void sb_packed_destroy(sb_packed *packed) {
    if (packed) {
        sb_tensor_release(packed->panels);
        sbi_free(packed);
    }
}

sb_status sbi_packed_check(const sbi_frame *frame, const sb_packed *packed) {
    if (packed->isa != frame->call.exec.isa) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "b was packed for %s, but the context runs %s; pack it again",
                        sb_isa_name(packed->isa), sb_isa_name(frame->call.exec.isa));
    }
    return sbi_frame_check(frame, "b", packed->panels);
}

static sb_status check_matrix(const sb_tensor *b) {
    SBI_REQUIRE(b);
    if (b->view.ndim != 2) {
        return SBI_FAIL(SB_ERROR_VALUE, "pack: b has shape %s, but must have two axes",
                        SBI_SHAPE(&b->view));
    }
    return SB_OK;
}

static sb_status write_block(sbi_frame *frame, const sb_packed *packed, int64_t row, int64_t column,
                             const sb_tensor *b) {
    SBI_REQUIRE(packed);
    SBI_TRY(check_matrix(b));
    SBI_TRY(sbi_packed_check(frame, packed));
    sbi_panels_args args = {.panels = &packed->panels->view, .row = row, .column = column};
    const sb_dtype stored = args.panels->dtype;
    if (sbi_tape_tracks(&frame->call, b)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "pack: b requires gradients, which a packed matrix does not "
                        "get: switch them off, or detach it");
    }
    if (row < 0 || column < 0 || b->view.shape[0] > packed->k - row ||
        b->view.shape[1] > packed->n - column) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "pack: a block of shape %s at (%" PRId64 ", %" PRId64
                        ") does not fit a matrix of (%" PRId64 ", %" PRId64 ")",
                        SBI_SHAPE(&b->view), row, column, packed->k, packed->n);
    }
    if (stored != SB_FLOAT32 && b->view.dtype != stored) {
        return SBI_FAIL(SB_ERROR_TYPE, "pack: a block is %s, but the matrix is %s",
                        sb_dtype_name(b->view.dtype), sb_dtype_name(stored));
    }
    SBI_TRY((stored == SB_FLOAT32 ? sbi_frame_float_input : sbi_frame_input)(frame, "b", b,
                                                                             &args.plain));
    return sbi_view_count(args.plain) > 0 ? frame->call.backend->panels(&frame->call.exec, &args)
                                          : SB_OK;
}

sb_status sbi_packed_write(sb_context *context, sb_packed *packed, int64_t row, int64_t column,
                           const sb_tensor *block) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, write_block(&frame, packed, row, column, block));
}

sb_status sb_pack(sb_context *context, sb_packed **out, const sb_tensor *b) {
    SBI_REQUIRE(out);
    *out = NULL;
    SBI_TRY(check_matrix(b));
    SBI_TRY(sbi_packed_create(context, out, b->view.dtype, b->view.shape[0], b->view.shape[1]));
    const sb_status status = sbi_packed_write(context, *out, 0, 0, b);
    if (status != SB_OK) {
        sb_packed_destroy(*out);
        *out = NULL;
    }
    return status;
}

static sb_status read_columns(sbi_frame *frame, sb_tensor **out, const sb_packed *packed,
                              const int64_t *columns, int64_t count) {
    SBI_REQUIRE(packed);
    SBI_TRY(sbi_packed_check(frame, packed));
    for (int64_t i = 0; i < count; i++) {
        if (columns[i] < 0 || columns[i] >= packed->n) {
            return SBI_FAIL(SB_ERROR_VALUE,
                            "index %" PRId64 " is out of range for a matrix of %" PRId64 " columns",
                            columns[i], packed->n);
        }
    }
    sbi_panels_args args = {.panels = &packed->panels->view, .columns = columns};
    SBI_TRY(sbi_frame_output(frame, out, SB_FLOAT32, 2, (const int64_t[]){count, packed->k},
                             &args.plain));
    return sbi_view_count(args.plain) > 0 ? frame->call.backend->panels(&frame->call.exec, &args)
                                          : SB_OK;
}

sb_status sbi_packed_columns(sb_context *context, sb_tensor **out, const sb_packed *packed,
                             const int64_t *columns, int64_t count) {
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, read_columns(&frame, out, packed, columns, count));
}

/* Declares a, and copies it unless it is a float32 matrix with contiguous rows. */
static sb_status find_rows(sbi_frame *frame, sbi_strided *rows, const sb_tensor *a) {
    const sbi_view *view;
    SBI_TRY(sbi_frame_input(frame, "a", a, &view));
    const int last = view->ndim - 1;
    if (view->dtype != SB_FLOAT32 || !sbi_as_rows(rows, view, last) || rows->column != 1) {
        const sb_tensor *dense;
        SBI_TRY(sbi_frame_temporary(frame, SB_FLOAT32, view->ndim, view->shape, &dense));
        SBI_TRY(sbi_frame_copy(frame, &dense->view, view));
        *rows = (sbi_strided){dense->view.memory, 0, view->shape[last], 1};
    }
    return SB_OK;
}

static sb_status multiply(sbi_frame *frame, sb_tensor **out, const sb_tensor *a, const sb_packed *b,
                          sbi_fusion *fusion) {
    SBI_REQUIRE(a);
    SBI_REQUIRE(b);
    SBI_TRY(sbi_packed_check(frame, b));
    if (sbi_tape_tracks(&frame->call, a)) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "a requires gradients, which a product with a packed matrix does not "
                        "record: switch them off, or use the matrix itself");
    }
    sbi_view right;
    right.ndim = 2;
    right.shape[0] = b->k;
    right.shape[1] = b->n;
    SBI_TRY(sbi_matmul_shape(&a->view, &right, &fusion->ndim, fusion->shape));
    SBI_TRY(find_rows(frame, &fusion->args.a, a));
    fusion->args.panels = &b->panels->view;
    fusion->across = fusion->ndim - 1;
    return sbi_fuse(frame, out, fusion);
}

sb_status sbi_packed_product(sb_context *context, sb_tensor **out, const sb_tensor *a,
                             const sb_packed *b, const sbi_epilogue *epilogue, bool integers) {
    sbi_fusion fusion;
    fusion.args.conv = NULL;
    fusion.args.integers = integers;
    fusion.epilogue = epilogue;
    sbi_frame frame;
    SBI_TRY(sbi_frame_begin(&frame, context));
    return sbi_frame_end(&frame, multiply(&frame, out, a, b, &fusion));
}

sb_status sbi_matmul_fused(sb_context *context, sb_tensor **out, const sb_tensor *a,
                           const sb_packed *b, const sbi_epilogue *epilogue) {
    return sbi_packed_product(context, out, a, b, epilogue, false);
}

sb_status sb_matmul_packed(sb_context *context, sb_tensor **out, const sb_tensor *a,
                           const sb_packed *b) {
    return sbi_packed_product(context, out, a, b, NULL, false);
}
