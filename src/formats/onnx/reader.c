#include "formats/onnx/reader.h"

#include <stdlib.h>

#include "base/error.h"
#include "formats/shown.h"

/* protobuf-c's own allocator, but that it tells a lack of memory from damage. */
static void *take_memory(void *lacking, size_t size) {
    void *memory = malloc(size ? size : 1);
    *(bool *)lacking |= !memory;
    return memory;
}

static void give_memory(void *lacking, void *memory) {
    (void)lacking;
    free(memory);
}

void *sbi_onnx_unpack(const ProtobufCMessageDescriptor *type, const void *data, size_t size,
                      sb_status *status) {
    bool lacking = false;
    ProtobufCAllocator allocator = {take_memory, give_memory, &lacking};
    void *message = protobuf_c_message_unpack(type, &allocator, size, size ? data : "");
    if (!message) {
        *status = lacking ? SBI_FAIL(SB_ERROR_MEMORY, "out of memory: could not read a model")
                          : SBI_FAIL(SB_ERROR_FORMAT,
                                     "it is not an ONNX model, or is damaged: a %s can't be read",
                                     type->short_name);
    }
    return message;
}

sb_status sbi_onnx_check_single(size_t count, const char *what, const char *name) {
    return count <= 1 ? SB_OK
                      : SBI_FAIL(SB_ERROR_FORMAT, "the %s of '%s' is given more than once", what,
                                 SBI_SHOWN(sbi_or_empty(name)));
}

sb_status sbi_onnx_refuse(sbi_onnx_reader *reader, const char *what, const char *name) {
    return reader->model->refusal
               ? SB_OK
               : sbi_onnx_format(reader->store, &reader->model->refusal, "%s '%s': %s", what,
                                 SBI_SHOWN(sbi_or_empty(name)), sb_last_error());
}
