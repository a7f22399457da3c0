"""The application: its routes, behind the gate."""

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from .. import _core
from ..llm import Model
from . import _detmatmul, _openai
from ._errors import Refusal, handle_error
from ._gate import Gate
from ._service import Limits, Service


def create_app(
    model: Model,
    *,
    name: str | None = None,
    api_key: str | None = None,
    batch: int = Limits.batch,
    queue: int = Limits.queue,
    max_tokens: int = Limits.max_tokens,
    max_body: int = Limits.max_body,
) -> FastAPI:
    """An ASGI application that serves `model`, to clients that call it `name`.

    `batch` sequences run at once and `queue` more may wait. Each gets at most `max_tokens` new
    tokens, and a request's body has at most `max_body` bytes.
    """
    if api_key is not None and not (api_key and all("!" <= c <= "~" for c in api_key)):
        raise ValueError("the API key must be one or more visible ASCII characters")
    service = Service(model, name or model.name, Limits(batch, queue, max_tokens, max_body))
    app = FastAPI(title="samebits", version=_core.VERSION, redoc_url=None)
    app.include_router(_openai.routes(service))
    app.include_router(_detmatmul.routes(service))
    for kind in (Refusal, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, handle_error)
    app.add_middleware(Gate, api_key=api_key, max_body=max_body)
    return app
