"""Output files: stored ones open, and a failure never damages an existing one."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest
from checkout import SAMPLES
from cli_support import check_reads_as, npy, put, refusal, report, run

PRODUCT = ("matmul", "a", "a", "-o")


@pytest.fixture(autouse=True)
def operand(in_a_scratch_folder):
    put("a", npy(np.eye(50)))


@pytest.mark.parametrize("name", ["matrix-1.npy", "matrix-1.csv"])
def test_a_stored_matrix_opens(name):
    check_reads_as((SAMPLES / name).read_bytes(), [[0.1, -2, 1e-40], [3e38, 0, 16777215]])


@pytest.mark.parametrize("name", ["c.npy", "c.csv"])
def test_failed_write_leaves_the_old_file(name):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert "file-size limit" in refusal(*PRODUCT, put(name, "old"), preexec_fn=limit)
    assert Path(name).read_text() == "old" and sorted(os.listdir()) == ["a", name]


def test_links_are_followed_and_permissions_kept():
    os.mkdir("sub")
    os.symlink("real", "sub/link")
    run(*PRODUCT, "sub/link")
    os.chmod(put("sub/real", "old"), 0o640)
    run(*PRODUCT, "sub/link")
    assert os.path.islink("sub/link") and os.stat("sub/real").st_mode & 0o777 == 0o640
    assert (np.load("sub/real") == np.eye(50)).all() and len(os.listdir("sub")) == 2


def test_a_pipe_is_written_straight_to():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    run(*PRODUCT, "pipe")
    assert os.read(reader, 1 << 16) == npy(np.eye(50, dtype=np.float32))
    os.close(reader)


@pytest.mark.parametrize(
    ("path", "cause"), [("no/c", "No such file"), (".", "directory"), ("-", "standard output")]
)
def test_bad_destinations(path, cause):
    assert cause in refusal(*PRODUCT, path)
    assert os.listdir() == ["a"]


def test_failed_write_to_stdout():
    reader, writer = os.pipe()
    os.close(reader)
    assert "standard output" in refusal("info", stdout=writer)
    os.close(writer)


def test_names_stay_text():
    name = 'é"\\\n\x1b\U0001d465.npy'
    assert report(*PRODUCT, name)["output"] == name
    assert r"\x1b[2J\xff" in refusal("matmul", b"\x1b[2J\xff", "a")
