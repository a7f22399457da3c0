"""What the routes share: the model, the limits and the scheduler."""

import asyncio
import dataclasses
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import Request

from .. import _core
from ..llm import Model
from ..llm._batch import Prompt, Settings
from ._errors import Refusal
from ._gate import EXITS
from ._scheduler import Job, Scheduler

_MOST_SEQUENCES = 64  # in one pass through a model, and in one request


@dataclass(frozen=True)
class Limits:
    batch: int = 16
    queue: int = 128
    max_tokens: int = 4096
    max_body: int = 1 << 20

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 0 if name == "queue" else 1
            most = _MOST_SEQUENCES if name == "batch" else 2**31 - 1
            if not least <= value <= most:
                raise ValueError(f"{name} is {value}, but must be from {least} to {most}")

    @property
    def max_sequences(self) -> int:
        """In one request: its prompts, times the choices for each."""
        return min(_MOST_SEQUENCES, self.batch + self.queue)


class Service:
    def __init__(self, model: Model, name: str, limits: Limits) -> None:
        self.model, self.name, self.limits = model, name, limits
        self.scheduler = Scheduler(model, limits.batch, limits.queue)
        self.hardware = _core.describe(model.device)["hardware"]
        digests = hashlib.sha256("".join(model.files.values()).encode()).hexdigest()
        self.fingerprint = f"samebits-{_core.CONTRACT}-{digests[:16]}"

    async def start(
        self,
        request: Request,
        prompts: Sequence[Prompt],
        settings: Settings,
        choices: int = 1,
        rates: bool = False,
    ) -> Job:
        """Queue `choices` sequences for each prompt, with consecutive seeds. They end with the
        request. With `rates`, the prompts' own tokens are rated too."""
        count, most = len(prompts) * choices, self.limits.max_sequences
        if not 1 <= count <= most:
            raise Refusal(400, f"the request has {count} sequences, but must have 1 to {most}")
        if settings.max_new_tokens > self.limits.max_tokens:
            wanted, most = settings.max_new_tokens, self.limits.max_tokens
            raise Refusal(400, f"{wanted} new tokens are over the limit of {most}", "max_tokens")
        seeds = ((settings.seed + choice) % 2**64 for choice in range(choices))
        variants = [dataclasses.replace(settings, seed=seed) for seed in seeds]
        await asyncio.to_thread(self._check, prompts, variants[0])
        rated = await asyncio.to_thread(list, map(self._tokens_of, prompts)) if rates else []
        job = Job([(prompt, variant) for prompt in prompts for variant in variants], rated)
        self.scheduler.submit(job)
        request.scope[EXITS].callback(self.scheduler.cancel, job)
        return job

    def _tokens_of(self, prompt: Prompt) -> list[int]:
        return self.model.encode(prompt) if isinstance(prompt, str) else list(map(int, prompt))

    def _check(self, prompts: Sequence[Prompt], settings: Settings) -> None:
        """In a batch that never runs, so that a bad request neither waits nor holds others up."""
        batch = self.model._batch()
        for index, prompt in enumerate(prompts):
            try:
                batch.drop(batch.add(prompt, settings))
            except ValueError as error:
                which = f"prompt {index}: " if len(prompts) > 1 else ""
                raise Refusal(400, f"{which}{error}") from None
