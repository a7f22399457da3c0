#include "graph/plan.h"

sb_status sbi_plan_keep(sbi_plan *plan, void (*release)(void *object), void *object) {
    const sbi_plan_asset asset = {release, object};
    const sb_status status = sbi_bytes_append(&plan->assets, &asset, sizeof asset);
    if (status != SB_OK) {
        release(object);
    }
    return status;
}

void sbi_plan_free(sbi_plan *plan) {
    const sbi_plan_asset *assets = (const sbi_plan_asset *)plan->assets.data;
    for (size_t i = 0; i < plan->assets.size / sizeof *assets; i++) {
        assets[i].release(assets[i].object);
    }
    for (int i = 0; i < plan->value_count; i++) {
        sb_tensor_release(plan->values[i].constant);
        sb_tensor_release(plan->values[i].twin);
    }
    sbi_bytes_free(&(sbi_bytes){(char *)plan->values});
    sbi_bytes_free(&plan->assets);
    sbi_arena_free(&plan->arena);
}
