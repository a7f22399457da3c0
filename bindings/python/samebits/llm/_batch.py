"""Sequences that share their passes through a model, and what they give."""

import functools
import json
import operator
import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self, SupportsIndex, TypeAlias

from .. import _core
from .._json_file import StrPath
from .._tokenizer import as_int64, packed_ids

Prompt: TypeAlias = str | Iterable[SupportsIndex]


@dataclass(frozen=True)
class Settings:
    """The arguments of `Model.generate`, and how many of the likeliest tokens a step reports."""

    max_new_tokens: int
    temperature: float
    top_k: int
    top_p: float
    seed: int
    stop: str | Iterable[str] | None = None
    stop_at_end_token: bool = True
    add_special_tokens: bool = True
    alternatives: int = 0

    @functools.cached_property
    def options(self) -> tuple[object, ...]:
        """What the library takes. It checks all that its types can hold."""
        if not 0 <= operator.index(self.seed) < 2**64:
            raise ValueError(f"seed is {self.seed}, but must be from 0 to 2**64 - 1")
        return (
            as_int64("max_new_tokens", self.max_new_tokens),
            self.temperature,
            as_int64("top_k", self.top_k),
            self.top_p,
            operator.index(self.seed),
            (self.stop,) if isinstance(self.stop, str) else tuple(self.stop or ()),
            as_int64("alternatives", self.alternatives),
            self.stop_at_end_token,
            self.add_special_tokens,
        )


@dataclass(frozen=True)
class Step:
    """One new token. `text` is what the continuation gained: whole characters, or nothing yet."""

    token: int
    logprob: float
    text: str
    logits_digest: str
    finish_reason: str | None
    alternatives: dict[int, float]


@dataclass(frozen=True)
class Result:
    """A finished generation. `tokens` are the new ones, and `logprobs` are theirs, before the
    temperature and the cut-offs. `finish_reason` is "stop", "end_token", "length" or "context"."""

    prompt: str
    continuation: str
    prompt_tokens: list[int] = field(repr=False)
    tokens: list[int] = field(repr=False)
    logprobs: list[float] = field(repr=False)
    output_hash: str
    finish_reason: str
    _json: bytes = field(repr=False, compare=False)

    @property
    def text(self) -> str:
        """The prompt and its continuation. `output_hash` is the SHA-256 of this, in UTF-8."""
        return self.prompt + self.continuation

    @property
    def receipt(self) -> dict[str, Any]:
        """A new copy of the receipt, for `json.dump` or `samebits.llm.verify`."""
        receipt: dict[str, Any] = json.loads(self._json)
        return receipt

    def save_receipt(self, path: StrPath) -> None:
        """Write the receipt for `samebits verify`. A failure leaves an existing file as it was."""
        _core.llm_save_receipt(self._json, os.fsencode(path))


def _step(*fields: Any) -> Step:
    token, logprob, text, digest, finish, *top = fields
    return Step(token, logprob, text, digest, finish, dict(zip(*top, strict=True)))


def _encoded(prompt: Prompt) -> bytes:
    if isinstance(prompt, str):
        try:
            return prompt.encode()
        except UnicodeEncodeError as error:
            raise ValueError(f"the prompt has a lone surrogate at index {error.start}") from None
    if isinstance(prompt, bytes | bytearray) or not isinstance(prompt, Iterable):
        raise TypeError(f"the prompt is {type(prompt).__name__}, but must be a str or token ids")
    return packed_ids(prompt)


class Batch:
    """Sequences join and leave between steps, and each gets the bits that it would get alone."""

    def __init__(self, model: object, device: str) -> None:
        self._model = model
        self._context = _core.llm_context(device)
        self._handle = _core.llm_batch(self._context, model)
        self._lock = threading.Lock()

    def add(self, prompt: Prompt, settings: Settings) -> int:
        """Check a request, and give the number of its sequence."""
        data, options = _encoded(prompt), settings.options
        with self._lock:
            return _core.llm_add(self._handle, data, isinstance(prompt, str), options)

    def step(self) -> list[tuple[int, Step]]:
        """One pass through the model: a token for each sequence whose prompt has been read."""
        with self._lock:
            steps = _core.llm_step(self._handle)
        return [(sequence, _step(*rest)) for sequence, *rest in steps]

    def culprit(self) -> int:
        """The sequence that failed the latest step, or -1. Drop it, and the others go on."""
        with self._lock:
            return _core.llm_culprit(self._handle)

    def rate(self, tokens: Iterable[SupportsIndex], alternatives: int) -> list[Step]:
        """Each token but the first, as if it had been drawn, by passes of their own."""
        with self._lock:
            steps = _core.llm_rate(self._context, self._model, packed_ids(tokens), alternatives)
        return [_step(*rest) for _, *rest in steps]

    def take(self, sequence: int) -> Result:
        """Remove a sequence that has finished."""
        with self._lock:
            return Result(*_core.llm_take(self._handle, self._model, sequence))

    def drop(self, sequence: int) -> None:
        """Remove a sequence that is no longer wanted."""
        with self._lock:
            _core.llm_drop(self._handle, sequence)


class Stream:
    """An iterator of the `Step`s of one generation. Each is computed when it is asked for."""

    def __init__(self, _batch: Batch, prompt: Prompt, settings: Settings, /) -> None:
        self._batch = _batch
        self._sequence = _batch.add(prompt, settings)
        self._result: Result | None = None
        self._interrupted = False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Step:
        if self._result is not None:
            raise StopIteration
        if self._interrupted:
            raise RuntimeError("the stream was interrupted, and may have lost a token")
        self._interrupted = True
        while not (steps := self._batch.step()):
            pass  # a long prompt takes several passes
        step = steps[0][1]
        if step.finish_reason:
            self._result = self._batch.take(self._sequence)
        self._interrupted = False
        return step

    def result(self) -> Result:
        """The whole generation, after any steps that are left."""
        while self._result is None:
            next(self)
        return self._result
