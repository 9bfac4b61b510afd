"""The ways in which a learner might be called, each as the text of an adapter."""

import inspect
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any, Literal, NamedTuple

import numpy as np

from verified_perceptron.oracle.python.roles import role_of
from verified_perceptron.oracle.python.watch import numbers

_WIDTH, _ARRAY = "len(X[0])", "np.array(X, float)"
SWITCHED_OFF = ["float('-inf')", "0"]
# What each setting is given, in the order of trial. A rate of 1 would hide a misplaced bracket.
_GIVEN: dict[str | None, list[str]] = {
    "rate": ["0.125"],
    "limit": ["10**9"],
    "patience": ["10**9"],
    "tolerance": SWITCHED_OFF,
    "width": [_WIDTH, f"{_WIDTH} + 1", f"{_WIDTH} - 1"],
    "height": ["len(X)"],
    "units": ["1"],
    "label column": [_WIDTH],
    "bias": ["0.0", "True"],
    "weight": ["0.0"],
    "weights": [
        *(f"np.zeros({size})" for size in (_WIDTH, f"{_WIDTH} + 1", f"({_WIDTH}, 1)")),
        *(f"[0.0] * {size}" for size in (_WIDTH, f"({_WIDTH} + 1)")),
        f"np.zeros((1, {_WIDTH}))",
    ],
    "threshold": ["0.0"],
    "activation": ["lambda s: 1 * (s > 0)", "lambda s: 2 * (s > 0) - 1", "'step'", "'sign'"],
    "switch": ["False"],
    "file": [repr(os.devnull)],
}
_UNKNOWN = ["len(X)", "2", _WIDTH, f"np.zeros({_WIDTH})", f"np.zeros({_WIDTH} + 1)", "0.0"]
# How the rows and labels are handed over: apart, as an array for each class, or together.
_APART = [
    (_ARRAY, "np.array(y)"),
    ("X", "y"),
    (_ARRAY, "np.array(y)[:, None]"),
    ("np.array(X)", "np.array(y)"),
    (f"{_ARRAY}.T", "np.array(y)"),
    (f"{_ARRAY}.T", "np.array([y])"),
    ("pd.DataFrame(X, dtype=float)", "pd.Series(y)"),
    (f"{_ARRAY}[:, :, None]", "np.array(y)"),
    (f"{_ARRAY}[np.array(labels) > 0]", f"{_ARRAY}[np.array(labels) < 0]"),
]
_TOGETHER = [
    "np.array([[*x, t] for x, t in zip(X, y)], float)",
    "[[*x, t] for x, t in zip(X, y)]",
    "[(np.array(x, float), t) for x, t in zip(X, y)]",
    "[(x, t) for x, t in zip(X, y)]",
    "pd.DataFrame([[*x, t] for x, t in zip(X, y)], dtype=float)",
    "np.array([[t, *x] for x, t in zip(X, y)], float)",
    f"({_ARRAY}, np.array(y))",
    f"({_ARRAY}, np.array(y)[:, None])",
    f"{_ARRAY} * np.array(labels)[:, None]",
    "np.asmatrix([[*x, t] for x, t in zip(X, y)], float)",
]
_ONE_ROW = [("np.array(x, float)", "t"), ("x", "t"), ("np.array(x, float)[:, None]", "t")]
_KEPT = ["result", "weights", "weights, bias, *_", "weights, *_"]
_MOST_SETTINGS = 18
UNSET: Any = inspect.Parameter.empty
Labels = tuple[Any, Any]
SIGNS, ZERO_ONE = (-1, 1), (0, 1)


class Parameter(NamedTuple):
    """`value` is its default or, if it is required, what the file itself passes."""

    name: str
    place: Literal["constructor", "call", "attribute", "global", "variable"]
    is_required: bool
    value: Any = UNSET
    is_positional: bool = False

    @property
    def role(self) -> str | None:
        """What its name suggests."""
        return role_of(self.name)

    @property
    def table(self) -> Any:
        """The file's own numbers for it, with a row for each item, or None."""
        with suppress(Exception):
            rows = (int(row) if type(row) in (bool, np.bool_) else row for row in self.value[:1000])
            table = np.array([numbers(row, 1000) for row in rows], float)
            return table if table.ndim == 2 and table.size else None
        return None


@dataclass(frozen=True)
class Call:
    """A call of `name`, or of its `method`. `given` has an expression, or None, for each parameter.

    `data` says which take the rows and the labels. `kept` is set for a row at a time.
    """

    name: str
    method: str | None
    parameters: tuple[Parameter, ...]
    given: tuple[str | None, ...] = ()
    data: tuple[int, int | None] = (0, None)
    kept: str | None = None
    unlikeliness: int = 0
    labels: Labels = SIGNS
    column: Literal["first", "last"] | None = None

    @property
    def has_limit(self) -> bool:
        """Whether `epochs` reaches it."""
        return self.kept is not None or any("epochs" in text for _, text in self.arguments)

    @property
    def arguments(self) -> list[tuple[Parameter, str]]:
        """The parameters that are given something, each with its expression."""
        return [(p, text) for p, text in zip(self.parameters, self.given, strict=True) if text]

    @property
    def guessed(self) -> list[str]:
        """The parameters whose meaning neither their names nor the file gave."""
        return [
            each.name
            for each, text in self.arguments
            if text in {*_UNKNOWN} - {_WIDTH, repr(each.value)} and each.role not in _GIVEN
        ]

    @property
    def own_labels(self) -> set[float]:
        """Those that the file itself passes."""
        rows, labels = self.data
        if not self.parameters:
            return set()
        table = self.parameters[rows if labels is None else labels].table
        is_last = labels is not None or re.search(r"x(, float\))?, t", str(self.given[rows]))
        return set(table[:, -1]) if table is not None and is_last else set()

    def __str__(self) -> str:
        steps = "; ".join(line.strip().removeprefix("result = ") for line in self.lines()[1:])
        column = f"; a column of ones {self.column}" * bool(self.column)
        return "{}; labels {} and {}{}".format(steps.replace(":; ", ": "), *self.labels, column)

    def giving(self, index: int, text: str) -> "Call":
        """The same, but for one parameter."""
        return replace(self, given=(*self.given[:index], text, *self.given[index + 1 :]))

    def lines(self) -> list[str]:
        """The body of `adapter(rows, labels, epochs)`, short of its return."""
        rows = {None: "rows", "first": "[[1, *x] for x in rows]", "last": "[[*x, 1] for x in rows]"}
        labels = f"[{self.labels[1]!r} if t > 0 else {self.labels[0]!r} for t in labels]"
        lines = [f"X, y = {rows[self.column]}, {'labels' if self.labels == SIGNS else labels}"]
        made, passed, attributes = [], [], []
        for each, text in self.arguments:
            if each.role in ("weights", "bias") and f"{each.role} = " not in str(lines):
                lines, text = [*lines, f"{each.role} = {text}"], each.role
            argument = text if each.is_positional else f"{each.name}={text}"
            match each.place:
                case "global":
                    lines.append(f"globals()[{each.name!r}] = {text}")
                case "attribute":
                    attributes.append(f"model.{each.name} = {text}")
                case "constructor":
                    made.append(argument)
                case _:
                    passed.append(argument)
        callee, body = self.name, []
        if self.method is not None:
            body = [f"model = {callee}({', '.join(made)})", *attributes]
            callee = f"model.{self.method}"
        call = f"{self.kept or 'result'} = {callee}({', '.join(passed)})"
        loops = ["for _ in range(epochs):", "    for x, t in zip(X, y):", f"        {call}"]
        return [*lines, *body, *([call] if self.kept is None else loops)]


def parameters_of(function: Any, place: Any, own: dict[Any, Any]) -> list[Parameter]:
    """Those of a function or a class. `own` has what the file passes, by place or keyword."""
    found = []
    with suppress(ValueError, TypeError):
        listed = list(inspect.signature(function).parameters.values())
        for at, each in enumerate(listed[bool(listed) and listed[0].name == "self" :]):
            if each.kind == each.VAR_KEYWORD:
                found.append(Parameter("**", place, False, {}, True))
            elif each.kind != each.VAR_POSITIONAL:
                is_required = each.default is UNSET
                is_own = is_required or role_of(each.name) in ("rows", "labels")
                value = own.get(each.name, own.get(at, each.default)) if is_own else each.default
                is_positional = each.kind == each.POSITIONAL_ONLY
                found.append(Parameter(each.name, place, is_required, value, is_positional))
    return found


def calls(blank: Call, source: str, by_row: bool) -> Iterator[Call]:
    """Each way to fill in the call."""
    parameters = blank.parameters
    limits = (at for at, each in enumerate(parameters) if _is_limit(each))
    limit, takes_weights = next(limits, None), any(p.role == "weights" for p in parameters)
    for rank, (rows, labels) in enumerate(islice(_data_parameters(parameters), 8)):
        if by_row and (limit is not None or labels is None or parameters[rows].place != "call"):
            continue
        # Each feature may have a parameter of its own: x1, x2.
        stem = re.sub(r"\d$", r"\\d", parameters[rows].name)
        columns = sorted(
            (p.name, at) for at, p in enumerate(parameters) if re.fullmatch(stem, p.name)
        )
        fixed = {limit: "epochs", rows: "<rows>", labels: "<labels>"}
        for j, (_, at) in enumerate(columns if columns[1:] and labels is not None else ()):
            fixed[at] = f"x[{j}]" if by_row else f"{_ARRAY}[:, {j}]"
        options = [
            [fixed[at]] if at in fixed else _options(each, source, limit is not None)
            for at, each in enumerate(parameters)
        ]
        choices = islice(product(*(list(enumerate(each)) for each in options)), 2000)
        settings = sorted(choices, key=lambda choice: sum(at for at, _ in choice))[:_MOST_SETTINGS]
        forms = _ONE_ROW if by_row else [(f, "y") for f in _TOGETHER] if labels is None else _APART
        if re.search(r"(?<!\.)\b(random\.)?shuffle\(", source) and not by_row:
            # It would repeat some rows of an array, and lose others.
            forms = sorted(forms, key=lambda form: form[0].startswith("np."))
        own = None if labels is None else parameters[labels].table
        forms = _APART[-1:] if own is not None and min(own.shape) > 1 and not by_row else forms
        targets = [None] if not by_row else _KEPT if takes_weights else _KEPT[:1]
        for (cost, form), choice, kept in product(enumerate(forms), settings, targets):
            data = {"<rows>": form[0], "<labels>": form[1]}
            given = tuple(data.get(text or "", text) for _, text in choice)
            cost += 2 * rank + sum(at for at, _ in choice)
            yield replace(blank, given=given, data=(rows, labels), kept=kept, unlikeliness=cost)


def without_data(blank: Call, source: str) -> list[Call]:
    """The call of a learner that may make its own rows, unless it plainly takes some."""
    given = tuple(_options(each, source, False)[0] for each in blank.parameters)
    return [] if "<rows>" in given or "<labels>" in given else [replace(blank, given=given)]


def _is_limit(parameter: Parameter) -> bool:
    """By its name, unless it is a switch or a count so far. Any other must show its effect."""
    is_count = parameter.value is UNSET or parameter.value is None
    is_count = is_count or (type(parameter.value) in (int, float) and parameter.value > 0)
    is_passed = parameter.place in ("constructor", "call") or parameter.is_required
    return parameter.role == "limit" and is_count and is_passed


def _data_parameters(parameters: tuple[Parameter, ...]) -> Iterator[tuple[int, int | None]]:
    """Which may take the rows, and which the labels: None if they come with the rows."""

    def unlikeliness(at: int, role: str) -> int:
        each, table = parameters[at], parameters[at].table
        cost = 0 if each.role == role else 4 if each.role in ("rows", "labels") else 2
        if table is not None:
            # In place of labels, a table may be the rows of the second class.
            is_labels = role == "labels" and len(set(table.flat)) < 3
            cost += -1 if is_labels or table.shape[1] > 1 else 3
        return cost + 3 * bool(re.search("test|val(?!u|s)", each.name.lower()))

    free = [at for at, each in enumerate(parameters) if _may_be_data(each)]
    pairs: dict[tuple[int, int | None], int] = {}
    for rows in free:
        others = {at: unlikeliness(at, "labels") for at in free if at != rows}
        least = min(others.values(), default=9)
        # With a parameter that is plainly for the labels, no other way is tried.
        choices = [(at, cost) for at, cost in others.items() if cost <= 0 or least > 0]
        for labels, cost in [
            *choices,
            *[(None, 1)] * (least > 0 or parameters[rows].place == "variable"),
        ]:
            pairs[rows, labels] = unlikeliness(rows, "rows") + cost
    return iter(sorted(pairs, key=pairs.__getitem__))


def _may_be_data(parameter: Parameter) -> bool:
    role, value, table = parameter.role, parameter.value, parameter.table
    if table is not None:
        return role not in ("weights", "bias") and len(table) > 1
    is_empty = value is None or (isinstance(value, list) and not value)
    return role in ("rows", "labels", *[None] * (not is_empty)) and (value is UNSET or is_empty)


def _options(parameter: Parameter, source: str, has_limit: bool) -> list[str | None]:
    """What a parameter other than the data may be given. None leaves it as it is."""
    name, place, is_required, value, _ = parameter
    role, is_number = parameter.role, type(value) in (int, float)
    if place != "variable" and (role == "settings" or name == "**" or isinstance(value, dict)):
        given = {**_GIVEN, "limit": ["epochs"]}
        wanted = ("limit", "rate", "width", "tolerance", "patience")
        keys = dict.fromkeys(re.findall(r"(?:\[|get\(|pop\()'(\w+)'", source))
        items = [f"{key!r}: {given[role_of(key)][0]}" for key in keys if role_of(key) in wanted]
        known = value.items() if isinstance(value, dict) else ()
        items[:0] = [f"{k!r}: {v!r}" for k, v in known if type(v) in (int, float, bool, str)]
        text = f"{'**' * (name == '**')}{{{', '.join(items)}}}"
        return [text, *[None] * (not is_required)] if items or is_required else [None]
    if (
        is_required
        and not inspect.isfunction(value)
        and (found := re.search(rf"\b{name}(\.\w+)?\((?!\))", source))
    ):
        method = (found[1] or "")[1:]
        if role == "activation" or (role is None and not method):
            wrapped = f"type('Step', (), dict({method}={{}}))" if method else "{}"
            return [wrapped.format(each) for each in _GIVEN["activation"][:2]]
    if role == "activation" and is_required and (words := re.findall(r"== '(\w+)'", source)):
        guesses = sorted(map(repr, words), key=lambda word: not re.search("step|sign'|hard", word))
        return [repr(value)] if isinstance(value, str) else [*guesses[:2], *_GIVEN[role][:2]]
    # To `open`, a whole number would be one of our own files.
    unknown = _UNKNOWN[3:] if "open(" in source else _UNKNOWN
    guesses = [f"<{role}>", *unknown] if role in ("rows", "labels") else _GIVEN.get(role, unknown)
    if place not in ("constructor", "call"):
        return (
            [None] if not is_required else [*guesses, None] if role in _GIVEN else [None, *guesses]
        )
    if not is_required:
        # With no tolerance and no limit, it might never end.
        is_off = role in ("tolerance", "patience") and has_limit
        if is_off or (role == "width" and is_number) or (role == "switch" and value is True):
            return [*guesses, None]
        return [None, *_GIVEN.get(role, ())] if value is None else [None]
    own: list[str | None] = [repr(value)] if is_number or type(value) in (bool, str) else []
    if inspect.isfunction(value) and value.__name__.isidentifier():
        own = [value.__name__]
    if role == "tolerance" and not has_limit:
        return [*own, "0"]
    if own and (
        role in ("rate", "threshold", "activation")
        or (role not in _GIVEN and type(value) is not int)
    ):
        return own
    return [*guesses, *own] if role in _GIVEN else [*own, *guesses]
