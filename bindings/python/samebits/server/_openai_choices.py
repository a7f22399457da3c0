"""One choice of a reply, whole or in the pieces of a stream."""

import codecs
import math
from abc import ABC, abstractmethod
from typing import Any, TypeAlias

from ..llm import Result, Step, Tokenizer
from ._scheduler import Rating

Json: TypeAlias = dict[str, Any]

_REASONS = {"stop": "stop", "end_token": "stop", "length": "length", "context": "length"}
_IMPOSSIBLE = -9999.0  # OpenAI's stand-in, since JSON has no infinity


def _finite(logprob: float) -> float:
    return logprob if math.isfinite(logprob) else _IMPOSSIBLE


def _spelling(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return "bytes:" + "".join(f"\\x{byte:02x}" for byte in data)


class Choice(ABC):
    def __init__(self, tokenizer: Tokenizer, index: int, logprobs: bool, receipt: bool) -> None:
        self._tokenizer, self._index = tokenizer, index
        self._wants_logprobs, self._wants_receipt = logprobs, receipt
        self._has_begun = False

    def render(self, steps: list[Step], result: Result | None, is_piece: bool) -> Json:
        """The steps that follow those already rendered. `result` comes with the last."""
        choice = {
            "index": self._index,
            **self._words("".join(step.text for step in steps), is_piece),
            "logprobs": self._logprobs(steps) if self._wants_logprobs else None,
            "finish_reason": _REASONS[result.finish_reason] if result else None,
        }
        self._has_begun = True
        if result:
            choice["output_hash"] = result.output_hash
            if self._wants_receipt:
                choice["receipt"] = result.receipt
        return choice

    def _bytes(self, token: int) -> bytes:
        """A model may have more tokens than its tokenizer."""
        known = self._tokenizer.id_to_token(token) is not None
        return self._tokenizer.token_bytes(token) if known else b""

    @abstractmethod
    def _words(self, text: str, is_piece: bool) -> Json: ...

    @abstractmethod
    def _logprobs(self, steps: list[Step]) -> Json: ...


class ChatChoice(Choice):
    def _words(self, text: str, is_piece: bool) -> Json:
        role = {} if self._has_begun else {"role": "assistant"}
        return {"delta" if is_piece else "message": {**role, "content": text}}

    def _logprobs(self, steps: list[Step]) -> Json:
        content = [
            self._entry(step.token, step.logprob)
            | {"top_logprobs": [self._entry(*other) for other in step.alternatives.items()]}
            for step in steps
        ]
        return {"content": content, "refusal": None}

    def _entry(self, token: int, logprob: float) -> Json:
        data = self._bytes(token)
        return {"token": _spelling(data), "logprob": _finite(logprob), "bytes": list(data)}


class TextChoice(Choice):
    def __init__(
        self,
        tokenizer: Tokenizer,
        index: int,
        logprobs: bool,
        receipt: bool,
        prompt: str,
        echo: bool,
        rating: Rating | None,
    ) -> None:
        super().__init__(tokenizer, index, logprobs, receipt)
        self._echo = prompt if echo else ""
        self._rating, self._offset = rating, len(prompt)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def _words(self, text: str, is_piece: bool) -> Json:
        return {"text": text if self._has_begun else self._echo + text}

    def _logprobs(self, steps: list[Step]) -> Json:
        tokens = [step.token for step in steps]
        offsets = [self._advance(token) for token in tokens]
        if self._rating and not self._has_begun:
            tokens = self._rating.tokens + tokens
            offsets = self._places(self._rating.tokens) + offsets
            steps = (self._rating.steps or []) + steps
        unrated = [None] * (len(tokens) - len(steps))  # nothing comes before the first token
        return {
            "tokens": [_spelling(self._bytes(token)) for token in tokens],
            "token_logprobs": [*unrated, *(_finite(step.logprob) for step in steps)],
            "top_logprobs": [*unrated, *map(self._top, steps)],
            "text_offset": offsets,
        }

    def _places(self, tokens: list[int]) -> list[int]:
        """Where a prompt's tokens start. Its text may lack a special token, or a first space."""
        decoder, at, places = codecs.getincrementaldecoder("utf-8")("replace"), 0, []
        for token in tokens:
            places.append(at)
            piece = decoder.decode(self._bytes(token))
            if not self._echo.startswith(piece, at):
                piece = "" if self._tokenizer.is_special(token) else piece.removeprefix(" ")
            at = min(at + len(piece), len(self._echo))
        return places

    def _top(self, step: Step) -> dict[str, float]:
        """The token that was drawn is always among them."""
        rated = step.alternatives | {step.token: step.logprob}
        return {_spelling(self._bytes(token)): _finite(logprob) for token, logprob in rated.items()}

    def _advance(self, token: int) -> int:
        start, data = self._offset, self._bytes(token)
        if data and not self._tokenizer.is_special(token):
            self._offset += len(self._decoder.decode(data))
        return start


class PromptChoice(TextChoice):
    """The echo alone."""

    def render(self, steps: list[Step], result: Result | None, is_piece: bool) -> Json:
        return super().render([], None, is_piece) | {"finish_reason": "length"}
