#include "formats/list.h"
#include "formats/onnx/onnx.h"

sb_status sbi_onnx_read(sb_context *context, sbi_onnx_model *model, const char *path,
                        const void *bytes, size_t size, const sb_onnx_options *options) {
    (void)context, (void)path, (void)bytes, (void)size, (void)options;
    *model = (sbi_onnx_model){0};
    return sbi_format_missing("ONNX models");
}

void sbi_onnx_release_weights(sbi_onnx_model *model) {
    (void)model;
}

void sbi_onnx_free(sbi_onnx_model *model) {
    (void)model;
}
