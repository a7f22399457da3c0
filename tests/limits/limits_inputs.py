"""Inputs of any size, made quickly in the current folder."""

import hashlib
import json
import struct
from pathlib import Path

import numpy as np
import safetensors.numpy
import tiny_models
from onnx import TensorProto, helper

CONTEXT = 96


def put(name, content, size=0):
    """A file of bytes, text or JSON, which spaces fill up to `size`."""
    content = content if isinstance(content, bytes | str) else json.dumps(content)
    content = content.encode() if isinstance(content, str) else content
    Path(name).write_bytes(content.ljust(size))
    return name


def put_sparse(name, start, size):
    with open(name, "wb") as file:
        file.write(start)
        file.truncate(size)
    return name


def put_npy(name, array):
    np.save(name, array)
    return name


def put_safetensors(header, data=b"", size=0):
    text = json.dumps(header).encode().ljust(size)
    return put("x.safetensors", struct.pack("<Q", len(text)) + text + data)


def floats(*shape):
    return np.random.default_rng(0).random(shape, np.float32)


def manifest(runs, cases=1):
    hashes = {f"case{i}": hashlib.sha256(b"%d" % i).hexdigest() for i in range(cases)}
    return {"runs": [{"gpu": f"machine {i}", "hashes": hashes} for i in range(runs)]}


def bpe(vocab=None, merges=(), **sections):
    model = {"type": "BPE", "vocab": vocab or {"a": 0, "b": 1}, "merges": list(merges)}
    return {"model": model, **sections}


def added_token(number, content):
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    return {"id": number, "content": content, **flags}


def split_by(regex):
    return {"type": "Split", "pattern": {"Regex": regex}, "behavior": "Isolated", "invert": False}


def _decoder_shapes(config):
    width, inner = config["hidden_size"], config["intermediate_size"]
    queries = config["num_attention_heads"] * config["head_dim"]
    keys = config["num_key_value_heads"] * config["head_dim"]
    layer = {
        "input_layernorm": (width,),
        "post_attention_layernorm": (width,),
        "self_attn.q_proj": (queries, width),
        "self_attn.k_proj": (keys, width),
        "self_attn.v_proj": (keys, width),
        "self_attn.o_proj": (width, queries),
        "mlp.gate_proj": (inner, width),
        "mlp.up_proj": (inner, width),
        "mlp.down_proj": (width, inner),
    }
    shapes = {"embed_tokens": (config["vocab_size"], width), "norm": (width,)}
    for i in range(config["num_hidden_layers"]):
        shapes |= {f"layers.{i}.{name}": shape for name, shape in layer.items()}
    return {f"model.{name}.weight": shape for name, shape in shapes.items()}


def put_decoder(shards=1, **settings):
    """A tiny Mistral with no end token, whose window makes every token cost the same."""
    folder = tiny_models.write_text_model("model")
    (folder / "model.safetensors").unlink()
    config = {
        "model_type": "mistral",
        "vocab_size": tiny_models.END + 1,
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "head_dim": 8,
        "max_position_embeddings": 1 << 20,
        "sliding_window": 32,
        "tie_word_embeddings": True,
        "eos_token_id": None,
    } | settings
    put(folder / "config.json", config)
    tensors = [(n, tiny_models.noise(n, *shape)) for n, shape in _decoder_shapes(config).items()]
    places = {name: f"{i % shards}.safetensors" for i, (name, _) in enumerate(tensors)}
    put(folder / "model.safetensors.index.json", {"weight_map": places})
    for i in range(shards):
        put(folder / f"{i}.safetensors", safetensors.numpy.save(dict(tensors[i::shards])))
    return str(folder)


def value(name, kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, None)


def graph(nodes, inputs=("x",), outputs=("y",), initializers=()):
    inputs, outputs = (
        [value(v) if isinstance(v, str) else v for v in s] for s in (inputs, outputs)
    )
    return helper.make_graph(nodes, "g", inputs, outputs, initializers)


def field_head(number, size):
    """What comes before `size` bytes in a protobuf field. The size always takes five bytes."""
    return bytes([number << 3 | 2, *(size >> 7 * i & 127 | 128 * (i < 4) for i in range(5))])


def onnx_model(main, more=b"", functions=()):
    """`more` is further fields of the graph, which protobuf lets us append."""
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("local", 1)]
    model = helper.make_model(main, ir_version=10, opset_imports=opsets, functions=functions)
    model.ClearField("graph")
    content = main.SerializeToString() + more
    return model.SerializeToString() + field_head(7, len(content)) + content


def repeated(nodes, count, initializers=(), outputs=()):
    """Fields that hold `count` copies of a piece of graph. In copy i, THIS_N stands for i and
    NEXT_N for i + 1, both in six digits."""
    piece = graph(nodes, (), outputs, initializers)
    piece.ClearField("name")
    text = piece.SerializeToString().replace(b"%", b"%%")
    text = text.replace(b"THIS_N", b"%(this)06d").replace(b"NEXT_N", b"%(next)06d")
    return b"".join(text % {b"this": i, b"next": i + 1} for i in range(count))


def chain(nodes, count, initializers=()):
    """A model from the value 000000, through copies of nodes that lead from THIS_N to NEXT_N."""
    ends = graph([], ["000000"], [f"{count:06}"])
    return onnx_model(ends, repeated(nodes, count, initializers))
