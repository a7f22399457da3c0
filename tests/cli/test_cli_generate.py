"""samebits generate."""

import hashlib
import os
import pty
import venv
from pathlib import Path

import pytest
from checkout import PROGRAM
from cli_support import need_manifests, refusal, report, run
from tiny_models import END, write_text_model

PROMPT = "the café 東京"


@pytest.fixture(autouse=True)
def model(in_a_scratch_folder):
    need_manifests()
    write_text_model("m")


def generate(*words, **options):
    return report("generate", "m", *words, **options)


def test_the_stream_is_the_text_whose_hash_is_reported():
    result = generate(PROMPT)
    assert run("generate", "m", PROMPT).out == result["text"] + "\n"
    assert result["text"] == PROMPT + result["continuation"] and result["prompt"] == PROMPT
    assert result["output_hash"] == hashlib.sha256(result["text"].encode()).hexdigest()
    assert len(result["tokens"]) == len(result["logprobs"]) == 50
    assert result["finish_reason"] == "length"


def test_each_setting_has_its_effect():
    changes = [(), ("--seed", str(2**64 - 1)), ("--temperature", "0"), ("--top-k", "3")]
    changes += [("--top-p", "0.5"), ("-n", "7")]
    assert len({generate(PROMPT, *words)["output_hash"] for words in changes}) == len(changes)
    assert generate(PROMPT, "--top-k", "1") == generate(PROMPT, "--temperature", "0")
    whole = generate(PROMPT)["continuation"]
    stop = next(c for c in whole[3:] if c.isascii() and c.isalnum())
    result = generate(PROMPT, "--stop", "never", "--stop", stop)
    assert (result["continuation"], result["finish_reason"]) == (whole.split(stop)[0], "stop")


def test_the_end_token_and_a_full_context_end_the_text():
    flat = ("a", "--temperature", "100", "--top-k", "0", "-n", "200", "--seed")
    seed = next(
        s for s in map(str, range(50)) if generate(*flat, s)["finish_reason"] == "end_token"
    )
    ended, full = generate(*flat, seed), generate(*flat, seed, "--ignore-end-token")
    assert ended["tokens"][-1] == END and ended["tokens"] == full["tokens"][: len(ended["tokens"])]
    assert (len(full["tokens"]), full["finish_reason"]) == (95, "context")


def test_a_prompt_from_standard_input_is_taken_as_it_is():
    text = "a\0b\r\n"
    assert generate(input=text.encode())["prompt"] == text
    assert generate("-", input=text.encode("utf-8-sig"))["prompt"] == text
    assert generate("")["prompt_tokens"] == [END]


def test_interactive_shows_each_reply_with_its_hash():
    replies = [generate(prompt, "-n", "5") for prompt in ("one", "two")]
    done = run("generate", "m", "-i", "-n", "5", input=b"one\r\n\ntwo")
    assert done.out == "".join(f"{r['text']}\nhash: {r['output_hash']}\n" for r in replies)


def test_text_does_not_drive_a_terminal():
    reader, writer = pty.openpty()
    run("generate", "m", "\x1b[2J\x9b\r\t\n", "-n", "40", stdout=writer)
    shown = os.read(reader, 4096).decode().replace("\r\n", "\n")
    os.close(reader)
    os.close(writer)
    assert shown.startswith("\\x1b[2J\\u009b\\x0d\t\n")
    assert not any(c < " " or "\x7f" <= c < "\xa0" for c in shown if c not in "\t\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["m", b"caf\xe9"], "UTF-8"),
        (["m", "x" * 96], "context is 96"),
        (["nowhere/at/all", "a"], "nowhere/at/all"),
        (["m", "a", "-n", "0"], "--max-new-tokens is '0'"),
        (["m", "a", "--seed", "-1"], "--seed is '-1'"),
        (["m", "a", "--seed", str(2**64)], "--seed is"),
        (["m", "a", "--temperature", "nan"], "--temperature is 'nan'"),
        (["m", "a", "--top-p", "0,5"], "--top-p is '0,5'"),
        (["m", "a", *["--stop", "x"] * 17], "more than 16 times"),
        (["m", "a", "--receipt", "-"], "standard output"),
        (["m", "a", "--receipt", "no/r.json", "--json"], "no/r.json"),
        (["m", "-i", "--receipt", "r.json"], "--interactive"),
    ],
)
def test_bad_input_is_named(words, cause):
    assert cause in refusal("generate", *words)
    assert os.listdir() == ["m"]


def test_a_reader_that_leaves_ends_it_with_no_receipt():
    reader, writer = os.pipe()
    os.close(reader)
    done = run("generate", "m", "a", "--receipt", "r.json", stdout=writer, status=2)
    os.close(writer)
    assert "standard output" in done.err and not Path("r.json").exists()


def test_serve_says_what_to_install():
    if (PROGRAM.parent / "python3").exists():
        pytest.skip("the program has an interpreter beside it")
    assert "samebits[server]" in refusal("serve", "m", env={"PATH": "."})
    venv.create("bare", symlinks=True)
    Path("samebits.py").write_text("print('imported')")
    message = refusal("serve", "m", env={"PATH": "bare/bin", "PYTHONPATH": ""})
    assert "No module named 'samebits'" in message and "samebits[server]" in message
