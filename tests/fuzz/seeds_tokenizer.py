"""Tiny tokenizer.json files that have each kind of step among them, and a text for each."""

import itertools

TEXT = "  ab<s>Ab 'S 12 \xe9e\u0301\u0323 \u4f60\uac00\u1100\u1161,\r\n<S> \u0130\U0001f600 "
PATTERNS = [
    r"(?i:'s|'t)|[^\r\n\p{L}]?\p{L}+|\p{N}{1,3}|\s+(?!\S)|\s+",
    r" ?[^\s\x{e9}a-c]+|(a|b)*?\d|(?=e).",
]
WORDS = [r"\p{Lu}", r"\P{N}", r"\w", r"\b", r"\x{10ffff}", "(?i:", "(?:", "(?<=", "(?!", "{2,}"]
WORDS += [
    "[^",
    "[a-",
    "+?",
    "*+",
    "()",
    "|",
    "<0xF0>",
    "##",
    "\u2581",
    "\u0120",
    "\u0345",
    "\ufdfa",
]


def step(kind, **fields):
    return {"type": kind, **fields}


def numbered(*tokens):
    return {token: id for id, token in enumerate(["?", "a", "b", "ab", *tokens])}


def added(id, content, *flags):
    names = ["special", "normalized", "single_word", "lstrip", "rstrip"]
    return {"id": id, "content": content} | {name: name in flags for name in names}


LEVEL = step("ByteLevel", add_prefix_space=True, trim_offsets=True, use_regex=False)
MARKS = step("Metaspace", replacement="_", prepend_scheme="first", split=True)
BYTES = numbered("\u0120", "\xc3", "\xa9", "\u0120ab")
PIECES = numbered("_", "<0xC3>", "<0xA9>", "_a")
WORD = {"continuing_subword_prefix": "##", "max_input_chars_per_word": 9}
MODELS = [
    step("BPE", vocab=BYTES, merges=["a b", ["\u0120", "ab"]], ignore_merges=False),
    step("BPE", vocab=PIECES, merges=["_ a"], unk_token="?", fuse_unk=True, byte_fallback=True),
    step("WordPiece", vocab=numbered("##b", "e", ",", "'"), unk_token="?", **WORD),
]
NORMALIZERS = [
    *map(step, ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents"]),
    step("BertNormalizer", clean_text=True, handle_chinese_chars=True, lowercase=True),
    step("Replace", pattern={"String": " "}, content="_"),
    step("Sequence", normalizers=[]),
    step("Prepend", prepend="_"),
]
SPLITTERS = [
    *map(step, ["BertPreTokenizer", "Whitespace", "WhitespaceSplit"]),
    *(step("Split", pattern={"Regex": p}, behavior="Isolated", invert=False) for p in PATTERNS),
    step("Split", pattern={"String": " "}, behavior="MergedWithNext", invert=True),
    step("Digits", individual_digits=True),
    step("Punctuation", behavior="Contiguous"),
    MARKS,
    LEVEL | {"use_regex": True},
]
DECODERS = [
    [LEVEL],
    [
        step("Replace", pattern={"String": "_"}, content=" "),
        step("ByteFallback"),
        step("Fuse"),
        step("Strip", content=" ", start=1, stop=0),
    ],
    [step("WordPiece", prefix="##", cleanup=True)],
    [MARKS],
]
FIRST, SECOND = ({"Sequence": {"id": name, "type_id": i}} for i, name in enumerate("AB"))
MARK = {"SpecialToken": {"id": "s", "type_id": 0}}
TEMPLATE = {"single": [MARK, FIRST], "pair": [FIRST, MARK, SECOND]}
PROCESSORS = [
    step("TemplateProcessing", special_tokens={"s": {"ids": [8, 0]}}, **TEMPLATE),
    step("BertProcessing", cls=["<s>", 8], sep=["?", 0]),
    step("RobertaProcessing", cls=["<s>", 8], sep=["?", 0]),
    step("Sequence", processors=[LEVEL]),
]


def tokenizers():
    parts = map(itertools.cycle, (MODELS, NORMALIZERS, DECODERS, PROCESSORS))
    for splitter, model, normalizer, decoders, processor in zip(SPLITTERS, *parts, strict=False):
        spelling = [LEVEL] if model is MODELS[0] and splitter["type"] == "Split" else []
        yield {
            "text": TEXT,
            "added_tokens": [added(8, "<s>", "special", "lstrip"), added(9, "<S>", "normalized")],
            "normalizer": step("Sequence", normalizers=[normalizer]),
            "pre_tokenizer": step("Sequence", pretokenizers=[splitter, *spelling]),
            "model": model,
            "post_processor": processor,
            "decoder": step("Sequence", decoders=decoders),
            "truncation": {"max_length": 9, "strategy": "LongestFirst", "direction": "Right"},
            "padding": {"strategy": {"Fixed": 9}, "pad_id": 0, "pad_type_id": 0},
        }
