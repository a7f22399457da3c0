"""Every fenced block of every page runs, and prints what the page shows.

A snippet is complete as it stands. What it prints may follow it in a block fenced as `output`.
A formula is fenced as `text`.
"""

import dataclasses
import re

import numpy as np
import pytest
import tiny_models
from checkout import BUILD, ROOT
from doc_pages import PAGES, SNIPPETS, Page, every_page
from doc_reader import RUNNERS, Reader

# What a snippet needs, by what it says. Those that need the same run together, without the others.
NEEDS = {
    "cuda": r"(?s)\.cuda\b|torch.*\bcuda\b|\bcuda\b.*torch",
    "device": r"\b(opencl|cuda|hip)\b",
    "builds": r"(?m)^torchrun |\bBackendTest\b",
}
MARKS = {
    "cuda": pytest.mark.skip(reason="PyTorch's GPU tensors need CUDA or ROCm; OpenCL won't do"),
    "device": pytest.mark.device,
    "builds": pytest.mark.builds,
    "plain": (),
}


def supply_onnx_model(reader):
    tiny_models.write_onnx_model(reader.folder)


def supply_rollout(reader):
    for name in ("rewards", "values"):
        np.save(reader.folder / f"{name}.npy", tiny_models.noise(name, 4, 16))
    np.save(reader.folder / "terminateds.npy", tiny_models.noise("ends", 4, 16) > 0.75)


def supply_installed_library(reader):
    reader.call("cmake", "--install", BUILD, "--prefix", reader.folder / ".local")


# The reader's own files, by the words with which a snippet assumes them.
SUPPLIES = {
    r"(?<![\w/])model\.onnx": supply_onnx_model,
    r"rewards\.npy": supply_rollout,
    r"make install PREFIX=\$HOME/\.local": supply_installed_library,
}


def need_of(snippet):
    return next((need for need, words in NEEDS.items() if re.search(words, snippet.code)), "plain")


def sessions():
    for name, page in PAGES.items():
        runnable = [snippet for snippet in page.snippets if snippet.language in RUNNERS]
        for need, marks in MARKS.items():
            if snippets := [snippet for snippet in runnable if need_of(snippet) == need]:
                yield pytest.param(snippets, id=f"{name}-{need}", marks=marks)


def read(snippets, folder):
    with Reader(folder) as reader:
        for words, supply in SUPPLIES.items():
            if any(re.search(words, snippet.code) for snippet in snippets):
                supply(reader)
        for snippet in snippets:
            on_opencl = re.sub(r"\b(cuda|hip)\b(:\d+)?", "opencl", snippet.code)
            try:
                printed = reader.run(dataclasses.replace(snippet, code=on_opencl))
            except AssertionError as error:
                pytest.fail(f"{snippet.place} fails: {error}", pytrace=False)
            if not snippet.shows(printed):
                shown = f"{snippet.place} shows\n{snippet.output}\nbut prints\n{printed}"
                pytest.fail(shown, pytrace=False)


@pytest.mark.parametrize("snippets", list(sessions()))
def test_the_snippets_run(snippets, tmp_path):
    read(snippets, tmp_path)


def not_run(page):
    code = r"(?m)^\s*(\$ |(build/)?samebits |make |pip |python |import |from \S+ import |#inc|<\?)"
    return [
        snippet.place
        for snippet in page.snippets
        if snippet.language not in RUNNERS
        and (snippet.language != "text" or re.search(code, snippet.code))
    ]


@every_page
def test_a_block_that_is_not_run_is_no_code(page):
    assert not_run(page) == [], f"fence code as one of {list(RUNNERS)}, and a formula as text"


def test_a_function_that_a_snippet_only_defines_is_called_by_a_test():
    tests = (ROOT / "tests/docs/test_docs_functions.py").read_text()
    for snippet in SNIPPETS:
        for name in re.findall(r"(?m)^def (\w+)", snippet.code):
            is_used = len(re.findall(rf"\b{name}\b", snippet.code)) > 1
            assert is_used or f'defined("{name}")' in tests, f"{snippet.place}: {name}"


@pytest.mark.parametrize(
    "text",
    [
        "```python\nprint(undefined)\n```",
        "```python\nprint(1)\n```\n```output\n2\n```",
        "```sh\necho a b\n```\n\n```output\n...a\n```",
        "```sh\nfalse | cat\ntrue\n```",
        "```sh\necho 127.0.0.1:8000\n```",
        "```c\nint main(void) { return 1; }\n```",
        "```php\n<?php SameBits\\Tensor::undefined();\n```",
        '```json\n{"runs": 1}\n```',
    ],
)
def test_a_wrong_snippet_is_noticed(text, tmp_path):
    with pytest.raises(pytest.fail.Exception, match=r"wrong\.md:1 (fails|shows)"):
        read(Page("wrong.md", text).snippets, tmp_path)


@pytest.mark.parametrize(
    "text",
    ["```\nx\n```", "    x\n", "```rust\nx\n```", "```output\nx\n```", "```text\nmake run\n```"],
)
def test_a_block_that_nothing_runs_is_noticed(text):
    assert not_run(Page("wrong.md", text)) == ["wrong.md:1"]
