/* Saying which device a command ran on. */
#ifndef CLI_DEVICE_H
#define CLI_DEVICE_H

#include "verify/facts.h"

/* The hardware's name, and a label if it is a software device. */
void cli_print_hardware(const sbi_facts *facts);

/* "avx2 on cpu, 4 threads", or a GPU's name. */
void cli_print_path(const sbi_facts *facts, const char *isa, int threads);

/* The members "device", "hardware" and "software". */
void cli_json_device(const sbi_facts *facts);

#endif
