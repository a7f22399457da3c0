/* Describing this machine's run. */
#include "verify/manifest_json.h"

#if SBI_HAVE_FORMATS
#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>

#include "samebits/samebits.h"

/* The system's names need not be UTF-8, as JSON's strings must. */
static const char *as_ascii(char *text) {
    for (char *at = text; *at; at++) {
        if (*at < ' ' || *at > '~') {
            *at = '?';
        }
    }
    return text;
}

static json_t *describe(const sb_context_info *info) {
    struct utsname system = {0};
    uname(&system);
    char os[sizeof system.sysname + sizeof system.release], gpu[256], id[32], timestamp[32];
    snprintf(os, sizeof os, "%s %s", system.sysname, system.release);
    snprintf(gpu, sizeof gpu, "%s", info->hardware);
    const time_t now = time(NULL);
    struct tm utc = {0};
    gmtime_r(&now, &utc);
    strftime(id, sizeof id, "%Y%m%d_%H%M%S", &utc);
    strftime(timestamp, sizeof timestamp, "%Y-%m-%dT%H:%M:%SZ", &utc);
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:{}, s:{s:i, s:s, s:i, s:s, s:{}}}",
                     "run_id", id, "gpu", as_ascii(gpu), "sm", "N/A", "host",
                     as_ascii(system.nodename), "os", as_ascii(os), "timestamp", timestamp,
                     "spec_ver", SB_FIXED_SPEC_VERSION, "mode", "cpu", "hashes", "samebits",
                     "format", SBI_MANIFEST_FORMAT, "version", SB_VERSION, "contract",
                     SB_CONTRACT_VERSION, "isa", info->isa, "digests");
}

sb_status sbi_manifest_add_run(sbi_manifest *manifest, sb_context *context,
                               char (*digests)[SB_DIGEST_SIZE]) {
    sb_context_info info = {.size = sizeof info};
    SBI_TRY(sb_context_get_info(context, &info));
    json_t *run = describe(&info);
    bool whole = run != NULL;
    for (size_t i = 0; whole && i < sb_conformance_count(); i++) {
        json_t *section = sbi_manifest_section(run, sb_conformance_is_dis(i) ? 0 : 1);
        whole = json_object_set_new(section, sb_conformance_key(i), json_string(digests[i])) == 0;
    }
    const sb_status status = whole ? sbi_manifest_append(manifest, run) : SBI_MANIFEST_NO_MEMORY();
    json_decref(run);
    return status;
}
#endif
