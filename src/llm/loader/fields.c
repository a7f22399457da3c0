#include "llm/loader/fields.h"

#include <float.h>

#include "base/error.h"

sb_status sbi_model_lack(const json_t *object, const char *key, const char *what) {
    return SBI_FAIL(SB_ERROR_UNSUPPORTED, "\"%s\" is %s, but samebits supports only %s", key,
                    sbi_json_show(json_object_get(object, key)).text, what);
}

sb_status sbi_model_positive(const json_t *object, const char *key, sbi_json_need need,
                             float *value) {
    double number = *value;
    SBI_TRY(sbi_json_number(object, key, need, &number));
    if (!(number >= FLT_MIN && number <= FLT_MAX)) {
        return sbi_json_refuse(key, json_object_get(object, key), "a positive float32");
    }
    *value = (float)number;
    return SB_OK;
}

static sb_status read_llama3(sbi_rope *rope, const json_t *root, const json_t *settings) {
    static const char length[] = "original_max_position_embeddings";
    SBI_TRY(sbi_model_positive(settings, "low_freq_factor", SBI_JSON_REQUIRED, &rope->low));
    SBI_TRY(sbi_model_positive(settings, "high_freq_factor", SBI_JSON_REQUIRED, &rope->high));
    if (rope->high <= rope->low) {
        return sbi_model_lack(settings, "high_freq_factor", "one above \"low_freq_factor\"");
    }
    return sbi_model_positive(sbi_json_field(root, length) ? root : settings, length,
                              SBI_JSON_OPTIONAL, &rope->original_length);
}

static sb_status read_scaling(sbi_rope *rope, const json_t *root, json_t *settings) {
    const char *key;
    const json_t *value;
    json_object_foreach(settings, key, value) {
        if (json_is_object(value)) {
            return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                            "settings for each kind of layer are not supported");
        }
    }
    key = sbi_json_field(settings, "rope_type") ? "rope_type" : "type";
    value = sbi_json_field(settings, key);
    if (!value || sbi_json_is(value, "default")) {
        return SB_OK;
    }
    if (!sbi_json_is(value, "linear") && !sbi_json_is(value, "llama3")) {
        return sbi_model_lack(settings, key, "default, linear and llama3");
    }
    rope->kind = sbi_json_is(value, "linear") ? SBI_ROPE_LINEAR : SBI_ROPE_LLAMA3;
    SBI_TRY(sbi_model_positive(settings, "factor", SBI_JSON_REQUIRED, &rope->factor));
    return rope->kind == SBI_ROPE_LLAMA3 ? read_llama3(rope, root, settings) : SB_OK;
}

/* These may stand at the top or, since transformers 5, with the scaling. */
static sb_status read_common(sbi_rope *rope, const json_t *object) {
    float share = 1;
    SBI_TRY(sbi_model_positive(object, "partial_rotary_factor", SBI_JSON_OPTIONAL, &share));
    if (share != 1) {
        return sbi_model_lack(object, "partial_rotary_factor", "1");
    }
    return sbi_model_positive(object, "rope_theta", SBI_JSON_OPTIONAL, &rope->theta);
}

sb_status sbi_model_read_rope(sbi_llm_config *config, const json_t *root) {
    sbi_rope *rope = &config->rope;
    *rope = (sbi_rope){SBI_ROPE_PLAIN, 10000, .original_length = (float)config->context};
    json_t *settings = NULL;
    SBI_TRY(sbi_json_object(root, "rope_scaling", SBI_JSON_OPTIONAL, &settings));
    const char *key = json_object_size(settings) > 0 ? "rope_scaling" : "rope_parameters";
    SBI_TRY(sbi_json_object(root, key, SBI_JSON_OPTIONAL, &settings));
    SBI_TRY(read_common(rope, root));
    SBI_TRY(sbi_json_within(read_common(rope, settings), key));
    return sbi_json_within(read_scaling(rope, root, settings), key);
}
