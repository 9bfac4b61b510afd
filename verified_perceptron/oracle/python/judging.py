"""Judging a learner once it is known how to call it: the verdict, its line and its `predict`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from verified_perceptron.oracle.cases import Crash
from verified_perceptron.oracle.diagnose import Likely
from verified_perceptron.oracle.fault_reporter import LEAK
from verified_perceptron.oracle.judge import Judge, Plan
from verified_perceptron.oracle.known_faults import FAULTS
from verified_perceptron.oracle.python.line import faulty_line
from verified_perceptron.oracle.python.predict import Finding, check_predict
from verified_perceptron.oracle.python.subject import LearnerReading, ReadSubject
from verified_perceptron.oracle.python.watch import attempt
from verified_perceptron.oracle.report import Report, Verdict

# A test that a score of 0 fails, and that does more than give a label.
_IS_STRICT = re.compile(r"if .* < 0(\.0)?:\n(?!\s*(return|\w+ =) -?[01]\b)")
ERRS_AND_DIFFERS = "it raised an error on some cases, and no convention explains the rest"
_PREDICT = Likely("predict-disagrees", "its training is right, but its predictions do not follow")


def judged(reading: LearnerReading, plan: Plan, is_reinterpreted: bool = False) -> Report:
    """The report on the learner, read this way or with a threshold that the trials missed."""
    if doubt := _unreached(reading):
        return _left_open(reading, doubt)
    if plan.declared.threshold and reading.returned and reading.layout.is_threshold:
        plan = plan._replace(declared=replace(plan.declared, threshold=False))
    judge, report = _first_report(reading, plan, is_reinterpreted)
    for other in () if report is not None and report.is_right else _shifted(reading):
        rival, rivals = _first_report(other, plan, is_reinterpreted)
        if rivals is not None and (rivals.is_right or rivals.is_other_convention):
            return explained(rivals, rival, other, plan)
    report = judge.without_convention() if report is None else report
    fixed = {"many-features": reading.width, "many-rows": reading.height}
    if report.likely and fixed.get(report.likely.name):  # each of its cases is that large
        report = replace(report, likely=None)
    if report.verdict == Verdict.FAULT and reading.wanted_labels:
        text = "it is written for labels {} and {}, but its own file gives it {} and {}"
        text = text.format(*reading.wanted_labels, *reading.call.labels)
        report = replace(report, likely=Likely("other-labels", text))
    elif not report.is_right and (doubt := _doubt(reading, report, judge)):
        return _left_open(reading, doubt)
    return explained(report, judge, reading, plan)


def if_right_as_watched(reading: LearnerReading, plan: Plan) -> Report | None:
    """The report, unless watching it shows no right perceptron either."""
    judge = Judge(ReadSubject(reading, True, plan.timeout, plan.seed), plan)
    report = judge.by_convention()
    is_right = report is not None and (report.is_right or report.is_other_convention)
    return explained(report, judge, reading, plan) if report is not None and is_right else None


def _first_report(
    reading: LearnerReading, plan: Plan, is_reinterpreted: bool
) -> tuple[Judge, Report | None]:
    """By its results if a convention explains them, since larger cases can then be tried."""
    is_regular = reading.returned and reading.takes_any_shape and reading.call.has_limit
    is_regular = is_regular and reading.sighting.evidence.is_perfect and not plan.declared.shuffles
    for is_watched in (False, True) if is_regular else (True,):
        subject = ReadSubject(reading, is_watched, plan.timeout, plan.seed)
        subject.is_reinterpreted = is_reinterpreted
        report = (judge := Judge(subject, plan)).by_convention()
        if report is not None and report.verdict != Verdict.CRASHED:
            break
    return judge, report


def _shifted(reading: LearnerReading) -> Iterator[LearnerReading]:
    sighting, returned = reading.sighting, reading.returned
    for offset in sighting.offsets if sighting.evidence.is_even else ():
        if offset != sighting.layout.offset:
            seen = sighting._replace(layout=replace(sighting.layout, offset=offset))
            yield replace(
                reading, sighting=seen, returned=returned and replace(returned, offset=offset)
            )


def _left_open(reading: LearnerReading, doubt: str) -> Report:
    return Report(Verdict.INCONCLUSIVE, doubt, called=str(reading), adapter=reading.text())


def _unreached(reading: LearnerReading) -> str | None:
    """What shows that the rows or the labels did not reach it."""
    evidence = reading.sighting.evidence
    if not (
        evidence.steps or (reading.sighting.is_by_row and _IS_STRICT.search(reading.learner.text))
    ):
        return "its weights were never seen to move"
    if evidence.is_deaf:
        return "the labels that it was given made no difference: it may use others, or other data"
    return None


def _doubt(reading: LearnerReading, report: Report, judge: Judge) -> str | None:
    """Why what looks like a fault may come from how it was called or read."""
    sighting, text = reading.sighting, reading.learner.text
    evidence, guessed = sighting.evidence, reading.call.guessed
    if sighting.layout.names[0].endswith("[-1]") and ("argmax" in text or ".append(" not in text):
        return "it may have a weight vector for each class: see --multiclass"
    if (
        report.verdict != Verdict.FAULT
        or report.is_other_convention
        or (
            report.likely
            and report.likely.name in (*FAULTS, "least-squares", "logistic-unit", LEAK.name)
        )
    ):
        return None
    is_untimely = evidence.is_even and evidence.early
    doubts = {
        "its weights do not move along the rows that it was given: it may scale them, or use "
        "other data": evidence.steps and not evidence.along_rows,
        "it seems to compare scores with a threshold that it works out, and not with 0": (
            is_untimely and evidence.early == 1
        ),
        "it seems to keep a margin, which --margin declares": is_untimely
        and sighting.has_threshold,
        "it returns other weights than its last: it may average them in its own way": (
            evidence.is_perfect and reading.returns == "other"
        ),
        ERRS_AND_DIFFERS: (evidence.is_perfect and getattr(judge.session.subject, "errors", None)),
        "it is no perceptron as it was called, but that call was a guess": (
            reading.call.unlikeliness > 2 and not evidence.is_even
        ),
        "it seems to train on only some of the rows": re.search("train_test_split|KFold", text),
        f"it is no perceptron as it was called, but the meaning of `{''.join(guessed[:1])}` was "
        "guessed": guessed,
    }
    return next((doubt for doubt, applies in doubts.items() if applies), None)


def explained(report: Report, judge: Judge, reading: LearnerReading, plan: Plan) -> Report:
    """With how it was called, and with its faulty line or the check of its `predict`."""
    subject, example = judge.session.subject, report.counterexample
    if subject.called:
        report = replace(report, called=subject.called, adapter=reading.text())

    def guarded(job: Callable[[], Any], seed: int) -> Any:
        result = attempt(job, plan.timeout, seed, reading.learner.names)
        return None if isinstance(result, Crash) else result

    if example and example.run and report.likely is not LEAK and not report.is_other_convention:
        (convention, case, seed), name = example.run, report.likely.name if report.likely else ""
        where = guarded(
            lambda: faulty_line(reading, convention, case, example.got or (), name), seed
        )
        return replace(report, where=where)
    if not (report.is_right and (profile := report.convention)):
        return report
    finding = guarded(lambda: check_predict(reading, profile.tie), plan.seed) or Finding()
    if finding.fault:
        summary = f"{finding.name} does not agree with its own weights"
        report = replace(report, verdict=Verdict.FAULT, summary=summary, rounding=None)
        return replace(report, likely=_PREDICT, where=finding.fault)
    outcome = (
        "agrees with its weights"
        if finding.is_called
        else "could not be called, so it was not checked"
    )
    notes = [f"{finding.name} {outcome}"] * bool(finding.name)
    if isinstance(subject, ReadSubject) and subject.errors:
        count, first = len(subject.errors), subject.errors[0].message
        notes.append(f"{count:,} cases were checked only as far as an error. In the first, {first}")
    is_weaker = report.weaker or reading.error is not None
    return replace(report, notes=(*report.notes, *notes), weaker=is_weaker)
