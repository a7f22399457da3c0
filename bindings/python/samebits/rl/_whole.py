"""Arguments that must be whole numbers."""

from operator import index
from typing import SupportsIndex


def whole(name: str, value: SupportsIndex) -> int:
    try:
        return index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}, but must be an integer") from None
