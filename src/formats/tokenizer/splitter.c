#include "formats/tokenizer/splitter.h"

enum {
    CUT,
    MARK_SPACES,
    SPELL_BYTES
};

/* What becomes of a match. */
enum {
    REMOVED,
    ISOLATED,
    WITH_PREVIOUS,
    WITH_NEXT,
    CONTIGUOUS
};
static const char *const behaviors[] = {"Removed",        "Isolated",   "MergedWithPrevious",
                                        "MergedWithNext", "Contiguous", NULL};

static sb_status add_step(sbi_splitter *splitter, sbi_split step) {
    SBI_TRY(sbi_room_for_step(splitter->count));
    for (int i = 0; i < splitter->count; i++) {
        if (step.kind == SPELL_BYTES && splitter->steps[i].kind == SPELL_BYTES) {
            return SBI_FAIL(SB_ERROR_UNSUPPORTED, "a second one is not supported");
        }
    }
    splitter->steps[splitter->count++] = step;
    return SB_OK;
}

static sb_status cut_at(sbi_splitter *splitter, unsigned classes, int behavior) {
    return add_step(splitter, (sbi_split){CUT, behavior, .pattern.classes = classes});
}

static sbi_finder *latest_pattern(sbi_splitter *splitter) {
    return &splitter->steps[splitter->count - 1].pattern;
}

static sb_status read_split(void *splitter, const json_t *part, int variant) {
    (void)variant;
    sbi_split step = {CUT};
    SBI_TRY(sbi_read_choice(part, "behavior", SBI_JSON_REQUIRED, behaviors, &step.behavior));
    SBI_TRY(sbi_json_bool(part, "invert", SBI_JSON_REQUIRED, &step.invert));
    SBI_TRY(add_step(splitter, step));
    return sbi_finder_read(latest_pattern(splitter), part);
}

static sb_status read_digits(void *splitter, const json_t *part, int variant) {
    (void)variant;
    bool apart;
    SBI_TRY(sbi_json_bool(part, "individual_digits", SBI_JSON_REQUIRED, &apart));
    return cut_at(splitter, SBI_CHAR_NUMERIC, apart ? ISOLATED : CONTIGUOUS);
}

static sb_status read_punctuation(void *splitter, const json_t *part, int behavior) {
    SBI_TRY(sbi_read_choice(part, "behavior", SBI_JSON_OPTIONAL, behaviors, &behavior));
    return cut_at(splitter, SBI_CHAR_PUNCTUATION, behavior);
}

/* Cuts at white space, and then at another class, if there is one. */
static sb_status read_spaced(void *splitter, const json_t *part, int classes) {
    (void)part;
    SBI_TRY(cut_at(splitter, SBI_CHAR_SPACE, REMOVED));
    return classes ? cut_at(splitter, (unsigned)classes,
                            classes == SBI_CHAR_WORD ? CONTIGUOUS : ISOLATED)
                   : SB_OK;
}

static sb_status read_byte_level(void *splitter, const json_t *part, int variant) {
    static const char words[] =
        "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+";
    (void)variant;
    bool prefix, cuts = true;
    SBI_TRY(sbi_json_bool(part, "add_prefix_space", SBI_JSON_REQUIRED, &prefix));
    SBI_TRY(sbi_json_bool(part, "use_regex", SBI_JSON_OPTIONAL, &cuts));
    if (prefix) {
        SBI_TRY(add_step(splitter, (sbi_split){MARK_SPACES, .mark = {" ", 1}}));
    }
    if (cuts) {
        SBI_TRY(cut_at(splitter, 0, ISOLATED));
        SBI_TRY(sbi_finder_compile(latest_pattern(splitter), SBI_TEXT(words)));
    }
    return add_step(splitter, (sbi_split){SPELL_BYTES});
}

static sb_status read_metaspace(void *section, const json_t *part, int variant) {
    (void)variant;
    sbi_splitter *splitter = section;
    sbi_split step = {MARK_SPACES};
    bool cuts = true;
    SBI_TRY(sbi_read_metaspace(part, &step.mark, &step.marking));
    SBI_TRY(sbi_json_bool(part, "split", SBI_JSON_OPTIONAL, &cuts));
    if (step.marking == SBI_MARK_FIRST && splitter->count > 0) {
        return SBI_FAIL(SB_ERROR_UNSUPPORTED,
                        "the \"prepend_scheme\" \"first\" is not supported after another step");
    }
    splitter->marks_first |= step.marking == SBI_MARK_FIRST;
    SBI_TRY(add_step(splitter, step));
    return cuts ? add_step(splitter, (sbi_split){CUT, WITH_NEXT, .pattern.literal = step.mark})
                : SB_OK;
}

sb_status sbi_splitter_read(sbi_splitter *splitter, const json_t *section) {
    static const sbi_part_reader readers[] = {
        {"ByteLevel", read_byte_level},
        {"Metaspace", read_metaspace},
        {"Split", read_split},
        {"Digits", read_digits},
        {"Punctuation", read_punctuation, ISOLATED},
        {"BertPreTokenizer", read_spaced, SBI_CHAR_PUNCTUATION},
        {"Whitespace", read_spaced, SBI_CHAR_WORD},
        {"WhitespaceSplit", read_spaced},
        {NULL},
    };
    return sbi_read_parts(splitter, section, "pretokenizers", readers);
}

void sbi_splitter_free(sbi_splitter *splitter) {
    for (int i = 0; i < splitter->count; i++) {
        sbi_finder_free(&splitter->steps[i].pattern);
    }
}

/* Each piece goes through the later steps before the next is cut, so a step needs one buffer. */
typedef struct descent {
    const sbi_splitter *splitter;
    sbi_splitter_work *work;
    bool first;
} descent;

static sb_status descend(const descent *down, int level, sb_text text);

/* A text is matches and the gaps between them. Whether two neighbours stay in one piece: */
static bool joins(int behavior, bool left_matches, bool right_matches) {
    switch (behavior) {
    case WITH_PREVIOUS: return !left_matches && right_matches;
    case WITH_NEXT: return left_matches && !right_matches;
    case CONTIGUOUS: return left_matches == right_matches;
    default: return false;
    }
}

static sb_status cut(const descent *down, int level, sb_text text) {
    const sbi_split *step = &down->splitter->steps[level];
    sbi_search *search = &down->work->searches[level];
    SBI_TRY(sbi_search_first(search, &step->pattern, text));
    for (size_t start = 0, at = 0; at < text.size;) {
        const bool found = at == search->start, matches = found != step->invert;
        at = found ? search->end : search->start;
        SBI_TRY(found ? sbi_search_next(search) : SB_OK);
        if (at < text.size &&
            joins(step->behavior, matches, (at == search->start) != step->invert)) {
            continue;
        }
        if (!matches || step->behavior != REMOVED) {
            SBI_TRY(descend(down, level + 1, sbi_text_between(text, start, at)));
        }
        start = at;
    }
    return SB_OK;
}

static sb_status mark_spaces(sbi_bytes *out, const sbi_split *step, sb_text text, bool first) {
    const sb_text mark = sbi_literal_text(&step->mark);
    const bool wanted =
        step->marking == SBI_MARK_ALWAYS || (step->marking == SBI_MARK_FIRST && first);
    if (wanted && text.data[0] != ' ' && !sbi_text_starts_with(text, mark)) {
        SBI_TRY(sbi_bytes_append(out, mark.data, mark.size));
    }
    return sbi_append_replaced(out, text, SBI_TEXT(" "), mark);
}

static sb_status spell_bytes(sbi_bytes *out, sb_text text) {
    for (size_t i = 0; i < text.size; i++) {
        SBI_TRY(sbi_append_character(out, sbi_byte_to_character((uint8_t)text.data[i])));
    }
    return SB_OK;
}

static sb_status descend(const descent *down, int level, sb_text text) {
    if (level == down->splitter->count) {
        return down->work->take(down->work->taker, text);
    }
    const sbi_split *step = &down->splitter->steps[level];
    if (step->kind == CUT) {
        return cut(down, level, text);
    }
    sbi_bytes *out = &down->work->texts[level];
    out->size = 0;
    SBI_TRY(step->kind == MARK_SPACES ? mark_spaces(out, step, text, down->first)
                                      : spell_bytes(out, text));
    return descend(down, level + 1, sbi_text_of(out));
}

sb_status sbi_splitter_apply(const sbi_splitter *splitter, sbi_splitter_work *work, sb_text text,
                             bool first) {
    return text.size > 0 ? descend(&(descent){splitter, work, first}, 0, text) : SB_OK;
}

void sbi_splitter_work_free(sbi_splitter_work *work) {
    for (int i = 0; i < SBI_SECTION_STEPS; i++) {
        sbi_bytes_free(&work->texts[i]);
        sbi_search_free(&work->searches[i]);
    }
}
