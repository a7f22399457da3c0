/* Weights that lie in files beside the model. */
#ifndef SBI_FORMATS_ONNX_EXTERNAL_H
#define SBI_FORMATS_ONNX_EXTERNAL_H

#include "formats/names.h"
#include "formats/onnx/source.h"
#include "formats/onnx/store.h"

/* Starts as zeros but for the first four fields. */
typedef struct sbi_onnx_externals {
    sbi_onnx_store *store;
    const char *model_path, *data_folder; /* either may be NULL */
    bool digests;
    sbi_names files; /* of sb_onnx_file_info, by location as it is spelt */
    sbi_names uses;  /* by real path */
} sbi_onnx_externals;

/* Opens a file that holds `bytes` at `offset`, ready to read them. Close it after a failure too.
 *
 * With its links followed, the file must lie under the folder; or, if the model is itself a link,
 * as in the Hugging Face cache, under the folder of the model's real file. */
sb_status sbi_onnx_external_open(sbi_onnx_externals *externals, sbi_onnx_source *source,
                                 const char *location, uint64_t offset, uint64_t bytes);

#endif
