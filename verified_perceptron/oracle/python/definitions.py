"""A file's definitions without its actions, and the plain values of its variables."""

import __future__

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from verified_perceptron.errors import InputError
from verified_perceptron.oracle.python import syntax
from verified_perceptron.oracle.python.source import Source, read_source
from verified_perceptron.oracle.python.stand_ins import StandIn, stand_ins
from verified_perceptron.oracle.python.syntax import DEFINITIONS, IMPORTS, LOOPS, name_of, root_of

_DRAWING = {"matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "IPython", "turtle"}
_DRAWS = re.compile(r"(?i)(^|_)(plot|draw|show|display|visual|graph|graf)")
_SYSTEM = {"os", "shutil", "subprocess", "webbrowser"}
_MOST_SIBLINGS = 20
_SLOW = {"pandas", "sklearn", "scipy", "tensorflow", "keras", "torch", "google", "cv2", "PIL"}
_CALCULATING = {"numpy", "math", "random", "fractions", "decimal", "copy", "collections", "time"}
_CALCULATING |= {"itertools", "functools", "operator", "typing", "dataclasses", "logging", "tqdm"}
# Labels that are made from data that is not there.
_TWO_LABELS = re.compile(
    r".*= (?:\w+\.where\(.*, (-?\d), (-?\d)\)|(?:\w+\.array\()?\[(-?\d) if .* else (-?\d) for .*)"
)
_READING = {"pandas", "sklearn", "scipy", "csv", "sys", "argparse", "array", "statistics", "re"}
_WRITES = (
    r"exec|exit|quit|__import__|memmap|basicConfig|FileHandler|(save|dump|fetch).*"
    r"|to_?(file|csv|excel|pickle|json)"
)
_ACTION = rf"{_WRITES}|open|(raw_)?input|eval|sleep|(load|read|write).*|(gen)?from(txt|file|regex)"


class Blank:
    """Stands for a plotting library or an output file: it accepts anything, and does nothing."""

    def __call__(self, *_: object, **__: object) -> "Blank":
        return self

    def __getattr__(self, name: str) -> "Blank":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator["Blank"]:
        return iter((self, self))

    __getitem__ = __setitem__ = __call__


def _print_briefly(*values: object, **options: Any) -> None:
    """Writing out an array takes many times as long as an update."""
    print(*("[...]" if isinstance(each, np.ndarray) else each for each in values), **options)


def is_code(value: object) -> bool:
    """Whether it is a module, a class or a function, and not data."""
    return callable(value) or isinstance(value, ModuleType)


class Definitions:
    """`skipped` has the names that the statements left out would have set or changed."""

    def __init__(self, source: Source, as_main: bool = True) -> None:
        self.source, stem, tree = source, Path(source.path).stem, source.tree
        self.module = ModuleType("_subject" if stem in sys.modules else stem)
        sys.modules[self.module.__name__] = self.module
        self.names: dict[str, Any] = vars(self.module)
        self.names.update(self.first_names())
        self.skipped: set[str] = set()
        self.failures: dict[str, str] = {}  # why each of these names could not be defined
        self.functions: dict[str, list[ast.AST]] = {}
        self._packages: dict[str, str] = {}
        for node in ast.walk(tree):
            if isinstance(node, DEFINITIONS):
                self.functions.setdefault(node.name, []).append(node)
            for alias in node.names if isinstance(node, IMPORTS) else ():
                module = getattr(node, "module", None) or alias.name
                self._packages[_bound_name(alias)] = module.partition(".")[0]
        outer = (each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef))
        inner = (part for each in outer for line in each.body for part in ast.walk(line))
        self._nested = {part for part in inner if isinstance(part, DEFINITIONS)}
        self._known = {name: list(nodes) for name, nodes in self.functions.items()}
        self._siblings: dict[str, StandIn] = {}
        for package in sorted(set(self._packages.values())):
            self._add_sibling(package)
        if as_main:
            syntax.strip_drawing(tree, self._drawing_names(), self._known)
        self.reach, self.reads, self.changes = (
            cache(self._reach),
            cache(self._reads),
            cache(self._changes),
        )
        top = (each for each in tree.body if as_main or not syntax.is_main(each))
        self.statements = list(syntax.flattened(top))
        used = (s for s in self.statements if self.learns(s) or isinstance(s, DEFINITIONS))
        self._needed = {name for statement in used for name in self.reads(statement)}
        self.used = {name for each in self.statements for name in self.reads(each)}
        self._values: dict[ast.stmt, dict[str, Any]] = {}
        self._last_values = self._run(self.statements, self.names, {})
        self.defined = frozenset(self.names)

    def _add_sibling(self, package: str) -> None:
        """A base class or a helper may stand in a module or a package beside the file."""
        top, tree = self.source.folder / package, ast.Module([], [])
        for path in islice([top.with_suffix(".py"), *sorted(top.glob("*.py"))], _MOST_SIBLINGS):
            with suppress(InputError):
                is_other = path.is_file() and path.name != Path(self.source.path).name
                tree.body += read_source(str(path)).tree.body if is_other else []
        for node in ast.walk(tree):
            if isinstance(node, DEFINITIONS) and node.name not in self.functions:
                self._known.setdefault(node.name, []).append(node)
        if tree.body:
            self._siblings[package] = next(stand_ins(Source(str(top), tree)))[0]

    @property
    def has_made_up_imports(self) -> bool:
        """Whether a module beside it was given made-up data."""
        return any(each.is_used for each in self._siblings.values())

    @property
    def undefined_learner(self) -> str | None:
        """A class or a function that may learn, but whose definition raised an error."""
        failed = (n for n in self.failures if n not in self.names and "*" not in self.skipped)
        return next((n for n in failed if any(map(self.learns, self.functions.get(n, ())))), None)

    def never_sets(self, owner: str, attribute: str) -> bool:
        """Whether the class is its own, and no line sets this attribute."""
        is_own = owner in self.functions and not self._siblings
        return is_own and not re.search(rf"\.{attribute}\b.*[^=]= ", self.source.text)

    def may_set(self, name: str, line: int) -> bool:
        """Whether the top level, or a function around this line, has a statement that sets it."""
        around = (f for each in self.functions.values() for f in each if _spans(f, line))
        parts = [part for function in around for part in ast.walk(function)]
        parts += [p for s in self.statements if not isinstance(s, DEFINITIONS) for p in ast.walk(s)]
        stored = {name_of(p) for p in parts if isinstance(getattr(p, "ctx", None), ast.Store)}
        stored |= {part.arg for part in parts if isinstance(part, ast.arg)}
        return name in (*stored, *self.skipped, *self._packages) or "*" in self.skipped

    def is_data(self, name: str) -> bool:
        """Whether it is a variable that only a statement that was left out would set."""
        return name in self.skipped and name not in (*self._packages, *self.functions)

    def first_names(self) -> dict[str, Any]:
        """The globals with which the file begins."""
        names = {"__name__": self.module.__name__, "__file__": self.source.path}
        return names | {"xrange": range, "print": _print_briefly}

    def _drawing_names(self) -> set[str]:
        """Those of plots and of what draws them, and of libraries that are absent or run things."""
        packages = self._packages.items()
        names = {name for name, package in packages if package in _DRAWING or "progress" in package}
        for node in ast.walk(self.source.tree):
            if isinstance(node, ast.Assign) and root_of(node.value) in names:
                names |= syntax.changed_names(node) - {"self"}
        # A function that draws and gives nothing back is no part of the training.
        for name, (node, *_) in self.functions.items():
            parts = list(ast.walk(node))
            gives = any(isinstance(part, ast.Return) and part.value for part in parts)
            trains = syntax.updates_weights(self._reach(node))
            if _DRAWS.search(name) and not (gives or trains) and names & set(map(name_of, parts)):
                names.add(name)
        names |= {name for name, each in packages if each in _SYSTEM}
        return names | {n for n, each in packages if not (each in sys.modules or find_spec(each))}

    def _run(
        self, block: list[ast.stmt], names: dict[str, Any], known: dict[str, Any]
    ) -> dict[str, Any]:
        """Run what only defines or calculates. `known` has the values that the file would have."""
        is_top = names is self.names
        for statement in block:
            self._values[statement], changed = dict(known), self.changes(statement)
            if is_top and isinstance(statement, IMPORTS):
                self.skipped |= self.load(statement, names, self._needed)
                continue
            is_plain = syntax.is_binding(statement) or (is_top and type(statement) is ast.Assign)
            is_plain = is_plain and self.only_calculates(statement)
            is_plain = is_plain and not any(map(syntax.updated_names, self.reach(statement)[1:]))
            sets_up = isinstance(statement, (*DEFINITIONS, ast.Try)) or (
                ast.unparse(statement).startswith("sys.path.")
            )
            is_run = (is_plain or (is_top and sets_up)) and self._ran(statement, names, changed)
            used = self.reads(getattr(statement, "value", None) or statement)
            is_sure = is_run and all(n in known or is_code(names.get(n, int)) for n in used)
            self.skipped |= changed if is_top and not is_run else set()
            known = {name: value for name, value in known.items() if name not in changed}
            if is_sure:
                known |= {name: names[name] for name in changed & names.keys()}
            elif match := _TWO_LABELS.fullmatch(ast.unparse(statement)):
                known |= {name: [int(n) for n in match.groups() if n] for name in changed}
        return known

    def load(
        self, statement: ast.Import | ast.ImportFrom, names: dict[str, Any], needed: set[str]
    ) -> set[str]:
        """Import each name by itself, and return those left out: absent, or slow and not needed."""
        left_out = set()
        for alias in statement.names:
            name, package = _bound_name(alias), getattr(statement, "module", None) or alias.name
            package = package.partition(".")[0]
            single = type(statement)(**{**dict(ast.iter_fields(statement)), "names": [alias]})
            is_wanted = package not in _SLOW or name in (*needed, "*")
            # Importing a module of the file's own runs its top level, which may fetch data.
            sibling = self._siblings.get(package)
            with sibling.installed() if sibling else nullcontext():
                if package in _DRAWING and name != "*":
                    names[name] = Blank()
                elif not (
                    is_wanted and self._ran(ast.copy_location(single, statement), names, {name})
                ):
                    left_out.add(name)
        return left_out

    def _ran(self, statement: ast.stmt, names: dict[str, Any], changed: set[str]) -> bool:
        try:
            exec(self.compiled(statement), names)
        except (Exception, SystemExit) as error:
            self.failures = (
                dict.fromkeys(changed, f"{type(error).__name__}: {error}") | self.failures
            )
            return False
        return True

    def compiled(self, statement: ast.stmt) -> CodeType:
        """As under `from __future__ import annotations`: a type need not be importable."""
        module = ast.fix_missing_locations(ast.Module([statement], []))
        flags = __future__.annotations.compiler_flag
        code: CodeType = compile(module, self.source.path, "exec", flags)
        return code

    def _reach(self, node: ast.AST) -> list[ast.AST]:
        """The node, and each function of the file that it may call."""
        found = [node]
        for each in found:
            # `super(Perceptron, self)` makes no new one.
            calls = (p for p in ast.walk(each) if isinstance(p, ast.Call))
            passed = [a for call in calls if name_of(call.func) == "super" for a in call.args]
            for part in (p for p in ast.walk(each) if p not in passed):
                called = self._known.get(name_of(part), []) if isinstance(part, ast.expr) else []
                found += [function for function in called if function not in found]
        return found

    def _reads(self, node: ast.AST) -> list[str]:
        """The global names that it and what it calls may use, in order of appearance."""
        found: dict[str, None] = {}
        for each in (each for each in self.reach(node) if each not in self._nested):
            parts, own = list(ast.walk(each)), set()
            names = [part for part in parts if isinstance(part, ast.Name)]
            if isinstance(each, DEFINITIONS):
                own = {part.arg for part in parts if isinstance(part, ast.arg)}
                own |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
                own -= {name for p in parts if isinstance(p, ast.Global) for name in p.names}
            inner = (part.target for part in parts if isinstance(part, ast.comprehension))
            own |= {name for target in inner for name in syntax.changed_names(target)}
            names.sort(key=lambda name: (name.lineno, name.col_offset))
            found |= {name.id: None for name in names if name.id not in own}
        return list(found)

    def _changes(self, statement: ast.stmt) -> set[str]:
        """The names that it may change, itself or by way of a function."""
        called = [] if isinstance(statement, DEFINITIONS) else self.reach(statement)[1:]
        inner = (
            syntax.changed_names(part) & {*self.reads(function)} - self.functions.keys()
            for function in called
            if function not in self._nested
            for part in getattr(function, "body", ())
        )
        imported = set() if isinstance(statement, (*IMPORTS, ast.Try)) else self._packages.keys()
        return syntax.changed_names(statement).union(*inner) - imported

    def learns(self, node: ast.AST) -> bool:
        """Whether it may reach a statement of the form of an update."""
        return any(map(syntax.updated_names, self.reach(node)))

    def trains(self, statement: ast.AST) -> bool:
        """Whether it may run a loop that updates."""
        loops = (p for e in self.reach(statement) for p in ast.walk(e) if isinstance(p, LOOPS))
        return not isinstance(statement, DEFINITIONS) and any(map(self.learns, loops))

    def may_run(self, node: ast.AST) -> bool:
        """Whether it does no more than calculate, read and ask."""
        return self._calls_only(node, _READING, _WRITES)

    def only_calculates(self, node: ast.AST) -> bool:
        """Whether it calls nothing that may read, write, ask or wait."""
        return self._calls_only(node, set(), _ACTION)

    def _calls_only(self, node: ast.AST, packages: set[str], barred: str) -> bool:
        allowed = _CALCULATING | _DRAWING | packages | {*(self._siblings if packages else ())}
        calls = (p for each in self.reach(node) for p in ast.walk(each) if isinstance(p, ast.Call))
        return all(
            self._packages.get(root_of(call.func), "numpy") in allowed
            and (
                name_of(call.func) in self.functions or not re.fullmatch(barred, name_of(call.func))
            )
            for call in calls
        )

    def values_before(self, statement: ast.stmt, block: list[ast.stmt]) -> dict[str, Any]:
        """The plain values of the variables, when the block comes to this statement."""
        if statement not in self._values:
            self._run(block, dict(self.names), self._last_values)
        return self._values[statement]

    def own_arguments(self, name: str) -> dict[int | str | None, Any]:
        """What the file itself passes to this function, by place or keyword, if it is plain."""
        found: dict[int | str | None, Any] = {}
        code = {key: value for key, value in self.names.items() if is_code(value)}
        for block in self.blocks:
            for statement in (each for each in block if not isinstance(each, DEFINITIONS)):
                calls = (each for each in ast.walk(statement) if isinstance(each, ast.Call))
                for call in (each for each in calls if name_of(each.func) == name):
                    scope = self.values_before(statement, block) | code
                    given = dict[Any, ast.expr](enumerate(call.args))
                    for key, node in (given | {k.arg: k.value for k in call.keywords}).items():
                        if (
                            key not in found
                            and self.only_calculates(node)
                            and not self.learns(node)
                        ):
                            with suppress(Exception):
                                found[key] = eval(ast.unparse(node), scope)
        return found

    @property
    def blocks(self) -> list[list[ast.stmt]]:
        """The top level, then each function's body after a statement for each of its parameters."""
        functions = (each for each in self.statements if isinstance(each, ast.FunctionDef))
        return [self.statements, *map(_block_of, functions)]


@cache
def _block_of(function: ast.FunctionDef) -> list[ast.stmt]:
    names, defaults = function.args.args, function.args.defaults
    values = [*["input()"] * (len(names) - len(defaults)), *map(ast.unparse, defaults)]
    bindings = "\n".join(
        f"{each.arg} = {value}" for each, value in zip(names, values, strict=False)
    )
    return [*ast.parse(bindings).body, *syntax.flattened(function.body)]


def _spans(node: Any, line: int) -> bool:
    return isinstance(node, ast.FunctionDef) and node.lineno <= line <= (node.end_lineno or 0)


def _bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]
