"""Tokenizers' files, and the texts that they encode."""

from limits_child import MIB
from limits_inputs import bpe, put, split_by
from limits_table import trial

import samebits as sb


def encoding(content, text="ab", size=0):
    path = put("tokenizer.json", content, size)
    return lambda: sb.llm.Tokenizer(path).encode(text)


def replacing(old, new):
    return {"type": "Replace", "pattern": {"String": old}, "content": new}


@trial("tokenizer.json", "file", 256 * MIB, slow=["at"])
def tokenizer_file(n):
    return encoding(bpe(), size=n)


@trial("a token's id", "an id")
def token_id(n):
    return encoding(bpe({"a": n}))


@trial("a token", "token 0")
def token(n):
    return encoding(bpe({"a" * n: 0}))


@trial("steps in a section, where ByteLevel and the like count as several", "steps")
def steps(n):
    return encoding(bpe(normalizer={"type": "Sequence", "normalizers": [{"type": "NFC"}] * n}))


@trial("a step's string", "content")
def step_string(n):
    return encoding(bpe(normalizer=replacing("a", "b" * n)))


@trial("items in a post-processor's template", "items")
def template(n):
    items = [{"Sequence": {"id": "A", "type_id": 0}}]
    marks = [{"SpecialToken": {"id": "a", "type_id": 0}}] * (n - 1)
    step = {
        "type": "TemplateProcessing",
        "single": items + marks,
        "pair": [*items, {"Sequence": {"id": "B", "type_id": 0}}],
        "special_tokens": {"a": {"ids": [0]}},
    }
    return encoding(bpe(post_processor=step))


@trial("a regular expression", "bytes")
def regex(n):
    return encoding(bpe(pre_tokenizer=split_by(f"[{'a' * (n - 2)}]")))


@trial("its literals and classes", "literals")
def regex_sets(n):
    return encoding(bpe(pre_tokenizer=split_by("a" * n)))


@trial("the kinds of character outside ASCII that it tells apart", "kinds")
def regex_kinds(n):
    literals = "".join(chr(0x4E00 + i) for i in range(n - 1))  # all others are one more kind
    return encoding(bpe(pre_tokenizer=split_by(literals)))


@trial("the nesting of its groups", "deep")
def regex_depth(n):
    return encoding(bpe(pre_tokenizer=split_by("(" * n + "a" + ")" * n)))


@trial("its work on a text", "steps")
def regex_work(n):
    """At each character the search passes n - 1 of them, and takes one more step to fail."""
    return encoding(bpe(pre_tokenizer=split_by(f"a{{{n - 1}}}b")), "a" * 100_000)


@trial("a normalized text", "normalizer")
def normalized(n):
    return encoding(bpe(normalizer=replacing("a", "c" * n)), "a" * 5000)


@trial("a word for BPE; with no pre-tokenizer, the whole text", "word", 4096 * MIB, slow=["at"])
def word(n):
    return encoding(bpe(), "a".ljust(n))
