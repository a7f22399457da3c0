/* The conformance cases, computed on every path of this machine and compared. */
#ifndef CLI_SURVEY_H
#define CLI_SURVEY_H

#include "command.h"
#include "device.h"
#include "verify/manifest.h"

#define CLI_MAX_PATHS 32

/* One way for this machine to compute. Paths of one instruction set are neighbours. */
typedef struct cli_path {
    const char *isa; /* or the name of a GPU, which is one path */
    int threads;
} cli_path;

typedef struct cli_case {
    size_t index; /* in the conformance list */
    const char *key;
    const char *family;
    int first_wrong[CLI_MAX_PATHS]; /* in a training replay, the first step that differs */
    sbi_manifest_case recorded;     /* what the file's runs hold; empty without a file */
    char digests[CLI_MAX_PATHS][SB_DIGEST_SIZE];
} cli_case;

/* A digest computed here that is not the built-in one, or not a run's. */
typedef struct cli_mismatch {
    const cli_case *of;
    size_t path;
    const sbi_manifest_entry *entry; /* NULL for the built-in digest */
    const char *expected;
} cli_mismatch;

typedef struct cli_survey {
    sb_context_info info;
    sbi_facts used;
    const char *file; /* NULL for the built-in cases alone */
    sbi_manifest_table table;
    cli_path paths[CLI_MAX_PATHS];
    cli_case *cases;
    size_t path_count, case_count;
    sbi_bytes unknown;    /* const char *: the file's keys that name no case */
    sbi_bytes mismatches; /* cli_mismatch */
    size_t failed;        /* cases with any mismatch */
} cli_survey;

void cli_survey_print(const cli_survey *survey);
void cli_survey_print_json(const cli_survey *survey);

#endif
