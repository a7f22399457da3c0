"""Running the program as a user does."""

import functools
import hashlib
import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from checkout import PROGRAM

SETTINGS = ("SAMEBITS_THREADS", "SAMEBITS_ISA", "SAMEBITS_DEVICE")


def run(*words, status=0, env=None, **options):
    """Run the program and check its exit status, unless that is None."""
    plain = {name: value for name, value in os.environ.items() if name not in SETTINGS}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "input": b""} | options
    done = subprocess.run([PROGRAM, *words], env=plain | (env or {}), timeout=300, **options)
    done.out, done.err = (done.stdout or b"").decode(), (done.stderr or b"").decode()
    assert "Sanitizer" not in done.err and "runtime error" not in done.err, done.err
    assert status is None or done.returncode == status, done.out + done.err
    assert done.returncode != 0 or done.err == ""
    return done


def report(*words, **options):
    return json.loads(run(*words, "--json", **options).out)


def refusal(*words, **options):
    done = run(*words, status=2, **options)
    assert done.out == "" and done.err.startswith("samebits: ")
    return done.err


@functools.cache
def info():
    return report("info")


def need_manifests():
    if "manifest" not in info()["formats"]:
        pytest.skip("this build has no Jansson")


def digest(array):
    return hashlib.sha256(np.ascontiguousarray(array).tobytes()).hexdigest()


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asanyarray(array), version=version)
    return stream.getvalue()


def put(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def check_reads_as(content, expected):
    """A product with the identity gives back the file's values, rounded to float32."""
    expected = np.asarray(expected).astype(np.float32, order="C") + np.float32(0)
    put("eye.npy", npy(np.eye(expected.shape[-1], dtype=np.float32)))
    done = run("matmul", put("a", content), "eye.npy", "-o", "c.npy")
    np.testing.assert_array_equal(np.load("c.npy"), expected, strict=True)
    assert done.out == digest(expected) + "\n"
