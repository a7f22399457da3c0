"""Whole tokenizers, against the `tokenizers` package."""

import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checkout import BUILD, EVERYTHING, ROOT
from hypothesis import given
from hypothesis import strategies as st
from py_hub import hub_folder
from py_support import seeded
from py_tokenizers import (
    PRETRAINED,
    TEXTS,
    TRAINED,
    both,
    check_ids,
    mixed_texts,
    pair_of,
    trained,
)

import samebits as sb
from samebits.onnx import InferenceSession

EXAMPLE = BUILD / "examples" / "example_embed"
EFFORT = 50 if EVERYTHING else 1
every_style = pytest.mark.parametrize("style", [*PRETRAINED, *TRAINED])


@every_style
def test_ids_and_their_text_are_the_packages(style):
    ours, theirs = pair_of(style)
    assert ours.vocab_size == theirs.get_vocab_size()
    for text in [*TEXTS, (ROOT / "CONTRIBUTING.md").read_text(), *mixed_texts(150 * EFFORT)]:
        ids = theirs.encode(text).ids
        assert ours.encode(text) == ids, ascii(text)
        assert ours.decode(ids) == theirs.decode(ids, skip_special_tokens=False)
    for text in TEXTS:
        bare = theirs.encode(text, add_special_tokens=False).ids
        assert ours.encode(text, add_special_tokens=False) == bare


@seeded(60 * EFFORT)
@given(st.text())
def test_any_text_gets_the_packages_ids(text):
    for style in TRAINED:
        check_ids(*pair_of(style), [text])


@every_style
def test_any_ids_decode_as_in_the_package_whole_or_streamed(style):
    ours, theirs = pair_of(style)
    draw = random.Random(1)
    low = range(min(ours.vocab_size, 1000))
    broken = [i for i in low if not ours.token_bytes(i).isascii() or ours.is_special(i)]
    streams = {skip: ours.decode_stream(skip_special_tokens=skip) for skip in (False, True)}
    for round in range(200 * EFFORT):
        ids = draw.choices([low, broken, range(ours.vocab_size)][round % 3], k=draw.randint(0, 9))
        for skip, stream in streams.items():
            text = theirs.decode(ids, skip_special_tokens=skip)
            assert ours.decode(ids, skip_special_tokens=skip) == text, ids
            assert "".join(map(stream.push, ids)) + stream.finish() == text, ids


def test_a_stream_holds_back_only_an_unfinished_character():
    ours, _ = pair_of("gpt2")
    ids = ours.encode("a\U0001f600b")
    assert [ours.token_bytes(i) for i in ids] == [b"a", b"\xf0\x9f\x98", b"\x80", b"b"]
    stream = ours.decode_stream()
    assert [stream.push(i) for i in ids[:2]] == ["a", ""]
    with pytest.raises(ValueError, match="no token has the id 50257"):
        stream.push(ids[0], 50257)
    assert [stream.push(i) for i in [*ids[2:], ids[2], ids[1]]] == ["\U0001f600", "b", "\ufffd", ""]
    assert stream.finish() == "\ufffd"


def test_tokens_are_looked_up_both_ways():
    ours, theirs = pair_of("minilm")
    for i in range(0, ours.vocab_size, 101):
        assert ours.id_to_token(i) == theirs.id_to_token(i)
        assert ours.token_to_id(theirs.id_to_token(i)) == i
    assert ours.id_to_token(-1) is ours.id_to_token(2**40) is ours.token_to_id("No such") is None
    assert [ours.token_bytes(ours.token_to_id(t)) for t in ("the", "##ing")] == [b" the", b"ing"]
    assert [ours.is_special(i) for i in (101, 2000, -1)] == [True, False, False]


def check_batch(batch, encodings):
    fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
    assert list(batch) == list(fields)
    for name, field in fields.items():
        assert batch[name].dtype == np.int64
        assert batch[name].tolist() == [getattr(encoding, field) for encoding in encodings], name


@pytest.mark.parametrize("style", TRAINED)
@pytest.mark.parametrize("special", [True, False])
def test_batches_and_pairs_are_padded_on_the_right(style, special):
    ours, theirs = both(trained(style))
    theirs.enable_padding()
    pairs = list(zip(TEXTS, reversed(TEXTS), strict=True))
    options = {"add_special_tokens": special}
    check_batch(ours.encode_batch(TEXTS, **options), theirs.encode_batch(TEXTS, **options))
    check_batch(
        ours.encode_batch(TEXTS, reversed(TEXTS), **options), theirs.encode_batch(pairs, **options)
    )
    assert ours.encode(*pairs[2], **options) == theirs.encode(*pairs[2], **options).ids


@pytest.mark.parametrize("strategy", ["LongestFirst", "OnlyFirst", "OnlySecond"])
@pytest.mark.parametrize("direction", ["Left", "Right"])
def test_truncation_is_the_files(strategy, direction):
    cut = {"max_length": 10, "strategy": strategy, "direction": direction, "stride": 0}
    ours, theirs = both(trained("cased_bert") | {"truncation": cut})
    texts = [" ".join("abcdefghij"[:n]) for n in range(11)]
    for inputs in [(a, b) for a in texts for b in [None, *texts]]:
        try:
            ids = theirs.encode(*inputs).ids
        except Exception:
            with pytest.raises(ValueError, match=r"truncation leaves \d+ tokens"):
                ours.encode(*inputs, truncation=True)
        else:
            assert ours.encode(*inputs, truncation=True) == ids, inputs


def test_nothing_is_cut_or_padded_unless_that_is_asked():
    ours, _ = pair_of("minilm")  # its file has 128 for both
    long = "word " * 300
    assert len(ours.encode(long)) == 302
    assert len(ours.encode(long, truncation=True)) == 128
    assert ours.encode(long, truncation=True, max_length=3) == ours.encode("word")
    assert ours.encode_batch(["word"])["input_ids"].shape == (1, 3)
    assert ours.encode_batch(["word"], pad_to_max_length=True)["input_ids"].shape == (1, 128)
    batch = ours.encode_batch(["word"], pad_to_max_length=True, max_length=5)
    assert batch["attention_mask"].tolist() == [[1, 1, 1, 0, 0]]
    assert ours.encode_batch([])["input_ids"].shape == (0, 0)
    with pytest.raises(ValueError, match=r"texts\[1\]: the text has 302 tokens, but max_length"):
        ours.encode_batch(["word", long], max_length=301)
    with pytest.raises(ValueError, match="302 tokens, but the file pads to 128"):
        ours.encode_batch([long], pad_to_max_length=True)
    with pytest.raises(ValueError, match="truncation leaves 2 tokens"):
        ours.encode(long, truncation=True, max_length=1)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda t: t.encode(b"a"), TypeError, "text is bytes"),
        (lambda t: t.encode("a\ud800"), ValueError, "position 1"),
        (lambda t: t.encode("a", max_length=0), ValueError, "max_length is 0"),
        (lambda t: t.encode("a", truncation=True), ValueError, "needs max_length"),
        (lambda t: t.encode_batch(["a"], pad_to_max_length=True), ValueError, "needs max_length"),
        (lambda t: t.encode_batch("ab"), TypeError, "list of str"),
        (lambda t: t.encode_batch(["a", None]), TypeError, r"texts\[1\] is NoneType"),
        (lambda t: t.encode_batch(["a"], []), ValueError, "pairs has 0"),
        (lambda t: t.decode([1.0]), TypeError, "float"),
        (lambda t: t.decode([-100]), ValueError, "the id -100"),
        (lambda t: t.decode([2**32]), ValueError, "the id 4294967296"),
        (lambda t: t.decode([2**64]), ValueError, "64 bits"),
        (lambda t: t.token_bytes(9999), ValueError, "the id 9999"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call(pair_of("qwen2")[0])


def test_threads_share_a_tokenizer():
    ours, theirs = pair_of("llama3")
    texts = [text * 20 for text in TEXTS] * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ours.encode, texts)) == [theirs.encode(text).ids for text in texts]


@pytest.mark.parametrize("style", ["gpt2", "minilm", "qwen2", "llama2"])
@pytest.mark.parametrize("unit", ["a", " ", "\u0301\u0323"], ids=["word", "spaces", "marks"])
def test_a_long_run_is_no_trouble(style, unit):
    """A method that is quadratic would take hours, or pass the regular expressions' limit."""
    ours, theirs = pair_of(style)
    size = (1 << 20 if EVERYTHING else 1 << 17) // len(unit.encode())
    check_ids(ours, theirs, [unit * (size if EVERYTHING else 500) + "b"])
    assert ours.encode(unit * size + "b")


@pytest.mark.skipif(not EXAMPLE.exists(), reason=f"{EXAMPLE} is not built")
def test_the_c_example_embeds_a_batch_as_python_does_each_sentence():
    folder = hub_folder(PRETRAINED["minilm"])
    sentences = ["A café serves coffee.", "Espresso is sold at the coffee shop downstairs.", "税"]
    lines = subprocess.check_output([EXAMPLE, folder, *sentences], text=True).splitlines()
    session = InferenceSession(folder / "onnx" / "model.onnx")
    embeddings = []
    for sentence in sentences:
        feeds = pair_of("minilm")[0].encode_batch([sentence])
        mask = feeds["attention_mask"][0].astype(np.float32)
        mean = sb.divide(sb.matmul(mask, session.run(None, feeds)[0][0]), sb.sum(mask))
        embeddings.append(sb.divide(mean, sb.vector_norm(mean)))
    assert [line.split()[0] for line in lines] == list(map(sb.digest, embeddings))
    cosines = [float(line.split()[1]) for line in lines]
    assert cosines == pytest.approx(np.array(embeddings) @ embeddings[0], abs=1e-4)
    assert cosines[0] == 1 and cosines[1] > cosines[2]
