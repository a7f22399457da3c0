/* Opening a device: the one call that goes against the layers, to verify/devices.c.
 *
 * A GPU is attested before anyone may use it, by running operations on it; and any operation may
 * be the first to need the device that SAMEBITS_DEVICE names. The linker binds the call. A hook set
 * at start-up would not do, since a program that links the static library would leave out the file
 * that sets it.
 */
#ifndef SBI_TENSOR_OPENING_H
#define SBI_TENSOR_OPENING_H

#include "base/backend.h"

/* For "cpu", or a name such as "cuda" or "opencl:1". */
sb_status sbi_device_open(const char *name, const sbi_device **device);

#endif
