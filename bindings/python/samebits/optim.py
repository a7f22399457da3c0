"""Optimisers and gradient clipping, with PyTorch's names, rules and defaults."""

import itertools
import operator
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, NamedTuple, TypeAlias

from . import _core
from ._tensor import Tensor

__all__ = ["SGD", "Adam", "AdamW", "Optimizer", "clip_grad_norm_", "clip_grad_value_"]

_Params: TypeAlias = Iterable[Tensor] | Iterable[tuple[str, Tensor]] | Iterable[dict[str, Any]]


class _Settings(NamedTuple):
    """sb_optimizer_options."""

    lr: float
    weight_decay: float
    beta1: float
    beta2: float
    eps: float
    momentum: float
    dampening: float
    nesterov: bool
    maximize: bool


def _named(params: Any, first: int = 0) -> dict[str, Tensor]:
    """Tensors, or named ones, under the names that messages give them."""
    if isinstance(params, set | frozenset):
        raise TypeError("params is a set, whose order differs between runs: use a list")
    if isinstance(params, Tensor):
        params = [params]
    elif isinstance(params, Mapping):
        params = params.values()
    return {
        f"parameter {i}": p[1] if isinstance(p, tuple) and len(p) == 2 else p
        for i, p in enumerate(params, first)
    }


def _number(name: str, value: Any) -> float:
    if not hasattr(value, "__float__"):
        raise TypeError(f"{name} is {value!r}, but must be a number")
    return float(value)


def _settings(group: Mapping[str, Any], decoupled: bool) -> _Settings:
    if group.get("decoupled_weight_decay", decoupled) != decoupled and group["weight_decay"]:
        raise ValueError(
            f"decoupled_weight_decay is {not decoupled}, so the settings are "
            f"{'Adam' if decoupled else 'AdamW'}'s"
        )
    if group.get("amsgrad"):
        raise ValueError("amsgrad is not supported")
    betas = group.get("betas", (0, 0))
    if len(betas) != 2:
        raise ValueError(f"betas is {betas!r}, but must be two numbers")
    return _Settings(
        _number("lr", group["lr"]),
        _number("weight_decay", group["weight_decay"]),
        _number("beta1", betas[0]),
        _number("beta2", betas[1]),
        _number("eps", group.get("eps", 0)),
        _number("momentum", group.get("momentum", 0)),
        _number("dampening", group.get("dampening", 0)),
        bool(group.get("nesterov")),
        bool(group["maximize"]),
    )


class Optimizer:
    """What SGD, Adam and AdamW share. A setting in `param_groups` may be changed between steps."""

    _kind: ClassVar[int]
    _moments: ClassVar[tuple[str, ...]]
    _decoupled: ClassVar[bool] = False

    def __init__(self, params: _Params, _defaults: dict[str, Any], /) -> None:
        if isinstance(params, Tensor):
            raise TypeError("params is one tensor, but must be an iterable of them")
        if isinstance(params, set | frozenset | Mapping):
            params = _named(params).values()
        groups: list[Any] = list(params)
        if not groups:
            raise ValueError("params is empty")
        self.defaults = _defaults
        self.param_groups: list[dict[str, Any]] = []
        self._params: list[list[Tensor]] = []
        self._lock = threading.RLock()
        self._handle = _core.optimizer_create(self._kind)
        for group in groups if isinstance(groups[0], dict) else [{"params": groups}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: Mapping[str, Any]) -> None:
        if not isinstance(param_group, Mapping) or "params" not in param_group:
            raise TypeError('a parameter group must be a dict with the key "params"')
        group = {**self.defaults, **param_group}
        with self._lock:
            named = _named(group["params"], sum(map(len, self._params)))
            given = list(named.values())
            settings = _settings(group, self._decoupled)
            kept = _core.optimizer_add_group(self._handle, named, settings)
            group["params"] = [given[i] for i in kept]
            self._params.append(list(group["params"]))
            self.param_groups.append(group)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update the parameters that have a gradient. Calls `closure` first, and returns that."""
        loss = None if closure is None else closure()
        with self._lock:
            if any(hasattr(param, "_replaced") for param in itertools.chain(*self._params)):
                raise ValueError("Module.to has replaced a parameter: make a new optimiser")
            self._push_settings()
            _core.optimizer_step(self._handle)
        return loss

    def zero_grad(self, set_to_none: bool = True) -> None:
        with self._lock:
            if set_to_none:
                _core.optimizer_zero_grad(self._handle)
                return
            for param in itertools.chain(*self._params):
                if param.grad is not None:
                    param.grad.zero_()

    @property
    def state(self) -> dict[Tensor, dict[str, Any]]:
        """The step count and moments of each parameter that has been updated."""
        with self._lock:
            params = list(itertools.chain(*self._params))
            return {params[i]: entry for i, entry in self.state_dict()["state"].items()}

    def state_dict(self) -> dict[str, Any]:
        """The state and settings, in PyTorch's layout. Later steps change its tensors."""
        with self._lock:
            numbers, histories = itertools.count(), _core.optimizer_get_histories(self._handle)
            return {
                "state": {
                    i: {"step": steps, **dict(zip(self._moments, moments, strict=False))}
                    for i, (steps, *moments) in enumerate(histories)
                    if steps
                },
                "param_groups": [
                    {**group, "params": [next(numbers) for _ in group["params"]]}
                    for group in self.param_groups
                ],
            }

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Copy in what `state_dict` gave, here or in PyTorch. An error changes nothing."""
        with self._lock:
            saved = state_dict["param_groups"]
            sizes, ours = [len(group["params"]) for group in saved], list(map(len, self._params))
            if sizes != ours:
                raise ValueError(f"the state has groups of {sizes} parameters, not of {ours}")
            for group in saved:
                if missing := sorted(self.defaults.keys() - group.keys() - {"maximize"}):
                    raise ValueError(f"the state is of another optimiser: it lacks {missing}")
            groups = [
                {"maximize": False, **group, "params": list(params)}
                for group, params in zip(saved, self._params, strict=True)
            ]
            histories = [
                self._history(f"parameter {i}", state_dict["state"].get(i, {}), param.device)
                for group, params in zip(saved, self._params, strict=True)
                for i, param in zip(group["params"], params, strict=True)
            ]
            _core.optimizer_restore(
                self._handle, histories, [_settings(group, self._decoupled) for group in groups]
            )
            for group, loaded in zip(self.param_groups, groups, strict=False):
                group.update(loaded)

    def _history(
        self, name: str, entry: Mapping[str, Any], device: str
    ) -> tuple[str, int, Tensor | None, Tensor | None]:
        first, second, *_ = [
            None if entry.get(key) is None else Tensor(entry[key], device=device, dtype="float32")
            for key in self._moments
        ] + [None]
        return name, int(entry.get("step", first is not None)), first, second

    def _push_settings(self) -> None:
        if len(self.param_groups) != len(self._params) or not all(
            len(group["params"]) == len(params) and all(map(operator.is_, group["params"], params))
            for group, params in zip(self.param_groups, self._params, strict=True)
        ):
            raise ValueError("the parameters in param_groups were changed: use add_param_group")
        for i, group in enumerate(self.param_groups):
            _core.optimizer_set_settings(self._handle, i, _settings(group, self._decoupled))

    def _pull_settings(self) -> None:
        for group, values in zip(
            self.param_groups, _core.optimizer_get_settings(self._handle), strict=False
        ):
            settings = _Settings(*values)
            known = {**settings._asdict(), "betas": (settings.beta1, settings.beta2)}
            group.update({key: known[key] for key in self.defaults})

    def __getstate__(self) -> tuple[dict[str, Any], list[dict[str, Any]], dict[str, Any]]:
        return self.defaults, self.param_groups, self.state_dict()

    def __setstate__(self, state: tuple[Any, Any, Any]) -> None:
        defaults, groups, saved = state
        Optimizer.__init__(self, groups, defaults)
        self.load_state_dict(saved)

    def __repr__(self) -> str:
        groups = [{**group, "params": len(group["params"])} for group in self.param_groups]
        return f"{type(self).__name__}({groups})"


class SGD(Optimizer):
    _kind = 0
    _moments = ("momentum_buffer",)

    def __init__(
        self,
        params: _Params,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        defaults = {"lr": lr, "momentum": momentum, "dampening": dampening, "nesterov": nesterov}
        super().__init__(params, {**defaults, "weight_decay": weight_decay, "maximize": maximize})


class Adam(Optimizer):
    """Weight decay is added to the gradient."""

    _kind = 1
    _moments = ("exp_avg", "exp_avg_sq")

    def __init__(
        self,
        params: _Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        *,
        maximize: bool = False,
    ) -> None:
        defaults = {"lr": lr, "betas": betas, "eps": eps}
        super().__init__(params, {**defaults, "weight_decay": weight_decay, "maximize": maximize})


class AdamW(Adam):
    """Weight decay shrinks the parameter directly."""

    _kind = 2
    _decoupled = True

    def __init__(
        self,
        params: _Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, lr, betas, eps, weight_decay, maximize=maximize)


def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
) -> Tensor:
    """Scale the gradients so that their joint norm is at most `max_norm`; return the old norm."""
    if norm_type != 2:
        raise ValueError(f"norm_type is {norm_type!r}, but only 2 is supported")
    norm: Tensor = _core.clip_grad_norm(
        _named(parameters), _number("max_norm", max_norm), error_if_nonfinite
    )
    return norm


def clip_grad_value_(parameters: Tensor | Iterable[Tensor], clip_value: float) -> None:
    """Clamp each element of the gradients to [-clip_value, clip_value]."""
    _core.clip_grad_value(_named(parameters), _number("clip_value", clip_value))
