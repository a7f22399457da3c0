#include "runs.h"

#include "base/integer.h"
#include "json.h"
#include "terminal.h"

void cli_print_run(const sbi_manifest_table *table, size_t run) {
    const char *parts[] = {table->runs[run].gpu, table->runs[run].os, table->runs[run].id};
    printf("run %zu (", run + 1);
    for (size_t i = 0; i < SBI_COUNT(parts); i++) {
        fputs(i > 0 && *parts[i] ? ", " : "", stdout);
        cli_show(stdout, parts[i]);
    }
    fputs(table->runs[run].is_software ? ", software device)" : ")", stdout);
}

void cli_json_run(const sbi_manifest_table *table, size_t run) {
    cli_json_integer("run", (int64_t)run + 1);
    cli_json_string("run_id", table->runs[run].id);
    cli_json_string("gpu", table->runs[run].gpu);
    cli_json_string("os", table->runs[run].os);
    cli_json_bool("software", table->runs[run].is_software);
}
