/* samebits: the same float32 bits on every machine. This header includes all the others. */
#ifndef SAMEBITS_SAMEBITS_H
#define SAMEBITS_SAMEBITS_H

#include "conformance.h"
#include "context.h"
#include "fixed.h"
#include "io.h"
#include "matmul.h"
#include "rl.h"
#include "status.h"
#include "tensor.h"
#include "version.h"

#endif
