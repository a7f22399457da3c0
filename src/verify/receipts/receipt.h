/* The inside of a receipt: its JSON, whose form has been checked. To verify one is to make it
 * again from its own request, and compare the two. */
#ifndef SBI_VERIFY_RECEIPTS_RECEIPT_H
#define SBI_VERIFY_RECEIPTS_RECEIPT_H

#include "formats/json/json.h"
#include "formats/paths.h"
#include "samebits/receipt.h"

/* The member that marks a receipt, and its value: the version of the format. */
#define SBI_RECEIPT_MARK "samebits_receipt"
#define SBI_RECEIPT_VERSION 1
#define SBI_RECEIPT_LIMIT (64 << 20)

struct sb_receipt {
    json_t *root;
    char folder[SBI_PATH_SIZE]; /* of the file that it came from, or "" */
};

/* form.c: refuses any member that is missing, unknown or of the wrong form, and respells those that
 * another program wrote in its own way. */
sb_status sbi_receipt_check_form(json_t *root);

/* values.c: making JSON. NULL stands for memory that ran out, and spreads through json_pack's "o",
 * sbi_receipt_push and sbi_receipt_put, which take over the references that they are given. */
json_t *sbi_receipt_push(json_t *list, json_t *value);
json_t *sbi_receipt_put(json_t *object, const char *key, json_t *value);
/* Bytes that are not UTF-8 become U+FFFD. */
json_t *sbi_receipt_name(const char *name);
/* A string, since many readers of JSON round large numbers. */
json_t *sbi_receipt_seed(uint64_t seed);
bool sbi_receipt_read_seed(const json_t *value, uint64_t *seed);
/* The first members, for the rest to be put after. */
json_t *sbi_receipt_begin(const char *kind);
/* Takes over `root`. */
sb_status sbi_receipt_wrap(sb_receipt **out, json_t *root);

/* A member of a member. */
static inline json_t *sbi_receipt_get(const json_t *root, const char *part, const char *key) {
    return json_object_get(json_object_get(root, part), key);
}

/* places.c: finds the folder or regular file that a receipt's `name` stands for. */
bool sbi_receipt_locate(char path[SBI_PATH_SIZE], const sb_receipt *receipt, const json_t *name,
                        bool is_folder);

/* verdict.c */
void sbi_verdict_set(sb_verdict *verdict, sb_difference difference, int64_t index,
                     const char *format, ...) __attribute__((format(printf, 4, 5)));
/* Lengthens the message. */
void sbi_verdict_note(sb_verdict *verdict, const char *joint, const char *words);
/* A path or a name, escaped and cut so that it can't crowd the rest out of a message. */
typedef struct sbi_where {
    char text[320];
} sbi_where;
sbi_where sbi_verdict_where(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Passes `status` on, with escapes for the control characters in a failure's message. */
sb_status sbi_verdict_clean_error(sb_status status);
/* The first index at which two lists differ, or the shorter one ends; -1 if they are equal. */
int64_t sbi_verdict_first_change(const json_t *claimed, const json_t *found);
/* Compares two objects from file name to digest. False, with the verdict set, if they differ. */
bool sbi_verdict_on_files(sb_verdict *verdict, const json_t *claimed, const json_t *found,
                          const char *model);

/* text_record.c and onnx_record.c */
json_t *sbi_receipt_llm_files(const sb_llm_info *info);
/* The members "prompt" and "output". */
json_t *sbi_receipt_prompt(const sb_llm_result *result);
sb_status sbi_receipt_output(json_t **out, const sb_llm_result *result);
/* "model", without its name. */
sb_status sbi_receipt_onnx_model(json_t **out, const sb_onnx_model *model);
/* Adds a tensor's name, type, shape and digest to `list`. */
sb_status sbi_receipt_add_tensor(sb_context *context, json_t *list, const char *name,
                                 const sb_tensor *tensor);
/* Runs the model, and puts "outputs" and, with `trace`, "nodes" in `root`. */
sb_status sbi_receipt_add_run(sb_context *context, json_t *root, sb_tensor **outputs,
                              const sb_onnx_model *model, const sb_onnx_feed *feeds, size_t count,
                              const sb_receipt_run_options *options);

/* text_compare.c: `drawn` is what the sampler draws at each of the replay's steps. */
sb_status sbi_receipt_compare_text(sb_verdict *verdict, const json_t *root,
                                   const sb_llm_result *replay, const int64_t *drawn);

/* text_agree.c: the verdict on a receipt that holds. `where` is REPOSITORY@COMMIT or a folder. */
sb_status sbi_receipt_agree_on_text(sb_verdict *verdict, const json_t *root,
                                    const sb_llm_result *replay, const sb_tokenizer *tokenizer,
                                    const char *where);

/* text_verify.c and onnx_verify.c */
sb_status sbi_receipt_verify_text(sb_context *context, sb_verdict *verdict,
                                  const sb_receipt *receipt, const sb_verify_options *options);
sb_status sbi_receipt_verify_onnx(sb_context *context, sb_verdict *verdict,
                                  const sb_receipt *receipt, const sb_verify_options *options);

#define SBI_RECEIPT_NO_MEMORY() SBI_FAIL(SB_ERROR_MEMORY, "out of memory for the receipt")

#endif
