"""Runs a function on the ranks of a gloo group. They are forked, which saves importing PyTorch."""

import datetime
import multiprocessing
import os
import tempfile
import traceback

import torch
import torch.distributed as dist

import samebits as sb

PATIENCE = 120  # seconds


def _rank(function, rank, size, store, pipe):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    timeout = datetime.timedelta(seconds=PATIENCE)
    dist.init_process_group("gloo", f"file://{store}", timeout, size, rank)
    try:
        with sb.torch.deterministic_mode():
            result = function()
        dist.barrier()
    except Exception:
        result = ChildProcessError(traceback.format_exc())
    pipe.send(result)


def on_ranks(size, function, may_fail=False):
    """What function() returns in the mode, by rank. A rank that died gives its exit code."""
    with sb.torch.deterministic_mode():  # what is loaded here, no rank loads again
        torch.optim.SGD([torch.zeros(1)]).step()
    context, ranks, results = multiprocessing.get_context("fork"), [], []
    with tempfile.TemporaryDirectory() as folder:
        try:
            for rank in range(size):
                ours, theirs = context.Pipe(duplex=False)
                arguments = (function, rank, size, f"{folder}/store", theirs)
                process = context.Process(target=_rank, args=arguments)
                process.start()
                theirs.close()
                ranks.append((process, ours))
            for process, pipe in ranks:
                assert pipe.poll(2 * PATIENCE), "a rank hangs"
                try:
                    results.append(pipe.recv())
                except EOFError:
                    process.join()
                    results.append(process.exitcode)
        finally:
            for process, pipe in ranks:
                process.kill()
                process.join()
                pipe.close()
    for result in results:
        if isinstance(result, ChildProcessError) and not may_fail:
            raise result
    return results


def outcome(function):
    """What it returns, or its error as text."""
    try:
        return function()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
