/* Constant steps run once, at load and on the host. A step that repeats another is dropped. */
#include <string.h>

#include "cpu/cpu.h"
#include "formats/names.h"
#include "graph/execute.h"
#include "graph/optimise.h"
#include "graph/schedule.h"

/* A folded result may be this many times its inputs' size, as int8 weights in float32 are, and this
 * many bytes more. All that folding reads and writes has a bound too, so that loading is quick. */
enum {
    GROWTH = 4,
    STEP_ROOM = 1 << 20,
    TOTAL_ROOM = 64 << 20
};

enum {
    KEY_SIZE = 256
};

typedef struct folder {
    sbi_plan *plan;
    const sbi_call *call;
    sbi_activation activation; /* with a context of its own, whose memory is limited */
    uint64_t budget;
    int *stand_in; /* for each value, 0 or the earlier one that equals it */
    int *uses;     /* by the steps and outputs still to come */
    sbi_names small_constants;
} folder;

void sbi_plan_lift_constants(sbi_plan *plan, sbi_plan_graph *graph) {
    int kept = 0;
    for (int i = 0; i < graph->step_count; i++) {
        const sbi_plan_step step = graph->steps[i];
        const sbi_onnx_attribute *value = sbi_attribute(step.node, "value");
        for (size_t j = 0; j < sbi_subgraph_room(&step); j++) {
            sbi_plan_lift_constants(plan, &step.subgraphs[j]);
        }
        if (value && strcmp(step.op->name, "Constant") == 0) {
            plan->values[step.outputs.at[0]].constant = sb_tensor_retain(value->tensor);
        } else {
            graph->steps[kept++] = step;
        }
    }
    graph->step_count = kept;
}

static uint64_t size_of(const sb_tensor *x) {
    return x ? (uint64_t)sb_tensor_count(x) * sb_dtype_size(x->view.dtype) : 0;
}

static bool is_pure(const sbi_plan_step *step) {
    return !step->subgraphs && !(step->op->flags & SBI_OPERATOR_RANDOM);
}

static void replace(const folder *f, int value, int earlier) {
    f->stand_in[value] = earlier;
    f->uses[earlier] += f->uses[value];
}

static void rename_all(const folder *f, sbi_ids ids) {
    for (int i = 0; i < ids.count; i++) {
        ids.at[i] = f->stand_in[ids.at[i]] ? f->stand_in[ids.at[i]] : ids.at[i];
    }
}

/* A text that is the same for equal things. It is given up once it is too long. */
typedef struct key {
    size_t size;
    char text[KEY_SIZE];
} key;

static void add_bytes(key *k, const void *data, size_t size) {
    for (size_t i = 0; i < 2 * size + 1 && k->size < KEY_SIZE; i++) {
        const int half = i < 2 * size ? ((const uint8_t *)data)[i / 2] >> (i % 2 * 4) & 15 : 16;
        k->text[k->size++] = (char)('a' + half);
    }
}

/* The earlier thing with this key, or NULL after noting `thing` as the first. */
static sb_status find_equal(sbi_names *known, key *k, void *thing, void **earlier) {
    *earlier = NULL;
    if (k->size >= KEY_SIZE) {
        return SB_OK;
    }
    k->text[k->size] = '\0';
    const sbi_named *found = sbi_names_find(known, k->text);
    *earlier = found ? found->value : NULL;
    return found ? SB_OK : sbi_names_add(known, k->text, thing);
}

/* Exporters repeat each small constant, which would hide that the steps after them are equal. */
static sb_status share_constant(folder *f, int value) {
    const sb_tensor *x = sbi_constant(f->plan, value);
    if (!x || size_of(x) > KEY_SIZE / 4 || !sbi_view_is_c_order(&x->view)) {
        return SB_OK;
    }
    key k = {0};
    add_bytes(&k, &x->view.dtype, sizeof x->view.dtype);
    add_bytes(&k, x->view.shape, (size_t)x->view.ndim * sizeof(int64_t));
    add_bytes(&k, sb_tensor_data(x), (size_t)size_of(x));
    void *earlier;
    SBI_TRY(find_equal(&f->small_constants, &k, &f->uses[value], &earlier));
    if (earlier) {
        replace(f, value, (int)((int *)earlier - f->uses));
    }
    return SB_OK;
}

/* Frees a large constant as soon as the last step that reads it has been folded. */
static void forget_inputs(const folder *f, const sbi_plan_step *step) {
    for (int i = 0; i < step->inputs.count; i++) {
        sbi_plan_value *value = &f->plan->values[step->inputs.at[i]];
        if (--f->uses[step->inputs.at[i]] == 0 && size_of(value->constant) > KEY_SIZE) {
            sb_tensor_release(value->constant);
            value->constant = NULL;
        }
    }
}

/* A step that fails stays, to fail if a run reaches it; so does one with a far larger result. */
static sb_status fold_step(folder *f, const sbi_plan_step *step, bool *folded) {
    sbi_activation *a = &f->activation;
    uint64_t room = STEP_ROOM, size = 0;
    for (int i = 0; i < step->inputs.count; i++) {
        const sb_tensor *x = sbi_constant(f->plan, step->inputs.at[i]);
        if (step->inputs.at[i] && !x) {
            return SB_OK;
        }
        room += GROWTH * size_of(x);
    }
    if (room > f->budget) {
        return SB_OK;
    }
    SBI_TRY(sbi_exec_check(&f->call->exec));
    a->context->memory_limit = a->context->memory_used + 2 * room;
    *folded = sbi_run_step(a, step) == SB_OK;
    for (int i = 0; i < step->outputs.count && *folded; i++) {
        size += size_of(a->slots[step->outputs.at[i]]);
        *folded = size <= room;
    }
    for (int i = 0; i < step->outputs.count; i++) {
        const int value = step->outputs.at[i];
        f->plan->values[value].constant = *folded ? sb_tensor_retain(a->slots[value]) : NULL;
        sbi_release_value(a, value);
    }
    for (int i = 0; i < step->outputs.count && *folded; i++) {
        SBI_TRY(share_constant(f, step->outputs.at[i]));
    }
    f->budget -= *folded ? (size + room - STEP_ROOM) / 2 : room;
    if (*folded) {
        forget_inputs(f, step);
    }
    return SB_OK;
}

static key key_of(const sbi_plan_step *step) {
    const sbi_onnx_node *node = step->node;
    key k = {0};
    add_bytes(&k, &step->op, sizeof(void *));
    add_bytes(&k, &node->opset, sizeof node->opset);
    add_bytes(&k, step->inputs.at, (size_t)step->inputs.count * sizeof(int));
    for (size_t i = 0; i < node->attribute_count; i++) {
        const sbi_onnx_attribute *each = &node->attributes[i];
        add_bytes(&k, each->name, strlen(each->name));
        if (each->kind == SBI_ONNX_INT) {
            add_bytes(&k, &each->i, sizeof each->i);
        } else if (each->kind == SBI_ONNX_INTS) {
            add_bytes(&k, each->ints, each->count * sizeof(int64_t));
        } else {
            k.size = KEY_SIZE;
        }
    }
    return k;
}

static sb_status merge_step(const folder *f, sbi_names *known, const sbi_plan_step *step,
                            bool *merged) {
    if (step->outputs.count != 1) {
        return SB_OK;
    }
    key k = key_of(step);
    void *earlier = step->inputs.at;
    if (strcmp(step->op->name, "Identity") != 0) {
        SBI_TRY(find_equal(known, &k, step->outputs.at, &earlier));
    }
    *merged = earlier != NULL;
    if (earlier) {
        replace(f, step->outputs.at[0], *(int *)earlier);
    }
    return SB_OK;
}

static sb_status fold_graph(folder *f, sbi_plan_graph *graph);

static sb_status fold_steps(folder *f, sbi_plan_graph *graph, sbi_names *known) {
    int kept = 0;
    for (int i = 0; i < graph->step_count; i++) {
        const sbi_plan_step step = graph->steps[i];
        rename_all(f, step.inputs);
        bool gone = false;
        if (is_pure(&step)) {
            SBI_TRY(fold_step(f, &step, &gone));
            SBI_TRY(gone ? SB_OK : merge_step(f, known, &step, &gone));
        }
        for (size_t j = 0; j < sbi_subgraph_room(&step); j++) {
            SBI_TRY(fold_graph(f, &step.subgraphs[j]));
        }
        if (!gone) {
            graph->steps[kept++] = step;
        }
    }
    graph->step_count = kept;
    rename_all(f, graph->outputs);
    return SB_OK;
}

static sb_status fold_graph(folder *f, sbi_plan_graph *graph) {
    for (int value = graph->first_value; value < graph->end_value; value++) {
        SBI_TRY(share_constant(f, value));
    }
    sbi_names known = {0};
    const sb_status status = fold_steps(f, graph, &known);
    sbi_names_clear(&known, NULL);
    return status;
}

static sb_status fold(sbi_arena *scratch, folder *f) {
    sbi_plan *plan = f->plan;
    SBI_ARENA_NEW(scratch, f->activation.slots, (size_t)plan->value_count);
    SBI_ARENA_NEW(scratch, f->stand_in, (size_t)plan->value_count);
    SBI_ARENA_NEW(scratch, f->uses, (size_t)plan->value_count);
    sbi_plan_count_uses(plan, &plan->main, f->uses);
    for (int i = 0; i < plan->value_count; i++) {
        f->budget += size_of(plan->values[i].constant) * 4 * GROWTH;
    }
    return fold_graph(f, &plan->main);
}

sb_status sbi_plan_fold(sbi_plan *plan, const sbi_call *call) {
    static const sb_onnx_run_options options = {sizeof options};
    const sbi_place host = {sbi_cpu_device()};
    folder f = {plan, call, {.plan = plan, .place = host, .options = &options}, TOTAL_ROOM};
    SBI_TRY(sbi_context_for(&f.activation.context, host.device));
    f.activation.context->threads = call->exec.threads;
    f.activation.context->isa = call->exec.isa;
    const sbi_place outer = sbi_place_set(host);
    sbi_arena scratch = {0};
    const sb_status status = fold(&scratch, &f);
    sbi_arena_free(&scratch);
    sbi_place_set(outer);
    sbi_names_clear(&f.small_constants, NULL);
    sb_context_destroy(f.activation.context);
    return status;
}
