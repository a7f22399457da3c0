"""The names that src/onnx*.c add to samebits._core."""

from typing import Any, Self, TypeAlias, final

# A name, ONNX's and NumPy's words for the element type, the shape, and ZipMap's labels.
_Value: TypeAlias = tuple[str, str | None, str | None, list[int | str | None], tuple[int, ...]]
_Feeds: TypeAlias = tuple[tuple[str, object], ...]

class UnsupportedModelError(ValueError): ...

@final
class OnnxModel:
    def __new__(
        cls,
        path: bytes | None,
        content: bytes | bytearray | memoryview,
        data_folder: bytes | None,
        optimize: bool,
        digests: bool,
        threads: int,
        device: str | None,
        /,
    ) -> Self: ...
    def run(self, names: object, feeds: object, seed: object, /) -> Any: ...
    def record(
        self, feeds: _Feeds, path: bytes, seed: int, trace: bool, /
    ) -> tuple[list[Any], bytes]: ...
    def verify(
        self, feeds: _Feeds, receipt: bytes, is_path: bool, /
    ) -> tuple[str | None, int, str]: ...
    def values(self) -> tuple[list[_Value], list[_Value], list[_Value]]: ...
    def metadata(self) -> tuple[tuple[str, str, str, str, str], int, list[tuple[str, str]]]: ...
    def device(self) -> str: ...

def onnx_operators() -> list[tuple[str, str, int]]: ...
