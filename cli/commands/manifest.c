#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/memory.h"
#include "command.h"
#include "json.h"
#include "terminal.h"
#include "verify/manifest.h"

enum {
    OUTPUT
};

typedef struct record {
    sbi_manifest *manifest;
    char (*digests)[SB_DIGEST_SIZE];
    sbi_manifest_table table;
    sbi_bytes text;
} record;

static sb_status add_existing(sbi_manifest *manifest, const char *path) {
    struct stat file;
    if (!path || stat(path, &file) != 0 || !S_ISREG(file.st_mode)) {
        return SB_OK;
    }
    const sb_status status = sbi_manifest_add_file(manifest, path, NULL);
    return status == SB_OK ? SB_OK
                           : SBI_FAIL(status, "%s; the file is left as it is", sb_last_error());
}

/* A wrong digest is recorded all the same: the manifest is the evidence. */
static sb_status compute(cli_call *call, char (*digests)[SB_DIGEST_SIZE]) {
    for (size_t i = 0; i < sb_conformance_count(); i++) {
        cli_progress("%zu/%zu %s", i + 1, sb_conformance_count(), sb_conformance_key(i));
        SBI_TRY(sb_conformance_run(call->context, i, digests[i]));
        if (strcmp(digests[i], sb_conformance_expected(i)) != 0) {
            cli_progress_end();
            fprintf(stderr, "samebits: %s gives %s here, but should give %s\n",
                    sb_conformance_key(i), digests[i], sb_conformance_expected(i));
            call->differ = true;
        }
    }
    cli_progress_end();
    return SB_OK;
}

static void print_summary(const cli_call *call, size_t runs) {
    if (call->json) {
        cli_json_object(NULL);
        cli_json_bool("ok", !call->differ);
        cli_json_integer("cases", (int64_t)sb_conformance_count());
        cli_json_integer("runs", (int64_t)runs);
        cli_json_string("output", call->values[OUTPUT]);
        cli_json_end();
    } else {
        printf("Recorded %zu cases in ", sb_conformance_count());
        cli_show(stdout, call->values[OUTPUT]);
        printf(", which now holds %zu run%s.\n", runs, cli_plural(runs));
    }
}

static sb_status make(cli_call *call, record *r) {
    const char *output = call->values[OUTPUT];
    SBI_TRY(cli_check_output("-o", output));
    SBI_TRY(sbi_manifest_create(&r->manifest));
    SBI_TRY(add_existing(r->manifest, output));
    r->digests = sbi_alloc(sb_conformance_count() * sizeof *r->digests);
    if (!r->digests) {
        return SB_ERROR_MEMORY;
    }
    SBI_TRY(compute(call, r->digests));
    SBI_TRY(add_existing(r->manifest, output)); /* another machine may have written meanwhile */
    SBI_TRY(sbi_manifest_add_run(r->manifest, call->context, r->digests));
    if (!output) {
        SBI_TRY(sbi_manifest_format(r->manifest, &r->text));
        fwrite(r->text.data, 1, r->text.size, stdout);
        return SB_OK;
    }
    SBI_TRY(sbi_manifest_tabulate(r->manifest, &r->table));
    SBI_TRY(sbi_manifest_save(r->manifest, output));
    print_summary(call, r->table.run_count);
    return SB_OK;
}

static sb_status run(cli_call *call) {
    record r = {0};
    const sb_status status = make(call, &r);
    sbi_bytes_free(&r.text);
    sbi_manifest_table_free(&r.table);
    sbi_free(r.digests);
    sbi_manifest_free(r.manifest);
    return status;
}

const cli_command cli_manifest = {
    .name = "manifest",
    .usage = "[-o FILE]",
    .summary = "record this machine's digests",
    .details = "Computes the built-in cases and prints a manifest of their digests, which\n"
               "'samebits verify', 'samebits merge' and detmatmul read.",
    .options = {[OUTPUT] = {"--output", "FILE", "add the run to this manifest, or create it",
                            "-o"}},
    .run = run,
};
