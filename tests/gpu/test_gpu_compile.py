"""Every kernel compiles for NVIDIA and AMD, keeps the contract there and does not spill.

Nothing here runs on a GPU. SAMEBITS_TEST_ALL=1 takes all the tiles.
"""

import os
import re
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import pytest
from checkout import EVERYTHING
from vendor_audit import Report, audit, breaks_contract
from vendor_support import SRC, printer, run

pytestmark = pytest.mark.builds

PROGRAMS = sorted(path.name for path in (SRC / "gpu/kernels").glob("*.cl"))
ARCHITECTURES = [f"sm_{n}" for n in (60, 70, 75, 80, 86, 89, 90, 100, 120)] + ["gfx90a", "gfx942"]

Case = tuple[str, str, str]  # the program, the architecture, and the tiles or "own"


def cases() -> list[Case]:
    targets = [(architecture, "own") for architecture in ARCHITECTURES]
    if EVERYTHING:
        targets += [("sm_90", "small"), ("sm_90", "medium")]
        targets += [("gfx942", "small"), ("gfx942", "large")]
    return [(program, *target) for target in targets for program in PROGRAMS]


def source_of(program: str, architecture: str, tiles: str = "own") -> str:
    if tiles == "own":
        tiles = run(printer(), "tiles", architecture).strip()
    return run(printer(), "source", f"gpu/kernels/{program}", tiles)


@pytest.fixture(scope="module")
def reports(request: pytest.FixtureRequest) -> Iterator[dict[Case, Future[Report]]]:
    """Starts all the selected cases, a compiler to a core."""
    printer()
    items = [item for item in request.session.items if "reports" in item.fixturenames]
    wanted = [item.callspec.params["case"] for item in items]
    pool = ThreadPoolExecutor(os.cpu_count())
    yield {case: pool.submit(lambda c: audit(source_of(*c), c[1]), case) for case in wanted}
    pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("case", cases(), ids="-".join)
def test_program(case: Case, reports: dict[Case, Future[Report]]) -> None:
    report = reports[case].result()
    text = (SRC / "gpu/kernels" / case[0]).read_text()
    assert report.kernels == set(re.findall(r"^KERNEL\((\w+)", text, re.MULTILINE))
    assert not report.faults


def test_every_program_is_embedded() -> None:
    assert PROGRAMS
    assert sorted(run(printer()).split()) == [f"gpu/kernels/{name}" for name in PROGRAMS]


def planted(body: str, architecture: str, *flags: str) -> set[str]:
    dialect = run(printer(), "source", "gpu/kernels/dialect.h", "small")
    kernel = f"KERNEL(planted, 1024, int, GLOBAL float *x) {{ {body} }}"
    return audit(dialect + kernel, architecture, *flags).faults


EXACT = "x[0] = vf_sqrt(x[1] * x[2] + x[3]) / x[4];"
# Groups of 1024 threads leave each at most 128 registers.
CROWDED = """
    float t[140];
    UNROLL for (int i = 0; i < 140; i++) { t[i] = ((volatile float *)x)[THREAD + i]; }
    UNROLL for (int i = 139; i >= 0; i--) { ((volatile float *)x)[THREAD + i] = t[i]; }
"""


@pytest.mark.parametrize(
    ("body", "architecture", "flags", "faults"),
    [
        (EXACT, "sm_90", [], set()),
        ("x[0] = __fdividef(x[1], x[2]);", "sm_90", [], {"div.approx.f32"}),
        ("atomicAdd(x, 1.0f);", "sm_90", [], {"atom.global.add.f32"}),
        (CROWDED, "sm_90", [], {"planted spills"}),
        (EXACT, "gfx90a", [], set()),
        (EXACT, "gfx90a", ["-fgpu-flush-denormals-to-zero"], {"subnormals are flushed"}),
        (CROWDED, "gfx90a", [], {"planted spills"}),
    ],
    ids=["exact", "approximate", "atomic", "spill", "amd-exact", "amd-flush", "amd-spill"],
)
def test_planted_faults(body: str, architecture: str, flags: list[str], faults: set[str]) -> None:
    assert planted(body, architecture, *flags) == faults


def test_instructions() -> None:
    bad = ["mul.f32", "add.rn.ftz.f32", "div.full.f32", "fma.rz.f32", "cvt.f64.f32"]
    good = ["mul.rn.f32", "mul.lo.s32", "setp.lt.f32", "cvt.rzi.s32.f32", "atom.global.min.u32"]
    assert list(filter(breaks_contract, bad + good)) == bad
