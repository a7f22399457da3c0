"""Modules that hold other modules."""

import operator
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any, Self

from ._module import Module


def _checked(module: Module) -> Module:
    if not isinstance(module, Module):
        raise TypeError(f"module must be a samebits.nn.Module, not {type(module)}")
    return module


class ModuleList(Module):
    """Modules whose names are their positions."""

    def __init__(self, modules: Iterable[Module] = ()) -> None:
        self.extend(modules)

    def append(self, module: Module) -> Self:
        return self.extend([module])

    def extend(self, modules: Iterable[Module]) -> Self:
        for position, module in enumerate(modules, len(self)):
            setattr(self, str(position), _checked(module))
        return self

    def __iter__(self) -> Iterator[Module]:
        return iter([module for name, module in self._own(Module) if name.isdigit()])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, index: int | slice) -> Any:
        modules = list(self)
        return self._part(modules[index]) if isinstance(index, slice) else modules[index]

    def __setitem__(self, index: int, module: Module) -> None:
        setattr(self, str(range(len(self))[operator.index(index)]), _checked(module))

    def _part(self, modules: list[Module]) -> "ModuleList":
        return ModuleList(modules)


class Sequential(ModuleList):
    """Passes its input through the modules in order."""

    def __init__(self, *modules: Module) -> None:
        super().__init__(modules)

    def forward(self, x: Any) -> Any:
        for module in self:
            x = module(x)
        return x

    def _part(self, modules: list[Module]) -> "Sequential":
        return Sequential(*modules)


class ModuleDict(Module):
    """Modules by name, in the order that they were added."""

    def __init__(self, modules: Mapping[str, Module] | Iterable[tuple[str, Module]] = ()) -> None:
        self.update(modules)

    def update(self, modules: Mapping[str, Module] | Iterable[tuple[str, Module]]) -> None:
        for name, module in dict(modules).items():
            self[name] = module

    def __setitem__(self, name: str, module: Module) -> None:
        if not isinstance(name, str):
            raise TypeError(f"name is {name!r}, but must be a str")
        if not name or "." in name or hasattr(type(self), name):
            raise ValueError(f"name is {name!r}, but must not be empty, dotted or an attribute's")
        setattr(self, name, _checked(module))

    def __getitem__(self, name: str) -> Any:
        return dict(self._own(Module))[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self.keys())

    def keys(self) -> KeysView[str]:
        return dict(self._own(Module)).keys()

    def values(self) -> ValuesView[Module]:
        return dict(self._own(Module)).values()

    def items(self) -> ItemsView[str, Module]:
        return dict(self._own(Module)).items()
