/* SameBits\Tokenizer. */
#include "methods.h"
#include "models.h"

METHOD(Tokenizer, load) {
    zend_string *path;
    PARSE("P", &path);
    SBI_PHP_TRY(sbi_php_load(return_value, sbi_php.tokenizer, SBI_PHP_TOKENIZER, ZSTR_VAL(path)));
}

METHOD(Tokenizer, encode) {
    zend_string *text;
    bool adds_special_tokens = true;
    PARSE("S|b", &text, &adds_special_tokens);
    SBI_PHP_ENTER(sbi_php_model, model);
    const sb_encode_options options = {.size = sizeof options,
                                       .omit_special_tokens = !adds_special_tokens};
    sb_tokens *tokens = sbi_php_tokens();
    SBI_PHP_TRY(sb_tokenizer_encode(model->files.tokenizer, tokens, ZSTR_VAL(text), ZSTR_LEN(text),
                                    &options));
    sbi_php_list(return_value, tokens->ids, tokens->count);
    sb_tokens_free(tokens);
}

/* `room` is for the texts, and then their pairs. */
static sb_status encode_all(sb_context *context, const sb_tokenizer *tokenizer,
                            sb_encoded_batch *out, const HashTable *texts, const HashTable *pairs,
                            sb_text *room, const sb_encode_options *options) {
    const uint32_t count = zend_hash_num_elements(texts);
    if (pairs && zend_hash_num_elements(pairs) != count) {
        return SBI_FAIL(SB_ERROR_VALUE, "there are %u texts, but %u pairs", count,
                        zend_hash_num_elements(pairs));
    }
    SBI_TRY(sbi_php_texts("texts", texts, room));
    SBI_TRY(pairs ? sbi_php_texts("pairs", pairs, room + count) : SB_OK);
    return sb_tokenizer_encode_batch(context, tokenizer, out, room, pairs ? room + count : NULL,
                                     count, options);
}

static sb_tensor **add_tensor(zval *array, const char *key) {
    zval fresh;
    sb_tensor **slot = sbi_php_new_tensor(&fresh);
    add_assoc_zval(array, key, &fresh);
    return slot;
}

METHOD(Tokenizer, encodeBatch) {
    HashTable *texts, *pairs = NULL;
    zend_long max_length = 0;
    bool truncate = false;
    PARSE("h|h!lb", &texts, &pairs, &max_length, &truncate);
    SBI_PHP_ENTER(sbi_php_model, model);
    array_init(return_value);
    sb_tensor **ids = add_tensor(return_value, "input_ids"),
              **mask = add_tensor(return_value, "attention_mask"),
              **types = add_tensor(return_value, "token_type_ids");
    sb_text *room = safe_emalloc(zend_hash_num_elements(texts), 2 * sizeof *room, 0);
    const sb_encode_options options = {
        .size = sizeof options, .max_length = max_length, .truncate = truncate};
    sb_encoded_batch batch = {0};
    const sb_status status =
        encode_all(context, model->files.tokenizer, &batch, texts, pairs, room, &options);
    efree(room);
    *ids = batch.input_ids;
    *mask = batch.attention_mask;
    *types = batch.token_type_ids;
    SBI_PHP_TRY(status);
}

METHOD(Tokenizer, decode) {
    HashTable *list;
    bool skips_special_tokens = false;
    PARSE("h|b", &list, &skips_special_tokens);
    SBI_PHP_ENTER(sbi_php_model, model);
    const int64_t count = zend_hash_num_elements(list);
    const sb_decode_options options = {.size = sizeof options,
                                       .skip_special_tokens = skips_special_tokens};
    int64_t *ids = safe_emalloc(count, sizeof *ids, 0);
    sb_status status = sbi_php_integers("ids", list, ids, count);
    if (status == SB_OK) {
        status = sb_tokenizer_decode(model->files.tokenizer, sbi_php_text(), ids, count, &options);
    }
    efree(ids);
    SBI_PHP_TRY(status);
    sbi_php_take_text(return_value);
}

METHOD(Tokenizer, vocabSize) {
    PARSE("");
    SBI_PHP_ENTER(sbi_php_model, model);
    RETURN_LONG(sb_tokenizer_vocab_size(model->files.tokenizer));
}
