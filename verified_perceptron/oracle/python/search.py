"""The search for the one learner among a file's functions, classes and statements."""

import ast
import re
import time
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import islice

from verified_perceptron.oracle.cases import Crash
from verified_perceptron.oracle.fault_reporter import LEAK
from verified_perceptron.oracle.judge import Plan
from verified_perceptron.oracle.other_learners import OTHER_LEARNERS
from verified_perceptron.oracle.python import learners
from verified_perceptron.oracle.python.by_steps import NOT_ENDED, by_calls
from verified_perceptron.oracle.python.choice import (
    by_name,
    candidates,
    likeliest,
    likeness,
    plausible,
)
from verified_perceptron.oracle.python.definitions import Definitions
from verified_perceptron.oracle.python.imposed import StuckError
from verified_perceptron.oracle.python.judging import ERRS_AND_DIFFERS, judged
from verified_perceptron.oracle.python.learners import TRAINS, VARIANT, PythonLearner
from verified_perceptron.oracle.python.own_errors import is_own_error
from verified_perceptron.oracle.python.own_run import OwnRun
from verified_perceptron.oracle.python.roles import last_word, role_of
from verified_perceptron.oracle.python.stand_ins import stand_ins
from verified_perceptron.oracle.python.step_rule import MISCOUNT, NAMED_MARGIN
from verified_perceptron.oracle.python.subject import HEADER, LearnerReading
from verified_perceptron.oracle.python.syntax import name_of
from verified_perceptron.oracle.python.trials import Trials
from verified_perceptron.oracle.python.ways import Way
from verified_perceptron.oracle.report import Report, Verdict

_MOST_SCRIPTS, _MOST_CALLS = 8, 8
_SEVERAL = "it has more than one learner"
TEMPLATE = f"""{HEADER}
    # rows is a list of lists, and each label is -1 or 1. Train for that many passes.
    return weights, bias
"""


class Search:
    """By cases of ours if it can be given them, and otherwise by its steps."""

    def __init__(self, found: list[PythonLearner], plan: Plan, file: Definitions | None) -> None:
        self._learners, self._plan, self._file = found, plan, file
        self._trials: dict[PythonLearner, Trials] = {}
        self._readings: list[LearnerReading] = []
        self._passed_over: list[str] = []

    def report(self, with_scripts: bool) -> Report:
        """`with_scripts` lets it run the file's own statements."""
        file = self._file if with_scripts else None
        own_run = OwnRun(file, self._plan.timeout) if file else None
        with next(stand_ins(file.source))[0].installed() if file else nullcontext():
            report = self._by_cases(own_run)
            return report if self._plan.declared.multiclass else self._by_steps(report, own_run)

    def _by_cases(self, own_run: OwnRun | None) -> Report:
        try:
            found = candidates([r for r in map(self._read, self._learners) if r], self._learners)
            self._readings = by_name(found, self._file)
            self._passed_over = [str(each.learner) for each in found]
            if crash := self._own_error(self._learners):
                return excused(_crashed(crash), self._file)
            if own_run and not any(map(_is_sure, self._readings)):
                if (own := own_run.on_own_data) is not None and own.likely in OTHER_LEARNERS:
                    return own
                self._try_scripts(_MOST_SCRIPTS if own is None else 2)
        except StuckError as error:
            return _crashed(error.crash)
        return excused(self._reported(self._readings), self._file)

    def _by_steps(self, report: Report, own_run: OwnRun | None) -> Report:
        """The report again, unless it is open or may come from a wrong reading."""
        is_fault = report.verdict == Verdict.FAULT
        if report.is_right or _SEVERAL in report.summary or (is_fault and self._is_known(report)):
            return report
        # Its steps are known to be right, so they would only hide what else is wrong.
        is_error = report.verdict == Verdict.CRASHED and any(r.error for r in self._readings)
        if is_error or report.summary == ERRS_AND_DIFFERS:
            return report
        other = own_run.on_any_data if own_run else None
        is_own = is_own_error(Crash(report.summary, report.stderr), self._file)
        if other is None and not is_own:
            with suppress(StuckError):
                ways = islice(self._begun(), 1 if is_fault else _MOST_CALLS)
                other = by_calls(ways, self._plan.timeout, may_relabel=not is_fault)
        if is_fault:
            other = self._against_fault(report, other)
        elif report.verdict == Verdict.CRASHED and other is not None:
            is_judged = other.verdict == Verdict.FAULT or other.is_right
            other = other if is_judged and NOT_ENDED not in other.notes else None
        if other is not None and other.is_right and self._plan.demanded.settled():
            summary = "its steps are right, but only an adapter can show its convention"
            other = Report(Verdict.INCONCLUSIVE, summary, called=other.called)
        if other is not None and other.verdict == Verdict.INCONCLUSIVE:
            return replace(other, adapter=report.adapter or TEMPLATE)
        return report if other is None else other

    def _is_known(self, report: Report) -> bool:
        """Whether the fault is of a kind that no wrong reading would give."""
        if report.likely is LEAK:
            return all(each.call.name != "script" for each in self._readings)
        if any(r.has_other_order and r.sighting.evidence.is_perfect for r in self._readings):
            return False
        return report.likely is not None and report.likely.name != "updates-when-right"

    def _against_fault(self, report: Report, by_steps: Report | None) -> Report | None:
        """What takes the place of a fault of no known kind. The suite finds more than steps do."""
        is_perfect = all(each.sighting.evidence.is_perfect for each in self._readings)
        is_followed = not any(each.has_other_order for each in self._readings)
        if by_steps is not None and by_steps.verdict == Verdict.FAULT:
            # Steps that were seen to be right are better evidence than imposed ones.
            if is_followed or not is_perfect:
                return None
            if getattr(by_steps.likely, "name", "") not in ("stops-early", MISCOUNT.name):
                by_steps = None
        elif is_perfect and is_followed and report.likely is not LEAK:
            return by_steps if by_steps and NAMED_MARGIN in by_steps.summary else None
        elif any(
            0 < r.sighting.evidence.along_rows < r.sighting.evidence.steps for r in self._readings
        ):
            by_steps = None  # some of its steps are no rows, which imposed weights cannot show
        summary = "it is no perceptron as it was read, but its steps did not bear that out"
        open_report = Report(Verdict.INCONCLUSIVE, summary, called=report.called)
        return open_report if by_steps is None else by_steps

    def _begun(self) -> Iterator[Way]:
        """The calls most likely to be right first."""
        yield from (each.way for each in self._readings[:1])
        for each in sorted(plausible(list(self._trials)), key=likeness, reverse=True):
            yield from self._trials[each].begun()

    def _read(self, learner: PythonLearner) -> LearnerReading | None:
        trials = Trials(learner, self._plan.timeout, self._plan.demanded.bias_step != 0)
        self._trials[learner], reading = trials, trials.reading()
        if reading is None or reading.sighting.evidence.is_perfect:
            return reading
        # A helper that always updates is right, if its caller decides when.
        source = self._file.source.text if self._file else learner.text
        is_helper = reading.call.kept and re.search(rf"(?<!def )\b{learner.name}\(", source)
        # Weights that move wrongly, or never, are a learner's only if a line updates them.
        name, moves = last_word(reading.sighting.layout.names[0]), reading.sighting.evidence.steps
        is_meant = learner.updates(name) or (moves and role_of(name) == "weights")
        return reading if is_meant and not (is_helper and moves) else None

    def _try_scripts(self, most: int) -> None:
        """Take the file's own way of training, if that makes more sense than any call of ours."""
        assert self._file is not None
        meant = plausible(self._learners)
        others = {p for each in self._learners if each not in meant for p in ast.walk(each.code[0])}
        found = (each for each in learners.in_statements(self._file) if each.code[0] not in others)
        scripts = list(islice(found, _MOST_SCRIPTS))
        plain = [s for s in scripts if not any(VARIANT.search(name_of(each)) for each in s.code)]
        due = time.monotonic() + self._plan.timeout
        for script in (plain or scripts)[:most]:
            reading = self._read(script)
            if reading and _merit(reading) > max(map(_merit, self._readings), default=()):
                self._readings = [reading]
            if any(map(_is_sure, self._readings)) or time.monotonic() > due:
                break

    def _own_error(self, tried: list[PythonLearner]) -> Crash | None:
        """That of the learner that is meant: one that was read, or else one that could not be."""
        for error in (each.error for each in self._readings[:1]):
            if error and is_own_error(error, self._file, True):
                return error
        read = [each.learner for each in self._readings]
        if any(each.is_whole for each in self._readings):
            return None
        for each in (each for each in likeliest(tried, read) if each not in read):
            trials, is_outer = self._trials[each], not read or any(map(each.calls, read))
            crash = trials.crash
            if is_outer and crash and is_own_error(crash, self._file, trials.is_well_called):
                return crash
        return None

    def _reported(self, found: list[LearnerReading]) -> Report:
        """One report on what was found, or a question."""
        read = [each.learner for each in found]
        if not found and (crash := self._own_error(list(self._trials))):
            return _crashed(crash)
        if not any(each.is_whole for each in found):
            # A step that works does not excuse a loop around it that does not.
            outer = (e for e in self._learners if e not in read and any(map(e.calls, read)))
            failed = [e for e in outer if TRAINS.search(e.name) and self._trials[e].crash]
            if failed:
                return self._uncalled(failed)
        if not found:
            return self._uncalled(list(self._trials))
        reports, names = [judged(each, self._plan) for each in found[:4]], list(map(str, read))
        others = [*filter(VARIANT.search, map(str, self._learners)), *self._passed_over]
        variants = sorted({*others} - {*names})
        notes = [f"not judged: {', '.join(variants)}"] * bool(variants)
        notes += [f"{', '.join(names[1:4])} had the same outcome"] * bool(names[1:])
        if len({each.is_right or each.verdict for each in reports}) == 1:
            return replace(reports[0], notes=(*reports[0].notes, *notes))
        listed = "; ".join(f"{name} ({r.verdict})" for name, r in zip(names, reports, strict=False))
        summary = f"{_SEVERAL}: {listed}. Which is meant? Name it, as in FILE:"
        return Report(Verdict.INCONCLUSIVE, summary + names[0], adapter=reports[0].adapter)

    def _uncalled(self, tried: list[PythonLearner]) -> Report:
        if self._file is not None and self._file.source.errors:
            error = self._file.source.errors[0]
            cell, line = self._file.source.place(error.lineno or 1)
            place = f"cell {cell}, " * (cell is not None) + f"line {line}"
            summary = f"it is not valid Python 3: {error.msg}, in {place}"
            return Report(Verdict.CRASHED, summary, stderr=error.text or "")
        if self._file is not None and (name := self._file.undefined_learner):
            return Report(Verdict.CRASHED, f"defining {name} raised {self._file.failures[name]}")
        if not tried:
            summary = "no code was found that updates weights"
            return Report(Verdict.INCONCLUSIVE, summary, adapter=TEMPLATE)
        first = max(tried, key=likeness)
        summary = f"no way was found to call {first} and get one weight for each feature"
        stderr = getattr(self._trials[first].crash, "stderr", "")
        return Report(Verdict.INCONCLUSIVE, summary, stderr=stderr, adapter=TEMPLATE)


def _crashed(crash: Crash) -> Report:
    return Report(Verdict.CRASHED, crash.message, stderr=crash.stderr)


def _is_sure(reading: LearnerReading) -> bool:
    """Whether it is whole, and the rows and labels plainly reached it."""
    evidence = reading.sighting.evidence
    is_reached = evidence.along_rows and not (evidence.is_deaf or reading.call.guessed)
    return reading.is_whole and bool(evidence.is_perfect or is_reached)


def _merit(reading: LearnerReading) -> tuple[bool, ...]:
    evidence = reading.sighting.evidence
    learns = evidence.steps > 0 and not evidence.is_deaf
    return learns, reading.is_whole, evidence.is_perfect, evidence.along_rows > 0


def excused(report: Report, file: Definitions | None) -> Report:
    """A name that only the top level sets is no fault of the file's."""
    missing = re.search(r"name '(\w+)' is not defined", report.summary)
    if file is None or missing is None or missing[1] not in file.skipped:
        return report
    why = file.failures.get(missing[1], "it is set by a statement that was not run")
    summary = f"it needs `{missing[1]}`, which could not be defined: {why}"
    return Report(Verdict.INCONCLUSIVE, summary, stderr=report.stderr, adapter=TEMPLATE)
