"""A language model, and loading one."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._json_file import StrPath
from .._settings import device_name
from .._tokenizer import Tokenizer, packed_ids
from ._batch import Batch, Prompt, Result, Settings, Stream
from ._calls import interruptibly

if TYPE_CHECKING:
    from ._chat import ChatTemplate

# The hub's patterns cross folders, where other copies of a model lie, as they do in Mistral's
# consolidated files.
_WANTED = ["*.json", "chat_template.jinja", "*.safetensors"]
_UNWANTED = ["*/*", "consolidated*"]


class Model:
    """What `load` returns. It never changes, so threads may share it."""

    def __init__(self, _handle: object, name: str, device: str, /) -> None:
        info = _core.llm_info(_handle)
        self._handle = _handle
        self.name = name
        self.device = device
        self.folder: str = os.path.abspath(os.fsdecode(info["folder"]))
        self.revision: str | None = info["revision"]
        self.architecture: str = info["architecture"]
        self.vocab_size: int = info["vocab_size"]
        self.context_length: int = info["context_length"]
        self.end_tokens: list[int] = info["end_tokens"]
        self.files: dict[str, str] = {os.fsdecode(file): digest for file, digest in info["files"]}
        self.tokenizer = Tokenizer(info["tokenizer"])

    def __repr__(self) -> str:
        return f"<samebits.llm.Model {self.name!r} ({self.architecture}) on {self.device}>"

    def encode(self, text: str, *, add_special_tokens: bool = True) -> list[int]:
        """The token ids of a text."""
        return self.tokenizer.encode(text, add_special_tokens=add_special_tokens)

    def decode(self, ids: Iterable[SupportsIndex], *, skip_special_tokens: bool = False) -> str:
        """The text of token ids, with U+FFFD for bytes that form no character."""
        return self.tokenizer.decode(ids, skip_special_tokens=skip_special_tokens)

    def logits(self, ids: Iterable[SupportsIndex]) -> NDArray[np.float32]:
        """[len(ids), vocab_size]: row i rates the token that follows ids[i]."""
        return interruptibly(self.device, _core.llm_logits, self._handle, packed_ids(ids))

    def score(self, ids: Iterable[SupportsIndex]) -> NDArray[np.float32]:
        """The log-probability of each of ids[1:], given those before it."""
        return interruptibly(self.device, _core.llm_score, self._handle, packed_ids(ids))

    @overload
    def generate(  # type: ignore[overload-overlap]
        self,
        prompt: str | Sequence[int] | NDArray[np.integer[Any]],
        max_new_tokens: int = ...,
        temperature: float = ...,
        top_k: int = ...,
        top_p: float = ...,
        seed: int = ...,
        *,
        stop: str | Iterable[str] | None = ...,
        stop_at_end_token: bool = ...,
        add_special_tokens: bool = ...,
    ) -> Result: ...
    @overload
    def generate(
        self,
        prompt: Iterable[Prompt],
        max_new_tokens: int = ...,
        temperature: float = ...,
        top_k: int = ...,
        top_p: float = ...,
        seed: int = ...,
        *,
        stop: str | Iterable[str] | None = ...,
        stop_at_end_token: bool = ...,
        add_special_tokens: bool = ...,
    ) -> list[Result]: ...
    def generate(
        self,
        prompt: Any,
        max_new_tokens: int = 50,
        temperature: float = 0.8,
        top_k: int = 40,
        top_p: float = 1.0,
        seed: int = 0,
        *,
        stop: str | Iterable[str] | None = None,
        stop_at_end_token: bool = True,
        add_special_tokens: bool = True,
    ) -> Result | list[Result]:
        """Continue a text or token ids; or a list of those, together, each as it would be alone.

        A temperature of 0 takes the likeliest token, and a `top_k` of 0 keeps all. A `stop` string
        ends the continuation and is left out of it. A chat template's text has its special tokens
        already, so give it `add_special_tokens=False`.
        """
        flags = (stop_at_end_token, add_special_tokens)
        settings = Settings(max_new_tokens, temperature, top_k, top_p, seed, stop, *flags)
        if isinstance(prompt, Iterable) and not isinstance(prompt, str | bytes | bytearray):
            prompt = prompt.tolist() if hasattr(prompt, "tolist") else list(prompt)
            if isinstance(prompt, list) and not (prompt and _is_token(prompt[0])):
                return self._generate_all(prompt, settings)
        return Stream(self._batch(), prompt, settings).result()

    def stream(
        self,
        prompt: Prompt,
        max_new_tokens: int = 50,
        temperature: float = 0.8,
        top_k: int = 40,
        top_p: float = 1.0,
        seed: int = 0,
        *,
        stop: str | Iterable[str] | None = None,
        stop_at_end_token: bool = True,
        add_special_tokens: bool = True,
        alternatives: int = 0,
    ) -> Stream:
        """`generate` for one prompt, a token at a time.

        Each step lists the `alternatives` likeliest tokens, up to 32, with their log-probabilities.
        """
        rest = (stop_at_end_token, add_special_tokens, alternatives)
        settings = Settings(max_new_tokens, temperature, top_k, top_p, seed, stop, *rest)
        return Stream(self._batch(), prompt, settings)

    def apply_chat_template(
        self,
        messages: Iterable[Mapping[str, Any]],
        *,
        add_generation_prompt: bool = True,
        **variables: Any,
    ) -> str:
        """The prompt that the model's own template makes of a conversation. It needs Jinja2."""
        return self._chat_template.render(messages, add_generation_prompt, variables)

    @cached_property
    def _chat_template(self) -> "ChatTemplate":
        from ._chat import ChatTemplate

        return ChatTemplate(self.name, self.folder)

    def _batch(self) -> Batch:
        return Batch(self._handle, self.device)

    def _generate_all(self, prompts: list[Prompt], settings: Settings) -> list[Result]:
        self._batch().add([0], settings)  # so that no prompt is blamed for the settings
        batch = self._batch()
        for index, prompt in enumerate(prompts):
            try:
                batch.add(prompt, settings)
            except (TypeError, ValueError) as error:
                raise type(error)(f"prompt {index}: {error}") from None
        results: dict[int, Result] = {}
        while len(results) < len(prompts):
            for sequence, step in batch.step():
                if step.finish_reason:
                    results[sequence] = batch.take(sequence)
        return [results[sequence] for sequence in range(len(prompts))]


def _is_token(item: object) -> bool:
    return not isinstance(item, Iterable) or getattr(item, "ndim", None) == 0


def _download(name: str) -> None:
    try:
        from huggingface_hub import snapshot_download
    except ImportError as error:
        raise ImportError("download=True needs: pip install 'samebits[hub]'") from error
    repository, _, revision = name.partition("@")
    snapshot_download(
        repository, revision=revision or None, allow_patterns=_WANTED, ignore_patterns=_UNWANTED
    )


def load(name: StrPath, *, download: bool = False, device: object = None) -> Model:
    """Load a Hugging Face folder, or else a name such as "openai-community/gpt2[@REVISION]".

    A name is looked up in the Hugging Face cache. Only with `download` is anything fetched: then
    huggingface_hub first brings the cache up to date.
    """
    path = os.fsdecode(name)
    if download and not os.path.isdir(path):
        _download(path)
    place = _core.describe(device_name(device))["name"]
    return Model(interruptibly(place, _core.llm_load, os.fsencode(path)), path, place)
