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
from typing import Any

from verified_perceptron.oracle.python.calls import UNSET, Call, Labels, Parameter, parameters_of
from verified_perceptron.oracle.python.definitions import Definitions, is_code
from verified_perceptron.oracle.python.roles import is_named, role_of
from verified_perceptron.oracle.python.script import scripts
from verified_perceptron.oracle.python.syntax import name_of, updated_names

TRAINS = re.compile(r"(?i)train|fit|learn|entren|trein")
VARIANT = re.compile(r"(?i)dual|pocket|averag|vot|kernel|batch|bgd|adaline|multi|margin")
_IS_NAMED = re.compile(rf"{TRAINS.pattern}|perceptron|pla(\b|_)|update|step")
_DOES_NOT_TRAIN = re.compile(
    r"(?i)predi|plot|draw|show|accura|score|eval|test|load|read|activ|^main|^__"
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
        # A count so far is no limit, whatever its name.
        parameters = (
            each._replace(value=0) if each.role == "limit" and self._counts(each.name) else each
            for each in self.call.parameters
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
    def keeps_best(self) -> bool:
        """Whether it may be a pocket or voted perceptron, whose result is not its last weights."""
        return bool(re.search(r"(?i)pocket|best_?w|w\w*_best|vote|ch(ec)?k_?p", self.text))

    @cached_property
    def word_labels(self) -> tuple[Labels, ...]:
        """Both ways round, if it compares something with words."""
        first, second, *_ = *dict.fromkeys(re.findall(r"[=!]= '([\w -]+)'", self.text)), "other", ""
        return ((first, second), (second, first)) if second else ()

    def calls(self, other: "PythonLearner") -> bool:
        """Whether it may call the other."""
        return other.name != self.name and other.name in map(name_of, self.code)

    def updates(self, name: str) -> bool:
        """Whether it has a statement that may update this variable."""
        words = {word.strip("_") for node in self.code for word in updated_names(node)}
        return name in words or not words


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
        text = "".join(map(ast.unparse, file.functions.get(name, ()))) if file else ""
        added = re.findall(r"([\w.]+)(?:\[.*])? [-+]= ", text * (name not in ("main", "__init__")))
        return any(is_named(each, "weights") for each in added)
    if file is None or name not in file.functions:
        return bool(_IS_NAMED.search(name))
    return any(map(file.learns, file.functions[name]))


def _learner(
    subject: Any, name: str, method: str | None, file: Definitions | None
) -> PythonLearner:
    own = file.own_arguments if file else lambda _: {}
    function = getattr(subject, method) if method else subject
    parameters = parameters_of(subject, "constructor" if method else "call", own(name))
    parameters += parameters_of(function, "call", own(method)) if method else []
    names, fresh = file.names if file else getattr(function, "__globals__", {}), {}
    code: list[ast.AST] = []
    if file is not None and name in file.functions:
        code = file.functions[name][-1:]
        members = [m for m in file.functions.get(method or "", ()) if m in ast.walk(code[0])]
        starts = [m for m in file.functions.get("__init__", ()) if m in ast.walk(code[0])]
        tops = [*members, *starts] if members else code + file.functions.get(method or "", [])
        code = list(dict.fromkeys(each for top in tops for each in file.reach(top)))
        for used in dict.fromkeys(each for top in tops for each in file.reads(top)):
            value = names.get(used, UNSET)
            if role_of(used) in ("limit", "rate") and (type(value) is int or used in file.skipped):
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
    return PythonLearner(Call(name, method, tuple(parameters)), subject, names, code, fresh)
