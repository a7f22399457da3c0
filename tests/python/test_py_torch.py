"""PyTorch tensors in and out."""

import hashlib

import numpy as np
import pytest
from py_support import assert_same_bits, model_matmul, normal, output_of

import samebits as sb

torch = pytest.importorskip("torch")

A, B = normal(0, 5, 300), normal(1, 300, 7)
PRODUCT = model_matmul(A, B)
TYPES = ["float16", "bfloat16", "float32", "float64", "bool", "int8", "uint8", "int16", "int32"]


def negated_lazily(tensor):
    view = torch.complex(tensor, -tensor).conj().imag
    assert view.is_neg()
    return view


def unaligned(tensor):
    memory = bytearray(1) + bytearray(tensor.numpy().tobytes())
    view = torch.frombuffer(memory, dtype=tensor.dtype, offset=1).reshape(tensor.shape)
    assert view.data_ptr() % 4
    return view


LAYOUTS = {
    "plain": torch.clone,
    "transposed": lambda x: x.T.contiguous().T,
    "offset and spread": lambda x: torch.stack([-x, x], -1)[..., 1],
    "negative bit": negated_lazily,
    "unaligned": unaligned,
}


def test_torch_is_not_imported_for_callers_who_lack_it():
    code = "import sys; sb.matmul([[1]], np.ones(1)); sb.digest([1]); print('torch' in sys.modules)"
    assert output_of(code) == "False"


def test_any_tensor_input_makes_the_result_a_tensor():
    a, b = torch.tensor(A), torch.tensor(B)
    for left, right in [(a, b), (a, B), (A, b), (A.tolist(), b), (a, sb.pack(b))]:
        result = sb.matmul(left, right)
        assert type(result) is torch.Tensor
        assert_same_bits(result, PRODUCT)


def test_results_with_no_axes_or_no_elements():
    dot = sb.matmul(torch.tensor(A[2]), torch.tensor(B[:, 3]))
    assert type(dot) is torch.Tensor
    assert_same_bits(dot, PRODUCT[2, 3])
    assert sb.matmul(torch.empty(0, 3), torch.ones(3, 2)).shape == (0, 2)
    assert torch.equal(sb.matmul(torch.empty(2, 0), torch.empty(0, 3)), torch.zeros(2, 3))


@pytest.mark.parametrize("name", [*TYPES, "int64", "uint16", "uint64", "float8_e4m3fn"])
def test_every_real_type(name):
    a = torch.tensor(abs(A) * 20).to(getattr(torch, name))
    assert_same_bits(sb.matmul(a, B), model_matmul(a.float().numpy(), B))


@pytest.mark.parametrize("name", TYPES)
def test_digest_is_of_the_tensors_own_type(name):
    x = torch.tensor(abs(A) * 20).to(getattr(torch, name)).T
    raw = x.contiguous().view(torch.uint8).numpy().tobytes()
    assert sb.digest(x) == hashlib.sha256(raw).hexdigest()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_as_input_and_as_out(layout):
    arrange = LAYOUTS[layout]
    a, b, out = (arrange(torch.tensor(x)) for x in (A, B, np.zeros_like(PRODUCT)))
    version = out._version
    assert sb.matmul(a, b, out=out) is out
    assert out._version > version
    assert_same_bits(out.resolve_neg().clone(), PRODUCT)
    assert sb.digest(a) == sb.digest(A)


def test_expanded_inputs():
    result = sb.matmul(torch.tensor(A).expand(3, -1, -1), B)
    assert_same_bits(result, np.stack([PRODUCT] * 3))


def test_out_decides_the_kind():
    tensor, array = torch.empty(5, 7), np.empty((5, 7), np.float32)
    assert sb.matmul(A, B, out=tensor) is tensor
    assert sb.matmul(torch.tensor(A), B, out=array) is array
    assert_same_bits(tensor, array)


def test_the_callers_tensors_can_still_be_resized():
    a = torch.ones(2, 2)
    sb.matmul(a, a, out=a)
    assert a.resize_(100, 100).shape == (100, 100)


def test_a_gradient_is_never_lost_silently():
    weight = torch.nn.Parameter(torch.tensor(B))
    for function in (sb.matmul, sb.fixed.matmul, lambda _, b: sb.pack(b)):
        with pytest.raises(ValueError, match=r"b\.detach\(\)"):
            function(A, weight)
    with pytest.raises(ValueError, match=r"out\.detach\(\)"):
        sb.matmul(A, B, out=torch.empty(5, 7, requires_grad=True))
    with torch.no_grad():
        assert_same_bits(sb.matmul(A, weight), PRODUCT)
    with torch.inference_mode():
        assert_same_bits(sb.matmul(A, weight, out=torch.empty(5, 7)), PRODUCT)


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_a_forward_mode_gradient_is_not_lost_either():
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(torch.tensor(A), torch.tensor(A))
        with pytest.raises(ValueError, match=r"a\.detach\(\)"):
            sb.matmul(dual, B)
        assert_same_bits(sb.matmul(dual.detach(), B), PRODUCT)


def test_hashes_and_checks_take_tensors_that_require_grad():
    weight = torch.nn.Parameter(torch.tensor(B))
    assert sb.digest(weight) == sb.digest(B)
    assert sb.fixed.spec_hash(A, weight) == sb.fixed.spec_hash(A, B)
    assert sb.fixed.check_overflow(A, weight, verbose=False)


def test_autograd_notices_a_write_to_a_saved_tensor():
    saved = torch.ones(5, 7)
    loss = (torch.ones(5, 7, requires_grad=True) * saved).sum()
    sb.matmul(A, B, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_torchs_flush_to_zero_mode_changes_no_bit():
    tiny = A.astype(np.float64) * 2.0**-135
    expected = model_matmul(tiny, B)
    assert np.all(expected != 0)
    if not torch.set_flush_denormal(True):
        pytest.skip("torch can't flush subnormals on this processor")
    try:
        result = sb.matmul(tiny, B)
        still_flushing = np.float32(2.0**-126) / np.float32(2) == 0
    finally:
        torch.set_flush_denormal(False)
    assert still_flushing
    assert_same_bits(result, expected)


def test_fixed_point_gives_tensors_back():
    result = sb.fixed.matmul(torch.tensor(A), torch.tensor(B))
    assert type(result) is torch.Tensor
    assert_same_bits(result, sb.fixed.matmul(A, B))


@pytest.mark.parametrize(
    ("bad", "error", "words"),
    [
        (torch.ones(2, 2, device="meta"), ValueError, "is on device 'meta'"),
        (torch.eye(2).to_sparse(), TypeError, "is a sparse"),
        (torch.ones(2, 2, dtype=torch.complex64), TypeError, "has dtype torch.complex64"),
        (torch.ones(2, 2, dtype=torch.complex64).conj(), TypeError, "has dtype torch.complex64"),
        (torch.ones([1] * 17), ValueError, "has 17 axes"),
    ],
    ids=["meta", "sparse", "complex", "conjugate bit", "axes"],
)
def test_tensors_that_cant_be_used_are_explained(bad, error, words):
    with pytest.raises(error, match=f"^b {words}"):
        sb.matmul(torch.eye(2), bad)
    with pytest.raises(error, match=f"^out {words}"):
        sb.matmul(torch.eye(2), torch.eye(2), out=bad)


def test_tensors_without_memory_are_explained():
    with pytest.raises(TypeError, match="no memory to read"):
        torch.vmap(sb.matmul)(torch.ones(3, 2, 2), torch.ones(3, 2, 2))
    freed = torch.ones(2, 2)
    views = freed, freed[1]
    freed.untyped_storage().resize_(0)
    for view in views:
        with pytest.raises(TypeError, match="no memory to read"):
            sb.digest(view)
