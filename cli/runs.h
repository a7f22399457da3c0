/* Naming a manifest's runs in results. They are numbered from 1. */
#ifndef CLI_RUNS_H
#define CLI_RUNS_H

#include "verify/manifest.h"

/* "run 2 (Tesla T4, Linux 6.6, 20260326_154812)", without a newline. */
void cli_print_run(const sbi_manifest_table *table, size_t run);

/* The same, as members of the open JSON object. */
void cli_json_run(const sbi_manifest_table *table, size_t run);

#endif
