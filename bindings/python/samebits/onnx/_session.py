"""InferenceSession, and what it says about a model."""

import json
import operator
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np

from .. import _core, _torch
from .._arrays import in_kind, operand
from .._receipts import Receipt, Verdict, source
from .._settings import device_name
from ._options import PROVIDER, SessionOptions


@dataclass(frozen=True)
class NodeArg:
    """An input or output. An axis has a size, a name such as "batch", or None."""

    name: str
    type: str
    shape: list[int | str | None]


@dataclass(frozen=True)
class ModelMetadata:
    """What a model's file says about itself."""

    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


class InferenceSession:
    """A model, loaded from a path or from bytes. Threads may run it at once.

    `sess_options` may be ours or ONNX Runtime's: its threads and optimisation level are honoured.
    Providers are ignored, since `device`, or else SAMEBITS_DEVICE, says where the model runs.
    `data_folder` is where external data lies, if not beside the model's file. `receipts`
    hashes the model's files as they are loaded, for `run_with_receipt` and `verify`.
    """

    def __init__(
        self,
        path_or_bytes: str | os.PathLike[str] | bytes | bytearray | memoryview,
        sess_options: Any = None,
        providers: object = None,
        provider_options: object = None,
        *,
        device: object = None,
        optimize: bool = True,
        data_folder: str | os.PathLike[str] | None = None,
        receipts: bool = False,
        disabled_optimizers: object = None,
    ) -> None:
        del providers, provider_options, disabled_optimizers
        content: bytes | bytearray | memoryview
        if isinstance(path_or_bytes, str | os.PathLike):
            path, content = os.fsencode(path_or_bytes), b""
        elif isinstance(path_or_bytes, bytes | bytearray | memoryview):
            path, content = None, path_or_bytes
        else:
            raise TypeError(
                f"path_or_bytes is a {type(path_or_bytes).__name__}, but must be a path or bytes, "
                "such as a model's SerializeToString()"
            )
        self._options = SessionOptions() if sess_options is None else sess_options
        if not hasattr(self._options, "graph_optimization_level"):
            raise TypeError(f"sess_options is a {type(sess_options).__name__}, not SessionOptions")
        self._path, self._has_digests = path or b"", receipts
        self._is_optimized = optimize and int(self._options.graph_optimization_level) != 0
        self._model = _core.OnnxModel(
            path,
            content,
            None if data_folder is None else os.fsencode(data_folder),
            self._is_optimized,
            receipts,
            self._options.intra_op_num_threads,
            device_name(device),
        )
        inputs, outputs, optional = self._model.values()
        self._dtypes = {name: dtype for name, _, dtype, _, _ in inputs + optional}
        self._labels = {name: labels for name, _, _, _, labels in outputs if labels}
        self._output_names = tuple(name for name, *_ in outputs)

    @property
    def device(self) -> str:
        """Where the model runs."""
        return self._model.device()

    def run(
        self,
        output_names: Iterable[str] | None,
        input_feed: Mapping[str, Any],
        run_options: object = None,
        *,
        seed: SupportsIndex = 0,
    ) -> list[Any]:
        """The named outputs, or all for None. `seed` decides what random operators draw.

        An array must have its input's type; lists and numbers are given it. Outputs are NumPy
        arrays, or tensors of the kind that was fed. `run_options` is ignored.
        """
        if type(output_names) is str:
            raise TypeError(f"output_names must be a list or None: pass [{output_names!r}]")
        names = None if output_names is None else tuple(output_names) or None
        outputs: list[Any] = self._model.run(names, input_feed, seed)
        if outputs is NotImplemented:
            outputs = self._adapt_and_run(names, input_feed, operator.index(seed))
        return self._label(outputs, names) if self._labels else outputs

    def run_with_receipt(
        self, input_feed: Mapping[str, Any], *, seed: SupportsIndex = 0, trace: bool = False
    ) -> tuple[list[Any], dict[str, Any]]:
        """All the outputs, as NumPy arrays, and a receipt for `json.dump` or `verify`.

        `trace` records every node too, and needs a session made with `optimize=False`.
        """
        if not 0 <= (number := operator.index(seed)) < 2**64:
            raise ValueError(f"seed is {number}, but must be 0 to 2**64 - 1")
        if trace and self._is_optimized:
            raise ValueError("a trace needs a session made with optimize=False")
        found, receipt = self._model.record(self._pairs(input_feed), self._path, number, trace)
        outputs = [np.asarray(each) if isinstance(each, np.generic) else each for each in found]
        return self._label(outputs, None), json.loads(receipt)

    def verify(self, receipt: Receipt, input_feed: Mapping[str, Any]) -> Verdict:
        """Check a receipt, given as a dict, JSON or a path, against this model and these inputs."""
        return Verdict._of(*self._model.verify(self._pairs(input_feed), *source(receipt)))

    def _pairs(self, feeds: Mapping[str, Any]) -> tuple[tuple[str, object], ...]:
        if not self._has_digests:
            raise ValueError("receipts need a session made with receipts=True")
        return tuple(self._adapt_all(feeds).items())

    def _label(self, outputs: list[Any], names: tuple[str, ...] | None) -> list[Any]:
        for i, name in enumerate(names or self._output_names):
            if labels := self._labels.get(name):
                outputs[i] = [dict(zip(labels, row, strict=True)) for row in _rows(outputs[i])]
        return outputs

    def _adapt_all(self, feeds: Mapping[str, Any]) -> dict[str, object]:
        if not isinstance(feeds, Mapping):
            raise TypeError(
                f"input_feed is a {type(feeds).__name__}, but must be a dict with the keys "
                f"{[each.name for each in self.get_inputs()]}"
            )
        return {name: self._adapt(name, value) for name, value in feeds.items()}

    def _adapt_and_run(self, names: object, feeds: Mapping[str, Any], seed: int) -> list[Any]:
        outputs = self._model.run(names, self._adapt_all(feeds), seed)
        if outputs is NotImplemented:
            raise TypeError("an input's memory is in a form that samebits can't read")
        return [in_kind(output, tuple(feeds.values())) for output in outputs]

    def _adapt(self, name: str, value: Any) -> object:
        adapted = operand(f"input {name!r}", value, detach=True, keep_type=True)
        dtype = self._dtypes.get(name)
        has_own_type = hasattr(value, "dtype") or _torch.is_tensor(value)
        if has_own_type or dtype in (None, "bfloat16") or not isinstance(adapted, np.ndarray):
            return adapted
        with np.errstate(all="ignore"):
            typed = adapted.astype(dtype)
        return typed if typed.dtype.kind == "f" or np.array_equal(typed, adapted) else adapted

    def _describe(self, which: int) -> list[NodeArg]:
        return [
            NodeArg(name, _type_text(element, bool(labels)), shape)
            for name, element, _, shape, labels in self._model.values()[which]
        ]

    def get_inputs(self) -> list[NodeArg]:
        """The inputs that every run must be fed."""
        return self._describe(0)

    def get_outputs(self) -> list[NodeArg]:
        """The outputs, as the file declares them."""
        return self._describe(1)

    def get_overridable_initializers(self) -> list[NodeArg]:
        """The inputs that have a default."""
        return self._describe(2)

    def get_modelmeta(self) -> ModelMetadata:
        """The producer, the descriptions and the custom metadata."""
        texts, version, pairs = self._model.metadata()
        return ModelMetadata(*texts, version, dict(pairs))

    def get_providers(self) -> list[str]:
        """One name, for programs that ask. `device` says where the model runs."""
        return [PROVIDER]

    def get_session_options(self) -> Any:
        """The options that the session was made with."""
        return self._options


def _type_text(element: str | None, is_zipped: bool) -> str:
    return "seq(map(int64,tensor(float)))" if is_zipped else f"tensor({element or 'undefined'})"


def _rows(matrix: Any) -> list[list[float]]:
    rows: list[list[float]] = matrix.tolist()
    return rows
