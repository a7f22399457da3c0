"""The server's routes, through the real openai client where they are OpenAI's."""

import hashlib
import json

import openai
import pytest
from py_server_support import serve
from tiny_models import write_text_model

from samebits import llm, log_softmax
from samebits.server import _detmatmul

HELLO = [{"role": "user", "content": "héllo"}]
OPENAI_DEFAULTS = {"temperature": 1, "top_k": 0}

# The openai package marks its client for /v1/completions as deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:deprecated:DeprecationWarning")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return llm.load(write_text_model(tmp_path_factory.mktemp("model")))


@pytest.fixture(scope="module")
def served(model):
    with serve(model, max_tokens=60, max_body=4096) as running:
        yield running


@pytest.fixture(scope="module")
def client(served):
    with served.client() as opened:
        yield opened


def test_models(client):
    assert [each.id for each in client.models.list()] == ["tiny"]
    assert client.models.retrieve("tiny").object == "model"
    with pytest.raises(openai.NotFoundError) as caught:
        client.completions.create(model="gpt-4", prompt="a")
    assert caught.value.code == "model_not_found"


def test_completions_give_each_prompt_its_choices(model, client):
    reply = client.completions.create(model="tiny", prompt=["an", "東京"], n=2, seed=-1, logprobs=2)
    expected = [
        model.generate(prompt, 16, seed=seed, **OPENAI_DEFAULTS)
        for prompt in ("an", "東京")
        for seed in (2**64 - 1, 0)
    ]
    for index, (choice, result) in enumerate(zip(reply.choices, expected, strict=True)):
        assert (choice.index, choice.text) == (index, result.continuation)
        assert choice.output_hash == result.output_hash
        rated = choice.logprobs
        assert rated.token_logprobs == result.logprobs and rated.text_offset[0] == 2
        for token, logprob, top in zip(
            rated.tokens, result.logprobs, rated.top_logprobs, strict=True
        ):
            assert top[token] == logprob and len(top) in (2, 3)
    new = sum(len(result.tokens) for result in expected)
    assert (reply.usage.prompt_tokens, reply.usage.total_tokens) == (7, 7 + new)
    openai.types.Completion.model_validate(reply.to_dict())


def test_a_streamed_completion_stops_echoes_and_has_a_receipt(model, client):
    whole = model.generate("an", 40, **OPENAI_DEFAULTS).continuation
    stop = next(whole[i : i + 2] for i in range(5, 40) if "\0" not in whole[i : i + 2])
    request = {"model": "tiny", "prompt": model.encode("an"), "max_tokens": 40, "stop": stop}
    *chunks, counts = client.completions.create(
        **request,
        echo=True,
        stream=True,
        stream_options={"include_usage": True},
        extra_body={"receipt": True},
    )
    assert "".join(chunk.choices[0].text for chunk in chunks) == "an" + whole.split(stop)[0]
    last = chunks[-1].choices[0]
    assert last.finish_reason == "stop" and llm.verify(last.receipt, model)
    assert counts.choices == [] and counts.usage == client.completions.create(**request).usage


def test_echo_with_logprobs_rates_the_prompt_as_score_does(model, client):
    ids = model.encode("the 東 an")
    request = {"model": "tiny", "echo": True, "logprobs": 1, "temperature": 0}
    reply = client.completions.create(**request, prompt=["a", "the 東 an"], max_tokens=2, n=2)
    whole = ids + model.generate(ids, 2, 0).tokens
    rated = reply.choices[3].logprobs
    assert rated.token_logprobs == [None, *model.score(whole).tolist()]
    best = log_softmax(model.logits(whole[:-1])).max(-1).tolist()
    assert [top and max(top.values()) for top in rated.top_logprobs] == [None, *best]
    assert rated.text_offset[:-1] == [0, 1, 3, 4, 4, 4, 5, 6, 8]
    assert reply.choices[1].logprobs.tokens[0] == "a" and reply.choices[2].logprobs == rated

    alone = client.completions.create(**request, prompt=ids, max_tokens=0)
    assert alone.choices[0].logprobs.token_logprobs == rated.token_logprobs[:-2]
    assert (alone.choices[0].text, alone.usage.completion_tokens) == ("the 東 an", 0)
    pieces = client.completions.create(**request, prompt=ids, max_tokens=2, stream=True)
    assert [t for each in pieces for t in each.choices[0].logprobs.tokens] == rated.tokens
    assert client.completions.create(**request, prompt="", max_tokens=0).choices[0].text == ""
    with pytest.raises(openai.BadRequestError, match="only with echo"):
        client.completions.create(model="tiny", prompt="a", max_tokens=0)


def test_chat_whole_and_streamed(model, client):
    result = model.generate("<|end|>[user] héllo\n[assistant] ", 20, 0.5, 5, 0.9, 7)
    request = {"model": "tiny", "temperature": 0.5, "top_p": 0.9, "seed": 7}
    request |= {"logprobs": True, "top_logprobs": 3, "extra_body": {"top_k": 5}, "user": "me"}
    reply = client.chat.completions.create(**request, messages=HELLO, max_tokens=20)
    choice = reply.choices[0]
    assert (choice.message.role, choice.message.content) == ("assistant", result.continuation)
    assert (choice.finish_reason, choice.output_hash) == ("length", result.output_hash)
    rated = choice.logprobs.content
    assert [each.logprob for each in rated] == result.logprobs
    assert b"".join(bytes(e.bytes) for e in rated).decode(errors="replace") == result.continuation
    assert {len(each.top_logprobs) for each in rated} == {3}
    openai.types.chat.ChatCompletion.model_validate(reply.to_dict())

    parts = [{"role": "user", "content": [{"type": "text", "text": t} for t in ("hé", "llo")]}]
    with client.chat.completions.stream(**request, messages=parts, max_completion_tokens=20) as s:
        chunks = [event.chunk.choices[0] for event in s if event.type == "chunk"]
    assert [chunk.delta.role for chunk in chunks[:2]] == ["assistant", None]
    assert "".join(chunk.delta.content for chunk in chunks) == result.continuation
    assert [chunk.logprobs.content[0] for chunk in chunks] == rated
    history = [*HELLO, choice.message.model_dump() | {"content": "hi"}, *HELLO]
    client.chat.completions.create(model="tiny", messages=history, presence_penalty=0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"frequency_penalty": 0.5}, "frequency_penalty"),
        ({"logit_bias": {"1": 5}}, "logit_bias"),
        ({"tools": [{"type": "function"}]}, "tools"),
        ({"response_format": {"type": "json_object"}}, "response_format"),
        ({"min_p": 0.1}, "min_p"),
        ({"temperature": 3}, "temperature"),
        ({"max_tokens": 61}, "limit of 60"),
        ({"n": 10**30}, "1 to 64"),
        ({"stop": [""]}, "stop string"),
        ({"top_logprobs": 2}, "top_logprobs"),
        ({"stream_options": {"include_usage": True}}, "stream_options"),
        ({"messages": []}, "messages"),
        ({"messages": [{"role": "tool", "content": "a"}]}, "messages.0.role"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, "content"),
        ({"messages": [{"role": "user", "content": "x" * 96}], "stream": True}, "context is 96"),
    ],
)
def test_what_cannot_be_honoured_is_a_400(client, change, cause):
    with pytest.raises(openai.BadRequestError, match=cause) as caught:
        client.chat.completions.create(model="tiny", messages=HELLO, extra_body=change)
    assert caught.value.type == "invalid_request_error"


@pytest.mark.parametrize("path", ["/generate", "/v1/completions"])
def test_damaged_bodies_are_the_clients_error(served, path):
    start = b'{"model": "tiny", ' if "v1" in path else b"{"
    ends = [b'"prompt": "\xff"}', b'"prompt": "\\ud800"}', b'"prompt": "a", "top_p": NaN}']
    ends += [
        b'"prompt": "a", "\\ud800": 1}',
        b'"prompt": [261]}',
        b'"prompt": []}',
        b'"prompt": "a',
    ]
    ends += [b'"prompt": "a", "stop": "\\ud800"}', b'"prompt": [1' + b"0" * 30 + b"]}"]
    for body in [start + end for end in ends] + [b"", b"[" * 4000]:
        reply = served.http.post(path, content=body, headers={"content-type": "application/json"})
        assert reply.status_code in (400, 422), body
        assert reply.json()["error"]["message"] if "v1" in path else reply.json()["detail"]


def test_a_body_has_a_limit_even_in_chunks(served):
    body = json.dumps({"prompt": "a", "max_new_tokens": 1}).encode()
    for size, status in ((4096, 200), (4097, 413)):
        padded, headers = body.ljust(size), {"content-type": "application/json"}
        for content in (padded, iter([padded[:3000], padded[3000:]])):
            reply = served.http.post("/generate", content=content, headers=headers)
            assert reply.status_code == status


def test_detmatmuls_routes(model, served):
    status = served.http.get("/").json()
    assert status["model_loaded"] and {"status", "hardware", "os", "spec_version"} <= set(status)
    made = served.http.post("/generate", json={"prompt": "an", "receipt": True}).json()
    assert made["generated_text"] == model.generate("an").text and llm.verify(made["receipt"])
    assert made["output_hash"] == hashlib.sha256(made["generated_text"].encode()).hexdigest()
    assert {"prompt", "hardware", "spec_version", "elapsed_ms", "timestamp"} <= set(made)
    for seed in (0, 1):
        request = {"prompt": "an", "seed": seed, "expected_hash": made["output_hash"].upper()}
        found = served.http.post("/verify", json=request).json()
        assert found["compliant"] == (found["actual_hash"] == made["output_hash"]) == (seed == 0)
    batch = served.http.post("/batch", json={"prompts": ["b", "an", "b"]}).json()
    hashes = [batch["results"][prompt]["hash"] for prompt in ("b", "an", "b")]
    assert hashes[1] == made["output_hash"] and batch["n_prompts"] == 3
    assert batch["master_hash"] == hashlib.sha256("".join(hashes).encode()).hexdigest()
    assert served.http.post("/batch", json={"prompts": ["a"] * 65}).status_code == 400
    assert served.http.post("/generate", json={"prompt": "a", "top_k": 201}).status_code == 422
    assert served.http.get("/spec").json()["model"]["files"] == model.files
    assert served.http.get("/docs").status_code == 200
    assert "/v1/chat/completions" in served.http.get("/openapi.json").json()["paths"]


def test_the_manifest_is_computed_once(served, monkeypatch):
    runs = iter([{"runs": ["first"]}, {"runs": ["second"]}])
    monkeypatch.setattr(_detmatmul, "build_manifest", lambda: next(runs))
    assert [served.http.get("/manifest").json() for _ in range(2)] == [{"runs": ["first"]}] * 2
    _detmatmul._manifest.cache_clear()


def test_an_api_key_and_a_model_with_no_template(tmp_path):
    with serve(llm.load(write_text_model(tmp_path, template=None)), api_key="sesame") as served:
        with pytest.raises(openai.AuthenticationError):
            served.client("sesam").models.list()
        with pytest.raises(openai.BadRequestError, match="no chat template"):
            served.client("sesame").chat.completions.create(model="tiny", messages=HELLO)
        keys = [{}, {"authorization": b"Bearer \xff"}, {"x-api-key": "sesame"}]
        assert [served.http.get("/", headers=key).status_code for key in keys] == [401, 401, 200]
