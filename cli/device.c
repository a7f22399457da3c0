#include "device.h"

#include "json.h"
#include "terminal.h"

void cli_print_hardware(const sbi_facts *facts) {
    cli_show(stdout, facts->hardware);
    fputs(facts->is_software ? " (software device)" : "", stdout);
}

void cli_print_path(const sbi_facts *facts, const char *isa, int threads) {
    if (facts->is_gpu) {
        fputs(facts->device, stdout);
    } else {
        printf("%s on %s, %d thread%s", isa, facts->device, threads, cli_plural((size_t)threads));
    }
}

void cli_json_device(const sbi_facts *facts) {
    cli_json_string("device", facts->device);
    cli_json_string("hardware", facts->hardware);
    cli_json_bool("software", facts->is_software);
}
