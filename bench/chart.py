"""The chart of a run: a dot for each row, at our speed over its peer's."""

import json
import math
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from .timing import geometric_mean

# Each suite is a process of its own, so they leave their ratios here.
FOLDER = Path(__file__).resolve().parents[1] / "build/bench"
RATIOS = FOLDER / "ratios.jsonl"

WIDTH, LEFT, RIGHT, TOP, ROW = 880, 300, 60, 84, 42
COLOURS = ("#0072b2", "#d55e00")  # one thread, and all

# For each job and peer, the ratios at each number of threads.
Rows = dict[tuple[str, str], dict[int, list[float]]]


def forget() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    RATIOS.write_text("")


def note(job: str, peer: str, threads: int, ratios: Iterable[float]) -> None:
    """Each ratio is the peer's time over ours."""
    with RATIOS.open("a") as file:
        print(json.dumps([job, peer, threads, list(ratios)]), file=file)


def _read() -> Rows:
    rows: Rows = {}
    for job, peer, threads, ratios in map(json.loads, RATIOS.read_text().splitlines()):
        if ratios:
            rows.setdefault((job, peer), {}).setdefault(threads, []).extend(ratios)
    return rows


def _text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#222") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{escape(words)}</text>'


def _shapes(rows: Rows, machine: str) -> Iterator[str]:
    octaves = [math.log2(x) for row in rows.values() for ratios in row.values() for x in ratios]
    low, high = math.floor(min(*octaves, -1)), math.ceil(max(*octaves, 1))
    bottom = TOP + ROW * len(rows)

    def across(ratio: float) -> float:
        return LEFT + (math.log2(ratio) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    yield _text(16, 26, f"samebits' speed over its peer's, on {machine}")
    yield _text(16, 46, "A dot is one row. A bar, and the number, is their geometric mean.")
    for i, threads in enumerate(sorted({threads for row in rows.values() for threads in row})):
        label = f"● {threads} thread{'s' * (threads > 1)}"
        yield _text(WIDTH - 16, 26 + 20 * i, label, "end", COLOURS[threads > 1])
    for ratio in (2.0**octave for octave in range(low, high + 1)):
        line = f"M{across(ratio):.0f} {TOP - 6}V{bottom}"
        yield f'<path d="{line}" stroke="{"#222" if ratio == 1 else "#ddd"}"/>'
        yield _text(across(ratio), TOP - 12, f"{ratio:g}x", "middle")
    for i, ((job, peer), row) in enumerate(rows.items()):
        top = TOP + ROW * i
        yield f'<path d="M16 {top}H{WIDTH - 16}" stroke="#eee"/>'
        yield _text(16, top + 18, job) + _text(16, top + 34, f"against {peer}", colour="#666")
        for threads, ratios in row.items():
            y, colour = top + 13 + 16 * (threads > 1), COLOURS[threads > 1]
            dots = "".join(f'<circle cx="{across(x):.0f}" cy="{y}" r="3.5"/>' for x in ratios)
            mean = geometric_mean(ratios)
            yield f'<g fill="{colour}" fill-opacity="0.4">{dots}</g>'
            yield f'<path d="M{across(mean):.0f} {y - 7}v14" stroke="#000" stroke-width="2"/>'
            yield _text(WIDTH - 16, y + 5, f"{mean:.2f}", "end", colour)


def draw(path: Path, machine: str) -> bool:
    """Writes an SVG file, unless no suite noted a ratio."""
    if not (rows := _read()):
        return False
    size = f'viewBox="0 0 {WIDTH} {TOP + ROW * len(rows) + 12}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        *_shapes(rows, machine),
        "</svg>\n",
    ]
    path.write_text("\n".join(lines), encoding="utf-8")
    return True
