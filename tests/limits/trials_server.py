"""The server's application, called with no socket."""

import asyncio
import json

import httpx
from limits_child import Refusal
from limits_inputs import put_decoder
from limits_table import trial

import samebits as sb
from samebits.server import create_app


def serving(talk, **options):
    model = sb.llm.load(put_decoder())

    async def serve():
        transport = httpx.ASGITransport(create_app(model, name="m", **options))
        async with httpx.AsyncClient(transport=transport, base_url="http://app") as client:
            await talk(client)

    return lambda: asyncio.run(serve())


def body(**fields):
    return json.dumps({"model": "m", "prompt": "a", "max_tokens": 1} | fields).encode()


async def post(client, content):
    headers = {"content-type": "application/json"}
    reply = await client.post("/v1/completions", content=content, headers=headers)
    if reply.is_error:
        raise Refusal(f"{reply.status_code} {reply.text}")


def asking(content, **options):
    return serving(lambda client: post(client, content), **options)


@trial("a request's body", "body")
def body_size(n):
    return asking(body().ljust(n))


@trial("the time for it to arrive", "did not arrive")
def body_time(n):
    async def late():
        loop = asyncio.get_running_loop()
        clock, start = loop.time, loop.time()
        loop.time = lambda: start + n - 0.5
        for _ in range(3):  # for a timer that is due to fire
            await asyncio.sleep(0)
        yield body()
        loop.time = clock

    return asking(late())


@trial("sequences in a request: its prompts times `n`", "sequences")
def choices(n):
    return asking(body(n=n))


@trial("`--batch`", "batch")
def batch(n):
    return asking(body(), batch=n)


@trial("sequences that run or wait", "busy")
def queue(n):
    async def talk(client):
        async def held():
            load = (await client.get("/")).json()
            return load["running"] + load["waiting"]

        for start in range(0, n, 48):
            count = min(48, n - start)
            task = asyncio.create_task(post(client, body(n=count, max_tokens=endless)))
            while await held() < start + count:
                if task.done():
                    return task.result()
                await asyncio.sleep(0.001)

    endless = 1 << 19
    return serving(talk, max_tokens=endless)


@trial("new tokens for a sequence", "new tokens")
def new_tokens(n):
    return asking(body(max_tokens=n))


@trial("`logprobs` and `top_logprobs`", "logprobs")
def logprobs(n):
    return asking(body(logprobs=n))
