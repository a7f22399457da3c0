#include <limits.h>

#include "base/error.h"
#include "command.h"
#include "json.h"
#include "runs.h"
#include "terminal.h"

enum {
    OUTPUT
};

static bool has_software(const sbi_manifest_table *table) {
    bool found = false;
    for (size_t run = 0; run < table->run_count; run++) {
        found |= table->runs[run].is_software;
    }
    return found;
}

static void print_verdict(const sbi_manifest_table *table, const sbi_manifest_verdict *verdict) {
    const size_t compared = verdict->agreed + verdict->failed;
    if (verdict->unshared > 0 && table->run_count > 1) {
        printf("Not compared: %zu case%s that only one run has.\n", verdict->unshared,
               cli_plural(verdict->unshared));
    }
    if (table->run_count == 1) {
        printf("There is only one run, so nothing was compared.\n");
    } else if (verdict->failed > 0) {
        printf("FAILED: the runs differ on %zu of %zu case%s.\n", verdict->failed, compared,
               cli_plural(compared));
    } else {
        printf("OK: %zu runs from %zu %splatform%s agree on %zu case%s.\n", table->run_count,
               table->platforms, has_software(table) ? "hardware " : "",
               cli_plural(table->platforms), compared, cli_plural(compared));
    }
}

static void print_text(const sbi_manifest_table *table, const sbi_manifest_verdict *verdict,
                       const char *output) {
    for (size_t run = 0; run < table->run_count; run++) {
        cli_print_run(table, run);
        putchar('\n');
    }
    for (sbi_manifest_case c = {0}; sbi_manifest_next_case(table, &c);) {
        if (c.agree) {
            continue;
        }
        printf("\nMISMATCH ");
        cli_show(stdout, c.entries->key);
        putchar('\n');
        for (size_t i = 0; i < c.count; i++) {
            printf("  %s  run %zu\n", c.entries[i].digest, c.entries[i].run + 1);
        }
    }
    putchar('\n');
    if (output) {
        printf("Wrote ");
        cli_show(stdout, output);
        printf(".\n");
    }
    print_verdict(table, verdict);
}

static void json_mismatch(const sbi_manifest_case *c) {
    cli_json_object(NULL);
    cli_json_string("case", c->entries->key);
    cli_json_array("digests");
    for (size_t i = 0; i < c->count; i++) {
        cli_json_object(NULL);
        cli_json_integer("run", (int64_t)c->entries[i].run + 1);
        cli_json_string("digest", c->entries[i].digest);
        cli_json_end();
    }
    cli_json_end();
    cli_json_end();
}

static void print_json(const sbi_manifest_table *table, const sbi_manifest_verdict *verdict,
                       const char *output) {
    cli_json_object(NULL);
    cli_json_bool("ok", verdict->failed == 0);
    cli_json_bool("compliant", verdict->compliant);
    cli_json_integer("agreed", (int64_t)verdict->agreed);
    cli_json_integer("failed", (int64_t)verdict->failed);
    cli_json_integer("unshared", (int64_t)verdict->unshared);
    cli_json_integer("platforms", (int64_t)table->platforms);
    cli_json_string("output", output);
    cli_json_array("runs");
    for (size_t run = 0; run < table->run_count; run++) {
        cli_json_object(NULL);
        cli_json_run(table, run);
        cli_json_end();
    }
    cli_json_end();
    cli_json_array("mismatches");
    for (sbi_manifest_case c = {0}; sbi_manifest_next_case(table, &c);) {
        if (!c.agree) {
            json_mismatch(&c);
        }
    }
    cli_json_end();
    cli_json_end();
}

static sb_status merge(cli_call *call, sbi_manifest *manifest, sbi_manifest_table *table) {
    const char *output = call->values[OUTPUT];
    SBI_TRY(cli_check_output("-o", output));
    for (int i = 0; i < call->operand_count; i++) {
        size_t runs;
        SBI_TRY(sbi_manifest_add_file(manifest, cli_input_path(call, i), &runs));
        /* What a failed `samebits manifest > FILE` leaves must not count as agreeing. */
        if (runs == 0) {
            return SBI_FAIL(SB_ERROR_FORMAT, "%.400s: the file holds no runs", call->operands[i]);
        }
    }
    SBI_TRY(sbi_manifest_tabulate(manifest, table));
    const sbi_manifest_verdict verdict = sbi_manifest_compare(table);
    if (table->entry_count == 0 || (table->run_count > 1 && verdict.agreed + verdict.failed == 0)) {
        return SBI_FAIL(SB_ERROR_FORMAT, "no case is in two runs, so nothing can be compared");
    }
    if (output) {
        SBI_TRY(sbi_manifest_save(manifest, output));
    }
    call->differ = verdict.failed > 0;
    (call->json ? print_json : print_text)(table, &verdict, output);
    return SB_OK;
}

static sb_status run(cli_call *call) {
    sbi_manifest *manifest;
    SBI_TRY(sbi_manifest_create(&manifest));
    sbi_manifest_table table = {0};
    const sb_status status = merge(call, manifest, &table);
    sbi_manifest_table_free(&table);
    sbi_manifest_free(manifest);
    return status;
}

const cli_command cli_merge = {
    .name = "merge",
    .usage = "FILE... [-o FILE]",
    .summary = "merge manifests and compare their runs",
    .details = "Gathers the runs of the manifests, without repeats, and compares every case that\n"
               "at least two of them have. It recomputes nothing: 'samebits verify' does that.",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .options = {[OUTPUT] = {"--output", "FILE", "write the merged manifest, replacing FILE", "-o"}},
    .run = run,
};
