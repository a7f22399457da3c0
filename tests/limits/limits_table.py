"""The tables of docs/limits.md, and the trials of the first one's rows.

A trial is a job (see limits_child.py) whose size is the thing that is limited. It is never told the
limit: the table is the only place that has it.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from checkout import ROOT
from limits_child import MIB
from limits_inputs import CONTEXT

UNITS = {"KiB": 1 << 10, "MiB": MIB, "GiB": 1 << 30}


def rows(first_heading):
    """A table's rows, as lists of cells, less those that only head a group."""
    page = (ROOT / "docs" / "limits.md").read_text()
    lines = re.search(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)[1]
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines.splitlines()]
    return [row for row in cells if row[1]]


class Limit(NamedTuple):
    value: int
    spellings: tuple[str, ...]  # by which a message may name it


def limit_of(text):
    """From the start of such cells as "4,096 bytes", "2^31 - 1" and "16 MiB each"."""
    if text == "the model's context":
        return Limit(CONTEXT, (str(CONTEXT),))
    round_part, base, power, unit, less = re.match(
        r"(([\d,]*\d)(?:\^(\d+))?(?: ([KMG]iB))?)( - 1)?", text
    ).groups()
    number = int(base.replace(",", "")) ** int(power or 1) * UNITS.get(unit, 1) - bool(less)
    return Limit(number, (str(number), round_part))


class Trial(NamedTuple):
    row: str
    job: Callable
    cause: str  # a pattern in the refusal, which shows that it is this limit's
    memory: int
    slow: tuple[str, ...]
    unaffordable: bool


TRIALS = []


def trial(row, cause, memory=128 * MIB, slow=(), unaffordable=False):
    """`slow` lists the sides, "at" and "past", that only `make test-all` tries. An `unaffordable`
    one is never tried at its limit."""

    def register(job):
        TRIALS.append(Trial(row, job, cause, memory, slow, unaffordable))
        return job

    return register
