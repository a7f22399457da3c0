"""Runs ONNX's backend node tests, and writes the table in docs/onnx-operators.md from the results.

python tools/onnx_operators.py [--failures]
"""

import collections
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.backend.test.loader import load_model_tests
from onnx.backend.test.runner import Runner
from onnx.reference import ReferenceEvaluator

from samebits import _core
from samebits.onnx import backend

PAGE = Path(__file__).resolve().parents[1] / "docs" / "onnx-operators.md"
MARK = "<!-- tools/onnx_operators.py writes the rest. -->\n"

PASSED = "passed"
RANDOM = "random: the types and shapes are right, but ONNX does not define the draws"
LACKING = "refused: an operator that is not listed"
TYPES = "refused: float64 arithmetic, strings, sequences, optionals, or types under 16 bits"
ROUNDED = "a 16-bit float result is outside the tolerance"
UNMET = "ONNX's own reference evaluator fails it too, and we match that evaluator"
FAILED = "failed"

# float32, the integers and bool; and with them, the 16-bit floats.
CORE_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13}
HALVES = {10, 16}
DRAWING = {"Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike"}
DRAWING |= {"RandomUniform", "RandomUniformLike"}


@dataclass(frozen=True)
class Result:
    """`operators` are the distinct ones in the case's model."""

    name: str
    operators: frozenset[str]
    outcome: str
    detail: str = ""


def listed() -> dict[str, int]:
    """Each operator's first opset. An entry for a pair of nodes is no operator of ONNX's."""
    first: dict[str, int] = {}
    for domain, name, since in _core.onnx_operators():
        key = f"{domain}.{name}" if domain else name
        if name.isidentifier():
            first[key] = min(since, first.get(key, since))
    return first


def cases() -> list[Any]:
    """The whole suite. The onnx package computes it, which takes seconds."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return list(load_model_tests(kind="node"))


def arrays(values: list[Any]) -> list[Any]:
    """A case's inputs or outputs, some of which are TensorProtos."""
    return [onnx.numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else x for x in values]


def _nodes(graph: Any) -> Iterator[Any]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from _nodes(attribute.g)


def _types(graph: Any) -> set[int]:
    """What comes in, goes out or is cast to. Whatever is no tensor counts as 0."""
    types = {value.type.tensor_type.elem_type for value in [*graph.input, *graph.output]}
    return types | {a.i for node in _nodes(graph) for a in node.attribute if a.name == "to"}


def _draws(case: Any, operators: frozenset[str]) -> bool:
    inputs = case.data_sets[0][0]
    if operators == {"Dropout"}:
        return len(inputs) == 3 and bool(inputs[1]) and bool(inputs[2])
    return bool(operators & DRAWING)


def _compare(case: Any, draws: bool) -> None:
    model = backend.prepare(case.model)
    for inputs, wanted in case.data_sets:
        outputs, wanted = model.run(arrays(inputs)), arrays(wanted)
        assert [(x.dtype, x.shape) for x in outputs] == [(x.dtype, x.shape) for x in wanted]
        if not draws:
            Runner.assert_similar_outputs(wanted, outputs, case.rtol, case.atol)


def _similar(case: Any, wanted: Any, outputs: Any) -> bool:
    try:
        Runner.assert_similar_outputs(wanted, outputs, case.rtol, case.atol)
    except AssertionError:
        return False
    return True


def _fails_as_the_reference_does(case: Any) -> bool:
    """Some cases expect more than their own graph gives in its types."""
    inputs, wanted = map(arrays, case.data_sets[0])
    feeds = {value.name: x for value, x in zip(case.model.graph.input, inputs, strict=True)}
    theirs = ReferenceEvaluator(case.model).run(None, feeds)
    ours = backend.prepare(case.model).run(inputs)
    return not _similar(case, wanted, theirs) and _similar(case, theirs, ours)


def judge(case: Any, known: dict[str, int]) -> Result:
    """A case of listed operators on CORE_TYPES must pass, if ONNX's reference does."""
    graph = case.model.graph
    operators = frozenset(f"{n.domain}.{n.op_type}".lstrip(".") for n in _nodes(graph))
    draws, types = _draws(case, operators), _types(graph)
    try:
        _compare(case, draws)
    except (ValueError, TypeError) as error:
        outcome = TYPES if types - CORE_TYPES - HALVES else FAILED
        return Result(
            case.name, operators, LACKING if operators - set(known) else outcome, str(error)
        )
    except AssertionError as error:
        outcome = ROUNDED if types & HALVES else FAILED
        is_excused = _fails_as_the_reference_does(case)
        return Result(case.name, operators, UNMET if is_excused else outcome, str(error))
    return Result(case.name, operators, RANDOM if draws else PASSED)


def report(results: list[Result]) -> str:
    """The generated part of the page."""
    known = listed()
    outcomes = collections.Counter(result.outcome for result in results)
    lines = [
        "## ONNX's node tests\n",
        f"Of the {len(results)} cases in onnx {onnx.__version__}, **{outcomes[PASSED]} pass**.\n",
        "| cases | outcome |\n|---|---|",
        *(
            f"| {outcomes[o]} | {o} |"
            for o in (PASSED, FAILED, RANDOM, UNMET, ROUNDED, TYPES, LACKING)
        ),
        f"\n## The {len(known)} operators\n",
        "The cases here are those whose model has no other operator.\n",
        "| operator | from opset | cases passed |\n|---|---|---|",
    ]
    alone = collections.defaultdict(list)
    for result in results:
        alone[result.operators].append(result.outcome)
    for name, since in sorted(known.items()):
        own = alone[frozenset([name])]
        lines.append(
            f"| {name} | {since} | {f'{own.count(PASSED)} of {len(own)}' if own else ''} |"
        )
    return "\n".join(lines) + "\n"


def main() -> None:
    """Rewrite the page, or list what did not pass."""
    known = listed()
    results = [judge(case, known) for case in cases()]
    if sys.argv[1:] == ["--failures"]:
        for result in results:
            if result.outcome != PASSED:
                print(f"{result.name}: {result.outcome}: {' '.join(result.detail.split())[:300]}")
    else:
        PAGE.write_text(f"{PAGE.read_text().partition(MARK)[0]}{MARK}\n{report(results)}")


if __name__ == "__main__":
    main()
