/* Describing this machine's run. */
#include "verify/manifests/manifest.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>

#include "samebits/samebits.h"
#include "verify/facts.h"

/* The system's names need not be UTF-8, as JSON's strings must. */
static json_t *as_ascii(const char *name) {
    char text[256];
    snprintf(text, sizeof text, "%s", name);
    for (char *at = text; *at; at++) {
        if (*at < ' ' || *at > '~') {
            *at = '?';
        }
    }
    return json_string(text);
}

static json_t *describe_ours(const sbi_facts *facts, const char *isa) {
    return json_pack("{s:i, s:s, s:i, s:o, s:s, s:o, s:o, s:b, s:{}}", "format",
                     SBI_MANIFEST_FORMAT, "version", SB_VERSION, "contract", SB_CONTRACT_VERSION,
                     "isa", as_ascii(*facts->architecture ? facts->architecture : isa), "device",
                     facts->device, "driver", as_ascii(facts->driver), "compiler",
                     as_ascii(facts->compiler), "software", facts->is_software, "digests");
}

/* A reader that knows only detmatmul's fields must not take a software device for a GPU. */
static json_t *describe(const sbi_facts *facts, const char *isa) {
    struct utsname system = {0};
    uname(&system);
    char os[sizeof system.sysname + sizeof system.release], id[32], timestamp[32];
    snprintf(os, sizeof os, "%s %s", system.sysname, system.release);
    const time_t now = time(NULL);
    struct tm utc = {0};
    gmtime_r(&now, &utc);
    strftime(id, sizeof id, "%Y%m%d_%H%M%S", &utc);
    strftime(timestamp, sizeof timestamp, "%Y-%m-%dT%H:%M:%SZ", &utc);
    const bool is_gpu = facts->is_gpu && !facts->is_software;
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:s, s:s, s:s, s:{}, s:o}", "run_id", id, "gpu",
                     as_ascii(facts->hardware), "sm",
                     as_ascii(is_gpu ? facts->architecture : "N/A"), "host",
                     as_ascii(system.nodename), "os", as_ascii(os), "timestamp", timestamp,
                     "spec_ver", SB_FIXED_SPEC_VERSION, "mode", is_gpu ? "gpu" : "cpu", "hashes",
                     "samebits", describe_ours(facts, isa));
}

sb_status sbi_manifest_add_run(sbi_manifest *manifest, sb_context *context,
                               char (*digests)[SB_DIGEST_SIZE]) {
    sb_context_info info = {.size = sizeof info};
    sbi_facts facts;
    SBI_TRY(sb_context_get_info(context, &info));
    SBI_TRY(sbi_facts_in_use(context, &facts));
    json_t *run = describe(&facts, info.isa);
    bool whole = run != NULL;
    for (size_t i = 0; whole && i < sb_conformance_count(); i++) {
        json_t *section = sbi_manifest_section(run, sb_conformance_is_dis(i) ? 0 : 1);
        whole = json_object_set_new(section, sb_conformance_key(i), json_string(digests[i])) == 0;
    }
    const sb_status status = whole ? sbi_manifest_append(manifest, run) : SBI_MANIFEST_NO_MEMORY();
    json_decref(run);
    return status;
}
