#include "ops/walk.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"

static size_t *place_of(const sbi_walk *walk, const sbi_node *node) {
    const size_t mask = 2 * walk->room - 1;
    size_t at = (size_t)((uint64_t)(uintptr_t)node * 0x9e3779b97f4a7c15 >> 32) & mask;
    while (walk->table[at] != SBI_NO_VISIT && walk->visits[walk->table[at]].node != node) {
        at = (at + 1) & mask;
    }
    return &walk->table[at];
}

static sb_status grow(sbi_walk *walk) {
    const size_t room = walk->room ? 2 * walk->room : 16;
    sbi_visit *visits = sbi_alloc((uint64_t)room * (sizeof *visits + 2 * sizeof(size_t)));
    if (!visits) {
        return SB_ERROR_MEMORY;
    }
    if (walk->count > 0) {
        memcpy(visits, walk->visits, walk->count * sizeof *visits);
    }
    sbi_free(walk->visits);
    *walk = (sbi_walk){visits, (size_t *)(visits + room), walk->count, room};
    memset(walk->table, 0xff, 2 * room * sizeof(size_t));
    for (size_t i = 0; i < walk->count; i++) {
        *place_of(walk, visits[i].node) = i;
    }
    return SB_OK;
}

static sb_status enter(sbi_walk *walk, sbi_node *node, size_t parent) {
    if (walk->count == walk->room) {
        SBI_TRY(grow(walk));
    }
    *place_of(walk, node) = walk->count;
    walk->visits[walk->count++] = (sbi_visit){.node = node, .parent = parent};
    return SB_OK;
}

sb_status sbi_walk_list(sbi_walk *walk, sbi_node *root) {
    SBI_TRY(enter(walk, root, SBI_NO_VISIT));
    for (size_t at = 0, listed = SBI_NO_VISIT; at != SBI_NO_VISIT;) {
        sbi_visit *visit = &walk->visits[at];
        if (visit->next_input == visit->node->input_count) {
            visit->earlier = listed;
            listed = at;
            at = visit->parent;
            continue;
        }
        sbi_node *input = visit->node->inputs[visit->next_input++];
        if (input && *place_of(walk, input) == SBI_NO_VISIT) {
            SBI_TRY(enter(walk, input, at));
            at = walk->count - 1;
        }
    }
    return SB_OK;
}

sbi_visit *sbi_walk_find(const sbi_walk *walk, const sbi_node *node) {
    return &walk->visits[*place_of(walk, node)];
}

void sbi_walk_free(sbi_walk *walk) {
    for (size_t i = 0; i < walk->count; i++) {
        sb_tensor_release(walk->visits[i].grad);
    }
    sbi_free(walk->visits);
}
