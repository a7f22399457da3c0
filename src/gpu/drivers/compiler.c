#include "gpu/drivers/compiler.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "gpu/drivers/library.h"

enum {
    FLAGS_SIZE = 2048
};

static sb_status check(const char *call, int error) {
    return error == 0 ? SB_OK : SBI_FAIL(SB_ERROR_DEVICE, "%s gave error %d", call, error);
}

#define CALL(field, ...) check(compiler->api.field.name, compiler->api.field.call(__VA_ARGS__))

sb_status sbi_compiler_open(sbi_compiler *compiler, const char *const *files, bool is_hip) {
    sbi_compiler_api *twins = &compiler->api;
    const sbi_symbol symbols[] = {SBI_COMPILER_API(SBI_TWIN_SYMBOL){NULL, NULL}};
    SBI_TRY(sbi_library_open(files, symbols));
    int major, minor;
    SBI_TRY(CALL(version, &major, &minor));
    snprintf(compiler->version, sizeof compiler->version, "%s %d.%d", is_hip ? "hipRTC" : "NVRTC",
             major, minor);
    return SB_OK;
}

static void add_log(const sbi_compiler *compiler, void *program) {
    size_t size;
    sbi_bytes log = {0};
    if (compiler->api.log_size.call(program, &size) == 0 && size > 1 &&
        sbi_bytes_reserve(&log, size + 1) == SB_OK &&
        compiler->api.log.call(program, log.data) == 0) {
        log.data[size] = '\0'; /* hipRTC writes none */
        sbi_set_error("%s: %.800s", sb_last_error(), log.data);
    }
    sbi_bytes_free(&log);
}

static sb_status build(const sbi_compiler *compiler, void *program, const char *flags,
                       sbi_bytes *binary) {
    char text[FLAGS_SIZE], *rest;
    if (snprintf(text, sizeof text, "%s %s", compiler->flags, flags) >= FLAGS_SIZE) {
        return SBI_FAIL(SB_ERROR_VALUE, "the compiler's flags are longer than %d characters",
                        FLAGS_SIZE - 1);
    }
    const char *options[FLAGS_SIZE / 2];
    int count = 0;
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        options[count++] = word;
    }
    if (CALL(compile, program, count, options) != SB_OK) {
        add_log(compiler, program);
        return SB_ERROR_DEVICE;
    }
    size_t size;
    SBI_TRY(CALL(binary_size, program, &size));
    SBI_TRY(sbi_bytes_reserve(binary, size));
    binary->size = size;
    return CALL(binary, program, binary->data);
}

sb_status sbi_compiler_run(const sbi_compiler *compiler, const char *source, const char *flags,
                           sbi_bytes *binary) {
    void *program;
    SBI_TRY(CALL(create, &program, source, "samebits.cu", 0, NULL, NULL));
    const sb_status status = build(compiler, program, flags, binary);
    compiler->api.destroy.call(&program);
    return status;
}
