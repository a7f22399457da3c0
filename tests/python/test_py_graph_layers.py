"""The graph layers against their definitions in plain PyTorch, which really remove self loops."""

import numpy as np
import pytest
import torch
from py_grad_support import relative_error
from py_support import normal

import samebits as sb

NODES, EDGES, FEATURES = 30, 200, 10


def graph():
    """Repeated edges, five self loops, and two nodes that no edge reaches."""
    rng = np.random.default_rng(0)
    destination = rng.integers(0, NODES - 2, EDGES)
    source = (destination + rng.integers(1, NODES, EDGES)) % NODES
    source[:5] = destination[:5] = range(5)
    return np.stack([source, destination])


def add_into(index, rows):
    return rows.new_zeros(NODES, *rows.shape[1:]).index_add(0, index, rows)


def with_loops(edge_index):
    kept = edge_index[0] != edge_index[1]
    return torch.cat([edge_index[:, kept], torch.arange(NODES).expand(2, -1)], 1), kept


def gcn(layer, p, x, edge_index, weights=None):
    weights = x.new_ones(EDGES) if weights is None else weights
    if layer.normalize and layer.add_self_loops:
        looped, kept = with_loops(edge_index)
        own = x.new_ones(NODES).index_put((edge_index[0, ~kept],), weights[~kept])
        edge_index, weights = looped, torch.cat([weights[kept], own])
    source, destination = edge_index
    if layer.normalize:
        scale = add_into(destination, weights) ** -0.5
        scale = scale.masked_fill(scale == torch.inf, 0)
        weights = scale[source] * weights * scale[destination]
    messages = weights[:, None] * (x @ p["lin.weight"].T)[source]
    return add_into(destination, messages) + p.get("bias", 0)


def sage(layer, p, x, edge_index):
    source, destination = edge_index
    counts = add_into(destination, x.new_ones(EDGES, 1)).clamp(min=1)
    y = add_into(destination, x[source]) / counts @ p["lin_l.weight"].T + p.get("lin_l.bias", 0)
    return y + x @ p["lin_r.weight"].T if layer.root_weight else y


def gat(layer, p, x, edge_index):
    source, destination = with_loops(edge_index)[0] if layer.add_self_loops else edge_index
    h = (x @ p["lin.weight"].T).reshape(NODES, layer.heads, -1)
    scores = (h * p["att_src"]).sum(-1)[source] + (h * p["att_dst"]).sum(-1)[destination]
    power = torch.nn.functional.leaky_relu(scores, layer.negative_slope).exp()
    alpha = power / add_into(destination, power)[destination]
    y = add_into(destination, alpha[..., None] * h[source])
    return (y.flatten(1) if layer.concat else y.mean(1)) + p.get("bias", 0)


def check(layer, reference, *weights):
    state = {n: normal(i, *p.shape) / 2 for i, (n, p) in enumerate(layer.named_parameters())}
    layer.load_state_dict(state)
    arrays = [normal(9, NODES, FEATURES), *weights]
    ours = [sb.Tensor(x, requires_grad=True) for x in arrays]
    theirs = [torch.tensor(x).double().requires_grad_() for x in arrays]
    p = {name: torch.tensor(x).double().requires_grad_() for name, x in state.items()}
    y = layer(ours[0], graph().astype(np.int32), *ours[1:])
    exact = reference(layer, p, theirs[0], torch.from_numpy(graph()), *theirs[1:])
    gradient = normal(10, *exact.shape)
    y.backward(gradient)
    exact.backward(torch.from_numpy(gradient).double())
    leaves = zip([*ours, *layer.parameters()], [*theirs, *p.values()], strict=True)
    for actual, expected in [(y, exact.detach()), *((a.grad, b.grad) for a, b in leaves)]:
        assert actual.shape == expected.shape
        assert relative_error(actual.numpy(), expected.numpy()) < 2e-6


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"add_self_loops": False}, {"normalize": False}, {"bias": False}]
)
def test_gcn(options, weighted):
    weights = [np.abs(normal(11, EDGES)) + 0.1] if weighted else []
    check(sb.nn.GCNConv(FEATURES, 7, **options), gcn, *weights)


@pytest.mark.parametrize("options", [{}, {"root_weight": False}, {"bias": False}])
def test_sage(options):
    check(sb.nn.SAGEConv(FEATURES, 7, **options), sage)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"heads": 3},
        {"heads": 4, "concat": False, "negative_slope": 0.05},
        {"heads": 2, "add_self_loops": False, "bias": False},
    ],
)
def test_gat(options):
    check(sb.nn.GATConv(FEATURES, 8, **options), gat)


def test_repeated_self_loops_count_once():
    layer, x = sb.nn.GCNConv(FEATURES, 7), normal(0, NODES, FEATURES)
    repeated = np.concatenate([graph(), graph()[:, :5]], 1)
    assert sb.digest(layer(x, repeated)) == sb.digest(layer(x, graph()[:, 5:]))


@pytest.mark.parametrize("kind", ["GCNConv", "SAGEConv", "GATConv"])
def test_empty_and_bad_graphs(kind):
    layer, x = getattr(sb.nn, kind)(FEATURES, 7), normal(0, NODES, FEATURES)
    assert np.isfinite(layer(x, np.zeros((2, 0), int)).numpy()).all()
    with pytest.raises(ValueError, match=rf"{kind}: edge_index\[0\] holds -1"):
        layer(x, np.array([[-1], [0]]))
    with pytest.raises(ValueError, match=r"must be \(2, edges\)"):
        layer(x, graph().T)
