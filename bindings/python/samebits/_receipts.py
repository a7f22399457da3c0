"""What the verifying of either kind of receipt takes and gives."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from ._json_file import StrPath

Receipt: TypeAlias = Mapping[str, Any] | bytes | StrPath


@dataclass(frozen=True)
class Verdict:
    """True if the receipt holds. Otherwise `difference` names the first thing that differs, such as
    "model", "token" or "text", and `index` is that of the token, input, node or output."""

    difference: str | None
    index: int | None
    message: str

    @classmethod
    def _of(cls, difference: str | None, index: int, message: str) -> Self:
        return cls(difference, index if index >= 0 else None, message)

    @property
    def ok(self) -> bool:
        return self.difference is None

    def __bool__(self) -> bool:
        return self.ok


def source(receipt: Receipt) -> tuple[bytes, bool]:
    """The JSON or its path, and whether it is the path."""
    if isinstance(receipt, Mapping):
        return json.dumps(dict(receipt), allow_nan=False).encode(), False
    if isinstance(receipt, bytes):
        return receipt, False
    if isinstance(receipt, str) and receipt.lstrip("\ufeff \t\r\n").startswith("{"):
        return receipt.encode(), False
    path = os.fsencode(receipt)
    if b"\0" in path:
        raise ValueError("the receipt's path has a NUL")
    return path, True
