"""tokenizer.json as people save it, and files that are damaged or ask for what we lack."""

import copy
import json
import random

import pytest
from checkout import EVERYTHING
from py_tokenizers import TEXTS, TRAINED, added, load, pair_of, split, trained

from samebits.llm import Tokenizer


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_any_usual_encoding_and_path(tmp_path, encoding):
    text = json.dumps(trained("qwen2"), indent=1, ensure_ascii=False)
    (tmp_path / "blob").write_text(text, encoding=encoding, newline="\r\n")
    folder = tmp_path / "my modèle"
    folder.mkdir()
    (folder / "tokenizer.json").symlink_to("../blob")
    for path in (folder, f"{folder}/", folder / "tokenizer.json"):
        assert Tokenizer(path).encode(TEXTS[3]) == pair_of("qwen2")[0].encode(TEXTS[3])


def test_merges_as_strings_and_a_model_with_no_type():
    document = copy.deepcopy(trained("qwen2"))
    model = document["model"]
    model["merges"] = ["#version: 0.2", *map(" ".join, model["merges"])]
    del model["type"]
    assert load(document).encode(TEXTS[2]) == pair_of("qwen2")[0].encode(TEXTS[2])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"tokenizer\.json"):
        Tokenizer(tmp_path)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not valid JSON: line 1"),
        (b'{"model":\n{"vocab": {"a": 0,', "not valid JSON: line 2"),
        (b'{"model": {"vocab": {}, "vocab": {}}}', "duplicate"),
        (b'{"model": {"vocab": {\n\n}}, "version": ?}', "not valid JSON: line 3"),
        (b"[" * 100000, "not valid JSON"),
        (b'{"a": 0, "b": 1}', "not a tokenizer"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (bytes(range(256)), "not UTF-8 or UTF-16 text"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_tokenizer(tmp_path, content, words):
    (tmp_path / "t.json").write_bytes(content)
    with pytest.raises(ValueError, match=rf"t\.json: .*{words}"):
        Tokenizer(tmp_path / "t.json")


@pytest.mark.parametrize(
    ("vocab", "merges"),
    [
        *((vocab, b"[]") for vocab in [b"[]", b"null", b'{"a":0,}', b'{"a" 0}', b'{"a":0 "b":1}']),
        *((b'{"%s":0}' % key, b"[]") for key in [b"\xff", b"\n", b"\\ud800", b'a":1,"a', b'a""b']),
        *((b'{"a":%s}' % id, b"[]") for id in [b"00", b"0.0", b'"0"', b"0:0", b"", b"0 0"]),
        *((b'{"a":0,"aa":1}', merges) for merges in [b"{}", b'["a a",]', b'["a a"}', b"[] 0"]),
        *((b'{"a":0,"aa":1}', b"[%s]" % pair) for pair in [b'["a"]', b'["a","a",""]', b'["a",0]']),
    ],
)
def test_a_damaged_vocabulary_or_list_of_merges(tmp_path, vocab, merges):
    (tmp_path / "t.json").write_bytes(b'{"model":{"merges":%s,"vocab":%s}}' % (merges, vocab))
    with pytest.raises(ValueError, match=r'model: ("vocab"|"merges"|merge 1) '):
        Tokenizer(tmp_path / "t.json")


FIRST = {"type": "Metaspace", "replacement": "_", "prepend_scheme": "first"}
STRIP = {"type": "Strip", "content": " ", "start": 1, "stop": 1}
REFUSALS = [
    ({"version": "2.0"}, '"version" is "2.0", which is not supported'),
    ({"model": {"type": "Unigram"}}, 'model: "type" is "Unigram", which is not supported'),
    ({"model": {"dropout": 0.1}}, '"dropout" is 0.1'),
    ({"model": {"end_of_word_suffix": "</w>"}}, '"end_of_word_suffix" is "</w>"'),
    ({"model": {"vocab": {"a": -1}}}, '"vocab" has "a": -1'),
    ({"model": {"vocab": {"a": 2**31}}}, "an id from 0 to"),
    ({"model": {"vocab": {"a": 0, "b": 0}}}, '"a" and "b" both have the id 0'),
    ({"model": {"vocab": {"a" * 5000: 0}}}, "over the limit of 4096 bytes"),
    ({"model": {"merges": ["a b c"]}}, "merge 1 is .* two tokens"),
    ({"model": {"merges": [["q", "q"]]}}, "lacks a part or the result"),
    ({"normalizer": {"type": "Precompiled"}}, 'normalizer: "type" is "Precompiled"'),
    ({"normalizer": {"type": "Sequence", "normalizers": [{"type": "NFC"}] * 17}}, "limit of 16"),
    ({"pre_tokenizer": {"type": "UnicodeScripts"}}, 'pre_tokenizer: "type" is "UnicodeScripts"'),
    ({"pre_tokenizer": {"type": "Digits"}}, 'Digits: "individual_digits" is missing'),
    ({"pre_tokenizer": FIRST}, "not supported after this normalizer"),
    ({"post_processor": {"type": "Other"}}, 'post_processor: "type" is "Other"'),
    ({"decoder": {"type": "CTC"}}, 'decoder: "type" is "CTC"'),
    ({"decoder": STRIP}, "Strip: it is not supported at this place"),
    ({"decoder": {"type": "Sequence", "decoders": [{"type": "Fuse"}, STRIP]}}, '"stop" is 1'),
    ({"added_tokens": [added(5000, "<new>")]}, '"<new>" has the id 5000, but its place gives it'),
]


@pytest.mark.parametrize(("change", "words"), REFUSALS)
def test_what_we_cannot_follow_is_named(change, words):
    document = trained("qwen2")
    with pytest.raises(ValueError, match=words):
        load(document | change | {"model": document["model"] | change.get("model", {})})


@pytest.mark.parametrize(
    "pattern",
    [
        *[r"\p{Han}", r"\w+", r"\ba", r"(a)\1", r"\h", r"\xe9", "[[:alpha:]]", "[a&&b]", "[b-a]"],
        *["a{1,3}+", "a{2}?", "a{,2}", "(?i)a", "(?i:é)", "(?i:ss)", r"(?i:\p{Lu})", "(?<n>a)"],
        *["", "a*", "a|", "(a", "a)", "[a", "[]a]", "*a", "a\\", "(?<=a+)b", "(" * 99, "a" * 300],
    ],
)
def test_a_regular_expression_that_might_match_otherwise_is_refused(pattern):
    with pytest.raises(ValueError, match=r"regular expression .*not supported"):
        load(trained("qwen2") | {"pre_tokenizer": split(pattern)})


def places(value):
    """Each container and key within a document, but only a few of a long one's."""
    if isinstance(value, dict | list):
        for key in list(value if isinstance(value, dict) else range(len(value)))[:12]:
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("style", TRAINED)
def test_a_wrong_value_anywhere_is_refused_or_does_no_harm(style):
    document = copy.deepcopy(trained(style))
    odd = [None, True, -1, 7, 2**40, 0.5, "", "\0", "x" * 70, [], [[]], {}]
    cases = [(*place, value) for place in places(document) for value in odd]
    refused = 0
    for parent, key, value in cases if EVERYTHING else random.Random(3).sample(cases, 25):
        before, parent[key] = parent[key], value
        try:
            tokenizer = load(document)
            tokenizer.decode(tokenizer.encode(TEXTS[3], TEXTS[4]))
        except ValueError:
            refused += 1
        parent[key] = before
    assert refused > 0
