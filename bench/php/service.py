"""ONNX Runtime as a service for index.php: a bare ASGI application, with no framework."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

Message = dict[str, Any]


def _load(name: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # as a PHP worker has
    return onnxruntime.InferenceSession(Path(os.environ["BENCH_FOLDER"], name), options)


POLICY, MINILM = _load("policy.onnx"), _load("minilm/onnx/model.onnx")


def _answer(path: str, body: bytes) -> bytes:
    if path == "/policy":
        return bytes(POLICY.run(None, {"x": np.frombuffer(body, np.float32)[None]})[0].tobytes())
    ids = np.frombuffer(body, np.int64)[None]
    feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    return bytes(MINILM.run(None, feeds)[0].mean(1).tobytes())


async def app(
    scope: Message,
    receive: Callable[[], Awaitable[Message]],
    send: Callable[[Message], Awaitable[None]],
) -> None:
    body = _answer(scope["path"], (await receive())["body"])
    headers = [(b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body})
