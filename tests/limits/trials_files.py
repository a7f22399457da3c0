"""The readers and writers of arrays, manifests and receipts."""

import json
import os
import struct

from limits_child import MIB, program
from limits_inputs import (
    floats,
    graph,
    manifest,
    onnx_model,
    put,
    put_decoder,
    put_npy,
    put_safetensors,
    put_sparse,
)
from limits_table import trial
from onnx.helper import make_node

import samebits as sb

HEADER = "a safetensors or checkpoint header, which holds over 100,000 tensors"
MANIFEST = "a manifest"
RECEIPT = "a receipt"


@trial("a .npy header", "header")
def npy_header(n):
    header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (1,)}".ljust(n - 1) + b"\n"
    x = put("x.npy", b"\x93NUMPY\2\0" + struct.pack("<I", n) + header + b"1")
    return lambda: program("matmul", x, x)


@trial("a number in CSV", "too long")
def csv_number(n):
    x = put("x.csv", "0.".ljust(n, "3"))
    return lambda: program("matmul", x, x)


@trial(HEADER, "header")
def header_read(n):
    path = put_safetensors({}, size=n)
    return lambda: sb.load_file(path)


@trial(HEADER, "header")
def header_written(n):
    metadata = {"a": "a" * (n - len('{"__metadata__":{"a":""}}'))}
    return lambda: sb.save_file({}, "x.safetensors", metadata)


@trial(MANIFEST, "file", 768 * MIB, slow=["at", "past"])
def manifest_read(n):
    path = put("m.json", manifest(2), n)
    return lambda: program("merge", path)


@trial(MANIFEST, "file", 768 * MIB, slow=["at", "past"])
def manifest_read_by_python(n):
    path = put("m.json", manifest(2), n)
    return lambda: sb.fixed.load_manifest(path)


@trial(MANIFEST, "file", unaffordable=True)
def manifest_judged_by_its_size(n):
    path = put_sparse("m.json", b" " * 65536, n)
    return lambda: program("verify", path)


@trial(MANIFEST, "file", unaffordable=True)
def manifest_judged_by_its_size_in_python(n):
    path = put_sparse("m.json", b" " * 65536, n)
    return lambda: sb.fixed.load_manifest(path)


@trial(MANIFEST, "would be", 768 * MIB, slow=["at", "past"])
def manifest_written(n):
    """A small file grows to n bytes, since each zero gets a line that is indented 1,000 times."""
    deep = "[" * 499 + "0%s" + "]" * 499
    text = json.dumps(manifest(2))[:-1] + f', "deep": {deep}, "note": "%s"}}'

    def merge(size):
        zeros, letters = divmod(size, len(",\n0") + 1000)
        program("merge", put("m.json", text % (",0" * zeros, "a" * letters)), "-o", "all.json")
        return os.path.getsize("all.json")

    return lambda: merge(n - merge(0))


@trial(MANIFEST, "would be", 1024 * MIB, slow=["at", "past"])
def manifest_written_by_python(n):
    least = os.path.getsize(sb.fixed.save_manifest({"runs": [], "note": ""}, "m.json"))
    content = {"runs": [], "note": "a" * (n - least)}
    return lambda: sb.fixed.save_manifest(content, "m.json")


@trial("runs in a manifest, for the program", "runs")
def runs(n):
    path = put("m.json", manifest(n))
    return lambda: program("merge", path)


@trial(RECEIPT, "would be", 768 * MIB, slow=["at", "past"])
def receipt_written(n):
    """The receipt has the name of the model's one node once."""

    def record(name):
        model = put("m.onnx", onnx_model(graph([make_node("Neg", ["x"], ["y"], name)])))
        program("run", model, "x=" + put_npy("x.npy", floats(1)), "--trace", "--receipt", "r.json")
        return os.path.getsize("r.json")

    return lambda: record("a" * (n - record("a") + 1))


@trial(RECEIPT, "over the limit", 256 * MIB, slow=["at"])
def receipt(n):
    model = sb.llm.load(put_decoder())
    path = put("r.json", model.generate("a", 1).receipt, n)

    def work():
        assert sb.llm.verify(path, model)

    return work
