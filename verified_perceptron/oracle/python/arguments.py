"""What each parameter of a learner may be given."""

import inspect
import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from verified_perceptron.oracle.python import data_forms
from verified_perceptron.oracle.python.calls import UNSET, WEIGHTS, WIDTH, Parameter
from verified_perceptron.oracle.python.learners import PythonLearner
from verified_perceptron.oracle.python.roles import role_of

SWITCHED_OFF = ["float('-inf')", "0"]
# What each setting is given, in the order of trial. A rate of 1 would hide a misplaced bracket.
_GIVEN: dict[str | None, list[str]] = {
    "rate": ["0.125"],
    "limit": ["10**9"],
    "patience": ["10**9"],
    "tolerance": SWITCHED_OFF,
    "width": [WIDTH, f"{WIDTH} + 1", f"{WIDTH} - 1"],
    "height": ["len(X)"],
    "units": ["1"],
    "seed": ["1"],
    "record": ["[]"],
    "label column": [WIDTH],
    "bias": ["0.0", "True"],
    "weight": ["0.0"],
    "weights": WEIGHTS,
    "threshold": ["0.0"],
    "activation": ["lambda s: 1 * (s > 0)", "lambda s: 2 * (s > 0) - 1", "'step'", "'sign'"],
    "switch": ["False"],
    "file": [repr(os.devnull)],
    "rows": ["<rows>"],
    "labels": ["<labels>"],
}
# For a parameter whose name says nothing, or misleads.
_COUNTS = ["len(X)", "2", WIDTH, f"{WIDTH} + 1"]
_GUESSES = [*_COUNTS[:3], *WEIGHTS[:2], "0.0", _COUNTS[3], *WEIGHTS[2:], "None"]
_KEPT = ["result", "weights", "weights, bias, *_", "weights, *_"]
_USUAL_MODE = re.compile("(?i)step|sign'|hard|percep|online|stoch|seq|standard")
_MOST_PLACES = 8
_SECOND_CLASS = re.compile("(?i)neg|minus|(class|group|set)_?[2b]")


class ArgumentOptions(NamedTuple):
    """None leaves a parameter as it is."""

    likely: list[Any]
    guesses: tuple[str, ...] = ()
    cost: int = 1  # of a change


def data_places(
    parameters: tuple[Parameter, ...], source: str
) -> list[tuple[int, tuple[int, int | None] | None]]:
    """With a cost each: which may take the rows, and which the labels, if they come apart."""

    def unlikeliness(at: int, role: str) -> int:
        each, table = parameters[at], parameters[at].table
        cost = 0 if each.role == role else 4 if each.role in ("rows", "labels") else 2
        if each.role is None and (_role_by_use(each.name, source) or _modes(each, source)):
            cost += 3
        if table is not None:
            # In place of labels, a table may be the rows of the second class.
            is_labels = role == "labels" and len(set(table.flat)) < 3
            cost += -1 if is_labels or table.shape[1] > 1 else 3
        return cost + 3 * bool(re.search("test|val(?!u|s)", each.name.lower()))

    free = [at for at, each in enumerate(parameters) if _may_be_data(each)]
    pairs: dict[tuple[int, int | None], int] = {}
    has_rows = any(parameters[at].role == "rows" for at in free)
    for rows in (at for at in free if not has_rows or parameters[at].role != "labels"):
        others = {at: unlikeliness(at, "labels") for at in free if at != rows}
        least = min(others.values(), default=9)
        # With a parameter that is plainly for the labels, no other way is tried.
        choices = [(at, cost) for at, cost in others.items() if cost <= 0 or least > 0]
        is_alone = least > 0 or parameters[rows].place == "variable"
        for labels, cost in [*choices, *[(None, 1)] * is_alone]:
            pairs[rows, labels] = unlikeliness(rows, "rows") + cost
    ranked = islice(sorted(pairs, key=pairs.__getitem__), _MOST_PLACES)
    return [(2 * rank, pair) for rank, pair in enumerate(ranked)]


def _may_be_data(parameter: Parameter) -> bool:
    role, value, table = parameter.role, parameter.value, parameter.table
    if role in ("rows", "labels") and parameter.is_required and parameter.place == "call":
        return not (isinstance(value, str) or inspect.isroutine(value))
    if table is not None:
        # A default such as `outputs=(1, 0)` is a setting.
        least = 2 if parameter.is_required or parameter.place == "variable" else 3
        return role not in ("weights", "bias") and len(table) >= least
    is_empty = value is None or (isinstance(value, list) and not value)
    return role in ("rows", "labels", *[None] * (not is_empty)) and (value is UNSET or is_empty)


def all_options(
    learner: PythonLearner, data: tuple[int, int | None] | None, by_row: bool
) -> Iterator[tuple[int, list[ArgumentOptions]]]:
    """With a cost each: those of each parameter and of `kept`, for each way to give the data."""
    parameters = learner.call.parameters
    limit = next((at for at, each in enumerate(parameters) if _is_limit(each)), None)
    if by_row and not (
        data and limit is None and data[1] is not None and parameters[data[0]].place == "call"
    ):
        return
    settings = [_options(each, learner.text, limit is not None) for each in parameters]
    takes_weights = any(WEIGHTS[0] in (*each.likely[:1], *each.guesses[:5]) for each in settings)
    kept = ArgumentOptions([*_KEPT[: 4 if takes_weights else 1]] if by_row else [None])
    for cost, given in _data_options(learner, *data, by_row) if data else [(0, {})]:
        given = {limit: ["epochs"]} | given
        options = [
            ArgumentOptions(given[at]) if at in given else each for at, each in enumerate(settings)
        ]
        yield cost, [*options, kept]


def _data_options(
    learner: PythonLearner, rows: int, labels: int | None, by_row: bool
) -> Iterator[tuple[int, dict[int | None, list[str]]]]:
    parameters = learner.call.parameters
    forms = data_forms.together(learner) if labels is None else data_forms.ROWS
    if re.search(r"(?<!\.)\b(random\.)?shuffle\(", learner.text):
        # It would repeat some rows of an array, and lose others.
        forms = sorted(forms, key=lambda form: form.startswith("np."))
    given: dict[int | None, list[str]] = {rows: data_forms.ONE_ROW if by_row else forms}
    if labels is None:
        yield 0, given
        return
    # Each feature may have a parameter of its own: x1, x2.
    stem = re.sub(r"\d$", r"\\d", parameters[rows].name)
    columns = sorted((p.name, at) for at, p in enumerate(parameters) if re.fullmatch(stem, p.name))
    for j, (_, at) in enumerate(columns if columns[1:] else ()):
        given[at] = [f"x[{j}]" if by_row else f"{data_forms.ARRAY}[:, {j}]"]
    own = parameters[labels].table
    is_table = own is not None and min(own.shape) > 1
    is_by_class = not by_row and (is_table or _SECOND_CLASS.search(parameters[labels].name))
    if not (is_by_class and is_table):
        yield 0, given | {labels: ["t"] if by_row else data_forms.LABELS}
    is_passed = parameters[labels].place in ("call", "constructor")
    if is_by_class or (is_passed and not by_row and parameters[labels].role != "labels"):
        first, second = data_forms.BY_CLASS
        yield -2 * _MOST_PLACES if is_by_class else 4, {rows: [first], labels: [second]}


def _is_limit(parameter: Parameter) -> bool:
    """By its name, unless it is a switch or a count so far. Any other must show its effect."""
    is_count = parameter.value is UNSET or parameter.value is None
    is_count = is_count or (type(parameter.value) in (int, float) and parameter.value > 0)
    is_passed = parameter.place in ("constructor", "call") or parameter.is_required
    return parameter.role == "limit" and is_count and is_passed


def _options(parameter: Parameter, source: str, has_limit: bool) -> ArgumentOptions:
    """What a parameter other than the data may be given."""
    name, place, is_required, value, *_ = parameter
    role, is_number = parameter.role or _role_by_use(name, source), type(value) in (int, float)
    if place != "variable" and (role == "settings" or name == "**" or isinstance(value, dict)):
        return ArgumentOptions(_settings(parameter, source))
    if is_required and (functions := _modes(parameter, source)):
        return ArgumentOptions(functions)
    named: list[Any] = [*_GIVEN.get(role, ())]
    # To `open`, a whole number would be one of our own files. A power may never be worked out.
    is_unsafe = re.search(rf"open\(|(\*\* \(?|repeat=){re.escape(name)}\b", source)
    guesses = tuple(g for g in _GUESSES if g not in (*named, *_COUNTS * bool(is_unsafe)))
    if place not in ("constructor", "call"):
        if is_required:
            return ArgumentOptions([*named, None] if role in _GIVEN else [None], guesses)
        return ArgumentOptions([None], tuple(named if role in ("width", "height") else ()))
    if not is_required:
        # With no tolerance and no limit, it might never end.
        is_off = role in ("tolerance", "patience") and has_limit
        if is_off or (role == "width" and is_number) or (role == "switch" and value is True):
            return ArgumentOptions([*named, None])
        return ArgumentOptions([None, *named * (value is None and role not in ("rows", "labels"))])
    own = [repr(value)] if is_number or type(value) in (bool, str) or value is None else []
    if inspect.isfunction(value) and value.__name__.isidentifier():
        own = [value.__name__]
    if role == "tolerance" and not has_limit:
        return ArgumentOptions([*own, "0"])
    is_kept = role in ("rate", "threshold", "activation") or (not named and type(value) is not int)
    is_sure = own and role in ("rate", "threshold", "activation")
    return ArgumentOptions(own if own and is_kept else [*named, *own], () if is_sure else guesses)


def _settings(parameter: Parameter, source: str) -> list[str | None]:
    """A dict with the keys that the code looks up, or an object with its attributes."""
    attributes = re.findall(rf"{_aliases(parameter.name, source)}\.(\w+)\b(?!\()", source)
    keys = attributes or re.findall(r"(?:\[|get\(|pop\()'(\w+)'", source)
    known = parameter.value.items() if isinstance(parameter.value, dict) else ()
    items = {key: repr(value) for key, value in known if type(value) in (int, float, bool, str)}
    for key in keys:
        role = "limit" if key == "T" else role_of(key)
        if role in ("limit", "rate", "width", "tolerance", "patience"):
            items[key] = "epochs" if role == "limit" else _GIVEN[role][0]
        elif attributes:
            items.setdefault(key, "0")
    text = data_forms.as_object(items, source) if attributes else data_forms.as_dict(items)
    options = ["**" * (parameter.name == "**") + text] * bool(items or parameter.is_required)
    return [*options, *[None] * (not parameter.is_required)]


def _aliases(name: str, source: str) -> str:
    """A pattern for the parameter, or for an attribute that keeps it."""
    kept = re.findall(rf"(?m)(self\.\w+) = {re.escape(name)}$", source)
    return rf"(?<![\w.])(?:{'|'.join(map(re.escape, [name, *kept]))})\b"


def _role_by_use(name: str, source: str) -> str | None:
    """For a name that says nothing."""
    it = _aliases(name, source)
    uses = {
        "record": rf"{it}\.append\(",
        "weights": rf"{it}(\[.*])? [-+]= .*\*|{it} = {it} [-+] .*\*",
        None: rf"range\(.*{it}|{it}[\[.(]|in {it}|\({it}[,)]",
        "rate": rf"{it} \* ",
    }
    return next((role for role, use in uses.items() if re.search(use, source)), None)


def _modes(parameter: Parameter, source: str) -> list[str]:
    """For a parameter that is called, or compared with words."""
    role, value, it = parameter.role, parameter.value, _aliases(parameter.name, source)
    steps = _GIVEN["activation"][:2]
    if (found := re.search(rf"{it}(\.\w+)?\((?!\))", source)) and not inspect.isfunction(value):
        method = (found[1] or "")[1:]
        if role == "activation" or (role is None and not method):
            return [f"SimpleNamespace({method}={each})" if method else each for each in steps]
    words = re.findall(rf"{'' if role == 'activation' else it} == ('\w+')", source)
    if isinstance(value, str) or not words or role in ("rows", "labels"):
        return []
    usual = list(dict.fromkeys([*filter(_USUAL_MODE.search, words)] or words))
    return [*usual[:2], *steps * (role == "activation")]
