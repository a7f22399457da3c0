"""`make gpu-report`. It may import only NumPy, PyTorch and the standard library."""

# Before any device is listed: PyTorch's NVRTC or ROCm may be the only one on the machine, and is
# on no search path until PyTorch has loaded it.
import torch  # noqa: F401
