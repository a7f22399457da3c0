"""Tokenizers and batches whose time and memory must grow no faster than the job."""

import json
import sys
import time

import pytest
from py_support import output_of
from py_tokenizers import load, revealing
from tiny_models import write_text_model

import samebits as sb


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def test_one_long_word_piece_does_not_slow_the_others():
    document = revealing()
    document["model"]["vocab"]["b" * 4096] = 512
    tokenizer, ids = load(document), []
    assert seconds(lambda: ids.extend(tokenizer.encode("a" * 5000))) < 1
    assert len(ids) == 5000


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_normalizer_stops_as_soon_as_the_text_is_too_long(tmp_path):
    """Not by getrusage, whose peak in a child starts at its parent's."""
    steps = [{"type": "Replace", "pattern": {"String": "a"}, "content": "a" * n} for n in (32, 63)]
    document = revealing(normalizer={"type": "Sequence", "normalizers": steps})
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))
    code = f"""
import re, pathlib
from samebits.llm import Tokenizer
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
tokenizer, before = Tokenizer({str(tmp_path)!r}), peak()
try:
    tokenizer.encode("a" * 300_000)
except ValueError:
    print(peak() - before)
"""
    assert int(output_of(code)) < 100_000  # KiB; the whole result would take 590,000


def test_a_batch_gives_each_of_many_prompts_its_own_result(tmp_path):
    write_text_model(tmp_path)
    model = sb.llm.load(tmp_path)
    prompts = ["a", "bb" * 40, "the", "x y z " * 9, "hello"]
    alone = [model.generate(prompt, max_new_tokens=20).tokens for prompt in prompts]
    assert len({len(tokens) for tokens in alone}) > 1
    assert [each.tokens for each in model.generate(prompts * 60, max_new_tokens=20)] == alone * 60
