"""Chat templates, against transformers'."""

import json

import pytest
from py_hub import hub_folder
from py_server_support import serve
from tiny_models import write_text_model

from samebits import llm

TALK = [
    {"role": "system", "content": " Be <brief> & 'exact'. "},
    {"role": "user", "content": "Größe of 東京?\n"},
    {"role": "assistant", "content": "{{ 2194 }} km²"},
    {"role": "user", "content": "Thanks"},
]
FEATURES = """{{ bos_token }}{{ eos_token }}{{ pad_token is defined }} {{ tools is none }}
{% set count = namespace(users=0) %}
{% for message in messages %}
    {% if message.role == 'system' %}
        {{- dict(z=message.content | trim, a='é') | tojson(indent=1) }}
        {% continue %}
    {% elif message.role == 'assistant' %}
        {% generation %}{{ message['content'] }}{% endgeneration %}
    {% else %}
        {% set count.users = count.users + 1 %}
{{ count.users }}: {{ message | tojson }}
    {% endif %}
{% endfor %}
{% if add_generation_prompt %}{{ mood }} {{ strftime_now('%%') }}{% endif %}
"""


def reference(folder):
    from transformers import PreTrainedTokenizerFast

    return PreTrainedTokenizerFast.from_pretrained(folder)


@pytest.mark.parametrize("place", ["config", "list", "file"])
def test_a_template_renders_as_in_transformers(tmp_path, place):
    listed = [{"name": "tool_use", "template": "no"}, {"name": "default", "template": FEATURES}]
    write_text_model(tmp_path, template={"config": FEATURES, "list": listed, "file": "no"}[place])
    (tmp_path / "special_tokens_map.json").write_text(json.dumps({"eos_token": {"content": "he"}}))
    if place == "file":
        (tmp_path / "chat_template.jinja").write_text(FEATURES, "utf-8", newline="\r\n")
    model, theirs = llm.load(tmp_path), reference(tmp_path)
    for prompting in (False, True):
        options = {"add_generation_prompt": prompting, "mood": "calm"}
        expected = theirs.apply_chat_template(TALK, tokenize=False, **options)
        assert model.apply_chat_template(TALK, **options) == expected


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        (None, "no chat template"),
        ("{% for %}", "damaged"),
        ("{{ raise_exception('roles must alternate') }}", "roles must alternate"),
        ("{{ messages.__class__.__name__ }}", "unsafe"),
        ("{{ messages.pop() }}", "unsafe"),
        ("{{ namespace(__html__=1) }}", "__html__"),
    ],
)
def test_a_template_that_fails_or_oversteps_is_an_error(tmp_path, template, cause):
    with pytest.raises(ValueError, match=cause):
        llm.load(write_text_model(tmp_path, template=template)).apply_chat_template(TALK)


def test_smollm2_answers_through_the_openai_client():
    folder = hub_folder("HuggingFaceTB/SmolLM2-135M-Instruct")
    model, theirs = llm.load(folder), reference(folder)
    question = [{"role": "user", "content": "What is the capital of France?"}]
    with serve(model) as served, served.client() as client:
        choice = client.chat.completions.create(
            model="tiny", messages=question, temperature=0, extra_body={"receipt": True}
        ).choices[0]
    assert "Paris" in choice.message.content and choice.finish_reason == "stop"
    expected = theirs.apply_chat_template(question, add_generation_prompt=True, return_dict=False)
    assert choice.receipt["prompt"]["tokens"] == expected and llm.verify(choice.receipt, model)
