"""The mode's bits: they are the library's, and nothing but values and shapes changes them."""

import contextlib
import copy

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint

import samebits as sb
import samebits.fixed

pytestmark = pytest.mark.usefixtures("mode")


@pytest.fixture(scope="module")
def mode():
    with sb.torch.deterministic_mode():
        yield


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def bits(*tensors):
    return sb.digest_all(tensors)


def relaid(x, way):
    """The same values in memory that is laid out in another way."""
    x = x.detach()
    if way == "transposed":
        backwards = tuple(range(x.ndim))[::-1]
        return x.permute(backwards).contiguous().permute(backwards)
    if way == "unaligned":  # as in a mapped safetensors file
        room = torch.frombuffer(bytearray(x.nbytes + 1), dtype=x.dtype, offset=1)
        return room.view(x.shape).copy_(x)
    if way == "gaps":
        return x.new_empty(*x.shape, 3)[..., 1].copy_(x)
    return x.movedim(1, -1).contiguous().movedim(-1, 1) if way == "channels" and x.ndim > 1 else x


# PyTorch's function, the library's, and the shapes of their inputs.
TWINS = {
    "linear": (F.linear, sb.linear, [(3, 70, 300), (40, 300), (40,)]),
    "matmul": (torch.matmul, sb.matmul, [(2, 3, 9, 300), (3, 300, 5)]),
    "linear of a row": (F.linear, sb.linear, [(1, 300), (70, 300), (70,)]),
    "matmul of a row": (torch.matmul, sb.matmul, [(1, 300), (300, 70)]),
    "matmul by a matrix": (torch.matmul, sb.matmul, [(3, 100, 20), (20, 5)]),
    "conv2d": (F.conv2d, sb.conv2d, [(2, 30, 9, 9), (8, 30, 3, 3), (8,)]),
    "max_pool2d": (
        lambda x: F.max_pool2d(x, 3, 2),
        lambda x: sb.max_pool2d(x, 3, 2),
        [(2, 3, 9, 9)],
    ),
    "layer_norm": (lambda x, w: F.layer_norm(x, (70,), w), sb.layer_norm, [(4, 9, 70), (70,)]),
    "rms_norm": (lambda x, w: F.rms_norm(x, (70,), w, 1e-6), sb.rms_norm, [(4, 9, 70), (70,)]),
    "softmax": (lambda x: x.softmax(1), lambda x: sb.softmax(x, 1), [(4, 70, 9)]),
    "attention": (F.scaled_dot_product_attention, sb.attention, [(2, 3, 20, 16)] * 3),
    "gelu": (F.gelu, sb.gelu, [(5, 7, 9)]),
    "tanh": (torch.tanh, sb.tanh, [(5, 7, 9)]),
    "sum": (lambda x: x.sum((0, 2)), lambda x: sb.sum(x, (0, 2)), [(40, 3, 50)]),
    "cross_entropy": (
        lambda x: F.cross_entropy(x, torch.arange(50)),
        lambda x: sb.cross_entropy(x, np.arange(50)),
        [(50, 60)],
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_results_and_gradients_are_the_librarys_for_any_strides_and_gradient_mode(name):
    theirs, ours, shapes = TWINS[name]
    inputs = [torch.randn(shape) for shape in shapes]
    natives = [sb.Tensor(x.numpy(), requires_grad=True) for x in inputs]
    expected = ours(*natives)
    grad = torch.randn(expected.shape)
    expected.backward(grad.numpy())
    for way in ("plain", "transposed", "gaps", "channels", "unaligned"):
        leaves = [relaid(x, way).requires_grad_() for x in inputs]
        y = theirs(*leaves)
        assert bits(y) == bits(expected)
        found = torch.autograd.grad(y, leaves, relaid(grad, way))
        assert bits(*found) == bits(*(x.grad for x in natives))
        for off in (torch.no_grad, torch.inference_mode):
            with off():
                assert bits(theirs(*leaves)) == bits(expected)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("name", TWINS)
def test_narrow_floats_widen_and_round_once(name, dtype):
    function, _, shapes = TWINS[name]
    inputs = [relaid(torch.randn(shape).to(dtype), "gaps") for shape in shapes]
    y = function(*inputs)
    assert y.dtype == dtype and bits(y) == bits(function(*(x.float() for x in inputs)).to(dtype))


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.TransformerEncoder(nn.TransformerEncoderLayer(16, 2, 24, batch_first=True), 2),
        lambda: nn.LSTM(16, 20, 2, batch_first=True),
        lambda: nn.GRU(16, 20, bidirectional=True),
        lambda: nn.Sequential(
            nn.Conv1d(6, 8, 3), nn.BatchNorm1d(8), nn.GroupNorm(2, 8), nn.MaxPool1d(2)
        ),
    ],
)
def test_evaluation_has_no_faster_path_with_other_bits(make):
    model, x, digests = make().eval(), torch.randn(3, 6, 16), set()
    for context in (contextlib.nullcontext, torch.no_grad, torch.inference_mode):
        for way in ("plain", "transposed"):
            with context():
                y = model(relaid(x, way))
            digests.add(bits(y[0] if isinstance(y, tuple) else y))
    assert len(digests) == 1


def trained(make_optimizer, dtype=torch.float32, foreach=None, layout="plain"):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(20, 30, bias=False), nn.Tanh(), nn.Linear(30, 4, bias=False))
    model, x = model.to(dtype), torch.randn(16, 20).to(dtype)
    model[0].weight.data = relaid(model[0].weight, layout)
    optimizer = make_optimizer(model.parameters())

    def closure():
        optimizer.zero_grad()
        loss = model(x).square().mean()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.1, foreach=foreach)
        return loss

    losses = [optimizer.step(closure).item() for _ in range(7)]
    return bits(*model.parameters()), losses


OPTIMIZERS = {
    "SGD": {"lr": 0.1, "momentum": 0.9, "weight_decay": 0.01, "nesterov": True},
    "Adam": {"weight_decay": 0.01},
    "Adam amsgrad": {"amsgrad": True},
    "Adagrad": {"lr_decay": 0.1},
    **{name: {} for name in ("AdamW", "Adadelta", "Adafactor", "Adamax", "ASGD", "NAdam")},
    **{name: {} for name in ("RAdam", "RMSprop", "Rprop", "Muon")},
    "LBFGS": {"lr": 0.01, "max_iter": 2},
}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_single_foreach_and_fused_optimizers_agree(name):
    kind, options = getattr(torch.optim, name.split()[0]), OPTIMIZERS[name]
    defaults = kind([torch.ones(1, 1)], **options).defaults
    ways = [{"foreach": False}, {"foreach": True}, {"fused": True}]
    ways = [way for way in ways if way.keys() <= defaults.keys()] or [{}]
    runs = [
        trained(lambda p, way=way: kind(p, **options, **way), foreach=way.get("foreach"))
        for way in ways
    ]
    digest, losses = runs[0]
    if name != "LBFGS":  # which needs contiguous gradients
        runs += (
            trained(lambda p: kind(p, **options), layout=w) for w in ("transposed", "unaligned")
        )
    assert {run[0] for run in runs} == {digest} and losses[-1] < losses[0]


@pytest.mark.parametrize("name", ["SGD", "Adam", "AdamW"])
def test_steps_are_those_of_the_librarys_optimizers(name):
    start, grads = torch.randn(300), torch.randn(4, 300)
    theirs, ours = nn.Parameter(start.clone()), sb.Tensor(start.numpy(), requires_grad=True)
    options = OPTIMIZERS[name]
    optimizers = (
        getattr(torch.optim, name)([theirs], **options),
        getattr(sb.optim, name)([ours], **options),
    )
    for grad in grads:
        theirs.grad, ours.grad = grad, sb.Tensor(grad.numpy())
        for optimizer in optimizers:
            optimizer.step()
    assert bits(theirs) == bits(ours)


def test_narrow_parameters_train_alike_in_every_form():
    runs = [
        trained(lambda p, f=f: torch.optim.AdamW(p, 0.01, fused=f), torch.bfloat16) for f in (0, 1)
    ]
    assert runs[0] == runs[1] and runs[0][1][-1] < runs[0][1][0]


def test_a_step_is_seen_by_a_backward_pass_that_needs_the_old_weights():
    weight = nn.Parameter(torch.ones(3))
    loss, weight.grad = weight.square().sum(), torch.ones(3)
    torch.optim.Adam([weight]).step()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("p", [0.1, 0.15, 0.3, 0.5, 0.77, 1.0])
def test_every_form_of_dropout_agrees(p):
    x, grad, digests = torch.randn(40, 50), torch.randn(40, 50), set()
    forms = (
        lambda x: F.dropout(x, p),
        lambda x: F.dropout(x.clone(), p, inplace=True),
        lambda x: torch.native_dropout(x, p, True)[0],
    )
    for form in forms:
        for way in ("plain", "transposed"):
            torch.manual_seed(1)
            y = form(leaf := relaid(x, way).requires_grad_())
            digests.add(bits(y, *torch.autograd.grad(y, leaf, grad)))
    assert len(digests) == 1 and abs((y == 0).float().mean() - p) < 0.04


def test_checkpointing_replays_the_random_numbers():
    model, x = (
        nn.TransformerEncoderLayer(16, 2, 24, 0.15),
        torch.randn(5, 3, 16, requires_grad=True),
    )
    digests = set()
    for reentrant in (None, False, True):
        torch.manual_seed(1)
        own = copy.deepcopy(model)
        y = own(x) if reentrant is None else checkpoint(own, x, use_reentrant=reentrant)
        y.square().sum().backward()
        digests.add(bits(y, *(p.grad for p in own.parameters()), torch.rand(3)))
    assert len(digests) == 1


def test_a_draw_is_philox_keyed_by_one_word_of_the_generator():
    words = np.random.MT19937()
    words._legacy_seeding(7)  # as PyTorch seeds its Mersenne Twister
    high, low = map(int, words.random_raw(2))
    expected = sb.random.Generator((high << 32 | low) % 2**63).normal(size=(5, 40))
    own, state = torch.Generator().manual_seed(7), torch.get_rng_state()
    assert bits(torch.randn(5, 40, generator=own)) == bits(expected)
    assert torch.equal(state, torch.get_rng_state())
    torch.manual_seed(7)
    assert bits(torch.empty(40, 5).t().normal_()) == bits(expected)
    state, first = torch.get_rng_state(), torch.rand(9)
    torch.set_rng_state(state)
    assert bits(torch.rand(9)) == bits(first) != bits(torch.rand(9))


D = torch.distributions
DISTRIBUTIONS = {
    "Normal": (1.0, 2.0),
    "Uniform": (-1.0, 3.0),
    "Exponential": (2.0,),
    "Bernoulli": (0.3,),
    "Geometric": (0.3,),
    "Laplace": (1.0, 2.0),
    "Gumbel": (1.0, 2.0),
    "LogNormal": (0.0, 0.4),
    "Gamma": (torch.tensor([0.3, 1.0, 40.0]), 2.0),
    "Beta": (0.4, 2.0),
    "MultivariateNormal": (torch.ones(2), torch.tensor([[2.0, 0.5], [0.5, 1.0]])),
    "Dirichlet": (torch.tensor([0.5, 2.0, 3.0]),),
    "OneHotCategorical": (torch.tensor([0.2, 0.0, 0.8]),),
}


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_samples_have_their_distributions_moments(name):
    distribution, n = getattr(D, name)(*DISTRIBUTIONS[name]), 20000
    x = distribution.sample((n,))
    assert ((x.mean(0) - distribution.mean).abs() <= 5 * distribution.stddev / n**0.5).all()
    assert torch.allclose(x.var(0), distribution.variance, rtol=0.15)
    assert distribution.log_prob(x).isfinite().all()


def test_other_draws_have_their_shapes():
    n, weights = 20000, torch.tensor([1.0, 0.0, 3.0, 4.0])
    firsts = torch.multinomial(weights.expand(n, 4), 3)
    assert (firsts.sort().values == torch.tensor([0, 2, 3])).all()
    assert torch.allclose(firsts[:, 0].bincount() / n, weights / 8, atol=0.02)
    assert torch.equal(torch.randperm(50).sort().values, torch.arange(50))
    assert torch.randint(-2, 3, (n,)).unique().tolist() == [-2, -1, 0, 1, 2]
    assert torch.rand(n, dtype=torch.bfloat16).max() < 1
    quartiles = torch.empty(n).cauchy_(1, 2).quantile(torch.tensor([0.25, 0.75]))
    assert torch.allclose(quartiles, torch.tensor([-1.0, 3.0]), atol=0.2)
    assert abs(torch.empty(n).geometric_(0.25).mean() - 4) < 0.15
    assert abs(torch.empty(n).log_normal_(1, 0.5).log().std() - 0.5) < 0.02
    cut = nn.init.trunc_normal_(torch.empty(n), a=-1, b=1)
    assert cut.abs().max() <= 1 and abs(cut.std() - 0.5396) < 0.01
    q = nn.init.orthogonal_(torch.empty(8, 30))
    assert torch.allclose(q @ q.T, torch.eye(8), atol=1e-6)


def test_of_equal_indices_the_last_stays_and_sums_go_in_order():
    index, values = torch.randint(7, (9000,)), torch.randn(9000)
    last, total = np.zeros(7, np.float32), np.zeros(7, np.float32)
    for i, value in zip(index.tolist(), values.numpy(), strict=True):
        last[i], total[i] = value, total[i] + value
    zeros, column = torch.zeros(7), torch.zeros_like(index)
    assert {
        bits(zeros.index_put((index,), values)),
        bits(zeros[:, None].index_put((index - 7, column), values)),
        bits(zeros.scatter(0, index, values)),
        bits(zeros.index_copy(0, index, values)),
    } == {bits(last)}
    assert {
        bits(zeros.index_put((index,), values, accumulate=True)),
        bits(zeros.scatter_add(0, index, values)),
        bits(zeros.index_add(0, index, values)),
    } == {bits(total)}


def test_a_row_times_a_large_weight_has_the_librarys_bits():
    x, weight = torch.randn(1, 1, 800), torch.randn(4000, 800)
    y = F.linear(x, weight)
    assert y.shape == (1, 1, 4000) and bits(y) == bits(sb.linear(x, weight))


@pytest.mark.parametrize("rows", [1, 2, 7, 70])
@pytest.mark.parametrize(("depth", "columns"), [(1, 40), (5, 3), (800, 1), (800, 83), (64, 1024)])
def test_no_kernel_of_a_product_needs_aligned_factors(rows, depth, columns):
    """They are read in place."""
    inputs = torch.randn(rows, depth), torch.randn(columns, depth), torch.randn(columns)
    x, weight, bias = (relaid(each, "unaligned") for each in inputs)
    across = relaid(weight.T, "unaligned")
    found = F.linear(x, weight, bias), torch.addmm(bias, x, across), x @ across + bias
    assert set(map(bits, found)) == {bits(sb.linear(*inputs))}


def test_unaligned_tensors_are_written_in_place():
    x, y = (relaid(torch.zeros(5, 9), way)[:, ::2] for way in ("plain", "unaligned"))
    for each in (x, y):
        each.normal_(generator=torch.Generator().manual_seed(1)).exp_()
    assert bits(x._base) == bits(y._base) and x.min() > 0


def test_float64_is_ordered_without_rounding():
    values = np.array([1 + 2e-16, 1, -0.0, 0, -3, -3 - 5e-16, 1 + 2e-16, -np.inf])
    x = torch.from_numpy(values)
    assert x.argsort().tolist() == values.argsort(kind="stable").tolist()
    assert (x.argmax(), x[:7].argmin(), x.max().item()) == (0, 5, values[0])
    assert x[2:4].min().signbit() and not x[2:4].max().signbit()
    x[4] = -np.nan
    assert x.min().isnan() and x.max().isnan() and x.argmin() == x.argmax() == x.argsort()[-1] == 4


def test_casts_and_zeros_follow_the_contract():
    x = torch.tensor([float("nan"), 1e30, -1e30, -1.5])
    assert x.int().tolist() == [0, 2**31 - 1, -(2**31), -1]
    assert x.bfloat16().view(torch.int16)[0] == 0x7FC0
    zeros = torch.tensor([0.0, -0.0] * 20)
    assert not torch.maximum(zeros, zeros.flip(0)).signbit().any()
    assert bits(torch.arange(99).sqrt()) == bits(np.sqrt(np.arange(99, dtype=np.float32)))


def test_fixed_point_products_are_dis():
    a, b, bias = torch.randn(2, 5, 40), torch.randn(40, 3), torch.randn(3)
    expected = torch.stack([sb.fixed.matmul(x, b) for x in a])
    with sb.torch.deterministic_mode(fixed_point=True):
        found = a @ b, torch.bmm(a, b.expand(2, -1, -1)), torch.stack([x.mm(b) for x in a])
        assert {bits(y) for y in found} == {bits(expected)}
        assert bits(F.linear(a, b.T, bias)) == bits(expected + bias)
        assert bits(a[0] @ b[:, 0]) == bits(expected[0, :, 0])
        with pytest.raises(OverflowError):
            (a * 1e9) @ (b * 1e9)
    assert bits(a @ b) == bits(sb.matmul(a, b)) != bits(expected)


def test_transforms_work_on_the_overridden_operators():
    x, w = torch.randn(4, 5, 8), torch.randn(8, 8)

    def loss(w, x):
        h = F.rms_norm(F.linear(x, w), (8,))
        return F.cross_entropy(F.scaled_dot_product_attention(h, h, h), torch.arange(5))

    each = torch.func.vmap(torch.func.grad(loss), (None, 0))(w, x)
    (first,) = torch.autograd.grad(loss(leaf := w.clone().requires_grad_(), x[0]), leaf)
    assert torch.allclose(each[0], first, atol=1e-5)
    _, slope = torch.func.jvp(lambda w: loss(w, x[0]), (w,), (first,))
    assert torch.allclose(slope, first.square().sum(), rtol=1e-4)
