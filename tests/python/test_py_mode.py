"""Opening and closing the mode, and what it does about everything that it does not cover."""

import hashlib
import json
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from checkout import EVERYTHING
from py_mode_workers import Noise, no_compiler
from torch import nn
from torch.utils import data

import samebits as sb
from samebits.torch import NotReproducibleError, NotReproducibleWarning, deterministic_mode, stats


def probe():
    """It differs between the mode and plain PyTorch."""
    return sb.digest(torch.rand(8, generator=torch.Generator().manual_seed(0)))


def uncovered():
    return torch.ones(3).i0()


def everything_patched():
    return (
        probe(),
        sys.modules["torch.optim.adam"]._multi_tensor_adam,
        torch._C._dispatch_dump("aten::add.Tensor"),
        torch._C._dispatch_dump_table("aten::linear"),
        torch.backends.cudnn.enabled,
        torch.backends.mha.get_fastpath_enabled(),
        torch.autocast.__enter__,
        data.dataloader._MultiProcessingDataLoaderIter._next_data,
    )


def test_leaving_restores_pytorch_even_by_an_exception():
    before = everything_patched()
    with pytest.raises(KeyError), deterministic_mode():
        assert probe() != before[0] and stats()["patched"]
        raise KeyError
    assert everything_patched() == before and not stats()["patched"]
    uncovered()


def test_modes_nest_and_the_innermost_decides():
    with deterministic_mode():
        ours = probe()
        with deterministic_mode(strict=False), pytest.warns(NotReproducibleWarning):
            uncovered()
            with deterministic_mode(), pytest.raises(NotReproducibleError):
                uncovered()
        assert probe() == ours
        with pytest.raises(NotReproducibleError, match="aten::i0 is not reproducible"):
            uncovered()


def test_without_strict_pytorch_runs_it_with_one_warning_and_a_count():
    expected = uncovered()
    with deterministic_mode(strict=False), warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        assert torch.equal(uncovered(), expected) and torch.equal(uncovered(), expected)
        torch.ones(2).exp()
    assert [(w.category, w.filename) for w in heard] == [(NotReproducibleWarning, __file__)]
    counts = {"call_count": 1, "operations": {"aten::exp": 1}, "fallbacks": {"aten::i0": 2}}
    assert stats() == {"patched": False, **counts}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: x.double().exp(), "aten::exp .*float64"),
        (lambda x: x.double().sum(), "aten::sum.*float64"),
        (lambda x: x.sum(dtype=torch.float64), "aten::sum.*float64"),
        (lambda x: x.double() @ x.double(), "aten::mm .*float64"),
        (lambda x: x.double().add(x, alpha=3), "aten::add.*float64"),
        (lambda x: torch.randn(2, dtype=torch.float64), "aten::normal_ .*float64"),
        (lambda x: x.cfloat() * x, "complex64"),
        (lambda x: x * 1j, "complex"),
        (lambda x: x.to_sparse() @ x, "sparse"),
        (lambda x: x.long().i0(), "aten::i0 "),
        (lambda x: torch.kaiser_window(4), "aten::kaiser_window "),
        (lambda x: torch.kaiser_window(4, False, 2.0), "aten::kaiser_window.beta "),
        (lambda x: torch.ones([1] * 17) + 1, "17 axes"),
        (lambda x: torch.poisson(x), "aten::poisson "),
        (lambda x: torch.linalg.inv(x), "aten::linalg_inv_ex "),
        (lambda x: torch.polygamma(3, x), "order must be 0 or 1"),
        (lambda x: torch.autocast("cpu").__enter__(), "autocast .*bfloat16"),
    ],
)
def test_what_is_not_covered_is_named(mode, call, words):
    with pytest.raises(NotReproducibleError, match=words):
        call(torch.eye(3))


@pytest.fixture
def mode():
    with deterministic_mode():
        yield


def test_autocast_outside_is_refused_too():
    with torch.autocast("cpu"), pytest.raises(NotReproducibleError, match="autocast"):
        deterministic_mode().__enter__()
    assert not stats()["patched"]


def test_a_factory_that_is_not_covered_runs_without_strict():
    expected = torch.kaiser_window(9)
    with deterministic_mode(strict=False), pytest.warns(NotReproducibleWarning):
        assert torch.equal(torch.kaiser_window(9), expected)
    assert stats()["fallbacks"] == {"aten::kaiser_window": 1}
    assert torch.equal(torch.kaiser_window(9), expected)


def test_tensors_whose_memory_is_not_their_values(mode):
    from torch.testing._internal.two_tensor import TwoTensor

    x, weight = torch.randn(4, 8), torch.randn(3, 8)
    expected = nn.functional.linear(x[1:], weight)
    assert torch.equal(nn.functional.linear(TwoTensor(x, x)[1:], weight).a, expected)
    negated = torch.complex(x, -x).conj().imag[1:]
    assert negated.is_neg() and torch.equal(nn.functional.linear(negated, weight), expected)


@pytest.mark.parametrize("kind", [torch.optim.SGD, torch.optim.Adam, torch.optim.AdamW])
def test_a_schedule_may_take_the_rate_below_zero(kind):
    def stepped():
        weight = nn.Parameter(torch.ones(3))
        optimizer, weight.grad = kind([weight], weight_decay=0.1), torch.tensor([1.0, -2, 3])
        optimizer.param_groups[0]["lr"] = -0.1
        optimizer.step()
        return weight

    torch.testing.assert_close(sb.torch.deterministic(stepped)(), stepped())


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8, torch.int32, torch.int64], ids=str)
def test_integers_meet_numbers_as_in_pytorch(dtype):
    def results():
        for x in (torch.arange(90, 99).to(dtype), torch.tensor(7, dtype=dtype)):
            for y in (x + 100, x * -3, 5 - x, x % 7, x // -2, x.clone().mul_(2**33 + 3)):
                yield y.dtype, y.tolist()

    assert list(sb.torch.deterministic(results)()) == list(results())


def test_mistakes_get_pytorchs_own_errors():
    x, ids = torch.ones(2, 3), torch.tensor([0, 5])
    mistakes = [
        lambda: x + torch.ones(4),
        lambda: x @ x,
        lambda: x.mm(x.T.half()),
        lambda: x.sum(5),
        lambda: torch.ones(3).add_(x),
        lambda: x.long().mul_(0.5),
        lambda: x.long().add(x.long(), alpha=0.5),
        lambda: x[:1].expand(2, 3).exp_(),
        lambda: x.index_add(0, ids, x),
        lambda: torch.multinomial(-x, 1),
        lambda: nn.functional.layer_norm(x, (4,)),
        lambda: nn.functional.conv1d(x, torch.ones(1, 3, 2)),
        lambda: nn.functional.cross_entropy(x, ids),
        lambda: nn.functional.dropout(x, 0.5).view(7),
    ]

    def errors():
        for mistake in mistakes:
            with pytest.raises((RuntimeError, IndexError)) as caught:
                mistake()
            yield caught.type, str(caught.value)

    expected = list(errors())
    with deterministic_mode():
        assert list(errors()) == expected


def test_an_operator_that_is_loaded_inside_the_mode_is_guarded(mode):
    with torch.library._scoped_library("samebits_test", "DEF") as library:
        library.define("twice(Tensor x) -> Tensor")
        library.m.impl("twice", "CPU", lambda x: x + x, False)  # as an extension's kernel looks
        with pytest.raises(NotReproducibleError, match="samebits_test::twice"):
            torch.ops.samebits_test.twice(torch.ones(2))
        assert torch.ops.samebits_test.twice(torch.tensor([2])).item() == 4


def test_compiled_functions_run_as_they_are():
    with deterministic_mode():
        x = torch.randn(99)
        y = torch.compile(lambda x: x.exp(), backend=no_compiler)(x)
        assert sb.digest(y) == sb.digest(sb.exp(x))
    assert torch._dynamo.eval_frame._stance.stance == "default"


def test_other_threads_are_in_the_mode_even_if_they_ran_before_it():
    with ThreadPoolExecutor(1) as pool:
        plain = pool.submit(probe).result()
        with deterministic_mode():
            assert pool.submit(probe).result() == probe() != plain
            with pytest.raises(NotReproducibleError):
                pool.submit(uncovered).result()
        assert pool.submit(probe).result() == plain


def test_a_busy_thread_survives_opening_and_closing():
    stop, x = threading.Event(), torch.ones(4, 4, requires_grad=True)

    def work():
        while not stop.is_set():
            assert torch.autograd.grad((x @ x + 1).sum(), x)[0][0, 0] == 8

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(work)
        for _ in range(10):
            with deterministic_mode():
                stop.wait(0.005)
        stop.set()
        busy.result()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_are_in_the_mode(mode, start):
    # A spawned worker has not imported the compiler, which takes it seconds.
    compiles = start == "spawn" and EVERYTHING
    loader = data.DataLoader(Noise(compiles), 2, num_workers=1, multiprocessing_context=start)
    assert sb.digest_all(loader) == sb.digest_all(data.DataLoader(Noise(), 2))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_workers_from_before_the_mode_are_refused():
    options = {"num_workers": 1, "persistent_workers": True, "multiprocessing_context": "fork"}
    loader = data.DataLoader(Noise(), 2, **options)
    list(loader)
    with deterministic_mode(), pytest.raises(NotReproducibleError, match="workers started outside"):
        list(loader)


def test_ordinary_data_loading_and_printing_work(mode):
    table = np.random.default_rng(0).normal(size=(20, 3))
    scaled = (torch.from_numpy(table) - 0.1) / torch.tensor(table.std(0)) * 3
    assert np.array_equal(scaled, (table - 0.1) / table.std(0) * 3)
    parts = data.random_split(list(zip(table, range(20), strict=True)), [0.5, 0.5])
    weighted = data.WeightedRandomSampler([1.0] * 5 + [0.0] * 5, 40)
    for loader in (
        data.DataLoader(parts[0], 4, True),
        data.DataLoader(parts[1], 4, sampler=weighted),
    ):
        for x, labels in loader:
            assert np.array_equal(x.float(), table[labels].astype(np.float32))
    assert set(weighted) == set(range(5))
    assert str(torch.tensor([1e-9, 2.5])) == "tensor([1.0000e-09, 2.5000e+00])"
    assert (nn.Linear(2, 3, device="meta")(torch.ones(2, device="meta")) + 1).shape == (3,)


def test_large_results_outlive_the_mode_and_can_be_saved_and_shared(tmp_path):
    with deterministic_mode():
        y = torch.ones(300, 300) * 2
        grown = torch.add(torch.ones(400, 400), 1, out=torch.ones(300, 300) * 2)
        assert torch.arange(1e5, out=torch.ones(300, 300) * 2)[-1] == 99999
        assert len(torch.randperm(50000, out=torch.ones(200, 200).long() * 2)) == 50000
        small = (torch.ones(2, 2) @ torch.ones(2, 2)).resize_(50)
    torch.save(y, tmp_path / "y")
    assert torch.equal(torch.load(tmp_path / "y"), y.share_memory_()) and y.sum() == 180000
    assert grown.sum() == 320000 and small[3] == 2


def traced(nudge):
    with deterministic_mode(), sb.torch.trace() as trace:
        torch.manual_seed(0)
        model = nn.Linear(4, 3)
        y = model(torch.randn(5, 4)).tanh()
        if nudge:
            print(y)
        (y * (1 + nudge)).sum().backward()
    return trace, y


def test_a_comparison_names_the_first_operation_where_runs_part(tmp_path):
    (first, y), (again, _), (other, _) = traced(0), traced(0), traced(2**-23)
    assert ("aten::tanh", "float32[5, 3]", sb.digest(y)) in first.steps
    assert "aten::tanh_backward" in [step.operator for step in first.steps]
    first.save(tmp_path / "a b.json")
    assert sb.torch.first_difference(tmp_path / "a b.json", again) is None
    difference = sb.torch.first_difference(tmp_path / "a b.json", other)
    assert first.steps[difference.index - 1].operator == "aten::tanh"
    assert "aten::mul.Tensor -> float32[5, 3]" in str(difference)
    shorter = sb.torch.Trace(first.steps[:3])
    assert sb.torch.first_difference(first, shorter) == sb.torch.Difference(3, first.steps[3], None)


@pytest.mark.parametrize(
    ("change", "words"),
    [({"format": 1}, "not a trace"), ({"version": 2}, "version 2"), ({"steps": [[1]]}, "damaged")],
)
def test_a_damaged_trace_is_refused(tmp_path, change, words):
    sb.torch.Trace().save(path := tmp_path / "trace.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=words):
        sb.torch.Trace.load(path)


def test_detmatmuls_names():
    plain, ours = probe(), sb.torch.deterministic(probe)()
    sb.torch.unpatch_torch()
    try:
        sb.torch.patch_torch(verbose=False)
        sb.torch.patch_torch()
        with deterministic_mode(verbose=False):
            pass
        assert probe() == ours != plain and stats()["patched"] and stats()["call_count"] == 1
    finally:
        sb.torch.unpatch_torch(verbose=False)
    assert probe() == plain

    model, x = nn.Linear(300, 3), torch.randn(2, 300)
    y, digest = sb.torch.model_output_hash(model, x)
    assert digest == sb.digest(sb.linear(x, model.weight.detach(), model.bias.detach()))
    assert digest == sb.torch.tensor_hash(y) == hashlib.sha256(y.detach().numpy()).hexdigest()
    assert sb.torch.tensor_hash(torch.tensor(1.0)) != sb.torch.tensor_hash(torch.tensor(1 + 2**-23))
