"""Small models, each trained for a few steps by ordinary PyTorch code.

`python -m bench.torch_models [DEVICE [MODEL...]]` prints, as JSON, each one's digest in plain
PyTorch and in the mode. The tests and `make gpu-report` compare those.
"""

import contextlib
import importlib.util
import json
import sys
from collections.abc import Callable, Iterable
from typing import Any
from unittest import mock

import torch
from torch import nn
from torch.nn import functional

import samebits as sb

Tensor = Any
STEPS, VOCABULARY = 2, 97


def _train(
    model: Any, loss: Callable[[], Tensor], optimizer: Any = torch.optim.AdamW
) -> list[Tensor]:
    """The losses, and then the weights and buffers."""
    stepper, losses = optimizer(model.parameters()), []
    for _ in range(STEPS):
        stepper.zero_grad()
        losses.append(loss())
        losses[-1].backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        stepper.step()
    return [*losses, *model.state_dict().values()]


def _tokens(device: str) -> Tensor:
    return torch.randint(1, VOCABULARY, (3, 20), device=device)


def transformer(device: str) -> list[Tensor]:
    layer = nn.TransformerEncoderLayer(48, 4, 80, dropout=0.15, batch_first=True)
    model = nn.TransformerEncoder(layer, 2).to(device)
    x, target = torch.randn(2, 3, 20, 48, device=device)
    padding = torch.arange(20, device=device) >= torch.tensor([[20], [13], [17]], device=device)
    results = _train(model, lambda: functional.mse_loss(model(x, None, padding), target))
    with torch.no_grad():
        return [*results, model.eval()(x, None, padding)]


def lstm(device: str) -> list[Tensor]:
    recurrent = nn.LSTM(24, 40, 2, dropout=0.15, bidirectional=True, batch_first=True)
    model = nn.ModuleList([nn.Embedding(VOCABULARY, 24), recurrent, nn.Linear(80, VOCABULARY)])
    embed, recurrent, head = model.to(device)
    ids = _tokens(device)

    def loss() -> Tensor:
        return functional.cross_entropy(head(recurrent(embed(ids[:, :-1]))[0]).mT, ids[:, 1:])

    return _train(model, loss, torch.optim.Adam)


def resnet18(device: str) -> list[Tensor]:
    model = importlib.import_module("torchvision.models").resnet18(num_classes=10).to(device)
    x, labels = torch.rand(2, 3, 40, 40, device=device), torch.randint(10, (2,), device=device)

    def sgd(parameters: Iterable[Tensor]) -> Any:
        return torch.optim.SGD(parameters, 0.05, momentum=0.9, weight_decay=1e-4)

    results = _train(model, lambda: functional.cross_entropy(model(x), labels), sgd)
    return [*results, model.eval()(x)]


def _language_model(device: str, family: str, head: str, **sizes: int) -> list[Tensor]:
    transformers = importlib.import_module("transformers")
    special = {"bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
    config = getattr(transformers, f"{family}Config")(vocab_size=VOCABULARY, **special, **sizes)
    model, ids = getattr(transformers, family + head)(config).to(device), _tokens(device)
    mask = torch.ones_like(ids)
    mask[1, :4] = 0
    results = _train(model, lambda: model(ids, attention_mask=mask, labels=ids).loss)
    if not model.eval().can_generate():
        return [*results, model(ids, attention_mask=mask).logits]
    options = {"max_new_tokens": 4, "output_logits": True, "return_dict_in_generate": True}
    ways: list[dict[str, Any]] = [{}, {"do_sample": True, "temperature": 0.8, "top_p": 0.9}]
    for way in [*ways, {"num_beams": 2}]:
        made = model.generate(ids, attention_mask=mask, **options, **way)
        results += [made.sequences, *made.logits]
    return results


_SIZES = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}


def gpt2(device: str) -> list[Tensor]:
    return _language_model(device, "GPT2", "LMHeadModel", n_positions=32, **_SIZES)


def bert(device: str) -> list[Tensor]:
    return _language_model(device, "Bert", "ForMaskedLM", intermediate_size=80, **_SIZES)


def llama(device: str) -> list[Tensor]:
    sizes = {"intermediate_size": 80, "num_key_value_heads": 2, **_SIZES}
    return _language_model(device, "Llama", "ForCausalLM", **sizes)


def _graph_layers() -> Any:
    """PyTorch Geometric 2.8 calls torch.jit.script as it loads, which PyTorch 2.16 lacks."""
    script = getattr(torch.jit, "script", lambda definition: definition)
    with mock.patch.object(torch.jit, "script", script, create=True):
        return importlib.import_module("torch_geometric.nn")


def _graph_model(device: str, name: str, **options: int) -> list[Tensor]:
    model = getattr(_graph_layers(), name)(33, 40, 2, 5, dropout=0.15, **options).to(device)
    x, edges = torch.randn(60, 33, device=device), torch.randint(60, (2, 400), device=device)
    labels, known = torch.randint(5, (60,), device=device), torch.rand(60, device=device) < 0.7

    def loss() -> Tensor:
        return functional.nll_loss(model(x, edges).log_softmax(1)[known], labels[known])

    return _train(model, loss, torch.optim.Adam)


def gcn(device: str) -> list[Tensor]:
    return _graph_model(device, "GCN")


def gat(device: str) -> list[Tensor]:
    return _graph_model(device, "GAT", heads=4)


def ppo(device: str) -> list[Tensor]:
    """An agent with a discrete and a continuous action."""
    model = nn.Sequential(nn.Linear(11, 40), nn.Tanh(), nn.Linear(40, 8)).to(device)
    for layer in model[::2]:
        nn.init.orthogonal_(layer.weight, 2**0.5)
    model.log_std = nn.Parameter(torch.zeros(3, device=device))

    def policy(observations: Tensor) -> tuple[Any, Any, Tensor]:
        logits, mean, value = model(observations).split([4, 3, 1], -1)
        normal = torch.distributions.Normal(mean, model.log_std.exp())
        choice = torch.distributions.Categorical(logits=logits)
        return choice, torch.distributions.Independent(normal, 1), value.squeeze(-1)

    seen, returns = torch.randn(96, 11, device=device), torch.randn(96, device=device)
    with torch.no_grad():
        choice, move, values = policy(seen)
        chosen, moved = choice.sample(), move.sample()
        old, advantages = choice.log_prob(chosen) + move.log_prob(moved), returns - values

    def loss() -> Tensor:
        rows = torch.randperm(96, device=device)[:64]
        choice, move, value = policy(seen[rows])
        ratio = (choice.log_prob(chosen[rows]) + move.log_prob(moved[rows]) - old[rows]).exp()
        gain = (advantages[rows] - advantages[rows].mean()) / (advantages[rows].std() + 1e-8)
        surrogate = torch.max(-gain * ratio, -gain * ratio.clamp(0.8, 1.2)).mean()
        entropy = (choice.entropy() + move.entropy()).mean()
        return surrogate - 0.01 * entropy + 0.5 * ((value - returns[rows]) ** 2).mean()

    return _train(model, loss, torch.optim.Adam)


# Each model, and the package that it needs.
MODELS: dict[str, tuple[Callable[[str], list[Tensor]], str]] = {
    "transformer": (transformer, "torch"),
    "lstm": (lstm, "torch"),
    "resnet18": (resnet18, "torchvision"),
    "gpt2": (gpt2, "transformers"),
    "bert": (bert, "transformers"),
    "llama": (llama, "transformers"),
    "gcn": (gcn, "torch_geometric"),
    "gat": (gat, "torch_geometric"),
    "ppo": (ppo, "torch"),
}


def is_installed(name: str) -> bool:
    return importlib.util.find_spec(MODELS[name][1]) is not None


def digest(name: str, device: str = "cpu", plain: bool = False) -> str:
    """Of all that the model's run gives, from one seed."""
    with contextlib.nullcontext() if plain else sb.torch.deterministic_mode():
        torch.manual_seed(0)
        return sb.digest_all(x.detach().cpu() for x in MODELS[name][0](device))


def main(device: str = "cpu", *names: str) -> None:
    found = {
        name: {"plain": digest(name, device, plain=True), "samebits": digest(name, device)}
        for name in filter(is_installed, names or MODELS)
    }
    print(json.dumps({"capability": torch.backends.cpu.get_cpu_capability(), "digests": found}))


if __name__ == "__main__":
    main(*sys.argv[1:])
