"""Runs a page's snippets as its reader would: in order, in one folder, each in a new process."""

import ast
import contextlib
import importlib
import json
import multiprocessing
import os
import re
import runpy
import select
import signal
import subprocess
import sys
from pathlib import Path

from checkout import BUILD, ROOT
from doc_elsewhere import split_script
from python.py_hub import hub_folder

PATIENCE = 900  # seconds; it only ends a snippet that hangs
HUB_NAME = re.compile(r"\b(?:openai-community|distilbert|HuggingFaceTB|Xenova)/[\w.-]*\w")
DEFAULT_ADDRESS = "127.0.0.1:8000"
STRICT = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Wno-missing-field-initializers"]


class Reader(contextlib.ExitStack):
    """The folder is the reader's home and looks like a checkout. Closing stops any server."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.address = folder, None
        (folder / "build").mkdir()
        for name in ("examples", "include", "tools", "build/samebits", "build/src", "build/php"):
            (folder / name).symlink_to(ROOT / name)
        programs = [str(BUILD), str(Path(sys.executable).parent), os.environ["PATH"]]
        self.variables = os.environ | {
            "HOME": str(folder),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),
            "PATH": os.pathsep.join(programs),
            "PYTHONPATH": str(BUILD / "python"),
            "HF_HUB_OFFLINE": "1",  # hub_folder has filled the cache
            "no_proxy": "127.0.0.1",
        }
        self.variables.pop("SAMEBITS_API_KEY", None)

    def run(self, snippet):
        """What it prints. A failure raises AssertionError."""
        code = snippet.code
        for name in set(HUB_NAME.findall(code)):
            hub_folder(name)
        if DEFAULT_ADDRESS in code:
            assert self.address, "the page has started no server"
            code = code.replace(DEFAULT_ADDRESS, self.address)
        return RUNNERS[snippet.language](self, code)

    def call(self, *command):
        with self._started(command, stderr=subprocess.PIPE) as process:
            printed, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == 0, f"status {process.returncode}\n{printed}{errors}"
        return printed

    @contextlib.contextmanager
    def _started(self, command, **options):
        options |= {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen(
            command, cwd=self.folder, env=self.variables, start_new_session=True, **options
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def _saved(self, name, code):
        (self.folder / name).write_text(code, encoding="utf-8")
        return name

    def shell(self, code):
        script = _torchrun_on_loopback(split_script(code)[1])
        if not re.search(r"\bsamebits serve\b", script):
            return self.call("bash", "-euo", "pipefail", "-c", script)
        # The server is the snippet's last command. It gets a free port in place of the default.
        server = self.enter_context(self._started(["bash", "-ec", f"{script} --port 0"]))
        assert select.select([server.stdout], [], [], PATIENCE)[0], "the server is silent"
        line = server.stdout.readline()
        assert "http://127.0.0.1:" in line, f"the server did not start: {line}"
        self.address = line.split("http://")[1].strip()
        return line.replace(self.address, DEFAULT_ADDRESS)

    def c(self, code):
        library = BUILD / "src"
        linking = [f"-L{library}", f"-Wl,-rpath,{library}", "-lsamebits", "-o", "app"]
        self.call(
            "cc", *STRICT, "-Werror", f"-I{ROOT}/include", self._saved("app.c", code), *linking
        )
        return self.call("./app")

    def php(self, code):
        assert code.startswith("<?php"), "PHP would only print this"
        extension = f"extension={BUILD}/php/samebits.so"
        return self.call("php", "-n", "-d", extension, self._saved("app.php", code))

    def json(self, code):
        """A manifest or a receipt, which must hold here, or a trace of the PyTorch mode."""
        name = self._saved("sample.json", code)
        if json.loads(code).get("format") == "samebits-torch-trace":
            return self.python(f"import samebits.torch\nsamebits.torch.Trace.load({name!r})")
        return self.call("samebits", "verify", name, "--threads=1")

    def python(self, code):
        """In a fork, so that the snippets share the cost of their imports."""
        if "opencl" in code:  # a forked child can't use a GPU that its parent has listed
            return self.call(sys.executable, self._saved("app.py", code))
        for node in ast.parse(code).body:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    importlib.import_module(alias.name)
        arguments = (self.folder, self._saved("app.py", code), self.variables)
        child = multiprocessing.get_context("fork").Process(target=_run_script, args=arguments)
        child.start()
        child.join(PATIENCE)
        child.kill()
        child.join()
        printed, errors = ((self.folder / n).read_text("utf-8") for n in (".stdout", ".stderr"))
        assert child.exitcode == 0, f"status {child.exitcode}\n{printed}{errors}"
        return printed


RUNNERS = {
    "sh": Reader.shell,
    "c": Reader.c,
    "php": Reader.php,
    "json": Reader.json,
    "python": Reader.python,
}


def _run_script(folder, name, variables):
    os.chdir(folder)
    os.environ.update(variables)
    sys.argv = [name]
    # They stay open, for the traceback that multiprocessing prints.
    sys.stdout = Path(".stdout").open("w", encoding="utf-8")  # noqa: SIM115
    sys.stderr = Path(".stderr").open("w", encoding="utf-8")  # noqa: SIM115
    runpy.run_path(name, run_name="__main__")


def _torchrun_on_loopback(script):
    """The processes meet in files, since PyTorch's TCP store listens on every interface."""
    local = (
        r'meeting=$(mktemp -d -p "$PWD"); '
        r"GLOO_SOCKET_IFNAME=lo TORCH_DISABLE_SHARE_RDZV_TCP_STORE=1 "
        r"torchrun --rdzv-backend=c10d --rdzv-conf=store_type=file --local-addr=127.0.0.1 "
        r'--rdzv-endpoint="$meeting/agents" --log-dir="$meeting" \1 '
        r'--init-method="file://$meeting/ranks"'
    )
    return re.sub(r"(?m)^torchrun ([^#\n]*)", local, script)
