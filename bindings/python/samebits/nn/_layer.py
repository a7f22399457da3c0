"""The door to the C library's layers. A module holds the settings and tensors as attributes, and
passes them in on each call."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from .. import _core
from .._arrays import Array, operand
from .._tensor import Tensor
from ..random import Generator, _chosen
from ._module import Module, Parameter

# The kind's name, inputs, outputs, and what bindings/python/src/layers.c reads for that kind.
Settings: TypeAlias = tuple[str, int, int, tuple[Any, ...]]

# In place of a generator, for a part whose tensors the layer around it makes.
FROM_OWNER = Generator()


class Shown(Module):
    """A module whose `repr` lists the attributes named in `_shown`."""

    _shown: tuple[str, ...] = ()

    def extra_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)!r}" for name in self._shown)


class Layer(Shown):
    _slots: tuple[str, ...] = ()

    def _settings(self) -> Settings:
        raise NotImplementedError

    def _create(self, generator: Generator | None, bias: bool, **parts: "Layer") -> None:
        """Make the tensors, and put those with dotted names in the parts."""
        if generator is FROM_OWNER:
            return
        slots = _chosen(generator)._lend(_core.layer_create, self._settings(), bias)
        for path, tensor, is_buffer in slots:
            part, _, name = path.rpartition(".")
            owner = parts[part] if part else self
            if is_buffer:
                owner.register_buffer(name, tensor)
            else:
                setattr(owner, name, None if tensor is None else Parameter(tensor))
        vars(self).update(parts)
        self._slots = tuple(path for path, _, _ in slots)

    def __setattr__(self, name: str, value: Any) -> None:
        old = vars(self).get(name)
        is_part = any(path.startswith(f"{name}.") for path in self._slots)
        if is_part and type(value) is not type(old):
            raise TypeError(
                f"{type(self).__name__} reads only the tensors of {name}, "
                f"so it must stay a {type(old).__name__}"
            )
        super().__setattr__(name, value)

    def _run(self, x: Array, generator: Generator | None = None, **others: Array | None) -> Tensor:
        """Pass a generator only if the pass draws, since threads then take turns."""
        inputs = [operand("x", x)]
        for name in ("mask", "positions", "edge_index", "edge_weight"):
            value = others.get(name)
            inputs.append(None if value is None else operand(name, value))
        tensors = tuple(operator.attrgetter(path)(self) for path in self._slots)
        arguments = (self._settings(), tensors, self.training)
        forward: Callable[..., tuple[Tensor, int]] = _core.layer_forward
        if generator is None:
            return forward(0, 0, *arguments, *inputs)[0]
        return generator._lend(forward, *arguments, *inputs)
