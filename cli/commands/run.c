#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/memory.h"
#include "formats/input.h"
#include "formats/names.h"
#include "formats/paths.h"
#include "json.h"
#include "numbers.h"
#include "receipt.h"
#include "terminal.h"
#include "verify/feeds.h"

enum {
    OUTPUT,
    RECEIPT,
    TRACE,
    SEED
};

enum {
    LONGEST_STEM = 100
};

typedef struct report {
    char digest[SB_DIGEST_SIZE];
    char *path; /* where the output was written, or NULL */
} report;

typedef struct job {
    const cli_call *call;
    sb_onnx_model *model;
    sbi_bytes inputs;
    sbi_feeds feeds;
    sb_receipt *receipt;
    size_t count; /* of the outputs and their reports */
    sb_tensor **outputs;
    report *reports;
    sbi_names taken; /* file names, in lower case since some file systems ignore case */
} job;

static sb_status load(job *j) {
    const sb_onnx_options options = {.size = sizeof options,
                                     .node_by_node = j->call->values[TRACE] != NULL,
                                     .digests = j->call->values[RECEIPT] != NULL};
    SBI_TRY(sb_onnx_load(j->call->context, &j->model, j->call->operands[0], &options));
    const size_t count = sb_onnx_output_count(j->model);
    j->outputs = sbi_alloc((uint64_t)count * sizeof(sb_tensor *));
    j->reports = sbi_alloc((uint64_t)count * sizeof *j->reports);
    if (!j->outputs || !j->reports) {
        return SB_ERROR_MEMORY;
    }
    for (; j->count < count; j->count++) {
        j->outputs[j->count] = NULL;
        j->reports[j->count].path = NULL;
    }
    return SB_OK;
}

static sb_status compute(job *j, uint64_t seed) {
    const cli_call *call = j->call;
    sb_receipt_input *inputs = (void *)j->inputs.data;
    const size_t count = j->inputs.size / sizeof *inputs;
    SBI_TRY(sbi_feeds_open(call->context, &j->feeds, j->model, inputs, count));
    if (!call->values[RECEIPT]) {
        const sb_onnx_run_options options = {.size = sizeof options, .seed = seed};
        return sb_onnx_run(call->context, j->outputs, j->model, j->feeds.list, count, &options);
    }
    for (size_t i = 0; i < count; i++) {
        struct stat about;
        const bool lasts = stat(inputs[i].file, &about) == 0 && S_ISREG(about.st_mode) &&
                           strcmp(inputs[i].file, "/dev/stdin") != 0;
        inputs[i].tensor = j->feeds.list[i].tensor;
        inputs[i].file = lasts ? inputs[i].file : NULL;
    }
    const sb_receipt_run_options options = {.size = sizeof options,
                                            .model_path = call->operands[0],
                                            .seed = seed,
                                            .trace = call->values[TRACE] != NULL};
    return sb_receipt_run(call->context, &j->receipt, j->outputs, j->model, inputs, count,
                          &options);
}

/* An output's name comes from the model, so it must not choose a folder or a hidden file. A stem
 * has no '+', so one with its index added is unique. */
static sb_status name_file(job *j, size_t index, char file[LONGEST_STEM + 32]) {
    const char *name = sb_onnx_output(j->model, index)->name;
    char stem[LONGEST_STEM + 1] = "_", folded[LONGEST_STEM + 1] = "_";
    for (size_t i = 0; name[i] && i < LONGEST_STEM; i++) {
        const unsigned char byte = (unsigned char)name[i];
        stem[i] = (char)(isalnum(byte) || (i > 0 && strchr("-.", byte)) ? byte : '_');
        folded[i] = (char)tolower(stem[i]);
    }
    if (sbi_names_find(&j->taken, folded)) {
        snprintf(file, LONGEST_STEM + 32, "%s+%zu.npy", stem, index);
        return SB_OK;
    }
    snprintf(file, LONGEST_STEM + 32, "%s.npy", stem);
    return sbi_names_add(&j->taken, folded, NULL);
}

static sb_status save_outputs(job *j, const char *folder) {
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
        return sbi_name_file(sbi_fail_system("can't make the folder", errno), folder);
    }
    for (size_t i = 0; i < j->count; i++) {
        char file[LONGEST_STEM + 32], path[SBI_PATH_SIZE];
        SBI_TRY(name_file(j, i, file));
        SBI_TRY(sbi_path_join(path, folder, file));
        SBI_TRY(sb_save(j->call->context, j->outputs[i], path));
        j->reports[i].path = sbi_copy_string(path);
        SBI_TRY(j->reports[i].path ? SB_OK : SB_ERROR_MEMORY);
    }
    return SB_OK;
}

static void print_lines(const job *j) {
    for (size_t i = 0; i < j->count; i++) {
        const sb_tensor *output = j->outputs[i];
        printf("%s  ", j->reports[i].digest);
        cli_show(stdout, sb_onnx_output(j->model, i)->name);
        printf("  %s [", sb_dtype_name(sb_tensor_dtype(output)));
        for (int axis = 0; axis < sb_tensor_ndim(output); axis++) {
            printf("%s%" PRId64, axis ? ", " : "", sb_tensor_shape(output)[axis]);
        }
        fputs(j->reports[i].path ? "]  " : "]", stdout);
        cli_show(stdout, j->reports[i].path ? j->reports[i].path : "");
        putchar('\n');
    }
}

static void print_json(const job *j) {
    cli_json_object(NULL);
    cli_json_string("model", j->call->operands[0]);
    cli_json_array("outputs");
    for (size_t i = 0; i < j->count; i++) {
        const sb_tensor *output = j->outputs[i];
        cli_json_object(NULL);
        cli_json_string("name", sb_onnx_output(j->model, i)->name);
        cli_json_string("dtype", sb_dtype_name(sb_tensor_dtype(output)));
        cli_json_integers("shape", sb_tensor_ndim(output), sb_tensor_shape(output));
        cli_json_string("digest", j->reports[i].digest);
        cli_json_string("file", j->reports[i].path);
        cli_json_end();
    }
    cli_json_end();
    cli_json_string("receipt", j->call->values[RECEIPT]);
    cli_json_end();
}

static sb_status run_job(job *j) {
    const cli_call *call = j->call;
    if (call->values[TRACE] && !call->values[RECEIPT]) {
        return SBI_FAIL(SB_ERROR_VALUE, "--trace needs --receipt");
    }
    uint64_t seed = 0;
    SBI_TRY(cli_read_seed(call, SEED, &seed));
    SBI_TRY(cli_check_output("--receipt", call->values[RECEIPT]));
    SBI_TRY(cli_check_output("-o", call->values[OUTPUT]));
    SBI_TRY(cli_read_inputs(call, &j->inputs));
    SBI_TRY(load(j));
    SBI_TRY(compute(j, seed));
    for (size_t i = 0; i < j->count; i++) {
        SBI_TRY(sb_digest(call->context, j->outputs[i], j->reports[i].digest));
    }
    SBI_TRY(call->values[OUTPUT] ? save_outputs(j, call->values[OUTPUT]) : SB_OK);
    SBI_TRY(j->receipt ? sb_receipt_save(j->receipt, call->values[RECEIPT]) : SB_OK);
    (call->json ? print_json : print_lines)(j);
    return SB_OK;
}

static sb_status run(cli_call *call) {
    job j = {call};
    const sb_status status = run_job(&j);
    for (size_t i = 0; i < j.count; i++) {
        sb_tensor_release(j.outputs[i]);
        sbi_free(j.reports[i].path);
    }
    sbi_free(j.outputs);
    sbi_free(j.reports);
    sbi_names_clear(&j.taken, NULL);
    sb_receipt_destroy(j.receipt);
    sbi_feeds_close(&j.feeds);
    sbi_bytes_free(&j.inputs);
    sb_onnx_destroy(j.model);
    return status;
}

const cli_command cli_run = {
    .name = "run",
    .usage = "MODEL.onnx NAME=FILE... [-o FOLDER] [--receipt FILE [--trace]]",
    .summary = "run an ONNX model and print its outputs' digests",
    .details =
        "Runs the model, with each input NAME from a .npy or CSV file; - is standard input.\n"
        "A .npy file must have the input's type, and a CSV table is converted to it. Each\n"
        "output gets a line: the SHA-256 that every machine gives, its name, type and shape.",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .options =
        {
            [OUTPUT] = {"--output", "FOLDER", "write each output there, as NAME.npy", "-o"},
            [RECEIPT] = {"--receipt", "FILE", "write a receipt, for `samebits verify FILE`"},
            [TRACE] = {"--trace", NULL, "put every node's digests in the receipt"},
            [SEED] = {"--seed", "N", "choose the draws of random operators (default: 0)"},
        },
    .run = run,
};
