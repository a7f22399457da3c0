#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "formats/shown.h"
#include "formats/text.h"
#include "receipt.h"
#include "survey.h"
#include "terminal.h"
#include "verify/conformance.h"
#include "verify/receipts/detect.h"

/* Three threads split work unevenly; more are tried only as the machine's own default. */
enum {
    FIXED_THREAD_COUNTS = 3
};

enum {
    MODEL
};

static void plan_paths(const cli_call *call, cli_survey *survey) {
    if (survey->used.is_gpu) {
        survey->paths[survey->path_count++] = (cli_path){survey->used.device, survey->info.threads};
        return;
    }
    const char *named = getenv("SAMEBITS_ISA");
    const int own = survey->info.threads;
    for (int i = 0; sb_isa_name(i); i++) {
        if (named && *named && strcmp(sb_isa_name(i), survey->info.isa) != 0) {
            continue;
        }
        for (int threads = 1; threads <= sbi_max(own, FIXED_THREAD_COUNTS); threads++) {
            if (threads == own || (threads <= FIXED_THREAD_COUNTS && !call->threads_given)) {
                survey->paths[survey->path_count++] = (cli_path){sb_isa_name(i), threads};
            }
        }
    }
}

static sb_status match_file(cli_survey *survey) {
    for (sbi_manifest_case found = {0}; sbi_manifest_next_case(&survey->table, &found);) {
        const char *key = found.entries->key;
        size_t i = 0;
        while (i < survey->case_count && strcmp(survey->cases[i].key, key) != 0) {
            i++;
        }
        if (i < survey->case_count) {
            survey->cases[i].recorded = found;
        } else {
            SBI_TRY(sbi_bytes_append(&survey->unknown, &key, sizeof key));
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < survey->case_count; i++) {
        if (survey->cases[i].recorded.count > 0) {
            memmove(&survey->cases[kept++], &survey->cases[i], sizeof(cli_case));
        }
    }
    survey->case_count = kept;
    if (survey->table.entry_count == 0) {
        return SBI_FAIL(SB_ERROR_FORMAT, "the file holds no hashes, so nothing can be verified");
    }
    const char *example = survey->table.entries->key;
    return kept > 0 ? SB_OK
                    : SBI_FAIL(SB_ERROR_FORMAT,
                               "the file has no case that samebits %s knows (one of its keys is "
                               "'%s'), so nothing can be verified",
                               sb_version(), SBI_SHOWN(example));
}

static sb_status plan_cases(cli_survey *survey) {
    survey->case_count = sb_conformance_count();
    survey->cases = sbi_alloc(survey->case_count * sizeof *survey->cases);
    if (!survey->cases) {
        return SB_ERROR_MEMORY;
    }
    for (size_t i = 0; i < survey->case_count; i++) {
        survey->cases[i] = (cli_case){
            .index = i, .key = sb_conformance_key(i), .family = sbi_conformance_family(i)};
    }
    return survey->file ? sbi_name_file(match_file(survey), survey->file) : SB_OK;
}

static sb_status compute(sb_context *context, cli_survey *survey) {
    for (size_t p = 0; p < survey->path_count; p++) {
        const cli_path *path = &survey->paths[p];
        SBI_TRY(survey->used.is_gpu ? SB_OK : sb_context_set_isa(context, path->isa));
        SBI_TRY(sb_context_set_threads(context, path->threads));
        for (cli_case *c = survey->cases; c < survey->cases + survey->case_count; c++) {
            cli_progress("path %zu/%zu (%s, %d thread%s): %s", p + 1, survey->path_count, path->isa,
                         path->threads, cli_plural((size_t)path->threads), c->key);
            const sbi_replay *replay = sbi_replay_at(c->index);
            const sb_status status =
                replay ? sbi_replay_run(context, replay, c->digests[p], &c->first_wrong[p])
                       : sb_conformance_run(context, c->index, c->digests[p]);
            if (status != SB_OK) {
                return SBI_FAIL(status, "%s could not run on %s: %s", c->key, path->isa,
                                sb_last_error());
            }
        }
    }
    cli_progress_end();
    return SB_OK;
}

static sb_status note(cli_survey *survey, cli_mismatch mismatch) {
    return strcmp(mismatch.of->digests[mismatch.path], mismatch.expected) == 0
               ? SB_OK
               : sbi_bytes_append(&survey->mismatches, &mismatch, sizeof mismatch);
}

/* A run is set against each distinct digest once, on the first path that gave it. */
static sb_status compare(cli_survey *survey, const cli_case *c) {
    for (size_t p = 0; p < survey->path_count; p++) {
        const char *built_in = sb_conformance_expected(c->index);
        SBI_TRY(note(survey, (cli_mismatch){c, p, NULL, built_in}));
        size_t first = 0;
        while (strcmp(c->digests[first], c->digests[p]) != 0) {
            first++;
        }
        for (size_t i = 0; first == p && i < c->recorded.count; i++) {
            const sbi_manifest_entry *entry = &c->recorded.entries[i];
            SBI_TRY(note(survey, (cli_mismatch){c, p, entry, entry->digest}));
        }
    }
    return SB_OK;
}

static sb_status verify(cli_call *call, cli_survey *survey, sbi_manifest **manifest,
                        const sbi_bytes *text) {
    SBI_TRY(sb_context_get_info(call->context, &survey->info));
    SBI_TRY(sbi_facts_in_use(call->context, &survey->used));
    if (call->operand_count > 0) {
        survey->file = call->operands[0];
        SBI_TRY(sbi_manifest_create(manifest));
        size_t runs;
        SBI_TRY(
            sbi_name_file(sbi_manifest_add_text(*manifest, text, &runs), cli_input_path(call, 0)));
        SBI_TRY(sbi_manifest_tabulate(*manifest, &survey->table));
    }
    plan_paths(call, survey);
    SBI_TRY(plan_cases(survey));
    SBI_TRY(compute(call->context, survey));
    for (size_t i = 0; i < survey->case_count; i++) {
        const size_t before = survey->mismatches.size;
        SBI_TRY(compare(survey, &survey->cases[i]));
        survey->failed += survey->mismatches.size > before;
    }
    call->differ = survey->failed > 0;
    (call->json ? cli_survey_print_json : cli_survey_print)(survey);
    return SB_OK;
}

static sb_status run_cases(cli_call *call, const sbi_bytes *text) {
    if (call->values[MODEL] || call->operand_count > 1) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s is for a receipt, and FILE is not one",
                        call->values[MODEL] ? "--model" : "NAME=FILE");
    }
    cli_survey survey = {.info = {.size = sizeof survey.info}};
    sbi_manifest *manifest = NULL;
    const sb_status status = verify(call, &survey, &manifest, text);
    sbi_bytes_free(&survey.mismatches);
    sbi_bytes_free(&survey.unknown);
    sbi_free(survey.cases);
    sbi_manifest_table_free(&survey.table);
    sbi_manifest_free(manifest);
    return status;
}

/* The file is read once, since it may be a pipe. */
static sb_status read_file(sb_receipt **receipt, sbi_bytes *text, const char *path) {
    SBI_TRY(sbi_text_load(text, path, SBI_MANIFEST_LIMIT, NULL));
    return sbi_receipt_detect(receipt, text, path);
}

static sb_status run(cli_call *call) {
    sbi_bytes text = {0};
    sb_receipt *receipt = NULL;
    sb_status status = SB_OK;
    if (call->operand_count > 0) {
        const char *path = cli_input_path(call, 0);
        status = sbi_name_file(read_file(&receipt, &text, path), path);
    }
    if (status == SB_OK) {
        status = receipt ? cli_verify_receipt(call, receipt, call->values[MODEL])
                         : run_cases(call, &text);
    }
    sb_receipt_destroy(receipt);
    sbi_bytes_free(&text);
    return status;
}

const cli_command cli_verify = {
    .name = "verify",
    .usage = "[FILE [NAME=FILE...]] [--model MODEL]",
    .summary = "recompute the built-in cases, a manifest's or a receipt's, and compare",
    .details = "Computes the built-in cases on every instruction set of this machine, at 1, 2, 3\n"
               "and the default number of threads, and compares each digest with the built-in\n"
               "one. Given a manifest, it computes the cases named there and compares with every\n"
               "run too. --threads and SAMEBITS_ISA narrow the paths that are tried. With\n"
               "--device, a GPU is the one path.\n\n"
               "Given a receipt, it runs the model once and says what differs, if anything.\n"
               "--model and NAME=FILE replace the model and the inputs that the receipt names.\n"
               "Nothing is written or downloaded.",
    .most_operands = INT_MAX,
    .options = {[MODEL] = {"--model", "MODEL", "the receipt's model: a folder, hub name or .onnx",
                           NULL}},
    .run = run,
};
