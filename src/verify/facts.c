#include "verify/facts.h"

#include "base/error.h"
#include "cpu/cpu.h"
#include "gpu/devices.h"
#include "tensor/context.h"

static sbi_facts facts_of(const sbi_device *device) {
    static const sbi_gpu_facts none;
    const sbi_gpu_facts *own = device->is_host ? &none : &((const sbi_gpu *)device)->facts;
    return (sbi_facts){device->name,  device->hardware, own->architecture,  own->driver,
                       own->compiler, !device->is_host, device->is_software};
}

bool sbi_facts_at(int index, sbi_facts *facts) {
    const sbi_device *device = index == 0 ? sbi_cpu_device() : (sbi_device *)sbi_gpu_at(index - 1);
    if (device) {
        *facts = facts_of(device);
    }
    return device;
}

sb_status sbi_facts_in_use(sb_context *context, sbi_facts *facts) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    *facts = facts_of(call.exec.device);
    return SB_OK;
}
