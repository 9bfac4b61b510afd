"""A statement that trains on its file's own variables, as a function of those variables."""

import ast
import copy
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import CodeType
from typing import Any

from verified_perceptron.oracle.python.definitions import Blank, Definitions, is_code
from verified_perceptron.oracle.python.roles import role_of
from verified_perceptron.oracle.python.syntax import (
    DEFINITIONS,
    IMPORTS,
    changed_names,
    is_binding,
)


class _WithoutReturn(ast.NodeTransformer):
    def visit_Return(self, node: ast.Return) -> ast.AST:
        return ast.copy_location(ast.Raise(ast.Name("SystemExit", ast.Load())), node)

    def visit_Yield(self, node: ast.Yield) -> ast.AST:
        return ast.copy_location(ast.Constant(None), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node


class Script:
    """It runs after the statements on which it depends. Keywords take the place of variables.

    If it `prepares`, what is given goes through the file's own changes to that variable.
    `inputs` has the variables that may be given, and `unset` those that the file cannot work out.
    """

    def __init__(
        self, file: Definitions, before: list[ast.stmt], statement: ast.stmt, prepares: bool
    ) -> None:
        self._file, self._before, self.statement, self._prepares = file, before, statement, prepares
        self._code = file.compiled(_WithoutReturn().visit(copy.deepcopy(statement)))
        self._slice = cache(self._sliced)
        opened = (s for s in before if re.search(r"= (open|csv\.writer)\(", ast.unparse(s)))
        self._outputs = {name: Blank() for each in opened for name in changed_names(each)}
        _, used, self.unset = self._slice(frozenset())
        earlier = {name for each in before for name in file.changes(each)} - self._outputs.keys()
        # What the statement itself binds, as it binds each row in turn, is not its data.
        parts = (
            getattr(p, "target", p)
            for p in ast.walk(statement)
            if isinstance(p, ast.For | ast.Assign)
        )
        bound = (changed_names(p) - {*file.reads(getattr(p, "value", ast.Pass()))} for p in parts)
        earlier -= {n for each in bound for n in each if role_of(n) in ("rows", "labels")}
        self.inputs = [n for n in used if n in earlier and not is_code(file.names.get(n))]

    def __call__(self, **given: Any) -> None:
        names = self._file.names
        for name in (*names.keys() - self._file.defined, *self.inputs):
            names.pop(name, None)
        names.update(self._outputs | given)
        for code, overridden in self._slice(frozenset(given))[0]:
            with suppress(Exception):  # it may need the data that is not there
                exec(code, names)
            names.update({name: given[name] for name in overridden})
        exec(self._code, names)

    def _sliced(
        self, given: frozenset[str]
    ) -> tuple[list[tuple[CodeType, set[str]]], list[str], set[str]]:
        """The statements to run first, the names that are used, and those left unset."""
        file, kept, unset = self._file, [], set[str]()
        used = list(file.reads(self.statement))
        needed = set(used)
        for statement in reversed(self._before):
            wanted = file.changes(statement) & needed
            is_defined = isinstance(statement, DEFINITIONS) and statement in file.statements
            if not wanted or is_defined or isinstance(statement, IMPORTS):
                continue
            binds = is_binding(statement)
            reads = file.reads(getattr(statement, "value", statement) if binds else statement)
            is_afresh = binds and not wanted & set(reads)
            overridden = wanted & given if is_afresh or not self._prepares else set()
            needed -= wanted if binds and (is_afresh or not overridden) else set()
            if not file.only_calculates(statement):
                unset |= wanted if binds else set()
            elif wanted != overridden:
                with suppress(SyntaxError):  # it returns from its function
                    kept.append((file.compiled(statement), overridden))
                used, needed = used + reads, needed | set(reads)
        return kept[::-1], list(dict.fromkeys(used)), unset


def scripts(file: Definitions) -> Iterator[tuple[Script, dict[str, Any]]]:
    """Each statement that trains, at the top level and then in functions, with its values."""
    for block in file.blocks:
        outer = [] if block is file.statements else file.statements
        for before, statement, top in _training(file, outer, block):
            for prepares in (False, True):
                yield Script(file, before, statement, prepares), file.values_before(top, block)


def _training(
    file: Definitions, outer: list[ast.stmt], block: list[ast.stmt]
) -> Iterator[tuple[list[ast.stmt], ast.stmt, ast.stmt]]:
    """Each with what comes before it, and the statement of this block that it is in."""
    for at, statement in enumerate(block):
        before, body = [*outer, *block[:at]], getattr(statement, "body", [])
        if not file.trains(statement):
            continue
        # A loop that starts the weights afresh repeats an experiment.
        started = (changed_names(s) for s in body if is_binding(s) and not file.learns(s))
        if "weights" in map(role_of, set[str]().union(*started)):
            yield from ((*each[:2], statement) for each in _training(file, before, body))
        # Making an object reaches all its methods, but seldom runs them.
        made = getattr(getattr(statement, "value", None), "func", None)
        if not isinstance(file.names.get(getattr(made, "id", "")), type):
            yield before, statement, statement
