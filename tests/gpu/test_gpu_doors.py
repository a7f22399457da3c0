"""Devices through Python and the program, on PoCL. The CPU's own results are the reference."""

import copy
import ctypes
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from checkout import PROGRAM

import samebits as sb
from samebits import _core
from samebits.fixed.manifest import compare_manifests, merge_manifests

GPU = next((each["name"] for each in sb.info()["device_details"] if each["software"]), "")
A, B = np.random.default_rng(0).standard_normal((2, 5, 5)).astype(np.float32)
ADD = "print(sb.digest(sb.add(np.arange(9.0), 0.1)))"
SUM = sb.digest(np.arange(9, dtype=np.float32) + np.float32(0.1))
LARGEST_VERDICT = 256  # bytes; a larger entry of the cache is a compiled kernel

pytestmark = pytest.mark.skipif(not GPU, reason="PoCL is not installed")


def start(*words, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "SAMEBITS_DEVICE"}
    environment["PYTHONPATH"] = str(Path(sb.__file__).parents[1])
    pipe = subprocess.PIPE
    return subprocess.Popen(words, env=environment | variables, stdout=pipe, stderr=pipe, text=True)


def finish(process, status=0):
    """The standard output after a success, and otherwise the errors."""
    out, errors = process.communicate(timeout=900)
    assert process.returncode == status, out + errors
    return (errors if status else out).strip()


def start_python(code, **variables):
    return start(sys.executable, "-c", f"import numpy as np, samebits as sb\n{code}", **variables)


def python(code, status=0, **variables):
    return finish(start_python(code, **variables), status)


def program(*words, status=0, **variables):
    return finish(start(PROGRAM, *map(str, words), **variables), status)


def test_tensors_stay_on_their_device_and_host_arrays_join_them():
    a = sb.Tensor(A, device=GPU)
    for result in (a @ B, B @ a, a @ sb.pack(a), 2 * a, a[1:, [0, 2]], sb.concat([A, a])):
        assert result.device == GPU
    assert sb.digest(a @ B) == sb.digest(sb.matmul(A, B))
    assert a.to(GPU) is a and a.cpu().device == "cpu" and f"device='{GPU}'" in repr(a)
    assert sb.Tensor(a).device == pickle.loads(pickle.dumps(a)).device == GPU
    assert sb.Tensor(a.T, device="cpu").tolist() == A.T.tolist()
    assert sb.Tensor(B, device="cpu").copy_(a).tolist() == A.tolist()
    out = np.zeros((5, 10), np.float32)
    sb.add(a, 0, out=out[:, ::2])
    assert (out[:, ::2] == A).all() and not out[:, 1::2].any()
    with pytest.raises(ValueError, match="without a copy"):
        a.__array__(copy=False)


def test_the_fast_product_is_the_plain_one_without_tensor_cores():
    for a in (A, sb.Tensor(A, device=GPU)):
        product = sb.matmul_fast(a, B)
        assert type(product) is type(a) and sb.digest(product) == sb.digest(sb.matmul(A, B))


def test_gradients_cross_devices():
    x = sb.Tensor(A, requires_grad=True, device="cpu")
    w = sb.Tensor(B, requires_grad=True, device=GPU)
    (x.to(GPU) * w).cpu().sum().backward()
    assert (x.grad.device, w.grad.device) == ("cpu", GPU)
    assert (x.grad.tolist(), w.grad.tolist()) == (B.tolist(), A.tolist())


@pytest.mark.parametrize(
    "mix",
    [
        lambda here, there: here + there,
        lambda here, there: sb.add(here.detach(), 1, out=there.detach()),
        lambda here, there: sb.concat([here, there]),
        lambda here, there: here.detach() @ sb.pack(there.detach()),
        lambda here, there: sb.fixed.check_overflow(here, there),
        lambda here, there: setattr(here, "grad", there),
        lambda here, there: (here * 2).backward(there),
        lambda here, there: sb.nn.Linear(5, 5).to(here.device)(there),
        lambda here, there: sb.optim.SGD([here, there]).step(),
        lambda here, there: sb.optim.clip_grad_norm_([here, there], 1),
        lambda here, there: sb.load_checkpoint("unread", {"a": here, "b": there}),
    ],
)
def test_tensors_on_different_devices_are_refused(mix):
    pair = [sb.Tensor(A, requires_grad=True, device=device) for device in ("cpu", GPU)]
    for tensor in pair:
        tensor.grad = B
    for here, there in (pair, pair[::-1]):
        with pytest.raises(ValueError, match=r"is on device '.+', but .+ is on '.+'"):
            mix(here, there)


def new_model():
    sb.manual_seed(1)
    layers = sb.nn.Linear(5, 5), sb.nn.BatchNorm1d(5), sb.nn.Dropout(0.2), sb.nn.Linear(5, 5)
    layers[3].weight = layers[0].weight
    return sb.nn.Sequential(*layers)


def train(model, optimizer):
    for _ in range(2):
        optimizer.zero_grad()
        sb.mse_loss(model(A), B).backward()
        sb.optim.clip_grad_norm_(model.parameters(), 0.5)
        optimizer.step()
    return sb.digest_all(model.state_dict())


@pytest.mark.parametrize(("first", "second"), [("cpu", GPU), (GPU, "cpu")])
def test_a_run_goes_on_from_a_checkpoint_on_another_device(first, second, tmp_path):
    model = new_model().to(first)
    optimizer = sb.optim.AdamW(model.parameters())
    train(model, optimizer)
    sb.save_checkpoint(tmp_path / "run", model, optimizer)
    expected = train(model, optimizer)

    resumed = new_model().to(second)
    successor = sb.optim.AdamW(resumed.parameters())
    sb.load_checkpoint(tmp_path / "run", resumed, successor)
    assert train(resumed, successor) == expected
    successor.load_state_dict(optimizer.state_dict())
    resumed.load_state_dict(model.state_dict())
    sb.manual_seed(2)
    expected = train(model, optimizer)
    sb.manual_seed(2)
    assert train(resumed, successor) == expected
    assert {x.device for x in sb.load_file(tmp_path / "run", second).values()} == {second}


def test_a_module_moves_whole_and_an_older_optimiser_objects():
    model = new_model().cpu()
    optimizer = sb.optim.SGD(model.parameters())
    train(model, optimizer)
    before = sb.digest_all(p.grad for p in model.parameters())
    assert model.to(GPU) is model and model[0].weight is model[3].weight
    assert {x.device for x in copy.deepcopy(model).state_dict().values()} == {GPU}
    assert sb.digest_all(p.grad for p in model.parameters()) == before
    with pytest.raises(ValueError, match="make a new optimiser"):
        optimizer.step()


def test_the_default_device_takes_host_arrays_and_gives_them_back():
    code = f"""
{ADD}
info, x = sb.info(), sb.random.rand(3)
print(info["device"], info["software"], x.device, type(sb.exp([1])).__name__, (x.cpu() + 1).device)
"""
    printed = python(code, SAMEBITS_DEVICE=GPU)
    assert printed.split() == [SUM, GPU, "True", GPU, "ndarray", "cpu"]


@pytest.mark.parametrize(
    "name", ["abacus", "opencl:", "opencl:-1", "opencl:99", "cuda:99", "hip:99"]
)
def test_there_is_no_such_device(name):
    for use in (lambda: sb.Tensor(A, device=name), lambda: sb.synchronize(name)):
        with pytest.raises(ValueError, match=f"device '{name}' is not available"):
            use()
    assert f"device '{name}' is not available" in program("verify", "--device", name, status=2)


def test_large_products_of_host_arrays_come_back():
    code = """
a, b = np.ones((4096, 1024), np.float32), np.ones((1024, 40), np.float32)
for left, right in ((a, b), (a, sb.pack(b)), (a[:, :2], np.full((2, 1024), 512, np.float32))):
    product = sb.matmul(left, right)
    print(type(product).__name__, product.min(), product.max())
"""
    assert python(code, SAMEBITS_DEVICE=GPU).splitlines() == ["ndarray 1024.0 1024.0"] * 3


def test_there_is_no_driver(tmp_path):
    hidden = {"OCL_ICD_VENDORS": str(tmp_path)}
    assert "opencl" not in program("info", **hidden)
    complaint = python(ADD, status=1, SAMEBITS_DEVICE="opencl", **hidden)
    assert "ValueError: SAMEBITS_DEVICE: device 'opencl' is not available" in complaint


def test_the_device_works_after_it_ran_out_of_memory():
    x = sb.Tensor([1], device=GPU)
    with pytest.raises(MemoryError, match=f"{GPU}: out of device memory"):
        x.expand(2**44) + 1
    sb.empty_cache()
    sb.synchronize()
    assert (x + 1).item() == 2


def test_a_fork_can_use_a_gpu_only_if_its_parent_has_not():
    code = f"""
import os
def attempt(make):
    if os.fork() == 0:
        try:
            print((make() + 1).item(), flush=True)
        except RuntimeError as error:
            sb.empty_cache()
            print("after a fork" in str(error), sb.add(1, 2), flush=True)
        os._exit(0)
    assert os.wait()[1] == 0
sb.get_num_threads(), sb.Tensor(1, device="cpu").cpu(), sb.synchronize(), sb.empty_cache()
attempt(lambda: sb.Tensor(1, device="{GPU}"))
x = sb.Tensor(1, device="{GPU}")
attempt(lambda: sb.Tensor(1, device="{GPU}"))
attempt(lambda: x)
"""
    assert python(code).splitlines() == ["2", "True 3", "True 3"]


def test_two_devices_at_once():
    """Two of one kind, so that they share the compiled kernels."""
    code = """
from concurrent.futures import ThreadPoolExecutor
names = [each["name"] for each in sb.info()["device_details"] if each["software"]]
def count(name):
    return sum(sb.Tensor([i], device=name) for i in range(50))
a, b = ThreadPoolExecutor(2).map(count, names[:2])
print(a.device != b.device, (a.to(b.device) + b).item())
try:
    a + b
except ValueError as error:
    print(a.device in str(error) and b.device in str(error))
"""
    assert python(code, POCL_DEVICES="pthread pthread").split() == ["True", "2450", "True"]


@pytest.fixture
def cache(tmp_path):
    """A copy of the cache, in which the device has been attested."""
    sb.synchronize(GPU)
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "samebits"
    return Path(shutil.copytree(os.environ.get("SAMEBITS_CACHE") or usual, tmp_path / "cache"))


def kernels_in(cache):
    return [path for path in cache.iterdir() if path.stat().st_size > LARGEST_VERDICT]


@pytest.mark.parametrize("damage", [lambda data: data[:300], lambda data: data[:-9] + b"corrupted"])
def test_a_damaged_cache_is_rebuilt(cache, damage):
    damaged = {path: damage(path.read_bytes()) for path in kernels_in(cache)}
    for path, data in damaged.items():
        path.write_bytes(data)
    assert python(ADD, SAMEBITS_DEVICE=GPU, SAMEBITS_CACHE=str(cache)) == SUM
    assert any(path.read_bytes() != data for path, data in damaged.items())


def test_processes_fill_one_cache_at_once(cache):
    for path in kernels_in(cache):
        path.unlink()
    racers = [start_python(ADD, SAMEBITS_DEVICE=GPU, SAMEBITS_CACHE=str(cache)) for _ in range(3)]
    assert [finish(racer) for racer in racers] == [SUM] * 3
    assert kernels_in(cache) and not any(path.suffix for path in kernels_in(cache))


def test_a_device_that_flushes_subnormals_is_refused():
    flags = "-cl-denorms-are-zero"
    complaint = python(ADD, status=1, SAMEBITS_DEVICE=GPU, SAMEBITS_KERNEL_FLAGS=flags)
    reason, _, case = complaint.rpartition(" is refused: its bits differ in case ")
    assert f"RuntimeError: SAMEBITS_DEVICE: device '{GPU}'" in reason
    assert any(_core.conformance_run(i, "cpu")[0] == case for i in range(_core.conformance_count()))


@pytest.mark.parametrize(("device_type", "name"), [(2, "cuda:99"), (10, "hip:99")])
def test_a_gpus_capsule_opens_its_own_device(device_type, name):
    capsule = A.copy().__dlpack__()
    content = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )(capsule, b"dltensor")
    (ctypes.c_int32 * 2).from_address(content + ctypes.sizeof(ctypes.c_void_p))[:] = device_type, 99
    with pytest.raises(ValueError, match=f"device '{name}' is not available"):
        _core.call("exp", ((capsule, 0),), (), (None,))


def test_the_program_labels_software_devices():
    line = next(line for line in program("info").splitlines() if GPU in line)
    assert line.endswith("(software device)")
    details = json.loads(program("info", "--json"))["device_details"]
    assert details == sb.info()["device_details"] and not details[0]["software"]


@pytest.mark.parametrize("options", [[], ["--fixed"]])
def test_the_program_multiplies_on_a_device(options, tmp_path):
    np.save(tmp_path / "a.npy", np.asfortranarray(A))
    np.savetxt(tmp_path / "b.csv", B, delimiter=",")
    words = ["matmul", tmp_path / "a.npy", tmp_path / "b.csv", *options, "-o"]
    digest = program(*words, tmp_path / "cpu.npy")
    assert program(*words, tmp_path / "gpu.npy", "--device", GPU) == digest
    assert (tmp_path / "gpu.npy").read_bytes() == (tmp_path / "cpu.npy").read_bytes()


@pytest.fixture
def small_manifest(tmp_path):
    if "manifest" not in sb.info()["formats"]:
        pytest.skip("this build has no Jansson")
    key, _, digest = _core.conformance_run(0, "cpu")

    def write(gpu, **ours):
        run = {"gpu": gpu, "hashes": {key: digest}, "samebits": {"format": 1, "digests": {}} | ours}
        path = tmp_path / f"{gpu}{len(ours)}.json"
        path.write_text(json.dumps({"runs": [run | {"run_id": path.name}]}))
        return path

    return write


def test_verify_has_the_device_as_its_one_path(small_manifest):
    words = ["verify", small_manifest("box"), "--device", GPU]
    text, report = program(*words), json.loads(program(*words, "--json"))
    assert "(software device)" in text and GPU in text and text.endswith("1 case on 1 path.")
    assert (report["ok"], report["device"], report["software"]) == (True, GPU, True)


@pytest.mark.parametrize(("software", "platforms"), [(True, 1), (False, 2)])
def test_a_software_device_is_no_platform(small_manifest, software, platforms):
    paths = [small_manifest("box", software=True), small_manifest("box")]
    paths.append(small_manifest("other", software=software))
    report = json.loads(program("merge", *paths, "--json"))
    ours = compare_manifests(merge_manifests(json.loads(path.read_text()) for path in paths))
    assert report["platforms"] == len(ours["platforms"]) == platforms
    assert report["compliant"] is ours["compliant"] is (platforms > 1)
    assert f"{platforms} hardware platform" in program("merge", *paths)


def test_a_manifest_records_its_device():
    code = """
import json
sb._core.conformance_count = lambda: 1
print(json.dumps([sb.fixed.build_manifest(force)["runs"][0] for force in (False, True)]))
"""
    run, forced = json.loads(python(code, SAMEBITS_DEVICE=GPU))
    assert (forced["samebits"]["device"], forced["samebits"]["software"]) == ("cpu", False)
    facts = next(each for each in sb.info()["device_details"] if each["name"] == GPU)
    assert (run["gpu"], run["mode"]) == (facts["hardware"], "cpu") and facts["driver"]
    ours = run["samebits"]
    assert (ours["device"], ours["driver"], ours["software"]) == (GPU, facts["driver"], True)
