"""torch.optim. Its foreach and fused forms round differently from the single-tensor one, so each
optimiser gets one form: the library's own step for SGD, Adam and AdamW, and else the single-tensor
one."""

import functools
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import torch

from .. import _core
from . import _state
from ._library import FLOATS, Tensor, survey
from ._patches import wrap
from ._table import raw

_SGD, _ADAM, _ADAMW = range(3)  # sb_optimizer_kind
_FORMS = ("_single_tensor_", "_multi_tensor_", "_fused_")
Step = Callable[..., None]


def _update(name: str, settings: tuple[Any, ...], grad: Tensor, *changed: Tensor) -> None:
    """`changed` is the parameter and its two moments. Other types and strides get stand-ins."""
    dense = [x if x is None else x.float().contiguous() for x in changed]
    _core.aten_update(settings, dense[0], grad.float().contiguous(), *dense[1:])
    for target, source in zip(changed, dense, strict=True):
        if target is not source:
            target.copy_(source)
    torch.autograd.graph.increment_version(
        [x for x in changed if x is not None and not x.is_inference()]
    )
    _state.taken[name] += 1
    if _state.listeners:
        _state.announce(name, changed)


def _adam_steps(tensors: tuple[list[Tensor], ...], decoupled: bool, o: dict[str, Any]) -> None:
    numbers = [float(o[name]) for name in ("lr", "weight_decay", "beta1", "beta2", "eps")]
    kind, name = (_ADAMW, "optim::adamw") if decoupled else (_ADAM, "optim::adam")
    for param, grad, first, second, step in zip(*tensors, strict=True):
        settings = (kind, int(step), False, *numbers, 0, 0, False, o["maximize"])
        _update(name, settings, grad, param, first, second)


def _adam(single: Step, *tensors: list[Tensor], **o: Any) -> None:
    params, grads, firsts, seconds, _, steps = tensors
    if o["amsgrad"] or o["differentiable"] or survey((params, grads)) & ~FLOATS:
        return single(*tensors, **o)
    for step in steps:
        step += 1
    _adam_steps((params, grads, firsts, seconds, steps), o["decoupled_weight_decay"], o)


def _sgd_step(param: Tensor, grad: Tensor, buffer: Tensor, fresh: bool, o: dict[str, Any]) -> None:
    numbers = (float(o["lr"]), float(o["weight_decay"]), 0, 0, 0, o["momentum"], o["dampening"])
    settings = (_SGD, 1, fresh, *numbers, o["nesterov"], o["maximize"])
    _update("optim::sgd", settings, grad, param, buffer, None)


def _sgd(single: Step, params: Any, grads: Any, buffers: Any, **o: Any) -> None:
    if torch.is_grad_enabled() or survey((params, grads)) & ~FLOATS:
        return single(params, grads, buffers, **o)
    for i, (param, grad) in enumerate(zip(params, grads, strict=True)):
        fresh = o["momentum"] != 0 and buffers[i] is None
        if fresh:
            buffers[i] = torch.zeros_like(grad)
        _sgd_step(param, grad, buffers[i] if o["momentum"] != 0 else None, fresh, o)


def _is_scaled(options: dict[str, Any]) -> bool:
    """Whether a GradScaler is at work, which only PyTorch's fused kernels serve."""
    return options.get("grad_scale") is not None or options.get("found_inf") is not None


def _fused_adam(decoupled: bool, *tensors: list[Tensor], **o: Any) -> Any:
    if o["amsgrad"] or _is_scaled(o) or survey(tensors[:4]) & ~FLOATS:
        return NotImplemented
    return _adam_steps((*tensors[:4], tensors[5]), decoupled, o)


raw("_fused_adam_ _fused_adam_.tensor_lr")(functools.partial(_fused_adam, False))
raw("_fused_adamw_ _fused_adamw_.tensor_lr")(functools.partial(_fused_adam, True))


@raw("_fused_sgd_ _fused_sgd_.tensor_lr")
def _fused_sgd(params: Any, grads: Any, buffers: Any, **o: Any) -> Any:
    if _is_scaled(o) or survey((params, grads, buffers)) & ~FLOATS:
        return NotImplemented
    for param, grad, buffer in zip(params, grads, buffers or [None] * len(params), strict=True):
        _sgd_step(param, grad, buffer, o["is_first_step"], o)
    return None


def _instead(step: Step, original: Step, *args: Any, **options: Any) -> None:
    (original if _is_scaled(options) else step)(*args, **options)


def unify_optimizers(stack: ExitStack) -> None:
    own: dict[str, Step] = {"adam": _adam, "sgd": _sgd}
    for path, module in list(sys.modules.items()):
        name = path.removeprefix("torch.optim.").lstrip("_")
        if path.startswith("torch.optim.") and (step := vars(module).get(_FORMS[0] + name)):
            step = functools.partial(own[name], step) if name in own else step
            for form in _FORMS:
                if hasattr(module, form + name):
                    wrap(stack, module, form + name, functools.partial(_instead, step))
