"""Optimisers and clipping, against PyTorch."""

import copy
import pickle
import threading

import numpy as np
import pytest
import torch
from py_grad_support import relative_error
from py_support import normal

import samebits as sb

SETTINGS = [
    ("SGD", {}),
    ("SGD", {"lr": 0.1, "momentum": 0.9, "dampening": 0.2, "weight_decay": 0.01}),
    ("SGD", {"lr": 0.1, "momentum": 0.8, "nesterov": True, "maximize": True}),
    ("Adam", {}),
    ("Adam", {"lr": 0.05, "betas": (0.0, 0.9), "eps": 1e-3, "weight_decay": 0.1, "maximize": True}),
    ("Adam", {"betas": (0.9999, 0.99999999)}),
    ("AdamW", {}),
    ("AdamW", {"lr": 0.02, "betas": (0.4, 0.95), "weight_decay": 0.3}),
]


def leaf(x, dtype=None):
    return sb.Tensor(x, True) if dtype is None else torch.tensor(x, dtype=dtype, requires_grad=True)


def give(param, grad):
    is_ours = isinstance(param, sb.Tensor)
    param.grad = grad if is_ours else torch.tensor(grad, dtype=param.dtype)


def steps(optimizer, params, numbers):
    """The second parameter has a gradient on odd steps only, and the last group's rate decays."""
    for step in numbers:
        optimizer.zero_grad()
        for i, param in enumerate(params[: 1 + step % 2]):
            give(param, normal(10 * step + i, *param.shape))
        optimizer.step()
        optimizer.param_groups[-1]["lr"] *= 0.95


def make(name, settings, dtype=None, scale=1):
    params = [leaf(scale * normal(100 + i, 30, 9), dtype) for i in range(2)]
    groups = [{"params": params[:1]}, {"params": params[1:], "lr": 0.003}]
    return getattr((torch if dtype else sb).optim, name)(groups, **settings), params


def values(optimizer, params):
    state = optimizer.state_dict()["state"]
    moments = [state[i][key] for i in sorted(state) for key in sorted(state[i]) if key != "step"]
    return [x.detach().numpy().copy() for x in params + moments if x is not None]


def bits(optimizer, params):
    return [x.tobytes() for x in values(optimizer, params)]


def check_errors(ours, single, exact):
    for x, peer, reference in zip(ours, single, exact, strict=True):
        assert relative_error(x, reference) <= max(2 * relative_error(peer, reference), 2**-21)


@pytest.mark.parametrize(("name", "settings"), SETTINGS)
@pytest.mark.parametrize(("count", "scale"), [(2, 0), (60, 1)])
def test_accuracy(name, settings, count, scale):
    """From zeros, nothing hides the error of the first updates."""
    results = []
    for dtype in (None, torch.float32, torch.float64):
        run = make(name, settings, dtype, scale)
        steps(*run, range(count))
        results.append(values(*run))
    check_errors(*results)


@pytest.mark.parametrize(("name", "settings"), SETTINGS[:2] + SETTINGS[-1:])
def test_state_dicts_and_copies_resume(name, settings):
    unbroken, loaded = make(name, settings), make(name, {"lr": 5})
    steps(*unbroken, range(3))
    loaded[0].load_state_dict(unbroken[0].state_dict())
    for to, source in zip(loaded[1], unbroken[1], strict=True):
        to.data = source
    runs = [loaded, copy.deepcopy(unbroken), pickle.loads(pickle.dumps(unbroken))]
    for run in (unbroken, *runs):
        steps(*run, range(3, 6))
    assert all(bits(*run) == bits(*unbroken) for run in runs)
    assert [unbroken[0].state[p]["step"] for p in unbroken[1]] == [6, 3]


@pytest.mark.parametrize(("name", "settings"), [SETTINGS[1], SETTINGS[-1]])
def test_loads_pytorchs_state(name, settings):
    ours, theirs = make(name, {}), make(name, settings, torch.float32)
    steps(*theirs, range(4))
    ours[0].load_state_dict(theirs[0].state_dict())
    for to, source in zip(ours[1], theirs[1], strict=True):
        to.data = source.detach()
    for run in (ours, theirs):
        steps(*run, range(4, 8))
    for x, y in zip(values(*ours), values(*theirs), strict=True):
        assert relative_error(x, y) < 1e-6


def test_a_bad_state_or_setting_changes_nothing():
    run = optimizer, params = make("Adam", {})
    steps(*run, range(2))
    before, good = bits(*run), optimizer.state_dict()
    for words, state in [
        ("shape", {1: {**good["state"][1], "exp_avg": np.zeros(3)}}),
        ("1 moments", {1: {**good["state"][1], "exp_avg_sq": None}}),
        ("-1 steps", {1: {"step": -1}}),
    ]:
        with pytest.raises(ValueError, match=words):
            optimizer.load_state_dict({**good, "state": state})
    with pytest.raises(ValueError, match="another optimiser"):
        optimizer.load_state_dict(make("SGD", {})[0].state_dict())
    with pytest.raises(ValueError, match=r"groups of \[2\]"):
        optimizer.load_state_dict(sb.optim.Adam(params).state_dict())
    optimizer.param_groups[1]["lr"] = float("nan")
    with pytest.raises(ValueError, match="lr is nan"):
        optimizer.step()
    optimizer.param_groups[0]["params"].append(leaf([1.0]))
    with pytest.raises(ValueError, match="add_param_group"):
        optimizer.step()
    assert bits(*run) == before


def test_bad_arguments():
    p = leaf([1.0, 2.0])
    for error, words, params, settings in [
        (ValueError, "empty", [], {}),
        (TypeError, "one tensor", p, {}),
        (TypeError, "set", {p}, {}),
        (TypeError, "parameter 1.*samebits.Tensor", [p, np.ones(2)], {}),
        (TypeError, "int64", [sb.Tensor([1])], {}),
        (ValueError, "leaf", [p * 2], {}),
        (ValueError, "shares memory", [p, p.detach()[1:]], {}),
        (ValueError, "overlap", [p.detach().expand(3, 2)], {}),
        (ValueError, "another group", [{"params": p}, {"params": [p]}], {}),
        (ValueError, "lr is -1", [p], {"lr": -1}),
        (TypeError, "lr is '1'", [p], {"lr": "1"}),
        (ValueError, "nesterov", [p], {"nesterov": True}),
    ]:
        with pytest.raises(error, match=words):
            sb.optim.SGD(params, **settings)


def test_tied_frozen_and_half_parameters():
    tied, frozen, half = leaf([1.0]), sb.Tensor([1.0]), sb.Tensor([1.0], True, dtype="float16")
    optimizer = sb.optim.SGD([tied, frozen, tied, half], lr=0.25)
    for _ in range(2):
        optimizer.zero_grad(set_to_none=False)
        (tied + frozen + half).backward()
        optimizer.step()
        frozen.requires_grad = True
    assert (tied.item(), frozen.item(), half.item(), half.dtype) == (0.5, 0.75, 0.5, np.float16)


def test_backward_after_a_step_is_an_error():
    p = leaf([1.0])
    p.grad, loss = [1.0], p * p
    sb.optim.SGD([p]).step()
    with pytest.raises(ValueError, match="changed in place"):
        loss.backward()


def test_threads_take_turns():
    def trained(threads):
        p = leaf(normal(0, 50_000))
        p.grad, optimizer = normal(1, 50_000), sb.optim.Adam([p])

        def work():
            for _ in range(60 // threads):
                optimizer.step()
                optimizer.add_param_group({"params": [leaf([1.0])]})

        workers = [threading.Thread(target=work) for _ in range(threads)]
        for act in (threading.Thread.start, threading.Thread.join):
            for worker in workers:
                act(worker)
        return sb.digest(p)

    assert trained(3) == trained(1)


@pytest.mark.parametrize("how", ["norm", "value"])
@pytest.mark.parametrize("limit", [0.5, 1e4])
def test_clipping(how, limit):
    results = []
    for dtype in (None, torch.float32, torch.float64):
        params = [leaf(np.zeros(n), dtype) for n in (70_000, 3, 1025, 4)]
        for i, param in enumerate(params[:3]):
            give(param, normal(i, *param.shape))
        clip = getattr(torch.nn.utils if dtype else sb.optim, f"clip_grad_{how}_")
        norm = clip(params if dtype else params * 2, limit)
        results.append([x.numpy() for x in (norm, *(p.grad for p in params)) if x is not None])
    check_errors(*results)


def test_clipping_corner_cases():
    p = leaf([0.0, 0.0])
    assert sb.optim.clip_grad_norm_([], 1).item() == sb.optim.clip_grad_norm_(p, 1).item() == 0
    p.grad = [np.inf, 1]
    with pytest.raises(ValueError, match="norm is infinite"):
        sb.optim.clip_grad_norm_(p, 1, error_if_nonfinite=True)
    with pytest.raises(ValueError, match="norm_type"):
        sb.optim.clip_grad_norm_(p, 1, 1)
    assert p.grad.tolist() == [np.inf, 1]
    assert sb.optim.clip_grad_norm_(p, 1).item() == np.inf
    np.testing.assert_array_equal(p.grad, [np.nan, 0])


def test_settings_with_the_other_weight_decay_are_refused():
    for kind, theirs in ((sb.optim.Adam, True), (sb.optim.AdamW, False)):
        optimizer = kind([sb.Tensor(1.0, True)], weight_decay=0.1)
        state = optimizer.state_dict()
        state["param_groups"][0]["decoupled_weight_decay"] = theirs
        with pytest.raises(ValueError, match=f"decoupled_weight_decay is {theirs}"):
            optimizer.load_state_dict(state)


def test_a_step_changes_the_moments_in_place():
    p = sb.Tensor(1.0, True)
    optimizer, p.grad = sb.optim.Adam([p]), 1.0
    optimizer.step()
    y = sb.Tensor(1.0, True) * optimizer.state[p]["exp_avg"]
    optimizer.step()
    with pytest.raises(ValueError, match="in place"):
        y.backward()
