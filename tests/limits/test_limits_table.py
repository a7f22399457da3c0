"""Each row of the table of limits is tried at its stated value, and just past it."""

import importlib
import re
from pathlib import Path

import limits_child
import pytest
from checkout import EVERYTHING
from limits_child import MIB, Caps, Stopped, refusal
from limits_table import TRIALS, limit_of, rows

pytestmark = limits_child.marks

for path in sorted(Path(__file__).parent.glob("trials_*.py")):
    importlib.import_module(path.stem)

TABLE = {what: (limit, past) for what, limit, past in rows("what")}


def cases(side, trials):
    slow = pytest.mark.skipif(not EVERYTHING, reason="it is slow, so it needs SAMEBITS_TEST_ALL")
    return [pytest.param(t, id=t.job.__name__, marks=[slow] * (side in t.slow)) for t in trials]


def test_the_rows_are_those_of_the_trials():
    assert len(TABLE) == len(rows("what"))
    assert set(TABLE) == {trial.row for trial in TRIALS if "past" not in trial.slow}


@pytest.mark.parametrize("trial", cases("at", [t for t in TRIALS if not t.unaffordable]))
def test_it_works_at_the_limit(trial):
    limit = limit_of(TABLE[trial.row][0])
    assert refusal(trial.job, limit.value, Caps(trial.memory, 20)) is None


@pytest.mark.parametrize("trial", cases("past", TRIALS))
def test_just_past_it_is_refused_quickly_and_by_name(trial):
    stated, outcome = TABLE[trial.row]
    limit = limit_of(stated)
    caps = Caps(trial.memory, 20) if "past" in trial.slow else Caps(256 * MIB, 3)
    message = refusal(trial.job, limit.value + 1, caps)
    assert message and re.search(trial.cause, message)
    assert re.search(rf"\b({'|'.join(map(re.escape, limit.spellings))})\b", message)
    for quoted in re.findall(r"`(\w+)`", outcome):
        assert quoted in message


def test_the_caps_hold():
    def hoard(size):
        return lambda: bytearray(size)

    def spin(size):
        return lambda: sum(range(size))

    with pytest.raises(Stopped, match="MemoryError"):
        refusal(hoard, 1024 * MIB, Caps(64 * MIB, 1))
    with pytest.raises(Stopped, match="SIGXCPU"):
        refusal(spin, 1 << 60, Caps(64 * MIB, 0))
