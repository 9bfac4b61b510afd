"""A learner as its own file runs it, with stand-ins for data that is absent."""

import ast
import copy
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from types import CodeType
from typing import Any

from verified_perceptron.oracle.cases import Crash
from verified_perceptron.oracle.python.by_steps import LEFT_OPEN, agreed, steps_report
from verified_perceptron.oracle.python.definitions import Definitions
from verified_perceptron.oracle.python.imposed import StuckError, attempt_by
from verified_perceptron.oracle.python.learners import PERCEPTRON, VARIANT
from verified_perceptron.oracle.python.own_errors import is_of_what_is_absent, is_own_error
from verified_perceptron.oracle.python.stand_ins import StandIn, stand_ins
from verified_perceptron.oracle.python.syntax import DEFINITIONS, IMPORTS, name_of, updates_weights
from verified_perceptron.oracle.report import Report, Verdict


class OwnRun:
    """Its reports, each made when it is first wanted. There are none once it has hung."""

    def __init__(self, file: Definitions, timeout: float) -> None:
        self._timeout = timeout
        self._groups = [[_Program(file, s, timeout) for s in g] for g in stand_ins(file.source)]

    @cached_property
    def on_own_data(self) -> Report | None:
        """None if it has no data."""
        first = self._groups[0][0]
        try:
            report = first.report
        except StuckError:
            first.stand_in.is_used, report = False, None
        return None if first.stand_in.is_used or report is LEFT_OPEN else report

    @cached_property
    def on_any_data(self) -> Report | None:
        """With each stand-in in turn, if it has none."""
        if (own := self.on_own_data) is not None or not self._groups[0][0].stand_in.is_used:
            return own
        due = time.monotonic() + self._timeout

        def made(group: list[_Program]) -> Iterator[Report | None]:
            for program in group:
                if time.monotonic() > due:
                    raise TimeoutError
                yield program.report

        with suppress(StuckError, TimeoutError):
            reports = map(agreed, map(made, self._groups))
            crashes = (
                each.report
                for group in self._groups[::-1]
                for each in group
                if each.report is not LEFT_OPEN
            )
            return next((each for each in chain(reports, crashes) if each is not None), None)
        return None


class _Program:
    """The top level, a statement at a time, and then each learner that takes no arguments."""

    def __init__(self, file: Definitions, stand_in: StandIn, timeout: float) -> None:
        self._file, self.stand_in, self._timeout = file, stand_in, timeout
        self._names, self._unsure = file.first_names(), set[str]()

    @cached_property
    def report(self) -> Report | None:
        file, variants = self._file, list[Report]()
        self._due = time.monotonic() + self._timeout
        uncalled = (
            ast.parse(f"{each.name}()").body[0]
            for each in file.statements
            if isinstance(each, ast.FunctionDef) and len(each.args.args) == len(each.args.defaults)
        )
        for statement in (*file.statements, *uncalled):
            if isinstance(statement, IMPORTS):
                with self.stand_in.installed():
                    self._unsure |= file.load(statement, self._names, file.used)
                continue
            code = file.compiled(statement)
            report = self._judged(statement, code) if file.trains(statement) else None
            is_variant = any(VARIANT.search(name_of(each)) for each in file.reach(statement))
            if report is not None and not is_variant:
                return report
            if report is not None:
                variants.append(report)
            elif statement in file.statements:
                self._pass(statement, code)
        return next(iter(variants), None)

    def _pass(self, statement: ast.stmt, code: CodeType) -> None:
        """Run a statement that does not train, unless it would write or fetch."""
        is_defined = isinstance(statement, DEFINITIONS)
        is_run = is_defined or self._file.may_run(statement)
        crash = attempt_by(partial(self._run, code, {}), self._due) if is_run else None
        if crash or not is_run or (self._is_unsure(statement) and not is_defined):
            self._unsure |= self._file.changes(statement)

    def _judged(self, statement: ast.stmt, code: CodeType) -> Report | None:
        # Weights may be imposed on any variable, so each run starts from a copy of them all.
        kept = copy.deepcopy(
            {
                n: value
                for n, value in self._names.items()
                if n[:2] != "__" and _can_be_copied(value)
            }
        )
        how = f"as its own file runs it, by `{ast.unparse(statement).splitlines()[0][:60]}`"
        train = partial(self._run, code, kept)
        report = steps_report(train, how, self._due)
        self._names.update(kept)
        if report is None or report.verdict != Verdict.CRASHED:
            if report is not None and report.called and self.stand_in.is_used:
                labels = " and ".join(map(str, self.stand_in.labels))
                return replace(report, called=f"{report.called}; made-up data, labels {labels}")
            return report
        crash = Crash(report.summary, report.stderr)
        is_made_up = self.stand_in.is_used or self._file.has_made_up_imports
        is_excused = self._is_unsure(statement) or is_of_what_is_absent(crash)
        is_own = not is_made_up or is_own_error(crash, self._file, True)
        reach = self._file.reach(statement)
        is_learner = updates_weights(reach) or any(PERCEPTRON.search(name_of(e)) for e in reach)
        return report if is_own and is_learner and not is_excused else None

    def _is_unsure(self, statement: ast.stmt) -> bool:
        """Whether it may use what a statement that failed, or was left out, would have made."""
        return not self._unsure.isdisjoint(["*", *self._file.reads(statement)])

    def _run(self, code: CodeType, kept: dict[str, Any]) -> None:
        self._names.update(copy.deepcopy(kept))
        with self.stand_in.installed():
            exec(code, self._names)


def _can_be_copied(value: object) -> bool:
    """A module or an open file cannot."""
    try:
        copy.deepcopy(value)
    except Exception:
        return False
    return True
