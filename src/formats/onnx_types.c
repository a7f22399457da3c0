#include "formats/onnx_types.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"

#define NONE (-1)

static const struct {
    const char *name;
    int dtype;
} types[] = {
    {"undefined", NONE},
    {"float", SB_FLOAT32},
    {"uint8", SB_UINT8},
    {"int8", SB_INT8},
    {"uint16", SB_UINT16},
    {"int16", SB_INT16},
    {"int32", SB_INT32},
    {"int64", SB_INT64},
    {"string", NONE},
    {"bool", SB_BOOL},
    {"float16", SB_FLOAT16},
    {"double", SB_FLOAT64},
    {"uint32", SB_UINT32},
    {"uint64", SB_UINT64},
    {"complex64", NONE},
    {"complex128", NONE},
    {"bfloat16", SB_BFLOAT16},
    {"float8e4m3fn", NONE},
    {"float8e4m3fnuz", NONE},
    {"float8e5m2", NONE},
    {"float8e5m2fnuz", NONE},
    {"uint4", NONE},
    {"int4", NONE},
    {"float4e2m1", NONE},
    {"float8e8m0", NONE},
    {"uint2", NONE},
    {"int2", NONE},
};

#define TYPES ((int64_t)(SBI_COUNT(types)))

sb_status sbi_onnx_dtype(int64_t code, sb_dtype *dtype) {
    if (code < 0 || code >= TYPES) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "element type number %" PRId64 " is not supported",
                        code);
    }
    if (types[code].dtype == NONE) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "element type %s is not supported", types[code].name);
    }
    *dtype = (sb_dtype)types[code].dtype;
    return SB_OK;
}

const char *sbi_onnx_type_name(sb_dtype dtype) {
    for (int64_t code = 0; code < TYPES; code++) {
        if (types[code].dtype == (int)dtype) {
            return types[code].name;
        }
    }
    return types[0].name;
}
