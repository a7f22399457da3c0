"""Each layer of sb.nn, and its gradients, against PyTorch from the same weights."""

import copy

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from py_grad_support import relative_error, run_ours, run_torch

import samebits as sb
from samebits import nn
from samebits.random import Generator


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def compare(ours, theirs, *inputs, factor=3):
    """The result, all gradients and the buffers. `theirs` gives the state, after a disturbance."""
    with torch.no_grad():
        for i, parameter in enumerate(theirs.parameters()):
            parameter += 0.1 * torch.from_numpy(normal(*parameter.shape, seed=i))
    assert list(ours.state_dict()) == list(theirs.state_dict())
    ours.load_state_dict(theirs.state_dict())

    def outcome(module, results):
        grads = [parameter.grad for parameter in module.parameters()]
        return np.concatenate([np.ravel(x) for x in (*grads, *module.buffers(), [])]), *results

    double = copy.deepcopy(theirs).double()
    actual = outcome(ours, run_ours(ours, inputs))
    single = outcome(theirs, run_torch(theirs, inputs, torch.float32))
    exact = outcome(double, run_torch(double, inputs, torch.float64))
    for i, (x, peer, reference) in enumerate(zip(actual, single, exact, strict=True)):
        assert x.shape == reference.shape
        allowed = max(factor * relative_error(peer, reference), 2**-21)
        assert relative_error(x, reference) <= allowed, i


IDS = np.array([[3, 1, 3, 6], [0, 6, 2, 3]])


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize(
    ("name", "arguments", "shape"),
    [
        ("Linear", (20, 9), (3, 7, 20)),
        ("Linear", (20, 9, False), (20,)),
        ("Embedding", (7, 5), None),
        ("Embedding", (7, 5, -1), None),
        ("Conv1d", (4, 6, 3, 2, 1), (2, 4, 11)),
        ("Conv2d", (4, 6, (3, 2), (1, 2), (2, 0), (2, 1), 2, False), (2, 4, 7, 8)),
        ("Conv2d", (3, 5, (4, 3), 1, "same"), (2, 3, 6, 5)),
        ("LayerNorm", (20,), (3, 7, 20)),
        ("LayerNorm", ((7, 20), 0.1, True, False), (3, 7, 20)),
        ("LayerNorm", ((7, 20), 0.0, False), (3, 7, 20)),
        ("RMSNorm", (20, 0.01), (3, 7, 20)),
        ("BatchNorm1d", (5,), (30, 5)),
        ("BatchNorm1d", (5, 0.1, 0.0, False), (6, 5, 7)),
        ("BatchNorm2d", (5, 1e-5, 0.3), (3, 5, 4, 6)),
        ("BatchNorm2d", (5, 1e-5, 0.3, True, False), (3, 5, 4, 6)),
        *[(name, (), (9, 20)) for name in ("ReLU", "SiLU", "Sigmoid", "Softplus", "Tanh", "GELU")],
        ("GELU", ("tanh",), (9, 20)),
        ("LeakyReLU", (0.3,), (9, 20)),
        ("ELU", (0.3,), (9, 20)),
        ("Softmax", (0,), (9, 20)),
        ("LogSoftmax", (1,), (9, 20)),
        ("MaxPool1d", (3, 2, 1, 2), (2, 3, 12)),
        ("MaxPool2d", (2,), (2, 3, 6, 7)),
        ("AvgPool1d", (3, 2, 1, True, False), (2, 3, 12)),
        ("AvgPool2d", ((2, 3),), (2, 3, 6, 7)),
        ("AdaptiveAvgPool1d", (5,), (2, 3, 12)),
        ("AdaptiveAvgPool2d", ((2, 3),), (2, 3, 6, 7)),
        ("Flatten", (), (2, 3, 4)),
        ("Identity", (), (2, 3)),
    ],
)
def test_pytorchs_layers(name, arguments, shape, training):
    torch.manual_seed(0)
    ours, theirs = (getattr(m, name)(*arguments).train(training) for m in (nn, torch.nn))
    compare(ours, theirs, normal(*shape) if shape else IDS)


def test_the_losses():
    options = {"ignore_index": 3, "reduction": "sum", "label_smoothing": 0.1}
    ours = nn.CrossEntropyLoss(np.ones(7), **options)
    theirs = torch.nn.CrossEntropyLoss(torch.arange(7.0), **options)
    compare(ours, theirs, normal(8, 7), IDS.ravel())
    ours, theirs = nn.MSELoss(reduction="none"), torch.nn.MSELoss(reduction="none")
    compare(ours, theirs, normal(8, 7), normal(8, 7, seed=1))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Linear", (50, 4000)),
        ("Embedding", (400, 50)),
        ("Conv2d", (4, 4000, 3, 1, 0, 1, 2)),
        ("LayerNorm", (5,)),
        ("BatchNorm1d", (5,)),
    ],
)
def test_tensors_start_as_pytorchs_do(name, arguments):
    sb.random.seed(0), torch.manual_seed(0)
    ours, theirs = (getattr(m, name)(*arguments).state_dict() for m in (nn, torch.nn))
    for key, value in theirs.items():
        x, y = ours[key].numpy(), value.numpy()
        assert x.dtype == y.dtype
        gaps = np.quantile(x, [0.02, 0.5, 0.98]) - np.quantile(y, [0.02, 0.5, 0.98])
        assert np.abs(gaps).max() <= 0.1 * y.std(), key


@pytest.mark.parametrize(
    ("make", "name", "stream", "c", "n"),
    [
        (lambda g: nn.Linear(5, 3, generator=g), "bias", 1, 1, 5),
        (lambda g: nn.Conv1d(2, 3, 5, generator=g), "weight", 0, 1, 10),
        (lambda g: nn.TransformerBlock(8, 4, generator=g), "linear2.bias", 11, 1, 32),
        (lambda g: nn.GCNConv(4, 3, generator=g), "lin.weight", 0, 6, 7),
        (lambda g: nn.SAGEConv(4, 3, generator=g), "lin_r.weight", 2, 1, 4),
        (lambda g: nn.GATConv(4, 3, 2, generator=g), "att_dst", 1, 6, 5),
    ],
)
def test_tensors_are_the_documented_draws_as_in_c(make, name, stream, c, n):
    before = sb.random.default_generator.stream
    tensor = make(Generator(9)).state_dict()[name]
    bound = np.sqrt(np.float32(c) / np.float32(n))
    assert tensor.tolist() == Generator(9, stream).uniform(-bound, bound, tensor.shape).tolist()
    assert sb.random.default_generator.stream == before


def test_an_embeddings_padding_starts_as_zero():
    rows = nn.Embedding(4, 3, -2).weight.numpy()
    assert (rows == 0).all(1).tolist() == [False, False, True, False]


def twin(ours, forward):
    """A torch module with the same tensors, that runs `forward(twin, *inputs)`."""

    def mirror(module):
        theirs = type("Twin", (torch.nn.Module,), {"forward": forward})()
        for name, value in module.named_parameters(recurse=False):
            setattr(theirs, name, torch.nn.Parameter(torch.tensor(value.numpy())))
        for name, child in module.named_children():
            setattr(theirs, name, mirror(child))
        return theirs

    return mirror(ours)


def linear(part, x):
    return F.linear(x, part.weight, getattr(part, "bias", None))


def block_in_torch(block, kept=(1, 1)):
    dim = block.width // block.heads

    def norm(part, x):
        if isinstance(block.norm1, nn.RMSNorm):
            return F.rms_norm(x, x.shape[-1:], part.weight, block.eps)
        return F.layer_norm(x, x.shape[-1:], part.weight, getattr(part, "bias", None), block.eps)

    def turn(x, positions):
        rates = block.rotary_base ** (-torch.arange(0, dim, 2, dtype=x.dtype) / dim)
        angles = positions[..., None, :, None] * rates
        (a, b), cos, sin = x.chunk(2, -1), angles.cos(), angles.sin()
        return torch.cat([a * cos - b * sin, b * cos + a * sin], -1)

    def forward(m, x, mask=None, positions=None):
        n = norm(m.norm1, x)
        parts = (m.q_proj, m.k_proj, m.v_proj)
        q, k, v = (linear(part, n).unflatten(-1, (-1, dim)).transpose(-3, -2) for part in parts)
        if block.rotary:
            positions = torch.arange(x.shape[-2]) if positions is None else positions
            q, k = turn(q, positions), turn(k, positions)
        heads = F.scaled_dot_product_attention(q, k, v, mask, 0, block.causal, enable_gqa=True)
        x = x + kept[0] * linear(m.out_proj, heads.transpose(-3, -2).flatten(-2))
        hidden = F.gelu(linear(m.linear1, norm(m.norm2, x)), approximate=block.approximate)
        return x + kept[1] * linear(m.linear2, hidden)

    return twin(block, forward)


VISIBLE = (normal(2, 1, 9, 9) > 0) | np.eye(9, dtype=bool)


@pytest.mark.parametrize(
    ("options", "shape", "others"),
    [
        ({}, (2, 9, 24), ()),
        ({"causal": True, "approximate": "tanh", "eps": 0.1, "hidden": 10}, (9, 24), ()),
        ({"kv_heads": 2, "rotary": True, "norm": "rms", "bias": False}, (2, 9, 24), (VISIBLE,)),
        (
            {"rotary": True, "rotary_base": 50},
            (2, 9, 24),
            (None, np.arange(18).reshape(2, 9) ** 2 % 7),
        ),
        ({"bias": False}, (2, 9, 24), (normal(4, 9, 9),)),
    ],
)
def test_transformer_block(options, shape, others):
    block = nn.TransformerBlock(24, 4, **options, generator=Generator(1))
    compare(block, block_in_torch(block), normal(*shape), *others, factor=5)


def test_a_blocks_dropout():
    generator, x = Generator(2), normal(2, 9, 24)
    block = nn.TransformerBlock(24, 4, dropout=0.5, generator=generator)
    replay = copy.copy(generator)
    kept = [2 * torch.tensor(replay.uniform(size=x.shape).numpy() >= 0.5) for _ in range(2)]
    compare(block, block_in_torch(block, kept), x, factor=5)
    block.eval().zero_grad()
    compare(block, block_in_torch(block), x, factor=5)
    assert generator.stream == replay.stream


NODES = 12
EDGES = np.array(np.nonzero((normal(NODES, NODES) > 0.7) & ~np.eye(NODES, dtype=bool)))


def adjacency(x, edges, weights=None, loops=False):
    """Dense, with a row for each destination."""
    weights = x.new_ones(edges.shape[1]) if weights is None else weights
    start = torch.eye(NODES, dtype=x.dtype) * loops
    return start.index_put((edges[1], edges[0]), weights)


@pytest.mark.parametrize("options", [{}, {"normalize": False, "bias": False}])
@pytest.mark.parametrize("others", [(), (1 + normal(EDGES.shape[1]) ** 2,)])
def test_gcn(options, others):
    ours = nn.GCNConv(6, 5, **options, generator=Generator(1))

    def forward(m, x, edges, weights=None):
        a = adjacency(x, edges, weights, ours.normalize)
        if ours.normalize:
            scale = a.sum(1).rsqrt()
            a = scale[:, None] * a * scale
        return a @ linear(m.lin, x) + getattr(m, "bias", 0)

    compare(ours, twin(ours, forward), normal(NODES, 6), EDGES, *others)


@pytest.mark.parametrize("root_weight", [True, False])
def test_sage(root_weight):
    ours = nn.SAGEConv(6, 5, root_weight=root_weight, generator=Generator(1))

    def forward(m, x, edges):
        a = adjacency(x, edges)
        neighbours = linear(m.lin_l, a @ x / a.sum(1, keepdim=True).clamp(min=1))
        return neighbours + linear(m.lin_r, x) if root_weight else neighbours

    compare(ours, twin(ours, forward), normal(NODES, 6), EDGES)


@pytest.mark.parametrize(("concat", "slope"), [(True, 0.2), (False, 0.0)])
def test_gat(concat, slope):
    ours = nn.GATConv(6, 5, 3, concat, slope, generator=Generator(1))

    def forward(m, x, edges):
        h = linear(m.lin, x).unflatten(1, (3, 5))
        scores = F.leaky_relu((h * m.att_dst).sum(2)[:, None] + (h * m.att_src).sum(2), slope)
        absent = adjacency(x, edges, loops=True)[..., None] == 0
        heads = torch.einsum("ijh,jhc->ihc", scores.masked_fill(absent, -np.inf).softmax(1), h)
        return (heads.flatten(1) if concat else heads.mean(1)) + m.bias

    compare(ours, twin(ours, forward), normal(NODES, 6), EDGES)


def test_layers_take_each_kind_of_array():
    layer, x = nn.TransformerBlock(8, 2), normal(3, 8)
    results = [
        layer(kind(x)) for kind in (np.asarray, torch.from_numpy, sb.Tensor, np.ndarray.tolist)
    ]
    assert all(type(y) is sb.Tensor and y.tolist() == results[0].tolist() for y in results)
    assert layer(normal(0, 3, 8)).shape == (0, 3, 8)


def changed(module, **attributes):
    for name, value in attributes.items():
        setattr(module, name, value)
    return module


@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        (lambda: nn.Linear(-1, 2), ValueError, "Linear: the number of inputs is -1"),
        (lambda: nn.Linear(2.5, 2), TypeError, "integer"),
        (lambda: nn.Linear(3, 2)(normal(2, 4)), ValueError, r"x has shape \(2, 4\)"),
        (lambda: nn.Embedding(3, 2, 3), ValueError, "padding index is 3"),
        (lambda: nn.Embedding(3, 2)([5]), ValueError, "5"),
        (lambda: nn.Conv2d(3, 4, 1, groups=2), ValueError, "groups is 2"),
        (lambda: nn.Conv2d(3, 4, (1, 2, 3)), ValueError, "kernel_size is"),
        (lambda: nn.Conv1d(3, 4, 3, 2, "same"), ValueError, "at stride 1"),
        (lambda: nn.LayerNorm(3, 0.1, False)(normal(4)), ValueError, r"\(3,\) at its end"),
        (lambda: nn.LayerNorm((1,) * 17), ValueError, "at most 16 axes"),
        (lambda: nn.BatchNorm1d(3, momentum=2), ValueError, "momentum is 2"),
        (lambda: nn.BatchNorm2d(3)(normal(2, 3)), ValueError, "must have 4 axes"),
        (lambda: nn.Dropout(-0.1), ValueError, "p is -0.1"),
        (lambda: nn.TransformerBlock(8, 0), ValueError, "heads is 0"),
        (lambda: nn.TransformerBlock(8, 4, kv_heads=3), ValueError, "multiple of the next"),
        (lambda: nn.TransformerBlock(6, 2, rotary=True), ValueError, "even"),
        (lambda: nn.TransformerBlock(8, 2, norm="batch"), ValueError, "norm is 'batch'"),
        (lambda: nn.TransformerBlock(8, 2)(normal(8)), ValueError, r"\(\.\.\., time, 8\)"),
        (lambda: nn.TransformerBlock(8, 2)(normal(2, 8), np.eye(2, dtype=int)), TypeError, "mask"),
        (lambda: changed(nn.TransformerBlock(8, 2), heads=3)(normal(2, 8)), ValueError, "heads 3"),
        (lambda: changed(nn.TransformerBlock(8, 2), q_proj=nn.ReLU()), TypeError, "stay a Linear"),
        (lambda: changed(nn.Linear(2, 2), weight=None)(normal(2)), TypeError, "weight must be"),
        (
            lambda: changed(nn.GATConv(6, 2), att_src=None)(normal(NODES, 6), EDGES),
            TypeError,
            "att_src must be",
        ),
        (lambda: nn.GCNConv(6, 2)(normal(3, 6), EDGES), ValueError, "edge_index"),
    ],
)
def test_errors(action, error, words):
    with pytest.raises(error, match=words):
        action()


def test_batch_norm_stops_tracking():
    ours, theirs, x = nn.BatchNorm1d(3), torch.nn.BatchNorm1d(3), normal(5, 3)
    for training, tracks in ((True, True), (True, False), (False, False)):
        for layer in (ours, theirs):
            layer.train(training).track_running_stats = tracks
        np.testing.assert_allclose(ours(x).numpy(), theirs(torch.tensor(x)).detach(), atol=1e-5)
    assert ours.num_batches_tracked == 1


def test_a_block_takes_an_eps_of_0():
    block = nn.TransformerBlock(4, 1, eps=0, bias=False, generator=Generator())
    assert np.isnan(block(np.ones((1, 4))).numpy()).all()


def test_arguments_that_would_be_ignored_are_refused():
    with pytest.raises(ValueError, match="not rotary"):
        nn.TransformerBlock(4, 1)(normal(2, 4), positions=[3, 4])
    with pytest.raises(ValueError, match="only with normalize"):
        nn.GCNConv(2, 2, add_self_loops=True, normalize=False)
