"""The settings that programs written for ONNX Runtime pass. None changes a bit of any result."""

import enum
from dataclasses import dataclass

PROVIDER = "CPUExecutionProvider"


class GraphOptimizationLevel(enum.IntEnum):
    """The first runs the graph node by node. The others all mean every optimisation."""

    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


@dataclass
class SessionOptions:
    """0 threads means samebits.get_num_threads(). Other attributes may be set, and are ignored."""

    intra_op_num_threads: int = 0
    graph_optimization_level: int = GraphOptimizationLevel.ORT_ENABLE_ALL

    def add_session_config_entry(self, key: str, value: str) -> None:
        """Ignored: these entries tune ONNX Runtime."""


def get_available_providers() -> list[str]:
    """One name, for programs that ask. A session's `device` says where it runs."""
    return [PROVIDER]
