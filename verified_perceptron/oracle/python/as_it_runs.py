"""Judging a learner that takes no cases of ours: as its own file runs it, by its steps alone."""

import ast
import copy
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from types import CodeType
from typing import Any

from verified_perceptron.oracle.cases import Crash
from verified_perceptron.oracle.judge import Plan
from verified_perceptron.oracle.other_learners import OTHER_LEARNERS
from verified_perceptron.oracle.python.definitions import Definitions, is_code
from verified_perceptron.oracle.python.imposed import StuckError, find_site
from verified_perceptron.oracle.python.learners import VARIANT
from verified_perceptron.oracle.python.stand_ins import StandIn, stand_ins
from verified_perceptron.oracle.python.step_rule import StepRule
from verified_perceptron.oracle.python.syntax import DEFINITIONS, IMPORTS, name_of
from verified_perceptron.oracle.python.watch import attempt
from verified_perceptron.oracle.report import Report, Verdict

_WEAKER = (
    "the check was weaker: its steps and its stop were checked from weights imposed on it, but "
    "not its count of passes, its `predict` or other data. An adapter gets the whole suite"
)
ENDLESS_NOTE = "it was not awaited to its end"


def imposed_report(train: Callable[[], object], how: str, plan: Plan) -> Report | None:
    """The report on whatever `train` runs, if it runs a learner or raises an error."""
    try:
        site = find_site(train, plan.timeout)
        if isinstance(site, Crash):
            return Report(Verdict.CRASHED, site.message, stderr=site.stderr, called=how)
        if site is None or (found := StepRule(site).finding()) is None:
            return None
    except StuckError:
        return None
    called = f"{how}; weights {', '.join(site.sizes)}, imposed in {site.loop[1]}"
    if found.fault is None:
        notes = _WEAKER, *[ENDLESS_NOTE] * (not found.ends)
        return Report(Verdict.CONFORMS, found.text, weaker=True, notes=notes, called=called)
    summary = f"its steps are not those of a perceptron: {found.text}"
    return Report(Verdict.FAULT, summary, likely=found.fault, where=found.where, called=called)


def agreed(reports: Iterable[Report | None]) -> Report | None:
    """Of several guesses at its data: one that no other could change, or the commonest fault."""
    faults = []
    for report in reports:
        if report is not None and (report.is_right or report.likely in OTHER_LEARNERS):
            return report
        faults += [report] if report is not None and report.likely else []
    counts = Counter(each.likely for each in faults)
    return max(faults, key=lambda each: counts[each.likely], default=None)


class OwnRun:
    """The reports on a file's own run, each made when it is first wanted."""

    def __init__(self, file: Definitions, plan: Plan) -> None:
        self._groups = [[_Program(file, each, plan) for each in g] for g in stand_ins(file.source)]

    @property
    def on_own_data(self) -> Report | None:
        """None if it has no data."""
        first = self._groups[0][0]
        return first.report if first.report is not None and not first.stand_in.is_used else None

    @property
    def on_any_data(self) -> Report | None:
        """With stand-ins for what is absent."""
        if (own := self.on_own_data) is not None or not self._groups[0][0].stand_in.is_used:
            return own
        reports = (agreed(each.report for each in group) for group in self._groups)
        return next((each for each in reports if each is not None), None)


class _Program:
    """The top level, a statement at a time, and then each learner that takes no arguments."""

    def __init__(self, file: Definitions, stand_in: StandIn, plan: Plan) -> None:
        self._file, self.stand_in, self._plan = file, stand_in, plan
        self._names, self._is_whole = file.first_names(), True

    @cached_property
    def report(self) -> Report | None:
        file, found = self._file, list[Report]()
        uncalled = (
            ast.parse(f"{each.name}()").body[0]
            for each in file.statements
            if isinstance(each, ast.FunctionDef) and len(each.args.args) == len(each.args.defaults)
        )
        for statement in (*file.statements, *uncalled):
            if isinstance(statement, IMPORTS):
                with self.stand_in.installed():
                    self._is_whole &= not file.load(statement, self._names, file.used) & file.used
                continue
            code = file.compiled(statement)
            report = self._judged(statement, code) if file.trains(statement) else None
            is_variant = any(VARIANT.search(name_of(each)) for each in file.reach(statement))
            if report is not None and report.verdict != Verdict.CRASHED and not is_variant:
                return report
            if report is not None:
                found.append(report)
            elif statement in file.statements:
                is_run = isinstance(statement, DEFINITIONS) or file.may_run(statement)
                job = partial(self._run, code, {})
                self._is_whole &= is_run and attempt(job, self._plan.timeout / 4) is None
        judged = (each for each in found if each.verdict != Verdict.CRASHED)
        return next(judged, next(iter(found), None))

    def _judged(self, statement: ast.stmt, code: CodeType) -> Report | None:
        reads, kept = set(self._file.reads(statement)), {}
        for name in reads & self._names.keys():
            with suppress(Exception):
                if not is_code(self._names[name]) or hasattr(self._names[name], "__dict__"):
                    kept[name] = copy.deepcopy(self._names[name])
        how = f"as its own file runs it, by `{ast.unparse(statement).splitlines()[0][:60]}`"
        train = partial(self._run, code, kept)
        report = imposed_report(train, how, self._plan)
        self._names.update(kept)
        if report is None or report.verdict != Verdict.CRASHED:
            if report is not None and self.stand_in.is_used:
                labels = " and ".join(map(str, self.stand_in.labels))
                return replace(report, called=f"{report.called}; made-up data, labels {labels}")
            return report
        # An error is the file's own only if nothing before it was left out or made up.
        is_own = self._is_whole and not (self.stand_in.is_used or self._file.has_made_up_imports)
        return (
            report if is_own and not re.search("File|Import|Module|URL", report.summary) else None
        )

    def _run(self, code: CodeType, kept: dict[str, Any]) -> None:
        self._names.update(copy.deepcopy(kept))
        with self.stand_in.installed():
            exec(code, self._names)
