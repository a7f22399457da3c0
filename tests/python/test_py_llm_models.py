"""Language models against transformers, and the memory that they take."""

import hashlib
import os
import subprocess
import sys

import numpy as np
import pytest
import tokenizers
import torch
from checkout import EVERYTHING, ROOT
from py_hub import hub_folder
from py_llm_support import edit_json, load_reference, logits_of, save_model

import samebits as sb

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PRETRAINED = ["distilbert/distilgpt2", "openai-community/gpt2", SMOL]
PROMPTS = ["The bank refused the loan because", "def fibonacci(n):\n", "Le café d'à côté est"]
LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
IDS = np.random.default_rng(0).integers(260, size=64).tolist()

TINY = {
    "gpt2": ("gpt2", {}),
    "gpt2 untied in float16": ("gpt2", {"tie_word_embeddings": False, "dtype": torch.float16}),
    "gpt2 in shards": ("gpt2", {"shard": "10KB", "n_inner": 50, "activation_function": "relu"}),
    "gpt2 scaled by layer": ("gpt2", {"scale_attn_by_inverse_layer_idx": True}),
    "gpt2 unscaled": ("gpt2", {"scale_attn_weights": False, "activation_function": "gelu"}),
    "llama in bfloat16 shards": ("llama", {"dtype": torch.bfloat16, "shard": "5KB"}),
    "llama with biases": ("llama", {"attention_bias": True, "mlp_bias": True, "head_dim": 10}),
    "llama tied": ("llama", {"tie_word_embeddings": True, "num_key_value_heads": 1}),
    "linear rope": ("llama", {"rope_parameters": {"rope_type": "linear", "factor": 3.0}}),
    "llama3 rope": ("llama", {"rope_parameters": LLAMA3 | {"rope_theta": 90.0}, "head_dim": 16}),
    "mistral": ("mistral", {"sliding_window": 9}),
    "mistral without a window": ("mistral", {"sliding_window": None, "rms_norm_eps": 0.1}),
    "qwen2": ("qwen2", {"dtype": torch.float16}),
}


@pytest.mark.parametrize("name", PRETRAINED)
def test_a_pretrained_model_follows_transformers(name):
    folder = hub_folder(name)
    model, reference = sb.llm.load(name), load_reference(folder)
    assert (model.folder, model.revision) == (str(folder), folder.name)
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    for prompt, result in zip(PROMPTS, model.generate(PROMPTS, 12, 0), strict=True):
        known = tokenizer.encode(prompt).ids
        ids = known + result.tokens
        expected = logits_of(reference, ids)
        assert np.abs(model.logits(ids) - expected).max() < 1e-3
        assert expected[len(known) - 1 : -1].argmax(1).tolist() == result.tokens
        assert result.text == tokenizer.decode(ids)
    assert model.score(ids)[len(known) - 1 :].tolist() == result.logprobs


@pytest.mark.skipif(not EVERYTHING, reason="slow: set SAMEBITS_TEST_ALL=1")
@pytest.mark.parametrize("name", PRETRAINED)
def test_a_long_text_follows_transformers(name):
    folder = hub_folder(name)
    model = sb.llm.load(folder)
    ids = model.encode((ROOT / "docs/architecture.md").read_text(encoding="utf-8"))[:1020]
    result = model.generate(ids, 4, stop_at_end_token=False)
    ids += result.tokens
    errors = np.abs(model.logits(ids) - logits_of(load_reference(folder), ids)).max(1)
    # GPT-2 has a few ill-conditioned rows, where transformers' own two attentions are 3e-3 apart.
    assert np.quantile(errors, 0.98) < 1e-3
    assert errors.max() < 1e-2
    assert model.score(ids)[-4:].tolist() == result.logprobs


@pytest.mark.parametrize("case", TINY)
def test_a_tiny_model_follows_transformers(tmp_path, case):
    kind, settings = TINY[case]
    model = sb.llm.load(save_model(tmp_path, kind, **settings))
    expected = logits_of(load_reference(tmp_path), IDS)
    assert np.abs(model.logits(IDS) - expected).max() < 1e-4
    scores = torch.tensor(expected).log_softmax(1)[range(63), IDS[1:]]
    assert np.abs(model.score(IDS) - scores.numpy()).max() < 1e-4
    files = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in tmp_path.iterdir()
    }
    assert list(model.files.items()) == sorted(files.items())
    assert ("shard" in settings) == ("model.safetensors.index.json" in files)


@pytest.mark.parametrize("scaling", [None, {"type": "linear", "factor": 2}, LLAMA3])
def test_the_old_spelling_of_the_rope(tmp_path, scaling):
    save_model(tmp_path, "llama", head_dim=16)
    edit_json(tmp_path / "config.json", "rope_parameters", rope_theta=90, rope_scaling=scaling)
    expected = logits_of(load_reference(tmp_path), IDS)
    assert np.abs(sb.llm.load(tmp_path).logits(IDS) - expected).max() < 1e-4


def test_random_bytes_become_the_text_that_tokenizers_gives(tmp_path):
    model = sb.llm.load(save_model(tmp_path, "llama"))
    tokenizer = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    for seed in range(20):
        settings = {"temperature": 5, "top_k": 0, "seed": seed, "stop_at_end_token": False}
        stream = model.stream("é", 100, **settings)
        pieces, result = [step.text for step in stream], stream.result()
        assert "".join(pieces) == result.continuation == tokenizer.decode(result.tokens)
        assert result.output_hash == hashlib.sha256(result.text.encode()).hexdigest()
        assert (result.finish_reason, len(result.tokens)) == ("context", 62)
        stop = result.continuation.replace("\0", "")[20]
        cut = model.generate("é", 100, stop=stop, **settings)
        assert (cut.continuation, cut.finish_reason) == (result.continuation.split(stop)[0], "stop")


def test_a_generation_resumes_from_its_own_tokens(tmp_path):
    model = sb.llm.load(save_model(tmp_path, "gpt2"))
    whole = model.generate(IDS[:3], 20, 2, seed=5, stop_at_end_token=False).tokens
    rest = model.generate(IDS[:3] + whole[:8], 12, 2, seed=5, stop_at_end_token=False).tokens
    assert rest == whole[8:]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_16_bit_weights_take_little_more_memory_than_their_file():
    folder = hub_folder(SMOL)
    program = f"from bench.resident import *; print(growth_of_generating({SMOL!r}, [5] * 40, 2))"
    environment = os.environ | {"SAMEBITS_DEVICE": "cpu"}
    peak = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=environment)
    assert 1 < int(peak) / (folder / "model.safetensors").stat().st_size < 1.25
