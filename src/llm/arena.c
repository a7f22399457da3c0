#include "llm/arena.h"

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "ops/packed.h"

/* The elements that a role's matrix takes, so that the next starts a cache line. */
static int64_t room_for(const sbi_call *call, const sbi_llm_config *config, sbi_llm_role role,
                        int64_t shape[2]) {
    const sbi_llm_shape matrix = sbi_llm_shape_of(config, role);
    shape[0] = matrix.inputs;
    shape[1] = sbi_round_up(matrix.outputs, call->backend->pack_width(&call->exec));
    return sbi_round_up(shape[0] * shape[1], SBI_ALIGNMENT);
}

static sb_status open_arena(const sbi_call *call, sbi_llm_arena *arena,
                            const sbi_llm_config *config, sb_dtype dtype) {
    int64_t total = 0, shape[2];
    for (sbi_llm_role role = 0; role < SBI_LLM_ROLES; role++) {
        total +=
            room_for(call, config, role, shape) * (role < SBI_LLM_LAYER_ROLES ? config->layers : 1);
    }
    return sbi_tensor_empty(call, &arena->block, dtype, 1, &total);
}

sb_status sbi_llm_arena_pack(sb_context *context, sb_packed **out, sbi_llm_arena *arena,
                             const sbi_llm_config *config, sbi_llm_role role, sb_dtype dtype) {
    const sbi_llm_shape matrix = sbi_llm_shape_of(config, role);
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    if (!call.exec.device->is_host || (arena->block && arena->block->view.dtype != dtype)) {
        return sbi_packed_create(context, out, dtype, matrix.inputs, matrix.outputs);
    }
    SBI_TRY(arena->block ? SB_OK : open_arena(&call, arena, config, dtype));
    sb_packed *packed = sbi_alloc(sizeof *packed);
    if (!packed) {
        return SB_ERROR_MEMORY;
    }
    *packed = (sb_packed){NULL, call.exec.isa, matrix.inputs, matrix.outputs};
    int64_t shape[2];
    const int64_t room = room_for(&call, config, role, shape);
    sb_status status = sb_tensor_view(&packed->panels, arena->block, 2, shape, NULL, arena->used);
    if (status == SB_OK) {
        status = call.backend->write(&call.exec, &packed->panels->view, NULL);
    }
    if (status != SB_OK) {
        sb_packed_destroy(packed);
        return status;
    }
    arena->used += room;
    *out = packed;
    return SB_OK;
}
