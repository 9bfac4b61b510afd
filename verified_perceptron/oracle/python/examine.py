"""From Python code to a report: the documented call if that fits, and else one found by trial."""

import inspect
import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from verified_perceptron.oracle.judge import Judge, Plan
from verified_perceptron.oracle.python import learners
from verified_perceptron.oracle.python.calls import SIGNS
from verified_perceptron.oracle.python.definitions import Definitions
from verified_perceptron.oracle.python.imposed import StuckError
from verified_perceptron.oracle.python.judging import explained, if_right_as_watched, judged
from verified_perceptron.oracle.python.predict import is_predict
from verified_perceptron.oracle.python.roles import role_of
from verified_perceptron.oracle.python.search import Search, excused
from verified_perceptron.oracle.python.subject import LearnerReading
from verified_perceptron.oracle.python.trials import Trials
from verified_perceptron.oracle.report import Report, Verdict
from verified_perceptron.oracle.subjects.function import FunctionSubject
from verified_perceptron.oracle.subjects.results import CHANGED_INPUT

_DOCUMENTED = ["rows", "labels", "epochs"]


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
        return excused(plain.run(), file)
    if _parameter_names(subject) is None:
        return Search(learners.in_object(subject, name, file), plan, file).report(False)
    return excused(_documented_report(subject, name, plain, plan, file), file)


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
    return Search(found, plan, file).report(True)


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
