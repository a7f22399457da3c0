/* The public calls that encode: rows of ids, cut and padded as they ask. */
#include <inttypes.h>

#include "base/integer.h"
#include "base/options.h"
#include "formats/given.h"
#include "formats/tokenizer/encoder.h"
#include "tensor/context.h"

typedef struct rows {
    sbi_text_encoder encoder;
    const sbi_layout *layout;
    sb_encode_options options;
    int64_t limit; /* of a row's length; 0 for none */
    bool typed;
    sbi_bytes ids, types; /* of all the rows, end to end */
    sbi_bytes lengths;    /* all three are int64_t */
} rows;

static const int64_t *integers(const sbi_bytes *bytes) {
    return (const int64_t *)(const void *)bytes->data;
}

static int64_t count_of(const sbi_bytes *bytes) {
    return (int64_t)(bytes->size / sizeof(int64_t));
}

static sb_status begin(rows *all, const sb_tokenizer *tokenizer, const sb_encode_options *options) {
    SBI_REQUIRE(tokenizer);
    SBI_TRY(sbi_options_read(&all->options, sizeof all->options,
                             SBI_SIZE_THROUGH(sb_encode_options, split_special_tokens), options));
    all->encoder.tokenizer = tokenizer;
    all->encoder.ignores_special = all->options.split_special_tokens;
    all->layout = &tokenizer->layout;
    all->limit = all->options.max_length;
    if (all->limit < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "max_length is %" PRId64 ", but must not be negative",
                        all->limit);
    }
    if (all->limit == 0 && all->options.truncate) {
        all->limit = all->layout->cut_length;
        if (all->limit == 0) {
            return SBI_FAIL(SB_ERROR_VALUE, "truncation needs max_length, as the file gives none");
        }
    }
    return SB_OK;
}

static void free_rows(rows *all) {
    sbi_text_encoder_free(&all->encoder);
    sbi_bytes_free(&all->ids);
    sbi_bytes_free(&all->types);
    sbi_bytes_free(&all->lengths);
}

/* Lowers the two texts' lengths until together they are `room`, as `tokenizers` does. */
static void shorten(int64_t kept[2], int64_t room, sbi_shortening how, bool paired) {
    const int64_t excess = kept[0] + kept[1] - room;
    if (excess <= 0) {
        return;
    }
    if (!paired && how != SBI_SHORTEN_SECOND) {
        kept[0] = room;
    } else if (how == SBI_SHORTEN_LONGEST) {
        const int shorter = kept[0] > kept[1];
        kept[shorter] = sbi_min(kept[shorter], room / 2);
        kept[!shorter] = room - kept[shorter];
    } else if (kept[how == SBI_SHORTEN_SECOND] > excess) {
        kept[how == SBI_SHORTEN_SECOND] -= excess;
    }
}

static sb_status add_ids(rows *all, const int64_t *ids, int64_t count, int64_t type) {
    for (int64_t i = 0; all->typed && i < count; i++) {
        SBI_TRY(sbi_bytes_append(&all->types, &type, sizeof type));
    }
    return sbi_bytes_append(&all->ids, ids, (size_t)count * sizeof *ids);
}

/* The encoder holds the texts' ids, `counts` of each. */
static sb_status lay_out(rows *all, const int64_t counts[2], bool paired) {
    const sbi_row_plan *plan = &all->layout->plans[paired];
    const bool specials = !all->options.omit_special_tokens;
    int64_t kept[] = {counts[0], counts[1]}, room = all->limit;
    for (int i = 0; i < plan->count; i++) {
        room -= specials && plan->items[i].id >= 0;
    }
    if (all->options.truncate) {
        shorten(kept, sbi_max(room, 0), all->layout->shortening, paired);
    }
    for (int i = 0; i < plan->count; i++) {
        const int64_t *id = &plan->items[i].id;
        const int text = *id == SBI_SECOND_TEXT;
        const int64_t start =
            text * counts[0] + (all->layout->cuts_start ? counts[text] - kept[text] : 0);
        SBI_TRY(add_ids(all, *id < 0 ? integers(&all->encoder.ids) + start : id,
                        *id < 0 ? kept[text] : specials, plan->items[i].type));
    }
    return SB_OK;
}

static sb_status add_row(rows *all, sb_text text, const sb_text *pair) {
    sbi_bytes *found = &all->encoder.ids;
    found->size = 0;
    SBI_TRY(sbi_bytes_reserve(found, 0));
    SBI_TRY(sbi_text_encoder_add(&all->encoder, text, "the text"));
    const int64_t first = count_of(found), before = count_of(&all->ids);
    SBI_TRY(pair ? sbi_text_encoder_add(&all->encoder, *pair, "the second text") : SB_OK);
    SBI_TRY(lay_out(all, (const int64_t[]){first, count_of(found) - first}, pair != NULL));
    const int64_t length = count_of(&all->ids) - before;
    if (all->limit > 0 && length > all->limit) {
        return SBI_FAIL(SB_ERROR_VALUE, "%s %" PRId64 " tokens, but max_length is %" PRId64,
                        all->options.truncate ? "truncation leaves" : "the text has", length,
                        all->limit);
    }
    return sbi_bytes_append(&all->lengths, &length, sizeof length);
}

sb_status sb_tokenizer_encode(const sb_tokenizer *tokenizer, sb_tokens *out, const char *text,
                              size_t size, const sb_encode_options *options) {
    SBI_REQUIRE(out);
    rows all = {0};
    sb_status status = begin(&all, tokenizer, options);
    if (status == SB_OK) {
        status = all.options.pad ? SBI_FAIL(SB_ERROR_VALUE, "only a batch can be padded")
                                 : add_row(&all, (sb_text){text, size}, NULL);
    }
    status = sbi_give_tokens(status, out, &all.ids);
    free_rows(&all);
    return status;
}

static sb_status find_width(const rows *all, int64_t *width) {
    const sbi_layout *layout = all->layout;
    int64_t longest = 0;
    for (int64_t i = 0; i < count_of(&all->lengths); i++) {
        longest = sbi_max(longest, integers(&all->lengths)[i]);
    }
    if (!all->options.pad || all->options.max_length > 0) {
        *width = all->options.pad ? all->options.max_length : longest;
        return SB_OK;
    }
    if (layout->pad_length == 0 && layout->pad_multiple == 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "padding needs max_length, as the file gives no length");
    }
    const int64_t step = sbi_max(layout->pad_multiple, 1);
    *width = ((layout->pad_length ? layout->pad_length : longest) + step - 1) / step * step;
    if (longest > *width) {
        return SBI_FAIL(SB_ERROR_VALUE,
                        "a text has %" PRId64 " tokens, but the file pads to %" PRId64, longest,
                        *width);
    }
    return SB_OK;
}

/* A file may ask for any padding, so the limit is consulted before the host's copy is made. */
static sb_status check_room(sb_context *context, size_t bytes) {
    sbi_call call;
    SBI_TRY(sbi_call_begin(&call, context));
    SBI_TRY(sbi_context_charge(call.context, bytes));
    sbi_context_refund(call.context, bytes);
    return SB_OK;
}

/* NULL `values` are all ones. */
static sb_status make_tensor(sb_context *context, sb_tensor **out, const rows *all,
                             const int64_t shape[2], const int64_t *values, int64_t padding) {
    if (shape[0] > 0 && shape[1] > (int64_t)(PTRDIFF_MAX / sizeof(int64_t)) / shape[0]) {
        return SBI_FAIL(SB_ERROR_MEMORY, "out of memory for rows of %" PRId64 " tokens", shape[1]);
    }
    const size_t bytes = (size_t)(shape[0] * shape[1]) * sizeof(int64_t);
    SBI_TRY(check_room(context, bytes));
    sbi_bytes block = {0};
    SBI_TRY(sbi_bytes_reserve(&block, bytes));
    int64_t *at = (int64_t *)(void *)block.data;
    for (int64_t row = 0; row < shape[0]; row++) {
        for (int64_t column = 0; column < shape[1]; column++) {
            *at++ = column >= integers(&all->lengths)[row] ? padding : values ? *values++ : 1;
        }
    }
    const sb_status status = sb_tensor_create(context, out, SB_INT64, 2, shape, block.data);
    sbi_bytes_free(&block);
    return status;
}

static sb_status make_batch(sb_context *context, sb_encoded_batch *out, rows *all,
                            const sb_text *texts, const sb_text *pairs, int64_t count) {
    if (count < 0) {
        return SBI_FAIL(SB_ERROR_VALUE, "count is %" PRId64 ", but must not be negative", count);
    }
    if (count > 0) {
        SBI_REQUIRE(texts);
    }
    for (int64_t i = 0; i < count; i++) {
        SBI_TRY(sbi_call_begin(&(sbi_call){0}, context)); /* it may have been cancelled */
        const sb_status status = add_row(all, texts[i], pairs ? &pairs[i] : NULL);
        if (status != SB_OK) {
            return SBI_FAIL(status, "texts[%" PRId64 "]: %s", i, sb_last_error());
        }
    }
    int64_t shape[2] = {count};
    SBI_TRY(find_width(all, &shape[1]));
    SBI_TRY(make_tensor(context, &out->input_ids, all, shape, integers(&all->ids),
                        all->layout->pad_id));
    SBI_TRY(make_tensor(context, &out->attention_mask, all, shape, NULL, 0));
    return make_tensor(context, &out->token_type_ids, all, shape, integers(&all->types),
                       all->layout->pad_type);
}

sb_status sb_tokenizer_encode_batch(sb_context *context, const sb_tokenizer *tokenizer,
                                    sb_encoded_batch *out, const sb_text *texts,
                                    const sb_text *pairs, int64_t count,
                                    const sb_encode_options *options) {
    SBI_REQUIRE(out);
    *out = (sb_encoded_batch){0};
    rows all = {.typed = true};
    sb_status status = begin(&all, tokenizer, options);
    if (status == SB_OK) {
        status = make_batch(context, out, &all, texts, pairs, count);
    }
    free_rows(&all);
    if (status != SB_OK) {
        sb_tensor_release(out->input_ids);
        sb_tensor_release(out->attention_mask);
        *out = (sb_encoded_batch){0};
    }
    return status;
}
