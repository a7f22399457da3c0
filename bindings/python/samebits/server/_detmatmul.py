"""The routes that detmatmul's clients use."""

import asyncio
import hashlib
import platform
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cache
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from .. import _core
from ..fixed import SCALE_FACTOR, SPEC_VERSION, build_manifest
from ..llm import Result
from ..llm._batch import Settings
from ._errors import reply
from ._service import Service


class Sampling(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    max_new_tokens: int = Field(50, ge=1, le=500)
    temperature: float = Field(0.8, ge=0, le=2)
    top_k: int = Field(40, ge=0, le=200)
    top_p: float = Field(1.0, ge=0, le=1)
    seed: int = Field(0, ge=-(2**63), lt=2**64)
    stop: str | list[str] | None = None
    receipt: bool = False

    def settings(self, most_tokens: int) -> Settings:
        tokens = self.max_new_tokens
        if "max_new_tokens" not in self.model_fields_set:
            tokens = min(tokens, most_tokens)
        return Settings(tokens, self.temperature, self.top_k, self.top_p, self.seed, self.stop)

    def extras(self, result: Result) -> dict[str, Any]:
        receipt = {"receipt": result.receipt} if self.receipt else {}
        return {"finish_reason": result.finish_reason, **receipt}


class GenerateRequest(Sampling):
    prompt: str


class VerifyRequest(GenerateRequest):
    expected_hash: str


class BatchRequest(Sampling):
    prompts: list[str]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class _Routes:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._machine = {"hardware": service.hardware, "spec_version": SPEC_VERSION}

    async def _run(self, request: Request, prompts: list[str], body: Sampling) -> list[Result]:
        settings = body.settings(self._service.limits.max_tokens)
        return await (await self._service.start(request, prompts, settings)).results()

    async def status(self) -> Response:
        """What is served, and how many sequences are running and waiting."""
        own = {"model_loaded": True, "model": self._service.name, **self._service.scheduler.load()}
        system = f"{platform.system()} {platform.release()}"
        return reply({"status": "ok", "os": system, **self._machine, **own})

    async def generate(self, request: Request, body: GenerateRequest) -> Response:
        """Continue a prompt. `output_hash` is the SHA-256 of `generated_text` in UTF-8."""
        start = time.perf_counter()
        [result] = await self._run(request, [body.prompt], body)
        return reply(
            {
                "prompt": body.prompt,
                "generated_text": result.text,
                "output_hash": result.output_hash,
                **self._machine,
                "elapsed_ms": round(1000 * (time.perf_counter() - start), 1),
                "timestamp": _now(),
                **body.extras(result),
            }
        )

    async def verify(self, request: Request, body: VerifyRequest) -> Response:
        """Generate again, and compare the hash with `expected_hash`."""
        [result] = await self._run(request, [body.prompt], body)
        same = body.expected_hash.strip().lower() == result.output_hash
        return reply(
            {
                "compliant": same,
                "prompt": body.prompt,
                "expected_hash": body.expected_hash,
                "actual_hash": result.output_hash,
                "hardware": self._service.hardware,
                "message": "The hashes are the same."
                if same
                else "The hashes differ: check the model, the prompt and the settings.",
                **body.extras(result),
            }
        )

    async def batch(self, request: Request, body: BatchRequest) -> Response:
        """Continue each prompt as it would be alone. `master_hash` covers all, in order."""
        results = await self._run(request, body.prompts, body)
        hashes = "".join(result.output_hash for result in results)
        return reply(
            {
                "results": {
                    each.prompt: {"text": each.text, "hash": each.output_hash, **body.extras(each)}
                    for each in results
                },
                "master_hash": hashlib.sha256(hashes.encode()).hexdigest(),
                "n_prompts": len(results),
                **self._machine,
                "timestamp": _now(),
            }
        )

    async def spec(self) -> Response:
        """What decides the results, and the limits on a request."""
        model, limits = self._service.model, self._service.limits
        facts = ("architecture", "revision", "vocab_size", "context_length", "files")
        return reply(
            {
                "spec_version": SPEC_VERSION,
                "scale_factor": SCALE_FACTOR,
                "contract": _core.CONTRACT,
                "version": _core.VERSION,
                "arithmetic": "float32",
                "hash": "SHA-256",
                "model": {
                    "name": self._service.name,
                    **{key: getattr(model, key) for key in facts},
                },
                "limits": {**vars(limits), "max_sequences": limits.max_sequences},
            }
        )

    async def manifest(self) -> Response:
        """This machine's conformance digests, computed when they are first asked for."""
        try:
            return reply(await asyncio.shield(asyncio.wrap_future(_manifest())))
        except Exception:
            _manifest.cache_clear()
            raise


@cache
def _manifest() -> Future[dict[str, Any]]:
    worker = ThreadPoolExecutor(1, "samebits-manifest")
    future = worker.submit(build_manifest)
    worker.shutdown(wait=False)
    return future


def routes(service: Service) -> APIRouter:
    own, router = _Routes(service), APIRouter(tags=["detmatmul"])
    router.get("/")(own.status)
    router.post("/generate")(own.generate)
    router.post("/verify")(own.verify)
    router.post("/batch")(own.batch)
    router.get("/spec")(own.spec)
    router.get("/manifest")(own.manifest)
    return router
