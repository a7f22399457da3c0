"""Real models: close to ONNX Runtime, and the same bits however they are run."""

import functools
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checkout import EVERYTHING
from py_hub import hub_folder
from py_onnx_exports import EXPORTERS, MODELS, exported, feeds
from py_onnx_graphs import bits, both_ways, in_onnx_runtime, relative_error
from py_support import on_the_cpu, output_of

import samebits as sb

SENTENCES = [
    [101, 1996, 2168, 9017, 7249, 1012, 102],
    [101, 1037, 2936, 6251, 2008, 19586, 1996, 2500, 1999, 1996, 14108, 2007, 2498, 1012, 102],
    [101, 102],
]


def minilm(name="model.onnx"):
    return hub_folder("Xenova/all-MiniLM-L6-v2") / "onnx" / name


@functools.cache
def minilm_session():
    return sb.onnx.InferenceSession(minilm())


def padded(sentences, length=0):
    ids = np.zeros((len(sentences), max(length, *map(len, sentences))), np.int64)
    for row, sentence in zip(ids, sentences, strict=True):
        row[: len(sentence)] = sentence
    return {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": ids * 0}


@pytest.mark.parametrize("exporter", EXPORTERS)
@pytest.mark.parametrize("name", MODELS)
def test_an_export_matches_onnx_runtime_at_other_sizes_too(name, exporter):
    path = exported(name, exporter)
    for size in (2, 3):
        given = feeds(name, size)
        [ours], [theirs] = both_ways(path, given), in_onnx_runtime(path, given)
        assert relative_error(ours, theirs) <= 1e-4


def test_minilm_matches_onnx_runtime():
    given = padded(SENTENCES, 40)
    [ours], [theirs] = both_ways(minilm(), given), in_onnx_runtime(minilm(), given)
    assert relative_error(ours, theirs) <= 1e-4


def test_quantised_minilm_is_as_close_as_its_rounding_allows():
    """One activation that rounds the other way moves all that follows, in either runtime."""
    given, path = padded(SENTENCES[:2]), minilm("model_quantized.onnx")
    [ours], [theirs] = both_ways(path, given), in_onnx_runtime(path, given)
    [exact] = minilm_session().run(None, given)
    assert np.linalg.norm(ours - exact) <= 1.15 * np.linalg.norm(theirs - exact)
    assert np.linalg.norm(ours - theirs) <= np.linalg.norm(theirs - exact)


@pytest.mark.parametrize("length", [0, 33, 270])
def test_a_sentence_has_the_same_bits_alone_and_right_padded(length):
    sentences = SENTENCES[:1] if length > 100 else SENTENCES
    [batch] = minilm_session().run(None, padded(sentences, length))
    for row, sentence in zip(batch, sentences, strict=True):
        [alone] = minilm_session().run(None, padded([sentence]))
        assert sb.digest(row[: len(sentence)]) == sb.digest(alone)


def test_one_session_serves_concurrent_callers():
    batches = [padded([sentence]) for sentence in SENTENCES] * 4

    def embed(given):
        return bits(minilm_session().run(None, given))

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(embed, batches)) == list(map(embed, batches[:3])) * 4


DIGESTS = """
import json
for path, saved in json.loads({!r}):
    print(sb.digest(sb.onnx.InferenceSession(path).run(None, dict(np.load(saved)))[0]))
"""


@on_the_cpu
def test_every_instruction_set_and_thread_count_gives_one_digest(tmp_path):
    runs = [(exported(name, way), feeds(name, 1)) for name in MODELS for way in EXPORTERS]
    runs = runs if EVERYTHING else runs[1:]  # ResNet-18 once: the portable path is slow
    runs.append((minilm(), padded(SENTENCES if EVERYTHING else SENTENCES[:1])))
    for i, (_, given) in enumerate(runs):
        np.savez(tmp_path / f"{i}.npz", **given)
    tasks = [(str(path), str(tmp_path / f"{i}.npz")) for i, (path, _) in enumerate(runs)]
    isas = sb.info()["isas"]
    settings = [(isa, "3") for isa in isas] + [(isas[-1], "1"), (isas[-1], "16")]
    found = {
        output_of(DIGESTS.format(json.dumps(tasks)), SAMEBITS_ISA=isa, SAMEBITS_THREADS=threads)
        for isa, threads in settings
    }
    assert [len(lines.split()) for lines in found] == [len(runs)]
