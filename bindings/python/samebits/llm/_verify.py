"""Checking a receipt."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .. import _core
from .._json_file import StrPath
from .._settings import device_name
from ._calls import interruptibly
from ._model import Model


@dataclass(frozen=True)
class Verdict:
    """True if the receipt holds. Otherwise `difference` names the first thing that differs, such as
    "model", "token" or "text", and `index` is the token's, if it is one token's."""

    difference: str | None
    index: int | None
    message: str

    @property
    def ok(self) -> bool:
        return self.difference is None

    def __bool__(self) -> bool:
        return self.ok


def _source(receipt: Mapping[str, Any] | bytes | StrPath) -> tuple[bytes, bool]:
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


def verify(
    receipt: Mapping[str, Any] | bytes | StrPath,
    model: Model | StrPath | None = None,
    *,
    device: object = None,
) -> Verdict:
    """Compute a receipt's claims again, given its dict, its JSON or its path.

    `model` is a loaded model or where one is, in place of the one that the receipt names. Nothing
    is written or downloaded. A receipt that can't be checked raises ValueError or OSError.
    """
    place = device_name(device)
    given: object = None
    if isinstance(model, Model):
        place, given = place or model.device, model._handle
    elif model is not None:
        given = os.fsencode(model)
    difference, index, message = interruptibly(place, _core.llm_verify, *_source(receipt), given)
    return Verdict(difference, index if index >= 0 else None, message)
