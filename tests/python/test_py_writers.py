"""Each of Python's ways to save, when the disk fills or the process is killed midway."""

import signal

import pytest
from py_support import run_python
from tiny_models import write_text_model

# How each makes `save`, a function of the path.
WRITERS = {
    "manifest": "save = lambda path: sb.fixed.save_manifest({'runs': [], 'x': 'x' * 999}, path)",
    "trace": "save = sb.torch.Trace([('operator', 'results', 'digest')] * 9).save",
    "safetensors": "save = lambda path: sb.save_file({'x': np.ones(99)}, path)",
    "checkpoint": "save = lambda path: sb.save_checkpoint(path, sb.nn.Linear(9, 9))",
    "receipt": "save = sb.llm.load(model).generate('a', max_new_tokens=1).save_receipt",
}


def save_past_the_limit(writer, folder, on_signal):
    """A write past the limit on a file's size fails, or kills a process that heeds the signal."""
    model, path = folder / "model", folder / "out" / "file"
    write_text_model(model)
    path.parent.mkdir()
    path.write_text("old")
    return path, run_python(f"""
import resource, signal
model = {str(model)!r}
{WRITERS[writer]}
signal.signal(signal.SIGXFSZ, signal.{on_signal})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
save({str(path)!r})
""")


@pytest.mark.parametrize("writer", WRITERS)
def test_a_full_disk_leaves_the_old_file(writer, tmp_path):
    path, done = save_past_the_limit(writer, tmp_path, "SIG_IGN")
    error = done.stderr.splitlines()[-1]
    assert error.startswith("OSError") and str(path) in error and "too large" in error
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("writer", ["manifest", "trace"])
def test_a_killed_writer_leaves_the_old_file(writer, tmp_path):
    """The library writes the others, and tests/c kills it."""
    path, done = save_past_the_limit(writer, tmp_path, "SIG_DFL")
    assert done.returncode == -signal.SIGXFSZ
    assert path.read_text() == "old"
