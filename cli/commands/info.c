#include "base/error.h"
#include "command.h"
#include "formats/list.h"
#include "json.h"
#include "terminal.h"

static void print_names(const char *label, const char *(*name)(int)) {
    printf("%-18s", label);
    for (int i = 0; name(i); i++) {
        printf("%s%s", i ? ", " : "", name(i));
    }
    putchar('\n');
}

static void json_names(const char *key, const char *(*name)(int)) {
    cli_json_array(key);
    for (int i = 0; name(i); i++) {
        cli_json_string(NULL, name(i));
    }
    cli_json_end();
}

static void print_text(const sb_context_info *info) {
    printf("%-18s%s (numerics contract %d)\n", "version", sb_version(), SB_CONTRACT_VERSION);
    printf("%-18s", "hardware");
    cli_show(stdout, info->hardware);
    printf("\n%-18s%s on %s, %d thread%s\n", "in use", info->isa, info->device, info->threads,
           cli_plural((size_t)info->threads));
    print_names("instruction sets", sb_isa_name);
    print_names("devices", sb_device_name);
    print_names("formats", sbi_format_name);
    printf("%-18s%zu\n", "built-in cases", sb_conformance_count());
}

static void print_json(const sb_context_info *info) {
    cli_json_object(NULL);
    cli_json_string("version", sb_version());
    cli_json_integer("contract", SB_CONTRACT_VERSION);
    cli_json_string("hardware", info->hardware);
    cli_json_string("isa", info->isa);
    json_names("isas", sb_isa_name);
    cli_json_integer("threads", info->threads);
    cli_json_string("device", info->device);
    json_names("devices", sb_device_name);
    json_names("formats", sbi_format_name);
    cli_json_integer("cases", (int64_t)sb_conformance_count());
    cli_json_end();
}

static sb_status run(cli_call *call) {
    sb_context_info info = {.size = sizeof info};
    SBI_TRY(sb_context_get_info(call->context, &info));
    (call->json ? print_json : print_text)(&info);
    return SB_OK;
}

const cli_command cli_info = {
    .name = "info",
    .usage = "",
    .summary = "show what this machine and build offer",
    .details = "Shows the version, the hardware, the settings in use, and the instruction sets,\n"
               "devices and file formats that this build has on this machine.",
    .run = run,
};
