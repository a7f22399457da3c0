"""Tokenizers of each style, as ours and as the `tokenizers` package's, and texts to try on them."""

import functools
import json
import os
import random
import tempfile
from pathlib import Path

import tokenizers
from checkout import ROOT
from py_hub import hub_folder
from tokenizers import Regex, decoders, models, normalizers, pre_tokenizers, processors, trainers

from samebits.llm import Tokenizer

os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
PRETRAINED = {
    "gpt2": "openai-community/gpt2",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "minilm": "Xenova/all-MiniLM-L6-v2",
}
TRAINED = ["llama3", "qwen2", "llama2", "mistral", "roberta", "cased_bert"]
LLAMA3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
SPECIAL = ["<unk>", "<s>", "</s>"]
FRAGMENTS = [
    *" \t\n\r\0\x04\x0b\x1c\x7f\x85\xa0\xad\u2003\u2028\u3000\u200b\ufeff\ufffd\u2581",
    *"aestAKS019'.,!?-_#$<>",
    *"\xe9\xdf\u0130\u017f\u212a\u03a3\u0416\u0301\u0323\u0345\u1100\u1161\u11a7\u11a8\uac00",
    *"\xb2\u0663\u2167\ufb01\uff21\u4f60\u597d\u3042\u0e33\U0001f600\U00031350\U0010ffff",
    *["  ", "    ", "\r\n", "\n\n", " the", "The", "ing", "'ll", "'RE", "n't", "do not", "12345"],
    *["\U0001f469\u200d\U0001f4bb", "##", "<0x41>", "<|endoftext|>", "<|im_start|>", "[CLS]"],
    *["[MASK]", "[mask]", *SPECIAL],
]
TEXTS = [
    "",
    " ",
    "Hello, world! It's 2024; they'd've paid $1,234,567.89, or DON'T YOU'LL.",
    "  Café déjà vu, Ångström, İstanbul, ΟΔΥΣΣΕΥΣ, cafe\u0301  ",
    "日本語と中文、한국어, ภาษาไทย, العربية ٣٤٥, हिन्दी \U00031350's",
    "def f(x):\n\treturn  x   +    1\r\n\r\n\n     ",
    "<s>one</s> <s> two<|endoftext|> [SEP]<|im_end|>\n<|endoftext",
    "a\0b " + "x" * 101 + " " + "un" * 50,
]


def mixed_texts(count, fragments=FRAGMENTS, seed=0):
    draw = random.Random(seed)
    return ["".join(draw.choices(fragments, k=draw.randint(1, 12))) for _ in range(count)]


def load(document):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tokenizer.json").write_text(json.dumps(document))
        return Tokenizer(folder)


def both(document):
    return load(document), tokenizers.Tokenizer.from_str(json.dumps(document))


def train(model, trainer, **parts):
    tokenizer = tokenizers.Tokenizer(model)
    for name, part in parts.items():
        setattr(tokenizer, name, part)
    corpus = [(ROOT / "LICENSE").read_text(), *TEXTS, *mixed_texts(100, FRAGMENTS[::2])]
    tokenizer.train_from_iterator(corpus, trainer(vocab_size=700, special_tokens=SPECIAL))
    return json.loads(tokenizer.to_str())


def byte_level(pattern=None, ignore_merges=False, **parts):
    split = [pre_tokenizers.Split(Regex(pattern), "isolated")] if pattern else []
    spell = pre_tokenizers.ByteLevel(add_prefix_space=not pattern, use_regex=not pattern)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    return train(
        models.BPE(ignore_merges=ignore_merges),
        functools.partial(trainers.BpeTrainer, initial_alphabet=alphabet, show_progress=False),
        pre_tokenizer=pre_tokenizers.Sequence([*split, spell]),
        decoder=decoders.ByteLevel(),
        **parts,
    )


def begin_with_bos():
    return processors.TemplateProcessing("<s> $A", "<s> $A <s>:1 $B:1", [("<s>", 1)])


def sentence_pieces(**parts):
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    document = train(
        models.BPE(unk_token="<unk>", fuse_unk=True, byte_fallback=True),
        functools.partial(trainers.BpeTrainer, limit_alphabet=70, show_progress=False),
        decoder=decoders.Sequence([*steps, decoders.Strip(" ", left=1)]),
        post_processor=begin_with_bos(),
        **parts,
    )
    vocab = document["model"]["vocab"]
    for byte in range(0xF4):  # so that the last plane is unknown
        vocab[f"<0x{byte:02X}>"] = len(vocab)
    return document


@functools.cache
def trained(style):
    """A small tokenizer.json, with the steps that the model's own has."""
    if style == "llama3":
        after = processors.Sequence([processors.ByteLevel(), begin_with_bos()])
        document = byte_level(LLAMA3, ignore_merges=True, post_processor=after)
        del document["model"]["merges"][::7]  # some tokens can now be reached only whole
        return document
    if style == "qwen2":
        return byte_level(LLAMA3.replace("{1,3}", ""), normalizer=normalizers.NFC())
    if style == "roberta":
        return byte_level(post_processor=processors.RobertaProcessing(("</s>", 2), ("<s>", 1)))
    if style == "llama2":
        steps = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
        return sentence_pieces(normalizer=normalizers.Sequence(steps))
    if style == "mistral":
        marks = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
        return sentence_pieces(pre_tokenizer=marks)
    return train(
        models.WordPiece(unk_token="<unk>"),
        functools.partial(trainers.WordPieceTrainer, show_progress=False),
        normalizer=normalizers.BertNormalizer(lowercase=False),
        pre_tokenizer=pre_tokenizers.BertPreTokenizer(),
        post_processor=processors.BertProcessing(("</s>", 2), ("<s>", 1)),
        decoder=decoders.WordPiece(),
    )


@functools.cache
def pair_of(style):
    if style in TRAINED:
        return both(trained(style))
    folder = hub_folder(PRETRAINED[style])
    theirs = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    theirs.no_truncation()
    theirs.no_padding()
    return Tokenizer(folder), theirs


def revealing(**sections):
    """A tokenizer whose ids show the normalized text's bytes, and where each word starts."""
    vocab = {c: i for i, c in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}
    vocab |= {"##" + c: 256 + i for c, i in vocab.items()}
    spell = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
    steps = [sections.pop("pre_tokenizer")] if "pre_tokenizer" in sections else []
    model = {"unk_token": "?", "continuing_subword_prefix": "##", "max_input_chars_per_word": 9999}
    return {
        "model": {"type": "WordPiece", "vocab": vocab, **model},
        "pre_tokenizer": {
            "type": "Sequence",
            "pretokenizers": [*steps, spell | {"use_regex": False}],
        },
        **sections,
    }


def split(pattern, behavior="Isolated", invert=False, kind="Regex"):
    return {"type": "Split", "pattern": {kind: pattern}, "behavior": behavior, "invert": invert}


def added(id, content, *flags):
    names = ["special", "normalized", "single_word", "lstrip", "rstrip"]
    return {"id": id, "content": content} | {name: name in flags for name in names}


def check_ids(ours, theirs, texts):
    for text in texts:
        assert ours.encode(text) == theirs.encode(text).ids, ascii(text)
