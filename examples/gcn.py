"""A graph network finds three communities, from noisy features and the labels of half the nodes."""

from training import descend, train

import samebits as sb
from samebits import nn

NODES, EDGES, CLASSES, FEATURES, KNOWN = 60, 400, 3, 8, 30


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.GCNConv(FEATURES, 16)
        self.second = nn.GCNConv(16, CLASSES)

    def forward(self, x: sb.Tensor, edge_index: sb.Tensor) -> sb.Tensor:
        logits: sb.Tensor = self.second(sb.relu(self.first(x, edge_index)), edge_index)
        return logits


def make_graph() -> tuple[sb.Tensor, sb.Tensor, sb.Tensor]:
    """Features, edges and labels. Node i is in community i % 3; one edge in eight strays."""
    labels = sb.Tensor(range(NODES)) % CLASSES
    centres = sb.random.normal(0, 1, (CLASSES, FEATURES))
    x = centres[labels] + sb.random.normal(0, 2, (NODES, FEATURES))
    sources = sb.random.integers(0, NODES, (1, EDGES))
    hops = sb.random.integers(0, NODES // CLASSES, (1, EDGES)) * CLASSES
    strays = sb.random.integers(0, 8, (1, EDGES)) == 0
    return x, sb.concat([sources, (sources + hops + strays) % NODES]), labels


def main() -> None:
    sb.random.seed(1)
    model = Network()
    optimizer = sb.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
    x, edge_index, labels = make_graph()

    def step() -> float:
        loss = sb.cross_entropy(model(x, edge_index)[:KNOWN], labels[:KNOWN])
        descend(model, optimizer, loss)
        return float(loss)

    train(model, optimizer, step, "loss")


if __name__ == "__main__":
    main()
