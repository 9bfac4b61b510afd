"""From Python code to a report: the documented call if that fits, and else one found by trial."""

import inspect
import random
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from verified_perceptron.oracle.cases import Crash
from verified_perceptron.oracle.judge import Judge, Plan
from verified_perceptron.oracle.other_learners import OTHER_LEARNERS
from verified_perceptron.oracle.python import learners
from verified_perceptron.oracle.python.as_it_runs import (
    ENDLESS_NOTE,
    OwnRun,
    agreed,
    imposed_report,
)
from verified_perceptron.oracle.python.calls import SIGNS, ZERO_ONE, Call
from verified_perceptron.oracle.python.definitions import Definitions
from verified_perceptron.oracle.python.imposed import StuckError
from verified_perceptron.oracle.python.judging import explained, if_right_as_watched, judged
from verified_perceptron.oracle.python.learners import TRAINS, VARIANT, PythonLearner
from verified_perceptron.oracle.python.predict import is_predict
from verified_perceptron.oracle.python.roles import last_word, role_of
from verified_perceptron.oracle.python.subject import HEADER, LearnerReading, compiled
from verified_perceptron.oracle.python.syntax import DEFINITIONS, name_of
from verified_perceptron.oracle.python.trials import Trials, tall_case
from verified_perceptron.oracle.report import Report, Verdict
from verified_perceptron.oracle.subjects.function import FunctionSubject
from verified_perceptron.oracle.subjects.results import CHANGED_INPUT

_MOST_SCRIPTS = 8
_DOCUMENTED = ["rows", "labels", "epochs"]
_TEMPLATE = f"""{HEADER}
    # rows is a list of lists, and each label is -1 or 1. Train for that many passes.
    return weights, bias
"""
# Errors that no other way of calling it would cure.
_OWN_ERROR = re.compile(
    r"it raised ((Name|NotImplemented)Error|AttributeError: (module|`np)"
    r"|TypeError: \w+\.\w+\(\) takes \d+ positional|TypeError: only 0-dim|KeyError: -1$"
    r"|TypeError: unsupported operand.*'(zip|map|generator|method)')"
)


@contextmanager
def _generators_kept() -> Iterator[None]:
    states = random.getstate(), np.random.get_state()
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


@_generators_kept()
def examine_object(subject: Any, name: str, plan: Plan, file: Definitions | None = None) -> Report:
    """The report on a function or a class."""
    plain = Judge(FunctionSubject(subject, plan.timeout, plan.seed), plan)
    plain.session.subject.name = name
    if plan.declared.multiclass or plan.declared.start_bound:
        return _excused(plain.run(), file)
    if _parameter_names(subject) is None:
        return _Search(learners.in_object(subject, name, file), plan, file).report(False)
    return _excused(_documented_report(subject, name, plain, plan, file), file)


@_generators_kept()
def examine_file(file: Definitions, plan: Plan) -> Report:
    """The report on whatever learns in the file."""
    found = learners.in_file(file)
    names = [each.name for each in found if _parameter_names(each.callee) == _DOCUMENTED]
    # Beside its own helpers, it is the only learner.
    top = [each for each in found if not any(other.calls(each) for other in found)]
    if "adapter" in file.functions or (names and (plan.declared.multiclass or len(top) == 1)):
        name = "adapter" if "adapter" in file.functions else names[0]
        return examine_object(file.names[name], name, plan, file)
    return _Search(found, plan, file).report(True)


def _parameter_names(subject: Any) -> list[str] | None:
    """Those of a function that may take the documented call."""
    if inspect.isclass(subject):
        return None
    try:
        names = list(inspect.signature(subject).bind(1, 2, 3).arguments)
    except ValueError:
        return []
    except TypeError:
        return None
    roles = [role_of(name) for name in names]
    is_other = len(names) == 3 and (roles[2] not in ("limit", None) or "weights" in roles)
    return None if is_other or names[0] == "self" else names


def _documented_report(
    subject: Any, name: str, plain: Judge, plan: Plan, file: Definitions | None
) -> Report:
    """The documented call stands, unless watching it or another call makes more sense of it."""
    report = plain.by_convention(may_be_weaker=False)
    has_predict = any(map(is_predict, getattr(subject, "__globals__", ())))
    if (
        report is not None
        and report.verdict != Verdict.FAULT
        and not (report.is_right and has_predict)
    ):
        return report
    is_documented, reading = _parameter_names(subject) == _DOCUMENTED, None
    (learner,) = learners.in_object(subject, name, file)
    learner.fresh = {} if is_documented else learner.fresh
    with suppress(StuckError):
        reading = Trials(learner, plan.timeout, not is_documented).reading()
    answers = [answer for _, answer in plain.detector.pairs] if plain.detector else []
    is_told = any(each.flaw == CHANGED_INPUT or each.has_reports for each in answers)
    if report is None and reading and not (is_documented and is_told):
        report = _other_report(reading, plain, plan, is_documented)
        if report is not None:
            return report
    if report is None:
        report = plain.run() if plan.declared.shuffles else plain.without_convention()
    return explained(report, plain, reading, plan) if reading else report


def _other_report(
    reading: LearnerReading, plain: Judge, plan: Plan, is_documented: bool
) -> Report | None:
    call, layout = reading.call, reading.layout
    is_same = reading.takes_any_shape and call.labels == SIGNS and not call.column
    is_same &= layout.names[0] == "result[0]" and not (layout.is_threshold or layout.offset)
    is_same &= call.given[2:3] == ("epochs",) and (call.given[0] == "X" or not plain.crash)
    if is_same and plain.detector and plain.detector.is_repeatable:
        # Its answers say all that watching could, unless it is right in an order of its own.
        return if_right_as_watched(reading, plan) if reading.sighting.evidence.is_even else None
    # Under the documented signature, `2 * label - 1` is a fault and not a call for 0 and 1.
    likely = plain.without_convention().likely if is_documented and call.labels != SIGNS else None
    if likely and likely.name == "labels-converted-twice":
        return None
    other = judged(reading, plan, is_documented and not is_same)
    if other.is_right or other.is_other_convention:
        is_better = reading.returned is not None and not (is_same and plain.crash)
    else:
        is_better = is_same or plain.crash is not None or call.labels != SIGNS
        is_better &= other.verdict != Verdict.INCONCLUSIVE
    return other if is_better or not is_documented else None


class _Search:
    """The search for the one learner among several."""

    def __init__(self, found: list[PythonLearner], plan: Plan, file: Definitions | None) -> None:
        self._learners, self._plan, self._file = found, plan, file
        self._crashes: dict[PythonLearner, list[Crash]] = {}
        self._ran: dict[PythonLearner, list[tuple[Call, int, int | None]]] = {}

    def report(self, with_scripts: bool) -> Report:
        file, readings = self._file if with_scripts else None, []
        own_run = file and OwnRun(file, self._plan)
        try:
            readings = self._chosen([r for r in map(self._read, self._learners) if r])
            if file and own_run and not any(map(_is_sure, readings)):
                own = own_run.on_own_data
                if own is not None and own.likely in OTHER_LEARNERS:
                    return own
                readings = self._or_script(file, readings, 2 if own else _MOST_SCRIPTS)
            report = _excused(self._reported(readings), self._file)
        except StuckError as error:
            report = Report(Verdict.CRASHED, error.crash.message, stderr=error.crash.stderr)
        if report.verdict == Verdict.CRASHED and own_run and not _OWN_ERROR.match(report.summary):
            own = own_run.on_any_data
            is_judged = own is not None and own.verdict != Verdict.CRASHED
            return (
                own if own is not None and is_judged and ENDLESS_NOTE not in own.notes else report
            )
        is_misread = report.verdict == Verdict.FAULT and _may_be_misread(report, readings[0])
        is_open = report.verdict == Verdict.INCONCLUSIVE and "more than one" not in report.summary
        if not (is_open or is_misread) or self._plan.declared.multiclass:
            return report
        other = own_run.on_any_data if own_run else None
        if other is None or other.verdict == Verdict.CRASHED:
            by_call = self._by_imposed_weights(readings)
            other = other if by_call is None else by_call
        if other is None or (is_misread and not other.is_right):
            return report
        if other.is_right and self._plan.demanded.settled():
            summary = "its steps are right, but only an adapter can show its convention"
            return Report(Verdict.INCONCLUSIVE, summary, adapter=report.adapter or _TEMPLATE)
        return other

    def _by_imposed_weights(self, readings: list[LearnerReading]) -> Report | None:
        """By calls that ran, whatever became of the rows."""
        ran = [(r.learner, r.call, r.width or 3, r.height) for r in readings[:1]]
        whole = sorted(
            self._ran, key=lambda e: (bool(VARIANT.search(str(e))), not TRAINS.search(e.name))
        )
        ran += [(each, *way) for each in whole for way in self._ran[each][:6:2]]
        for learner, call, width, height in ran[:5]:
            case = tall_case(width, height)
            labellings = dict.fromkeys([call.labels, *[SIGNS, ZERO_ONE] * (not call.own_labels)])
            calls = (replace(call, labels=labels) for labels in labellings)
            report = agreed(
                imposed_report(partial(compiled(learner, each), case), str(each), self._plan)
                for each in calls
            )
            is_named = report is not None and report.likely in OTHER_LEARNERS
            is_guess = call.guessed or call.unlikeliness > 4
            if report is not None and (report.is_right or is_named or not is_guess):
                return report
        return None

    def _read(self, learner: PythonLearner) -> LearnerReading | None:
        trials = Trials(learner, self._plan.timeout, self._plan.demanded.bias_step != 0)
        reading, self._crashes[learner] = trials.reading(), trials.crashes
        self._ran[learner] = trials.ran
        if reading is None or reading.sighting.evidence.is_perfect:
            return reading
        # A helper that always updates is right, if its caller decides when.
        is_helper = reading.call.kept and any(each.calls(learner) for each in self._learners)
        # Weights that move wrongly, or never, are a learner's only if a line updates them.
        name, moves = last_word(reading.sighting.layout.names[0]), reading.sighting.evidence.steps
        is_meant = learner.updates(name) or (moves and role_of(name) == "weights")
        return reading if is_meant and not (is_helper and moves) else None

    def _or_script(
        self, file: Definitions, readings: list[LearnerReading], most: int
    ) -> list[LearnerReading]:
        """The file's own way of training, if that makes more sense than any call of ours."""
        scripts = list(islice(learners.in_statements(file), _MOST_SCRIPTS))
        plain = [s for s in scripts if not any(VARIANT.search(name_of(each)) for each in s.code)]
        for script in (plain or scripts)[:most]:
            reading = self._read(script)
            if reading and _merit(reading) > max(map(_merit, readings), default=()):
                readings = [reading]
            if any(map(_is_sure, readings)):
                break
        return readings

    def _chosen(self, found: list[LearnerReading]) -> list[LearnerReading]:
        """The innermost learners that run to the end or, if there are none, the outermost steps."""
        right = [each.learner for each in found if each.sighting.evidence.is_perfect]
        found = [
            r for r in found if r.learner in right or not any(e.calls(r.learner) for e in right)
        ]
        top = (
            [s for s in self._file.statements if not isinstance(s, DEFINITIONS)]
            if self._file
            else []
        )
        run = {name_of(each) for s in top if self._file for each in self._file.reach(s)}

        def is_wrapped(r: LearnerReading) -> bool:
            if _is_whole(r):
                return any(r.learner.calls(each.learner) for each in found)
            return any(each.learner.calls(r.learner) for each in found)

        for is_kept in (
            lambda r: r.sighting.evidence.steps,
            _is_whole,
            lambda r: not is_wrapped(r),
            lambda r: not VARIANT.search(str(r.learner)),
            lambda r: re.search(r"(?i)perceptron|pla(\b|_)", str(r.learner)),
            lambda r: r.learner.name in run,
        ):
            found = list(filter(is_kept, found)) or found
        return found

    def _reported(self, found: list[LearnerReading]) -> Report:
        """One report on what was found, or a question."""
        read = [each.learner for each in found]
        for learner in self._learners if not any(map(_is_whole, found)) else ():
            # A step that works does not excuse a loop around it that does not.
            is_outer = TRAINS.search(learner.name) and any(map(learner.calls, read))
            if self._crashes[learner] and learner not in read and (is_outer or not found):
                own = [each for each in self._crashes[learner] if _OWN_ERROR.match(each.message)]
                if own:
                    return Report(Verdict.CRASHED, own[0].message, stderr=own[0].stderr)
                if found:
                    return self._uncalled([learner])
        if not found:
            return self._uncalled(list(self._crashes))
        reports, names = [judged(each, self._plan) for each in found[:4]], list(map(str, read))
        variants = sorted(filter(VARIANT.search, set(map(str, self._learners)) - {*names}))
        notes = [f"not judged: {', '.join(variants)}"] * bool(variants)
        notes += [f"{', '.join(names[1:4])} had the same outcome"] * bool(names[1:])
        if len({each.is_right or each.verdict for each in reports}) == 1:
            return replace(reports[0], notes=(*reports[0].notes, *notes))
        listed = "; ".join(f"{name} ({r.verdict})" for name, r in zip(names, reports, strict=False))
        summary = f"it has more than one learner: {listed}. Which is meant? Name it, as in FILE:"
        return Report(Verdict.INCONCLUSIVE, summary + names[0], adapter=reports[0].adapter)

    def _uncalled(self, tried: list[PythonLearner]) -> Report:
        if self._file is not None and self._file.source.errors:
            error = self._file.source.errors[0]
            cell, line = self._file.source.place(error.lineno or 1)
            place = f"cell {cell}, " * (cell is not None) + f"line {line}"
            summary = f"it is not valid Python 3: {error.msg}, in {place}"
            return Report(Verdict.CRASHED, summary, stderr=error.text or "")
        if not tried:
            summary = "no code was found that updates weights"
            return Report(Verdict.INCONCLUSIVE, summary, adapter=_TEMPLATE)
        first = max(tried, key=lambda each: bool(TRAINS.search(each.name)))
        summary = f"no way was found to call {first} and get one weight for each feature"
        stderr = "".join(each.stderr for each in self._crashes[first][:1])
        return Report(Verdict.INCONCLUSIVE, summary, stderr=stderr, adapter=_TEMPLATE)


def _may_be_misread(report: Report, reading: LearnerReading) -> bool:
    """Whether it is a fault of no known kind, in the steps themselves."""
    is_known = report.likely is not None and report.likely.name != "updates-when-right"
    return not (is_known or reading.sighting.evidence.is_perfect)


def _is_whole(reading: LearnerReading) -> bool:
    return not reading.is_one_pass or reading.learner.has_while


def _is_sure(reading: LearnerReading) -> bool:
    """Whether it is whole, and the rows and labels plainly reached it."""
    evidence = reading.sighting.evidence
    is_reached = evidence.along_rows and not (evidence.is_deaf or reading.call.guessed)
    return _is_whole(reading) and bool(evidence.is_perfect or is_reached)


def _merit(reading: LearnerReading) -> tuple[bool, ...]:
    evidence = reading.sighting.evidence
    learns = evidence.steps > 0 and not evidence.is_deaf
    return learns, _is_whole(reading), evidence.is_perfect, evidence.along_rows > 0


def _excused(report: Report, file: Definitions | None) -> Report:
    """A name that only the top level sets is no fault of the file's."""
    missing = re.search(r"name '(\w+)' is not defined", report.summary)
    if file is None or missing is None or missing[1] not in file.skipped:
        return report
    why = file.failures.get(missing[1], "it is set by a statement that was not run")
    summary = f"it needs `{missing[1]}`, which could not be defined: {why}"
    return Report(Verdict.INCONCLUSIVE, summary, stderr=report.stderr, adapter=_TEMPLATE)
