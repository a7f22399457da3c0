/* Comparing a manifest's runs with one another. Its JSON is the business of manifests/. */
#include "verify/manifest.h"

#include <string.h>

#include "base/memory.h"

void sbi_manifest_table_free(sbi_manifest_table *table) {
    sbi_free(table->runs);
    sbi_free(table->entries);
    *table = (sbi_manifest_table){0};
}

bool sbi_manifest_next_case(const sbi_manifest_table *table, sbi_manifest_case *found) {
    const sbi_manifest_entry *end = table->entries + table->entry_count;
    const sbi_manifest_entry *first = found->count ? found->entries + found->count : table->entries;
    *found = (sbi_manifest_case){.entries = first, .agree = true};
    for (const sbi_manifest_entry *at = first; at < end && strcmp(at->key, first->key) == 0; at++) {
        found->agree &= strcmp(at->digest, first->digest) == 0;
        found->count++;
    }
    return found->count > 0;
}

static size_t count_platforms(const sbi_manifest_table *table) {
    size_t platforms = 0;
    for (size_t i = 0; i < table->run_count; i++) {
        const sbi_manifest_run *run = &table->runs[i], *same = table->runs;
        while (same->is_software != run->is_software || strcmp(same->gpu, run->gpu) != 0 ||
               strcmp(same->os, run->os) != 0) {
            same++;
        }
        platforms += same == run && !run->is_software;
    }
    return platforms;
}

sbi_manifest_verdict sbi_manifest_compare(const sbi_manifest_table *table) {
    sbi_manifest_verdict verdict = {.platforms = count_platforms(table)};
    bool common = false;
    for (sbi_manifest_case c = {0}; sbi_manifest_next_case(table, &c);) {
        verdict.unshared += c.count == 1;
        verdict.agreed += c.count > 1 && c.agree;
        verdict.failed += !c.agree;
        common |= c.count == table->run_count;
    }
    verdict.compliant = common && verdict.failed == 0 && verdict.platforms > 1;
    return verdict;
}
