"""Small models whose files never change by a byte, so that stored receipts of them always hold."""

import hashlib
import json
import struct
from pathlib import Path

import numpy as np

END = 260
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}[{{ m.role }}] {{ m.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}[assistant] {% endif %}"
)


def noise(name, *shape):
    """Multiples of 1/128 in [-1, 1), from a hash and not from a library's generator."""
    data = hashlib.shake_128(name.encode()).digest(int(np.prod(shape)))
    return (np.frombuffer(data, np.int8).reshape(shape) / 128).astype("<f4")


def _tokenizer():
    shown = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in shown]
    letters = [chr(byte if byte in shown else 256 + hidden.index(byte)) for byte in range(256)]
    merges = ["h e", "\u0120 t", "\u0120t he", "a n"]
    tokens = letters + [merge.replace(" ", "") for merge in merges]
    level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {
        "version": "1.0",
        "added_tokens": [{"id": END, "content": "<|end|>", "special": True, **flags}],
        "pre_tokenizer": level,
        "decoder": level,
        "model": {"type": "BPE", "vocab": {t: i for i, t in enumerate(tokens)}, "merges": merges},
    }


def _weights(salt, width, context):
    shapes = {"wte.weight": (END + 1, width), "wpe.weight": (context, width)}
    for norm in ("h.0.ln_1", "h.0.ln_2", "ln_f"):
        shapes |= {f"{norm}.weight": (width,), f"{norm}.bias": (width,)}
    layers = {
        "attn.c_attn": (1, 3),
        "attn.c_proj": (1, 1),
        "mlp.c_fc": (1, 4),
        "mlp.c_proj": (4, 1),
    }
    for name, (rows, columns) in layers.items():
        shapes[f"h.0.{name}.weight"] = (rows * width, columns * width)
        shapes[f"h.0.{name}.bias"] = (columns * width,)
    header, data = {}, b""
    for name, shape in shapes.items():
        start, data = len(data), data + noise(salt + name, *shape).tobytes()
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def write_text_model(folder, salt="", template=TEMPLATE):
    """A GPT-2 of one layer and 96 positions, whose first 256 tokens are the bytes."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    sizes = {"n_embd": 16, "n_head": 2, "n_layer": 1, "n_positions": 96, "vocab_size": END + 1}
    files = {
        "config.json": {"model_type": "gpt2", **sizes, "bos_token_id": END, "eos_token_id": END},
        "tokenizer.json": _tokenizer(),
        "tokenizer_config.json": {"bos_token": "<|end|>", "chat_template": template},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "model.safetensors").write_bytes(_weights(salt, 16, 96))
    return folder


def write_onnx(path, nodes, inputs, outputs, initializers=()):
    """`inputs` and `outputs` map names to an element type and a shape."""
    from onnx import helper

    def declare(values):
        return [helper.make_tensor_value_info(name, *form) for name, form in values.items()]

    graph = helper.make_graph(nodes, "tiny", declare(inputs), declare(outputs), initializers)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    Path(path).write_bytes(model.SerializeToString())
    return path


def write_onnx_model(folder):
    """model.onnx, its weights in weights.bin, and x.npy. `y` is tanh(x @ w), and `noisy` adds to
    that a uniform draw."""
    from onnx import TensorProto, helper

    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "weights.bin").write_bytes(noise("w", 4, 3).tobytes())
    np.save(folder / "x.npy", noise("x", 2, 4))
    real = TensorProto.FLOAT
    weights = TensorProto(name="w", data_type=real, dims=[4, 3], data_location=TensorProto.EXTERNAL)
    weights.external_data.add(key="location", value="weights.bin")
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["h"], "product"),
        helper.make_node("Tanh", ["h"], ["y"], "squash"),
        helper.make_node("RandomUniformLike", ["y"], ["u"], "draw"),
        helper.make_node("Add", ["y", "u"], ["noisy"], "mix"),
    ]
    outputs = dict.fromkeys(["y", "noisy"], (real, ["n", 3]))
    return write_onnx(folder / "model.onnx", nodes, {"x": (real, ["n", 4])}, outputs, [weights])
