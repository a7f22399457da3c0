"""OpenAI's routes: models, completions and chat completions."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Sequence

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from ..llm import Result, Step
from ..llm._batch import Prompt
from ._errors import Refusal, reply, to_json
from ._openai_choices import ChatChoice, Choice, Json, PromptChoice, TextChoice
from ._openai_requests import ChatRequest, CompletionRequest, Shared
from ._scheduler import Job
from ._service import Service

_COMPLETION_TOKENS = 16  # OpenAI's default


def _usage(results: dict[int, Result], body: Shared) -> Json:
    """A prompt counts once, however many choices it has."""
    old = sum(len(each.prompt_tokens) for i, each in results.items() if i % (body.n or 1) == 0)
    new = 0 if body.max_tokens == 0 else sum(len(each.tokens) for each in results.values())
    return {"prompt_tokens": old, "completion_tokens": new, "total_tokens": old + new}


async def _whole(job: Job, head: Json, choices: Sequence[Choice], body: Shared) -> Response:
    steps: list[list[Step]] = [[] for _ in choices]
    results: dict[int, Result] = {}
    async for event in job.events():
        steps[event.index].append(event.step)
        if event.result:
            results[event.index] = event.result

    def render() -> Response:
        listed = [choice.render(steps[i], results[i], False) for i, choice in enumerate(choices)]
        return reply({**head, "choices": listed, "usage": _usage(results, body)})

    return await asyncio.to_thread(render)


async def _pieces(
    job: Job, head: Json, choices: Sequence[Choice], body: Shared
) -> AsyncIterator[str]:
    counts = body.stream_options is not None and body.stream_options.include_usage
    head = {**head, "usage": None} if counts else head
    results: dict[int, Result] = {}
    try:
        async for event in job.events():
            if event.result:
                results[event.index] = event.result
            choice = choices[event.index].render([event.step], event.result, True)
            yield f"data: {to_json({**head, 'choices': [choice]})}\n\n"
    except Refusal as refusal:
        yield f"data: {to_json(refusal.openai_body())}\n\n"
        return
    if counts:
        yield f"data: {to_json({**head, 'choices': [], 'usage': _usage(results, body)})}\n\n"
    yield "data: [DONE]\n\n"


class _Routes:
    def __init__(self, service: Service) -> None:
        self._service, self._tokenizer = service, service.model.tokenizer
        created = int(time.time())
        self._card = {"id": service.name, "object": "model", "created": created}
        self._card["owned_by"] = "samebits"

    def _check_model(self, name: str) -> None:
        own = self._service.name
        if name not in (own, own.rstrip("/").rpartition("/")[2]):
            message = f"the model {name[:200]!r} is not served here; {own!r} is"
            raise Refusal(404, message, "model", "model_not_found")

    async def _answer(
        self, job: Job, choices: Sequence[Choice], body: Shared, prefix: str, kind: str
    ) -> Response:
        head = {
            "id": f"{prefix}-{secrets.token_hex(12)}",
            "object": kind,
            "created": int(time.time()),
            "model": self._service.name,
            "system_fingerprint": self._service.fingerprint,
        }
        if not body.stream:
            return await _whole(job, head, choices, body)
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return StreamingResponse(
            _pieces(job, head, choices, body), 200, headers, "text/event-stream"
        )

    def _text_of(self, prompt: Prompt) -> str:
        if isinstance(prompt, str):
            return prompt
        return self._tokenizer.decode(
            t for t in prompt if self._tokenizer.id_to_token(t) is not None
        )

    async def models(self) -> Response:
        """The one model that is served."""
        return reply({"object": "list", "data": [self._card]})

    async def model(self, name: str) -> Response:
        self._check_model(name)
        return reply(self._card)

    async def completions(self, request: Request, body: CompletionRequest) -> Response:
        """Continue one or more prompts. Each choice has an `output_hash`."""
        self._check_model(body.model)
        body.check()
        # A sequence draws at least one token, which a reply to max_tokens=0 leaves out.
        is_silent, echoes = body.max_tokens == 0, bool(body.echo)
        default = 1 if is_silent else min(_COMPLETION_TOKENS, self._service.limits.max_tokens)
        settings, n = body.settings(default, body.logprobs, is_chat=False), body.n or 1
        wants = (body.logprobs is not None, bool(body.receipt))
        job = await self._service.start(request, body.prompts(), settings, n, echoes and wants[0])
        texts = await asyncio.to_thread(list, map(self._text_of, body.prompts()))
        kind = PromptChoice if is_silent else TextChoice
        choices = [
            kind(self._tokenizer, index, *wants, texts[index // n], echoes, job.rating(index))
            for index in range(len(job.requests))
        ]
        return await self._answer(job, choices, body, "cmpl", "text_completion")

    async def chat(self, request: Request, body: ChatRequest) -> Response:
        """Answer a conversation, through the model's chat template."""
        self._check_model(body.model)
        body.check()
        messages = [message.for_template() for message in body.messages]
        try:
            prompt = await asyncio.to_thread(self._service.model.apply_chat_template, messages)
        except ValueError as error:
            raise Refusal(400, str(error), "messages") from None
        except (ImportError, OSError) as error:
            raise Refusal(500, str(error)) from None
        default = body.max_completion_tokens or self._service.limits.max_tokens
        settings = body.settings(default, body.top_logprobs, is_chat=True)
        job = await self._service.start(request, [prompt], settings, body.n or 1)
        wants = (bool(body.logprobs), bool(body.receipt))
        choices = [ChatChoice(self._tokenizer, index, *wants) for index in range(len(job.requests))]
        kind = "chat.completion.chunk" if body.stream else "chat.completion"
        return await self._answer(job, choices, body, "chatcmpl", kind)


def routes(service: Service) -> APIRouter:
    own, router = _Routes(service), APIRouter(prefix="/v1", tags=["OpenAI"])
    router.get("/models")(own.models)
    router.get("/models/{name:path}")(own.model)
    router.post("/completions")(own.completions)
    router.post("/chat/completions")(own.chat)
    return router
