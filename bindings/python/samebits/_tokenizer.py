"""Text to token ids and back."""

import operator
import os
from array import array
from collections.abc import Iterable
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _core


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} is {type(value).__name__}, but must be a str")
    return value


def _texts(name: str, values: Iterable[str]) -> tuple[str, ...]:
    if isinstance(values, str | bytes):
        raise TypeError(f"{name} is {type(values).__name__}, but must be a list of str")
    return tuple(_text(f"{name}[{i}]", value) for i, value in enumerate(values))


def as_int64(name: str, value: SupportsIndex) -> int:
    number = operator.index(value)
    if not -(2**63) <= number < 2**63:
        raise ValueError(f"{name} is {number}, which does not fit 64 bits")
    return number


def packed_ids(ids: Iterable[SupportsIndex]) -> bytes:
    if isinstance(ids, str | bytes):
        raise TypeError(f"ids is {type(ids).__name__}, but must be a list of integers")
    try:
        return array("q", map(operator.index, ids)).tobytes()
    except OverflowError:
        raise ValueError("ids has a number that does not fit 64 bits") from None


def _limit(max_length: int | None) -> int:
    if max_length is None:
        return 0
    if as_int64("max_length", max_length) < 1:
        raise ValueError(f"max_length is {max_length}, but must be 1 or more")
    return max_length


class DecodeStream:
    """Decodes tokens as they come. The pieces join to what `Tokenizer.decode` gives."""

    def __init__(self, _stream: object, /) -> None:
        self._stream = _stream

    def push(self, *ids: SupportsIndex) -> str:
        """The text that is now certain: whole characters, or nothing yet."""
        return _core.decode_step(self._stream, packed_ids(ids))

    def finish(self) -> str:
        """What was held back. The stream then starts a new text."""
        return _core.decode_step(self._stream)


class Tokenizer:
    """A Hugging Face tokenizer.json, given by its path or its folder's. Threads may share one."""

    def __init__(self, path: str | os.PathLike[str] | _core.TokenizerHandle) -> None:
        if isinstance(path, _core.TokenizerHandle):
            self._handle = path
        else:
            name = os.fsdecode(path)
            file = os.path.join(name, "tokenizer.json") if os.path.isdir(name) else name
            self._handle = _core.load_tokenizer(file)

    def __repr__(self) -> str:
        return f"<samebits.llm.Tokenizer of {self.vocab_size} tokens>"

    @property
    def vocab_size(self) -> int:
        """The largest id plus one, added tokens included."""
        return self._handle.vocab_size()

    def encode(
        self,
        text: str,
        pair: str | None = None,
        *,
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
        truncation: bool = False,
        max_length: int | None = None,
    ) -> list[int]:
        """The ids of a text, or of a pair of them.

        `add_special_tokens` puts tokens such as [CLS] around it, as the file says. With
        `split_special_tokens`, a special token's spelling in the text is ordinary text. A result
        longer than `max_length` is an error, unless `truncation` cuts it to that length, or without
        one to the file's.
        """
        omit = not add_special_tokens
        options = (_limit(max_length), truncation, False, omit, split_special_tokens)
        if pair is None:
            return self._handle.encode(_text("text", text), options)
        both = (_text("text", text), _text("pair", pair))
        ids: list[int] = self._handle.encode_batch(both, True, options)[0][0].tolist()
        return ids

    def encode_batch(
        self,
        texts: Iterable[str],
        pairs: Iterable[str] | None = None,
        *,
        add_special_tokens: bool = True,
        split_special_tokens: bool = False,
        truncation: bool = False,
        max_length: int | None = None,
        pad_to_max_length: bool = False,
    ) -> dict[str, NDArray[np.int64]]:
        """input_ids, attention_mask and token_type_ids, with a row for each text.

        Rows are padded on the right to the longest; with `pad_to_max_length`, to `max_length`, or
        without one to the file's. The other options are those of `encode`.
        """
        firsts = _texts("texts", texts)
        seconds = () if pairs is None else _texts("pairs", pairs)
        if pairs is not None and len(seconds) != len(firsts):
            raise ValueError(f"pairs has {len(seconds)} texts, but texts has {len(firsts)}")
        limit, omit = _limit(max_length), not add_special_tokens
        options = (limit, truncation, pad_to_max_length, omit, split_special_tokens)
        arrays = self._handle.encode_batch(firsts + seconds, pairs is not None, options)
        return dict(zip(("input_ids", "attention_mask", "token_type_ids"), arrays, strict=True))

    def decode(self, ids: Iterable[SupportsIndex], *, skip_special_tokens: bool = False) -> str:
        """The text of the ids, with U+FFFD for bytes that form no character."""
        return self._handle.decode(packed_ids(ids), skip_special_tokens)

    def decode_stream(self, *, skip_special_tokens: bool = False) -> DecodeStream:
        """A decoder for tokens that come one at a time."""
        return DecodeStream(self._handle.new_stream(skip_special_tokens))

    def token_to_id(self, token: str) -> int | None:
        """The id of a token as the file spells it, such as "##ing"."""
        return self._handle.token_to_id(_text("token", token))

    def id_to_token(self, id: SupportsIndex) -> str | None:
        """A token as the file spells it."""
        return self._handle.id_to_token(as_int64("id", id))

    def token_bytes(self, id: SupportsIndex) -> bytes:
        """What a token stands for in the middle of a text, which may be part of a character."""
        return self._handle.token_bytes(as_int64("id", id))

    def is_special(self, id: SupportsIndex) -> bool:
        """Whether `skip_special_tokens` leaves the token out."""
        return self._handle.is_special(as_int64("id", id))
