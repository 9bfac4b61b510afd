"""Reports on a learner's steps from imposed weights, for one that cannot be given the suite."""

import linecache
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from verified_perceptron.oracle.cases import Crash
from verified_perceptron.oracle.other_learners import OTHER_LEARNERS
from verified_perceptron.oracle.python.calls import SIGNS, ZERO_ONE
from verified_perceptron.oracle.python.imposed import Site
from verified_perceptron.oracle.python.roles import is_named
from verified_perceptron.oracle.python.sites import find_site
from verified_perceptron.oracle.python.step_rule import MISCOUNT, step_finding
from verified_perceptron.oracle.python.subject import compiled
from verified_perceptron.oracle.python.syntax import compared_words
from verified_perceptron.oracle.python.trials import tall_case
from verified_perceptron.oracle.python.ways import Way
from verified_perceptron.oracle.report import Report, SourceLine, Verdict

LEFT_OPEN = Report(Verdict.INCONCLUSIVE, "its steps do not show whether it is right")
NOT_ENDED = "it was not seen to end"
_OFF_BY_ONE = re.compile(
    r"range\(1, *[^\d\s](?!.*\+ *1)|range\((0, *)?[^,]*[-+] *1\)|\[(1:|:-1)\]:"
)
_MISCOUNTS = re.compile(r"range\((?:1, *([\w.]+)|(?:0, *)?([\w.]+) *[-+] *1)\)")
_WEAKER = (
    "the check was weaker: its steps and its stop were checked from weights imposed on it, but "
    "not each of its counts, its `predict` or other data. An adapter gets the whole suite"
)


def steps_report(train: Callable[[], object], how: str, due: float) -> Report | None:
    """The report on whatever `train` runs, if it runs a learner or raises an error."""
    site = find_site(train, due)
    if isinstance(site, Crash):
        return Report(Verdict.CRASHED, site.message, stderr=site.stderr, called=how)
    if site is None:
        return None
    if (found := step_finding(site)) is None:
        return LEFT_OPEN
    called = f"{how}; weights {', '.join(site.sizes)}"
    if found.fault is None and (head := _off_by_one(site)):
        limit = _MISCOUNTS.search(head.code)
        if limit and is_named(limit[1] or limit[2], "limit"):
            summary = "it does not make the number of passes that it is set to"
            return Report(Verdict.FAULT, summary, likely=MISCOUNT, where=head, called=called)
        summary = f"its steps are right, but `{head.code}` may make one turn too few or too many"
        return Report(Verdict.INCONCLUSIVE, summary, called=called)
    if found.fault is None:
        notes = _WEAKER, *[NOT_ENDED] * (not found.ends)
        return Report(Verdict.CONFORMS, found.text, weaker=True, notes=notes, called=called)
    where = found.where
    summary = "its steps are not those of a perceptron" + f": {found.text}" * (where is None)
    return Report(Verdict.FAULT, summary, likely=found.fault, where=where, called=called)


def _off_by_one(site: Site) -> SourceLine | None:
    """The head of such a loop. Only of a limit is it known what it should run through."""
    for file, _, line in (site.loop, *site.passes):
        if _OFF_BY_ONE.search(code := linecache.getline(file, line).strip()):
            return SourceLine(file, line, code, "this loop makes a turn more or less than that")
    return None


def agreed(reports: Iterable[Report | None]) -> Report | None:
    """Of several guesses at its data: one that no other could change, or the commonest fault."""
    faults = []
    for report in reports:
        if report is None or report is LEFT_OPEN or report.verdict == Verdict.CRASHED:
            continue
        if report.likely in (None, *OTHER_LEARNERS):
            return report
        faults.append(report)
    counts = Counter(each.likely for each in faults)
    return max(faults, key=lambda each: counts[each.likely], default=None)


def by_calls(ways: Iterable[Way], timeout: float, may_relabel: bool) -> Report | None:
    """By calls that began to train, whatever became of the rows. A guess can show no fault."""
    due = time.monotonic() + timeout
    for learner, call, width, height in ways:
        case = tall_case(width, height)
        labellings = dict.fromkeys(
            [call.labels, *[SIGNS, ZERO_ONE] * (may_relabel and not call.own_labels)]
        )
        calls = (replace(call, labels=labels) for labels in labellings)
        trains = ((partial(compiled(learner, each), case), str(each)) for each in calls)
        report = agreed(steps_report(*each, due) for each in trains)
        is_guess = call.guessed or call.unlikeliness > 2 or compared_words(learner.code)
        if report is not None and (report.likely in (None, *OTHER_LEARNERS) or not is_guess):
            return report
    return None
