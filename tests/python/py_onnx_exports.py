"""Small models exported by both of PyTorch's exporters, and kept under build/ between runs."""

import functools
import hashlib
import importlib
import os
import tempfile
import warnings
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from checkout import BUILD

EXPORTERS = ("torchscript", "dynamo")
VOCABULARY = 96


class Logits(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, ids, mask):
        return self.model(input_ids=ids, attention_mask=mask, use_cache=False).logits


class Convolutions(torch.nn.Module):
    def __init__(self, first, second):
        super().__init__()
        self.first, self.second = first, second

    def forward(self, x, edges):
        return self.second(self.first(x, edges).relu(), edges).log_softmax(-1)


def resnet():
    import torchvision

    model = torchvision.models.resnet18(num_classes=10)
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.running_mean.normal_(0, 0.2)
            layer.running_var.uniform_(0.5, 2)
    return model


def gpt2():
    from transformers import GPT2Config, GPT2LMHeadModel

    sizes = {"n_layer": 1, "n_head": 2, "n_embd": 32, "n_positions": 64}
    config = GPT2Config(vocab_size=VOCABULARY, bos_token_id=0, eos_token_id=0, **sizes)
    config.initializer_range = 0.2
    return Logits(GPT2LMHeadModel(config))


def llama():
    from transformers import LlamaConfig, LlamaForCausalLM

    config = LlamaConfig(
        vocab_size=VOCABULARY,
        hidden_size=32,
        intermediate_size=48,
        num_hidden_layers=1,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.2,
    )
    return Logits(LlamaForCausalLM(config))


def graph_layers():
    """PyG's. Importing it compiles two unrelated classes by a call that newer PyTorch lacks."""
    with mock.patch("torch.jit.script", lambda x: x, create=True):
        return importlib.import_module("torch_geometric.nn")


def gcn():
    layer = graph_layers().GCNConv
    return Convolutions(layer(12, 16), layer(16, 5))


def gat():
    layer = graph_layers().GATConv
    return Convolutions(layer(12, 8, heads=2), layer(16, 5))


def policy():
    linear, tanh = torch.nn.Linear, torch.nn.Tanh
    return torch.nn.Sequential(linear(64, 256), tanh(), linear(256, 256), tanh(), linear(256, 8))


def images(rng, size):
    return {"x": rng.standard_normal((size, 3, 40, 40), np.float32)}


def tokens(rng, size):
    mask = np.ones((size, 4 * size + 1), np.int64)
    mask[-1, -2:] = 0
    return {"ids": rng.integers(VOCABULARY, size=mask.shape), "mask": mask}


def graph(rng, size):
    nodes = 11 * size
    x = rng.standard_normal((nodes, 12), np.float32)
    return {"x": x, "edges": rng.integers(nodes, size=(2, 37 * size))}


def observations(rng, size):
    return {"x": rng.standard_normal((size, 64), np.float32)}


BATCH = {"x": {0: "batch"}}
TEXT = {name: {0: "batch", 1: "length"} for name in ("ids", "mask")}
GRAPH = {"x": {0: "nodes"}, "edges": {1: "links"}}
MODELS = {
    "resnet": (resnet, images, BATCH),
    "gpt2": (gpt2, tokens, TEXT),
    "llama": (llama, tokens, TEXT),
    "gcn": (gcn, graph, GRAPH),
    "gat": (gat, graph, GRAPH),
    "policy": (policy, observations, BATCH),
}


def feeds(name, size):
    """The model was exported at size 2."""
    return MODELS[name][1](np.random.default_rng(size), size)


@functools.cache
def _folder():
    packages = ("torch", "transformers", "onnxscript", "torch_geometric", "torchvision")
    key = Path(__file__).read_text() + " ".join(map(version, packages))
    root = BUILD / "onnx-exports"
    folder = root / hashlib.sha256(key.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _export(name, exporter, path):
    make, _, axes = MODELS[name]
    torch.manual_seed(0)
    example = tuple(map(torch.from_numpy, feeds(name, 2).values()))
    model = make().eval()
    if (name, exporter) == ("gat", "dynamo"):  # it can't trace GATConv's removal of old loops
        model.first.add_self_loops = model.second.add_self_loops = False
    if exporter == "dynamo":
        free = [dict.fromkeys(each, torch.export.Dim.DYNAMIC) for each in axes.values()]
        options = {"dynamo": True, "dynamic_shapes": tuple(free), "verbose": False}
    else:
        options = {"dynamo": False, "dynamic_axes": axes, "opset_version": 17}
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        torch.onnx.export(model, example, path, input_names=list(axes), **options)


def exported(name, exporter):
    """The model's path. The dynamo exporter puts the weights in a file beside it."""
    folder = _folder() / f"{name}-{exporter}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=_folder()) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            _export(name, exporter, draft / "model.onnx")
            if not folder.exists():
                os.rename(draft, folder)
    return folder / "model.onnx"
