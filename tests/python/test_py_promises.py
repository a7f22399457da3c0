"""The two promises: public names stay, and stored files open. tests/cli opens the other samples."""

import pickle
import subprocess
import sys

import numpy as np
import torch
from checkout import ROOT, SAMPLES

import samebits as sb


def test_the_public_surface_is_the_committed_one():
    now = set(
        subprocess.check_output([sys.executable, ROOT / "tools/surface.py"], text=True).splitlines()
    )
    committed = set((SAMPLES / "surface.txt").read_text().splitlines())
    assert {line.split()[0] for line in now} == {"c", "cli", "http", "php", "python"}
    gone, new = "\n".join(sorted(committed - now)), "\n".join(sorted(now - committed))
    assert not gone, f"programs may rely on these:\n{gone}"
    assert not new, f"if these are meant to be public, run tools/surface.py:\n{new}"


def start_run():
    sb.manual_seed(3)
    model = sb.nn.Sequential(sb.nn.Linear(3, 4), sb.nn.BatchNorm1d(4), sb.nn.Dropout(0.25))
    return model, sb.optim.AdamW(model.parameters(), lr=0.1)


def train(model, optimizer, steps):
    for _ in range(steps):
        optimizer.zero_grad()
        sb.mean(sb.exp(model(sb.random.normal(size=(5, 3))))).backward()
        optimizer.step()
    return sb.digest_all(model.state_dict().values())


def test_a_stored_checkpoint_resumes():
    straight = train(*start_run(), 4)
    run = start_run()
    stored = sb.load_checkpoint(SAMPLES / "checkpoint-1.safetensors", *run)
    assert (stored.step, stored.metadata) == (2, {"note": "é"})
    assert train(*run, 2) == straight


def test_a_stored_pickle_resumes():
    """It names private modules and functions, which therefore stay."""
    model, optimizer, generator = pickle.loads((SAMPLES / "run-1.pickle").read_bytes())
    straight = train(*start_run(), 4)
    train(*start_run(), 2)  # which brings the default generator to where it was
    assert train(model, optimizer, 2) == straight
    assert repr(generator) == "Generator(seed=5, stream=7)"


def test_a_stored_trace_opens_and_is_made_again():
    with sb.torch.deterministic_mode(), sb.torch.trace() as trace:
        torch.tensor([[0.5, -2.0], [3.0, 0.25]]).exp().max(1)
    stored = sb.torch.Trace.load(SAMPLES / "trace-1.json")
    assert [step.operator for step in stored.steps] == ["aten::exp", "aten::max.dim"]
    assert sb.torch.first_difference(stored, trace) is None


def test_a_stored_state_opens():
    tensors, metadata = sb.load_file(SAMPLES / "state-1.safetensors", with_metadata=True)
    assert metadata == {"note": "é"}
    assert sb.digest(tensors["x"]) == sb.digest(np.float32([[0.5, -0.0]]))
    assert sb.digest(tensors["ids"]) == sb.digest(np.int64([2**62]))
