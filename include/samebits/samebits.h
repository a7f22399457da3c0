/* samebits: the same float32 bits on every machine. This header includes all the others. */
#ifndef SAMEBITS_SAMEBITS_H
#define SAMEBITS_SAMEBITS_H

#include "arithmetic.h"
#include "attention.h"
#include "autograd.h"
#include "checkpoint.h"
#include "conformance.h"
#include "context.h"
#include "conv.h"
#include "fixed.h"
#include "functions.h"
#include "graph.h"
#include "index.h"
#include "io.h"
#include "layers.h"
#include "matmul.h"
#include "norm.h"
#include "optim.h"
#include "random.h"
#include "reduce.h"
#include "rl.h"
#include "safetensors.h"
#include "shape.h"
#include "softmax.h"
#include "sort.h"
#include "status.h"
#include "tensor.h"
#include "version.h"

#endif
