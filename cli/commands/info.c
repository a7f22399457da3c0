#include "base/error.h"
#include "command.h"
#include "device.h"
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

static void print_devices(void) {
    sbi_facts facts;
    for (int i = 0; sbi_facts_at(i, &facts); i++) {
        printf("%-18s%-10s", i ? "" : "devices", facts.device);
        cli_print_hardware(&facts);
        putchar('\n');
    }
}

static void json_devices(void) {
    cli_json_array("device_details");
    sbi_facts facts;
    for (int i = 0; sbi_facts_at(i, &facts); i++) {
        cli_json_object(NULL);
        cli_json_string("name", facts.device);
        cli_json_string("hardware", facts.hardware);
        cli_json_bool("software", facts.is_software);
        cli_json_string("architecture", facts.architecture);
        cli_json_string("driver", facts.driver);
        cli_json_string("compiler", facts.compiler);
        cli_json_end();
    }
    cli_json_end();
}

static void print_text(const sb_context_info *info, const sbi_facts *used) {
    printf("%-18s%s (numerics contract %d)\n", "version", sb_version(), SB_CONTRACT_VERSION);
    printf("%-18s", "hardware");
    cli_print_hardware(used);
    printf("\n%-18s", "in use");
    cli_print_path(used, info->isa, info->threads);
    putchar('\n');
    print_names("instruction sets", sb_isa_name);
    print_devices();
    print_names("formats", sbi_format_name);
    printf("%-18s%zu\n", "built-in cases", sb_conformance_count());
}

static void print_json(const sb_context_info *info, const sbi_facts *used) {
    cli_json_object(NULL);
    cli_json_string("version", sb_version());
    cli_json_integer("contract", SB_CONTRACT_VERSION);
    cli_json_string("isa", info->isa);
    json_names("isas", sb_isa_name);
    cli_json_integer("threads", info->threads);
    cli_json_device(used);
    json_names("devices", sb_device_name);
    json_devices();
    json_names("formats", sbi_format_name);
    cli_json_integer("cases", (int64_t)sb_conformance_count());
    cli_json_end();
}

static sb_status run(cli_call *call) {
    sb_context_info info = {.size = sizeof info};
    SBI_TRY(sb_context_get_info(call->context, &info));
    sbi_facts used;
    SBI_TRY(sbi_facts_in_use(call->context, &used));
    (call->json ? print_json : print_text)(&info, &used);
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
