/* What the readers and the writer of a safetensors header share. json/safetensors.c parses it. */
#include "formats/safetensors.h"

#include "base/memory.h"
#include "base/view.h"

const char *sbi_safetensors_code(sb_dtype dtype) {
    static const char *const codes[SBI_DTYPES] = {
        [SB_FLOAT32] = "F32", [SB_INT64] = "I64", [SB_INT32] = "I32",   [SB_INT8] = "I8",
        [SB_UINT8] = "U8",    [SB_BOOL] = "BOOL", [SB_FLOAT16] = "F16", [SB_BFLOAT16] = "BF16",
        [SB_FLOAT64] = "F64", [SB_INT16] = "I16", [SB_UINT16] = "U16",  [SB_UINT32] = "U32",
        [SB_UINT64] = "U64"};
    return (size_t)dtype < SBI_DTYPES ? codes[dtype] : NULL;
}

void sbi_safetensors_header_free(sbi_safetensors_header *header) {
    for (size_t i = 0; i < header->count; i++) {
        sbi_free(header->tensors[i].name);
    }
    sbi_free(header->tensors);
}
