"""Attention and rotary embedding: accuracy, the invariances, and calls from Python."""

from functools import partial

import numpy as np
import pytest
import torch
from py_grad_support import check_accuracy
from py_support import on_the_cpu
from torch.nn.functional import scaled_dot_product_attention as sdpa

import samebits as sb

RNG = np.random.default_rng(0)
LOWEST = np.finfo(np.float32).min


def normal(*shape):
    return RNG.standard_normal(shape, dtype=np.float32)


def assert_same(actual, expected):
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape
    assert actual.tobytes() == expected.tobytes()


def run(q, k, v, grad, **options):
    """The result, and the gradients of q, k and v."""
    leaves = [sb.Tensor(x, requires_grad=True) for x in (q, k, v)]
    result = sb.attention(*leaves, **options)
    result.backward(grad)
    return [result.numpy(), *(x.grad.numpy() for x in leaves)]


def sequence(length):
    """q, k, v and a gradient, with grouped heads."""
    return [normal(1, heads, length, dim) for heads, dim in [(4, 12), (2, 12), (2, 9), (4, 9)]]


def padded(x, before, after, value=np.nan):
    return np.pad(x, [(0, 0), (0, 0), (before, after), (0, 0)], constant_values=value)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("shape", [(2, 3, 50, 64), (1, 1, 1024, 32)])
def test_accuracy(shape, causal):
    ours, theirs = partial(sb.attention, causal=causal), partial(sdpa, is_causal=causal)
    check_accuracy(ours, theirs, normal(*shape), normal(*shape), normal(*shape), factor=5)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"scale": 1.5}, {"scale": 1.5}),
        ({"scale": 0}, {"scale": 0}),
        ({"causal": True, "top_left": True}, {"is_causal": True}),
        ({"causal": True}, {"attn_mask": torch.ones(30, 300, dtype=bool).tril(270)}),
        (
            {"causal": True, "window": 40},
            {"attn_mask": torch.ones(30, 300, dtype=bool).tril(270).triu(231)},
        ),
    ],
)
def test_options_with_grouped_heads(ours, theirs):
    inputs = normal(2, 6, 30, 16), normal(2, 2, 300, 16), normal(2, 2, 300, 24)
    peer = partial(sdpa, enable_gqa=True, **theirs)
    check_accuracy(partial(sb.attention, **ours), peer, *inputs, factor=5)


@pytest.mark.parametrize("shape", [(2, 3, 20, 70), (3, 20, 70), (20, 70), (2, 1, 1, 70)])
def test_masks_and_biases_broadcast(shape):
    inputs = normal(2, 3, 20, 16), normal(2, 3, 70, 16), normal(2, 3, 70, 16)
    mask = normal(*shape) > -0.5
    bias = np.where(mask, normal(*shape), -np.inf).astype(np.float32)
    check_accuracy(sb.attention, sdpa, *inputs, mask, factor=5)
    check_accuracy(sb.attention, sdpa, *inputs, bias, factor=5)
    assert_same(sb.attention(*inputs, bias), sb.attention(*inputs, mask, bias=np.nan_to_num(bias)))


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("length", [5, 256, 600])
@pytest.mark.parametrize(("before", "after"), [(37, 0), (0, 70), (300, 1)])
def test_padding_changes_no_bit(before, after, length, causal):
    inputs = sequence(length)
    real = np.pad(np.ones(length, bool), (before, after))
    mask = real[:, None] & real
    wide = run(*(padded(x, before, after) for x in inputs), mask=mask, causal=causal)
    for actual, expected in zip(wide, run(*inputs, causal=causal), strict=True):
        assert_same(actual, padded(expected, before, after, 0))


@pytest.mark.parametrize("hidden", [False, -np.inf, LOWEST])
def test_masked_keys_may_sit_anywhere_and_hold_anything(hidden):
    q, k, v, grad = sequence(700)
    real = RNG.random(700) < 0.8
    expected = run(q, k[:, :, real], v[:, :, real], grad)
    k[:, :, ~real], v[:, :, ~real] = np.inf, np.nan
    mask = real if hidden is False else np.where(real, 0, hidden).astype(np.float32)
    result, grad_q, *of_keys = run(q, k, v, grad, mask=mask)
    assert_same(result, expected[0])
    assert_same(grad_q, expected[1])
    assert_same(sb.attention(q[:, :, :1], k, v, mask), expected[0][:, :, :1])
    for actual, dense in zip(of_keys, expected[2:], strict=True):
        assert_same(actual[:, :, real], dense)
        assert not actual[:, :, ~real].view(np.uint32).any()


def test_causal_right_padding_needs_no_mask():
    *inputs, grad = sequence(300)
    wide = run(*(padded(x, 0, 90, 3) for x in inputs), padded(grad, 0, 90, 0), causal=True)
    for actual, expected in zip(wide, run(*inputs, grad, causal=True), strict=True):
        assert_same(actual[:, :, :300], expected)


@pytest.mark.parametrize("causal", [False, True])
def test_packed_sequences_equal_separate_ones(causal):
    lengths = [3, 290, 1, 61, 530]
    parts = [sequence(n) for n in lengths]
    parts[2][2][:] = np.nan
    owner = np.repeat(range(len(lengths)), lengths)
    join = partial(np.concatenate, axis=2)
    packed = run(*map(join, zip(*parts, strict=True)), mask=owner[:, None] == owner, causal=causal)
    separate = [run(*part, causal=causal) for part in parts]
    for actual, *expected in zip(packed, *separate, strict=True):
        assert_same(actual, join(expected))


@pytest.mark.parametrize("window", [None, 270])
@pytest.mark.parametrize("chunk", [1, 3, 7, 100])
def test_chunks_against_a_cache_equal_the_plain_run(chunk, window):
    q, k, v, grad = sequence(600)
    result, grad_q, *_ = run(q, k, v, grad, causal=True, window=window)
    for start in range(0, 600, chunk):
        new, old = np.s_[:, :, start : start + chunk], np.s_[:, :, : start + chunk]
        step = run(q[new], k[old], v[old], grad[new], causal=True, window=window)
        assert_same(step[0], result[new])
        assert_same(step[1], grad_q[new])


def test_queries_without_keys_give_zero():
    q, k, v, grad = sequence(20)
    for x in run(q, k, v * np.nan, grad, mask=False) + run(q, k[:, :, :0], v[:, :, :0], grad):
        assert not x.view(np.uint32).any()
    for x in run(np.abs(q), np.full_like(k, -np.inf), v * np.nan, grad):
        assert not x.view(np.uint32).any()


def test_heads_and_batch_may_be_left_out_or_broadcast():
    q, k, v = normal(3, 2, 9, 8), normal(1, 2, 9, 8), normal(1, 2, 9, 8)
    whole = sb.attention(q, k, v)
    assert_same(sb.attention(q[2], k[0], v[0]), whole[2])
    assert_same(sb.attention(q[2, 1], k[0, 1], v[0, 1]), whole[2, 1])


@on_the_cpu
def test_results_follow_the_storage_order():
    x = normal(2, 10, 3, 8).transpose(0, 2, 1, 3)
    for function in (lambda x: sb.attention(x, x, x), sb.rotary):
        assert function(x).strides == x.strides
        assert_same(function(x), function(x.copy()))
        assert function(x.copy()).flags.c_contiguous


def test_three_kinds_of_array():
    x, bias = normal(2, 5, 8), normal(5, 5)
    for kind in (torch.from_numpy, sb.Tensor):
        for mask in (bias, bias > 0):
            result = sb.attention(kind(x), x, x, kind(mask))
            assert type(result) is type(kind(x))
            assert_same(result, sb.attention(x, x, x, mask))
        assert_same(sb.rotary(kind(x), kind(np.arange(5))), sb.rotary(x))
    out = np.empty((8, 5, 2), np.float32).T
    assert sb.attention(x, x, x, out=out) is out
    assert_same(out, sb.attention(x, x, x))


def rotate(x, positions, dim, interleaved, base=10000.0, inv_freq=None):
    """As Hugging Face's models do it, in x's type."""
    if inv_freq is None:
        inv_freq = 1 / base ** (torch.arange(0, dim, 2, dtype=x.dtype) / dim)
    angles = positions[:, None, :, None].to(x.dtype) * inv_freq.to(x.dtype)
    a, b = (x[..., 0:dim:2], x[..., 1:dim:2]) if interleaved else x[..., :dim].chunk(2, -1)
    pair = [a * angles.cos() - b * angles.sin(), b * angles.cos() + a * angles.sin()]
    turned = torch.stack(pair, -1).flatten(-2) if interleaved else torch.cat(pair, -1)
    return torch.cat([turned, x[..., dim:]], -1)


@pytest.mark.parametrize("interleaved", [False, True])
@pytest.mark.parametrize("dim", [64, 24])
@pytest.mark.parametrize("extra", [{}, {"base": 5e5}, {"inv_freq": True}])
def test_rotary_accuracy(dim, interleaved, extra):
    if "inv_freq" in extra:
        extra = {"inv_freq": torch.from_numpy(normal(dim // 2))}
    check_accuracy(
        partial(sb.rotary, rotary_dim=dim, interleaved=interleaved, **extra),
        partial(rotate, dim=dim, interleaved=interleaved, **extra),
        normal(2, 3, 100, 64),
        RNG.integers(0, 4096, (2, 100)),
    )


def test_a_rotary_row_depends_only_on_its_position():
    x = normal(2, 3, 300, 20)
    whole, order = sb.rotary(x), RNG.permutation(300)
    assert_same(sb.rotary(x[:, 1:, 277:278], offset=277), whole[:, 1:, 277:278])
    assert_same(sb.rotary(x[:, :, order], order - 5, offset=5), whole[:, :, order])
    by_time = sb.rotary(x.swapaxes(1, 2), np.arange(300).reshape(1, 300, 1))
    assert_same(by_time.swapaxes(1, 2), whole)


def test_errors():
    x = normal(2, 5, 8)
    for error, words, options in [
        (TypeError, "must be bool", {"mask": np.ones(5, int)}),
        (TypeError, "a float mask is a bias", {"mask": normal(5), "bias": normal(5)}),
        (ValueError, r"mask has shape \(4,\)", {"mask": np.ones(4, bool)}),
        (ValueError, "window is 0", {"causal": True, "window": 0}),
        (ValueError, "scale is nan", {"scale": np.nan}),
        (TypeError, "scale is True", {"scale": True}),
        (ValueError, "scale requires gradients", {"scale": sb.Tensor(2.0, requires_grad=True)}),
    ]:
        with pytest.raises(error, match=words):
            sb.attention(x, x, x, **options)
    for error, words, options in [
        (TypeError, "must be integers", {"positions": normal(5)}),
        (ValueError, "rotary_dim is 0", {"rotary_dim": 0}),
        (ValueError, "base is 0", {"base": 0}),
    ]:
        with pytest.raises(error, match=words):
            sb.rotary(x, **options)
