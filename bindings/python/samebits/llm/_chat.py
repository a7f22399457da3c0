"""A model's chat template, rendered as transformers renders it, in Jinja2's sandbox."""

import json
import os
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

from .. import _json_file

try:
    import jinja2
    from jinja2.ext import Extension, loopcontrols
    from jinja2.parser import Parser
    from jinja2.sandbox import ImmutableSandboxedEnvironment
    from jinja2.utils import Namespace
except ImportError as error:
    raise ImportError("chat templates need Jinja2: pip install 'samebits[server]'") from error

_SPECIAL_TOKENS = [f"{kind}_token" for kind in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")]


class _Generation(Extension):
    """{% generation %} marks the assistant's words for training, and changes no text."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> jinja2.nodes.Node:
        next(parser.stream)
        return jinja2.nodes.Scope(parser.parse_statements(("name:endgeneration",), True))


class _Namespace(Namespace):
    """Python and Jinja call attributes such as __html__, so a template must not set them."""

    def __setitem__(self, name: str, value: Any) -> None:
        if str(name).startswith("_"):
            raise jinja2.exceptions.SecurityError(f"a namespace may not have the name {name!r}")
        super().__setitem__(name, value)


def _namespace(*items: Any, **more: Any) -> Namespace:
    space = _Namespace()
    for name, value in dict(*items, **more).items():
        space[name] = value
    return space


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def _to_json(
    value: Any,
    ensure_ascii: bool = False,
    indent: int | None = None,
    separators: tuple[str, str] | None = None,
    sort_keys: bool = False,
) -> str:
    """Jinja's own filter sorts the keys, and escapes for HTML."""
    return json.dumps(
        value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


def _environment() -> jinja2.Environment:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols]
    )
    environment.filters["tojson"] = _to_json
    # Functions, since a class's methods would let a template change its arguments.
    environment.globals.update(
        dict=lambda *items, **more: dict(*items, **more),
        namespace=_namespace,
        raise_exception=_refuse,
        strftime_now=lambda layout: datetime.now().strftime(layout),
    )
    return environment


def _read_object(folder: str, name: str) -> dict[str, Any]:
    path = os.path.join(folder, name)
    try:
        value = _json_file.read(path, {}) if os.path.isfile(path) else {}
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if not isinstance(value, dict):
        raise ValueError(f"{name} must hold an object")
    return value


def _find_source(folder: str, config: dict[str, Any]) -> object:
    path = Path(folder, "chat_template.jinja")
    if path.is_file():
        return path.read_text(encoding="utf-8-sig")
    source = config.get("chat_template")
    if isinstance(source, list):
        named = (each for each in source if isinstance(each, dict))
        return next((each.get("template") for each in named if each.get("name") == "default"), None)
    return source


def _special_tokens(folder: str, config: dict[str, Any]) -> dict[str, str]:
    # As in transformers, the older file wins unless the newer one lists the added tokens.
    if "added_tokens_decoder" not in config:
        config = config | _read_object(folder, "special_tokens_map.json")
    tokens = {name: config.get(name) for name in _SPECIAL_TOKENS}
    texts = {name: t.get("content") if isinstance(t, dict) else t for name, t in tokens.items()}
    return {name: text for name, text in texts.items() if isinstance(text, str)}


class ChatTemplate:
    def __init__(self, name: str, folder: str) -> None:
        config = _read_object(folder, "tokenizer_config.json")
        source = _find_source(folder, config)
        if not isinstance(source, str):
            raise ValueError(
                f"{name} has no chat template, in chat_template.jinja or tokenizer_config.json, "
                "so it continues plain prompts only"
            )
        self._tokens = _special_tokens(folder, config)
        try:
            self._template = _environment().from_string(source)
        except (jinja2.TemplateError, SyntaxError, RecursionError) as error:
            raise ValueError(f"the chat template of {name} is damaged: {error}") from None

    def render(
        self, messages: Iterable[Mapping[str, Any]], prompting: bool, variables: dict[str, Any]
    ) -> str:
        listed = list(messages)
        if not listed or not all(isinstance(message, Mapping) for message in listed):
            raise ValueError("messages must be a list of one or more dicts, with role and content")
        given = {"tools": None, "documents": None, **self._tokens, **variables}
        try:
            return self._template.render(
                given, messages=[dict(each) for each in listed], add_generation_prompt=prompting
            )
        except Exception as error:  # a template is a program, and can fail in any way
            raise ValueError(f"the chat template refused the messages: {error}") from None
