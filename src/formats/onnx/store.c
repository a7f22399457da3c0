#include "formats/onnx/store.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

sb_status sbi_onnx_own(sbi_onnx_store *store, sb_tensor **place, bool is_weight) {
    return sbi_bytes_append(is_weight ? &store->weights : &store->others, &place, sizeof place);
}

sb_status sbi_onnx_text(sbi_onnx_store *store, const char **out, const char *text) {
    *out = text && *text ? sbi_arena_copy(&store->arena, text, strlen(text) + 1, 1) : "";
    return *out ? SB_OK : SB_ERROR_MEMORY;
}

sb_status sbi_onnx_format(sbi_onnx_store *store, const char **out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0) {
        return SBI_FAIL(SB_ERROR_FORMAT, "a name is too long");
    }
    char *text;
    SBI_ARENA_NEW(&store->arena, text, (size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    *out = text;
    return SB_OK;
}

static void release_places(sbi_bytes *list) {
    sb_tensor ***places = (sb_tensor ***)list->data;
    for (size_t i = 0; i < list->size / sizeof *places; i++) {
        sb_tensor_release(*places[i]);
        *places[i] = NULL;
    }
    sbi_bytes_free(list);
}

void sbi_onnx_release_weights(sbi_onnx_model *model) {
    release_places(&model->store->weights);
}

void sbi_onnx_free(sbi_onnx_model *model) {
    if (model->store) {
        release_places(&model->store->weights);
        release_places(&model->store->others);
        sbi_arena_free(&model->store->arena);
        sbi_free(model->store);
    }
    *model = (sbi_onnx_model){0};
}
