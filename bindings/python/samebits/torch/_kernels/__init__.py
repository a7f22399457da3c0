"""The operators, a family to a file. Importing them fills the table."""

from . import (  # noqa: F401
    activations,
    arithmetic,
    attention,
    borrowed,
    convolution,
    distributions,
    draws,
    embedding,
    factors,
    fills,
    losses,
    norms,
    ordering,
    placing,
    pooling,
    products,
    recurrent,
    reductions,
    resizing,
)
