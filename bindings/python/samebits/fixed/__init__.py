"""Q16.16 matrix products and manifests (DIS v1.0), under the names that detmatmul gives them."""

from .. import _core
from . import core, manifest
from .core import (
    SCALE_FACTOR,
    SPEC_VERSION,
    check_overflow,
    cpu_reference,
    matmul,
    safe_input_range,
    spec_hash,
    verify_hash,
)
from .manifest import (
    build_manifest,
    compare_manifests,
    load_manifest,
    merge_manifests,
    save_manifest,
)

__version__: str = _core.VERSION

__all__ = [
    "SCALE_FACTOR",
    "SPEC_VERSION",
    "__version__",
    "build_manifest",
    "check_overflow",
    "compare_manifests",
    "core",
    "cpu_reference",
    "load_manifest",
    "manifest",
    "matmul",
    "merge_manifests",
    "safe_input_range",
    "save_manifest",
    "spec_hash",
    "verify_hash",
]
