#include "formats/tokenizer/layout.h"

static sb_status add_item(sbi_row_plan *plan, int64_t id, int64_t type) {
    if (plan->count == SBI_LAYOUT_ITEMS) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "the items are over the limit of %d",
                        SBI_LAYOUT_ITEMS);
    }
    plan->items[plan->count].id = id;
    plan->items[plan->count++].type = type;
    return SB_OK;
}

static sb_status read_id(const json_t *value, const char *field, int64_t *id) {
    *id = json_integer_value(value);
    return json_is_integer(value) && *id >= 0 && *id <= SBI_MAX_TOKEN_ID
               ? SB_OK
               : sbi_json_refuse(field, value, "a token's id");
}

static sb_status read_item(sbi_row_plan *plan, const json_t *item, const json_t *specials,
                           bool paired) {
    static const char *const texts[] = {"B", "A", NULL};
    const json_t *text = sbi_json_field(item, "Sequence");
    const json_t *fields = text ? text : sbi_json_field(item, "SpecialToken");
    int64_t type, id;
    SBI_TRY(sbi_json_integer(fields, "type_id", SBI_JSON_REQUIRED, 0, UINT32_MAX, &type));
    if (text) {
        int index;
        SBI_TRY(sbi_read_choice(text, "id", SBI_JSON_REQUIRED, texts + !paired, &index));
        return add_item(plan, paired && index == 0 ? SBI_SECOND_TEXT : SBI_FIRST_TEXT, type);
    }
    const char *name;
    json_t *special, *ids;
    SBI_TRY(sbi_json_string(fields, "id", SBI_JSON_REQUIRED, &name));
    SBI_TRY(sbi_json_object(specials, name, SBI_JSON_REQUIRED, &special));
    SBI_TRY(sbi_json_array(special, "ids", SBI_JSON_REQUIRED, &ids));
    for (size_t i = 0; i < json_array_size(ids); i++) {
        SBI_TRY(read_id(json_array_get(ids, i), "ids", &id));
        SBI_TRY(add_item(plan, id, type));
    }
    return SB_OK;
}

static sb_status begin_plans(sbi_layout *layout) {
    if (layout->planned) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED, "a second step that adds tokens is not supported");
    }
    layout->planned = true;
    layout->plans[0].count = layout->plans[1].count = 0;
    return SB_OK;
}

static sb_status read_template(void *section, const json_t *part, int variant) {
    (void)variant;
    sbi_layout *layout = section;
    json_t *specials, *items;
    SBI_TRY(begin_plans(layout));
    SBI_TRY(sbi_json_object(part, "special_tokens", SBI_JSON_REQUIRED, &specials));
    for (int paired = 0; paired < 2; paired++) {
        const char *name = paired ? "pair" : "single";
        SBI_TRY(sbi_json_array(part, name, SBI_JSON_REQUIRED, &items));
        for (size_t i = 0; i < json_array_size(items); i++) {
            SBI_TRY(sbi_json_within(
                read_item(&layout->plans[paired], json_array_get(items, i), specials, paired),
                name));
        }
    }
    return SB_OK;
}

static sb_status read_bert(void *section, const json_t *part, int roberta) {
    sbi_layout *layout = section;
    int64_t cls, sep;
    SBI_TRY(begin_plans(layout));
    SBI_TRY(read_id(json_array_get(json_object_get(part, "cls"), 1), "cls", &cls));
    SBI_TRY(read_id(json_array_get(json_object_get(part, "sep"), 1), "sep", &sep));
    layout->plans[0] = layout->plans[1] = (sbi_row_plan){{{cls}, {SBI_FIRST_TEXT}, {sep}}, 3};
    SBI_TRY(roberta ? add_item(&layout->plans[1], sep, 0) : SB_OK);
    SBI_TRY(add_item(&layout->plans[1], SBI_SECOND_TEXT, !roberta));
    return add_item(&layout->plans[1], sep, !roberta);
}

/* It changes only offsets, which we don't give. */
static sb_status read_byte_level(void *section, const json_t *part, int variant) {
    (void)section;
    (void)part;
    (void)variant;
    return SB_OK;
}

static sb_status read_truncation(sbi_layout *layout, const json_t *part) {
    static const char *const ways[] = {"LongestFirst", "OnlyFirst", "OnlySecond", NULL};
    static const char *const sides[] = {"Right", "Left", NULL};
    int way = SBI_SHORTEN_LONGEST, side = 0;
    SBI_TRY(sbi_read_choice(part, "strategy", SBI_JSON_OPTIONAL, ways, &way));
    SBI_TRY(sbi_read_choice(part, "direction", SBI_JSON_OPTIONAL, sides, &side));
    layout->shortening = (sbi_shortening)way;
    layout->cuts_start = side;
    return sbi_json_integer(part, "max_length", SBI_JSON_OPTIONAL, 0, INT64_MAX,
                            &layout->cut_length);
}

static sb_status read_padding(sbi_layout *layout, const sbi_vocabulary *vocabulary,
                              const json_t *part) {
    const int32_t bert = sbi_vocabulary_find(vocabulary, SBI_TEXT("[PAD]"), SBI_TOKEN_SPECIAL);
    const int32_t other = sbi_vocabulary_find(vocabulary, SBI_TEXT("<pad>"), SBI_TOKEN_SPECIAL);
    layout->pad_id = bert >= 0 ? bert : other >= 0 ? other : 0;
    const sbi_json_need any = SBI_JSON_OPTIONAL;
    SBI_TRY(sbi_json_integer(part, "pad_id", any, 0, SBI_MAX_TOKEN_ID, &layout->pad_id));
    SBI_TRY(sbi_json_integer(part, "pad_type_id", any, 0, UINT32_MAX, &layout->pad_type));
    SBI_TRY(sbi_json_integer(part, "pad_to_multiple_of", any, 0, INT32_MAX, &layout->pad_multiple));
    return sbi_json_integer(sbi_json_field(part, "strategy"), "Fixed", any, 0, INT32_MAX,
                            &layout->pad_length);
}

sb_status sbi_layout_read(sbi_layout *layout, const sbi_vocabulary *vocabulary,
                          const json_t *root) {
    static const sbi_part_reader readers[] = {
        {"TemplateProcessing", read_template},
        {"BertProcessing", read_bert, false},
        {"RobertaProcessing", read_bert, true},
        {"ByteLevel", read_byte_level},
        {NULL},
    };
    layout->plans[0] = (sbi_row_plan){{{SBI_FIRST_TEXT}}, 1};
    layout->plans[1] = (sbi_row_plan){{{SBI_FIRST_TEXT}, {SBI_SECOND_TEXT, 1}}, 2};
    const json_t *processor = sbi_json_field(root, "post_processor");
    SBI_TRY(sbi_json_within(sbi_read_parts(layout, processor, "processors", readers),
                            "post_processor"));
    SBI_TRY(
        sbi_json_within(read_truncation(layout, sbi_json_field(root, "truncation")), "truncation"));
    return sbi_json_within(read_padding(layout, vocabulary, sbi_json_field(root, "padding")),
                           "padding");
}
