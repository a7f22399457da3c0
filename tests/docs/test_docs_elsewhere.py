"""Each command that builds or installs, and each example, has a test that runs it."""

import functools
import json
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from checkout import ROOT
from doc_elsewhere import RUN_BY, split_script
from doc_pages import SNIPPETS, project_files

COMMANDS = sorted(
    {command for s in SNIPPETS if s.language == "sh" for command in split_script(s.code)[0]}
)

# A program in examples/, and the test that runs it or else the example that does.
EXAMPLES = {
    "advantages.py": "test_the_example_prints_the_same_digests_on_the_portable_path",
    "distributed.py": "test_twenty_steps_give_one_digest",
    "embed.c": "test_the_c_example_embeds_a_batch_as_python_does_each_sentence",
    "gcn.py": "test_a_run_resumed_at_step_50_is_the_conformance_replay",
    "gpu_report.ipynb": "test_the_notebook_unpacks_the_source_and_hands_back_the_report",
    "matmul.c": "examples/CMakeLists.txt",
    "php-search/embed.php": "examples/php-search/make_index.php",
    "php-search/make_index.php": "examples/php-search/serve.sh",
    "php-search/public/index.php": "examples/php-search/serve.sh",
    "php-search/serve.sh": "testTheSearchPageBehindNginx",
    "ppo.py": "test_a_run_resumed_at_step_50_is_the_conformance_replay",
    "training.py": "examples/gcn.py",
    "transformer.c": "test_c_and_python_resume_each_others_runs",
    "transformer.py": "test_a_run_resumed_at_step_50_is_the_conformance_replay",
}


@functools.cache
def source_of(runner):
    """The text of a file, or of the file that defines a test."""
    if (ROOT / runner).is_file():
        return (ROOT / runner).read_text()
    texts = ((ROOT / name).read_text() for name in project_files("tests/*.py", "tests/*.php"))
    found = [text for text in texts if re.search(rf"(def|function) {runner}\(", text)]
    assert len(found) == 1, f"{len(found)} tests are named {runner}"
    return found[0]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_that_builds_is_run_elsewhere(command):
    runners = [runner for pattern, runner in RUN_BY.items() if re.fullmatch(pattern, command)]
    assert len(runners) == 1, "name what runs it in doc_elsewhere.py"
    runner, words = runners[0]
    assert re.search(words, source_of(runner))


@pytest.mark.builds
def test_make_installs_the_php_extension(tmp_path):
    folder = subprocess.check_output(["php-config", "--extension-dir"], text=True).strip()
    staged = tmp_path / folder.lstrip("/")
    staged.mkdir(parents=True)
    subprocess.run(["make", "install-php", f"DESTDIR={tmp_path}"], cwd=ROOT, check=True)
    php = ["php", "-n", "-d", f"extension_dir={staged}", "-d", "extension=samebits"]
    subprocess.run([*php, "--ri", "samebits"], check=True)


def test_the_extras_that_the_pages_install_exist():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    named = ",".join(re.findall(r"\[([\w,]+)\]", " ".join(COMMANDS))).split(",")
    assert set(named) <= set(project["optional-dependencies"])


def test_every_example_is_listed():
    programs = [
        path for path in project_files("examples/") if not re.search(r"\.(csv|md|txt)$", path)
    ]
    assert programs == sorted(f"examples/{name}" for name in EXAMPLES)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_run(name):
    assert Path(name).stem in source_of(EXAMPLES[name])


def test_the_notebook_unpacks_the_source_and_hands_back_the_report(tmp_path, monkeypatch):
    """Colab's uploads and downloads are stand-ins, and `make test-builds` runs the report."""
    cells = json.loads((ROOT / "examples/gpu_report.ipynb").read_text())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    command = '!make -C "{root}" gpu-report'
    assert command in code and "$(MAKE) gpu-report" in (ROOT / "Makefile").read_text()

    report = tmp_path / "upload/samebits/build/gpu-report/report.md"
    report.parent.mkdir(parents=True)
    report.touch()
    shutil.copy(ROOT / "pyproject.toml", tmp_path / "upload/samebits")
    archive, downloads = shutil.make_archive(tmp_path / "upload", "zip", tmp_path / "upload"), []
    files = SimpleNamespace(upload=lambda: [archive], download=downloads.append)
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace(files=files))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cells.py").write_text(code.replace(command, ""))
    runpy.run_path("cells.py")
    assert downloads == ["source/samebits/build/gpu-report/report.md"]
