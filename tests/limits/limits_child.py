"""Doing a job in a forked child, on one thread and under caps, and measuring it there.

A job is a function of a size. It makes its inputs in the current folder, and returns the work.
"""

import ctypes
import gc
import math
import os
import pickle
import re
import resource
import signal
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from typing import NamedTuple

import pytest
from checkout import BUILD

import samebits as sb

MIB = 1 << 20
PR_SET_CHILD_SUBREAPER = 36

marks = [
    pytest.mark.skipif(sys.platform != "linux", reason="the caps and the measures are Linux's"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


class Caps(NamedTuple):
    """What the work may add to its process: bytes of data, and seconds of CPU time."""

    memory: int
    seconds: int


class Cost(NamedTuple):
    seconds: float
    memory: int


class Refusal(Exception):
    """The "no" of something that is not a Python call."""


class Stopped(Exception):
    """The child crashed, hung or met a cap."""


_caps = None  # set only in a child


def _status(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) << 10


def _seconds(usage=None):
    """Not process_time(), which under a cap moves only at the clock's ticks."""
    usage = usage or resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def _apply_caps(memory=0, seconds=0):
    resource.setrlimit(resource.RLIMIT_DATA, (memory + _caps.memory,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds + _caps.seconds, seconds + _caps.seconds + 1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _live(job, size, caps, observe):
    global _caps
    _caps = caps
    gc.freeze()
    signal.alarm(600)
    sb.set_num_threads(1)
    work = job(size)
    _apply_caps(_status("VmData"), math.ceil(_seconds()))
    return observe(work)


def _in_child(*arguments):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as answer:
        if (child := os.fork()) == 0:
            try:
                os.chdir(folder)
                answer.write(pickle.dumps((_live(*arguments), None)))
            except BaseException:
                answer.write(pickle.dumps((None, traceback.format_exc())))
            finally:
                answer.flush()
                os._exit(0)
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            raise Stopped(signal.Signals(-status).name if status < 0 else f"status {status}")
        answer.seek(0)
        result, failure = pickle.load(answer)
    if failure:
        raise Stopped(failure)
    return result


def execute(*words, stdin=os.devnull):
    """The Cost of a command, in a child. It is started by setsid and then adopted, since a process
    that we started ourselves would report our peak memory as its own."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    with open(stdin) as source, open("stderr", "w") as errors:
        streams = {"stdin": source, "stdout": subprocess.DEVNULL, "stderr": errors}
        subprocess.run(["setsid", "--fork", *words], preexec_fn=_apply_caps, check=True, **streams)
    _, status, usage = os.wait4(-1, 0)
    status, message = os.waitstatus_to_exitcode(status), Path("stderr").read_text()
    if status == 2:
        raise Refusal(message)
    assert status == 0, message
    return Cost(_seconds(usage), usage.ru_maxrss << 10)


def program(*words, **options):
    return execute(BUILD / "samebits", *words, "--threads=1", **options)


def _refusal_of(work):
    try:
        work()
    except (Refusal, ValueError) as error:
        return f"{type(error).__name__}: {error}"
    return None


def refusal(job, size, caps):
    """The message with which the work is refused, or None if it is done."""
    return _in_child(job, size, caps, _refusal_of)


def _cost_of(work):
    """Free memory goes back first, so that the work can't hide in it. Code does not count."""
    sb.empty_cache()
    getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    memory, start = _status("RssAnon"), _seconds()
    result = work()
    own = Cost(_seconds() - start, _status("VmHWM") - _status("RssFile") - memory)
    return result if isinstance(result, Cost) else own


def cost(job, size, caps, tries):
    """The least time of some tries, and the memory of the first, which finds no buffer ready."""
    costs = _in_child(job, size, caps, lambda work: [_cost_of(work) for _ in range(tries)])
    return Cost(min(each.seconds for each in costs), costs[0].memory)
