"""What may not change a bit of an RL scan: layout, batch, threads, types, windows and masks."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from py_rl_support import (
    FLAGS,
    PER_ROW,
    SCANS,
    Scan,
    allows_retrace_warning,
    arrays_of,
    assert_all_same_bits,
    every_scan,
    map_arrays,
    map_steps,
    row_of,
)
from py_support import LAYOUTS, REAL_TYPES, ROOT, assert_same_bits, output_of, seeded

import samebits as sb
from samebits import rl

pytestmark = allows_retrace_warning


@every_scan
def test_layouts(scan):
    arguments = scan.draw(1, 21, 35)
    for layout in LAYOUTS.values():
        assert_all_same_bits(scan(map_arrays(layout, arguments)), scan(arguments))


@every_scan
@pytest.mark.parametrize("time_axis", [0, 1, 2, -2, -3])
def test_time_may_be_any_axis(scan, time_axis):
    arguments = scan.draw(2, 5, 5, 5)
    moved = map_steps(lambda x: np.moveaxis(x, 2, time_axis % 3).copy(), arguments)
    expected = [np.moveaxis(x, 2, time_axis) for x in scan(arguments)]
    assert_all_same_bits(scan(moved, time_axis=time_axis), expected)


@every_scan
def test_an_environment_alone_or_in_a_batch(scan):
    arguments = scan.draw(3, 37, 50)
    whole = scan(arguments)
    for rows in [0, 17, 36, slice(5, 6), slice(3, 24), slice(None, None, -2)]:
        assert_all_same_bits(scan(row_of(arguments, rows)), [x[rows] for x in whole])


@every_scan
def test_threads_and_time_major_buffers(scan):
    arguments = scan.draw(4, 301, 230)
    time_major = map_steps(lambda x: x.swapaxes(0, 1).copy(), arguments)
    before, expected = sb.get_num_threads(), scan(arguments)
    try:
        for threads in (1, 3, 8):
            sb.set_num_threads(threads)
            assert_all_same_bits(scan(arguments), expected)
            assert_all_same_bits([x.T for x in scan(time_major, time_axis=0)], expected)
    finally:
        sb.set_num_threads(before)


@pytest.mark.parametrize("isa", sb.info()["isas"])
def test_instruction_sets(isa):
    code = f"""
import sys
sys.path.append({str(ROOT / "tests" / "python")!r})
from py_rl_support import SCANS
print(sb.info()["isa"], *(sb.digest(x) for scan in SCANS for x in scan(scan.draw(5, 37, 50))))
"""
    digests = [sb.digest(x) for scan in SCANS for x in scan(scan.draw(5, 37, 50))]
    assert output_of(code, SAMEBITS_ISA=isa).split() == [isa, *digests]


@every_scan
def test_flags_and_numbers_of_any_type(scan):
    arguments = scan.draw(6, 18, 20)
    expected = scan(arguments)
    for dtype in REAL_TYPES:
        flags = {name: x.astype(dtype) for name, x in arguments.items() if name in FLAGS}
        assert_all_same_bits(scan(arguments | flags), expected)
    assert_all_same_bits(scan(map_arrays(np.float64, arguments)), expected)
    assert_all_same_bits(scan(map_arrays(np.ndarray.tolist, arguments)), expected)


@every_scan
def test_a_mask_equals_deleting_the_steps(scan):
    arguments = scan.draw(7, 21, 300, rate=0.05)
    mask = np.random.default_rng(7).random((21, 300)) < np.linspace(0, 1, 21)[:, None]
    mask[9, 40:] = mask[10, :280] = mask[11, 10:290] = False

    def spoil(x):
        return np.where(mask.reshape(mask.shape + (1,) * (x.ndim - 2)), x, np.nan)

    results = scan(map_steps(spoil, arguments), mask=mask)
    for row, kept in enumerate(mask):
        shortened = map_steps(lambda x, kept=kept: x[kept], row_of(arguments, row))
        assert_all_same_bits([x[row, kept] for x in results], scan(shortened))
    assert not any(x[~mask].view(np.uint32).any() for x in results)


# Without next_action_probs_target, Retrace's advantage reads past a truncation, as rl-triton's.
@pytest.mark.parametrize(
    "scan",
    [s for s in SCANS if s not in (Scan(rl.compute_retrace), Scan(rl.terminateds_from_starts))],
    ids=str,
)
@pytest.mark.parametrize("poison", [np.nan, np.inf])
def test_other_episodes_do_not_leak_in(scan, poison):
    arguments = scan.draw(8, 18, 40, rate=0)
    for name in {"terminateds", "truncateds", "dones"} & set(arguments):
        ends = np.zeros((18, 40), bool)
        ends[:, [10, 30] if scan.boundary == "starts_at" else [9, 29]] = True
        clean = arguments | {name: ends}
        spoiled = map_arrays(np.copy, clean)
        for key, x in arrays_of(spoiled).items():
            if x.dtype == np.float32:
                x[... if key in PER_ROW else np.s_[:, np.r_[:10, 30:40]]] = poison
        assert_all_same_bits(
            [x[:, 10:30] for x in scan(spoiled)], [x[:, 10:30] for x in scan(clean)]
        )


windows = given(
    seed=st.integers(0, 2**32 - 1),
    rate=st.sampled_from([0, 0.1, 0.5]),
    cuts=st.sets(st.integers(1, 299), max_size=6).map(lambda cuts: [0, *sorted(cuts), 300]),
)


def window(arguments, start, stop):
    return map_steps(lambda x: x[:, start:stop].copy(), arguments)


@seeded(30)
@windows
def test_discounted_returns_chain_through_their_bootstrap(seed, rate, cuts):
    scan = Scan(rl.compute_discounted_returns, ("truncateds", "bootstrap_values"))
    arguments, parts = scan.draw(seed, 19, 300, rate=rate), []
    for start, stop in reversed(list(pairwise(cuts))):
        part = window(arguments, start, stop)
        if parts:
            goes_on = ~part["truncateds"][:, -1]
            part["bootstrap_values"][goes_on, -1] = parts[0][goes_on, 0]
        parts.insert(0, *scan(part))
    assert_same_bits(np.concatenate(parts, axis=1), *scan(arguments))


@seeded(30)
@windows
def test_discounted_returns_chain_through_last_value(seed, rate, cuts):
    scan = Scan(rl.compute_discounted_returns)
    arguments, parts = scan.draw(seed, 19, 300, rate=rate), []
    for start, stop in reversed(list(pairwise(cuts))):
        following = parts[0][:, 0] if parts else None
        parts.insert(0, *scan(window(arguments, start, stop), last_value=following))
    assert_same_bits(np.concatenate(parts, axis=1), *scan(arguments))


@pytest.mark.parametrize("scan", [s for s in SCANS if "seed_values" in s.extras], ids=str)
@seeded(30)
@windows
def test_traces_and_prefix_sums_chain_through_their_seed(scan, seed, rate, cuts):
    arguments, parts = scan.draw(seed, 19, 300, rate=rate), []
    carried = arguments["seed_values"]
    for start, stop in pairwise(cuts):
        parts += scan(window(arguments, start, stop), seed_values=carried)
        carried = parts[-1][:, -1]
        if scan.boundary != "starts_at":
            carried = np.where(arguments["dones"][:, stop - 1], 0, carried)
    assert_same_bits(np.concatenate(parts, axis=1), *scan(arguments))
