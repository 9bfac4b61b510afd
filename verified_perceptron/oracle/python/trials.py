"""Finding out by trial how to call a learner."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from operator import itemgetter

import numpy as np

from verified_perceptron.oracle import probes
from verified_perceptron.oracle.cases import Case, Crash, make_case, power_of_two
from verified_perceptron.oracle.python.calls import SIGNS, ZERO_ONE, Labels
from verified_perceptron.oracle.python.imposed import StuckError
from verified_perceptron.oracle.python.layout import best_sighting, returned_layout
from verified_perceptron.oracle.python.learners import PythonLearner
from verified_perceptron.oracle.python.stand_ins import separated_rows
from verified_perceptron.oracle.python.subject import LearnerReading, Watched, compiled, shaped
from verified_perceptron.oracle.python.watch import (
    Result,
    Survey,
    attempt,
    own_lines,
    survey,
    variables,
)
from verified_perceptron.oracle.python.ways import Progress, Way, Ways

# No two rows are parallel in any two columns. The first two columns separate them with no bias.
_ROWS = [(1, 3, -2), (5, 4, 7), (-4, -1, 3), (-2, -5, -9), (6, 7, -1), (7, 2, 4)]
_LABELS = (1, -1, 1, -1, 1, -1)
# A search has a budget. A call that raises costs 1, one that runs more, and one that learns most.
_BUDGET, _RUNS, _LEARNS, _LOOKS = 800, 25, 100, 100
# A loop that has made so many turns has begun to train.
_TURNS = 5
_ENDED = (9,)
_FEWEST_STEPS = 8  # two on each trial case


def trial_cases(width: int, height: int | None) -> list[Case]:
    """Separable, so that a loop with no limit ends. The small rows show a fixed threshold."""
    rows = [row[:width] for row in _ROWS]
    case = make_case("trial", rows, _LABELS, 7).taking(range(min(height or 6, 6)))
    small = make_case("trial", [[x * power_of_two(-3) for x in r] for r in rows[:2]], (1, -1), 7)
    cases = (shaped(each, width, height) for each in probes.and_mirrored(case, small))
    return [each for each in cases if each is not None]


def tall_case(width: int, height: int | None) -> Case:
    """Rows enough for a learner that splits them, or tells classes by position."""
    rows = separated_rows(width, height or 64)
    return make_case("trial", rows, [1 if first > 0 else -1 for first, *_ in rows], 7)


class Trials:
    """The trials of one learner. Some calls `ran` to their end."""

    def __init__(self, learner: PythonLearner, timeout: float, may_add_column: bool) -> None:
        self.learner, self._timeout, self._may_add_column = learner, timeout, may_add_column
        self.ran, self._crashes = list[Way](), dict[Way, tuple[Progress, Crash]]()
        self._progress: Progress = ()
        self._spent, text = 0, learner.text
        constants = re.findall(r"[<>]=? (-?\d*\.\d+|-?[1-9]\d*)\b(?! [-+*])", text)
        self._offsets = [-float(n) for n in dict.fromkeys(constants) if 0.01 <= abs(float(n)) < 99]

    def reading(self) -> LearnerReading | None:
        """The one that is most like a perceptron."""
        best = self._best(False)
        # A batch learner is right on a batch of one, so only one that never moves gets single rows.
        if not (best and best.sighting.evidence.steps):
            by_row = self._best(True)
            best = by_row if by_row and (by_row.sighting.evidence.along_rows or not best) else best
        if best is None:
            return None
        best = self._with_own_labels(self._with_bias(best))
        return self._with_result(self._with_limit(best))

    @property
    def crash(self) -> Crash | None:
        """The error of the call that got furthest before it raised one."""
        return max(self._crashes.values(), key=itemgetter(0), default=((), None))[1]

    @property
    def is_well_called(self) -> bool:
        """Whether no call ran, and a plain one got as far as any."""
        furthest = max((progress for progress, _ in self._crashes.values()), default=())
        ways = (way for way, (progress, _) in self._crashes.items() if progress == furthest)
        return not self.ran and any(w.call.unlikeliness < 2 and not w.call.guessed for w in ways)

    def _outcome(self, job: Callable[[], Result], is_guess: bool = False) -> Result | Crash:
        """A guess that hangs says nothing of the learner, and is not awaited for long."""
        outcome = attempt(job, self._timeout / (10 if is_guess else 1), 0, self.learner.names)
        crash = getattr(outcome, "error", None) or outcome
        if isinstance(crash, Crash) and (crash.cut_off or "MemoryError" in crash.message):
            self._spent += _BUDGET // 2
            if not is_guess:
                raise StuckError(crash)
        return outcome

    def _run(self, job: Callable[[], Watched]) -> Watched | None:
        outcome = self._outcome(job)
        return None if isinstance(outcome, Crash) or outcome.error else outcome

    def begun(self) -> Iterator[Way]:
        """Calls in which it may train, whatever becomes of the rows. The last gives it none."""
        yield from list({way.call.data: way for way in self.ran[::-1]}.values())[::-1][:2]
        yield from self._furthest()[: not self.ran]
        if self.learner.call.name != "script" and not self.ran:
            ways = Ways(self.learner, False, False)
            for way in islice(ways, _BUDGET // 10):
                self._surveyed(way, tall_case(way.width, way.height))
                ways.progress = self._progress
                if self._progress >= (0, _TURNS):
                    yield way
                    return

    def _furthest(self) -> list[Way]:
        """Of the calls that raised an error after some turns of a loop."""
        ranked = sorted(self._crashes, key=lambda way: self._crashes[way][0], reverse=True)
        return [way for way in ranked if self._crashes[way][0] >= (0, 2)]

    def _best(self, by_row: bool) -> LearnerReading | None:
        ways, found, self._spent = Ways(self.learner, by_row), list[LearnerReading](), 0
        due, labellings = time.monotonic() + self._timeout, self.learner.labellings
        for way in ways:
            if any(map(_is_perfect, found)) or self._spent > _BUDGET or time.monotonic() > due:
                break
            # The rarer labels are for a call that refuses the others.
            is_wanted = way.call.labels in labellings[:2] or not found
            if is_wanted and all(_leaves_open(each, way) for each in found):
                found += filter(None, [self._tried(way)])
                if way in self._crashes and way.width == 3 and not way.height:
                    ways.hint(self._crashes[way][1].message)
                ways.progress = self._progress
        best = max(found, key=self._rank, default=None)
        if best is None or not _is_perfect(best):
            # A call that raises an error does not take the place of one that learns to its end.
            near = [best.way] if best else []
            near += self._furthest()[: 0 if best and _learns(best) else 2]
            others = (self._tried(_relabelled(w, each), True) for w in near for each in labellings)
            best = next((each for each in others if each and _is_right(each)), best)
        if best is None or best.width != 3:
            return best
        wider = self._tried(best.way._replace(width=5), bool(best.error))
        is_alike = wider and wider.layout.names == best.layout.names
        is_any = wider and is_alike and _is_perfect(wider) >= _is_perfect(best)
        return replace(best, width=None) if is_any else best

    def _rank(self, reading: LearnerReading) -> tuple[float, ...]:
        evidence = reading.sighting.evidence
        is_hinted = reading.call.labels == self.learner.labellings[0]
        is_even = evidence.is_even and evidence.classes == 2
        likeness = evidence.along_rows > 0, evidence.quality > 0, reading.width == 3
        return (
            evidence.is_perfect,
            is_even,
            _learns(reading),
            is_hinted,
            *likeness,
            evidence.quality,
        )

    def _surveyed(self, way: Way, case: Case, done: int = 0) -> tuple[Survey, Crash | None]:
        train, seen = partial(compiled(self.learner, way.call), case), Survey()
        most, looks = max(way.width + 2, min(case.height, 9)), _LOOKS + 2 * (way.height or 0)
        job = partial(survey, train, most, looks, not self.learner.keeps_best, seen)
        crash = self._outcome(job, bool(way.call.guessed or not way.call.data))
        if not isinstance(crash, Crash):
            self._progress = _ENDED
            return seen, None
        carets = re.findall(r"(?m)^ +[~^]+$", crash.stderr)  # how far into each line
        turns = min(max(map(len, seen.values()), default=0), _TURNS)
        self._progress = (done, turns, len(seen), *own_lines(crash), *map(len, carets[:9]))
        self._crashes[way] = self._progress, crash
        return seen, crash

    def _tried(self, way: Way, may_raise: bool = False) -> LearnerReading | None:
        """None if it showed no weights or, unless it `may_raise`, raised an error."""
        surveys, error = list[tuple[Case, Survey]](), None
        self._spent += 1
        for case in trial_cases(way.width, way.height):
            seen, crash = self._surveyed(way, case, len(surveys))
            if crash and not may_raise:
                self._spent += _RUNS // 5 * len(surveys)
                return None
            surveys, error = [*surveys, (case, seen)], error or crash
        self.ran += [way] * (error is None)
        sighting = best_sighting(surveys, way.call.column, self._offsets)
        reading = sighting and LearnerReading(*way[:2], sighting, *way[2:], error=error)
        self._spent += _LEARNS if reading and _learns(reading) else _RUNS
        # A call that ends, having learned nothing, leads nowhere.
        self._progress = _ENDED if reading and _learns(reading) else ()
        return reading

    def _with_bias(self, reading: LearnerReading) -> LearnerReading:
        """With no bias, it was given a feature too many, or it expects a column of ones."""
        call, layout, width, way = reading.call, reading.layout, reading.width, reading.way
        if layout.bias or layout.offset or (width or 3) < 3:
            return reading
        way, may_raise = way._replace(width=(width or 4) - 1), bool(reading.error)
        narrower = self._tried(way, may_raise) if width else None
        if narrower and narrower.sighting.learns_bias:
            return narrower
        own = call.data and call.parameters[call.data[0]].table
        may_add = self._may_add_column and (own is None or not np.ptp(own, axis=0).all())
        for column in ("first", "last") if may_add else ():
            tried = self._tried(way._replace(call=replace(call, column=column)), may_raise)
            if tried and _is_perfect(tried) and not tried.layout.is_threshold:
                return replace(tried, width=width and width - 1)
        return reading

    def _with_own_labels(self, reading: LearnerReading) -> LearnerReading:
        """The labels that the file itself passes are part of the program, and may be wrong."""
        call, own = reading.call, ZERO_ONE if 0 in reading.call.own_labels else SIGNS
        if set(own) != call.own_labels or own == call.labels:
            return reading
        tried = self._tried(_relabelled(reading.way, own))
        is_spoiled = reading.sighting.evidence.is_perfect and not (tried and _is_right(tried))
        wanted = call.labels if is_spoiled else None
        return replace(reading, call=replace(call, labels=own), wanted_labels=wanted)

    def _with_limit(self, reading: LearnerReading) -> LearnerReading:
        """If no parameter is named as a limit, one may still act as one."""
        call = reading.call
        slow = [shaped(case, reading.width, reading.height) for case in probes.slow()[:2]]
        for at, each in sorted(enumerate(call.parameters), key=lambda p: not p[1].role):
            is_count = call.given[at] in ("2", "len(X)") or (
                type(each.value) is int and each.value > 0
            )
            if (
                call.has_limit
                or not is_count
                or each.role not in ("limit", "threshold", "labels", None)
            ):
                continue
            other = replace(reading, call=call.giving(at, "epochs"))
            for case in filter(None, slow):
                few, many = (
                    self._run(partial(other.watched, replace(case, epochs=n), 45 * case.height))
                    for n in (9, 40)
                )
                if few and many and many.states[: len(few.states)] == few.states != many.states:
                    return other
        return reading

    def _with_result(self, reading: LearnerReading) -> LearnerReading:
        """Run it to its end, to see where the weights come out and how it stops."""
        width, height, layout = reading.width or 3, reading.height, reading.sighting.layout
        cases, ended = trial_cases(width, height), list[Watched]()
        # One update gets these rows right, and leaves a bias.
        brief = shaped(trial_cases(width, None)[0].taking((0, 4, 3)), None, height) or cases[1]
        glance = self._run(partial(reading.watched, cases[0], awaits=False))
        is_counted = bool(glance and glance.is_settled)
        # Only a `while` can fail to end. A count may merely be long.
        may_hang = self.learner.has_while and reading.sighting.evidence.is_perfect
        with suppress(*[StuckError] * (is_counted and not may_hang)):
            runs = (
                self._run(partial(reading.watched, case))
                for case in (cases[0], *probes.and_mirrored(brief))
            )
            ended = [run for run in runs if run and run.scope is not None and run.states]
        if ended and not (self.learner.keeps_best or layout.names[0].startswith("dense(")):
            states = np.array([layout.arranged(run.states[-1]) for run in ended], float)
            states[:, -1] += layout.offset
            outputs = [variables(run.scope or {}, width + 2) for run in ended]
            returned, returns = returned_layout(layout, outputs, states)
            reading = replace(reading, returned=returned, returns=returns)
        slow = shaped(probes.slow()[0], reading.width, height)
        whole = slow and self._run(partial(reading.watched, slow, slow.height + 3, False))
        narrow = (
            (n, partial(reading.watched, trial_cases(n, height)[2], 9, False)) for n in (1, 2)
        )
        least = 1 if reading.width else next((n for n, job in narrow if self._run(job)), 3)
        is_once = whole and whole.scope is not None and not reading.call.has_limit
        return replace(
            reading,
            is_counted=is_counted and reading.returns == "last",
            least_width=least,
            is_one_pass=bool(reading.call.kept or is_once),
        )


def _leaves_open(reading: LearnerReading, way: Way) -> bool:
    """Once the data reaches it, only settings are left to try, and widths if it was too wide."""
    evidence, call = reading.sighting.evidence, way.call
    is_same_width = way.width == reading.width or evidence.along_rows < evidence.steps
    is_alike = call.data == reading.call.data and way.height == reading.height and is_same_width
    is_reached = _learns(reading) and 3 * evidence.along_rows > evidence.steps
    is_plainer = {*call.guessed} <= {*reading.call.guessed}
    return (is_alike and is_plainer) or not is_reached


def _relabelled(way: Way, labels: Labels) -> Way:
    return way._replace(call=replace(way.call, labels=labels))


def _is_perfect(reading: LearnerReading) -> bool:
    return reading.sighting.evidence.is_perfect


def _is_right(reading: LearnerReading) -> bool:
    evidence = reading.sighting.evidence
    is_cut_soon = reading.error and evidence.steps < _FEWEST_STEPS
    return evidence.is_perfect and evidence.classes == 2 and not is_cut_soon


def _learns(reading: LearnerReading) -> bool:
    evidence = reading.sighting.evidence
    return evidence.steps > 0 and not evidence.is_deaf
