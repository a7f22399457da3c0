"""The server under load: shared batches, the queue, clients that leave, and the program."""

import http.client
import json
import math
import os
import random
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openai
import pytest
import safetensors.numpy
from checkout import PROGRAM
from py_server_support import Served, serve
from tiny_models import write_text_model

from samebits import llm
from samebits.llm._batch import Batch
from samebits.server import _gate

# The openai package marks its client for /v1/completions as deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:deprecated:DeprecationWarning")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return llm.load(write_text_model(tmp_path_factory.mktemp("model")))


@pytest.fixture
def stalled(monkeypatch):
    """Until this is set, passes give no tokens, as if the model were very slow."""
    released, real = threading.Event(), Batch.step
    monkeypatch.setattr(Batch, "step", lambda batch: real(batch) if released.wait(0.002) else [])
    yield released
    released.set()


def send(served, unsent=0, **request):
    body = json.dumps({"model": "tiny", "prompt": "a", **request})
    head = f"POST /v1/completions HTTP/1.1\r\nHost: tiny\r\nContent-Length: {len(body)}\r\n"
    connection = socket.create_connection(("127.0.0.1", served.port))
    connection.sendall(
        f"{head}Content-Type: application/json\r\n\r\n{body}".encode()[: -unsent or None]
    )
    return connection


def test_64_staggered_requests_get_the_hashes_that_they_get_alone(model, monkeypatch):
    choose = random.Random(0)
    requests = [
        {
            "prompt": "".join(choose.choices("the an é東", k=choose.randrange(12))),
            "max_new_tokens": choose.randrange(1, 50),
            "temperature": choose.choice([0, 0.8, 1.5]),
            "top_k": choose.choice([0, 5, 40]),
            "seed": seed,
        }
        for seed in range(64)
    ]
    alone = [model.generate(**request).output_hash for request in requests]
    sizes, real = [], Batch.step

    def slow_step(batch):
        time.sleep(0.003)
        steps = real(batch)
        sizes.append(len(steps))
        return steps

    def ask(index):
        time.sleep(index * 0.004)
        return served.http.post("/generate", json=requests[index]).json()["output_hash"]

    monkeypatch.setattr(Batch, "step", slow_step)
    with serve(model) as served, ThreadPoolExecutor(64) as pool:
        assert list(pool.map(ask, range(64))) == alone
    assert 1 < max(sizes) <= 16 and len(set(sizes)) > 2


@pytest.mark.parametrize("stream", [False, True])
def test_a_full_queue_answers_429_and_clients_that_leave_free_it(model, stalled, stream, caplog):
    with serve(model, batch=1, queue=2) as served, served.client() as client:
        with send(served, stream=stream):
            served.wait_for(running=1, waiting=0)
            with send(served, stream=stream, n=2):
                served.wait_for(running=1, waiting=2)
                with pytest.raises(openai.RateLimitError) as caught:
                    client.completions.create(model="tiny", prompt="a", stream=stream)
                assert caught.value.response.headers["retry-after"] == "1"
            served.wait_for(running=1, waiting=0)
        served.wait_for(running=0, waiting=0)
        stalled.set()
        assert len(client.completions.create(model="tiny", prompt="a", n=3).choices) == 3
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


def test_a_body_that_stalls_gets_408_and_takes_no_place(model, monkeypatch):
    monkeypatch.setattr(_gate, "_BODY_SECONDS", 0.05)
    with serve(model) as served, send(served, unsent=3) as connection:
        connection.settimeout(30)
        answer = http.client.HTTPResponse(connection)
        answer.begin()
        assert answer.status == 408 and "did not arrive" in json.load(answer)["error"]["message"]
        assert answer.will_close
        served.wait_for(running=0, waiting=0)


def test_a_failed_pass_is_reported_and_the_server_goes_on(model, monkeypatch):
    def fail(batch):
        raise MemoryError("no room")

    with serve(model) as served, served.client() as client:
        with monkeypatch.context() as patch:
            patch.setattr(Batch, "step", fail)
            with pytest.raises(openai.InternalServerError, match="no room"):
                client.completions.create(model="tiny", prompt="a")
            with pytest.raises(openai.APIError, match="no room"):
                list(client.completions.create(model="tiny", prompt="a", stream=True))
        assert client.completions.create(model="tiny", prompt="a").choices


def test_logits_that_are_not_finite_fail_only_their_own_request(tmp_path, stalled):
    folder = write_text_model(tmp_path)
    weights = safetensors.numpy.load_file(folder / "model.safetensors")
    weights["wpe.weight"][40] = math.nan
    safetensors.numpy.save_file(weights, folder / "model.safetensors")
    model = llm.load(folder)
    with serve(model) as served, ThreadPoolExecutor(3) as pool:
        replies = []
        for prompt in ("a", "x" * 38, "a"):
            request = {"prompt": prompt, "max_new_tokens": 20}
            replies.append(pool.submit(served.http.post, "/generate", json=request))
            served.wait_for(running=len(replies), waiting=0)
        stalled.set()
        first, failed, last = (reply.result().json() for reply in replies)
    alone = model.generate("a", 20).output_hash
    assert first["output_hash"] == last["output_hash"] == alone and "not finite" in failed["detail"]


def test_the_program_serves_on_loopback_until_ctrl_c(model):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    package = str(Path(llm.__file__).parents[2])
    words = [PROGRAM, "serve", model.name, "--port", "0", "--api-key", "sesame", "--json"]
    with subprocess.Popen(
        [*words, "--name", "tiny", "--max-tokens", "5"],
        env=os.environ | {"PATH": path, "PYTHONPATH": package},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            with Served(int(url.removeprefix("http://127.0.0.1:"))) as served:
                assert served.http.get("/").status_code == 401
                completions = served.client("sesame").completions
                choice = completions.create(model="tiny", prompt="a").choices[0]
            assert choice.output_hash == model.generate("a", 5, 1, 0).output_hash
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30) == (b"", b"") and process.returncode == 0
