"""A call of a learner, as the text of an adapter."""

import inspect
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from verified_perceptron.oracle.python.roles import role_of
from verified_perceptron.oracle.python.watch import numbers

WIDTH = "len(X[0])"
WEIGHTS = [
    *(f"np.zeros({size})" for size in (WIDTH, f"{WIDTH} + 1", f"({WIDTH}, 1)")),
    *(f"[0.0] * {size}" for size in (WIDTH, f"({WIDTH} + 1)")),
    *(f"np.zeros({size})" for size in (f"(1, {WIDTH})", f"({WIDTH} + 1, 1)")),
]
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
    is_range: bool = False  # its code counts up to it

    @property
    def role(self) -> str | None:
        """What its name suggests."""
        role = role_of(self.name)
        return "limit" if self.is_range and role == "labels" else role  # such as T

    @property
    def table(self) -> Any:
        """The file's own numbers for it, with a row for each item, or None."""
        with suppress(Exception):
            rows = (int(row) if type(row) in (bool, np.bool_) else row for row in self.value[:1000])
            table = np.array([numbers(row, 1000) for row in rows], float)
            return table if table.ndim == 2 and table.size else None
        return None


@dataclass(frozen=True, eq=False)
class Call:
    """A call of `name`, or of its `method`. `given` has an expression, or None, for each parameter.

    `data` says which take the rows and the labels. `kept` is set for a row at a time.
    `guessed` has the parameters whose meaning neither their names nor the file gave.
    """

    name: str
    method: str | None
    parameters: tuple[Parameter, ...]
    yields: bool = False
    is_constructed: bool = True  # a method that never uses its object needs none set up
    given: tuple[str | None, ...] = ()
    data: tuple[int, int | None] | None = None
    guessed: tuple[str, ...] = ()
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
    def own_labels(self) -> set[float]:
        """Those that the file itself passes."""
        if self.data is None:
            return set()
        rows, labels = self.data
        table = self.parameters[rows if labels is None else labels].table
        is_last = labels is not None or re.search(r"x(, float\))?, t", str(self.given[rows]))
        return set(table[:, -1]) if table is not None and is_last else set()

    def __str__(self) -> str:
        steps = "; ".join(line.strip().removeprefix("result = ") for line in self.lines()[1:])
        column = f"; a column of ones {self.column}" * bool(self.column)
        return "{}; labels {} and {}{}".format(steps.replace(":; ", ": "), *self.labels, column)

    def giving(self, index: int, text: str) -> "Call":
        """The same, but for one parameter."""
        guessed = tuple(name for name in self.guessed if name != self.parameters[index].name)
        given = (*self.given[:index], text, *self.given[index + 1 :])
        return replace(self, given=given, guessed=guessed)

    def lines(self) -> list[str]:
        """The body of `adapter(rows, labels, epochs)`, short of its return."""
        rows = {None: "rows", "first": "[[1, *x] for x in rows]", "last": "[[*x, 1] for x in rows]"}
        labels = f"[{self.labels[1]!r} if t > 0 else {self.labels[0]!r} for t in labels]"
        lines = [f"X, y = {rows[self.column]}, {'labels' if self.labels == SIGNS else labels}"]
        made, passed, attributes = [], [], []
        for each, text in self.arguments:
            role = "weights" if text in WEIGHTS else each.role
            if role in ("weights", "bias") and f"{role} = " not in str(lines):
                lines, text = [*lines, f"{role} = {text}"], role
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
            new = (
                f"{callee}({', '.join(made)})"
                if self.is_constructed
                else f"object.__new__({callee})"
            )
            body = [f"model = {new}", *attributes]
            callee = f"model.{self.method}"
        call = f"{callee}({', '.join(passed)})"
        call = f"{self.kept or 'result'} = {f'[*{call}][-1]' if self.yields else call}"
        loops = ["for _ in range(epochs):", "    for x, t in zip(X, y):", f"        {call}"]
        return [*lines, *body, *([call] if self.kept is None else loops)]


def parameters_of(function: Any, place: Any, own: dict[Any, Any]) -> list[Parameter]:
    """Those of a routine or a class. `own` has what the file passes, by place or keyword."""
    found = []
    with suppress(ValueError, TypeError):
        for at, each in enumerate(inspect.signature(function).parameters.values()):
            if each.kind == each.VAR_KEYWORD:
                found.append(Parameter("**", place, False, {}, True))
            elif each.kind != each.VAR_POSITIONAL:
                is_required = each.default is UNSET
                is_own = is_required or role_of(each.name) in ("rows", "labels")
                value = own.get(each.name, own.get(at, each.default)) if is_own else each.default
                is_positional = each.kind == each.POSITIONAL_ONLY
                found.append(Parameter(each.name, place, is_required, value, is_positional))
    return found
