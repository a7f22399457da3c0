"""Each operator that the mode takes over, against plain PyTorch on the samples of its OpInfo."""

import itertools
import warnings

import pytest
import torch
from checkout import EVERYTHING
from py_mode_cases import extra_cases
from py_mode_support import Case, disagreements, run, run_in_mode

import samebits as sb
from samebits.torch import _entries, _table

RANDOM = (
    *("uniform", "normal", "random", "randperm", "bernoulli", "multinomial", "dropout"),
    *("exponential", "cauchy", "geometric", "standard_gamma", "dirichlet"),
)
# In last places. PyTorch's own error is larger where these cancel.
ACCURACY = {torch.float32: 64, torch.bfloat16: 4, torch.float16: 4}
CANCELLING = {
    "cdist",
    "digamma",
    "native_layer_norm",
    "nn.functional.layer_norm",
    "nn.functional.normalize",
}
# Among equal values PyTorch picks any.
TIES = {"argsort", "kthvalue", "median", "msort", "nanmedian", "sort", "topk"}
# In narrow types PyTorch rounds between steps, or keeps its statistics narrow.
STEPWISE = (
    *("interpolate", "upsample", "grid_sample", "native_", "cov", "_rounding", "nll_loss"),
    *("soft_margin_loss", "dot_product_attention", "masked.logsumexp"),
)


def _is_compared(op, dtype):
    if dtype not in op.supported_dtypes("cpu") or "empty" in op.name:
        return False
    return dtype == torch.float32 or not (
        op.name in TIES or any(s in op.full_name for s in STEPWISE)
    )


def _samples(op, dtype, most):
    wants_grad = dtype.is_floating_point and op.supports_autograd
    torch.manual_seed(0)
    samples = op.sample_inputs_func(op, "cpu", dtype, wants_grad)
    samples = list(itertools.islice(samples, most and most**2))
    for s in samples[:: -(-len(samples) // most) or 1] if most else samples:
        if "polygamma" in op.name and s.args[0] > 1 - wants_grad:
            continue  # orders above 1 are refused
        in_place = None if s.broadcasts_input else op.inplace_variant
        arguments = (s.input, *s.args)
        yield Case(
            op.name, op.op, arguments, s.kwargs, in_place, op.supports_out, s.output_process_fn_grad
        )


def _problems(cases, accuracy):
    """What disagrees, and the operators of ours that were compared."""
    problems, reached = [], set()
    for case, (ours, operators) in zip(cases, run_in_mode(cases), strict=True):
        error = ours["result"]
        if isinstance(error, sb.torch.NotReproducibleError) and "can't take" not in str(error):
            continue  # it needs an operator that is not taken over
        theirs = run(case)
        is_random = any(word in name for name in operators for word in RANDOM)
        limit = None if is_random else accuracy * (16 if case.name in CANCELLING else 1)
        problems += (f"{case.name}, {text}" for text in disagreements(ours, theirs, limit, True))
        reached |= set() if isinstance(theirs["result"], Exception) else operators
    return problems, reached


def _compare_on_opinfo(dtype, most):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from torch.testing._internal.common_methods_invocations import op_db

        ops = [op for op in op_db if _is_compared(op, dtype)]
        cases = [case for op in ops for case in _samples(op, dtype, None if EVERYTHING else most)]
    return _problems(cases, ACCURACY.get(dtype, 64))


def _assert_none(problems):
    assert not problems, "\n".join(problems)


@pytest.fixture(scope="module")
def on_opinfo():
    return _compare_on_opinfo(torch.float32, 5)


@pytest.fixture(scope="module")
def on_extras():
    torch.manual_seed(0)
    return _problems(list(extra_cases()), ACCURACY[torch.float32])


def test_results_gradients_and_strides_agree_on_opinfo(on_opinfo):
    _assert_none(on_opinfo[0])


def test_they_agree_where_opinfo_has_no_sample(on_extras):
    _assert_none(on_extras[0])


@pytest.mark.parametrize(
    "dtype",
    [
        torch.bfloat16,
        torch.int64,
        *([torch.float64, torch.float16, torch.uint8, torch.bool] * EVERYTHING),
    ],
    ids=str,
)
def test_other_types_agree_too(dtype):
    _assert_none(_compare_on_opinfo(dtype, 1)[0])


def test_every_operator_that_is_taken_over_was_compared(on_opinfo, on_extras):
    reached = on_opinfo[1] | on_extras[1]
    missed = [name for name in _table.OVERRIDES if name not in reached]
    for name, kernel in _table.KERNELS.items():
        if reached.isdisjoint(form for form, _ in _entries.forms(name, kernel)):
            missed.append(name)
    _assert_none(missed)
