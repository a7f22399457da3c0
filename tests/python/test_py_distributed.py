"""backward_in_order gives the bits of a plain loop, on any number of processes."""

import os
import random
import runpy
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
import torch.distributed as dist
from checkout import EVERYTHING, ROOT
from py_ranks import on_ranks
from py_support import on_the_cpu
from torch import nn
from torch.utils.checkpoint import checkpoint

import samebits as sb

pytestmark = on_the_cpu
thorough = pytest.mark.skipif(not EVERYTHING, reason="it is slow, so it needs SAMEBITS_TEST_ALL")
EXAMPLE = ROOT / "examples" / "distributed.py"
train = runpy.run_path(str(EXAMPLE))["train"]


@pytest.fixture(scope="module")
def alone():
    with sb.torch.deterministic_mode():
        return train(20, None)


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_twenty_steps_give_one_digest(size, alone):
    assert on_ranks(size, lambda: train(20, None)) == [alone] * size


def test_a_killed_run_resumes_on_another_number(tmp_path, alone):
    path = tmp_path / "run.pt"

    def die_while_saving(step):
        def save(state, file, whole=torch.save):
            if state["step"] == step:
                file.write(b"half")
                file.flush()
                os.kill(os.getpid(), signal.SIGKILL)
            whole(state, file)

        torch.save = save
        return train(20, path)

    for size, step in ((3, 7), (2, 14)):
        killed, *others = on_ranks(size, lambda step=step: die_while_saving(step), may_fail=True)
        assert killed == -signal.SIGKILL
        assert all(isinstance(other, ChildProcessError) for other in others)
        assert torch.load(path)["step"] == step - 1
    assert on_ranks(4, lambda: train(20, path)) == [alone] * 4


@thorough
def test_torchrun_starts_the_example(tmp_path, alone):
    """The processes meet in files, since PyTorch's TCP store listens on every interface."""
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launcher += ["--rdzv-backend=c10d", "--rdzv-conf=store_type=file", "--local-addr=127.0.0.1"]
    launcher += [f"--rdzv-endpoint={tmp_path / 'agents'}", f"--log-dir={tmp_path}"]
    done = subprocess.run(
        [*launcher, EXAMPLE, f"--init-method=file://{tmp_path / 'ranks'}"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    lines = [line.split() for line in done.stdout.splitlines() if line.startswith("step")]
    assert len(lines) == 20 and lines[-1][-1] == alone
    assert float(lines[-1][3]) < float(lines[0][3]) / 2


class Awkward(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(2, 3, 2).to(memory_format=torch.channels_last)
        self.twice = nn.BatchNorm2d(3, momentum=None)
        self.recomputed = nn.BatchNorm1d(12, momentum=0.3)
        self.resting = nn.BatchNorm1d(12).eval()
        self.sometimes = nn.Sequential(nn.Linear(12, 12), nn.BatchNorm1d(12, momentum=None))
        self.tied, self.again, self.frozen, self.never = (nn.Linear(12, 12) for _ in range(4))
        self.again.weight = self.tied.weight
        self.frozen.requires_grad_(False)
        self.brain = nn.Sequential(nn.Linear(12, 5), nn.BatchNorm1d(5)).bfloat16()
        self.small = nn.Linear(12, 1).half()
        self.double_, self.empty = (
            nn.Parameter(torch.ones(()).double()),
            nn.Parameter(torch.ones(0)),
        )
        self.special = nn.Parameter(torch.ones(5))
        self.register_buffer("table", torch.tensor([torch.nan, 1]))
        self.register_buffer("graph", torch.eye(3).to_sparse(), persistent=False)

    def forward(self, x, i):
        x = self.twice(self.twice(self.conv(x)).relu()).flatten(1)
        x = checkpoint(lambda x: nn.functional.dropout(self.recomputed(x)), x, use_reentrant=False)
        x = self.frozen(self.again(self.tied(self.resting(x))))
        x = self.sometimes(x) if i % 3 == 1 else x
        loss = self.brain(x.bfloat16()).float().sin().sum() + self.small(x.half()).float().sum()
        loss = loss * random.random() + (self.double_ * np.random.rand()).float() + self.empty.sum()
        if i % 2:
            factors = torch.tensor([-0.0, 0.0, torch.nan, torch.inf * (2 - i), 1e-45])
            (self.special * factors).sum().backward()  # apart, to keep the loss finite
        return loss


def plain_loop(model, micro_batches, loss_fn):
    """The loop of docs/distributed.md, in which PyTorch accumulates and batch norm updates."""
    seed, losses = int(torch.randint(2**32, ())), []
    for i, batch in enumerate(micro_batches):
        with torch.random.fork_rng(devices=[]):
            for start in (torch.manual_seed, random.seed, np.random.seed):
                start((seed + i) % 2**32)
            losses.append(loss_fn(model, batch))
            losses[-1].backward()
    return torch.stack(losses).detach()


def awkward_steps(backward, counts):
    """Everything that calls leave behind. Each call adds to the gradients of the last."""
    torch.manual_seed(1)
    model, found = Awkward(), []
    for count in counts:
        batches = [(torch.randn(4, 2, 3, 3), i) for i in range(count)]
        losses = backward(model, batches, lambda model, batch: model(*batch))
        state = {"losses": losses, "generator": torch.get_rng_state(), **model.state_dict()}
        state |= {f"{name}.grad": p.grad for name, p in model.named_parameters()}
        found.append(
            {k: x if x is None else (sb.digest(x), x.dtype, x.stride()) for k, x in state.items()}
        )
    return found, model


COUNTS = (1, 2, 7)


@pytest.fixture(scope="module")
def looped():
    with sb.torch.deterministic_mode():
        found, model = awkward_steps(plain_loop, COUNTS)
    assert model.never.weight.grad is None and found[0]["special.grad"] is None
    assert model.special.grad[0].signbit() and model.special.grad[2:4].isnan().all()
    assert model.twice.num_batches_tracked == 2 * sum(COUNTS)
    return found


def test_no_process_group_gives_the_plain_loops_bits(looped):
    with sb.torch.deterministic_mode():
        assert awkward_steps(sb.torch.backward_in_order, COUNTS)[0] == looped


@pytest.mark.parametrize("size", [2, 3, 4])
def test_every_rank_gets_the_plain_loops_bits(size, looped):
    for found in on_ranks(size, lambda: awkward_steps(sb.torch.backward_in_order, COUNTS)[0]):
        assert found == looped


@thorough
def test_resnet_and_a_checkpointed_llama():
    import torchvision
    import transformers

    config = transformers.LlamaConfig(
        vocab_size=50,
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        attention_dropout=0.1,
        tie_word_embeddings=True,
        use_cache=False,
    )

    def loss_fn(models, batch):
        images, tokens = batch
        return models[0](images).square().mean() + models[1](tokens, labels=tokens).loss

    def run(backward):
        torch.manual_seed(0)
        models = nn.ModuleList(
            (torchvision.models.resnet18(), transformers.LlamaForCausalLM(config))
        )
        models[1].gradient_checkpointing_enable({"use_reentrant": True})
        batches = [(torch.randn(2, 3, 32, 32), torch.randint(50, (2, 8))) for _ in range(3)]
        losses = backward(models, batches, loss_fn)
        return sb.digest_all([losses, *models.buffers(), *(p.grad for p in models.parameters())])

    with sb.torch.deterministic_mode():
        expected = run(plain_loop)
    assert on_ranks(2, lambda: run(sb.torch.backward_in_order)) == [expected] * 2


def test_a_group_within_the_world(looped):
    def run():
        groups = dist.new_group([0, 2]), dist.new_group([1])
        mine, other = groups[:: -1 if dist.get_rank() == 1 else 1]
        with pytest.raises(ValueError, match="not a member"):
            sb.torch.backward_in_order(nn.Linear(1, 1), [0], print, other)
        return awkward_steps(lambda *args: sb.torch.backward_in_order(*args, mine), COUNTS)[0]

    assert on_ranks(3, run) == [looped] * 3


def test_the_sum_is_numpys_left_fold_and_a_rank_handles_only_its_share():
    size, count, length = 3, 8, 3001
    rng = np.random.default_rng(0)
    terms = np.ldexp(rng.standard_normal((count, length)), rng.integers(-9, 9, (count, length)))
    terms = terms.astype(np.float32)

    def run():
        read, received, deal = [], [], dist.all_to_all_single

        class Lazy:
            def __len__(self):
                return count

            def __getitem__(self, i):
                read.append(i)
                return torch.from_numpy(terms[i])

        dist.all_to_all_single = lambda out, *rest: (received.append(out.nbytes), deal(out, *rest))
        torch.manual_seed(0)
        model = nn.Linear(length, 1, bias=False)
        sb.torch.backward_in_order(model, Lazy(), lambda model, x: (model.weight * x).sum())
        return model.weight.grad.numpy().tobytes(), read, received

    folded = np.add.accumulate(terms)[-1].tobytes()
    assert folded != np.add.accumulate(terms[::-1])[-1].tobytes()
    shard = 4 * (length // size + 1)
    for rank, found in enumerate(on_ranks(size, run)):
        assert found == (folded, list(range(rank, count, size)), [3 * shard, 3 * shard, 2 * shard])


def test_micro_batches_and_steps_have_their_own_streams():
    draws = []

    def loss_fn(model, _):
        draws.extend((torch.rand(()).item(), random.random(), np.random.rand()))
        return model.weight.sum()

    before = random.getstate(), np.random.get_state()[1].tolist()
    with sb.torch.deterministic_mode():
        torch.manual_seed(0)
        for _ in range(2):
            sb.torch.backward_in_order(nn.Linear(1, 1), range(3), loss_fn)
    assert len(set(draws)) == 18
    assert before == (random.getstate(), np.random.get_state()[1].tolist())
