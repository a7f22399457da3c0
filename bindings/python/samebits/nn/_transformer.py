"""The transformer block."""

from collections.abc import Iterable

from .._arrays import Array
from .._tensor import Tensor
from ..random import Generator, _chosen
from ._layer import FROM_OWNER, Layer, Settings
from ._linear import Linear
from ._norms import LayerNorm, RMSNorm


def _pick(name: str, value: str, no: str, yes: str) -> bool:
    if value not in (no, yes):
        raise ValueError(f"{name} is {value!r}, but must be {no!r} or {yes!r}")
    return value == yes


class TransformerBlock(Layer):
    """A pre-norm block, for x (..., time, width):

        n = norm1(x)
        x = x + dropout(out_proj(attention(q_proj(n), k_proj(n), v_proj(n))))
        x = x + dropout(linear2(gelu(linear1(norm2(x)))))

    `hidden` is 4 * width and `kv_heads` is `heads` unless given. `norm` is "layer" or "rms", and
    `approximate` is GELU's. The generator serves for dropout too. The block runs as one call, which
    reads the parts' tensors and nothing else of them.
    """

    _shown = ("width", "heads", "kv_heads", "hidden", "causal", "rotary", "dropout", "approximate")
    norm1: LayerNorm | RMSNorm
    norm2: LayerNorm | RMSNorm
    q_proj: Linear
    k_proj: Linear
    v_proj: Linear
    out_proj: Linear
    linear1: Linear
    linear2: Linear

    def __init__(
        self,
        width: int,
        heads: int,
        hidden: int | None = None,
        *,
        kv_heads: int | None = None,
        causal: bool = False,
        rotary: bool = False,
        rotary_base: float = 10000.0,
        dropout: float = 0.0,
        approximate: str = "none",
        norm: str = "layer",
        eps: float | None = None,
        bias: bool = True,
        generator: Generator | None = None,
    ) -> None:
        self.width, self.heads = width, heads
        self.hidden = 4 * width if hidden is None else hidden
        self.kv_heads = heads if kv_heads is None else kv_heads
        self.causal, self.rotary, self.rotary_base = causal, rotary, rotary_base
        self.dropout, self.approximate, self.generator = dropout, approximate, generator
        self._rms = _pick("norm", norm, "layer", "rms")
        norms = [(RMSNorm if self._rms else LayerNorm)(width) for _ in range(2)]
        self.eps = norms[0].eps = norms[1].eps = norms[0].eps if eps is None else eps
        self._settings()
        kv_width = width // heads * self.kv_heads
        self._create(
            generator,
            bias,
            norm1=norms[0],
            q_proj=Linear(width, width, generator=FROM_OWNER),
            k_proj=Linear(width, kv_width, generator=FROM_OWNER),
            v_proj=Linear(width, kv_width, generator=FROM_OWNER),
            out_proj=Linear(width, width, generator=FROM_OWNER),
            norm2=norms[1],
            linear1=Linear(width, self.hidden, generator=FROM_OWNER),
            linear2=Linear(self.hidden, width, generator=FROM_OWNER),
        )

    def _settings(self) -> Settings:
        for name in ("heads", "kv_heads", "hidden", "rotary_base"):
            if not getattr(self, name) > 0:  # the library would take 0 for the default
                raise ValueError(f"{name} is {getattr(self, name)}, but must be above 0")
        numbers = (self.kv_heads, self.hidden, self.dropout, self.eps, self.rotary_base)
        tanh = _pick("approximate", self.approximate, "none", "tanh")
        flags = (self.causal, self.rotary, self._rms, tanh)
        return "TransformerBlock", self.width, self.heads, (*numbers, *flags)

    def _own_generators(self) -> Iterable[Generator]:
        return super()._own_generators() if self.dropout else ()

    def forward(
        self, x: Array, mask: Array | None = None, positions: Array | None = None
    ) -> Tensor:
        """`mask` broadcasts to (..., heads, time, time): True is visible, and floats are added to
        the scores. `positions`, for rotary, are (time) or (batch, time)."""
        if positions is not None and not self.rotary:
            raise ValueError("positions are given, but would be ignored: the block is not rotary")
        generator = _chosen(self.generator) if self.training and self.dropout else None
        return self._run(x, generator, mask=mask, positions=positions)
