"""Matrix products and RL returns that give the same float32 bits on every machine.

The functions take NumPy arrays, PyTorch CPU tensors and lists, and give back the same kind.
"""

from . import _core, fixed, nn, optim, random, rl
from ._functions import *
from ._reductions import *
from ._sorting import *
from ._softmax import *
from ._norms import *
from ._attention import *
from ._conv import *
from ._indexing import *
from ._graphs import *
from ._checkpoint import *
from ._arithmetic import *
from ._grad_mode import *
from ._shapes import *
from ._tensor import Tensor
from ._digest import digest, digest_all
from ._matmul import Packed, linear, matmul, pack
from ._settings import empty_cache, get_num_threads, info, set_num_threads

__version__: str = _core.VERSION

__all__ = [
    "Packed",
    "__version__",
    "digest",
    "fixed",
    "get_num_threads",
    "info",
    "matmul",
    "pack",
    "rl",
    "set_num_threads",
]
