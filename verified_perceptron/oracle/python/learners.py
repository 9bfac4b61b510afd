"""The functions, classes and statements of a file that may be its learner."""

import ast
import copy
import inspect
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MethodType
from typing import Any

from verified_perceptron.oracle.python.calls import (
    SIGNS,
    UNSET,
    ZERO_ONE,
    Call,
    Labels,
    Parameter,
    parameters_of,
)
from verified_perceptron.oracle.python.definitions import Definitions, is_code
from verified_perceptron.oracle.python.roles import role_of
from verified_perceptron.oracle.python.script import scripts
from verified_perceptron.oracle.python.syntax import (
    compared_words,
    name_of,
    updated_names,
    updates_weights,
)

TRAINS = re.compile(r"(?i)train|fit|learn|entren|trein")
PERCEPTRON = re.compile(r"(?i)perceptron|pla(\b|_)")
VARIANT = re.compile(
    r"(?i)dual|pocket|averag|vot|kernel|batch|bgd|adaline|multi|margin|svm|regress|winnow|decay"
)
_IS_NAMED = re.compile(rf"{TRAINS.pattern}|{PERCEPTRON.pattern[4:]}|update|step")
_DOES_NOT_TRAIN = re.compile(
    r"(?i)predi|plot|draw|show|accura|score|eval|test|load|read|activ|^main|^__"
)
_KEEPS_BEST = r"(?i)pocket|vote|ch(ec)?k_?p|(best|opt\w*|min)_?w|\bw\w*_?(best|opt|star|min)"
_GIVES_ZERO = re.compile(
    r"else:?\s+(\w+ = )?0|1(\.0?)?, 0(\.0?)?\)|0, 1\)|return 0|astype\("
    r"|(int|float)\(.*[<>]|heaviside|exp\("
)
_GIVES_MINUS_ONE = re.compile(r"(else|return| =) -1|1(\.0?)?, -1|-1(\.0?)?, 1|sign\(")
_PICKS_BY_FRACTION = (
    r"(?s)(?=.*\bint\b).*(random|rand|uniform)\([^()]*\) \* (len\(|[nN](um|\b)|\w+\.shape)"
)
_ADAPTER_NAMES = ("adapter", "model", "result", "weights", "bias", "X", "x", "y", "t")


@dataclass(eq=False)
class PythonLearner:
    """`call` has no arguments yet, `code` is all that it may run, and `names` are its globals.

    `fresh` has those to set anew for each call, as they were at first.
    """

    call: Call
    callee: Any
    names: dict[str, Any]
    code: list[ast.AST]
    fresh: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        ranges = re.findall(r"range\((\w+)\)", self.text)
        given = (each._replace(is_range=each.name in ranges) for each in self.call.parameters)
        # A count so far is no limit, whatever its name.
        parameters = (
            each._replace(value=0) if each.role == "limit" and self._counts(each.name) else each
            for each in given
        )
        self.call = replace(self.call, parameters=tuple(parameters))

    def _counts(self, name: str) -> bool:
        is_bound = re.search(rf"(range\(.*|[<>=]=? ?){name}\b|\b{name} [<>]", self.text)
        return f" {name} += " in self.text or (name in ("epoch", "iteration") and not is_bound)

    def __str__(self) -> str:
        return ".".join(filter(None, (self.call.name, self.call.method)))

    @property
    def name(self) -> str:
        """That of its function or method."""
        return self.call.method or self.call.name

    @cached_property
    def text(self) -> str:
        """Its code, without comments."""
        return "\n".join(map(ast.unparse, self.code))

    @cached_property
    def has_while(self) -> bool:
        """Whether it has a loop that may go on until no row is wrong."""
        return bool(re.search(r"(?m)^\s*while (?![\w.]+ <=? [\w.]+:)", self.text))

    @cached_property
    def has_other_order(self) -> bool:
        """Whether it may pick rows by a random fraction, or repeat a row until it is right."""
        parts = (part for node in self.code for part in ast.walk(node))
        inner = (each for p in parts if isinstance(p, ast.For) for each in p.body)
        whiles = [each for each in inner if isinstance(each, ast.While) and updated_names(each)]
        repeats = any(
            not re.search(r"\b(zip|shape)\b|for .*:\n(.*\n)*? +if ", ast.unparse(e)) for e in whiles
        )
        return repeats or bool(re.match(_PICKS_BY_FRACTION, self.text))

    @cached_property
    def keeps_best(self) -> bool:
        """Whether it may be a pocket or voted perceptron, whose result is not its last weights."""
        return bool(re.search(_KEEPS_BEST, self.text))

    @cached_property
    def labellings(self) -> tuple[Labels, ...]:
        """The likeliest first. If every call goes wrong, its code says more than its steps do."""
        is_zero_one = _GIVES_ZERO.search(self.text) and not _GIVES_MINUS_ONE.search(self.text)
        usual = (ZERO_ONE, SIGNS) if is_zero_one else (SIGNS, ZERO_ONE)
        first, second, *_ = *compared_words(self.code), "other", ""
        return *usual, *((first, second), (second, first)) * bool(second), (1, 2), (2, 1)

    @cached_property
    def tolerances(self) -> set[str]:
        """The parameters and named fractions on which it may stop, by the names it is given."""
        parts = [part for node in self.code for part in ast.walk(node)]
        tests = [
            part.test
            for part in parts
            if isinstance(part, ast.If | ast.While)
            if isinstance(part, ast.While) or any(map(_stops, part.body))
        ]
        compared = {name_of(each).strip("_") for test in tests for each in ast.walk(test)}
        values = {each.name: each.value for each in self.call.parameters}
        values |= {n: float(v) for n, v in re.findall(r"(?m)(\w+) = (0?\.\d+|1e-\d+)$", self.text)}
        kept = {old: new for new, old in re.findall(r"(?m)self\.(\w+) = (\w+)$", self.text)}
        return {
            name
            for name, value in values.items()
            if kept.get(name, name).strip("_") in compared
            if role_of(name) in ("tolerance", "patience")
            or (type(value) is float and value > 0 and role_of(name) in (None, "labels"))
        }

    def calls(self, other: "PythonLearner") -> bool:
        """Whether it may call the other."""
        return other.name != self.name and other.name in map(name_of, self.code)

    def updates(self, name: str) -> bool:
        """Whether it has a statement that may update this variable."""
        words = {word.strip("_") for node in self.code for word in updated_names(node)}
        return name in words or not words


def _stops(statement: ast.stmt) -> bool:
    """Whether it ends a loop, or sets a flag that may."""
    value = getattr(statement, "value", None)
    is_flag = isinstance(value, ast.Constant) and isinstance(value.value, bool)
    return (
        is_flag
        or isinstance(statement, ast.Break)
        or (isinstance(statement, ast.Return) and not isinstance(value, ast.Constant | ast.UnaryOp))
    )


def in_file(file: Definitions) -> list[PythonLearner]:
    """Those among its functions and classes."""
    own = {name: file.names.get(name) for name in file.functions}
    return [
        learner
        for name, value in own.items()
        if inspect.isclass(value) or (callable(value) and _may_train(name, file))
        for learner in in_object(value, name, file)
    ]


def in_object(subject: Any, name: str, file: Definitions | None) -> list[PythonLearner]:
    """A function, a method, or each method of a class that may train."""
    owner, _, last = name.rpartition(".")
    is_method = getattr(getattr(subject, "__code__", None), "co_varnames", ())[:1] == ("self",)
    if file is not None and is_method and inspect.isclass(file.names.get(owner)):
        return [_learner(file.names[owner], owner, last, file)]
    name = last if last.isidentifier() and last not in _ADAPTER_NAMES else "learner"
    if not inspect.isclass(subject):
        return [_learner(subject, name, None, file)]
    methods = [each for each, _ in inspect.getmembers(subject, inspect.isfunction)]
    made = _run_by_constructor(name, file) if file else set()
    kept = [each for each in methods if each not in made and _may_train(each, file)]
    return [_learner(subject, name, each, file) for each in [*kept, *[None] * bool(made)]]


def _run_by_constructor(name: str, file: Definitions) -> set[str]:
    """The functions that it calls, if it may train."""
    members = (each for node in file.functions.get(name, ()) for each in ast.iter_child_nodes(node))
    starts = (ast.Module(getattr(e, "body", []), []) for e in members if name_of(e) == "__init__")
    return {name_of(each) for start in starts if file.trains(start) for each in file.reach(start)}


def in_statements(file: Definitions) -> Iterator[PythonLearner]:
    """The statements that train on its own variables."""
    for script, values in scripts(file):
        needed = script.unset & {*file.reads(script.statement)}
        parameters = tuple(
            Parameter(name, "variable", name in needed, values.get(name, UNSET))
            for name in script.inputs
        )
        call = Call("script", None, parameters)
        yield PythonLearner(call, script, file.names, file.reach(script.statement))


def _may_train(name: str, file: Definitions | None) -> bool:
    if _DOES_NOT_TRAIN.search(name) and not TRAINS.search(name):
        # Whatever its name, it trains if a line of its own adds to the weights.
        own = file.functions.get(name, []) if file and name not in ("main", "__init__") else []
        parts = (part for node in own for part in ast.walk(node))
        return updates_weights(part for part in parts if isinstance(part, ast.AugAssign))
    if file is None or name not in file.functions:
        return bool(_IS_NAMED.search(name))
    return any(map(file.learns, file.functions[name]))


def _ignores_its_object(method: str, file: Definitions | None) -> bool:
    nodes = file.functions.get(method, []) if file else []
    functions = [each for each in nodes if isinstance(each, ast.FunctionDef)]
    return bool(functions) and all(
        [each.arg for each in function.args.args[:1]] == ["self"]
        and not {"self", "super"} & {getattr(part, "id", "") for part in ast.walk(function)}
        for function in functions
    )


def _learner(
    subject: Any, name: str, method: str | None, file: Definitions | None
) -> PythonLearner:
    own = file.own_arguments if file else lambda _: {}
    function = getattr(subject, method) if method else subject
    is_constructed = not (method and _ignores_its_object(method, file))
    place = "constructor" if method else "call"
    parameters = parameters_of(subject, place, own(name)) if is_constructed else []
    if method:
        is_unbound = inspect.isfunction(inspect.getattr_static(subject, method))
        bound = MethodType(function, subject) if is_unbound else function
        parameters += parameters_of(bound, "call", own(method))
    names, fresh = file.names if file else getattr(function, "__globals__", {}), {}
    code: list[ast.AST] = []
    if file is not None and name in file.functions:
        code = file.functions[name][-1:]
        members = [m for m in file.functions.get(method or "", ()) if m in ast.walk(code[0])]
        starts = [m for m in file.functions.get("__init__", ()) if m in ast.walk(code[0])]
        starts *= is_constructed
        tops = [*members, *starts] if members else code + file.functions.get(method or "", [])
        code = list(dict.fromkeys(each for top in tops for each in file.reach(top)))
        for used in dict.fromkeys(each for top in tops for each in file.reads(top)):
            value = names.get(used, UNSET)
            is_setting = role_of(used) in ("limit", "rate")
            is_setting &= type(value) is int or used in file.skipped
            if is_setting or (value is UNSET and file.is_data(used)):
                parameters.append(Parameter(used, "global", value is UNSET, value))
            if value is not UNSET and not is_code(value) and "rand" not in type(value).__module__:
                with suppress(Exception):
                    fresh[used] = copy.deepcopy(value)
    else:
        with suppress(OSError, TypeError, SyntaxError):
            code = [ast.parse(textwrap.dedent(inspect.getsource(subject)))]
    text = "\n".join(map(ast.unparse, code))
    takes_data = any(each.role == "rows" or each.is_required for each in parameters)
    for attribute, value in dict(
        re.findall(r"(?m)self\.(\w+) = (.*)$", text) * bool(method)
    ).items():
        if role_of(attribute) == "limit" and value.isdigit():
            parameters.append(Parameter(attribute, "attribute", False, int(value)))
        elif role_of(attribute) in ("rows", "labels") and not takes_data:
            parameters.append(Parameter(attribute, "attribute", False))
    call = Call(
        name, method, tuple(parameters), inspect.isgeneratorfunction(function), is_constructed
    )
    return PythonLearner(call, subject, names, code, fresh)
