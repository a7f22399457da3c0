"""Prints the public surface of the build in build/, a name to a line.

tests/data/surface.txt holds it. A release may add lines, and optional parameters at a line's end;
it may not take any away.
"""

import enum
import importlib
import inspect
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

BUILD = Path(__file__).parents[1] / "build"
MODULES = (
    "fixed fixed.manifest llm nn nn.init nn.utils onnx onnx.backend optim random rl server torch"
)
REFLECT = """
$extension = new ReflectionExtension('samebits');
$show = fn ($name, $function) => print("$name(" . implode(', ', array_map(
    fn ($p) => $p->name . ($p->isOptional() ? '=' . json_encode($p->getDefaultValue()) : ''),
    $function->getParameters())) . ")\n");
foreach ($extension->getFunctions() as $function) $show($function->name, $function);
foreach (array_keys($extension->getINIEntries()) as $name) echo "$name\n";
foreach ($extension->getClasses() as $name => $class) {
    echo "$name\n";
    foreach ($class->getProperties(ReflectionProperty::IS_PUBLIC) as $p) echo "$name::$p->name\n";
    foreach ($class->getMethods(ReflectionMethod::IS_PUBLIC) as $method)
        if ($method->class === $name) $show("$name::$method->name", $method);
}
"""


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def c_names() -> list[str]:
    return output("nm", "-D", "--defined-only", "-j", BUILD / "src/libsamebits.so").split()


def parameters(function: object) -> str:
    """Without the types, which may be spelt otherwise later."""
    if isinstance(function, enum.EnumType):
        return ""
    try:
        signature = inspect.signature(function)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return ""
    plain = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return re.sub(r"<[^()]*>", "...", str(inspect.Signature(plain)))


def is_ours(value: object) -> bool:
    return str(getattr(value, "__module__", "")).startswith("samebits")


def python_names() -> Iterator[str]:
    for path in ["samebits", *(f"samebits.{name}" for name in MODULES.split())]:
        module = importlib.import_module(path)
        own = [name for name, value in vars(module).items() if name[0] != "_" and is_ours(value)]
        for name in getattr(module, "__all__", own):
            value = getattr(module, name)
            yield f"{path}.{name}{parameters(value)}"
            for base in filter(is_ours, value.__mro__ if inspect.isclass(value) else ()):
                for member in [*vars(base), *vars(base).get("__annotations__", ())]:
                    if member[0] != "_" and (base is value or base.__name__ not in vars(module)):
                        yield f"{path}.{name}.{member}{parameters(getattr(value, member, None))}"


def php_names() -> list[str]:
    return output("php", "-n", f"-dextension={BUILD}/php/samebits.so", "-r", REFLECT).splitlines()


def program_names() -> Iterator[str]:
    for command in re.findall(r"^  (\w+)  ", output(BUILD / "samebits", "--help"), re.MULTILINE):
        manual = output(BUILD / "samebits", command, "--help")
        for line in re.findall(r"^ +(-[\w-]+(?:, -[\w-]+)?)", manual, re.MULTILINE):
            yield from (f"{command} {flag}" for flag in line.split(", "))


def surface() -> list[str]:
    doors = {"c": c_names(), "cli": program_names(), "php": php_names(), "python": python_names()}
    return [f"{door} {name}" for door, names in doors.items() for name in sorted(set(names))]


if __name__ == "__main__":
    print(*surface(), sep="\n")
