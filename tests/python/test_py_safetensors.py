"""safetensors files, against the `safetensors` package and against damage."""

import json
import os
import struct
import threading

import numpy as np
import pytest
import safetensors.numpy
import safetensors.torch
import torch

import samebits as sb

TYPES = ["?", "u1", "f8", "i1", "f2", "i8", "u2", "f4", "i2", "u8", "i4", "u4"]
METADATA = {"": "", 'a"\\\n\x01\x7f': "é\U0001f600"}


def arrays():
    base = np.arange(30).reshape(2, 3, 5) % 7
    return {
        **{code: base.astype(code)[::-1, :, ::2].T for code in TYPES},
        "scalar": np.array(-0.0, np.float32),
        "empty": np.zeros((3, 0), np.int32),
        "swapped": np.arange(3, dtype=">i2"),
        'näme "\\\t': np.array([0x7FA00001], np.uint32).view(np.float32),
        "long": np.arange(100_003, dtype=np.float32),
    }


def described(tensors):
    found = {name: np.asarray(x) for name, x in tensors.items()}
    native = {name: x.astype(x.dtype.newbyteorder("=")) for name, x in found.items()}
    return {name: (x.dtype, x.shape, x.tobytes()) for name, x in native.items()}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "x.safetensors"


def test_the_package_reads_ours(path):
    sb.save_file(arrays(), path, METADATA)
    assert described(safetensors.numpy.load_file(path)) == described(arrays())
    with safetensors.safe_open(path, "numpy") as file:
        assert file.metadata() == METADATA
    first = path.read_bytes()
    (length,) = struct.unpack("<Q", first[:8])
    header = json.loads(first[8 : 8 + length])
    for name, x in arrays().items():
        assert (8 + length + header[name]["data_offsets"][0]) % x.itemsize == 0
    tensors, metadata = sb.load_file(path, with_metadata=True)
    assert list(tensors) == list(arrays())
    sb.save_file(tensors, os.fsencode(path), metadata)
    assert path.read_bytes() == first


def test_we_read_the_packages(path):
    dense = {name: x.astype(x.dtype.newbyteorder("="), "C") for name, x in arrays().items()}
    safetensors.numpy.save_file(dense, path, METADATA)
    tensors, metadata = sb.load_file(str(path), with_metadata=True)
    assert (described(tensors), metadata) == (described(dense), METADATA)
    assert "safetensors" in sb.info()["formats"]


def test_bfloat16_and_no_tensors(path):
    x = torch.randn(3, 4, generator=torch.manual_seed(0)).bfloat16()
    sb.save_file({"x": x.T}, path)
    assert torch.equal(safetensors.torch.load_file(path)["x"], x.T)
    safetensors.torch.save_file({"x": x}, path)
    assert sb.digest(sb.load_file(path)["x"]) == sb.digest(x)
    sb.save_file({}, path)
    assert sb.load_file(path) == safetensors.numpy.load_file(path) == {}


def through_a_pipe(content):
    reading, writing = os.pipe()

    def feed():
        with open(writing, "wb") as pipe:
            pipe.write(content)

    feeder = threading.Thread(target=feed)
    feeder.start()
    try:
        return sb.load_file(f"/dev/fd/{reading}")
    finally:
        os.close(reading)
        feeder.join()


def test_pipes(path):
    sb.save_file(arrays(), path)
    assert described(through_a_pipe(path.read_bytes())) == described(arrays())


def file_of(header, size=0):
    text = (header if isinstance(header, str) else json.dumps(header)).encode()
    return struct.pack("<Q", len(text)) + text + bytes(size)


def entry(begin=0, end=4, shape=(1,), dtype="F32"):
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


@pytest.mark.parametrize(
    ("words", "content"),
    [
        ("empty", b""),
        ("cut off before", b"\x02\0\0"),
        ("zip archive", b"PK\x03\x04" + bytes(40)),
        ("Git LFS", b"version https://git-lfs.github.com/spec/v1\n"),
        ("limit is 16777216", b"\xff" * 20),
        ("holds 1 of its header's 2", file_of({})[:-1]),
        ("damaged at byte", file_of("")),
        ("damaged at byte", file_of("[" * 9000)),
        ("not a JSON object", file_of([])),
        ("duplicate", file_of('{"a": 1, "a": 1}')),
        ("metadata is not", file_of({"__metadata__": []})),
        ('"k" is not a string', file_of({"__metadata__": {"k": 1}})),
        ("no string for its dtype", file_of({"a": 1})),
        ("F8_E4M3", file_of({"a": entry(dtype="F8_E4M3")}, 4)),
        ("needs a shape", file_of({"a": entry(shape=[-1])}, 4)),
        ("needs a shape", file_of({"a": entry(shape=[1.0])}, 4)),
        ("needs a shape", file_of({"a": entry(shape=[1] * 17)}, 4)),
        (r"2\^56", file_of({"a": entry(0, 0, [2**32, 2**32])})),
        (r"2\^56", file_of({"a": entry(0, 0, [0, 2**62])})),
        ("needs data_offsets", file_of({"a": entry(-4, 0)}, 4)),
        ("takes 4 bytes", file_of({"a": entry(4, 0)}, 4)),
        ("too big", file_of({"a": entry(0, 2**64 + 4)}, 4)),
        ('"b" overlaps that of "a"', file_of({"a": entry(), "b": entry(3, 7)}, 7)),
        ("gap of 1 bytes", file_of({"a": entry(), "b": entry(5, 9)}, 9)),
        ("goes on", file_of({"a": entry()}, 5)),
        ("only 3 follow", file_of({"a": entry()}, 3)),
        ("only 9 follow", file_of({"a": entry(0, 2**52, [2**50])}, 9)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(path, words, content):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=f"x.safetensors: .*{words}"):
        sb.load_file(path)
    with pytest.raises(ValueError, match=words):
        through_a_pipe(content)


def test_a_failed_save_keeps_the_file(path):
    path.write_bytes(b"old")
    for error, words, tensors, metadata in [
        (ValueError, "reserves", {"__metadata__": [1]}, {}),
        (ValueError, "NUL", {"a\0": [1]}, {}),
        (TypeError, "name is 1", {1: [1]}, {}),
        (TypeError, "real numbers", {"a": "text"}, {}),
        (TypeError, "dict of tensors", [[1]], {}),
        (TypeError, "metadata is 1", {}, {"k": 1}),
        (ValueError, "limit is 16777216", {}, {"k": "\1" * (3 << 20)}),
    ]:
        with pytest.raises(error, match=words):
            sb.save_file(tensors, path, metadata)
    assert path.read_bytes() == b"old"
    assert os.listdir(path.parent) == [path.name]


def test_os_errors(path):
    with pytest.raises(FileNotFoundError) as caught:
        sb.load_file(path)
    assert caught.value.filename == str(path)
    with pytest.raises(IsADirectoryError):
        sb.load_file(path.parent)
    with pytest.raises(FileNotFoundError):
        sb.save_file({}, path / "below")
    with pytest.raises(IsADirectoryError):
        sb.save_checkpoint(path.parent, {})
