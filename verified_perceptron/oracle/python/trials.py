"""Finding out by trial how to call a learner."""

import random
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple, TypeVar, cast

import numpy as np

from verified_perceptron.oracle import probes
from verified_perceptron.oracle.cases import Case, Crash, make_case, power_of_two
from verified_perceptron.oracle.python.calls import SIGNS, ZERO_ONE, Call, Labels, calls
from verified_perceptron.oracle.python.imposed import StuckError
from verified_perceptron.oracle.python.layout import best_sighting, returned_layout
from verified_perceptron.oracle.python.learners import PythonLearner
from verified_perceptron.oracle.python.subject import LearnerReading, Watched, compiled, shaped
from verified_perceptron.oracle.python.watch import Survey, attempt, survey, variables

Result = TypeVar("Result")
Shape = tuple[int, int | None]
# No two rows are parallel in any two columns. The first two columns separate them with no bias.
_ROWS = [(1, 3, -2), (5, 4, 7), (-4, -1, 3), (-2, -5, -9), (6, 7, -1), (7, 2, 4)]
_LABELS = (1, -1, 1, -1, 1, -1)
_GIVES_ZERO = re.compile(
    r"else:?\s+(\w+ = )?0|1(\.0?)?, 0(\.0?)?\)|0, 1\)|return 0|astype\("
    r"|(int|float)\(.*[<>]|heaviside|exp\("
)
_GIVES_MINUS_ONE = re.compile(r"(else|return| =) -1|1(\.0?)?, -1|-1(\.0?)?, 1|sign\(")
_REFUSES_LABELS = re.compile(r"(?i)label|class|target|Assertion|KeyError|Unbound|NoneType")
# A search has a budget. A call that raises costs 1, one that runs more, and one that learns most.
_BUDGET, _RUNS, _LEARNS, _LOOKS = 800, 25, 100, 300


class Begun(NamedTuple):
    """A call in which a loop turned, with the shape of its rows."""

    learner: PythonLearner
    call: Call
    width: int
    height: int | None


def trial_cases(width: int, height: int | None) -> list[Case]:
    """Separable, so that a loop with no limit ends. The small rows show a fixed threshold."""
    rows = [row[:width] for row in _ROWS]
    case = make_case("trial", rows, _LABELS, 7).taking(range(min(height or 6, 6)))
    small = make_case("trial", [[x * power_of_two(-3) for x in r] for r in rows[:2]], (1, -1), 7)
    cases = (shaped(each, width, height) for each in probes.and_mirrored(case, small))
    return [each for each in cases if each is not None]


def tall_case(width: int, height: int | None) -> Case:
    """Rows enough for a learner that splits them, or tells classes by position."""
    draw = random.Random(0)
    rows = [[draw.randint(-9, 9) for _ in range(width)] for _ in range(height or 64)]
    labels = [(-1) ** at for at in range(len(rows))]
    rows = [[y * (1 + abs(first)), *rest] for (first, *rest), y in zip(rows, labels, strict=True)]
    return make_case("trial", rows, labels, 7)


class Trials:
    """The trials of one learner. Some calls `ran` to their end, and some had only `begun`."""

    def __init__(self, learner: PythonLearner, timeout: float, may_add_column: bool) -> None:
        self.learner, self._timeout, self._may_add_column = learner, timeout, may_add_column
        self.ran, self.begun = list[Begun](), list[Begun]()
        self.crashes, self._spent, text = list[Crash](), 0, learner.text
        # If every call goes wrong, the source says more of the labels than the steps do.
        is_zero_one = _GIVES_ZERO.search(text) and not _GIVES_MINUS_ONE.search(text)
        self._labellings = (ZERO_ONE, SIGNS) if is_zero_one else (SIGNS, ZERO_ONE)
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

    def _run(self, job: Callable[[], Result]) -> Result | None:
        outcome = attempt(job, self._timeout, 0, self.learner.names)
        if isinstance(result := getattr(outcome, "error", None) or outcome, Crash):
            if result.cut_off or "MemoryError" in result.message:
                raise StuckError(result)
            self.crashes.append(result)
            return None
        return cast(Result, result)

    def _shapes(self) -> list[tuple[int, Shape]]:
        """With how unlikely each is: any shape first, then those that its file suggests."""
        parameters = self.learner.call.parameters
        tables = [table for each in parameters if (table := each.table) is not None]
        sizes = [int(n) for n in re.findall(r"(?<=[(,]) ?(\d{1,3})(?=[,)])", self.learner.text)]
        sizes += [each.value for each in parameters if type(each.value) is int]
        own = (table.shape[1] - less for table in tables for less in (0, 1))
        widths = [3, 2, *own, 4, 5, *(n - less for n in sizes for less in (0, 1))]
        # Rising, since rows past those that it reads would not be missed.
        heights = {*map(len, tables), *(m for n in sizes for m in (n, n + 1, 2 * n))}
        some = [None, *sorted(n for n in heights if 2 < n <= 1000)]
        shapes = product(
            enumerate(dict.fromkeys(n for n in widths if 1 < n < 999)), enumerate(some)
        )
        return [(i + j + 2 * (j > 0), (width, height)) for (i, width), (j, height) in shapes]

    def _best(self, by_row: bool) -> LearnerReading | None:
        ways = product(calls(self.learner.call, self.learner.text, by_row), self._shapes())
        found, self._spent = list[LearnerReading](), 0
        due = time.monotonic() + self._timeout
        for call, (_, shape) in sorted(ways, key=lambda way: way[0].unlikeliness + way[1][0]):
            if self._spent > _BUDGET or any(each.sighting.evidence.is_perfect for each in found):
                break
            if time.monotonic() < due and all(_leaves_open(each, call, shape) for each in found):
                found += self._labelled(call, shape, self._labellings)
        if not found:
            return None
        best = max(found, key=self._rank)
        if not best.sighting.evidence.is_perfect:
            rarer = (1, 2), (2, 1), *self.learner.word_labels
            others = self._labelled(best.call, (best.width or 3, best.height), rarer)
            best = next((each for each in others if _is_right(each)), best)
        wider = self._tried(best.call, 5, best.height) if best.width == 3 else None
        is_any = wider and wider.layout.names == best.layout.names
        is_any = (
            is_any
            and wider
            and wider.sighting.evidence.is_perfect >= best.sighting.evidence.is_perfect
        )
        return replace(best, width=None) if is_any else best

    def _rank(self, reading: LearnerReading) -> tuple[float, ...]:
        evidence, is_hinted = reading.sighting.evidence, reading.call.labels == self._labellings[0]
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

    def _labelled(
        self, call: Call, shape: Shape, labellings: tuple[Labels, ...]
    ) -> list[LearnerReading]:
        found = []
        for labels in labellings:
            if reading := self._tried(replace(call, labels=labels), *shape):
                found.append(reading)
                if reading.sighting.evidence.is_perfect:
                    break
            elif self.crashes and not _REFUSES_LABELS.search(self.crashes[-1].message):
                break
        return found

    def _tried(self, call: Call, width: int, height: int | None) -> LearnerReading | None:
        """None if it raised, or showed no weights."""
        surveys: list[tuple[Case, Survey]] = []
        way = Begun(self.learner, call, width, height)
        train, self._spent = compiled(self.learner, call), self._spent + 1
        for case in trial_cases(width, height):
            most, looks = max(width + 2, min(case.height, 9)), _LOOKS + 4 * (height or 0)
            job = partial(survey, partial(train, case), most, looks, not self.learner.keeps_best)
            if self._run(partial(job, seen := Survey())) is None:
                self.begun += [way] * any(len(looks) > 4 for looks in seen.values())
                self._spent += _RUNS // 5 * len(surveys)
                return None
            surveys.append((case, seen))
        self.ran.append(way)
        sighting = best_sighting(surveys, call.column, self._offsets)
        reading = sighting and LearnerReading(self.learner, call, sighting, width, height)
        self._spent += _LEARNS if reading and _learns(reading) else _RUNS
        return reading

    def _with_bias(self, reading: LearnerReading) -> LearnerReading:
        """With no bias, it was given a feature too many, or it expects a column of ones."""
        call, layout, width = reading.call, reading.layout, reading.width
        if layout.bias or layout.offset or (width or 3) < 3:
            return reading
        narrower = self._tried(call, width - 1, reading.height) if width else None
        if narrower and narrower.sighting.learns_bias:
            return narrower
        own = call.parameters[call.data[0]].table
        may_add = self._may_add_column and (own is None or not np.ptp(own, axis=0).all())
        for column in ("first", "last") if may_add else ():
            tried = self._tried(replace(call, column=column), (width or 4) - 1, reading.height)
            if tried and tried.sighting.evidence.is_perfect and not tried.layout.is_threshold:
                return replace(tried, width=width and width - 1)
        return reading

    def _with_own_labels(self, reading: LearnerReading) -> LearnerReading:
        """The labels that the file itself passes are part of the program, and may be wrong."""
        call, own = reading.call, ZERO_ONE if 0 in reading.call.own_labels else SIGNS
        if set(own) != call.own_labels or own == call.labels:
            return reading
        tried = self._tried(replace(call, labels=own), reading.width or 3, reading.height)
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
        if ended and not self.learner.keeps_best:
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


def _leaves_open(reading: LearnerReading, call: Call, shape: Shape) -> bool:
    """Once the data reaches it, only settings are left to try, and widths if it was too wide."""
    evidence = reading.sighting.evidence
    is_same_width = shape[0] == reading.width or evidence.along_rows < evidence.steps
    is_alike = call.data == reading.call.data and shape[1] == reading.height and is_same_width
    return is_alike or not _learns(reading)


def _is_right(reading: LearnerReading) -> bool:
    return reading.sighting.evidence.is_perfect and reading.sighting.evidence.classes == 2


def _learns(reading: LearnerReading) -> bool:
    evidence = reading.sighting.evidence
    return evidence.steps > 0 and not evidence.is_deaf
