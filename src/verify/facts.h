/* What reports and manifests say of a device. */
#ifndef SBI_VERIFY_FACTS_H
#define SBI_VERIFY_FACTS_H

#include "samebits/context.h"

/* The strings last as long as the process. For the CPU, the last three are "". */
typedef struct sbi_facts {
    const char *device, *hardware, *architecture, *driver, *compiler;
    bool is_gpu, is_software;
} sbi_facts;

/* Of sb_device_name's device, which is not opened; false past the last. */
bool sbi_facts_at(int index, sbi_facts *facts);

/* Of the device that the context's calls run on. */
sb_status sbi_facts_in_use(sb_context *context, sbi_facts *facts);

#endif
