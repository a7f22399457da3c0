/* Comparing a manifest's runs with one another. Its JSON is the business of manifests/. */
#include "verify/manifest.h"

#include <stdlib.h>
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

static int by_run(const void *run, const void *entry) {
    const size_t a = *(const size_t *)run, b = ((const sbi_manifest_entry *)entry)->run;
    return (a > b) - (a < b);
}

const sbi_manifest_entry *sbi_manifest_entry_of(const sbi_manifest_case *found, size_t run) {
    return bsearch(&run, found->entries, found->count, sizeof *found->entries, by_run);
}

sbi_manifest_verdict sbi_manifest_compare(const sbi_manifest_table *table) {
    sbi_manifest_verdict verdict = {0};
    bool common = false;
    for (sbi_manifest_case c = {0}; sbi_manifest_next_case(table, &c);) {
        verdict.unshared += c.count == 1;
        verdict.agreed += c.count > 1 && c.agree;
        verdict.failed += !c.agree;
        common |= c.count == table->run_count;
    }
    verdict.compliant = common && verdict.failed == 0 && table->platforms > 1;
    return verdict;
}
