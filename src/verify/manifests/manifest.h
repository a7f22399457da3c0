/* The inside of a manifest, for the files that use Jansson. */
#ifndef SBI_VERIFY_MANIFESTS_MANIFEST_H
#define SBI_VERIFY_MANIFESTS_MANIFEST_H

#include "verify/manifest.h"

#include <jansson.h>

#include "base/error.h"

struct sbi_manifest {
    json_t *root; /* kept whole, so that fields that we don't know are written back */
    json_t *runs; /* borrowed from root */
    json_t *seen; /* its keys are the runs' fingerprints */
};

#define SBI_MANIFEST_NO_MEMORY() SBI_FAIL(SB_ERROR_MEMORY, "out of memory for the manifest")

/* A run's objects from key to digest: its DIS hashes, and our digests or NULL. */
enum {
    SBI_MANIFEST_SECTIONS = 2
};
json_t *sbi_manifest_section(const json_t *run, int section);

/* Adds a valid run, unless it is a repeat. The caller keeps its reference. */
sb_status sbi_manifest_append(sbi_manifest *manifest, json_t *run);
#endif
