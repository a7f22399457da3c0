"""Each step of a tokenizer, and the table of characters, against the `tokenizers` package."""

import itertools
import random
import re
import runpy

import pytest
import tokenizers
from checkout import EVERYTHING, ROOT
from py_tokenizers import (
    LLAMA3,
    added,
    both,
    check_ids,
    load,
    mixed_texts,
    pair_of,
    revealing,
    split,
    trained,
)

TABLE = ROOT / "src" / "formats" / "tokenizer" / "unicode_table.h"
SOURCE = re.search(r"tokenizers (\S+)\. ", TABLE.read_text())[1]
COUNT = 3000 if EVERYTHING else 60
BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
BERT = {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True}
NORMALIZERS = [
    *({"type": name} for name in ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents"]),
    BERT | {"strip_accents": None, "lowercase": True},
]
SPLITTERS = [
    {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True},
    {"type": "Digits", "individual_digits": True},
    {"type": "BertPreTokenizer"},
    {"type": "Whitespace"},
    split(LLAMA3),
    split(r"\p{Lu}+|\p{Ll}{2}|[\p{Lt}\p{Lm}\p{M}]{3}|\p{P}\p{P}?|\p{S}{4}|\d+|\p{C}{5}|\p{Z}"),
]
PATTERNS = [
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'ll)?",
    r"'(?i:[sdmtk]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\s*[\r\n]",
    r" ?[^(\s|[.,!?\u2026\u3002\uff0c\u3001\u0964\u06d4\u060c])]+",
    r"[一-龥぀-ゟ\x{1100}-\u1161]+|[!#$\-<>\[\]_]|[\x00-\x1c0-]",
    r"\s+$|^\S|(?<=a)\P{L}|(?<!\d)\D{2,}'|a.+?s",
    r"(a|e)+.|(?>\s+)t|\p{N}(?=\p{N})",
]
same_source = pytest.mark.skipif(
    tokenizers.__version__ != SOURCE, reason=f"the table has the characters of tokenizers {SOURCE}"
)


def named(step):
    return step["type"]


def with_splitter(step):
    document = revealing(pre_tokenizer=step)
    if step["type"] == "ByteLevel":
        document["pre_tokenizer"] = step
    return both(document)


def sample_of_characters():
    """Texts in which each character follows a letter and itself, and comes before a mark."""
    codes = [*range(0xD800), *range(0xE000, 0x110000)]
    if not EVERYTHING:
        edges = [int(run, 16) >> 8 for run in re.findall(r" (0x\w{5,}),", TABLE.read_text())]
        near = {code for edge in edges for code in (edge - 1, edge) if not 0xD800 <= code < 0xE000}
        codes = [*range(0x100), 0x31350, *random.Random(0).sample(sorted(near), 500)]
    for start in range(0, len(codes), 2):
        yield "".join(f"a{c}{c}\u0323 " for c in map(chr, codes[start : start + 2]))


@same_source
@pytest.mark.skipif(not EVERYTHING, reason="it takes ten seconds; set SAMEBITS_TEST_ALL")
def test_the_table_is_what_its_script_prints():
    assert runpy.run_path(str(ROOT / "tools" / "unicode_tables.py"))["table"]() == TABLE.read_text()


@same_source
@pytest.mark.parametrize("step", NORMALIZERS + SPLITTERS, ids=named)
def test_characters_are_classed_as_in_the_package(step):
    pair = both(revealing(normalizer=step)) if step in NORMALIZERS else with_splitter(step)
    check_ids(*pair, [*sample_of_characters(), *mixed_texts(COUNT)])


def test_a_letter_that_the_hosts_pcre2_may_not_know_is_a_letter():
    ours, _ = with_splitter(SPLITTERS[0])
    assert [id < 256 for id in ours.encode("a\U00031350b")] == [True] + [False] * 6


@pytest.mark.parametrize("pattern", PATTERNS)
def test_regular_expressions_match_as_in_the_package(pattern):
    check_ids(*with_splitter(split(pattern, "Removed", invert=True)), mixed_texts(3 * COUNT))


@pytest.mark.parametrize("behavior", BEHAVIORS)
def test_each_way_of_splitting(behavior):
    texts = ["".join(t) for n in range(1, 6) for t in itertools.product("a.", repeat=n)]
    steps = [split(".", behavior, invert, "String") for invert in (False, True)]
    for step in [*steps, split("..", behavior, kind="String"), {"type": "Punctuation"}]:
        check_ids(*with_splitter(step | {"behavior": behavior}), texts)


@pytest.mark.parametrize("scheme", ["always", "first", "never"])
@pytest.mark.parametrize("cuts", [True, False])
def test_metaspace(scheme, cuts):
    step = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": cuts}
    ours, theirs = both(trained("llama2") | {"pre_tokenizer": step, "normalizer": None})
    texts = mixed_texts(COUNT, [" ", "▁", "the", "a", "<s>"])
    check_ids(ours, theirs, texts)
    ours, theirs = both(trained("mistral") | {"decoder": step})
    for ids in map(ours.encode, texts):
        assert ours.decode(ids[1:]) == theirs.decode(ids[1:], skip_special_tokens=False)


@pytest.mark.parametrize(
    "step",
    [
        {"type": "Replace", "pattern": {"Regex": r"\s{2,}"}, "content": " "},
        {"type": "Replace", "pattern": {"String": "the"}, "content": ""},
        BERT | {"strip_accents": True, "lowercase": False},
        BERT | {"strip_accents": False, "lowercase": True, "clean_text": False},
    ],
    ids=named,
)
def test_other_normalizers(step):
    check_ids(*both(revealing(normalizer=step)), mixed_texts(COUNT))


@pytest.mark.parametrize("unknown", [None, "<unk>"])
@pytest.mark.parametrize("fuse", [True, False])
@pytest.mark.parametrize("fallback", [True, False])
def test_characters_that_the_vocabulary_lacks(unknown, fuse, fallback):
    document = trained("llama2")
    model = document["model"] | {"unk_token": unknown, "fuse_unk": fuse, "byte_fallback": fallback}
    texts = mixed_texts(COUNT, ["t", "h", "e", "\u2603", "\U00100000"])
    check_ids(*both(document | {"model": model}), texts)


def test_added_tokens_with_every_mix_of_flags():
    draw = random.Random(2)
    names = ["special", "normalized", "single_word", "lstrip", "rstrip"]
    contents = ["<A>", "<A>b", "b<", "É", "xx", "xxx"]
    fragments = [*contents, "<a>", "é", "x", "b", "_", "-", " ", " ", "\n", "\u3000", "\u0301"]
    for seed in range(COUNT // 4):
        flags = [[name for name in names if draw.random() < 0.4] for _ in contents]
        tokens = [added(512 + i, content, *flags[i]) for i, content in enumerate(contents)]
        tokens[3]["id"] = revealing()["model"]["vocab"]["É"]
        for token in tokens[4:]:
            token["id"] -= 1
        ours, theirs = both(revealing(added_tokens=tokens, normalizer={"type": "Lowercase"}))
        for plain in (False, True):
            theirs.encode_special_tokens = plain
            for text in mixed_texts(25, fragments, seed):
                ids = ours.encode(text, split_special_tokens=plain)
                assert ids == theirs.encode(text).ids, (text, tokens)


def test_a_normalized_added_token_decodes_to_the_text_that_it_took():
    document = trained("llama2")
    token = added(pair_of("llama2")[0].vocab_size, "Zork", "normalized")
    ours, theirs = both(document | {"added_tokens": [*document["added_tokens"], token]})
    ids = ours.encode("a Zork", add_special_tokens=False)
    assert ids == theirs.encode("a Zork", add_special_tokens=False).ids and ids[-1] == token["id"]
    assert ours.decode(ids) == "a Zork"


def test_without_a_decoder_spaces_come_between_tokens():
    ours, theirs = both(trained("cased_bert") | {"decoder": None})
    assert ours.decode(range(90, 130)) == theirs.decode(list(range(90, 130)))


@pytest.mark.parametrize("pattern", [r"(a|a)+b", r"a++b", r"(?=a+)a", "(a|a)" * 40 + "b"])
def test_a_regular_expression_that_would_take_too_long_is_stopped(pattern):
    with pytest.raises(ValueError, match="passes its limit"):
        load(revealing(pre_tokenizer=split(pattern))).encode("a" * 5000)


def test_a_normalizer_may_not_multiply_the_text():
    step = {"type": "Replace", "pattern": {"String": "a"}, "content": "a" * 20}
    with pytest.raises(ValueError, match="over 32 times as long"):
        load(revealing(normalizer={"type": "Sequence", "normalizers": [step] * 16})).encode("a")
