"""Installing the package as users do, and using it away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import tiny_models
from checkout import EVERYTHING, ROOT
from py_support import model_matmul, normal

import samebits as sb

pytestmark = pytest.mark.builds

# Optimising the kernels takes most of a build, and is not what is tested here.
QUICK = {"CFLAGS": "-DSBI_ROLLED=1", "CMAKE_ARGS": "-DCMAKE_C_FLAGS_RELEASE=-O1"}
FLAGS = {} if EVERYTHING else QUICK


def run(*command, cwd, **variables):
    hidden = ("PYTHONPATH", "SAMEBITS_", "GIT_", "MAKEFLAGS")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(hidden)}
    environment |= FLAGS | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        run(*git, *command, cwd=folder)
    return folder


def install_and_use(requirement, folder, **variables):
    """Install into a new environment, check both doors, and return its sb.info()."""
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    python, program = folder / "venv/bin/python", folder / "venv/bin/samebits"
    run(python, "-m", "pip", "install", "--no-cache-dir", requirement, cwd=folder, **variables)

    a, b = normal(0, 20, 300), normal(1, 300, 30)
    np.save(folder / "a.npy", a)
    np.save(folder / "b.npy", b)
    expected = sb.digest(model_matmul(a, b))
    code = """
import importlib.metadata, json, numpy as np, samebits as sb
assert importlib.metadata.version("samebits") == sb.__version__
manifest = sb.fixed.load_manifest(sb.fixed.save_manifest(sb.fixed.build_manifest(), "m.json"))
assert len(manifest["runs"][0]["hashes"]) == 31
if "safetensors" in sb.info()["formats"]:
    sb.save_file({"x": np.arange(3)}, "x.safetensors")
    assert sb.load_file("x.safetensors")["x"].tolist() == [0, 1, 2]
product = sb.matmul(np.load("a.npy"), np.load("b.npy"))
print(json.dumps([sb.__file__, sb.digest(product), sb.info()]))
"""
    location, digest, info = json.loads(run(python, "-c", code, cwd=folder))
    assert location.startswith(str(folder))
    assert (digest, info["version"]) == (expected, sb.__version__)
    assert expected in run(program, "matmul", "a.npy", "b.npy", cwd=folder)
    run(program, "verify", "--threads=2", cwd=folder, SAMEBITS_ISA=info["isa"])
    return info


def test_pip_installs_from_a_git_url_with_only_a_compiler(repository, tmp_path):
    info = install_and_use(f"git+{repository.as_uri()}", tmp_path, SAMEBITS_FORMATS="OFF")
    assert "manifest" not in info["formats"]


def test_the_wheel_built_from_the_sdist_installs(repository, tmp_path):
    build = (sys.executable, "-m", "build", "--outdir", tmp_path, repository)
    run(*build, cwd=tmp_path, SAMEBITS_FORMATS="ON")  # as `make dist` does
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.name.startswith(f"samebits-{sb.__version__}-cp311-abi3-")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    assert {"samebits/py.typed", "samebits/_core.pyi", "samebits/_core.abi3.so"} <= names
    assert all(name.startswith("samebits") for name in names)
    assert {"manifest", "onnx", "tokenizer"} <= set(install_and_use(wheel, tmp_path)["formats"])

    program = tmp_path / "venv/bin/samebits"
    (module,) = tmp_path.glob("venv/lib/*/site-packages/samebits/_core.abi3.so")
    linked = run("ldd", program, module, cwd=tmp_path)
    assert not [name for name in ("jansson", "pcre2", "protobuf", "utf8proc") if name in linked]
    model = tiny_models.write_text_model(tmp_path / "model")
    code = "import samebits as sb; sb.llm.load('model').generate('é').save_receipt('r.json')"
    run(tmp_path / "venv/bin/python", "-c", code, cwd=tmp_path)
    assert sb.llm.load(model).generate("é").output_hash in (tmp_path / "r.json").read_text()
    assert "OK" in run(program, "verify", "r.json", cwd=tmp_path)
