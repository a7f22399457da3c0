"""Prints the public surface of the build in build/, a name to a line.

tests/data/surface.txt holds it. A release may add lines, optional parameters at a function's end,
and members at the end of an enum or of a struct that holds its size. It may not take any away, or
change their order.
"""

import dis
import enum
import importlib
import inspect
import json
import operator
import pkgutil
import re
import subprocess
import typing
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from unittest import mock

import samebits
from samebits.server import create_app

ROOT = Path(__file__).parents[1]
BUILD = ROOT / "build"
PROTOCOLS = ("array", "bool", "enter", "float", "int", "iter", "len", "next")
REFLECT = """
$extension = new ReflectionExtension('samebits');
$show = fn ($name, $function) => print("$name(" . implode(', ', array_map(
    fn ($p) => $p->name . ($p->isOptional() ? '=' . json_encode($p->getDefaultValue()) : ''),
    $function->getParameters())) . ($function->isStatic() ? ") static\n" : ")\n"));
foreach ($extension->getFunctions() as $function) $show($function->name, $function);
foreach (array_keys($extension->getINIEntries()) as $name) echo "$name\n";
foreach ($extension->getClasses() as $name => $class) {
    $bases = $class->getParentClass() ? [$class->getParentClass()->name] : class_implements($name);
    echo implode(' < ', [$name, ...$bases]), "\n";
    foreach ($class->getProperties(ReflectionProperty::IS_PUBLIC) as $p) echo "$name::$p->name\n";
    foreach ($class->getMethods(ReflectionMethod::IS_PUBLIC) as $method)
        if ($method->class === $name) $show("$name::$method->name", $method);
}
"""


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def c_names() -> Iterator[str]:
    """The exported symbols with their prototypes, and the headers' types and macros."""
    header = ROOT / "include/samebits/samebits.h"
    text = " ".join(output("cc", "-E", "-P", header).split())
    text = text.replace("( ", "(").replace("_Bool", "bool")
    prototypes = {}
    for declared in re.findall(r'visibility\("default"\)\)\) ([^;]*);', text):
        if whole := re.fullmatch(r"([^(]+?) ?(sb_\w+)(\(.*)", declared):
            prototypes[whole[2]] = f"{whole[3]} -> {whole[1]}"
        else:  # a function type, and then names
            kind, *names = re.findall(r"\w+", declared)
            prototypes |= dict.fromkeys(names, f": {kind}")
    for name in output("nm", "-D", "--defined-only", "-j", BUILD / "src/libsamebits.so").split():
        yield name + prototypes.get(name, "")
    for kind in re.findall(r"typedef ((?:[^;{]|\{[^}]*\})*);", text):
        if re.search(r"\bsb_", kind):
            yield re.sub(r"(?<=\}) sb_\w+$", "", kind)
    yield from re.findall(r"#define (SB_\w+)", output("cc", "-E", "-dM", header))


def program_names() -> Iterator[str]:
    """Each command's usage, which has the order of its arguments, and its flags."""
    for command in re.findall(r"^  (\w+)  ", output(BUILD / "samebits", "--help"), re.MULTILINE):
        manual = output(BUILD / "samebits", command, "--help")
        yield manual.partition("\n")[0].removeprefix("Usage: samebits ")
        for flags, value in re.findall(r"^ +(-[\w-]+(?:, -[\w-]+)?)( [A-Z]+\b)?", manual, re.M):
            yield from (f"{command} {flag}{value}" for flag in flags.split(", "))


def http_names() -> Iterator[str]:
    """The routes, and the fields of their requests."""
    schema = create_app(mock.Mock(device="cpu", files={}), name="model").openapi()
    for path, methods in schema["paths"].items():
        for method, route in methods.items():
            yield (name := f"{method.upper()} {path}")
            for kind in re.findall(r'schemas/(\w+)"', json.dumps(route.get("requestBody"))):
                body = schema["components"]["schemas"][kind]
                for field, facts in body["properties"].items():
                    default = "" if field in body["required"] else f"={facts.get('default')}"
                    yield f"{name} {field}{default}"


def php_names() -> list[str]:
    return output("php", "-n", f"-dextension={BUILD}/php/samebits.so", "-r", REFLECT).splitlines()


def parameters(function: object) -> str:
    """Without the types, which may be spelt otherwise later. Only the package may call a
    constructor that has a private parameter."""
    if isinstance(function, enum.EnumType):
        return ""
    try:
        signature = inspect.signature(function)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return ""
    if any(re.match("_[a-z]", name) for name in signature.parameters):
        return ""
    plain = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return re.sub(r"<[^()]*>", "...", str(inspect.Signature(plain)))


def is_ours(value: object) -> bool:
    return str(getattr(value, "__module__", "")).startswith("samebits")


def returned_fields(function: object) -> list[str]:
    """Those of a named tuple or a typed dict, which has no public name of its own."""
    kind = getattr(function, "__annotations__", {}).get("return")
    is_record = is_ours(kind) and (hasattr(kind, "_fields") or typing.is_typeddict(kind))
    return list(kind.__annotations__) if is_record and inspect.isfunction(function) else []


def described(value: object) -> str:
    fields = returned_fields(value)
    return parameters(value) + (f" -> {', '.join(fields)}" if fields else "")


def is_public(member: str) -> bool:
    word = member.strip("_")
    is_operator = {f"__{word}__", f"__{word.removeprefix('r')}__"} & vars(operator).keys()
    is_special = member == f"__{word}__" and bool(is_operator or word in PROTOCOLS)
    return member[0] != "_" or is_special


def members(kind: type) -> set[str]:
    """The methods, operators and attributes, with those that __init__ sets."""
    found: set[str] = set()
    for base in filter(is_ours, kind.__mro__):
        own = vars(base)
        found |= {name for name in own if name[0] != "_" or inspect.isfunction(own[name])}
        found |= set(inspect.get_annotations(base))
        if inspect.isfunction(own.get("__init__")):
            steps = dis.get_instructions(own["__init__"])
            found |= {step.argval for step in steps if step.opname == "STORE_ATTR"}
    return {name + described(getattr(kind, name, None)) for name in found if is_public(name)}


def public_modules(package: ModuleType) -> Iterator[ModuleType]:
    yield package
    for each in pkgutil.iter_modules(getattr(package, "__path__", [])):
        if each.name[0] != "_":
            yield from public_modules(importlib.import_module(f"{package.__name__}.{each.name}"))


def offered(module: ModuleType) -> set[str]:
    """Its __all__, and what it defines without an underscore. What it only imports is private."""
    defined = (
        k for k, x in vars(module).items() if getattr(x, "__module__", "") == module.__name__
    )
    return {*module.__all__, *(name for name in defined if name[0] != "_")}


def python_names() -> Iterator[str]:
    """A class lists what it adds to its public base."""
    values = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in public_modules(samebits)
        for name in sorted(offered(module))
    }
    classes = {value: path for path, value in values.items() if inspect.isclass(value)}
    for path, value in values.items():
        if not inspect.isclass(value):
            yield path + described(value)
            continue
        base = next((b for b in value.__mro__[1:] if b in classes or not is_ours(b)), object)
        lineage = "" if base is object else f" < {classes.get(base, base.__name__)}"
        yield path + parameters(value) + lineage
        yield from (f"{path}.{member}" for member in members(value) - members(base))


def surface() -> list[str]:
    doors = {
        "c": c_names,
        "cli": program_names,
        "http": http_names,
        "php": php_names,
        "python": python_names,
    }
    return [f"{door} {name}" for door, names in doors.items() for name in sorted(set(names()))]


if __name__ == "__main__":
    print(*surface(), sep="\n")
