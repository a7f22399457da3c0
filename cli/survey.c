/* Showing what `verify` found. */
#include "survey.h"

#include <string.h>

#include "base/integer.h"
#include "json.h"
#include "runs.h"
#include "terminal.h"

enum {
    CELL_WIDTH = 5,
    GROUP_WIDTH = 10, /* at least: an instruction set's name stands over its cells */
    UNKNOWN_KEYS_SHOWN = 5
};

/* Whether the path's digest equals the built-in one and every run's. */
static bool passes(const cli_case *c, size_t path) {
    const char *digest = c->digests[path];
    return strcmp(digest, sb_conformance_expected(c->index)) == 0 &&
           (c->recorded.count == 0 ||
            (c->recorded.agree && strcmp(digest, c->recorded.entries->digest) == 0));
}

typedef struct tally {
    size_t cases, passed;
} tally;

/* A family of NULL counts all cases. */
static tally count_path(const cli_survey *survey, const char *family, size_t path) {
    tally t = {0};
    for (const cli_case *c = survey->cases; c < survey->cases + survey->case_count; c++) {
        if (!family || strcmp(c->family, family) == 0) {
            t.cases++;
            t.passed += passes(c, path);
        }
    }
    return t;
}

static tally count_run(const cli_survey *survey, size_t run) {
    tally t = {0};
    for (const cli_case *c = survey->cases; c < survey->cases + survey->case_count; c++) {
        const sbi_manifest_entry *entry = sbi_manifest_entry_of(&c->recorded, run);
        bool same = entry != NULL;
        t.cases += same;
        for (size_t p = 0; same && p < survey->path_count; p++) {
            same = strcmp(entry->digest, c->digests[p]) == 0;
        }
        t.passed += same;
    }
    return t;
}

static bool opens_family(const cli_survey *survey, const cli_case *c) {
    const cli_case *first = survey->cases;
    while (strcmp(first->family, c->family) != 0) {
        first++;
    }
    return first == c;
}

/* Every instruction set has the same thread counts. */
static int paths_per_isa(const cli_survey *survey) {
    size_t count = 1;
    while (count < survey->path_count &&
           strcmp(survey->paths[count].isa, survey->paths->isa) == 0) {
        count++;
    }
    return (int)count;
}

static void print_table(const cli_survey *survey) {
    const int cells = paths_per_isa(survey);
    const int group = (int)sbi_max(GROUP_WIDTH, cells * CELL_WIDTH + 2);
    const int widths[2] = {CELL_WIDTH, group - (cells - 1) * CELL_WIDTH}; /* [opens a group] */
    int left = 14;
    for (size_t i = 0; i < survey->case_count; i++) {
        left = (int)sbi_max(left, (int64_t)strlen(survey->cases[i].family));
    }
    printf("%-*s", left + 6, survey->used.is_gpu ? "cases" : "");
    for (size_t p = 0; p < survey->path_count; p += (size_t)cells) {
        printf("%*s", group, survey->paths[p].isa);
    }
    if (!survey->used.is_gpu) {
        printf("\n%-*s", left + 6, "cases \\ threads");
        for (size_t p = 0; p < survey->path_count; p++) {
            printf("%*d", widths[p % (size_t)cells == 0], survey->paths[p].threads);
        }
    }
    for (const cli_case *c = survey->cases; c < survey->cases + survey->case_count; c++) {
        if (!opens_family(survey, c)) {
            continue;
        }
        printf("\n%-*s%6zu", left, c->family, count_path(survey, c->family, 0).cases);
        for (size_t p = 0; p < survey->path_count; p++) {
            const tally t = count_path(survey, c->family, p);
            printf("%*s", widths[p % (size_t)cells == 0], t.passed == t.cases ? "ok" : "FAIL");
        }
    }
    printf("\n\n");
}

static void print_file(const cli_survey *survey) {
    for (size_t run = 0; run < survey->table.run_count; run++) {
        const tally t = count_run(survey, run);
        cli_print_run(&survey->table, run);
        if (t.cases > 0) {
            printf(": %zu of %zu agree\n", t.passed, t.cases);
        } else {
            printf(": no known case, so not checked\n");
        }
    }
    const char *const *keys = (const char *const *)survey->unknown.data;
    const size_t count = survey->unknown.size / sizeof *keys;
    if (count > 0) {
        printf("Not checked: %zu unknown case%s (", count, cli_plural(count));
        for (size_t i = 0; i < count && i < UNKNOWN_KEYS_SHOWN; i++) {
            fputs(i ? ", " : "", stdout);
            cli_show(stdout, keys[i]);
        }
        printf("%s)\n", count > UNKNOWN_KEYS_SHOWN ? ", ..." : "");
    }
    putchar('\n');
}

static void print_mismatch(const cli_survey *survey, const cli_mismatch *m) {
    const cli_path *path = &survey->paths[m->path];
    printf("MISMATCH %s\n  %s  here, on %s", m->of->key, m->of->digests[m->path], path->isa);
    if (!survey->used.is_gpu) {
        printf(" with %d thread%s", path->threads, cli_plural((size_t)path->threads));
    }
    printf("\n  %s  ", m->expected);
    if (m->entry) {
        cli_print_run(&survey->table, m->entry->run);
    } else {
        printf("built in");
    }
    if (!m->entry && m->of->first_wrong[m->path] > 0) {
        printf("\n  The weights first differ after step %d.", m->of->first_wrong[m->path]);
    }
    printf("\n\n");
}

void cli_survey_print(const cli_survey *survey) {
    printf("samebits %s on ", sb_version());
    cli_print_hardware(&survey->used);
    printf("\n\n");
    print_table(survey);
    if (survey->file) {
        print_file(survey);
    }
    const cli_mismatch *mismatches = (const cli_mismatch *)survey->mismatches.data;
    for (size_t i = 0; i < survey->mismatches.size / sizeof *mismatches; i++) {
        print_mismatch(survey, &mismatches[i]);
    }
    if (survey->failed > 0) {
        printf("FAILED: bits differ in %zu of %zu case%s.\n", survey->failed, survey->case_count,
               cli_plural(survey->case_count));
    } else {
        printf("OK: the same bits in %zu case%s on %zu path%s.\n", survey->case_count,
               cli_plural(survey->case_count), survey->path_count, cli_plural(survey->path_count));
    }
}

static void json_tally(tally t) {
    cli_json_integer("cases", (int64_t)t.cases);
    cli_json_integer("passed", (int64_t)t.passed);
}

static void json_path(const cli_survey *survey, size_t p) {
    cli_json_object(NULL);
    cli_json_string("isa", survey->paths[p].isa);
    cli_json_integer("threads", survey->paths[p].threads);
    json_tally(count_path(survey, NULL, p));
    cli_json_object("families");
    for (const cli_case *c = survey->cases; c < survey->cases + survey->case_count; c++) {
        if (opens_family(survey, c)) {
            cli_json_object(c->family);
            json_tally(count_path(survey, c->family, p));
            cli_json_end();
        }
    }
    cli_json_end();
    cli_json_end();
}

static void json_mismatch(const cli_survey *survey, const cli_mismatch *m) {
    cli_json_object(NULL);
    cli_json_string("case", m->of->key);
    cli_json_string("isa", survey->paths[m->path].isa);
    cli_json_integer("threads", survey->paths[m->path].threads);
    cli_json_string("computed", m->of->digests[m->path]);
    cli_json_string("expected", m->expected);
    if (m->entry) {
        cli_json_run(&survey->table, m->entry->run);
    } else {
        cli_json_string("run", NULL);
    }
    cli_json_end();
}

void cli_survey_print_json(const cli_survey *survey) {
    cli_json_object(NULL);
    cli_json_bool("ok", survey->failed == 0);
    cli_json_string("kind", survey->file ? "manifest" : "cases");
    cli_json_string("version", sb_version());
    cli_json_device(&survey->used);
    cli_json_string("file", survey->file);
    json_tally((tally){survey->case_count, survey->case_count - survey->failed});
    cli_json_array("paths");
    for (size_t p = 0; p < survey->path_count; p++) {
        json_path(survey, p);
    }
    cli_json_end();
    cli_json_array("runs");
    for (size_t run = 0; run < survey->table.run_count; run++) {
        cli_json_object(NULL);
        cli_json_run(&survey->table, run);
        json_tally(count_run(survey, run));
        cli_json_end();
    }
    cli_json_end();
    cli_json_array("unknown");
    const char *const *keys = (const char *const *)survey->unknown.data;
    for (size_t i = 0; i < survey->unknown.size / sizeof *keys; i++) {
        cli_json_string(NULL, keys[i]);
    }
    cli_json_end();
    cli_json_array("mismatches");
    const cli_mismatch *mismatches = (const cli_mismatch *)survey->mismatches.data;
    for (size_t i = 0; i < survey->mismatches.size / sizeof *mismatches; i++) {
        json_mismatch(survey, &mismatches[i]);
    }
    cli_json_end();
    cli_json_end();
}
