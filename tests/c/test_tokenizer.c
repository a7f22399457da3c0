/* The tokenizer's C interface: its arguments, its ownership, damaged files and lack of memory.
 * Python's tests compare its results with the `tokenizers` package. */
#include "support/unit.h"

#include <unistd.h>

#include "base/sha256.h"
#include "formats/tokenizer/digest.h"
#include "support/heap.h"

#define TEXT(string) ((sb_text){string, sizeof(string) - 1})

#if SBI_HAVE_FORMATS
/* With ' for ". */
#define FLAGS "'single_word':false,'lstrip':true,'rstrip':true,'special':true"
static const char *const files[] = {
    "{'added_tokens':[{'id':8,'content':'<s>','normalized':false," FLAGS "}],"
    "'normalizer':{'type':'NFC'},'pre_tokenizer':{'type':'Sequence','pretokenizers':["
    "{'type':'Split','pattern':{'Regex':'(?i:s|k)+|[^\\\\s\\\\p{L}a-c]{1,3}(?!\\\\x{e9})'},"
    "'behavior':'Isolated','invert':false},{'type':'ByteLevel','add_prefix_space':false}]},"
    "'decoder':{'type':'ByteLevel'},'model':{'type':'BPE','merges':['a b',['Ġ','ab']],"
    "'vocab':{'a':0,'b':1,'Ġ':2,'Ā':3,'Ã':4,'©':5,'ab':6,'Ġab':7}}}",

    "{'added_tokens':[{'id':6,'content':'<S>','normalized':true," FLAGS "}],"
    "'normalizer':{'type':'BertNormalizer','clean_text':true,'handle_chinese_chars':true,"
    "'lowercase':true},'pre_tokenizer':{'type':'BertPreTokenizer'},"
    "'post_processor':{'type':'BertProcessing','cls':['[',1],'sep':[']',2]},"
    "'padding':{'pad_id':5},'decoder':{'type':'WordPiece','prefix':'##','cleanup':true},"
    "'model':{'unk_token':'?','continuing_subword_prefix':'##','max_input_chars_per_word':9,"
    "'vocab':{'?':0,'[':1,']':2,'a':3,'##b':4,'e':5}}}",

    "{'pre_tokenizer':{'type':'Metaspace','replacement':'_','prepend_scheme':'first'},"
    "'post_processor':{'type':'TemplateProcessing','special_tokens':{'s':{'ids':[0,0]}},"
    "'single':[{'SpecialToken':{'id':'s','type_id':0}},{'Sequence':{'id':'A','type_id':0}}],"
    "'pair':[{'Sequence':{'id':'B','type_id':1}}]},'decoder':{'type':'Sequence','decoders':["
    "{'type':'Replace','pattern':{'String':'_'},'content':' '},{'type':'ByteFallback'},"
    "{'type':'Fuse'},{'type':'Strip','content':' ','start':1,'stop':0}]},"
    "'model':{'unk_token':'?','byte_fallback':true,'merges':['_ a'],"
    "'vocab':{'?':0,'_':1,'a':2,'_a':3,'<0xC3>':4,'<0xA9>':5}}}",
};
static char path[] = "/tmp/samebits-tokenizer-XXXXXX";
static char content[1024];

static size_t prepare(size_t file) {
    size_t size = 0;
    for (; files[file][size]; size++) {
        content[size] = (char)(files[file][size] == '\'' ? '"' : files[file][size]);
    }
    return size;
}

static void save(size_t size) {
    FILE *file = fopen(path, "r+b");
    assert_true(file && fwrite(content, 1, size, file) == size && fclose(file) == 0);
    assert_int_equal(truncate(path, (off_t)size), 0);
}

static sb_tokenizer *load(size_t file) {
    sb_tokenizer *tokenizer;
    save(prepare(file));
    OK(sb_tokenizer_load(&tokenizer, path));
    return tokenizer;
}

static void release_batch(const sb_encoded_batch *batch) {
    sb_tensor_release(batch->input_ids);
    sb_tensor_release(batch->attention_mask);
    sb_tensor_release(batch->token_type_ids);
}

static void check_text(sb_text got, sb_text wanted) {
    assert_int_equal(got.size, wanted.size);
    assert_memory_equal(got.data, wanted.data, wanted.size + 1);
}

TEST(a_nul_is_text_and_invalid_utf8_is_placed) {
    sb_tokenizer *tokenizer = load(0);
    sb_tokens tokens;
    sb_text text;
    OK(sb_tokenizer_encode(tokenizer, &tokens, "ab ab\0\xc3\xa9 <s> ", 13, NULL));
    assert_int_equal(tokens.count, 6);
    assert_memory_equal(tokens.ids, ((int64_t[]){6, 7, 3, 4, 5, 8}), 6 * sizeof(int64_t));
    OK(sb_tokenizer_decode(tokenizer, &text, tokens.ids, tokens.count, NULL));
    check_text(text, TEXT("ab ab\0\xc3\xa9<s>"));
    sb_text_free(&text);
    sb_tokens_free(&tokens);
    const char *const bad[] = {"ab\xc3", "ab\x80", "ab\xc0\x80", "ab\xed\xa0\x80", "ab\xf5\x80"};
    for (size_t i = 0; i < SBI_COUNT(bad); i++) {
        FAILS(sb_tokenizer_encode(tokenizer, &tokens, bad[i], strlen(bad[i]), NULL), SB_ERROR_VALUE,
              "at offset 2");
        assert_null(tokens.ids);
    }
    FAILS(sb_tokenizer_encode(tokenizer, &tokens, NULL, 1, NULL), SB_ERROR_VALUE, "NULL");
    FAILS(sb_tokenizer_encode(NULL, &tokens, "", 0, NULL), SB_ERROR_VALUE, "tokenizer");
    FAILS(sb_tokenizer_encode(tokenizer, &tokens, "", 0, &(sb_encode_options){0}), SB_ERROR_VALUE,
          "size");
    sb_tokenizer_release(tokenizer);
}

TEST(a_stream_outlives_its_creators_reference_and_may_skip_unknown_ids) {
    sb_tokenizer *tokenizer = load(2);
    sb_decode_stream *stream;
    sb_text piece;
    FAILS(sb_tokenizer_decode(tokenizer, &piece, (int64_t[]){6}, 1, NULL), SB_ERROR_VALUE, "id 6");
    const sb_decode_options options = {sizeof options, .skip_unknown_ids = true};
    OK(sb_decode_stream_create(&stream, tokenizer, &options));
    sb_tokenizer_release(tokenizer);
    OK(sb_decode_stream_push(stream, &piece, (int64_t[]){3, 3, 4, (int64_t)1 << 32, 5}, 5));
    check_text(piece, TEXT("a a"));
    OK(sb_decode_stream_finish(stream, &piece));
    check_text(piece, TEXT("\xc3\xa9"));
    sb_decode_stream_destroy(stream);
}

TEST(a_batch_is_padded_with_the_files_token_and_can_be_cancelled) {
    sb_tokenizer *tokenizer = load(1);
    sb_context *context = new_context(1);
    sb_encoded_batch batch;
    const sb_text texts[] = {TEXT("Ab x"), {NULL, 0}};
    int64_t ids[2][5];
    OK(sb_tokenizer_encode_batch(context, tokenizer, &batch, texts, NULL, 2, NULL));
    OK(sb_tensor_read(context, batch.input_ids, ids, sizeof ids));
    assert_memory_equal(ids, ((int64_t[]){1, 3, 4, 0, 2, 1, 2, 5, 5, 5}), sizeof ids);
    release_batch(&batch);
    const sb_encode_options wide = {sizeof wide, INT64_MAX, .pad = true};
    FAILS(sb_tokenizer_encode_batch(context, tokenizer, &batch, texts, NULL, 2, &wide),
          SB_ERROR_MEMORY, "out of memory");
    const sb_encode_options long_rows = {sizeof long_rows, INT64_C(1) << 50, .pad = true};
    OK(sb_context_set_memory_limit(context, 1 << 20));
    FAILS(sb_tokenizer_encode_batch(context, tokenizer, &batch, texts, NULL, 2, &long_rows),
          SB_ERROR_MEMORY, "memory limit");
    OK(sb_context_set_cancelled(context, true));
    FAILS(sb_tokenizer_encode_batch(context, tokenizer, &batch, texts, NULL, 2, NULL),
          SB_ERROR_CANCELLED, "cancelled");
    sb_context_destroy(context);
    sb_tokenizer_release(tokenizer);
}

TEST(the_digest_is_of_the_files_own_bytes) {
    const size_t size = prepare(0) + 3;
    memmove(content + 3, content, size - 3);
    memcpy(content, (const char[]){'\xef', '\xbb', '\xbf'}, 3);
    save(size);
    sbi_sha256 hash;
    char digest[SB_DIGEST_SIZE];
    sbi_sha256_init(&hash);
    sbi_sha256_update(&hash, content, size);
    sbi_sha256_finish(&hash, digest);
    sb_tokenizer *tokenizer;
    OK(sb_tokenizer_load(&tokenizer, path));
    assert_string_equal(sbi_tokenizer_digest(tokenizer), digest);
    sb_tokenizer_release(tokenizer);
}

/* Loads the file and makes each kind of call, until one fails. */
static bool exercise(void) {
    const sb_text text = TEXT(" ab ab\0e\xcc\x81\xcc\xa3\xc3\xa9 <s> \xea\xb0\x80 Sk12!");
    sb_tokenizer *tokenizer = NULL;
    sb_decode_stream *stream = NULL;
    sb_tokens tokens = {0};
    sb_text decoded = {0}, bytes = {0}, piece;
    sb_encoded_batch batch = {0};
    const bool failed = sb_tokenizer_load(&tokenizer, path) ||
                        sb_tokenizer_encode(tokenizer, &tokens, text.data, text.size, NULL) ||
                        sb_tokenizer_encode_batch(NULL, tokenizer, &batch, &text, &text, 1, NULL) ||
                        sb_tokenizer_decode(tokenizer, &decoded, tokens.ids, tokens.count, NULL) ||
                        sb_tokenizer_token_bytes(tokenizer, &bytes, 4) ||
                        sb_decode_stream_create(&stream, tokenizer, NULL) ||
                        sb_decode_stream_push(stream, &piece, tokens.ids, tokens.count) ||
                        sb_decode_stream_finish(stream, &piece);
    release_batch(&batch);
    sb_text_free(&decoded);
    sb_text_free(&bytes);
    sb_tokens_free(&tokens);
    sb_decode_stream_destroy(stream);
    sb_tokenizer_release(tokenizer);
    return !failed;
}

TEST(a_changed_byte_is_refused_or_does_no_harm) {
    static const char choices[] = "0179 ab_[](){}^-+?|$,:\"\\\x80";
    uint32_t seed = 1;
    int accepted = 0;
    const int count = rounds(1500);
    for (int i = 0; i < count; i++) {
        const size_t size = prepare((size_t)i % SBI_COUNT(files));
        seed = seed * 1664525 + 1013904223;
        content[(seed >> 8) % size] = choices[(seed >> 24) % (sizeof choices - 1)];
        save(size);
        accepted += exercise();
    }
    assert_in_range(accepted, 1, count / 2);
}

TEST(any_allocation_may_fail) {
    for (size_t file = 0; file < SBI_COUNT(files); file++) {
        save(prepare(file));
        assert_true(exercise());
        bool failed = true;
        for (int64_t failing = 0; failed; failing++) {
            heap_fail_after(failing);
            const bool done = exercise();
            failed = heap_has_failed();
            assert_true(done != failed && (failed || failing > 10));
            assert_true(done || strstr(sb_last_error(), "out of memory"));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nul_is_text_and_invalid_utf8_is_placed),
        cmocka_unit_test(a_stream_outlives_its_creators_reference_and_may_skip_unknown_ids),
        cmocka_unit_test(a_batch_is_padded_with_the_files_token_and_can_be_cancelled),
        cmocka_unit_test(the_digest_is_of_the_files_own_bytes),
        cmocka_unit_test(a_changed_byte_is_refused_or_does_no_harm),
        cmocka_unit_test(any_allocation_may_fail),
    };
    const int descriptor = mkstemp(path);
    CHECK(descriptor >= 0, "no temporary file");
    close(descriptor);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
#else
int main(void) {
    sb_tokenizer *tokenizer;
    FAILS(sb_tokenizer_load(&tokenizer, "."), SB_ERROR_UNSUPPORTED, "libjansson-dev");
    return 0;
}
#endif
