"""samebits.llm as a door: its arguments, results, streams and receipts."""

import hashlib
import json
import pickle
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checkout import PROGRAM
from py_hub import hub_folder
from tiny_models import END, write_text_model

from samebits import _core, llm


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return llm.load(write_text_model(tmp_path_factory.mktemp("model")))


def program(*words):
    return subprocess.run([PROGRAM, *words], capture_output=True, check=True).stdout.decode()


def test_a_result_agrees_with_the_models_other_calls(model):
    result = model.generate("the café", 20, seed=3)
    assert result.text == "the café" + model.decode(result.tokens, skip_special_tokens=True)
    assert result.output_hash == hashlib.sha256(result.text.encode()).hexdigest()
    ids, first = model.encode("the café") + result.tokens, len(result.prompt_tokens) - 1
    assert model.score(ids)[first:].tolist() == result.logprobs
    rows = model.logits(np.array(ids))
    assert rows.shape == (len(ids), model.vocab_size) and rows.dtype == np.float32
    digests = [hashlib.sha256(row.tobytes()).hexdigest() for row in rows[first:-1]]
    assert result.receipt["output"]["logits_digests"] == digests
    assert np.float32(result.receipt["output"]["logprobs"]).tolist() == result.logprobs
    assert pickle.loads(pickle.dumps(result)).receipt == result.receipt


def test_a_prompt_is_text_or_ids_and_a_list_gives_a_list(model):
    texts = ["an", "", "the 東京"]
    alone = [model.generate(text, 6) for text in texts]
    assert model.generate(texts, 6) == model.generate(iter(texts), 6) == alone
    ids = model.encode("the 東京")
    assert model.generate(ids, 6) == model.generate(np.array(ids), 6) == alone[2]
    assert model.generate([ids, "an"], 6) == [alone[2], alone[0]] and model.generate([]) == []
    assert alone[1].prompt_tokens == [END]
    assert all(llm.verify(each.receipt, model) for each in model.generate(["", []], 6))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda text: model.generate(text, 6), texts)) == alone


def test_a_verdict_tells_of_prompt_tokens_that_the_text_does_not_show(model):
    spelled_out = model.generate(list(b"the"), 2)
    verdict = llm.verify(spelled_out.receipt, model)
    assert spelled_out.prompt == "the" and verdict and "given as tokens" in verdict.message


def test_a_stream_gives_the_result_a_token_at_a_time(model):
    stream = model.stream("a", 30, temperature=0, alternatives=3)
    steps, result = list(stream), stream.result()
    assert result == model.generate("a", 30, temperature=0) and list(stream) == []
    assert "".join(step.text for step in steps) == result.continuation
    assert [(s.token, s.logprob) for s in steps] == [
        next(iter(s.alternatives.items())) for s in steps
    ]
    assert [step.finish_reason for step in steps] == [None] * 29 + ["length"]


@pytest.mark.parametrize(
    ("prompt", "settings", "error", "cause"),
    [
        ("a\ud800", {}, ValueError, "surrogate"),
        (b"a", {}, TypeError, "bytes"),
        (None, {}, TypeError, "NoneType"),
        ([1, 261], {}, ValueError, "261"),
        ([1.5], {}, TypeError, "float"),
        (["a", "x" * 96], {}, ValueError, "prompt 1: .*context"),
        ("a", {"seed": -1}, ValueError, "seed"),
        ("a", {"max_new_tokens": 0}, ValueError, "max_new_tokens"),
        ("a", {"top_k": 2**70}, ValueError, "top_k"),
        ("a", {"temperature": float("nan")}, ValueError, "temperature"),
        ("a", {"stop": ["a\0"]}, ValueError, "NUL"),
        ("a", {"stop": ["a"] * 17}, ValueError, "16"),
    ],
)
def test_bad_input_is_named(model, prompt, settings, error, cause):
    with pytest.raises(error, match=cause):
        model.generate(prompt, **settings)


def test_receipts_pass_between_python_and_the_program(model, tmp_path):
    result, ours, theirs = model.generate("a", 9, seed=2**64 - 1), tmp_path / "a", tmp_path / "b"
    result.save_receipt(ours)
    program("generate", model.name, "a", "-n9", "--seed", str(2**64 - 1), "--receipt", theirs)
    assert ours.read_bytes() == theirs.read_bytes()
    for form in (result.receipt, json.dumps(result.receipt), ours.read_bytes(), ours, str(ours)):
        assert llm.verify(form) and llm.verify(form, model).ok
    assert llm.verify(model.generate([5, END, 200], 3).receipt, model.folder)
    forged = result.receipt
    forged["output"]["tokens"][4] ^= 1
    verdict = llm.verify(forged, model)
    assert not verdict and (verdict.difference, verdict.index) == ("token", 4)
    with pytest.raises(ValueError, match="not a receipt"):
        llm.verify({})


def test_ctrl_c_cancels_a_long_call(model, monkeypatch, request):
    """The call goes on until its context is cancelled, as a long one would."""
    real, failures, main = _core.llm_score, [], threading.get_ident()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def endless(*arguments):
        signal.pthread_kill(main, signal.SIGINT)
        try:
            for _ in range(100_000):
                real(*arguments)
        except RuntimeError as error:
            failures.append(str(error))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(_core, "llm_score", endless)
        model.score([1, 2, 3])
    for thread in threading.enumerate():
        if thread.name.startswith("samebits_"):
            thread.join()
    assert "cancel" in failures[0] and len(model.score([1, 2, 3])) == 2


def test_nothing_is_downloaded_unless_asked(tmp_path, monkeypatch):
    def fetch(repository, revision, **patterns):
        write_text_model(tmp_path / f"models--{repository.replace('/', '--')}/snapshots/{revision}")

    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.snapshot_download", fetch)
    with pytest.raises(OSError, match="hf download some/one"):
        llm.load("some/one@" + "a" * 40)
    assert llm.load("some/one@" + "a" * 40, download=True).revision == "a" * 40


def test_gpt2s_receipt_holds_with_other_threads(tmp_path):
    hub_folder("openai-community/gpt2")
    prompt, path = "The bank refused the loan because", tmp_path / "r.json"
    text = program("generate", "openai-community/gpt2", prompt, "--receipt", path)
    receipt = json.loads(path.read_text())
    assert text == prompt + receipt["output"]["text"] + "\n"
    assert (
        receipt["output"]["hash"]
        == "3088bf6130552aaea44114db90c3d6818a37fff74a15e67d10b76fb638fe47c1"
    )
    assert program("verify", path, "--threads", "1").startswith("OK: ")
