/* The numbers that ONNX gives to element types. */
#ifndef SBI_FORMATS_ONNX_TYPES_H
#define SBI_FORMATS_ONNX_TYPES_H

#include "samebits/tensor.h"

/* Fails, naming the type, for one that no sb_dtype holds. */
sb_status sbi_onnx_dtype(int64_t code, sb_dtype *dtype);

/* As ONNX spells it: "float", "double", "int64". */
const char *sbi_onnx_type_name(sb_dtype dtype);

#endif
