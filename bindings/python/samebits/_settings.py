"""Where calls run. No setting changes a bit of any result."""

from typing import SupportsIndex, TypedDict

from . import _core, _torch


class Device(TypedDict):
    """A `software` device emulates a GPU on the CPU. The last three are empty for the CPU."""

    name: str
    hardware: str
    software: bool
    architecture: str
    driver: str
    compiler: str


class Info(TypedDict):
    """What `info` returns."""

    version: str
    contract: int
    hardware: str
    isa: str
    isas: list[str]
    threads: int
    device: str
    software: bool
    devices: list[str]
    device_details: list[Device]
    formats: list[str]


def info() -> Info:
    """The library's versions, what this machine and build offer, and what is in use.

    Listing the GPUs loads their drivers, after which a forked child can't use one.
    """
    (isa, threads), device = _core.settings(), _core.describe(None)
    isas, devices, formats = _core.offers()
    return {
        "version": _core.VERSION,
        "contract": _core.CONTRACT,
        "hardware": device["hardware"],
        "isa": isa,
        "isas": isas,
        "threads": threads,
        "device": device["name"],
        "software": device["software"],
        "devices": [each["name"] for each in devices],
        "device_details": devices,
        "formats": formats,
    }


def device_name(device: object) -> str | None:
    """The library's name for a string or a torch.device. None stands for no choice."""
    return None if device is None else _torch.device_name(device)


def set_num_threads(n: SupportsIndex) -> None:
    """Let each later call, from any Python thread, use up to `n` threads (1 to 1024)."""
    _core.set_threads(n)


def get_num_threads() -> int:
    """The most threads that one call uses."""
    return _core.settings()[1]


def synchronize(device: object = None) -> None:
    """Wait for the work queued on a device, or on all that are in use. Reading waits by itself."""
    _core.synchronize(device_name(device))


def empty_cache(device: object = None) -> None:
    """Give back the memory of freed tensors, which a device, or each in use, keeps for reuse."""
    _core.empty_cache(device_name(device))
