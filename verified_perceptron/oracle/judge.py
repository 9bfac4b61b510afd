"""The whole examination: detect the convention, run the suite, reach a verdict."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from verified_perceptron.kernel.vectors import Number
from verified_perceptron.oracle.candidates import Candidates, WrongError
from verified_perceptron.oracle.cases import Case, magnitude
from verified_perceptron.oracle.convention import (
    Declarations,
)
from verified_perceptron.oracle.counterexample import Counterexample
from verified_perceptron.oracle.detect import Detector, survivors
from verified_perceptron.oracle.fault_reporter import CHANGED_CONVENTION, FaultReporter
from verified_perceptron.oracle.profile import Profile
from verified_perceptron.oracle.report import Report, Verdict
from verified_perceptron.oracle.session import CrashError, SubjectSession
from verified_perceptron.oracle.standard import Fit, Standard
from verified_perceptron.oracle.subjects.base import Subject
from verified_perceptron.oracle.suite import Effort, Suite
from verified_perceptron.oracle.unexplained import ignored_limit, nearest_fault, other_algorithm
from verified_perceptron.oracle.watched import WatchedDetector

# Past this work, a subject that was not written for the oracle may simply be slow.
_LARGE = 1000
_TO_WHOLE: tuple[Callable[[Number], int], ...] = (
    math.trunc,
    math.floor,
    round,
    lambda x: math.floor(2 * x + 1) // 2,
    lambda x: (2 * magnitude(x) + 1) // 2 * (1 if x > 0 else -1),
)


class Plan(NamedTuple):
    """What is declared and demanded of a subject, and how hard it is tried."""

    declared: Declarations
    demanded: Profile
    seed: int
    effort: Effort
    timeout: float


class Judge:
    """Judges one subject. Its `detector` has the answers to the probes, once they are all in."""

    def __init__(self, subject: Subject, plan: Plan) -> None:
        declared = replace(plan.declared, early_stop=plan.declared.early_stop or subject.may_stop)
        self.session, self._plan = SubjectSession(subject, declared), plan
        self.detector: Detector | None = None
        self.crash: CrashError | None = None
        self._notes: list[str] = []
        self.without_convention = cache(partial(self._finished, self._unexplained))

    def run(self) -> Report:
        """The report. A crash is a verdict too."""
        report = self.by_convention()
        return self.without_convention() if report is None else report

    def by_convention(self, may_be_weaker: bool = True) -> Report | None:
        """The report, if some convention explains its answers to the probes."""
        session, is_watched = self.session, self.session.subject.is_watched
        try:
            # First, since such subjects would hang on the inseparable probes, or be slow.
            first = other_algorithm if is_watched else ignored_limit
            if (report := None if session.declared.multiclass else first(session)) is not None:
                return self._finished(lambda: report)
            session.learn_what_it_accepts()
            self.detector = detector = (WatchedDetector if is_watched else Detector)(session)
            is_blind = session.declared.shuffles and not detector.pairs[0][1].tells_order
            if detector.flawed or detector.leaks or (is_blind and not may_be_weaker):
                return None
            found: list[Standard] = []
            for order in detector.orders():
                # Without a limit, small cases cannot tell one order from another.
                if not found or (order == "any-wrong" and not found[0].convention.is_determined):
                    found += detector.standards(order)
        except CrashError as error:
            self.crash = error
            return None
        return self._finished(partial(self._examine, detector, found)) if found else None

    def _finished(self, step: Callable[[], Report]) -> Report:
        session, subject = self.session, self.session.subject
        try:
            report = step()
        except CrashError as error:
            example, crash = Counterexample(error.case), error.crash
            test = example.command_test(subject.name) if subject.is_command else None
            report = Report(Verdict.CRASHED, crash.message, stderr=crash.stderr, test=test)
            report = replace(report, counterexample=example)
        return replace(report, subject=subject.name, declared=session.declared, cases=session.calls)

    def _unexplained(self) -> Report:
        is_asked = self.session.subject.is_watched or (self.crash and self.crash.crash.cut_off)
        if (report := None if is_asked else other_algorithm(self.session)) is not None:
            return report
        if self.crash or self.detector is None:
            raise self.crash or AssertionError
        found = nearest_fault(self.detector)
        return found if isinstance(found, Report) else self._examine(self.detector, found)

    def _examine(self, detector: Detector, standards: list[Standard]) -> Report:
        arithmetic = detector.arithmetic(standards)
        candidates = Candidates(detector, [replace(s, arithmetic=arithmetic) for s in standards])
        try:
            takes_fractions = self._sit(candidates)
        except WrongError as error:
            ranked = list(dict.fromkeys([*candidates.best(), *candidates.standards]))
            reporter = FaultReporter(self.session, ranked, detector.measure)
            leak = reporter.leak_among(candidates.pairs[:12])
            return reporter.report(error.wrong) if leak is None else leak
        return self._passed(candidates, takes_fractions)

    def _sit(self, candidates: Candidates) -> bool:
        """Put the whole suite to the subject. Returns whether it takes fractions."""
        plan, subject, probed = self._plan, self.session.subject, candidates.detector
        suite = Suite(candidates.standards[0], plan.seed, plan.effort, subject.is_watched)
        candidates.enter(probed.pairs)
        for number, cases in enumerate(suite.whole()):
            try:
                candidates.examine(cases)
            except CrashError as error:
                if not (subject.called and error.crash.cut_off and error.case.work > _LARGE):
                    raise
                self._notes = ["it is too slow for the largest cases, so they were left out"]
                break
            if number == 0:  # after the small cases, which make better counterexamples
                candidates.enter(probed.arithmetic_pairs)
        if takes_fractions := self._takes_fractions(candidates, suite):
            candidates.examine(suite.fractions())
        candidates.examine([case for case, _ in probed.pairs[::8]])
        return takes_fractions

    def _takes_fractions(self, candidates: Candidates, suite: Suite) -> bool:
        """A subject for whole numbers may refuse others, or make them whole as it reads them."""
        session, cases = self.session, self.session.fitting(suite.opening_fractions(), True)
        try:
            if session.subject.is_command:
                # A parser of whole numbers stops at the point, and then reads nonsense.
                pointed = [replace(case, as_floats=True) for case, _ in candidates.pairs[:12]]
                if not survivors(candidates.standards, session.ask(pointed)):
                    return False
            candidates.detector.measure(cases)
            pairs = session.ask(cases)
        except CrashError as error:
            if error.crash.cut_off and not session.subject.is_command:
                raise
            return False
        if not survivors(candidates.standards, pairs) and not session.subject.width:
            for to_whole in _TO_WHOLE:
                if survivors(candidates.standards, [(_mapped(c, to_whole), a) for c, a in pairs]):
                    return False
        candidates.enter(pairs)
        return True

    def _passed(self, candidates: Candidates, takes_fractions: bool) -> Report:
        session, standards = self.session, candidates.best()
        abilities: dict[str, Any] = {
            "integers_only": not takes_fractions,
            "needs_every_label": session.needs_every_label,
            "reinterpreted": session.subject.is_reinterpreted,
        }
        profile = replace(Profile.shared_by(standards), **abilities)
        possible = (replace(Profile.of(each), **abilities) for each in standards)
        if changed := min((self._plan.demanded.differences(each) for each in possible), key=len):
            return self._changed(candidates, profile, changed)
        fits = candidates.fits(standards[0])
        counts = Counter(fits)
        is_exact = not (counts[Fit.ROUNDED] or counts[Fit.TURNED])
        is_weaker = candidates.is_weaker()
        checked = len(fits) - counts[Fit.UNDECIDED]
        if not is_weaker and counts[Fit.UNDECIDED] > checked:
            return Report(
                Verdict.INCONCLUSIVE, "rounding hides its updates in most cases: use float64"
            )
        summary = f"all {checked:,} cases are {'possible' if is_weaker else 'exactly right'}"
        if not is_exact:
            summary = (
                f"right in all {checked:,} cases but for float error, which changes the weights "
                f"in {counts[Fit.ROUNDED]:,} and the updates in {counts[Fit.TURNED]:,}"
            )
        return Report(
            Verdict.CONFORMS if is_exact else Verdict.ROUNDING,
            summary,
            convention=profile,
            rounding=candidates.rounding_example(standards[0]),
            left_wrong=candidates.left_wrong() if session.declared.early_stop else None,
            weaker=is_weaker,
            notes=(
                *_notes(profile, session.declared, is_weaker, counts[Fit.UNDECIDED]),
                *self._notes,
            ),
        )

    def _changed(self, candidates: Candidates, profile: Profile, names: list[str]) -> Report:
        wanted, found = self._plan.demanded.to_json(), profile.to_json()
        changes = "; ".join(f"{name} is {found[name]}, not {wanted[name]}" for name in names)
        standard = candidates.best()[0]
        standard = replace(standard, convention=self._plan.demanded.imposed_on(standard.convention))
        wrong = [pair for pair in candidates.detector.pairs if standard.fit(*pair) == Fit.WRONG]
        report = Report(Verdict.FAULT, "", likely=CHANGED_CONVENTION)
        if wrong:
            reporter = FaultReporter(self.session, [standard], candidates.detector.measure)
            report = reporter.report(wrong, CHANGED_CONVENTION)
        summary = f"it is a right perceptron, but not of the convention demanded: {changes}"
        return replace(report, summary=summary, convention=profile)


def _mapped(case: Case, change: Callable[[Number], Number]) -> Case:
    return replace(case, rows=tuple(tuple(map(change, row)) for row in case.rows))


def _notes(profile: Profile, declared: Declarations, is_weaker: bool, undecided: int) -> list[str]:
    notes = {
        "the check was weaker: without its start and order, it was held only to what is true of "
        "every right run. Report them for an exact replay": is_weaker,
        "it may stop after any pass, so its stopping rule was not checked": (declared.early_stop),
        "it refuses fractions or makes them whole, so only whole numbers were checked": (
            profile.integers_only
        ),
        "it refuses data of one class, so no such case was checked": (
            profile.needs_every_label and not declared.multiclass
        ),
        "its answers fit more than one tie rule": profile.tie is None,
        f"{undecided:,} more cases allowed too many paths to follow; shorter ones took "
        "their place": undecided,
    }
    return [note for note, applies in notes.items() if applies]
