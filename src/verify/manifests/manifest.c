/* Holding, merging and writing a manifest's runs. */
#include "verify/manifests/manifest.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sha256.h"
#include "formats/names.h"
#include "formats/output.h"
#include "samebits/fixed.h"

enum {
    MAX_RUNS = 10000
};

sb_status sbi_manifest_create(sbi_manifest **out) {
    sbi_manifest *manifest = *out = sbi_alloc(sizeof *manifest);
    if (!manifest) {
        return SB_ERROR_MEMORY;
    }
    manifest->root = json_pack("{s:s, s:i, s:[]}", "spec_version", SB_FIXED_SPEC_VERSION,
                               "scale_factor", SB_FIXED_SCALE, "runs");
    manifest->runs = json_object_get(manifest->root, "runs");
    manifest->seen = json_object();
    if (!manifest->runs || !manifest->seen) {
        sbi_manifest_free(manifest);
        *out = NULL;
        return SBI_MANIFEST_NO_MEMORY();
    }
    return SB_OK;
}

void sbi_manifest_free(sbi_manifest *manifest) {
    if (manifest) {
        json_decref(manifest->root);
        json_decref(manifest->seen);
        sbi_free(manifest);
    }
}

json_t *sbi_manifest_section(const json_t *run, int section) {
    return section == 0 ? json_object_get(run, "hashes")
                        : json_object_get(json_object_get(run, "samebits"), "digests");
}

static const char *text_of(const json_t *run, const char *field) {
    const char *text = json_string_value(json_object_get(run, field));
    return text ? text : "";
}

static size_t count_entries(const json_t *run) {
    return json_object_size(sbi_manifest_section(run, 0)) +
           json_object_size(sbi_manifest_section(run, 1));
}

/* Returns the entry after the last that it wrote. */
static sbi_manifest_entry *list_entries(sbi_manifest_entry *entry, const json_t *run,
                                        size_t index) {
    for (int section = 0; section < SBI_MANIFEST_SECTIONS; section++) {
        json_t *digests = sbi_manifest_section(run, section), *value;
        const char *key;
        json_object_foreach(digests, key, value) {
            *entry = (sbi_manifest_entry){.key = key, .run = index};
            for (int i = 0; i < SB_DIGEST_SIZE - 1; i++) {
                entry->digest[i] = (char)(json_string_value(value)[i] | 0x20); /* digits have it */
            }
            entry++;
        }
    }
    return entry;
}

static int by_key_and_run(const void *first, const void *second) {
    const sbi_manifest_entry *a = first, *b = second;
    const int order = strcmp(a->key, b->key);
    return order ? order : (a->run > b->run) - (a->run < b->run);
}

static int hash_piece(const char *text, size_t size, void *hash) {
    sbi_sha256_update(hash, text, size);
    return 0;
}

static void hash_text(sbi_sha256 *hash, const char *text) {
    sbi_sha256_update(hash, text, strlen(text) + 1);
}

/* Equal for two runs if their run_id, gpu, hashes and digests are. */
static sb_status fingerprint(const json_t *run, char print[SB_DIGEST_SIZE]) {
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    const json_t *id = json_object_get(run, "run_id"); /* of any type */
    if (id && json_dump_callback(id, hash_piece, &hash, JSON_ENCODE_ANY) != 0) {
        return SBI_MANIFEST_NO_MEMORY();
    }
    hash_text(&hash, "");
    hash_text(&hash, text_of(run, "gpu"));
    const size_t count = count_entries(run);
    sbi_manifest_entry *entries = sbi_alloc((uint64_t)count * sizeof *entries);
    if (!entries) {
        return SB_ERROR_MEMORY;
    }
    list_entries(entries, run, 0);
    qsort(entries, count, sizeof *entries, by_key_and_run);
    for (size_t i = 0; i < count; i++) {
        hash_text(&hash, entries[i].key);
        hash_text(&hash, entries[i].digest);
    }
    sbi_free(entries);
    sbi_sha256_finish(&hash, print);
    return SB_OK;
}

sb_status sbi_manifest_append(sbi_manifest *manifest, json_t *run) {
    char print[SB_DIGEST_SIZE];
    SBI_TRY(fingerprint(run, print));
    if (json_object_get(manifest->seen, print)) {
        return SB_OK;
    }
    if (json_array_size(manifest->runs) == MAX_RUNS) {
        return SBI_FAIL(SB_ERROR_VALUE, "a manifest holds at most %d runs", MAX_RUNS);
    }
    if (json_array_append(manifest->runs, run) != 0 ||
        json_object_set_new(manifest->seen, print, json_null()) != 0) {
        return SBI_MANIFEST_NO_MEMORY();
    }
    return SB_OK;
}

static sb_status count_platforms(sbi_manifest_table *table) {
    sbi_names seen = {0};
    sb_status status = SB_OK;
    for (size_t i = 0; i < table->run_count && status == SB_OK; i++) {
        char print[SB_DIGEST_SIZE];
        sbi_sha256 hash;
        sbi_sha256_init(&hash);
        hash_text(&hash, table->runs[i].gpu);
        hash_text(&hash, table->runs[i].os);
        sbi_sha256_finish(&hash, print);
        if (!table->runs[i].is_software && !sbi_names_find(&seen, print)) {
            status = sbi_names_add(&seen, print, NULL);
        }
    }
    table->platforms = (size_t)seen.count;
    sbi_names_clear(&seen, NULL);
    return status;
}

sb_status sbi_manifest_tabulate(const sbi_manifest *manifest, sbi_manifest_table *table) {
    *table = (sbi_manifest_table){.run_count = json_array_size(manifest->runs)};
    for (size_t i = 0; i < table->run_count; i++) {
        table->entry_count += count_entries(json_array_get(manifest->runs, i));
    }
    table->runs = sbi_alloc((uint64_t)table->run_count * sizeof *table->runs);
    table->entries = sbi_alloc((uint64_t)table->entry_count * sizeof *table->entries);
    if (!table->runs || !table->entries) {
        return SB_ERROR_MEMORY;
    }
    sbi_manifest_entry *next = table->entries;
    for (size_t i = 0; i < table->run_count; i++) {
        const json_t *run = json_array_get(manifest->runs, i);
        table->runs[i] = (sbi_manifest_run){
            text_of(run, "run_id"), text_of(run, "gpu"), text_of(run, "os"),
            json_is_true(json_object_get(json_object_get(run, "samebits"), "software"))};
        next = list_entries(next, run, i);
    }
    qsort(table->entries, table->entry_count, sizeof *table->entries, by_key_and_run);
    return count_platforms(table);
}

typedef struct draft {
    sbi_bytes *text;
    bool is_too_long; /* to be read again, with its last newline */
} draft;

static int append_piece(const char *piece, size_t size, void *own) {
    draft *d = own;
    d->is_too_long |= d->text->size + size >= SBI_MANIFEST_LIMIT;
    return !d->is_too_long && sbi_bytes_append(d->text, piece, size) == SB_OK ? 0 : -1;
}

sb_status sbi_manifest_format(const sbi_manifest *manifest, sbi_bytes *text) {
    /* ASCII, because Python on Windows reads files in the system's code page. */
    const size_t flags = JSON_INDENT(2) | JSON_ENSURE_ASCII;
    draft d = {text};
    if (json_dump_callback(manifest->root, append_piece, &d, flags) != 0) {
        return d.is_too_long
                   ? SBI_FAIL(SB_ERROR_VALUE, "the manifest would be over the limit of %d bytes",
                              SBI_MANIFEST_LIMIT)
                   : SBI_MANIFEST_NO_MEMORY();
    }
    return sbi_bytes_append(text, "\n", 1);
}

sb_status sbi_manifest_save(const sbi_manifest *manifest, const char *path) {
    sbi_bytes text = {0};
    sb_status status = sbi_manifest_format(manifest, &text);
    if (status == SB_OK) {
        status = sbi_write_text(path, (sb_text){text.data, text.size});
    }
    sbi_bytes_free(&text);
    return status;
}
