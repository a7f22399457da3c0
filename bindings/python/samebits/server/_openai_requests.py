"""OpenAI's requests. A parameter that we can't honour is refused, never ignored."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from ..llm._batch import Prompt, Settings
from ._errors import Refusal

_Neutral: TypeAlias = Mapping[str, Sequence[object]]

_MOST_ALTERNATIVES = 20
# These describe the caller, and ask nothing of the reply.
_LABELS = ("user", "metadata", "safety_identifier", "prompt_cache_key")


class Fields(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True, allow_inf_nan=False)

    # For parameters that we lack, the values besides null that ask for what we do anyway.
    neutral: ClassVar[_Neutral] = {}

    def check(self, within: str = "") -> None:
        for name, value in (self.model_extra or {}).items():
            if (
                value is not None
                and name not in _LABELS
                and value not in self.neutral.get(name, ())
            ):
                param = f"{within}{name[:100]}"
                message = f"'{param}' is not supported, or not with that value"
                raise Refusal(400, message, param, "unsupported_parameter")


class StreamOptions(Fields):
    neutral: ClassVar[_Neutral] = {"include_obfuscation": [False]}

    include_usage: bool | None = None


class Shared(Fields):
    neutral: ClassVar[_Neutral] = {
        "frequency_penalty": [0],
        "presence_penalty": [0],
        "logit_bias": [{}],
        "best_of": [1],
        "suffix": [""],
        "tools": [[]],
        "tool_choice": ["none", "auto"],
        "functions": [[]],
        "function_call": ["none", "auto"],
        "parallel_tool_calls": [False, True],
        "response_format": [{"type": "text"}],
        "modalities": [["text"]],
        "service_tier": ["auto", "default"],
        "store": [False],
    }

    model: str
    max_tokens: int | None = Field(None, ge=1)
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=0, lt=2**31)
    seed: int | None = Field(None, ge=-(2**63), lt=2**64)
    stop: str | list[str] | None = None
    n: int | None = Field(None, ge=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    receipt: bool | None = None

    def check(self, within: str = "") -> None:
        super().check()
        if self.stream_options:
            self.stream_options.check("stream_options.")
            if not self.stream:
                raise Refusal(400, "stream_options needs stream to be true", "stream_options")

    def settings(self, default_tokens: int, alternatives: int | None, is_chat: bool) -> Settings:
        return Settings(
            max_new_tokens=self.max_tokens or default_tokens,
            temperature=1.0 if self.temperature is None else self.temperature,
            top_k=self.top_k or 0,
            top_p=1.0 if self.top_p is None else self.top_p,
            seed=self.seed or 0,
            stop=self.stop,
            add_special_tokens=not is_chat,
            alternatives=alternatives or 0,
        )


class CompletionRequest(Shared):
    prompt: str | list[str] | list[int] | list[list[int]]
    max_tokens: int | None = Field(None, ge=0)
    logprobs: int | None = Field(None, ge=0, le=_MOST_ALTERNATIVES)
    echo: bool | None = None

    def check(self, within: str = "") -> None:
        super().check()
        if self.max_tokens == 0 and (self.receipt or not self.echo):
            raise Refusal(400, "max_tokens may be 0 only with echo, and no receipt", "max_tokens")
        if self.n and self.n > 1 and (self.model_extra or {}).get("best_of"):
            raise Refusal(400, "best_of must not be less than n", "best_of")

    def prompts(self) -> list[Prompt]:
        given: Any = self.prompt
        return [given] if isinstance(given, str) or (given and type(given[0]) is int) else given


class TextPart(Fields):
    type: Literal["text"]
    text: str


class Message(Fields):
    neutral: ClassVar[_Neutral] = {"tool_calls": [[]], "annotations": [[]]}

    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[TextPart]
    name: str | None = None

    def check(self, within: str = "") -> None:
        super().check(within)
        for part in [] if isinstance(self.content, str) else self.content:
            part.check(f"{within}content.")

    def for_template(self) -> dict[str, str]:
        parts = self.content
        return {
            "role": "system" if self.role == "developer" else self.role,
            "content": parts if isinstance(parts, str) else "".join(part.text for part in parts),
            **({"name": self.name} if self.name else {}),
        }


class ChatRequest(Shared):
    messages: list[Message] = Field(min_length=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    logprobs: bool | None = None
    top_logprobs: int | None = Field(None, ge=0, le=_MOST_ALTERNATIVES)

    def check(self, within: str = "") -> None:
        super().check()
        for index, message in enumerate(self.messages):
            message.check(f"messages.{index}.")
        if self.top_logprobs and not self.logprobs:
            raise Refusal(400, "top_logprobs needs logprobs to be true", "top_logprobs")
        if len({self.max_tokens, self.max_completion_tokens} - {None}) > 1:
            raise Refusal(400, "max_tokens and max_completion_tokens disagree", "max_tokens")
