"""Comparing tensors by their bits, on their own device."""

import hashlib

import torch

from .._library import Tensor

_WORDS = {1: torch.uint8, 2: torch.int16, 4: torch.int32}
_WIDTH = 1023  # odd, so that a change of every sign shows in a row's sum


def _words(x: Tensor) -> Tensor:
    x = x.detach()
    if x.is_quantized:
        x = x.int_repr()
    elif x.is_nested or x.layout != torch.strided:
        x = x._values() if x.is_sparse else x.values()
    flat = x.resolve_conj().resolve_neg().contiguous().as_strided((x.numel(),), (1,))
    return flat.view(_WORDS.get(x.element_size(), torch.int64))


def _kind(x: Tensor) -> str:
    return f"{x.dtype} {'nested' if x.is_nested else tuple(x.shape)}"


def same_bits(a: Tensor, b: Tensor) -> bool:
    return _kind(a) == _kind(b) and bool(torch.equal(_words(a), _words(b.to(a.device))))


def fingerprint(*tensors: Tensor) -> bytes:
    """A check against accidents. Of a large tensor, only integer sums of rows and columns are
    hashed, so that it costs two reads and little leaves the device."""
    state = hashlib.sha256()
    for x in tensors:
        words = _words(x)
        if (rows := len(words) // _WIDTH) > 16:
            table = words[: rows * _WIDTH].view(rows, _WIDTH)
            sums = (table.sum(axis, dtype=words.dtype) for axis in (0, 1))
            words = torch.cat((*sums, words[rows * _WIDTH :]))
        state.update(_kind(x).encode() + words.cpu().numpy().tobytes())
    return state.digest()[:8]
