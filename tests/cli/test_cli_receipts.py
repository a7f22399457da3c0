"""Receipts of text: honest ones hold anywhere, and each kind of forgery is named."""

import hashlib
import json
import os
import random
import shutil
from pathlib import Path

import pytest
from checkout import EVERYTHING, SAMPLES
from cli_support import info, need_manifests, put, refusal, report, run
from tiny_models import END, write_text_model

SAMPLE = SAMPLES / "receipt-1-text.json"
ONES = hashlib.sha256((64 << 16).to_bytes(8, "little") * 64 * 64).hexdigest()


@pytest.fixture(autouse=True)
def model(in_a_scratch_folder):
    need_manifests()
    write_text_model("m")


def make(*words, prompt="the café", model="m", count="12", **options):
    run(
        "generate",
        model,
        "-n",
        count,
        "--receipt",
        "r.json",
        *words,
        input=prompt.encode(),
        **options,
    )
    return json.loads(Path("r.json").read_text())


def verdict(receipt, *words):
    found = report("verify", put("f.json", json.dumps(receipt)), *words, status=None)
    return found["difference"], found["index"]


def rehash(receipt):
    text = receipt["prompt"]["text"] + receipt["output"]["text"]
    receipt["output"]["hash"] = hashlib.sha256(text.encode()).hexdigest()
    return receipt


def test_a_receipt_is_the_same_file_on_every_path_and_holds_on_each():
    make()
    first = Path("r.json").read_bytes()
    for isa in info()["isas"]:
        make("--threads", "3", env={"SAMEBITS_ISA": isa})
        assert Path("r.json").read_bytes() == first
        done = run("verify", "r.json", "--threads", "2", env={"SAMEBITS_ISA": isa})
        assert done.out.startswith("OK: ") and json.loads(first)["output"]["hash"] in done.out


def test_the_stored_sample_holds():
    assert report("verify", SAMPLE, "--model", "m")["ok"]


def test_settings_come_back_exactly():
    words = ["--seed", str(2**64 - 1), "--temperature", "0.30000000000000004", "--top-p", "0.9"]
    receipt = make(*words, "--top-k", "0", "--stop", "é\n", "--ignore-end-token", prompt="a\0😀")
    assert receipt["settings"] == {
        "max_new_tokens": 12,
        "temperature": 0.1 + 0.2,
        "top_k": 0,
        "top_p": 0.9,
        "seed": str(2**64 - 1),
        "stop": ["é\n"],
        "stop_at_end_token": False,
        "add_special_tokens": True,
    }
    assert receipt["prompt"]["text"] == "a\0😀" and verdict(receipt) == (None, None)
    for name, digest in receipt["model"]["files"].items():
        assert digest == hashlib.sha256(Path("m", name).read_bytes()).hexdigest()


def test_a_receipt_may_be_saved_again_or_piped():
    text = json.dumps(make(), indent=1, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        run("verify", put("f.json", text.encode(encoding)))
    run("verify", "-", input=text.encode())
    assert verdict(json.loads(text, parse_int=float)) == (None, None)


def test_a_forgery_cannot_pass_as_a_manifest():
    forged = make()
    forged["output"]["text"] = " was approved"
    runs = [{"gpu": "x", "hashes": {"64x64x64_ones_seed0_norelu": ONES}}]
    assert report("verify", put("f.json", json.dumps({"runs": runs})))["kind"] == "manifest"
    text = json.dumps(forged | {"runs": runs})
    escaped = text.replace("samebits_receipt", "samebits\\u005freceipt")
    assert '"runs" is no part' in refusal("verify", put("f.json", escaped))
    for other in (text.replace("samebits_", "samebits-"), json.dumps({"a": forged, "runs": runs})):
        assert "not a receipt" in refusal("verify", put("f.json", other))


def test_a_verdict_says_what_a_reader_could_mistake():
    def message(receipt):
        return report("verify", put("f.json", json.dumps(receipt)))["message"]

    receipt = make("--temperature", "9")
    receipt["model"]["name"] = "famous/m"
    assert message(receipt).startswith("the folder m gives")
    assert 'temperature 9.0, finished by "length"' in message(receipt)
    assert message(receipt).endswith('but not its name, "famous/m"')
    assert "special tokens" not in message(receipt)
    long = make("--ignore-end-token", "--temperature", "9", "--top-k", "0", count="80")
    assert END in long["output"]["tokens"] and "special tokens" in message(long)


@pytest.mark.parametrize(
    ("place", "value", "expected"),
    [
        (("model", "files", "model.safetensors"), "0" * 64, ("model", None)),
        (("model", "files", "more.safetensors"), "0" * 64, ("model", None)),
        (("model", "files"), {}, ("model", None)),
        (("prompt", "text"), "the cafe", ("input", 6)),
        (("prompt", "tokens", 1), 7, ("input", 1)),
        (("prompt", "tokens"), [], ("input", 0)),
        (("settings", "max_new_tokens"), 13, ("ending", 12)),
        (("settings", "max_new_tokens"), 9, ("ending", 9)),
        (("output", "tokens", 5), 7, ("token", 5)),
        (("output", "tokens", 11), 10**15, ("token", 11)),
        (("output", "logits_digests", 3), "0" * 64, ("logits", 3)),
        (("output", "logprobs", 4), -0.5, ("logprob", 4)),
        (("output", "logprobs", 4), "nan", ("logprob", 4)),
        (("output", "finish"), "end_token", ("ending", None)),
        (("output", "text"), " was approved", ("text", None)),
        (("output", "hash"), "0" * 64, ("text", None)),
    ],
)
def test_a_changed_field_is_named(place, value, expected):
    receipt = part = make()
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = value
    assert verdict(receipt if place[-1] == "hash" else rehash(receipt)) == expected
    assert run("verify", "f.json", status=1).out.startswith("FAILED: ")


@pytest.mark.parametrize(
    "words", [("--seed", "1"), ("--temperature", "2"), ("--top-k", "2"), ("--top-p", "0.3")]
)
def test_true_logits_with_tokens_that_the_sampler_would_not_draw_fail(words):
    honest, forged = make(), make(*words)
    pairs = zip(honest["output"]["tokens"], forged["output"]["tokens"], strict=True)
    first = [ours == theirs for ours, theirs in pairs].index(False)
    assert verdict(forged | {"settings": honest["settings"]}) == ("token", first)


def test_an_output_that_is_cut_short_or_runs_past_a_stop_fails():
    whole, short = make(), make(count="8")
    for finish in ("length", "unfinished", "stop"):
        short["output"]["finish"] = finish
        assert verdict(short | {"settings": whole["settings"]}) == ("ending", 8)
    whole["settings"]["stop"] = [next(c for c in short["output"]["text"] if c > " ")]
    assert verdict(whole)[0] == "ending"


def test_a_prompt_of_tokens_is_checked_against_its_text():
    receipt = make()
    receipt["prompt"]["is_text"] = False
    assert verdict(receipt) == (None, None) and "as tokens" not in run("verify", "f.json").out
    receipt["prompt"]["text"] = "the bank"
    assert verdict(rehash(receipt)) == ("input", None)


def test_other_weights_are_named_and_model_says_where_the_right_ones_are():
    make()
    os.rename("m", "moved")
    assert "--model" in refusal("verify", "r.json")
    write_text_model("m", salt="other")
    assert "weights differ: for model.safetensors" in run("verify", "r.json", status=1).out
    put("m/config.json", Path("m/config.json").read_text() + "\n")
    assert "weights differ" in run("verify", "r.json", status=1).out
    run("verify", "r.json", "--model", "moved")


def test_the_model_is_found_beside_the_receipt():
    make(model=os.path.abspath("m") + "/")
    os.mkdir("sent")
    for name in ("m", "r.json"):
        shutil.move(name, "sent")
    run("verify", "sent/r.json")


def test_a_hub_name_is_found_in_the_cache_at_its_revision():
    entry, cache = Path("hub/models--some--one"), {"HF_HUB_CACHE": "hub"}
    write_text_model(entry / "snapshots" / ("a" * 40))
    (entry / "refs").mkdir()
    (entry / "refs" / "main").write_text("a" * 40)
    assert make(model="some/one", env=cache)["model"]["revision"] == "a" * 40
    write_text_model(entry / "snapshots" / ("b" * 40), salt="newer")
    write_text_model("some/one", salt="a folder of that name")
    (entry / "refs" / "main").write_text("b" * 40)
    assert "its name" not in run("verify", "r.json", env=cache).out
    text = Path("r.json").read_text()
    write_text_model(entry / "snapshots" / ("b" * 40))
    for old, new in [("a" * 40, "c" * 40), ("some/one", "some/one@audited")]:
        assert "its name" in run("verify", put("f.json", text.replace(old, new)), env=cache).out
    assert "hf download some/one --revision aaa" in refusal(
        "verify", "r.json", env={"HF_HUB_CACHE": "no"}
    )
    assert not Path("no").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"samebits_receipt": 1', '"samebits_receipt": 2', "format is version 2"),
        ('"contract": 1', '"contract": 2', "contract is version 2"),
        ('"kind": "text"', '"kind": "song"', '"kind" is "song"'),
        ('"kind": "text"', '"kind": "text", "kind": "text"', "duplicate"),
        ('"top_k"', '"penalty": 2, "top_k"', '"penalty" is no part'),
        ('"seed": "0"', f'"seed": "{2**64}"', '"seed" is'),
        ('"top_p": 1.0', '"top_p": 7', "top_p is 7"),
        ('"logprobs": [', '"logprobs": [0, ', "same length"),
        ('"stop": []', '"stop": ' + json.dumps(["x"] * 17), "stop strings"),
        ('"stop": []', '"stop": ' + "[" * 100_000, "depth"),
        ('"name": "m"', '"name": "../up", "revision": "main"', "not a name"),
    ],
    ids=lambda value: value[:30],
)
def test_a_receipt_that_cannot_be_checked_is_refused(old, new, cause):
    assert cause in refusal("verify", put("f.json", json.dumps(make()).replace(old, new)))


def test_a_receipt_cannot_make_us_hang_or_drive_the_terminal():
    receipt = make()
    os.mkfifo("pipe")
    shutil.copytree("m", "trap")
    os.replace("pipe", "trap/model.safetensors")
    for name in ("trap", "trap/model.safetensors", "\x1b[2J\x9b"):
        forged = receipt | {"model": receipt["model"] | {"name": name}}
        assert refusal("verify", put("f.json", json.dumps(forged)))[:-1].isprintable()
    receipt["output"]["text"] = "\x1b]0;x\x07\nOK\u202e"
    assert run("verify", put("f.json", json.dumps(receipt)), status=1).out[:-1].isprintable()


def test_a_receipt_with_damaged_bytes_never_crashes():
    text, choose = json.dumps(make()).encode(), random.Random(0)
    for _ in range(600 if EVERYTHING else 30):
        at = choose.randrange(len(text))
        damaged = text[:at] + choose.choice([b"", b"-", b"9e99", b'"', b"[]"]) + text[at + 1 :]
        assert run("verify", put("f.json", damaged), status=None).returncode in (0, 1, 2)


def test_what_is_for_receipts_is_refused_elsewhere():
    make()
    assert "takes no ONNX model or inputs" in refusal("verify", "r.json", "x=y.npy")
    assert "--model is for a receipt" in refusal("verify", "--model", "m")
