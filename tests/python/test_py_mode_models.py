"""Whole models train to one digest in the mode, where plain PyTorch gives several."""

import functools
import json
import sys

import pytest
import torch
from checkout import ROOT
from py_hub import hub_folder
from py_support import output_of

import samebits as sb

sys.path.append(str(ROOT))
from bench import torch_models

CAPABILITIES = ["default", "avx2", "avx512"]
NATIVE = torch.backends.cpu.get_cpu_capability().lower()


@functools.cache
def here(name, plain=False):
    return torch_models.digest(name, plain=plain)


@pytest.mark.parametrize("name", torch_models.MODELS)
def test_threads_change_nothing(name):
    expected, threads = here(name), sb.get_num_threads()
    try:
        sb.set_num_threads(1 if threads > 1 else 2)
        assert torch_models.digest(name) == expected
    finally:
        sb.set_num_threads(threads)
    assert sb.torch.stats()["call_count"] > 100 and sb.torch.stats()["fallbacks"] == {}


@pytest.mark.parametrize("capability", [name for name in CAPABILITIES if name != NATIVE])
def test_instruction_sets_change_nothing_though_they_do_in_plain_pytorch(capability):
    """This process has the best instruction sets of both. Each lesser one of PyTorch's runs in
    another, with a lesser one of ours and other thread counts."""
    rank = CAPABILITIES.index(capability)
    if NATIVE not in CAPABILITIES[rank:] and rank > 0:
        pytest.skip(f"this processor has no {capability.upper()}: PyTorch's best here is {NATIVE}")
    code = (
        f"import sys; sys.path.append({str(ROOT)!r})\nfrom bench.torch_models import main; main()"
    )
    settings = {"SAMEBITS_ISA": sb.info()["isas"][rank], "SAMEBITS_THREADS": str(3 + rank)}
    settings |= {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
    there = json.loads(output_of(code, ATEN_CPU_CAPABILITY=capability, **settings))
    assert there["capability"].lower() == capability
    ours, plain = (
        {n: d[kind] for n, d in there["digests"].items()} for kind in ("samebits", "plain")
    )
    assert ours == {name: here(name) for name in torch_models.MODELS}
    same = [name for name in torch_models.MODELS if plain[name] == here(name, plain=True)]
    assert same == [] if (capability, NATIVE) == ("default", "avx2") else len(same) < len(plain)


def test_gpt2_agrees_with_the_llm_door_unless_its_gelu_is_spelled_out():
    import transformers

    folder, ids = hub_folder("distilbert/distilgpt2"), [464, 3331, 6520, 262, 8063, 780]
    expected = sb.digest(sb.llm.load(folder).logits(ids))
    for activation, agrees in (("gelu_pytorch_tanh", True), ("gelu_new", False)):
        model = transformers.GPT2LMHeadModel.from_pretrained(folder, activation_function=activation)
        assert (sb.torch.model_output_hash(model, torch.tensor([ids]))[1] == expected) == agrees


def test_the_report_names_a_model_that_differs_and_one_that_is_absent(monkeypatch, capsys):
    from bench.gpu_report import models

    digests = {("lstm", "cuda:0"): "other"}
    monkeypatch.setattr(
        models, "digest", lambda name, device, plain: digests.get((name, device), "")
    )
    monkeypatch.setattr(models, "is_installed", lambda name: name != "gat")
    with pytest.raises(SystemExit, match=r"these differ: lstm$"):
        models.compare("cuda:0", list(torch_models.MODELS))
    assert "| gat | skipped" in capsys.readouterr().out
