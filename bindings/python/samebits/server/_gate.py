"""What every request passes: the API key, the limit on its body, and a watch on its client."""

import asyncio
import hashlib
import hmac
from contextlib import ExitStack

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ._errors import Refusal

# The scope's key for an ExitStack that closes when the reply is done or its client has left.
EXITS = "samebits.exits"

_OPEN_PATHS = ("/docs", "/openapi.json")  # a browser can't send the key, and they hold no secret
_BODY_SECONDS = 60


class Gate:
    def __init__(self, app: ASGIApp, api_key: str | None, max_body: int) -> None:
        self._app = app
        self._key = None if api_key is None else hashlib.sha256(api_key.encode()).digest()
        self._max_body = max_body

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        try:
            self._check_key(scope)
            body = await self._read_body(scope, receive)
        except Refusal as refusal:
            await refusal.response(scope)(scope, receive, send)
            return
        if body is not None:
            with ExitStack() as exits:
                await self._serve({**scope, EXITS: exits}, body, receive, send)

    def _check_key(self, scope: Scope) -> None:
        if self._key is None or scope["path"] in _OPEN_PATHS:
            return
        headers = dict(scope["headers"])
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        given = token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")
        # Digests, so that the time does not depend on the key's length either.
        if not hmac.compare_digest(hashlib.sha256(given).digest(), self._key):
            message = "the API key is missing or wrong: send 'Authorization: Bearer KEY'"
            raise Refusal(401, message, code="invalid_api_key")

    async def _read_body(self, scope: Scope, receive: Receive) -> bytes | None:
        """None if the client left. A chunked body declares no length, so each piece is counted."""
        too_large = Refusal(413, f"the body is over the limit of {self._max_body} bytes")
        declared = dict(scope["headers"]).get(b"content-length", b"")
        if declared.isdigit() and int(declared[:32]) > self._max_body:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                while (message := await receive())["type"] == "http.request":
                    body += message.get("body", b"")
                    if len(body) > self._max_body:
                        raise too_large
                    if not message.get("more_body"):
                        return bytes(body)
        except TimeoutError:
            raise Refusal(408, f"the body did not arrive within {_BODY_SECONDS} s") from None
        return None

    async def _serve(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """Run the route, but cancel it if the client leaves, even in the middle of a reply."""
        messages: asyncio.Queue[Message] = asyncio.Queue()
        messages.put_nowait({"type": "http.request", "body": body})
        route = asyncio.ensure_future(self._app(scope, messages.get, send))
        departure = asyncio.ensure_future(receive())
        try:
            await asyncio.wait((route, departure), return_when=asyncio.FIRST_COMPLETED)
        finally:
            route.cancel()
            departure.cancel()
            await asyncio.wait((route, departure))
        if not route.cancelled():
            route.result()
