"""Language models' folders, and generation."""

import json
from pathlib import Path

from limits_child import Refusal, program
from limits_inputs import CONTEXT, added_token, bpe, put, put_decoder
from limits_table import trial

import samebits as sb


def generating(folder, prompt="a", **settings):
    return lambda: sb.llm.load(folder).stream(prompt, 2, **settings).result()


@trial("config.json, generation_config.json or an index of shards", "config.json.*file")
def config(n):
    path = Path(folder := put_decoder(), "config.json")
    put(path, path.read_text(), n)
    return generating(folder)


@trial("layers", "num_hidden_layers")
def layers(n):
    return generating(put_decoder(num_hidden_layers=n))


@trial("heads, and the size of one", "num_attention_heads")
def heads(n):
    return generating(put_decoder(num_attention_heads=n))


@trial("heads, and the size of one", "head_dim")
def head_size(n):
    return generating(put_decoder(head_dim=n))


@trial("the context, the vocabulary and each width", "max_position_embeddings")
def context(n):
    return generating(put_decoder(max_position_embeddings=n))


@trial("shards, which are all open at once", "shards")
def shards(n):
    return generating(put_decoder(n, num_hidden_layers=n // 9 + 1))


@trial("end tokens", "eos_token_id")
def end_tokens(n):
    return generating(put_decoder(eos_token_id=list(range(n))))


@trial("tokens of a prompt and its continuation", "context")
def tokens(n):
    model = sb.llm.load(put_decoder(max_position_embeddings=CONTEXT))

    def work():
        result = model.generate([0] * (n - 1), 2)
        assert (len(result.tokens), result.finish_reason) == (1, "context")

    return work


@trial("a prompt on the program's standard input", "prompt", slow=["at"])
def piped_prompt(n):
    folder = put_decoder()
    long_token = added_token(2, "a" * 4096)
    put(Path(folder, "tokenizer.json"), json.dumps(bpe(added_tokens=[long_token])))
    prompt = put("prompt", "a" * n)
    return lambda: program("generate", folder, "-n", "1", stdin=prompt)


@trial("stop strings", "stop")
def stops(n):
    return generating(put_decoder(), stop=[f"stop {i}" for i in range(n)])


@trial("a stop string", "stop string")
def stop_size(n):
    return generating(put_decoder(), stop="a" * n)


@trial("alternatives at each step", "alternatives")
def alternatives(n):
    return generating(put_decoder(), alternatives=n)


@trial("sequences of a batch that run at once", "wait")
def running(n):
    model = sb.llm.load(put_decoder())

    def work():
        batch = model._batch()
        for _ in range(n):
            batch.add("a", sb.llm._batch.Settings(1, 0, 0, 1, 0))
        first, second = len(batch.step()), len(batch.step())
        assert first + second == n
        if second:
            raise Refusal(f"{first} ran, and the others had to wait")

    return work
