/* Finding the steps that can run as one: each group has one result, and takes the place of its last
 * member. Products with constant weights choose first. */
#include "graph/blocks.h"
#include "graph/optimise.h"
#include "graph/products.h"
#include "graph/schedule.h"

/* How many steps past its last member a group looks for the next. */
enum {
    REACH = 48
};

typedef struct fuser {
    sbi_packer packer;
    int *uses;
    sbi_plan_graph *graph; /* a step that has joined a later one has no node */
} fuser;

typedef struct group {
    int count;
    int members[SBI_ROUTINE_MOVES]; /* places in the graph */
} group;

static int count_reads(const sbi_plan_step *step, int value) {
    int reads = 0;
    for (int i = 0; step->node && i < step->inputs.count; i++) {
        reads += step->inputs.at[i] == value;
    }
    return reads;
}

static const sbi_plan_step *member(const fuser *f, const group *g, int index) {
    return &f->graph->steps[g->members[index]];
}

static bool reads_group(const fuser *f, const group *g, const sbi_plan_step *step) {
    bool reads = false;
    for (int i = 0; i < g->count; i++) {
        reads |= count_reads(step, member(f, g, i)->outputs.at[0]) > 0;
    }
    return reads;
}

/* Whether nothing outside the group needs any result but its last member's. */
static bool is_closed(const fuser *f, const group *g) {
    for (int i = 0; i < g->count - 1; i++) {
        const int value = member(f, g, i)->outputs.at[0];
        int outside = f->uses[value];
        for (int later = i + 1; later < g->count; later++) {
            outside -= count_reads(member(f, g, later), value);
        }
        if (outside > 0) {
            return false;
        }
    }
    return true;
}

/* The longest closed group that starts with step `first`, whose moves the routine has already. */
static group grow(const fuser *f, int first, sbi_routine *routine, int most_moves) {
    const bool maps_only = routine->moves[0].kind == SBI_MOVE_PACKED;
    group g = {1, {first}}, best = g;
    sbi_routine longer = *routine;
    for (int i = first + 1; i < f->graph->step_count && i <= g.members[g.count - 1] + REACH; i++) {
        const sbi_plan_step *step = &f->graph->steps[i];
        if (!reads_group(f, &g, step)) {
            continue;
        }
        if (!sbi_routine_add(&longer, f->packer.plan, step) || longer.move_count > most_moves ||
            (maps_only && longer.moves[longer.move_count - 1].kind != SBI_MOVE_MAP)) {
            break;
        }
        g.members[g.count++] = i;
        if (is_closed(f, &g)) {
            best = g;
            *routine = longer;
        }
    }
    return best;
}

/* Besides the routine's inputs, members may read constants, such as axes. */
static sb_status install(const fuser *f, const group *g, sbi_fused_steps *fusion,
                         const sbi_routine *routine) {
    sbi_arena *arena = &f->packer.plan->arena;
    sbi_plan_step *members;
    SBI_ARENA_NEW(arena, members, (size_t)g->count);
    for (int i = 0; i < g->count; i++) {
        members[i] = *member(f, g, i);
        f->graph->steps[g->members[i]].node = NULL;
    }
    fusion->members = members;
    fusion->member_count = g->count;
    sbi_plan_step *step = &f->graph->steps[g->members[g->count - 1]];
    step->op = members[0].op;
    step->node = members[0].node;
    step->inputs = (sbi_ids){routine->input_count, (int *)routine->inputs};
    step->fusion = fusion;
    return SB_OK;
}

static sb_status fuse_product(const fuser *f, int first) {
    sbi_plan *plan = f->packer.plan;
    const sbi_plan_step *step = &f->graph->steps[first];
    sbi_product_fusion draft = {0};
    SBI_TRY(sbi_name_node(sbi_product_begin(&f->packer, &draft, step), step->node));
    if (!draft.fusion.run) {
        return SB_OK;
    }
    const int weight = step->inputs.at[1];
    if (--f->uses[weight] == 0) {
        sb_tensor_release(plan->values[weight].constant);
        plan->values[weight].constant = NULL;
    }
    const group g = grow(f, first, &draft.routine, sbi_product_room(&draft));
    sbi_product_end(plan, &draft);
    sbi_product_fusion *product = sbi_arena_copy(&plan->arena, &draft, 1, sizeof draft);
    return product ? install(f, &g, &product->fusion, &product->routine) : SB_ERROR_MEMORY;
}

/* The `perm` of a Transpose that is the only reader of a step's result. */
static const sbi_onnx_attribute *order_wanted(const fuser *f, int place) {
    const int value = f->graph->steps[place].outputs.at[0];
    for (int i = place + 1; i < f->graph->step_count && i <= place + REACH; i++) {
        const sbi_plan_step *step = &f->graph->steps[i];
        if (count_reads(step, value) == f->uses[value] && sbi_is_operator(step, "Transpose")) {
            return sbi_attribute(step->node, "perm");
        }
    }
    return NULL;
}

static sb_status fuse_blocks(const fuser *f, int first) {
    sbi_block_fusion draft = {0};
    if (!sbi_routine_add(&draft.routine, f->packer.plan, &f->graph->steps[first])) {
        return SB_OK;
    }
    const group g = grow(f, first, &draft.routine, SBI_ROUTINE_MOVES);
    if (g.count == 1) {
        return SB_OK;
    }
    draft.order = order_wanted(f, g.members[g.count - 1]);
    sbi_blocks_prepare(&draft);
    sbi_block_fusion *blocks = sbi_arena_copy(&f->packer.plan->arena, &draft, 1, sizeof draft);
    return blocks ? install(f, &g, &blocks->fusion, &blocks->routine) : SB_ERROR_MEMORY;
}

static sb_status visit_steps(const fuser *f, sb_status (*fuse_from)(const fuser *, int)) {
    sbi_plan_graph *graph = f->graph;
    int kept = 0;
    for (int i = 0; i < graph->step_count; i++) {
        if (graph->steps[i].node && !graph->steps[i].fusion) {
            SBI_TRY(fuse_from(f, i));
        }
        if (graph->steps[i].node) {
            graph->steps[kept++] = graph->steps[i];
        }
    }
    graph->step_count = kept;
    return SB_OK;
}

static sb_status fuse_graph(fuser f, sbi_plan_graph *graph) {
    for (int i = 0; i < graph->step_count; i++) {
        for (size_t j = 0; j < sbi_subgraph_room(&graph->steps[i]); j++) {
            SBI_TRY(fuse_graph(f, &graph->steps[i].subgraphs[j]));
        }
    }
    f.graph = graph;
    SBI_TRY(visit_steps(&f, fuse_product));
    return f.packer.call->exec.device->is_host ? visit_steps(&f, fuse_blocks) : SB_OK;
}

static sb_status fuse(sbi_arena *scratch, sbi_plan *plan, const sbi_call *call) {
    fuser f = {{plan, call}};
    SBI_ARENA_NEW(scratch, f.uses, (size_t)plan->value_count);
    SBI_ARENA_NEW(scratch, f.packer.matrices, (size_t)plan->value_count);
    sbi_plan_count_uses(plan, &plan->main, f.uses);
    f.packer.uses = f.uses;
    return fuse_graph(f, &plan->main);
}

sb_status sbi_plan_fuse(sbi_plan *plan, const sbi_call *call) {
    sbi_arena scratch = {0};
    const sb_status status = fuse(&scratch, plan, call);
    sbi_arena_free(&scratch);
    return status;
}
