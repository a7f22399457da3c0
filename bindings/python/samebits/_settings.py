"""Where calls run. No setting changes a bit of any result."""

from typing import SupportsIndex, TypedDict

from . import _core


class Info(TypedDict):
    """What `info` returns."""

    version: str
    contract: int
    hardware: str
    isa: str
    isas: list[str]
    threads: int
    device: str
    devices: list[str]
    formats: list[str]


def info() -> Info:
    """The library's versions, what this machine and build offer, and what is in use."""
    return _core.info()


def set_num_threads(n: SupportsIndex) -> None:
    """Let each later call, from any Python thread, use up to `n` threads (1 to 1024)."""
    _core.set_threads(n)


def get_num_threads() -> int:
    """The most threads that one call uses."""
    return _core.info()["threads"]


def empty_cache() -> None:
    """Give the system back the memory of freed tensors, which is otherwise kept for reuse."""
    _core.empty_cache()
