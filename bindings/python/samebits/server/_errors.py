"""Errors, in OpenAI's shape under /v1 and in FastAPI's elsewhere."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import Scope

_KINDS = {401: "authentication_error", 429: "rate_limit_error", 500: "server_error"}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    429: {"Retry-After": "1"},
}
_MOST_PROBLEMS = 8


def to_json(value: object) -> str:
    """In ASCII, so that no text can break a line of a stream or fail to encode."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def reply(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(to_json(value), status, headers, "application/json")


def _is_openai(scope: Scope) -> bool:
    path: str = scope["path"].removeprefix(scope.get("root_path", ""))
    return path.startswith("/v1/")


class Refusal(Exception):
    """Why a request gets no result. `param` names the field to blame."""

    def __init__(
        self, status: int, message: str, param: str | None = None, code: str | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.param, self.code = status, param, code

    def openai_body(self) -> dict[str, Any]:
        kind = _KINDS.get(self.status, "invalid_request_error")
        return {
            "error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}
        }

    def response(self, scope: Scope, headers: Mapping[str, str] | None = None) -> Response:
        body = self.openai_body() if _is_openai(scope) else {"detail": str(self)}
        return reply(body, self.status, headers or _HEADERS.get(self.status))


def _invalid(scope: Scope, error: RequestValidationError) -> Response:
    """Unlike FastAPI's own reply, this never repeats the input, which may be long or not text."""
    problems = error.errors()[:_MOST_PROBLEMS]
    if not _is_openai(scope):
        listed = [{key: each[key] for key in ("type", "loc", "msg")} for each in problems]
        return reply({"detail": listed}, 422)
    place = problems[0]["loc"][1:]
    if not place or problems[0]["type"] == "json_invalid":
        return Refusal(400, "the body must be a JSON object, as application/json").response(scope)
    words = (f"{'.'.join(map(str, each['loc'][1:]))}: {each['msg']}" for each in problems)
    return Refusal(400, "; ".join(words), str(place[0])).response(scope)


async def handle_error(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return _invalid(request.scope, error)
    if isinstance(error, HTTPException):
        cause = error.__cause__
        detail = (
            f"the body is not UTF-8: {cause}" if isinstance(cause, UnicodeError) else error.detail
        )
        return Refusal(error.status_code, detail).response(request.scope, error.headers)
    assert isinstance(error, Refusal)
    return error.response(request.scope)
