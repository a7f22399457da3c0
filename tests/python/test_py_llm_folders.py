"""Finding a model's folder, and refusing one that is damaged or that we can't follow."""

import os
import re
import shutil

import numpy as np
import pytest
from py_llm_support import edit_json, save_model
from safetensors.numpy import load_file, save_file

import samebits as sb

COMMIT = "0123456789abcdef" * 2 + "01234567"
INDEX = "model.safetensors.index.json"
IDS = [1, 200, 30]
ERRORS = (ValueError, OSError, RuntimeError)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    kinds = {"gpt2": ("gpt2", "1GB"), "llama": ("llama", "1GB"), "shards": ("llama", "30KB")}
    return {
        name: save_model(tmp_path_factory.mktemp(name), kind, shard=shard)
        for name, (kind, shard) in kinds.items()
    }


@pytest.fixture
def copy(saved, tmp_path):
    return lambda name: shutil.copytree(saved[name], tmp_path / "modèle 1")


def refused(folder, words):
    with pytest.raises(ERRORS, match=re.escape(words)):
        sb.llm.load(folder)


def edit_weights(folder, change):
    path = folder / "model.safetensors"
    save_file(change(load_file(path)), path)


def same_logits(a, b):
    return sb.llm.load(a).logits(IDS).tobytes() == sb.llm.load(b).logits(IDS).tobytes()


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("gpt2", {"model_type": "bert"}, '"model_type" is "bert"'),
        ("gpt2", {"activation_function": "mish"}, '"activation_function" is "mish"'),
        ("gpt2", {"add_cross_attention": True}, "add_cross_attention"),
        ("gpt2", {"auto_map": {"AutoModel": "my.Model"}}, "auto_map"),
        ("gpt2", {"n_head": 5}, "multiple of"),
        ("gpt2", {"n_head": 0}, '"n_head" is 0'),
        ("gpt2", {"n_layer": 1}, "has no place in the model"),
        ("gpt2", {"n_layer": 3}, 'lack "h.2.ln_1.weight"'),
        ("gpt2", {"n_positions": 2**24}, "calls for (16777216, 24)"),
        ("gpt2", {"n_embd": "24"}, '"n_embd" is "24"'),
        ("gpt2", {"tie_word_embeddings": False}, 'lack "lm_head.weight"'),
        ("gpt2", {"eos_token_id": "end"}, "eos_token_id"),
        ("llama", {"quantization_config": {"bits": 4}}, "quantization_config"),
        ("llama", {"rope_scaling": {"type": "yarn", "factor": 2}}, '"type" is "yarn"'),
        ("llama", {"rope_parameters": {"rope_type": "dynamic"}}, '"rope_type" is "dynamic"'),
        ("llama", {"rope_parameters": {"rope_type": "linear"}}, '"factor" is missing'),
        ("llama", {"rope_parameters": {"full_attention": {}}}, "each kind of layer"),
        ("llama", {"rope_parameters": {"rope_theta": -1}}, '"rope_theta" is -1'),
        ("llama", {"partial_rotary_factor": 0.5}, "partial_rotary_factor"),
        ("llama", {"rope_interleaved": True}, "rope_interleaved"),
        ("llama", {"sliding_window": 8}, "sliding_window"),
        ("llama", {"model_type": "qwen2", "use_sliding_window": True}, "use_sliding_window"),
        ("llama", {"num_key_value_heads": 3}, "multiple of"),
        ("llama", {"head_dim": 7}, "even"),
        ("llama", {"tie_word_embeddings": True}, "differs from the embedding"),
    ],
)
def test_a_config_is_refused_by_its_cause(copy, name, changes, words):
    folder = copy(name)
    edit_json(folder / "config.json", **changes)
    refused(folder, words)


@pytest.mark.parametrize("damage", ["missing", "empty", "cut", "longer", "pipe", "dangling", "lfs"])
@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", INDEX, "model-00002*"])
def test_a_damaged_file_is_named(copy, file, damage):
    folder = copy("shards")
    (path,) = folder.glob(file)
    data = path.read_bytes()
    path.unlink()
    pointer = b"version https://git-lfs.github.com/spec/v1\n"
    contents = {"empty": b"", "cut": data[:-9], "longer": data + b"}", "lfs": pointer}
    if damage in contents:
        path.write_bytes(contents[damage])
    elif damage == "pipe":
        os.mkfifo(path)
    elif damage == "dangling":
        path.symlink_to(folder / "nowhere")
    refused(folder, "model.safetensors" if (file, damage) == (INDEX, "missing") else path.name)


@pytest.mark.parametrize("shard", ["../model.safetensors", "{root}/model.safetensors", "..", "", 3])
def test_a_shard_must_be_in_the_folder(copy, saved, tmp_path, shard):
    folder = copy("shards")
    shutil.copy(saved["llama"] / "model.safetensors", tmp_path)
    name = shard.format(root=tmp_path) if isinstance(shard, str) else shard
    edit_json(folder / INDEX, weight_map={"lm_head.weight": name})
    refused(folder, "not a regular file" if shard == ".." else "but must be")


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("model.norm.weight", np.ones(24, np.int8), "is int8"),
        ("norm.weight", np.ones(24, np.float32), "given twice"),
        ("model.layers.0.self_attn.q_proj.bias", np.ones(24, np.float32), "has no place"),
        ("model.layers.0.self_attn.k_proj.weight", np.ones((12, 24), np.float16), "one type"),
    ],
)
def test_a_tensor_is_refused_by_its_cause(copy, name, value, words):
    folder = copy("llama")
    edit_weights(folder, lambda weights: weights | {name: value})
    refused(folder, words)


def test_matrices_may_differ_in_type(copy):
    folder, name = copy("llama"), "model.layers.1.mlp.up_proj.weight"
    edit_weights(folder, lambda all: all | {name: all[name].astype(np.float16)})
    mixed = sb.llm.load(folder).logits(IDS)
    edit_weights(folder, lambda all: all | {name: all[name].astype(np.float32)})
    assert mixed.tobytes() == sb.llm.load(folder).logits(IDS).tobytes()


def test_other_kinds_of_weights_are_named(copy):
    folder = copy("gpt2")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    refused(folder, "only from model.safetensors")
    (folder / "adapter_config.json").write_text("{}")
    refused(folder, "adapters")


def test_weights_that_are_not_numbers_give_no_text(copy):
    folder = copy("llama")
    edit_weights(folder, lambda all: all | {"model.norm.weight": np.full(24, np.nan, np.float32)})
    with pytest.raises(ValueError, match="not finite"):
        sb.llm.load(folder).generate("a")


@pytest.mark.parametrize("names", [["wte"], ["lm_head"], ["wte", "lm_head"]])
def test_old_layouts_give_the_same_bits(copy, saved, names):
    def change(weights):
        weights = {name.removeprefix("transformer."): value for name, value in weights.items()}
        embedding = weights.pop("wte.weight")
        mask = {
            "h.0.attn.bias": np.ones((1, 1, 64, 64), bool),
            "h.0.attn.masked_bias": np.array(-1.0),
        }
        return weights | mask | {f"{name}.weight": embedding for name in names}

    folder = copy("gpt2")
    edit_weights(folder, change)
    config = folder / "config.json"
    config.write_text(config.read_text(), encoding="utf-8-sig", newline="\r\n")
    (folder / "generation_config.json").unlink()
    assert same_logits(folder, saved["gpt2"])


def test_the_generation_config_gives_the_end_tokens(copy):
    folder = copy("llama")
    edit_json(folder / "generation_config.json", eos_token_id=[7, 9, 260], bos_token_id=5)
    model = sb.llm.load(folder)
    assert (model.end_tokens, model.generate("", 1).prompt_tokens) == ([7, 9], [5])


@pytest.mark.parametrize(
    ("variable", "value", "cache"),
    [
        ("HF_HUB_CACHE", "~/a", "a"),
        ("HF_HOME", "{home}/a/", "a/hub"),
        ("XDG_CACHE_HOME", "{home}", "huggingface/hub"),
        ("HF_HOME", "", ".cache/huggingface/hub"),
    ],
)
def test_a_name_is_found_in_the_cache(saved, tmp_path, monkeypatch, variable, value, cache):
    for name in ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv(variable, value.format(home=tmp_path))
    entry = tmp_path / cache / "models--me--tiny"
    (entry / "refs/refs/pr").mkdir(parents=True)
    for ref, commit, name in [("main", COMMIT, "gpt2"), ("refs/pr/1", COMMIT[::-1], "llama")]:
        (entry / "refs" / ref).write_text(commit)
        shutil.copytree(saved[name], entry / "snapshots" / commit, copy_function=os.symlink)
    assert sb.llm.load("me/tiny").revision == COMMIT
    assert sb.llm.load(f"me/tiny@{COMMIT[::-1]}").architecture == "llama"
    assert sb.llm.load("me/tiny@refs/pr/1").revision == COMMIT[::-1]
    refused("me/other", "hf download me/other --include")
    refused("me/tiny@v2", "hf download me/tiny --revision v2")
    refused("me/tiny@../refs/main", "can't open the model's folder")
    refused("me--tiny", "can't open the model's folder")
    (entry / "snapshots" / COMMIT / "model.safetensors").unlink()
    refused("me/tiny", f"hf download me/tiny --revision {COMMIT}")
