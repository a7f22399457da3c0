"""RNN, GRU and LSTM, one step at a time, where PyTorch has oneDNN, cuDNN and fused cells."""

from collections.abc import Callable
from typing import Any, TypeAlias

import torch

from .._library import Tensor, require
from .._table import override
from .._widening import narrow, widen
from .products import linear

State: TypeAlias = list[Tensor]  # h, and for an LSTM c
# From the input's and the state's terms for the gates, and the state.
Cell: TypeAlias = Callable[[Tensor, Tensor, State], State]


def _lstm(from_input: Tensor, from_state: Tensor, state: State) -> State:
    gates = from_input + from_state
    take, keep, _, show = gates.sigmoid().chunk(4, 1)
    c = keep * state[1] + take * gates.chunk(4, 1)[2].tanh()
    return [show * c.tanh(), c]


def _gru(from_input: Tensor, from_state: Tensor, state: State) -> State:
    size = state[0].shape[1]
    (gates, news), (own_gates, own) = (
        x.split([2 * size, size], 1) for x in (from_input, from_state)
    )
    reset, keep = (gates + own_gates).sigmoid().chunk(2, 1)
    new = (news + reset * own).tanh()
    return [(state[0] - new) * keep + new]


_CELLS: dict[str, Cell] = {
    "lstm": _lstm,
    "gru": _gru,
    "rnn_tanh": lambda a, b, _: [(a + b).tanh()],
    "rnn_relu": lambda a, b, _: [(a + b).relu()],
}


def _sweep(
    cell: Cell, rows: Tensor, sizes: list[int], state: State, weights: list[Tensor], back: bool
) -> tuple[Tensor, State]:
    """One direction of one layer. Step t has the first sizes[t] sequences of the batch."""
    w_input, w_state, b_input, b_state, projection = weights
    steps, outputs = linear(rows, w_input, b_input).split(sizes), []
    for terms in steps[::-1] if back else steps:
        is_all = len(terms) == len(state[0])
        live = state if is_all else [x[: len(terms)] for x in state]
        live = cell(terms, linear(live[0], w_state, b_state), live)
        if projection is not None:
            live[0] = linear(live[0], projection)
        outputs.append(live[0])
        state = (
            live
            if is_all
            else [torch.cat((x, old[len(x) :])) for x, old in zip(live, state, strict=True)]
        )
    return torch.cat(outputs[::-1] if back else outputs), state


def _stack(
    cell: Cell, rows: Tensor, sizes: list[int], start: Any, *rest: Any
) -> tuple[Tensor, ...]:
    params, has_biases, layers, p, train, both_ways = rest
    dtype, ways = rows.dtype, 1 + both_ways
    rows, starts, params = widen([rows, start if isinstance(start, list) else [start], params])
    each, ends = len(params) // (layers * ways), []
    for layer in range(layers):
        rows, halves = torch.dropout(rows, p, train and layer > 0), []
        for i in range(layer * ways, (layer + 1) * ways):
            own = params[i * each : (i + 1) * each]
            weights = [*own[:2], *(own[2:4] if has_biases else (None, None))]
            weights.append(own[-1] if each % 2 else None)
            half, end = _sweep(cell, rows, sizes, [x[i] for x in starts], weights, i % ways == 1)
            halves.append(half)
            ends.append(end)
        rows = torch.cat(halves, 1) if both_ways else halves[0]
    results: tuple[Tensor, ...] = narrow((rows, *map(torch.stack, zip(*ends, strict=True))), dtype)
    return results


def _network(name: str, cell: Cell) -> None:
    def packed(rows: Tensor, sizes: Tensor, *rest: Any) -> tuple[Tensor, ...]:
        return _stack(cell, rows, sizes.tolist(), *rest)

    def padded(x: Tensor, *rest: Any) -> tuple[Tensor, ...]:
        require(x.ndim == 3, "x must have three axes")
        x = x.transpose(0, 1) if rest[-1] else x
        require(len(x), "there must be a step")
        rows, *ends = _stack(cell, x.flatten(0, 1), [x.shape[1]] * len(x), *rest[:-1])
        y = rows.unflatten(0, x.shape[:2])
        return y.transpose(0, 1) if rest[-1] else y, *ends

    def step(x: Tensor, start: Any, *weights: Tensor) -> Any:
        state = start if isinstance(start, list) else [start]
        require(all(h.ndim == x.ndim == 2 and len(h) == len(x) for h in state), "bad state")
        own = widen([*weights, None, None, None][:5])
        end = narrow(tuple(_sweep(cell, x.float(), [len(x)], widen(state), own, False)[1]), x.dtype)
        return end if len(end) > 1 else end[0]

    override(f"{name}.data")(packed)
    override(f"{name}.input")(padded)
    override(f"{name}_cell")(step)


for _name, _cell in _CELLS.items():
    _network(_name, _cell)
