/* Manifests: JSON records of the digests that machines computed, in detmatmul's format with our
 * own digests beside the DIS hashes. docs/formats.md describes them. They need Jansson; without
 * it, every call here that returns a status fails and says what to install. */
#ifndef SBI_VERIFY_MANIFEST_H
#define SBI_VERIFY_MANIFEST_H

#include "base/bytes.h"
#include "samebits/tensor.h"

/* The version of the "samebits" object in a run. */
#define SBI_MANIFEST_FORMAT 1

/* The largest file that is read or written. */
#define SBI_MANIFEST_LIMIT (256 << 20)

typedef struct sbi_manifest sbi_manifest;

/* A manifest with no runs. */
sb_status sbi_manifest_create(sbi_manifest **out);
/* NULL is ignored. */
void sbi_manifest_free(sbi_manifest *manifest);

/* Checks a file and adds its runs, without repeats. An empty file has none. `runs`, unless it is
 * NULL, receives how many the file holds. */
sb_status sbi_manifest_add_file(sbi_manifest *manifest, const char *path, size_t *runs);
/* The same for its decoded text. `count` is not optional. */
sb_status sbi_manifest_add_text(sbi_manifest *manifest, const sbi_bytes *text, size_t *count);

/* Adds a run of this machine, given a digest for each conformance case. */
sb_status sbi_manifest_add_run(sbi_manifest *manifest, sb_context *context,
                               char (*digests)[SB_DIGEST_SIZE]);

/* Appends the JSON, which is ASCII and ends with a newline. */
sb_status sbi_manifest_format(const sbi_manifest *manifest, sbi_bytes *text);
sb_status sbi_manifest_save(const sbi_manifest *manifest, const char *path);

/* Text that the file lacks is "". */
typedef struct sbi_manifest_run {
    const char *id, *gpu, *os;
    bool is_software; /* it ran on an emulated GPU */
} sbi_manifest_run;

/* One run's DIS hash or digest for one case. */
typedef struct sbi_manifest_entry {
    const char *key;
    size_t run;
    char digest[SB_DIGEST_SIZE]; /* lower-case */
} sbi_manifest_entry;

/* A manifest as plain arrays. Its strings belong to the manifest. */
typedef struct sbi_manifest_table {
    sbi_manifest_run *runs;
    sbi_manifest_entry *entries; /* sorted by key, then by run */
    size_t run_count, entry_count;
    size_t platforms; /* distinct pairs of gpu and os, without software devices */
} sbi_manifest_table;

/* The caller frees the table, after a failure too. */
sb_status sbi_manifest_tabulate(const sbi_manifest *manifest, sbi_manifest_table *table);
void sbi_manifest_table_free(sbi_manifest_table *table);

/* The entries that have one key. */
typedef struct sbi_manifest_case {
    const sbi_manifest_entry *entries;
    size_t count;
    bool agree;
} sbi_manifest_case;

/* Steps through the keys, from a `found` of zeros. False after the last. */
bool sbi_manifest_next_case(const sbi_manifest_table *table, sbi_manifest_case *found);

/* NULL if the run lacks the key. */
const sbi_manifest_entry *sbi_manifest_entry_of(const sbi_manifest_case *found, size_t run);

typedef struct sbi_manifest_verdict {
    size_t agreed, failed; /* keys that at least two runs have */
    size_t unshared;       /* keys that only one has */
    bool compliant;        /* none failed, on several platforms, and some key is in every run */
} sbi_manifest_verdict;

sbi_manifest_verdict sbi_manifest_compare(const sbi_manifest_table *table);

#endif
