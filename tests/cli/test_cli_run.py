"""samebits run, and its receipts."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from checkout import SAMPLES
from cli_support import digest, info, need_manifests, npy, put, refusal, report, run
from onnx import TensorProto, helper
from tiny_models import noise, write_onnx, write_onnx_model

SAMPLE = SAMPLES / "receipt-1-onnx.json"
X, W = noise("x", 2, 4), noise("w", 4, 3)


@pytest.fixture(autouse=True)
def model(in_a_scratch_folder):
    need_manifests()
    write_onnx_model(".")


def digests(*words, **options):
    return [each["digest"] for each in report("run", *words, **options)["outputs"]]


def make(*words, **options):
    run("run", "model.onnx", "x=x.npy", "--receipt", "r.json", *words, **options)
    return json.loads(Path("r.json").read_text())


def identity(dtype, shape, names=("y",)):
    nodes = [helper.make_node("Identity", ["x"], [name]) for name in names]
    return write_onnx("i.onnx", nodes, {"x": (dtype, shape)}, dict.fromkeys(names, (dtype, shape)))


def test_it_prints_the_digests_of_what_it_writes_only_when_asked():
    before = sorted(os.listdir())
    lines = run("run", "model.onnx", "x=x.npy").out.splitlines()
    assert sorted(os.listdir()) == before
    run("run", "model.onnx", "x=-", "-o", "out", input=npy(X))
    y, noisy = np.load("out/y.npy"), np.load("out/noisy.npy")
    np.testing.assert_allclose(y, np.tanh(X @ W), atol=1e-6)
    assert lines == [f"{digest(y)}  y  float32 [2, 3]", f"{digest(noisy)}  noisy  float32 [2, 3]"]
    reseeded = digests("model.onnx", "x=x.npy", "--seed", "1")
    assert reseeded[0] == digest(y) and reseeded[1] != digest(noisy)


@pytest.mark.parametrize(
    ("dtype", "declared", "table", "expected"),
    [
        (TensorProto.FLOAT, ["n", 2], "a,b\n0.1,2\n", np.float32([[0.1, 2]])),
        (TensorProto.INT64, ["n"], f"{2**53 - 1}\n-3\n", np.int64([2**53 - 1, -3])),
        (TensorProto.INT8, [2], "-128,127\n", np.int8([-128, 127])),
        (TensorProto.BOOL, [], "1\n", np.array(True)),
        (TensorProto.FLOAT, ["n", 2, 2], "1,2,3,4\n", np.float32([[[1, 2], [3, 4]]])),
    ],
)
def test_a_table_takes_the_inputs_type_and_axes(dtype, declared, table, expected):
    run("run", identity(dtype, declared), "x=" + put("t.csv", table), "-o", ".", "--receipt", "r")
    np.testing.assert_array_equal(np.load("y.npy"), expected, strict=True)
    as_php_saves_it = Path("r").read_text().replace("{}", "[]")
    run("verify", put("r", as_php_saves_it))


@pytest.mark.parametrize("cell", ["1.5", "256", "-1", "nan"])
def test_a_cell_that_the_type_cannot_hold_is_refused(cell):
    put("t.csv", f"1\n{cell}\n")
    assert "row 2, column 1" in refusal("run", identity(TensorProto.UINT8, ["n"]), "x=t.csv")


def test_an_outputs_name_cannot_leave_the_folder_or_drive_the_terminal():
    names = ["../up", "/a/b", "_A_b", ".hidden", "\x1b[2J", "n" * 300]
    done = run("run", identity(TensorProto.FLOAT, [2, 4], names), "x=x.npy", "-o", "out")
    stems = ["_._up", "_a_b", "_A_b+2", "_hidden", "__2J", "n" * 100]
    assert sorted(os.listdir("out")) == sorted(f"{stem}.npy" for stem in stems)
    assert "\x1b" not in done.out


def test_bad_input_is_named():
    put("wide.npy", npy(X.astype(np.float64)))
    for words, cause in [
        (["x=wide.npy"], "float32"),
        (["z=x.npy"], "z"),
        ([], "x"),
        (["x.npy"], "NAME=FILE"),
        (["x=none.npy"], "none.npy"),
        (["x=weights.bin"], "weights.bin"),
        (["x=x.npy", "--trace"], "--trace needs --receipt"),
    ]:
        assert cause in refusal("run", "model.onnx", *words).removeprefix("samebits: ")


def test_a_receipt_records_true_digests_and_holds_on_every_path():
    receipt = make("--seed", str(2**64 - 1), "--trace")
    assert receipt["model"] == {
        "name": "model.onnx",
        "digest": hashlib.sha256(Path("model.onnx").read_bytes()).hexdigest(),
        "files": {"weights.bin": digest(W)},
    }
    assert receipt["inputs"][0]["digest"] == digest(X)
    assert [node["name"] for node in receipt["nodes"]] == ["product", "squash", "draw", "mix"]
    plain = digests("model.onnx", "x=x.npy", "--seed", str(2**64 - 1))
    assert [output["digest"] for output in receipt["outputs"]] == plain
    for isa in info()["isas"]:
        run("verify", "r.json", "--threads", "3", env={"SAMEBITS_ISA": isa})


def test_the_stored_sample_holds():
    assert report("verify", SAMPLE, "x=x.npy", "--model", "model.onnx")["ok"]


@pytest.mark.parametrize(
    ("words", "place", "value", "expected"),
    [
        ((), ("model", "digest"), "0" * 64, ("model", None)),
        ((), ("model", "files"), {}, ("model", None)),
        ((), ("inputs", 0, "digest"), "0" * 64, ("input", 0)),
        ((), ("inputs", 0, "shape"), [4, 2], ("input", 0)),
        ((), ("seed",), "1", ("output", 1)),
        ((), ("outputs", 0, "dtype"), "int32", ("output", 0)),
        ((), ("outputs", 1, "name"), "y", ("output", 1)),
        ((), ("outputs",), [], ("output", 0)),
        (("--trace",), ("seed",), "1", ("node", 2)),
        (("--trace",), ("nodes", 1, "outputs", 0, "digest"), "0" * 64, ("node", 1)),
        (("--trace",), ("nodes", 3, "op"), "Sub", ("node", 3)),
        (("--trace",), ("nodes",), [], ("node", 0)),
        (("--trace",), ("outputs", 1, "digest"), "0" * 64, ("output", 1)),
    ],
)
def test_a_changed_field_is_named(words, place, value, expected):
    receipt = part = make(*words)
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = value
    found = report("verify", put("f.json", json.dumps(receipt)), status=1)
    assert (found["difference"], found["index"]) == expected
    if expected == ("node", 1):
        assert "Tanh 'squash'" in found["message"]


def test_files_are_found_beside_the_receipt_or_where_the_user_says():
    make()
    os.mkdir("sent")
    for name in ("r.json", "model.onnx", "weights.bin", "x.npy"):
        shutil.move(name, "sent")
    put("x.npy", npy(X + 1))
    assert run("verify", "sent/r.json").out.endswith("from x=sent/x.npy.\n")
    assert report("verify", "sent/r.json", "x=x.npy", status=1)["difference"] == "input"
    assert "not one of the receipt's" in refusal("verify", "sent/r.json", "z=x.npy")
    shutil.move("sent/r.json", ".")
    assert "--model" in refusal("verify", "r.json")
    run("verify", "r.json", "x=sent/x.npy", "--model", "sent/model.onnx")
    put("sent/weights.bin", (W + 1).tobytes())
    assert "weights.bin" in run("verify", "r.json", "--model", "sent/model.onnx", status=1).out


def test_a_piped_input_must_be_given_again():
    run("run", "model.onnx", "x=-", "--receipt", "r.json", input=npy(X))
    assert "NAME=FILE" in refusal("verify", "r.json", input=npy(X))
    run("verify", "r.json", "x=-", input=npy(X))


def test_a_receipt_cannot_make_us_hang_on_a_pipe():
    text = json.dumps(make())
    os.mkfifo("pipe")
    for name in ("x.npy", "model.onnx"):
        assert "is no file here" in refusal("verify", put("f.json", text.replace(name, "pipe")))
    os.replace("pipe", "weights.bin")
    assert "weights.bin" in refusal("verify", "r.json")
