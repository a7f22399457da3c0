"""The quick ways through the mode give what the general ones do."""

import contextlib
import os

import pytest
import torch
from torch.nn import functional as F

import samebits as sb
from samebits import _core
from samebits.torch import _shortcuts
from samebits.torch._kernels import products

CLASSES = torch.tensor([2, 0, 1, 1])

# A function, and the shapes of its inputs.
CALLS = [
    *((torch.mm, shapes) for shapes in ([(3, 300), (300, 5)], [(0, 3), (3, 2)])),
    *((torch.addmm, [c, (3, 300), (300, 5)]) for c in ((5,), (1,), (3, 5), ())),
    *(
        (torch.matmul, [a, b])
        for a in ((7,), (300, 7), (2, 150, 7), (2, 1, 7), (3, 2, 9, 7), (0, 2, 9, 7))
        for b in ((7,), (7, 4), (2, 7, 4), (1, 2, 7, 4), (*a[:-2], 7, 4))
    ),
    *(
        (F.linear, [x, (4, 7), *bias])
        for x in ((7,), (300, 7), (2, 150, 7), (2, 1, 7), (3, 2, 9, 7), (2, 0, 7))
        for bias in ([], [(4,)], [()])
    ),
    (torch.bmm, [(2, 3, 300), (2, 300, 5)]),
    (lambda x: x.t().contiguous().clone() * x.long().int().t(), [(3, 5)]),
    (lambda x: x @ x + x, [(2, 5, 5)]),
    (lambda x: x @ x + x, [(2, 3, 5, 5)]),
    (lambda x: F.cross_entropy(x, CLASSES), [(4, 3)]),
    (lambda x: F.cross_entropy(x, CLASSES[0]), [(3,)]),
    (lambda x: F.cross_entropy(x, CLASSES, ignore_index=1, label_smoothing=0.1), [(4, 3)]),
    (lambda x: F.cross_entropy(x, CLASSES, torch.arange(3.0), reduction="none"), [(4, 3)]),
]
LAYOUTS = {
    "plain": lambda x: x,
    "transposed": lambda x: x.transpose(0, -1).contiguous().transpose(0, -1),
    "negated": lambda x: torch._neg_view(-x),
}


@pytest.fixture(scope="module", autouse=True)
def mode():
    with sb.torch.deterministic_mode():
        yield


def outcome(function, inputs, is_general):
    """The bits of the result and its first two derivatives, and the operators that were counted."""
    before = sb.torch.stats()["operations"]
    with sb.torch.trace() if is_general else contextlib.nullcontext():  # a trace takes no shortcut
        y = function(*inputs)
    after = sb.torch.stats()["operations"]
    counts = {name: n - before.get(name, 0) for name, n in after.items() if n != before.get(name)}
    leaves = [x for x in inputs if x.requires_grad]
    weights = torch.arange(y.numel()).view(y.shape).sin()
    grads = torch.autograd.grad(y, leaves, weights, retain_graph=True) if leaves else ()
    if leaves:
        slopes = torch.autograd.grad(y * y, leaves, weights, create_graph=True)
        grads += torch.autograd.grad(sum((g * g).sum() for g in slopes), leaves)
    return y.shape, y._is_view(), counts, sb.digest_all([x.resolve_neg() for x in (y, *grads)])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_shortcuts_have_the_general_results_gradients_and_counts(layout):
    torch.manual_seed(0)
    for function, shapes in CALLS:
        inputs = [LAYOUTS[layout](torch.randn(shape)) for shape in shapes]
        for recorded in ((), (0,), (1,), (0, 1, 2)):
            for i, x in enumerate(inputs):
                x.requires_grad_(i in recorded)
            expected = outcome(function, inputs, is_general=True)
            assert outcome(function, inputs, is_general=False) == expected, (shapes, recorded)


def test_the_calls_above_reach_every_operator_that_has_shortcuts():
    with sb.torch.trace() as trace:
        for function, shapes in CALLS:
            function(*map(torch.ones, shapes))
    assert _shortcuts.CHOOSERS.keys() <= {step.operator for step in trace.steps}


def test_an_older_pytorchs_linear_does_not_regroup_gradients(monkeypatch):
    def older(x, weight, bias):
        return torch.addmm(bias, x.flatten(0, -2), weight.t()).view(*x.shape[:-1], -1)

    def gradient(linear):
        torch.manual_seed(0)
        x = torch.randn(2, 30, 7, requires_grad=True)
        y = linear(x, torch.randn(4, 7), torch.randn(4))
        (y * 3 + y * 0.7 + y.mul_(0.3)).backward(torch.randn(y.shape))
        return sb.digest(x.grad)

    expected = gradient(F.linear)
    assert gradient(older) != expected
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.10.0"))
    monkeypatch.setattr(products, "_decomposed_linear", older)
    outlines = (_shortcuts.Outline(torch.float32, n, 2, True, True, True) for n in (3, 2, 1))
    assert gradient(_shortcuts.CHOOSERS["aten::linear"](*outlines)) == expected


def test_what_a_shortcut_refuses_gets_pytorchs_error():
    with pytest.raises(RuntimeError, match="batch2 tensor"):
        torch.bmm(torch.ones(2, 3, 4), torch.ones(1, 4, 5))
    with pytest.raises(RuntimeError, match="expanded size"):
        torch.addmm(torch.ones(4), torch.ones(2, 3), torch.ones(3, 5))


@pytest.mark.parametrize("rows", [4, 4000])
def test_a_rule_hands_pytorch_its_large_tensors_and_sees_changes_to_its_inputs(rows):
    x, classes = torch.randn(rows, 3, requires_grad=True), torch.randint(3, (rows,))
    loss = F.cross_entropy(logits := x * 1, classes)
    assert (len(loss.grad_fn.saved_tensors) > 2) == (rows > 4)
    (expected,) = torch.autograd.grad(loss, x, retain_graph=True)
    with torch.autograd.graph.save_on_cpu():
        again = F.cross_entropy(x, classes)
    assert sb.digest(*torch.autograd.grad(again, x)) == sb.digest(expected)
    logits.add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_results_are_the_same_without_pytorchs_c_interface():
    def results():
        x = torch.arange(6.0).view(2, 3).t()
        with torch.inference_mode():
            inferred = x.exp()
        ys = (x.exp(), x.half() * 2, x.argmax(0), x.sum(), x[:0] + 1, inferred)
        facts = [(y.dtype, y.stride(), y.is_inference(), sb.digest(y)) for y in ys]
        return facts, [y.untyped_storage().resizable() for y in ys]

    expected = results()
    assert not _core.aten_link(b"no such library")
    try:
        assert results() == expected
    finally:
        is_linked = _core.aten_link(os.fsencode(torch._C.__file__))
    assert is_linked or torch.__version__ < "2.14"


def test_a_number_that_first_met_integers_in_another_mode_serves_later_calls():
    ids = torch.arange(3, dtype=torch.int16)
    with torch.inference_mode():
        assert (ids + 1234).tolist() == [1234, 1235, 1236]
    assert torch.vmap(lambda x: x % 4321)(ids).tolist() == [0, 1, 2]
    assert (4321 - (ids + 1234) % 4321).tolist() == [3087, 3086, 3085]
