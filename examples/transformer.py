"""A small transformer learns to continue sequences that count by 1 or by 2, modulo 11.

transformer.c is the same run in C, and prints the same lines.
"""

from training import descend, train

import samebits as sb
from samebits import nn

VOCABULARY, WIDTH, HEADS = 11, 16, 2
BATCH, LENGTH = 4, 8


def make_model(dropout: float = 0.1) -> nn.Sequential:
    return nn.Sequential(
        nn.Embedding(VOCABULARY, WIDTH),
        nn.TransformerBlock(WIDTH, HEADS, hidden=32, causal=True, rotary=True, dropout=dropout),
        nn.TransformerBlock(WIDTH, HEADS, hidden=32, causal=True, rotary=True, dropout=dropout),
        nn.LayerNorm(WIDTH),
        nn.Linear(WIDTH, VOCABULARY),
    )


def make_batch() -> tuple[sb.Tensor, sb.Tensor]:
    """Tokens, and the token that follows each."""
    first = sb.random.integers(0, VOCABULARY, (BATCH, 1))
    stride = sb.random.integers(0, 2, (BATCH, 1)) + 1
    tokens = (first + stride * sb.Tensor(range(LENGTH + 1))) % VOCABULARY
    return tokens[:, :-1], tokens[:, 1:]


def main() -> None:
    sb.random.seed(1)
    model = make_model()
    optimizer = sb.optim.AdamW(model.parameters(), lr=0.01)

    def step() -> float:
        tokens, targets = make_batch()
        loss = sb.cross_entropy(model(tokens), targets)
        descend(model, optimizer, loss)
        return float(loss)

    train(model, optimizer, step, "loss")


if __name__ == "__main__":
    main()
