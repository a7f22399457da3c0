"""Fills a folder with the fuzzer's seeds, dictionaries and models: python seeds.py FOLDER"""

import io
import json
import re
import sys
from pathlib import Path

import numpy as np
import seeds_onnx
import seeds_tokenizer
from safetensors.numpy import save

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests"))
import tiny_models  # noqa: E402

TYPES = ["f4", "f2", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]
SIZES = {"vocab_size": 4, "max_position_embeddings": 16, "num_hidden_layers": 1, "hidden_size": 4}
SIZES |= {"num_attention_heads": 2, "bos_token_id": 0, "eos_token_id": [0, 3]}

# A reader's dictionary is the short strings in its sources, and these.
SOURCES = {
    "npy": ["formats/npy_*.c", "formats/io.c"],
    "csv": ["formats/csv_*.c", "formats/decimal.c", "formats/text.c"],
    "safetensors": ["formats/**/safetensors*.c"],
    "manifest": ["verify/manifests/*.c"],
    "receipt": ["verify/receipts/*.c"],
    "config": ["llm/loader/*.c"],
    "tokenizer": ["formats/tokenizer/*.c"],
    "onnx": ["formats/onnx/*.c", "graph/**/*.c"],
}
WORDS = ["4294967296", "9223372036854775807", "1e999", "\r\n", "\ufeff", "\0", "\U0010ffff"]


def npy():
    values = np.arange(6).reshape(2, 3)
    arrays = [values.astype(code) for code in [*TYPES, ">f4", ">i8", "g"]]
    arrays += [np.asfortranarray(values), np.float32(1), np.zeros((0, 3, 2))]
    for i, array in enumerate(arrays):
        stream = io.BytesIO()
        np.lib.format.write_array(stream, np.asanyarray(array), version=(1 + i % 3, 0))
        yield stream.getvalue()


def csv():
    table = 'sep=;\n# note\n;"a ""b""";c\r\nx;1,5;-2e3 # d\ny;"nan";4\n'
    yield from (table.encode(code) for code in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be"))
    yield from (b'a,b\n1.5,"2"\n3,\t4,\n', b"1 -inf\r.5e-3  +7.\r", b"1\tTrue\n0x1p3\t1e-320")


def safetensors():
    yield save({})
    yield save({"\xe9": np.zeros((0, 2)), "b": np.ones((), "f4")}, {"format": "pt"})
    for code in TYPES:
        yield save({"a": np.ones((2, 3), code), "b": np.ones(1, "u1")})


def manifest():
    ours = {"format": 1, "software": False, "digests": {"j": "b" * 64}}
    run = {"run_id": "1", "gpu": "\xe9", "os": "L", "hashes": {"k": "A" * 64}, "samebits": ours}
    yield run
    yield {"spec_version": "x", "scale_factor": 65536, "runs": [run]}
    yield {"note": [1.5, None], "runs": [run, run | {"gpu": "B"}, run]}


def config():
    yield {"model_type": "gpt2", **SIZES, "n_inner": 16, "activation_function": "gelu_new"}
    yield {"model_type": "gpt2", **SIZES, "layer_norm_epsilon": 1e-5, "scale_attn_weights": False}
    family = SIZES | {"intermediate_size": 6, "num_key_value_heads": 1, "head_dim": 2}
    family |= {"tie_word_embeddings": True, "rms_norm_eps": 1e-6, "rope_theta": 1e4}
    llama3 = {"rope_type": "llama3", "factor": 8, "low_freq_factor": 1, "high_freq_factor": 4}
    yield {"model_type": "llama", **family, "rope_scaling": llama3, "mlp_bias": False}
    yield {"model_type": "llama", **family, "rope_parameters": {"type": "linear", "factor": 2.0}}
    yield {"model_type": "mistral", **family, "sliding_window": 2, "hidden_act": "silu"}
    yield {"model_type": "qwen2", **family, "layer_types": ["full_attention"]}
    yield {"do_sample": True, "bos_token_id": 1, "eos_token_id": [2, 3], "temperature": 0.6}
    shards = {name: shard_of(name) for name in weight_shapes()["gpt2"]}
    yield {"metadata": {"total_size": 1}, "weight_map": shards}


def shard_of(name):
    return "a.safetensors" if "attn" in name else "b.safetensors"


def weight_shapes():
    """For each family, those of the models that config() describes."""
    gpt2 = {"wte.weight": (4, 4), "wpe.weight": (16, 4)}
    layers = {"attn.c_attn": (4, 12), "attn.c_proj": (4, 4), "mlp.c_fc": (4, 16)}
    layers |= {"mlp.c_proj": (16, 4), "ln_1": (4,), "ln_2": (4,)}
    for name, shape in ({f"h.0.{k}": v for k, v in layers.items()} | {"ln_f": (4,)}).items():
        gpt2 |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    layers = {f"self_attn.{n}_proj": (4 if n in "qo" else 2, 4) for n in "qkvo"}
    layers |= {"mlp.gate_proj": (6, 4), "mlp.up_proj": (6, 4), "mlp.down_proj": (4, 6)}
    layers |= {"input_layernorm": (4,), "post_attention_layernorm": (4,)}
    llama = {f"layers.0.{name}.weight": shape for name, shape in layers.items()}
    llama |= {"embed_tokens.weight": (4, 4), "norm.weight": (4,)}
    biases = {f"layers.0.self_attn.{n}_proj.bias": (4 if n == "q" else 2,) for n in "qkv"}
    return {"gpt2": gpt2, "llama": llama, "qwen2": llama | biases}


def write_models(folder):
    tiny_models.write_text_model(folder / "text")
    tiny_models.write_onnx_model(folder / "onnx")
    tokenizer = {"model": {"type": "BPE", "vocab": {"a": 1, "b": 2, "ab": 3}, "merges": []}}
    families = weight_shapes()
    families |= dict.fromkeys(("generation", "sharded"), families["gpt2"])
    for family, shapes in families.items():
        files = {}
        for name, shape in shapes.items():
            file = shard_of(name) if family == "sharded" else "model.safetensors"
            files.setdefault(file, {})[name] = tiny_models.noise(name, *shape)
        for file, weights in files.items():
            put(folder / family / file, save(weights))
        put(folder / family / "tokenizer.json", tokenizer)
        put(folder / family / "config.json", next(config()))


def dictionary(reader):
    words = set(WORDS + (seeds_tokenizer.WORDS if reader == "tokenizer" else []))
    for pattern in SOURCES[reader]:
        for source in (ROOT / "src").glob(pattern):
            words.update(re.findall(r'"([\w<>=.-]{2,32})"', source.read_text()))
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(words))
    return "".join(f'"{word}"\n' for word in escaped).encode()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def main(folder):
    write_models(folder / "models")
    seeds = {make.__name__: make() for make in (npy, csv, safetensors, manifest, config)}
    seeds["receipt"] = map(Path.read_bytes, sorted(ROOT.glob("tests/data/receipt-*.json")))
    seeds["tokenizer"] = seeds_tokenizer.tokenizers()
    seeds["onnx"] = [(folder / "models/onnx/model.onnx").read_bytes(), *seeds_onnx.models()]
    for reader, contents in seeds.items():
        put(folder / f"{reader}.dict", dictionary(reader))
        for number, content in enumerate(contents):
            put(folder / "seeds" / reader / str(number), content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
