"""Running ONNX models, through ONNX Runtime's interface: `import samebits.onnx as ort`."""

import importlib as _importlib
from types import ModuleType as _ModuleType

from .._core import UnsupportedModelError
from .._receipts import Verdict
from ._options import GraphOptimizationLevel, SessionOptions, get_available_providers
from ._session import InferenceSession, ModelMetadata, NodeArg

__all__ = [
    "GraphOptimizationLevel",
    "InferenceSession",
    "ModelMetadata",
    "NodeArg",
    "SessionOptions",
    "UnsupportedModelError",
    "Verdict",
    "get_available_providers",
]


def __getattr__(name: str) -> _ModuleType:
    """`backend` needs the onnx package, so it is imported when it is first used."""
    if name == "backend":
        return _importlib.import_module(".backend", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
