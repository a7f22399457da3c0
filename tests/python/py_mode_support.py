"""Running the same call in plain PyTorch and in the mode, and comparing what comes out."""

import dataclasses
import warnings
from collections.abc import Callable

import torch
from torch.utils._pytree import tree_leaves, tree_map

import samebits as sb


@dataclasses.dataclass
class Case:
    """function(*args, **kwargs). It is also run in place and with out=, where it can be."""

    name: str
    function: Callable
    args: tuple
    kwargs: dict = dataclasses.field(default_factory=dict)
    in_place: Callable | None = None
    has_out: bool = False
    select: Callable = lambda result: result  # the part that has gradients


def tensors(value):
    return [x for x in tree_leaves(value) if isinstance(x, torch.Tensor)]


def _fresh(x):
    """A copy with the same strides."""
    if not isinstance(x, torch.Tensor):
        return x
    if x.layout != torch.strided:
        return x.detach().clone().requires_grad_(x.requires_grad)
    copy = torch.empty(0, dtype=x.dtype)
    copy.set_(x.untyped_storage().clone(), x.storage_offset(), x.shape, x.stride())
    return copy.requires_grad_(x.requires_grad)


def _weights(y):
    """Exact numbers, the same in and out of the mode."""
    return ((torch.arange(y.numel()) * 7 % 11 - 4).view(y.shape) * 0.25).to(y.dtype)


def _differentiate(case, args, kwargs):
    results = {"result": case.function(*args, **kwargs)}
    leaves = [x for x in tensors((args, kwargs)) if x.requires_grad]
    ends = [y for y in tensors(case.select(results["result"])) if y.requires_grad]
    ends = [y for y in ends if y.layout == torch.strided and y.is_floating_point()]
    results["arguments"] = tensors((args, kwargs))
    if leaves and ends:
        weights = [_weights(y) for y in ends]
        results["gradients"] = torch.autograd.grad(ends, leaves, weights, materialize_grads=True)
    return results


def run(case):
    """A dict of what each way of calling gives, or of the error that it raises."""

    def attempt(name, way):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                results.update(way(*tree_map(_fresh, (case.args, case.kwargs))))
        except Exception as error:
            results[name] = error

    def into(args, kwargs):
        first = results["result"]
        empty = [x.new_empty(0) for x in tensors(first)]
        out = empty[0] if isinstance(first, torch.Tensor) else empty
        case.function(*args, **kwargs, out=out)
        return {"out": out}

    results = {}
    attempt("result", lambda args, kwargs: _differentiate(case, args, kwargs))
    with torch.no_grad():
        if case.in_place and not isinstance(results["result"], Exception):
            attempt("in place", lambda args, kwargs: {"in place": case.in_place(*args, **kwargs)})
        if case.has_out and not isinstance(results["result"], Exception):
            attempt("out", into)
    return results


def _strides(x):
    return [stride for size, stride in zip(x.shape, x.stride(), strict=True) if size > 1]


def _mismatch(ours, theirs, accuracy, strides):
    if not isinstance(theirs, torch.Tensor):
        ours, theirs = (torch.tensor(x) if isinstance(x, float) else x for x in (ours, theirs))
    if not isinstance(theirs, torch.Tensor) or ours is None:
        return None if ours is theirs or accuracy is None or ours == theirs else f"{ours}, {theirs}"
    if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
        return f"{ours.dtype} {ours.shape}, not {theirs.dtype} {theirs.shape}"
    if accuracy is None or theirs.layout != torch.strided or not theirs.numel():
        return None
    if strides and _strides(ours) != _strides(theirs):
        return f"strides {ours.stride()}, not {theirs.stride()}"
    if theirs.is_complex():
        ours, theirs = (torch.view_as_real(x.resolve_conj()) for x in (ours, theirs))
    if not theirs.is_floating_point():
        return None if torch.equal(ours, theirs) else "the values differ"
    accuracy *= torch.finfo(theirs.dtype).eps if theirs.element_size() == 2 else 2.0**-23
    ours, theirs = ours.detach().double(), theirs.detach().double()
    size = max(theirs.nan_to_num(0, 0, 0).abs().max().item(), 1)
    close = torch.isclose(ours, theirs, 0, accuracy * size, equal_nan=True)
    return (
        None if close.all() else f"{ours[~close][:3].tolist()}, not {theirs[~close][:3].tolist()}"
    )


def disagreements(ours, theirs, accuracy, strides=False):
    """`accuracy` counts last places of the greatest value, or of 1. None compares only shapes."""
    for way, expected in theirs.items():
        found = ours.get(way)
        if isinstance(expected, Exception) or found is None:
            continue
        if isinstance(found, Exception):
            yield f"{way}: {found!r}"
            continue
        pairs = zip(tree_leaves(found), tree_leaves(expected), strict=True)
        for i, (x, y) in enumerate(pairs):
            if problem := _mismatch(x, y, accuracy, strides and way == "result"):
                yield f"{way} {i}: {problem}"


def run_in_mode(cases):
    """Each case's results, and the operators of ours that it reached."""
    found = []
    with sb.torch.deterministic_mode():
        for case in cases:
            before = sb.torch.stats()["operations"]
            results = run(case)
            after = sb.torch.stats()["operations"]
            found.append((results, {name for name in after if after[name] != before.get(name)}))
    return found
