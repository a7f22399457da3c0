#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/devices.h"
#include "support/support.h"

static _Thread_local char subject[512], path_name[64];

void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject, sizeof subject, format, arguments);
    va_end(arguments);
}

void check_failed(const char *file, int line, const char *format, ...) {
    fflush(stdout);
    fprintf(stderr, "%s:%d: ", file, line);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\n  last note: %s\n  last path: %s\n", subject, path_name);
    _Exit(1);
}

void check_failure(const char *file, int line, sb_status got, sb_status status, const char *words) {
    if (got != status || !strstr(sb_last_error(), words)) {
        check_failed(file, line, "expected status %d with \"%s\", but got %d with \"%s\"", status,
                     words, got, got == SB_OK ? "" : sb_last_error());
    }
}

static bool wants_all(void) {
    const char *value = getenv("SAMEBITS_TEST_ALL");
    return value && strcmp(value, "1") == 0;
}

const char *test_device(void) {
    return getenv("SAMEBITS_TEST_DEVICE");
}

bool is_brief(void) {
    return (TEST_SLOWNESS > 1 || test_device()) && !wants_all();
}

int rounds(int usual) {
    return (int)sbi_ceil_div(usual * (wants_all() ? 10 : 1), test_device() ? 4 : TEST_SLOWNESS);
}

bool case_is_left_out(size_t index) {
    return is_brief() && sb_conformance_is_dis(index) && sbi_case_at(index)->seed > 100 &&
           sbi_case_at(index)->inputs[0]->shape[0] > 64;
}

static int64_t count_of(const sbi_case_input *input) {
    int64_t count = input != NULL;
    for (int axis = 0; input && axis < input->ndim; axis++) {
        count *= input->shape[axis];
    }
    return count;
}

int64_t case_work(const sbi_case *spec) {
    const sbi_case_input *b = spec->inputs[1];
    if (strstr(spec->op, "matmul") || strcmp(spec->op, "gemm") == 0) {
        return count_of(spec->inputs[0]) * (b->ndim > 1 ? b->shape[b->ndim - 1] : 1);
    }
    int64_t work = 0;
    for (int i = 0; i < SBI_MAX_INPUTS; i++) {
        work += count_of(spec->inputs[i]);
    }
    return work;
}

sb_context *new_context(int threads) {
    sb_context *context;
    const char *name = test_device();
    if (name) {
        sbi_gpu *gpu;
        OK(sbi_gpu_find(name, &gpu));
        OK(sbi_gpu_open(gpu));
        OK(sbi_context_for(&context, &gpu->device));
    } else {
        OK(sb_context_create(&context));
    }
    OK(sb_context_set_threads(context, threads));
    return context;
}

sb_context_info info_of(sb_context *context) {
    sb_context_info info = {.size = sizeof info};
    OK(sb_context_get_info(context, &info));
    return info;
}

bool select_isa(sb_context *context, int isa) {
    if (test_device()) {
        snprintf(path_name, sizeof path_name, "%s", test_device());
        return isa == 0;
    }
    if (!sb_isa_name(isa)) {
        return false;
    }
    OK(sb_context_set_isa(context, sb_isa_name(isa)));
    const sb_context_info info = info_of(context);
    CHECK(strcmp(info.isa, sb_isa_name(isa)) == 0, "the context runs %s", info.isa);
    snprintf(path_name, sizeof path_name, "%s, %d threads", info.isa, info.threads);
    return true;
}

bool select_path(sb_context *context, int path) {
    static const int threads[4] = {1, 2, 3, 8};
    OK(sb_context_set_threads(context, threads[path % 4]));
    return select_isa(context, test_device() ? path : path / 4);
}

bool is_affordable(sb_context *context, int64_t work, int64_t limit) {
    const sb_context_info info = info_of(context);
    const bool portable = strcmp(info.isa, "portable") == 0 && sb_isa_name(1);
    if (work <= limit || wants_all() || test_device()) {
        return true;
    }
    return is_brief() ? info.threads == 3 && !(portable && work > 10 * limit)
                      : info.threads == 3 || !portable;
}

uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

float float_of(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}
