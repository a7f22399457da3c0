"""ONNX's own backend node tests, through samebits.onnx.backend."""

import contextlib
import importlib.util
import os
import pickle
import re
import sys

import numpy as np
import onnx
import pytest
from checkout import BUILD, EVERYTHING, ROOT
from py_support import on_the_cpu, output_of

import samebits as sb
from samebits.onnx import backend

spec = importlib.util.spec_from_file_location("table", ROOT / "tools" / "onnx_operators.py")
table = sys.modules["table"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(table)


@pytest.fixture(scope="module")
def cases():
    """The onnx package takes seconds to compute them, so they are kept under build/."""
    path = BUILD / f"onnx-cases-{onnx.__version__}-numpy-{np.__version__}.pickle"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(pickle.dumps(table.cases()))
        draft.replace(path)
    return pickle.loads(path.read_bytes())


@pytest.fixture(scope="module")
def results(cases):
    known = table.listed()
    return [table.judge(case, known) for case in cases]


@pytest.fixture(scope="module")
def runnable(cases, results):
    """Each case that runs, with its feeds. NumPy alone has no bfloat16."""
    pairs = []
    for case, result in zip(cases, results, strict=True):
        values = [*case.model.graph.input, *case.model.graph.output]
        if result.outcome in (table.PASSED, table.RANDOM, table.UNMET, table.ROUNDED) and all(
            value.type.tensor_type.elem_type != onnx.TensorProto.BFLOAT16 for value in values
        ):
            inputs = map(np.asarray, table.arrays(case.data_sets[0][0]))
            pairs.append((case, {v.name: x for v, x in zip(values, inputs, strict=False)}))
    return pairs


def test_every_case_of_a_listed_operator_passes(results):
    assert {r.name: r.detail for r in results if r.outcome == table.FAILED} == {}
    assert sum(r.outcome == table.PASSED for r in results) > 1600


def test_only_spelled_out_log_softmax_is_excused(results):
    for name in (r.name for r in results if r.outcome == table.UNMET):
        assert re.match(r"test_logsoftmax_small_log_probability_.*_expanded", name)


def test_float64_arithmetic_is_refused_at_load(cases, results):
    late = [
        case.name
        for case, result in zip(cases, results, strict=True)
        if result.outcome == table.TYPES and backend.is_compatible(case.model)
    ]
    assert late == []


def test_a_listed_operator_that_fails_is_caught(cases, monkeypatch):
    by_name = {case.name: case for case in cases}
    assert table.judge(by_name["test_det_2d"], table.listed()).outcome == table.LACKING
    assert table.judge(by_name["test_det_2d"], {"Det": 11}).outcome == table.FAILED
    add = by_name["test_add"]
    wrong = onnx.ModelProto.FromString(add.model.SerializeToString())
    wrong.graph.node[0].op_type = "Sub"
    prepared = backend.prepare(wrong)
    monkeypatch.setattr(backend, "prepare", lambda _: prepared)
    assert table.judge(add, table.listed()).outcome == table.FAILED


def test_the_table_is_current(results):
    written = table.PAGE.read_text().partition(table.MARK)[2].strip()
    wanted = table.report(results).strip()
    if f"onnx {onnx.__version__}," not in written:  # another release has other cases
        written, wanted = (
            re.findall(r"^\| [a-zA-Z][\w.]* \| \d+", t, re.M) for t in (written, wanted)
        )
    assert written == wanted, "run tools/onnx_operators.py"


DIGEST = """
import hashlib, pickle, samebits.onnx
digest = hashlib.sha256()
for model, feeds in pickle.load(open({path!r}, "rb")):
    for output in samebits.onnx.InferenceSession(model, optimize={optimize}).run(None, feeds):
        digest.update(output.tobytes())
print(digest.hexdigest())
"""


@on_the_cpu
def test_the_results_have_one_digest(runnable, tmp_path):
    path = tmp_path / "cases.pickle"
    path.write_bytes(pickle.dumps([(c.model.SerializeToString(), feeds) for c, feeds in runnable]))
    digests = {
        output_of(
            DIGEST.format(path=str(path), optimize=i % 2 == 0),
            SAMEBITS_ISA=isa,
            SAMEBITS_THREADS=str(1 + 2 * i),
        )
        for i, isa in enumerate([*sb.info()["isas"], sb.info()["isa"]])
    }
    assert len(digests) == 1


def damage(model, feeds, rng):
    """Change an attribute, or an input's shape, type or integers."""
    odd = [0, 1, -1, 2, 3, -3, 7, 17, 2**31 - 1, 2**62, 2**63 - 1, -(2**63)]
    numbers = [a for a in model.graph.node[0].attribute if a.type in (a.INT, a.INTS)]
    if numbers and (not feeds or rng.random() < 0.3):
        attribute = numbers[rng.integers(len(numbers))]
        if attribute.type == attribute.INT:
            attribute.i = rng.choice(odd)
        elif attribute.ints and rng.random() < 0.7:
            attribute.ints[rng.integers(len(attribute.ints))] = rng.choice(odd[:8] + odd[9:])
        else:
            attribute.ints.append(1)
    elif feeds:
        value = model.graph.input[rng.integers(len(feeds))]
        x, kind = feeds[value.name], rng.integers(5)
        shape = list(x.shape)
        if kind == 0:
            x = np.resize(x, rng.integers(0, 4, rng.integers(0, 6)))
        elif kind <= 2 and shape:
            shape[rng.integers(len(shape))] = rng.integers(0, 5) * (kind - 1)
            x = np.resize(x, shape)
        elif x.dtype == np.int64 and x.size:
            x = x.copy()
            x.flat[rng.integers(x.size)] = rng.choice(odd[:8] + odd[9:])
        else:
            x = x.astype(rng.choice(["f2", "f4", "f8", "i8", "u8", "u1", "?"]))
        feeds[value.name] = x
        element = onnx.helper.np_dtype_to_tensor_dtype(x.dtype)
        value.CopyFrom(onnx.helper.make_tensor_value_info(value.name, element, x.shape))


@np.errstate(all="ignore")
def test_damaged_cases_run_or_are_refused(runnable):
    rng = np.random.default_rng(7)
    for case, original in runnable * (20 if EVERYTHING else 1):
        nodes = case.model.graph.node
        if len(nodes) > 1 or nodes[0].op_type == "Loop" or "large" in case.name:
            continue
        model, feeds = onnx.ModelProto(), dict(original)
        model.CopyFrom(case.model)
        for output in model.graph.output:
            output.ClearField("type")
        damage(model, feeds, rng)
        with contextlib.suppress(ValueError, TypeError, MemoryError):
            backend.prepare(model).run(feeds)


def test_the_backend_interface():
    node = onnx.helper.make_node("Clip", ["x", "", "high"], ["y"])
    x, high = np.float32([1, 5]), np.float32(2)
    assert backend.run_node(node, [x, high])["y"].tolist() == [1, 2]
    assert backend.supports_device("CPU")
    assert not backend.supports_device("CUDA")
    for op, compatible in (("Relu", True), ("Det", False)):
        model = onnx.parser.parse_model(
            f'<ir_version: 8, opset_import: ["": 17]> g (float[1,1] x) => (float y) {{y = {op}(x)}}'
        )
        assert backend.is_compatible(model) == compatible
    assert output_of("import sys, samebits.onnx; print('onnx' in sys.modules)") == "False"
