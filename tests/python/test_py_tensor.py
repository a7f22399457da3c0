"""sb.Tensor: operators, views, casts and the tape, against NumPy and PyTorch."""

import copy
import functools
import operator
import pickle
import threading

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from py_grad_support import check_accuracy
from py_support import assert_same_bits, normal, seeded

import samebits as sb

A, B = normal(1, 37, 65), normal(2, 65)


@pytest.mark.parametrize(
    ("ours", "theirs", "inputs"),
    [
        (operator.add, operator.add, (A, B)),
        (operator.sub, operator.sub, (B, A)),
        (operator.mul, operator.mul, (A, B)),
        (operator.truediv, operator.truediv, (A, B)),
        (operator.neg, operator.neg, (A,)),
        (abs, abs, (A,)),
        (sb.maximum, torch.maximum, (A.round(), B.round())),
        (sb.minimum, torch.minimum, (A.round(), B.round())),
        (sb.relu, torch.relu, (A.round(),)),
        (sb.sqrt, torch.sqrt, (abs(A),)),
        (sb.where, torch.where, (A > 0, A, B)),
        (sb.clamp, torch.clamp, (A, -1.0, 1.0)),
        (sb.clamp, torch.clamp, (A, -abs(B), abs(B))),
        (operator.matmul, operator.matmul, (normal(3, 4, 30, 600), normal(4, 600, 20))),
        (operator.matmul, operator.matmul, (normal(3, 2, 1, 9, 65), normal(4, 3, 65, 20))),
        (operator.matmul, operator.matmul, (B, normal(4, 3, 65, 20))),
        (operator.matmul, operator.matmul, (A, B)),
        (sb.linear, torch.nn.functional.linear, (normal(3, 9, 99, 65), A, normal(5, 37))),
        (lambda a, b: sb.concat([a, b[None], a]), lambda a, b: torch.cat([a, b[None], a]), (A, B)),
        (lambda b: sb.stack([b, b], 1), lambda b: torch.stack([b, b], 1), (B,)),
        (
            lambda a: sb.pad(a, [(1, 2), (0, 3)], 7),
            lambda a: torch.nn.functional.pad(a, (0, 3, 1, 2), value=7),
            (A,),
        ),
        (lambda a: sb.split(a, 5, 1)[3], lambda a: a.split(13, 1)[3], (A,)),
        *[
            (function, function, (A,))
            for function in (
                lambda a: a.T.reshape(5, -1),
                lambda a: a.reshape(37, 5, 13).permute(2, 0, 1).flatten(1),
                lambda a: a.unsqueeze(1).expand(-1, 300, -1).transpose(0, 2).contiguous(),
                lambda a: a[3:30:4, None, -1].squeeze(1),
                lambda a: a[[1, 1, 5], [0, 0, -1]],
                lambda a: a[a > 1],
                lambda a: (2 - a * a) / (3 + a.clone() ** 2),
            )
        ],
    ],
)
def test_accuracy(ours, theirs, inputs):
    check_accuracy(ours, theirs, *inputs)


@seeded(150)
@given(st.data())
def test_subscripts_are_numpys(data):
    x = np.arange(120, dtype=np.int32).reshape(2, 3, 4, 5)
    basic = hnp.basic_indices(x.shape, allow_newaxis=True)
    mixed = st.tuples(
        *(
            st.slices(n)
            | st.integers(-n, n - 1)
            | hnp.arrays(np.int64, 2, elements=st.integers(-n, n - 1))
            for n in x.shape
        )
    )
    masks = st.tuples(st.just(Ellipsis), hnp.arrays(bool, (4, 5)))
    key = data.draw(basic | mixed | masks)
    actual = sb.Tensor(x)[key].numpy()
    assert actual.shape == x[key].shape and np.array_equal(actual, x[key])
    ours, value = sb.Tensor(x), -np.arange(actual.size).reshape(actual.shape)
    ours[key] = x[key] = value
    assert np.array_equal(ours.numpy(), x)


@pytest.mark.parametrize("seed", range(4))
def test_the_gradients_of_many_slices_add_up_as_padded_ones(seed):
    rng = np.random.default_rng(seed)
    values = np.array([-0.0] * 8 + [0.0, 1.0, -1.0, 3e38, 1e-3, np.nan], np.float32)

    def any_key():
        start, stop, step = *rng.integers(-1, 5, 2).tolist(), int(rng.choice([1, 1, 2, -1, -2]))
        cut = [start, slice(start, stop, step), slice(start, None, step)][rng.integers(3)]
        return cut if rng.integers(4) else (slice(None), cut)

    for _ in range(100):
        x = sb.Tensor(np.ones((5, 5), np.float32), requires_grad=True)
        keys = [any_key() for _ in range(rng.integers(2, 7))]
        padded = np.zeros((len(keys), 5, 5), np.float32)
        for whole, key in zip(padded, keys, strict=True):
            whole[key] = rng.choice(values, whole[key].shape)
        grads = [whole[key].ravel() for whole, key in zip(padded, keys, strict=True)]
        sb.concat([x[key].reshape(-1) for key in keys]).backward(np.concatenate(grads))
        with np.errstate(over="ignore"):
            expected = functools.reduce(np.add, padded[::-1])
        assert x.grad.numpy().tobytes() == expected.tobytes(), keys


def test_an_ellipsis_of_no_axes_parts_arrays():
    x, key = np.arange(24).reshape(2, 3, 4), (slice(None), [0], ..., [1])
    assert sb.Tensor(x)[key].tolist() == x[key].tolist()


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int8"])
def test_assigning_through_masks_and_arrays(dtype):
    x = sb.Tensor([[1, -2], [-3, 4]], dtype=dtype)
    x[x < 0] = 0
    x[[1]] += 1
    x[[0, 0], 1] = [7, 8]
    with pytest.raises(ValueError, match="broadcast"):
        x[[0, 1]] = [1, 2, 3]
    assert x.tolist() == [[1, 8], [1, 5]] and x.dtype == dtype


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "float64", "int32"])
def test_in_place_operators_keep_the_type_and_the_memory(dtype):
    whole = sb.Tensor([2, 3], dtype=dtype)
    x = whole[0]
    x += 5
    x *= np.array(2)
    if dtype == "int32":
        x //= 2
        x %= 4
        with pytest.raises(TypeError, match="can't be written into int32"):
            x /= 2
    else:
        x **= 2
    assert whole.tolist() == [3 if dtype == "int32" else 196, 3] and x.dtype == dtype
    same = mask = whole > 999
    mask |= np.array([True, False])
    assert same.tolist() == [True, False]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64"])
def test_bit_operators_are_numpys(dtype):
    def operate(x):
        results = [x & 6, 6 | x, x ^ x[::-1], ~x, x << 2, x >> 1, 1 << x[:2], 64 >> x[:2], ~(x > 2)]
        same = x
        x &= 29
        x |= 64
        x ^= 3
        x <<= 1
        x >>= 2
        return [(np.asarray(y).dtype, y.tolist()) for y in (*results, same)]

    values = np.array([1, 5, 127, -3]).astype(dtype)
    assert operate(sb.Tensor(values)) == operate(values)


def test_methods_are_the_functions():
    x, index = sb.Tensor(A[:3, :3]), np.array([2, 2, 0])
    for name in ("floor", "round", "isnan", "log2", "atan", "prod", "cumprod", "argwhere", "tril"):
        assert sb.digest(getattr(x, name)()) == sb.digest(getattr(sb, name)(x))
    assert sb.digest(x.prod(dim=1, keepdim=True)) == sb.digest(sb.prod(x, 1))
    assert sb.digest(x.triu(diagonal=1)) == sb.digest(np.triu(A[:3, :3], 1))
    assert sb.digest(x.index_add(1, index, x)) == sb.digest(sb.index_add(x, 1, index, x))
    assert np.prod(x, axis=0).shape == (3,) and np.cumprod(x).shape == (9,)
    assert np.round(x).tolist() == np.round(A[:3, :3]).tolist()
    assert_same_bits(np.round(x, 2), np.round(A[:3, :3], 2))


def test_a_range_of_integers_in_any_form():
    for stop in (3, np.int8(3), np.array(3), sb.Tensor(3), torch.tensor(3)):
        assert sb.arange(stop).dtype == np.int64
    assert sb.arange(sb.Tensor(3.0)).dtype == sb.arange(0, 3, 1.0).dtype == np.float32
    with pytest.raises(ValueError, match="step must not be 0"):
        sb.arange(0, 3, 0)


def test_methods_mean_what_numpy_and_pytorch_do():
    x = sb.Tensor(A)
    assert x.to(device=x.device) is x.to() is x.to(x.device, "float32") is x
    assert x.to(dtype=torch.float16).dtype == np.float16
    assert np.argsort(x[0, :2].reshape(2, 1), axis=None).shape == (2,)
    assert sb.expand_dims(x, (0, -1)).squeeze((0, 3)).unsqueeze(dim=1).mT.shape == (37, 65, 1)
    assert x.var(dim=0, correction=1).shape == (65,) and f"{sb.Tensor(0.5)}" == "0.5"
    assert sb.where(x > 0, 1.0, 0.0).dtype == np.float32
    assert_same_bits((x @ sb.pack(x.T)).numpy(), sb.matmul(A, A.T))


def test_torch_bfloat16_stays_torch_bfloat16():
    x = torch.tensor(A).bfloat16()
    assert torch.equal(sb.cast(torch.tensor(A), "bfloat16"), x)
    assert torch.equal(sb.concat([x, x]), torch.cat([x, x]))
    assert torch.equal(sb.transpose(x), x.T) and sb.take(x, 0, 0).dtype == torch.bfloat16


@pytest.mark.parametrize(
    "key", [5, -6, (0, 0, 0), [0, 7], 1.5, "a", np.ones(4, bool), ([0, 1], [0, 1, 2])]
)
def test_bad_subscripts(key):
    with pytest.raises(IndexError):
        sb.Tensor(np.zeros((5, 3)))[key]


def test_sixteen_bit_casts_are_pytorchs():
    every = np.arange(1 << 16, dtype=np.uint32)
    x = np.concatenate(
        [
            (every << 16 | low).view(np.float32)
            for low in (0, 0x1000, 0x3000, 0x7FFF, 0x8000, 0x8001)
        ]
    )
    x = x[~np.isnan(x)]
    for dtype in (torch.float16, torch.bfloat16):
        assert_same_bits(
            sb.Tensor(x).to(dtype).float().numpy(), torch.from_numpy(x).to(dtype).float().numpy()
        )


def test_clamp_passes_the_gradient_at_its_bounds():
    x = sb.Tensor([-2.0, -1, 0, 1, 2], requires_grad=True)
    sb.sum(sb.clamp(x, -1, 1)).backward()
    assert x.grad.tolist() == [0, 1, 1, 1, 0]


def test_a_gradient_passes_through_a_cast_unrounded():
    x = sb.Tensor(B, requires_grad=True)
    x.half().bfloat16().float().backward(B)
    assert_same_bits(x.grad.numpy(), B)
    assert not x.long().requires_grad


def test_integers_saturate_from_floats_and_wrap_otherwise():
    assert sb.cast([np.nan, -1e9, 1e9, -1.9, 1.9], "int8").tolist() == [0, -128, 127, -1, 1]
    small = sb.Tensor(np.array([127, -7], np.int8))
    assert (small + 1).tolist() == [-128, -6] and (small + 1).dtype == np.int8
    assert (small // 2).tolist() == [63, -4] and (small % -2).tolist() == [-1, -1]
    assert (small // 0).tolist() == [0, 0] and (small / 2).tolist() == [63.5, -3.5]
    assert (sb.Tensor([2**53 + 1]) > 2**53).item() is True


def test_each_kind_of_array_gives_its_own():
    for make, kind in (
        (np.asarray, np.ndarray),
        (torch.tensor, torch.Tensor),
        (sb.Tensor, sb.Tensor),
    ):
        x = make(A)
        for result in (
            sb.add(x, 1),
            sb.add(B, x),
            sb.concat([x, x]),
            sb.reshape(x, -1),
            sb.linear(x, A),
        ):
            assert type(result) is kind
    assert (
        type(A + sb.Tensor(B))
        is type(A @ sb.Tensor(B))
        is type(np.float32(2) * sb.Tensor(B))
        is sb.Tensor
    )
    assert not np.shares_memory(sb.reshape(A, -1), A)


def test_data_from_outside_cannot_change_a_gradient():
    source, factor = B.copy(), B.copy()
    x = sb.Tensor(source, requires_grad=True)
    y = x * x + x * factor
    source[:] = factor[:] = 0
    with pytest.raises(ValueError, match="read-only"):
        x.numpy()[:] = 0
    y.backward(np.ones(65))
    assert_same_bits(x.grad.numpy(), B + B + B)


@pytest.mark.parametrize(
    "change",
    [
        lambda x: operator.iadd(x, 1),
        lambda x: x.data.zero_(),
        lambda x: operator.setitem(x, 3, 0.5),
        lambda x: sb.exp(B, out=x[::-1]),
    ],
)
def test_backward_through_changed_data_is_an_error(change):
    x = sb.Tensor(B, requires_grad=True)
    loss = sb.sum(x * x)
    with sb.no_grad():
        change(x)
    with pytest.raises(ValueError, match=r"multiply .* changed in place"):
        loss.backward()
    assert x.grad is None


def test_writing_in_place_never_drops_a_gradient():
    x = sb.Tensor(B, requires_grad=True)
    for write in (
        lambda: operator.isub(x, 1),
        lambda: operator.setitem(x, 0, 1),
        lambda: sb.Tensor(B).copy_(x),
    ):
        with pytest.raises(ValueError, match="requires gradients"):
            write()
    total = sb.Tensor(0.0)
    for i in range(3):
        total += x[i]
    total.backward()
    assert x.grad.tolist()[:4] == [1, 1, 1, 0]
    with sb.no_grad():
        x -= x.grad
    assert x.is_leaf and x.requires_grad and x[0].item() == B[0] - 1


def test_no_grad_is_for_its_thread_alone():
    x, seen = sb.Tensor(B, requires_grad=True), []
    with sb.no_grad():
        other = threading.Thread(target=lambda: seen.append((x * 2).requires_grad))
        other.start()
        other.join()
        seen.append((x * 2).requires_grad)
        with sb.enable_grad():
            seen.append((x * 2).requires_grad)
    assert seen == [True, False, True] and sb.is_grad_enabled()


def test_no_grad_is_reusable_and_covers_generators():
    mode, seen = sb.no_grad(), []

    @mode
    def modes():
        try:
            yield (yield sb.is_grad_enabled())
        finally:
            seen.append(sb.is_grad_enabled())

    for _ in range(2):
        with mode, mode:
            assert not sb.is_grad_enabled()
    running = modes()
    assert next(running) is False and sb.is_grad_enabled() and running.send(3) == 3
    running.close()
    assert seen == [False] and sb.is_grad_enabled() and not mode(sb.is_grad_enabled)()


@pytest.mark.parametrize(
    "call",
    [
        lambda x: sb.mean([[x[0, 0], x[0, 1]]]),
        lambda x: sb.attention(A, A, A, scale=x[0, 0]),
        lambda x: sb.pack(x),
        lambda x: operator.setitem(x, A > 0, 0),
        lambda x: operator.setitem(sb.Tensor(A), [0], x[0]),
    ],
)
def test_no_gradient_is_lost_unnoticed(call):
    x = sb.Tensor(A, requires_grad=True)
    with pytest.raises(ValueError, match="gradients"):
        call(x)
    with sb.no_grad():
        call(x)


def test_second_derivatives_say_so():
    x = sb.Tensor(2.0, requires_grad=True)
    with pytest.raises(NotImplementedError, match="second derivatives"):
        (x * x).backward(create_graph=True)
    (x * x).backward()
    with pytest.raises(ValueError, match="second derivatives"):
        (x.grad * 2).backward()


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float64"])
def test_copies_and_pickles(dtype):
    x = sb.Tensor(A, requires_grad=True, dtype=dtype)
    for other in (copy.deepcopy(x), pickle.loads(pickle.dumps(x))):
        assert sb.digest(other) == sb.digest(x) and other.requires_grad and other.dtype == dtype


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, r"add: b has shape \(37,\).*\(37, 65\)", lambda x: x + np.ones(37)),
        (ValueError, "2405 elements", lambda x: x.reshape(2, -1)),
        (ValueError, "at most 16|0 to 16", lambda x: x.reshape([1] * 40)),
        (ValueError, "axis is 2", lambda x: x.transpose(0, 2)),
        (ValueError, "given twice", lambda x: x.permute(0, 0)),
        (ValueError, "can't be broadcast", lambda x: x.expand(37, 2)),
        (ValueError, "tensor 1 has shape", lambda x: sb.concat([x, x.T])),
        (ValueError, "0 tensors", lambda x: sb.concat([])),
        (ValueError, "widths of axis 0", lambda x: sb.pad(x, -1)),
        (ValueError, "equal parts", lambda x: sb.split(x, 2)),
        (ValueError, r"\(out, in\)", lambda x: sb.linear(x, x.T)),
        (ValueError, "bias has shape", lambda x: sb.linear(x, x, B)),
        (ValueError, "one element", lambda x: x.backward()),
        (ValueError, "gradient has shape", lambda x: x.backward(B)),
        (ValueError, "one of the two bounds", sb.clamp),
        (ValueError, "device 'abacus' is not available", lambda x: x.to("abacus")),
        (TypeError, "must be an integer", lambda x: sb.bitwise_and(x, 2)),
        (TypeError, "only a float tensor", lambda x: sb.Tensor([1], requires_grad=True)),
        (ValueError, "comes after", lambda x: x.flatten(1, 0)),
        (ValueError, "one shape", lambda x: sb.stack([x, x.T])),
        (TypeError, "gives no indices", lambda x: x.max(dim=1)),
        (TypeError, "divides by n", lambda x: x.std(dim=1)),
        (TypeError, "no bfloat16", lambda x: sb.cast(A, "bfloat16")),
        (TypeError, "must be an integer", lambda x: x & x),
        (TypeError, "must be an integer", lambda x: ~x),
        (TypeError, "real numbers", lambda x: sb.Tensor(["a"])),
    ],
)
def test_errors(error, words, call):
    with pytest.raises(error, match=words):
        call(sb.Tensor(A, requires_grad=True))
