#include <float.h>
#include <inttypes.h>
#include <time.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "command.h"
#include "device.h"
#include "json.h"
#include "ops/list.h"
#include "terminal.h"

#define SECONDS_PER_TRIAL 0.25

/* A product of [m, k] and [k, n], by an operation of ops/list.h with its parameters at 0. */
typedef struct trial {
    const char *operation;
    int64_t m, k, n;
} trial;

static const trial trials[] = {
    {"matmul", 64, 64, 64},          {"matmul", 256, 256, 256},       {"matmul", 1024, 1024, 1024},
    {"matmul", 1, 768, 3072},        {"matmul", 32, 768, 3072},       {"matmul", 511, 255, 767},
    {"fixed_matmul", 256, 256, 256}, {"fixed_matmul", 511, 255, 767},
};

typedef struct timing {
    double seconds; /* of the fastest call */
    char digest[SB_DIGEST_SIZE];
} timing;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Exact values in [-1, 1), so that every machine starts from the same bits. */
static sb_status make_input(sb_context *context, sb_tensor **out, int64_t rows, int64_t columns) {
    float *values = sbi_alloc((uint64_t)(rows * columns) * sizeof *values);
    if (!values) {
        return SB_ERROR_MEMORY;
    }
    for (int64_t i = 0; i < rows * columns; i++) {
        values[i] = (float)((uint32_t)i * 2654435761U >> 8) * 0x1p-23F - 1;
    }
    const int64_t shape[2] = {rows, columns};
    const sb_status status = sb_tensor_create(context, out, SB_FLOAT32, 2, shape, values);
    sbi_free(values);
    return status;
}

static sb_status time_calls(sb_context *context, const trial *t, sb_tensor *held[3],
                            timing *result) {
    SBI_TRY(make_input(context, &held[0], t->m, t->k));
    SBI_TRY(make_input(context, &held[1], t->k, t->n));
    const sbi_op *op = sbi_op_find(t->operation);
    const sb_tensor *inputs[SBI_MAX_INPUTS] = {held[0], held[1]};
    const double params[SBI_MAX_PARAMS] = {0};
    SBI_TRY(sbi_op_call(op, context, &held[2], inputs, params)); /* a GPU loads its kernels */
    SBI_TRY(sb_synchronize(context));
    const double start = now();
    result->seconds = DBL_MAX;
    double after = start;
    while (after - start < SECONDS_PER_TRIAL) {
        const double before = after;
        SBI_TRY(sbi_op_call(op, context, &held[2], inputs, params));
        SBI_TRY(sb_synchronize(context));
        after = now();
        result->seconds = after - before < result->seconds ? after - before : result->seconds;
    }
    return sb_digest(context, held[2], result->digest);
}

static sb_status time_trial(sb_context *context, const trial *t, timing *result) {
    sb_tensor *held[3] = {NULL}; /* a, b and their product */
    const sb_status status = time_calls(context, t, held, result);
    for (size_t i = 0; i < SBI_COUNT(held); i++) {
        sb_tensor_release(held[i]);
    }
    return status;
}

static double rate(const trial *t, const timing *result) {
    return 2e-9 * (double)(t->m * t->k * t->n) / result->seconds;
}

static void print_text(const sb_context_info *info, const sbi_facts *used, const timing *results) {
    cli_print_hardware(used);
    printf(", ");
    cli_print_path(used, info->isa, info->threads);
    printf("\n\n");
    printf("%-14s%-16s%10s%10s  %s\n", "operation", "M x K x N", "ms", "GFLOP/s", "digest");
    for (size_t i = 0; i < SBI_COUNT(trials); i++) {
        const trial *t = &trials[i];
        char shape[64];
        snprintf(shape, sizeof shape, "%" PRId64 "x%" PRId64 "x%" PRId64, t->m, t->k, t->n);
        printf("%-14s%-16s%10.3f%10.1f  %.16s\n", t->operation, shape, results[i].seconds * 1e3,
               rate(t, &results[i]), results[i].digest);
    }
}

static void print_json(const sb_context_info *info, const sbi_facts *used, const timing *results) {
    cli_json_object(NULL);
    cli_json_device(used);
    cli_json_string("isa", info->isa);
    cli_json_integer("threads", info->threads);
    cli_json_array("results");
    for (size_t i = 0; i < SBI_COUNT(trials); i++) {
        const trial *t = &trials[i];
        cli_json_object(NULL);
        cli_json_string("operation", t->operation);
        cli_json_integers("shape", 3, (const int64_t[]){t->m, t->k, t->n});
        cli_json_real("seconds", results[i].seconds);
        cli_json_real("gflops", rate(t, &results[i]));
        cli_json_string("digest", results[i].digest);
        cli_json_end();
    }
    cli_json_end();
    cli_json_end();
}

static sb_status run(cli_call *call) {
    sb_context_info info = {.size = sizeof info};
    SBI_TRY(sb_context_get_info(call->context, &info));
    sbi_facts used;
    SBI_TRY(sbi_facts_in_use(call->context, &used));
    timing results[SBI_COUNT(trials)];
    for (size_t i = 0; i < SBI_COUNT(trials); i++) {
        cli_progress("%zu/%zu %s", i + 1, SBI_COUNT(trials), trials[i].operation);
        SBI_TRY(time_trial(call->context, &trials[i], &results[i]));
    }
    cli_progress_end();
    (call->json ? print_json : print_text)(&info, &used, results);
    return SB_OK;
}

const cli_command cli_bench = {
    .name = "bench",
    .usage = "",
    .summary = "time a few products on this machine",
    .details = "Repeats each of a few float32 and Q16.16 products for a quarter of a second and\n"
               "shows the fastest call. The times differ between machines; the digests don't.",
    .run = run,
};
