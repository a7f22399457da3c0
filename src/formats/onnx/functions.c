#include "formats/onnx/functions.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "formats/shown.h"

#define MOST_EXPANDED ((uint64_t)256 << 20)

enum {
    KEY_SIZE = 1024,
    LONGEST_NAME = 64 << 10, /* a value's, which is compared at each use */
    SHOWN_NAME = 40
};

const char *sbi_onnx_domain(const char *domain) {
    return domain && strcmp(domain, "ai.onnx") != 0 ? domain : "";
}

/* False if the names are too long for one. */
static bool function_key(char key[KEY_SIZE], const char *domain, const char *name,
                         const char *overload) {
    const int length = snprintf(key, KEY_SIZE, "%s\n%s\n%s", sbi_onnx_domain(domain),
                                sbi_or_empty(name), sbi_or_empty(overload));
    return length >= 0 && length < KEY_SIZE;
}

sb_status sbi_onnx_index(sbi_onnx_reader *reader, const Sbi__Pb__Model *model) {
    for (size_t i = 0; i < model->n_opsets; i++) {
        const char *domain = sbi_onnx_domain(model->opsets[i]->domain);
        if (!sbi_names_find(&reader->opsets, domain)) {
            SBI_TRY(sbi_names_add(&reader->opsets, domain, model->opsets[i]));
        }
    }
    for (size_t i = 0; i < model->n_functions; i++) {
        Sbi__Pb__Function *function = model->functions[i];
        char key[KEY_SIZE];
        if (!function_key(key, function->domain, function->name, function->overload) ||
            sbi_names_find(&reader->functions, key)) {
            return SBI_FAIL(SB_ERROR_FORMAT,
                            "function '%s' is defined twice, or has too long a name",
                            SBI_SHOWN(sbi_or_empty(function->name)));
        }
        SBI_TRY(sbi_names_add(&reader->functions, key, function));
    }
    return SB_OK;
}

int64_t sbi_onnx_opset(const sbi_onnx_reader *reader, const char *domain) {
    const sbi_named *found = sbi_names_find(&reader->opsets, domain);
    return found ? ((const Sbi__Pb__Opset *)found->value)->version : 0;
}

int64_t sbi_onnx_opset_in(const sbi_onnx_reader *reader, const sbi_expansion *in,
                          const char *domain) {
    for (size_t i = 0; in && i < in->function->n_opsets; i++) {
        if (strcmp(sbi_onnx_domain(in->function->opsets[i]->domain), domain) == 0) {
            return in->function->opsets[i]->version;
        }
    }
    return sbi_onnx_opset(reader, domain);
}

sb_status sbi_onnx_read_name(sbi_onnx_reader *reader, const sbi_expansion *in, const char **out,
                             const char *name) {
    if (name && strlen(name) > LONGEST_NAME) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the name '%s' is over the limit of %d bytes",
                        SBI_SHOWN(name), LONGEST_NAME);
    }
    if (!in || !name || !*name) {
        return sbi_onnx_text(reader->store, out, name);
    }
    const sbi_named *argument = sbi_names_find(&in->arguments, name);
    if (argument) {
        *out = argument->value;
        return sbi_onnx_spend(reader, strlen(*out));
    }
    return sbi_onnx_format(reader->store, out, "%.*s#%zu/%s", SHOWN_NAME, in->call->op_type,
                           in->number, name);
}

const Sbi__Pb__Function *sbi_onnx_function(const sbi_onnx_reader *reader,
                                           const Sbi__Pb__Node *node) {
    char key[KEY_SIZE];
    const bool may_call = reader->functions.count > 0 &&
                          function_key(key, node->domain, node->op_type, node->overload);
    const sbi_named *found = may_call ? sbi_names_find(&reader->functions, key) : NULL;
    return found ? found->value : NULL;
}

sb_status sbi_onnx_spend(sbi_onnx_reader *reader, uint64_t bytes) {
    reader->expanded += bytes;
    return reader->expanded <= MOST_EXPANDED
               ? SB_OK
               : SBI_FAIL(SB_ERROR_FORMAT, "its functions expand to more than 256 MiB");
}

sb_status sbi_onnx_bind(sbi_onnx_reader *reader, sbi_expansion *e, sbi_bytes *nodes) {
    const Sbi__Pb__Function *f = e->function;
    const sbi_onnx_node *call = e->call;
    if (call->input_count > f->n_inputs || call->output_count > f->n_outputs) {
        return SBI_FAIL(SB_ERROR_FORMAT, "a call of function '%s' has too many inputs or outputs",
                        SBI_SHOWN(call->op_type));
    }
    for (size_t i = 0; i < f->n_inputs; i++) {
        SBI_TRY(sbi_onnx_spend(reader, SBI_ALIGNMENT + strlen(f->inputs[i])));
        const char *actual = i < call->input_count ? call->inputs[i] : "";
        if (!sbi_names_find(&e->arguments, f->inputs[i])) {
            SBI_TRY(sbi_names_add(&e->arguments, f->inputs[i], (void *)actual));
        }
    }
    for (size_t i = 0; i < call->output_count; i++) {
        SBI_TRY(sbi_onnx_spend(reader, SBI_ALIGNMENT + strlen(f->outputs[i]) + f->n_opsets));
        const sbi_named *known = sbi_names_find(&e->arguments, f->outputs[i]);
        if (*call->outputs[i] && !known) {
            SBI_TRY(sbi_names_add(&e->arguments, f->outputs[i], (void *)call->outputs[i]));
        } else if (*call->outputs[i]) { /* it returns an input, or one value twice */
            const char **source;
            SBI_ARENA_NEW(&reader->store->arena, source, 1);
            *source = known->value;
            SBI_TRY(sbi_onnx_spend(reader, sizeof(sbi_onnx_node) + strlen(*source)));
            const sbi_onnx_node copy = {
                "",     "Identity",       "", sbi_onnx_opset_in(reader, e, ""), 1, 1, 0,
                source, &call->outputs[i]};
            SBI_TRY(sbi_bytes_append(nodes, &copy, sizeof copy));
        }
    }
    return SB_OK;
}
