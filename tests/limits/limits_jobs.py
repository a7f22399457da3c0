"""The jobs whose growth is checked (see limits_child.py), each with its usual size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from limits_child import program
from limits_inputs import (
    added_token,
    bpe,
    chain,
    floats,
    graph,
    manifest,
    onnx_model,
    put,
    put_decoder,
    put_npy,
    repeated,
    split_by,
    value,
)
from onnx import TensorProto, numpy_helper
from onnx.helper import make_node
from tiny_models import write_text_model

import samebits as sb


class Job(NamedTuple):
    row: str
    make: Callable
    size: int
    power: int  # of the size, in the arithmetic that the job calls for


JOBS = []


def job(row, size, power=1):
    def register(make):
        JOBS.append(Job(row, make, size, power))
        return make

    return register


def times_a_column(path, columns):
    column = put_npy("column.npy", floats(columns))
    return lambda: program("matmul", path, column)


@job("read .npy: elements", 2_000_000)
def npy(n):
    return times_a_column(put_npy("x.npy", floats(n // 100, 100)), 100)


@job("read CSV: rows", 10_000)
def csv_rows(n):
    return times_a_column(put("x.csv", "a,b,c,d\n" + "0.25,-1.5e3,7,0.1\n" * n), 4)


@job("read CSV: columns", 20_000)
def csv_columns(n):
    return times_a_column(put("x.csv", (";".join(['"0,25"'] * n) + "\n") * 2), n)


@job("write CSV: elements", 20_000)
def csv_written(n):
    x, one = put_npy("x.npy", floats(n, 1)), put_npy("one.npy", floats(1, 1))
    return lambda: program("matmul", x, one, "-o", "y.csv")


@job("write and read safetensors: tensors", 1000)
def safetensors(n):
    tensors = {f"layers.{i}.weight": np.float32([i]) for i in range(n)}
    return lambda: (sb.save_file(tensors, "x.safetensors"), sb.load_file("x.safetensors"))


def training(shapes):
    model = {f"w{i}": sb.Tensor(floats(*s), requires_grad=True) for i, s in enumerate(shapes)}

    def work():
        optimizer = sb.optim.Adam(model.values())
        sum(map(sb.sum, model.values())).backward()
        optimizer.step()
        optimizer.zero_grad()
        sb.save_checkpoint("c.safetensors", model, optimizer)
        sb.load_checkpoint("c.safetensors", model, optimizer)

    return work


@job("an Adam step, and its checkpoint saved and loaded: tensors", 300)
def checkpoint_tensors(n):
    return training([(4,)] * n)


@job("the same: elements", 200_000)
def checkpoint_elements(n):
    return training([(n,)])


@job("merge manifests: runs", 100)
def manifest_runs(n):
    path = put("m.json", manifest(n, 20))
    return lambda: program("merge", path, "-o", "all.json")


@job("merge manifests: cases", 1000)
def manifest_cases(n):
    path = put("m.json", manifest(2, n))
    return lambda: program("merge", path, "-o", "all.json")


@job("load, merge and compare manifests in Python: runs", 100)
def manifest_runs_in_python(n):
    path, fixed = put("m.json", manifest(n, 20)), sb.fixed
    return lambda: fixed.compare_manifests(fixed.merge_manifests([fixed.load_manifest(path)]))


@job("load a tokenizer: tokens and merges", 15_000)
def vocabulary(n):
    tokens = [str(i) for i in range(n)]
    merges = [f"{token[:-1]} {token[-1]}" for token in tokens[10:]]
    path = put("tokenizer.json", bpe({token: i for i, token in enumerate(tokens)}, merges))
    return lambda: sb.llm.Tokenizer(path)


@job("load a tokenizer: added tokens", 2000)
def added_tokens(n):
    added = [added_token(2 + i, f"<reserved_{i}>") for i in range(n)]
    path = put("tokenizer.json", bpe(added_tokens=added))
    return lambda: sb.llm.Tokenizer(path).encode("<reserved_1>a<reserved_" * n)


def round_trip(path, text):
    tokenizer = sb.llm.Tokenizer(path)
    return lambda: tokenizer.decode(tokenizer.encode(text))


@job("encode and decode: characters of prose", 50_000)
def prose(n):
    return round_trip(write_text_model("model"), "And then, the caf\xe9's 42. " * (n // 25))


@job("the same: characters of one word", 50_000)
def one_word(n):
    runs = ["a" * 2**i for i in range(8)]
    content = bpe({run: i for i, run in enumerate(runs)}, [f"{run} {run}" for run in runs[:-1]])
    return round_trip(put("tokenizer.json", content), "a" * n)


@job("the same: spaces, under a regular expression", 50_000)
def spaces(n):
    content = bpe({" ": 0, "a": 1}, pre_tokenizer=split_by(r" ?\p{L}+|\s*[\r\n]+|\s+(?!\S)|\s+"))
    return round_trip(put("tokenizer.json", content), " " * n + "a")


@job("the same: accents on one letter, to be put in order", 50_000)
def accents(n):
    content = bpe(normalizer={"type": "NFC"})
    return round_trip(put("tokenizer.json", content), "b" + "\u0301\u0316" * (n // 2))


@job("the same: characters of one word, by WordPiece", 50_000)
def word_pieces(n):
    model = {"type": "WordPiece", "vocab": {"?": 0, "a": 1, "##a": 2}, "unk_token": "?"}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": n}
    return round_trip(put("tokenizer.json", {"model": model}), "a" * n)


@job("load a language model: layers", 10)
def layers(n):
    folder = put_decoder(num_hidden_layers=n, hidden_size=128, intermediate_size=128)
    return lambda: sb.llm.load(folder)


@job("generate, with a sliding window: tokens of the prompt", 10_000)
def prompt(n):
    model = sb.llm.load(put_decoder())
    return lambda: model.generate("a" * n, 1)


@job("the same: new tokens, with a stop string", 200)
def new_tokens(n):
    model = sb.llm.load(put_decoder())
    return lambda: model.generate("a", n, stop="never drawn")


@job("the same: prompts in one call", 200)
def prompts(n):
    model = sb.llm.load(put_decoder())
    return lambda: model.generate(["a"] * n, 1)


@job("the same: streams that are open at once", 100)
def streams(n):
    model = sb.llm.load(put_decoder())
    return lambda: list(zip(*(model.stream("a", 2) for _ in range(n)), strict=True))


@job("verify a text's receipt: tokens", 200)
def text_receipt(n):
    model = sb.llm.load(put_decoder())
    model.generate("a", n).save_receipt("r.json")
    return lambda: sb.llm.verify("r.json", model)


def running(model, feeds):
    return lambda: sb.onnx.InferenceSession(model).run(None, feeds)


ONE_LAYER = [make_node("MatMul", ["THIS_N", "wTHIS_N"], ["hTHIS_N"])]
ONE_LAYER += [make_node("Tanh", ["hTHIS_N"], ["NEXT_N"])]


@job("load and run an ONNX model: layers with weights", 500)
def onnx_layers(n):
    weights = [numpy_helper.from_array(floats(8, 8), "wTHIS_N")]
    return running(chain(ONE_LAYER, n, weights), {"000000": floats(1, 8)})


@job("the same: nodes that fuse, listed last to first", 1000)
def onnx_backwards(n):
    nodes = repeated([make_node("Tanh", ["NEXT_N"], ["THIS_N"])], n)
    return running(onnx_model(graph([], [f"{n:06}"], ["000000"]), nodes), {f"{n:06}": floats(8)})


def wide_model(n):
    nodes = repeated([make_node("Neg", ["xTHIS_N"], ["yTHIS_N"])], n)
    inputs, outputs = ([f"{letter}{i:06}" for i in range(n)] for letter in "xy")
    return onnx_model(graph([], inputs, outputs), nodes), dict.fromkeys(inputs, floats(1))


@job("the same: inputs and outputs", 500)
def onnx_wide(n):
    return running(*wide_model(n))


@job("the same: turns of a Loop that keeps each result", 2000)
def onnx_loop(n):
    turn, going = value("turn", TensorProto.INT64), value("going", TensorProto.BOOL)
    body = graph([make_node("Neg", ["x"], ["each"])], [turn, going], [going, "each"])
    main = graph(
        [make_node("Loop", ["n", ""], ["y"], body=body)], ["x", value("n", TensorProto.INT64)]
    )
    return running(onnx_model(main), {"x": floats(64), "n": np.array(n)})


@job("make and verify a traced ONNX receipt: inputs, nodes and outputs", 300)
def onnx_receipt(n):
    model, feeds = wide_model(n)
    session = sb.onnx.InferenceSession(model, optimize=False, receipts=True)
    return lambda: session.verify(session.run_with_receipt(feeds, trace=True)[1], feeds)


@job("sort: elements of one row", 200_000)
def sort(n):
    x = floats(n)
    return lambda: sb.sort(x)


@job("top-k of a tenth: elements that rise", 200_000)
def topk(n):
    x = np.arange(n, dtype=np.float32)
    return lambda: sb.topk(x, n // 10)


@job("scatter, by max and with its gradient: edges", 100_000)
def scatter(n):
    x = sb.Tensor(floats(n, 4), requires_grad=True)
    index = np.random.default_rng(0).integers(n // 10, size=n)
    return lambda: sb.scatter(x, index, n // 10, "max").sum().backward()


@job("GAE, V-trace, n-step returns and cumsum: steps", 200_000)
def scans(n):
    x, ends = floats(1, n), floats(1, n) < 0.01
    return lambda: (
        sb.rl.compute_gae(x, x, ends),
        sb.rl.compute_vtrace(x, x, x, x, ends),
        sb.rl.compute_n_step_returns(x, x, ends, n=5),
        sb.cumsum(x),
    )


@job("concat, with its gradient: tensors", 2000)
def concat(n):
    parts = [sb.Tensor(floats(4), requires_grad=True) for _ in range(n)]
    return lambda: sb.concat(parts).sum().backward()


@job("split, with its gradient: pieces", 500)
def split(n):
    x = sb.Tensor(floats(256 * n), requires_grad=True)
    return lambda: sb.concat(sb.split(x, n)).sum().backward()


@job("forward and backward: operations on the tape", 2000)
def tape(n):
    def work():
        y = x = sb.Tensor(floats(4), requires_grad=True)
        for _ in range(n):
            y = y * x
        y.sum().backward()

    return work


@job("make and run a Sequential: layers", 100)
def sequential(n):
    x = sb.Tensor(floats(1, 2))
    return lambda: sb.nn.Sequential(*(sb.nn.Linear(2, 2) for _ in range(n)))(x).sum().backward()


@job("matmul: the depth", 10_000)
def matmul(n):
    a, b = floats(64, n), floats(n, 64)
    return lambda: sb.matmul(a, b)


@job("causal attention, with its gradient: tokens", 500, power=2)
def attention(n):
    x = sb.Tensor(floats(n, 16), requires_grad=True)
    return lambda: sb.attention(x, x, x, causal=True).sum().backward()
