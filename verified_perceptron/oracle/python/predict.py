"""Whether a learner's `predict` agrees with its own weights."""

import inspect
import linecache
import random
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from verified_perceptron.exact.numbers import brief_text
from verified_perceptron.kernel.rule import Tie
from verified_perceptron.oracle.cases import Values
from verified_perceptron.oracle.python.calls import parameters_of
from verified_perceptron.oracle.python.roles import last_word, role_of
from verified_perceptron.oracle.python.subject import LearnerReading, objects
from verified_perceptron.oracle.python.trials import trial_cases
from verified_perceptron.oracle.report import SourceLine
from verified_perceptron.oracle.subjects.results import exact_values

is_predict = re.compile(
    r"(?i)(\w*perceptron_?)?(predict(ion)?|classify|predecir|guess)(_?(perceptron|one|label))?"
).fullmatch
Rows = list[list[float]]


class Finding(NamedTuple):
    """`name` is that of its `predict`, if it has one. `fault` is None if that agrees."""

    name: str | None = None
    is_called: bool = False
    fault: SourceLine | None = None


def check_predict(reading: LearnerReading, tie: Tie | None) -> Finding:
    """Train it, and ask about rows either side of its boundary and on it."""
    found, layout = Finding(), reading.layout
    owner = reading.learner.callee if reading.call.method else None
    if not any(map(is_predict, reading.learner.names if owner is None else dir(owner))):
        return found
    for case in trial_cases(reading.width or 3, reading.height)[:3]:
        run = reading.watched(case)
        if run.scope is None or run.frame is None:
            continue
        model = run.scope.get("model")
        members = reading.learner.names.items() if model is None else inspect.getmembers(model)
        function = next(f for name, f in members if is_predict(name) and inspect.isroutine(f))
        variables = objects(layout.names, case, run.scope if reading.returned else run.frame)
        *weights, bias = layout.arranged(exact_values(variables))
        values = *weights, bias + Fraction(layout.offset)
        rows, scores = _questions(values)
        ways = _outputs(reading, function, variables, rows)
        said = [_disagreement(rows, scores, outputs, tie) for outputs in ways]
        found = Finding(function.__name__, found.is_called or bool(said))
        if said and all(said):
            return found._replace(
                fault=_place(function, f"with weights {_shown(values)}, {said[0]}")
            )
    return found


def _questions(values: Values) -> tuple[Rows, list[Fraction]]:
    """Rows whose scores have a clear sign, and any on which floats give exactly 0."""
    *weights, bias = map(Fraction, values)
    draw, rows = random.Random(0), []
    for size in [8, 1, 1 / 8] * 12:
        rows.append([draw.randint(-8, 8) * size / 4 for _ in weights])
    for (j, weight), factor in product(enumerate(weights), (1, 0.75, 1.25)):
        if weight and abs(bias / weight) < 10**6:
            rows.append([float(-bias / weight) * factor * (at == j) for at in range(len(weights))])
    small = [[float(draw.randint(-9, 9)) for _ in weights] for _ in range(600)]
    is_whole = all(each.denominator <= 2**10 for each in (*weights, bias))
    kept = []
    for at, row in enumerate([*rows, *small * is_whole]):
        terms = [bias, *(w * Fraction(x) for w, x in zip(weights, row, strict=True))]
        is_exact = is_whole and all(Fraction(x).denominator <= 32 for x in row)
        if not sum(terms) and (is_exact or not any(terms)):
            kept.append((row, Fraction(0)))
        elif at < len(rows) and abs(float(sum(terms))) * 10**4 > sum(abs(float(t)) for t in terms):
            kept.append((row, Fraction(sum(terms))))
    return [row for row, _ in kept], [score for _, score in kept]


def _outputs(
    reading: LearnerReading, function: Any, variables: list[Any], rows: Rows
) -> Iterator[list[float]]:
    """What each way of calling it gives, where that is one number for each row."""
    call, names = reading.call, reading.layout.names
    is_shared = call.method is not None or all(name in reading.learner.names for name in names)
    if (ask := _asker(function, names, variables, is_shared)) is None:
        return
    widened = {None: rows, "first": [[1, *x] for x in rows], "last": [[*x, 1] for x in rows]}
    ends = [call.column] if call.column else [None, *[reading.layout.bias] * (len(names) == 1)]
    tables = [widened[end] for end in dict.fromkeys(ends)]
    if call.data and call.data[1] is None:  # a row may be expected to end in its label
        tables += [[[*row, 1] for row in table] for table in tables]
    ways: list[Callable[[Rows], Any]] = [
        lambda cells: ask(np.array(cells)),
        lambda cells: [ask(np.array(row)) for row in cells],
        lambda cells: ask(np.array(cells).T),
        lambda cells: [ask(list(row)) for row in cells],
    ]
    for cells, way in product(tables, ways):
        with suppress(Exception):
            if (outputs := np.array(way(cells), float).ravel()).size == len(rows):
                yield list(outputs * np.sign(call.labels[1] - call.labels[0]))


def _asker(
    function: Any, names: tuple[str, ...], variables: list[Any], has_weights: bool
) -> Callable[[Any], Any] | None:
    """None unless it is plain what each parameter is."""
    parameters = {each.name: each.is_required for each in parameters_of(function, "call", {})}
    roles = dict(zip(("weights", "bias"), variables, strict=False)) if len(variables) < 3 else {}
    known = dict(zip(map(last_word, names), variables, strict=True))
    given = {n: known.get(n, roles.get(role_of(n) or "")) for n in parameters}
    given = {name: value for name, value in given.items() if value is not None}
    left = [name for name in parameters if parameters[name] and name not in given]
    if len(left) != 1 or not (has_weights or len(given) == len(variables)):
        return None
    return lambda rows: function(**given, **{left[0]: rows})


def _disagreement(
    rows: Rows, scores: list[Fraction], outputs: list[float], tie: Tie | None
) -> str | None:
    def says(at: int) -> str:
        return f"{outputs[at]:g} for {_shown(rows[at])}, whose score is {float(scores[at]):.4g}"

    above, below, on = (
        [at for at, s in enumerate(scores) if (s > 0) - (s < 0) == side] for side in (1, -1, 0)
    )
    if not (above and below):
        return None
    low, high = min(above, key=outputs.__getitem__), max(below, key=outputs.__getitem__)
    if not outputs[low] > outputs[high]:
        return f"it gives {says(low)}, but {says(high)}"
    if other := next((at for at in on if outputs[at] != outputs[on[0]]), None):
        return f"it gives {says(on[0])}, but {says(other)}"
    is_labels = len({outputs[at] for at in above + below}) == 2
    wanted = {Tie.POSITIVE: low, Tie.NEGATIVE: high}.get(tie)  # type: ignore[arg-type]
    if on and is_labels and wanted is not None and outputs[on[0]] != outputs[wanted]:
        return f"it gives {says(on[0])}, though training takes such a row for {outputs[wanted]:g}"
    return None


def _place(function: Any, what: str) -> SourceLine:
    """The line of a wrong tie is its comparison. Otherwise it is where the score is made."""
    code = function.__code__
    lines = sorted({line for _, _, line in code.co_lines() if line and line > code.co_firstlineno})
    texts = {line: linecache.getline(code.co_filename, line).strip() for line in lines}
    mark = "[<>]|sign" if what.endswith("score is 0") or "training" in what else r"dot|@|\*|[<>]"
    line = next(
        (n for n in lines if re.search(mark, texts[n])), lines[-1] if lines else code.co_firstlineno
    )
    return SourceLine(code.co_filename, line, texts.get(line, ""), what)


def _shown(values: Any) -> str:
    texts = (
        brief_text(Fraction(each)) if Fraction(each).denominator < 1000 else f"{float(each):.6g}"
        for each in values
    )
    return f"({', '.join(texts)})"
