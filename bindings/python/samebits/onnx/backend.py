"""The onnx.backend interface, as in `onnx.backend.test.BackendTest(samebits.onnx.backend)`.

The device "CPU" means the default one, which SAMEBITS_DEVICE may make a GPU.
"""

import os as _os
from collections.abc import Mapping as _Mapping
from collections.abc import Sequence as _Sequence
from typing import Any as _Any

import numpy as _np
import onnx as _onnx
from onnx.backend import base as _base

from .._core import UnsupportedModelError as _UnsupportedModelError
from .._tensor import Tensor as _Tensor
from ._session import InferenceSession as _InferenceSession

__all__ = [
    "Backend",
    "BackendRep",
    "is_compatible",
    "prepare",
    "run",
    "run_model",
    "run_node",
    "supports_device",
]


_BFLOAT16 = _onnx.helper.tensor_dtype_to_np_dtype(_onnx.TensorProto.BFLOAT16)


def _taken(value: _Any) -> _Any:
    """The onnx package has a NumPy type for bfloat16. float32 holds each of its values."""
    if isinstance(value, _np.ndarray | _np.generic) and value.dtype.name == "bfloat16":
        return _Tensor(_np.asarray(value, _np.float32)).bfloat16()
    return value


def _given(value: _Any) -> _Any:
    if not isinstance(value, _Tensor):
        return value
    return value.numpy().astype(_BFLOAT16 if str(value.dtype) == "bfloat16" else value.dtype)


class BackendRep(_base.BackendRep):  # type: ignore[misc]
    """A loaded model."""

    def __init__(self, session: _InferenceSession) -> None:
        self._session = session
        self._inputs = [each.name for each in session.get_inputs()]
        self._outputs = _base.namedtupledict("Outputs", [e.name for e in session.get_outputs()])

    def run(self, inputs: _Any, *, seed: int = 0, **_: object) -> tuple[_Any, ...]:
        """The outputs, by position or by name, for a dict of inputs, a list, or a single array."""
        if not isinstance(inputs, _Mapping):
            values = inputs if isinstance(inputs, list | tuple) else [inputs]
            if len(values) != len(self._inputs):
                raise ValueError(
                    f"{len(values)} inputs are given, but the model has {self._inputs}"
                )
            inputs = dict(zip(self._inputs, values, strict=True))
        results = self._session.run(None, {k: _taken(x) for k, x in inputs.items()}, seed=seed)
        outputs: tuple[_Any, ...] = self._outputs(*map(_given, results))
        return outputs


class Backend(_base.Backend):  # type: ignore[misc]
    """Its methods are this module's functions too."""

    @classmethod
    def supports_device(cls, device: str) -> bool:
        """True for "CPU" alone."""
        return device.partition(":")[0].upper() == "CPU"

    @classmethod
    def is_compatible(cls, model: _Any, device: str = "CPU", **_: object) -> bool:
        """Whether samebits has all the model's operators and types."""
        try:
            return cls.supports_device(device) and bool(cls.prepare(model, device))
        except _UnsupportedModelError:
            return False

    @classmethod
    def prepare(
        cls, model: _Any, device: str = "CPU", *, optimize: bool = True, **_: object
    ) -> BackendRep:
        """Load a ModelProto, its bytes or its path."""
        if not cls.supports_device(device):
            raise ValueError(
                f"device is {device!r}, but must be 'CPU'; SAMEBITS_DEVICE picks a GPU"
            )
        if isinstance(model, _InferenceSession):
            return BackendRep(model)
        if not isinstance(model, str | bytes | _os.PathLike):
            model = model.SerializeToString()
        return BackendRep(_InferenceSession(model, optimize=optimize))

    @classmethod
    def run_model(
        cls, model: _Any, inputs: _Any, device: str = "CPU", **options: _Any
    ) -> tuple[_Any, ...]:
        """Load a model and run it once."""
        return cls.prepare(model, device, **options).run(inputs, **options)

    @classmethod
    def run_node(
        cls,
        node: _Any,
        inputs: _Mapping[str, _Any] | _Sequence[_Any],
        device: str = "CPU",
        outputs_info: object = None,
        *,
        opset_version: int | None = None,
        **options: _Any,
    ) -> tuple[_Any, ...]:
        """Run one NodeProto, on an array for each input that it names, in the newest opset."""
        del outputs_info
        if not isinstance(inputs, _Mapping):
            inputs = dict(zip(filter(None, node.input), inputs, strict=True))
        arrays = {name: _np.asarray(value) for name, value in inputs.items()}
        helper = _onnx.helper
        declared = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in arrays.items()
        ]
        results = [helper.make_empty_tensor_value_info(name) for name in node.output if name]
        version = opset_version or (1 if node.domain else _onnx.defs.onnx_opset_version())
        model = helper.make_model(
            helper.make_graph([node], node.op_type, declared, results),
            opset_imports=[helper.make_opsetid(node.domain, version)],
        )
        return cls.run_model(model, arrays, device, **options)


supports_device = Backend.supports_device
is_compatible = Backend.is_compatible
prepare = Backend.prepare
run = run_model = Backend.run_model
run_node = Backend.run_node
