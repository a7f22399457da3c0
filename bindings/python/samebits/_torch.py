"""PyTorch tensors. torch is never imported here: whoever holds a tensor has done that.

Tensors travel by DLPack, since Tensor.numpy() lacks bfloat16 and leaves the caller's storage
unable to resize.
"""

import functools
import sys
from typing import Any

from numpy.typing import NDArray

_LIBRARY_TYPES = (
    *("float32", "float64", "float16", "bfloat16", "bool"),
    *("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
)


def _torch() -> Any:
    return sys.modules["torch"]


@functools.cache
def _library_types() -> frozenset[object]:
    return frozenset(getattr(_torch(), name, None) for name in _LIBRARY_TYPES)


def is_tensor(x: object) -> bool:
    return isinstance(x, getattr(sys.modules.get("torch"), "Tensor", ()))


def device_name(device: Any) -> str:
    """A torch.device calls an AMD GPU "cuda", and without an index means the current one."""
    torch: Any = sys.modules.get("torch")
    is_torchs = type(device) is getattr(torch, "device", None)
    if not is_torchs or device.type != "cuda":
        return str(device)
    index = torch.cuda.current_device() if device.index is None else device.index
    return f"{'hip' if torch.version.hip else 'cuda'}:{index}"


def _check(name: str, tensor: Any, detach: bool) -> None:
    if not (tensor.is_cpu or tensor.is_cuda):
        raise ValueError(
            f"{name} is on device '{tensor.device}', but must be on the CPU or a CUDA or ROCm GPU"
        )
    if tensor.layout is not _torch().strided or tensor.is_nested:
        raise TypeError(f"{name} is a sparse or nested tensor, but must be a dense one")
    if detach:
        return
    if _torch().autograd.forward_ad.unpack_dual(tensor).tangent is not None:
        raise ValueError(f"{name} has a tangent, which this call would lose: pass {name}.detach()")
    if tensor.requires_grad and _torch().is_grad_enabled():
        raise ValueError(
            f"{name} requires grad, but this call records no gradient: "
            f"pass {name}.detach(), or call under torch.no_grad()"
        )


def _is_direct(name: str, tensor: Any) -> bool:
    """Whether the tensor's memory is aligned and holds its values as they are."""
    try:
        address: int = tensor.data_ptr()
    except RuntimeError as error:
        raise _no_memory(name, tensor) from error
    size: int = tensor.element_size()
    if address in (0, tensor.storage_offset() * size) and tensor.numel() > 0:
        raise _no_memory(name, tensor)  # the storage's own address is null
    return address % size == 0 and not tensor.is_neg()


def _no_memory(name: str, tensor: Any) -> TypeError:
    return TypeError(
        f"{name} is a {type(tensor).__name__} with no memory to read, "
        "as under torch.vmap or while a graph is traced"
    )


def readable(name: str, tensor: Any, detach: bool, keep_type: bool) -> Any:
    """The tensor, or a copy with its values that the library can read."""
    _check(name, tensor, detach)
    if tensor.dtype not in _library_types():
        if keep_type or not str(tensor.dtype).startswith("torch.float8"):
            raise TypeError(f"{name} has dtype {tensor.dtype}, which samebits does not take")
        return tensor.detach().float()  # exact
    return tensor if _is_direct(name, tensor) else tensor.detach().clone()


def writable(out: Any) -> Any:
    """`out`, or a stand-in that `finish_writing` copies to it."""
    _check("out", out, detach=False)
    if out.dtype not in _library_types():
        raise TypeError(f"out has dtype {out.dtype}, which no result has")
    if _is_direct("out", out):
        return out
    if out.numel() and any(n > 1 and not s for n, s in zip(out.shape, out.stride(), strict=True)):
        raise ValueError(f"out has strides {out.stride()}, under which its elements overlap")
    return out.new_empty(out.shape)


def finish_writing(out: Any, target: Any) -> None:
    """Either way autograd learns of the write, so no backward pass uses the wrong values."""
    if target is not out:
        out.detach().copy_(target)
    elif not out.is_inference():
        _torch().autograd.graph.increment_version(out)


def export(name: str, tensor: Any) -> object:
    """A DLPack capsule over the tensor's memory; on a GPU, paired with torch's current stream."""
    try:
        capsule = _torch().utils.dlpack.to_dlpack(tensor)
    except (RuntimeError, BufferError) as error:
        raise _no_memory(name, tensor) from error
    if tensor.is_cpu:
        return capsule
    return capsule, _torch().cuda.current_stream(tensor.device).cuda_stream


def from_dlpack(capsule: object) -> Any:
    """A tensor over a result on a GPU, which was queued on the current stream."""
    return _torch().utils.dlpack.from_dlpack(capsule)


def empty_bfloat16(shape: tuple[int, ...]) -> Any:
    """Room for a result that can't travel as a NumPy array."""
    return _torch().empty(shape, dtype=_torch().bfloat16, device="cpu")


def from_numpy(array: NDArray[Any]) -> Any:
    """A tensor over the array's memory."""
    return _torch().from_numpy(array)
