"""Modules: trees of named parameters and buffers."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Self

from .._arrays import Array
from .._digest import digest
from .._tensor import Tensor
from ..random import Generator


class Parameter(Tensor):
    """A copy of `data` that a module learns, once it is one of that module's attributes."""

    __slots__ = ("_replaced",)  # set by Module.to, so that an older optimiser can object
    _replaced: bool

    def __new__(cls, data: Array, requires_grad: bool = True, device: object = None) -> Self:
        return super().__new__(cls, data, requires_grad, device)


class IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]


def _distinct(pairs: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Each object under its first name."""
    seen: dict[int, tuple[str, Any]] = {}
    for pair in pairs:
        seen.setdefault(id(pair[1]), pair)
    return iter(seen.values())


class Module:
    """Subclass it and write `forward`. Attributes that are Parameters or Modules belong to it."""

    training = True
    _buffers: Mapping[str, bool] = {}  # whether each is in the state; replaced, never changed

    def forward(self, *arguments: Any, **keywords: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no forward method")

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.forward(*arguments, **keywords)

    def __setattr__(self, name: str, value: Any) -> None:
        old = vars(self).get(name)
        for kind, applies in (
            (Parameter, isinstance(old, Parameter)),
            (Module, isinstance(old, Module)),
            (Tensor, name in self._buffers),
        ):
            if applies and not (value is None or isinstance(value, kind)):
                raise TypeError(f"{name} must stay a {kind.__name__}, not a {type(value).__name__}")
        super().__setattr__(name, value)

    def register_buffer(self, name: str, tensor: Array | None, persistent: bool = True) -> None:
        """Add a tensor that is not learned. If `persistent`, it is in `state_dict()`."""
        if not name or "." in name:
            raise ValueError(f"name is {name!r}, but must not be empty or hold a dot")
        setattr(self, name, tensor if isinstance(tensor, Tensor | None) else Tensor(tensor))
        self._buffers = {**self._buffers, name: persistent}

    # The tree. A shared module or a tied tensor is listed once, but has all its names in the state.

    def _own(self, kind: type) -> Iterator[tuple[str, Any]]:
        return ((name, value) for name, value in vars(self).items() if isinstance(value, kind))

    def _own_buffers(self) -> Iterator[tuple[str, Tensor]]:
        return (
            (name, value)
            for name, value in self._own(Tensor)
            if name in self._buffers and not isinstance(value, Parameter)
        )

    def _own_generators(self) -> Iterable[Generator]:
        """Those that a forward pass may draw from."""
        return (generator for _, generator in self._own(Generator))

    def _walk(
        self, prefix: str = "", above: tuple[int, ...] = ()
    ) -> Iterator[tuple[str, "Module"]]:
        yield prefix, self
        above = (*above, id(self))
        for name, child in self._own(Module):
            if id(child) not in above:
                yield from child._walk(f"{prefix}{name}.", above)

    def named_children(self) -> Iterator[tuple[str, "Module"]]:
        return _distinct(self._own(Module))

    def named_modules(self) -> Iterator[tuple[str, "Module"]]:
        """This module, whose name is "", and all below it."""
        return _distinct((prefix[:-1], module) for prefix, module in self._walk())

    def named_parameters(self, recurse: bool = True) -> Iterator[tuple[str, Parameter]]:
        return _distinct(
            (prefix + name, value)
            for prefix, module in (self._walk() if recurse else [("", self)])
            for name, value in module._own(Parameter)
        )

    def named_buffers(self, recurse: bool = True) -> Iterator[tuple[str, Tensor]]:
        return _distinct(
            (prefix + name, value)
            for prefix, module in (self._walk() if recurse else [("", self)])
            for name, value in module._own_buffers()
        )

    def children(self) -> Iterator["Module"]:
        return (module for _, module in self.named_children())

    def modules(self) -> Iterator["Module"]:
        return (module for _, module in self.named_modules())

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        return (value for _, value in self.named_parameters(recurse))

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        return (value for _, value in self.named_buffers(recurse))

    def apply(self, function: Callable[["Module"], object]) -> Self:
        """Call `function` on each module, children first."""
        for child in self.children():
            child.apply(function)
        function(self)
        return self

    def to(self, device: object) -> Self:
        """Replace the parameters, gradients and buffers that are elsewhere with copies on `device`.

        Ties are kept, and after an error nothing has changed. Make the optimiser afterwards.
        """
        places = [
            (module, name, tensor)
            for module in self.modules()
            for name, tensor in (*module._own(Parameter), *module._own_buffers())
        ]
        distinct = {id(tensor): tensor for _, _, tensor in places}
        target = Tensor((), device=device).device
        moved = {key: _moved(x, target) for key, x in distinct.items() if x.device != target}
        for module, name, tensor in places:
            if id(tensor) in moved:
                vars(module)[name] = moved[id(tensor)]
                if isinstance(tensor, Parameter):
                    tensor._replaced = True
        return self

    def cpu(self) -> Self:
        return self.to("cpu")

    # Training

    def train(self, mode: bool = True) -> Self:
        """Choose how dropout and batch norm behave. Gradients are recorded either way."""
        self.training = bool(mode)
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        return self.train(False)

    def zero_grad(self, set_to_none: bool = True) -> None:
        for parameter in self.parameters():
            if set_to_none:
                parameter.grad = None
            elif parameter.grad is not None:
                parameter.grad.zero_()

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        for parameter in self.parameters():
            parameter.requires_grad = requires_grad
        return self

    # State

    def _state(self) -> dict[str, Tensor]:
        state: dict[str, Tensor] = {}
        for prefix, module in self._walk():
            kept = (pair for pair in module._own_buffers() if module._buffers[pair[0]])
            state.update((prefix + name, x) for name, x in (*module._own(Parameter), *kept))
        return state

    def state_dict(self) -> dict[str, Tensor]:
        """Views of the parameters and buffers, by name. They follow later changes."""
        return {name: tensor.detach() for name, tensor in self._state().items()}

    def load_state_dict(self, state: Mapping[str, Array], strict: bool = True) -> IncompatibleKeys:
        """Copy the values in. After an error nothing has changed.

        A tied tensor needs only one of its names. Unless `strict`, names may be missing or unknown.
        """
        own = self._state()
        given = {name: tensor for name, tensor in own.items() if name in state}
        covered = set(map(id, given.values()))
        keys = IncompatibleKeys(
            [name for name, tensor in own.items() if id(tensor) not in covered],
            [name for name in state if name not in own],
        )
        if strict and any(keys):
            raise ValueError(
                f"the state lacks {keys.missing_keys} and has the unknown {keys.unexpected_keys}"
            )
        staged: dict[int, tuple[str, Tensor]] = {}
        for name, tensor in given.items():
            value = _staged(name, state[name], tensor)
            first, kept = staged.setdefault(id(tensor), (name, value))
            if first != name and digest(kept) != digest(value):
                raise ValueError(f"{first} and {name} are tied, but the state gives two values")
        for name, value in staged.values():
            own[name].detach().copy_(value)
        return keys

    def extra_repr(self) -> str:
        """What `repr` shows of this module's own settings."""
        return ""

    def __repr__(self) -> str:
        children = [f"({name}): {child!r}" for name, child in self._own(Module)]
        inside = "\n".join(filter(None, (self.extra_repr(), *children)))
        if children:
            inside = f"\n{textwrap.indent(inside, '  ')}\n"
        return f"{type(self).__name__}({inside})"


def _moved(tensor: Tensor, device: str) -> Tensor:
    grad = tensor.grad
    learns = tensor.requires_grad or grad is not None
    moved = Tensor.__new__(type(tensor), tensor, learns, device, dtype=tensor.dtype)
    if grad is not None:
        moved.grad = grad.to(device)
    return moved.requires_grad_(tensor.requires_grad)


def _staged(name: str, value: Array, like: Tensor) -> Tensor:
    """A copy, so that it may be a view of another of the module's tensors."""
    try:
        staged = Tensor(value, device=like.device, dtype=like.dtype)
        if not like._is_c_order:  # a buffer whose elements overlap must fail before any write
            like.detach().copy_(like.detach())
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name}: {error}") from error
    if staged.shape != like.shape:
        raise ValueError(f"{name} has shape {staged.shape}, but must have shape {like.shape}")
    return staged
