"""JSON files, read strictly and written atomically."""

import contextlib
import errno
import json
import math
import os
import stat
from typing import Any, NoReturn, TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]

MAX_BYTES = 256 << 20


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r:.80} appears twice in one object")
        found[key] = value
    return found


def _refuse_number(text: str) -> NoReturn:
    raise ValueError(f"{text:.40} is not a finite number")


def _finite(text: str) -> float:
    number = float(text)
    return number if math.isfinite(number) else _refuse_number(text)


def _read_bytes(path: StrPath) -> bytearray:
    """In pieces, since a pipe has no size, and one read would reserve all that it might give."""
    data = bytearray()
    with open(os.fspath(path), "rb") as file:
        size = os.fstat(file.fileno()).st_size
        while max(size, len(data)) <= MAX_BYTES:
            if not (piece := file.read(1 << 20)):
                return data
            data += piece
    raise ValueError(f"the file is larger than the limit of {MAX_BYTES >> 20} MiB")


def read(path: StrPath, blank: Any) -> Any:
    """The value in a UTF-8, UTF-16 or UTF-32 file; `blank` if it holds only white space."""
    data = _read_bytes(path)
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise ValueError(f"not valid {error.encoding} text at byte {error.start}") from None
    if not text.strip(" \t\r\n"):
        return blank
    try:
        return json.loads(
            text, object_pairs_hook=_unique_keys, parse_constant=_refuse_number, parse_float=_finite
        )
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {error}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def write(value: object, path: StrPath) -> None:
    """As ASCII, which readers that assume the system's code page get right too."""
    data = (json.dumps(value, indent=2, allow_nan=False) + "\n").encode("ascii")
    if len(data) > MAX_BYTES:
        raise ValueError(f"the file would be larger than the limit of {MAX_BYTES >> 20} MiB")
    write_bytes(data, path)


def write_bytes(data: bytes, path: StrPath) -> None:
    """Write the file and its parent folders. A failure leaves an existing file as it was."""
    try:
        mode = os.stat(os.fspath(path)).st_mode
    except FileNotFoundError:
        mode = None
    if mode is not None and not stat.S_ISREG(mode):
        with open(path, "wb") as stream:  # a pipe or a device must not be replaced
            stream.write(data)
        return
    if mode is not None and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    if not os.path.basename(path):
        raise ValueError(f"the path {os.fspath(path)!r} has no file name")
    _replace(os.path.realpath(path), data, mode)


def _replace(path: str, data: bytes, mode: int | None) -> None:
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".samebits-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            if mode is not None:
                os.fchmod(file.fileno(), stat.S_IMODE(mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, path) from None  # not the draft's name
        raise
