"""Checking a receipt."""

import os

from .. import _core
from .._json_file import StrPath
from .._receipts import Receipt, Verdict, source
from .._settings import device_name
from ._calls import interruptibly
from ._model import Model


def verify(
    receipt: Receipt,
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
    return Verdict._of(*interruptibly(place, _core.llm_verify, *source(receipt), given))
