"""The type of the C module's `train` namespace."""

from typing import Any, NamedTuple, Protocol

from . import _core
from ._tensor import Tensor


class Settings(NamedTuple):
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


class Train(Protocol):
    def clip_grad_norm(
        self, parameters: dict[str, Tensor], max_norm: float, error_if_nonfinite: bool, /
    ) -> Tensor: ...
    def clip_grad_value(self, parameters: dict[str, Tensor], clip_value: float, /) -> None: ...

    # The caller of these keeps other threads away from the handle.

    def create(self, kind: int, /) -> object: ...
    def add_group(
        self, handle: object, parameters: dict[str, Tensor], settings: Settings, /
    ) -> list[int]:
        """Returns the positions of the tensors that it kept: a tied one counts once."""

    def set_settings(self, handle: object, group: int, settings: Settings, /) -> None: ...
    def get_settings(self, handle: object, /) -> list[tuple[Any, ...]]: ...
    def step(self, handle: object, /) -> None: ...
    def zero_grad(self, handle: object, /) -> None: ...
    def get_histories(self, handle: object, /) -> list[tuple[int, Tensor | None, Tensor | None]]:
        """Each parameter's steps and moments."""

    def restore(
        self,
        handle: object,
        histories: list[tuple[str, int, Tensor | None, Tensor | None]],
        settings: list[Settings],
        /,
    ) -> None:
        """A history starts with a name, for messages. The moments are kept: give fresh copies."""

    # Files. In the dicts to save, a value may be any operand. A generator is (seed, stream).

    def save_file(
        self, path: object, tensors: dict[str, object], metadata: dict[str, str], /
    ) -> None: ...
    def load_file(
        self, path: object, device: str | None, /
    ) -> tuple[dict[str, Tensor], dict[str, str]]: ...
    def save_checkpoint(
        self,
        path: object,
        model: dict[str, object],
        metadata: dict[str, str],
        handle: object,
        generators: list[tuple[int, int]],
        step: int,
        /,
    ) -> None: ...
    def load_checkpoint(
        self,
        path: object,
        model: dict[str, Tensor],
        handle: object,
        generators: int,
        by_default: bool,
        /,
    ) -> tuple[int, dict[str, str], list[tuple[int, int]]]:
        """Takes the number of generators. Those chosen `by_default` may be left as they are."""


train: Train = _core.train
