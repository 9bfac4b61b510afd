"""The line at which a learner first leaves the right run. It explains, and never judges."""

import linecache
import re
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import groupby, pairwise
from types import FrameType
from typing import Any

import numpy as np

from verified_perceptron.oracle.cases import Case, Values
from verified_perceptron.oracle.convention import Convention
from verified_perceptron.oracle.python.layout import Sighting
from verified_perceptron.oracle.python.roles import last_word
from verified_perceptron.oracle.python.subject import (
    ADAPTER_FILE,
    LearnerReading,
    compiled,
    numbers_in,
)
from verified_perceptron.oracle.python.watch import Enough, is_loop, is_own, numbers, tracing
from verified_perceptron.oracle.report import SourceLine
from verified_perceptron.oracle.track import Track

_MOST_LINES = 12_000
_BY_VISIT = ("sampled", "cycled", "any-wrong")
_COMPARES = re.compile(r"[^-]>|<|sign\(|heaviside")


@dataclass(eq=False)
class _Executed:
    """A line that ran. A turn, which is the head of the watched loop, has the weights `before` it.

    `after` is set if it changed them. `made` has the lone numbers that it assigned or returned.
    """

    file: str
    line: int
    frame: FrameType
    before: Any = None
    after: Any = None
    made: tuple[float, ...] = ()
    held: tuple[Any, ...] = ()  # the short lists and arrays among its variables

    @property
    def text(self) -> str:
        return linecache.getline(self.file, self.line).expandtabs()

    @property
    def code(self) -> str:
        return re.sub(r"\s+#[^'\"]*$", "", self.text).strip()

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    def saying(self, what: str) -> SourceLine:
        return SourceLine(self.file, self.line, self.code, what)


class _Trace:
    """Each line that runs, with what it did to the weights."""

    def __init__(self, sighting: Sighting, case: Case) -> None:
        self._sighting, self._width = sighting, case.width
        self._read = partial(numbers_in, sighting.layout, case)
        self.lines: list[_Executed] = []
        self._latest: dict[FrameType, _Executed] = {}
        self._home: FrameType | None = None
        self._state: Any = None
        self._returned: tuple[_Executed, list[Any]] | None = None

    def _weights(self, frame: FrameType) -> Any:
        layout = self._sighting.layout
        flat = self._home and (self._read(frame) or self._read(self._home))
        if not flat or len(weights := layout.arranged(flat)) != self._width + 1:
            return self._state
        return np.array([*weights[:-1], weights[-1] + layout.offset], float)

    def see(self, frame: FrameType, event: str, value: Any) -> None:
        loop = self._sighting.loop
        is_turn = event == "line" and is_loop(frame.f_code, loop) and frame.f_lineno == loop[2]
        self._home = frame if is_turn else self._home
        now, returned, self._returned = self._weights(frame), self._returned, None
        if (last := self._latest.get(frame)) is not None:
            target = re.match(r"(\w+)\s*[-+]?=", last.code)
            made = numbers(frame.f_locals.get(target[1]) if target else value, 1)
            last.made = tuple(map(float, made or ()))
            if self._state is not None and (now != self._state).any():
                # A helper that returns the new weights is the one that made them.
                is_helped = returned and set(returned[1]) >= set(now[now != self._state])
                (returned[0] if returned and is_helped else last).after = now
            if event == "return":
                self._returned = last, numbers(value, self._width + 3) or []
        self._state = now
        if event == "line":
            self.lines.append(_Executed(frame.f_code.co_filename, frame.f_lineno, frame))
            self.lines[-1].before = now if is_turn else None
            self._latest[frame] = self.lines[-1]
            if frame is self._home and last is not None and last.before is not None:
                held = (numbers(each, self._width + 1) for each in frame.f_locals.values())
                last.held = tuple(filter(None, held))
            if len(self.lines) > _MOST_LINES:
                raise Enough


def faulty_line(
    reading: LearnerReading, convention: Convention, case: Case, got: Values, fault: str
) -> SourceLine | None:
    """Trace the case. `fault` is the name of the known fault that the learner has, if any."""
    trace = _Trace(reading.sighting, case)
    with suppress(Enough, Exception, SystemExit), tracing(is_own, trace.see):
        compiled(reading.learner, reading.call)(case)
    if all(each.before is None for each in trace.lines):
        loops = [
            e for e in trace.lines if e.code.startswith(("for", "while")) and e.file != ADAPTER_FILE
        ]
        return loops[-1].saying("it visits no row at all") if loops else None
    found = _Run(trace.lines, reading.sighting, convention, case).first_wrong(got, fault)
    return None if found is None or found.file == ADAPTER_FILE else found


class _Run:
    """A trace beside the right rule. A visit is the lines of one turn that ran the loop's body."""

    def __init__(
        self, lines: list[_Executed], sighting: Sighting, convention: Convention, case: Case
    ) -> None:
        self._lines, self._names = lines, "|".join(map(last_word, sighting.layout.names))
        turns = [at for at, each in enumerate(lines) if each.before is not None]
        self._turns = [lines[begin:end] for begin, end in pairwise([*turns, len(lines)])]
        self._visits = list(filter(_is_visit, self._turns))
        self._head, self._before = lines[turns[0]], lines[: turns[0]]
        self._track = track = Track(convention, case, tuple(map(Fraction, self._head.before)))
        self._rows = np.array([[*row, 1] for row in case.rows], float)
        self._steps = np.array([[n / track.scale for n in c[0].step] for c in track.choices])

    def first_wrong(self, got: Values, fault: str) -> SourceLine | None:
        """`got` is the learner's answer."""
        case, order = self._track.case, self._track.convention.order
        passes = [len(list(run)) for is_visit, run in groupby(self._turns, _is_visit) if is_visit]
        whole = passes if not _is_visit(self._turns[-1]) else passes[:-1]
        if (
            min(whole or [case.height * bool(passes)]) < case.height
            and order not in _BY_VISIT[:2]
            and fault != "batch-update"
        ):
            return self._head.saying(f"a pass visits {min(whole or [0])} of the {case.height} rows")
        most = case.epochs * (case.height if order in ("given", "shuffled") else 10**9)
        weights, idle = self._head.before, 0
        for at, visit in enumerate(self._visits):
            after = next((e.after for e in reversed(visit) if e.after is not None), weights)
            is_counted = order == "given" and fault != "batch-update"
            rows = [at % case.height] if is_counted else self._rows_held(visit)
            row = max(rows, key=lambda row: self._likeness(row, weights, after))
            is_due, step = self._is_mistake(weights, row), self._steps[row]
            # The tie rule of a faulty learner is only a guess, so it is blamed only if named.
            is_free = self._rows[row] @ weights == 0 and not (
                fault.startswith("tie") or "ties" in fault
            )
            is_due = bool((after != weights).any()) if is_free else is_due
            said = f"at {_text(weights)}, row {row} has score {self._rows[row] @ weights + 0:.6g}"
            idle = 0 if (after != weights).any() else idle + 1
            if idle and not is_free and all(self._is_mistake(weights, each) for each in rows):
                return self._decider(visit, weights, row).saying(
                    f"{said}: a mistake, but there is no update"
                )
            if not idle and at >= most:
                return self._stop(
                    f"it goes on past its limit, from {_text(weights)} to {_text(after)}"
                )
            if not idle and not (is_due and _is_near(after, weights + step)):
                wanted = _text(weights + step) if is_due else "no update"
                said += f", which calls for {wanted}, but it goes to {_text(after)}"
                if _is_near(after, weights + step):
                    return self._decider(visit, weights, row).saying(said)
                return _changer(visit, weights, after, weights + step * is_due).saying(said)
            weights = after
        ends = [e for e in self._lines if e.code.startswith("return") and e.file != ADAPTER_FILE]
        if ends and len(got) == len(weights) and not _is_near(np.array(got, float), weights):
            return ends[-1].saying(
                f"it reaches {_text(weights)}, but returns {_text(map(float, got))}"
            )
        wrong = [row for row in range(case.height) if self._is_mistake(weights, row)]
        if wrong and idle >= case.height and order not in _BY_VISIT:
            said = f"at {_text(weights)}, row {wrong[0]} is a mistake, but there is no update"
            return self._decider(self._visits[-1], weights, wrong[0]).saying(said)
        left = f", where row {wrong[0]} is still a mistake" if wrong else ""
        return self._stop(f"it stops at {_text(weights)}{left}, after {len(self._visits)} visits")

    def _is_mistake(self, weights: Any, row: int) -> bool:
        score = self._rows[row] @ weights * self._track.case.labels[row]
        return bool(score < 0 or (score == 0 and self._track.choices[row][0].threshold >= 0))

    def _rows_held(self, visit: list[_Executed]) -> list[int]:
        """The rows that it may be visiting: those in its variables, if its loop hands them out."""
        rows = list(enumerate(self._rows[:, :-1].tolist()))
        is_handed = visit[0].code.startswith("for") and "range" not in visit[0].code
        held = [at for at, row in rows if any(row in (v, v[1:], v[:-1]) for v in visit[0].held)]
        return held if held and is_handed else [at for at, _ in rows]

    def _likeness(self, row: int, weights: Any, after: Any) -> tuple[bool, ...]:
        change, step, is_due = after - weights, self._steps[row], self._is_mistake(weights, row)
        is_step, is_along = (
            _is_near(change, step),
            np.linalg.matrix_rank([step[:-1], change[:-1]]) < 2,
        )
        is_reversed = _is_near(change, -step)
        return is_step and is_due, is_reversed and is_due, is_step, is_due and is_along, is_due

    def _decider(self, visit: list[_Executed], weights: Any, row: int) -> _Executed:
        """The comparison if the score was right, and otherwise the line that made the score."""
        own = [
            e for e in visit if e.file != ADAPTER_FILE and not e.code.startswith(("for", "while"))
        ]
        reads = (at for at, e in enumerate(own) if re.search(rf"\b({self._names})_?\b", e.code))
        first = next(reads, 0)
        callers = [e for e in own[:first] if e.frame is not own[first].frame][::-1]
        compares = [e for e in [*own[first:], *callers] if _COMPARES.search(e.code)]
        if not compares:
            return own[first] if own else visit[0]
        scoring = own[first : own.index(compares[0])] or [own[first]] * (compares[0] in callers)
        made = [value for each in scoring for value in each.made][-2:]
        score = self._rows[row] @ weights
        is_right = any(
            np.isclose(made, score * y, 1e-9, 0).any() for y in (1, self._track.case.labels[row])
        )
        return compares[0] if is_right or not scoring else scoring[0]

    def _stop(self, what: str) -> SourceLine:
        """The test that broke out of the passes, or else the head of their loop."""
        outer = [
            e
            for e in self._before
            if e.code.startswith(("for", "while")) and _encloses(e, self._head)
        ]
        loop = outer[-1] if outer else self._head
        last = [each for each in self._turns[-1] if each.frame is loop.frame]
        for test, each in pairwise(last):
            if (
                re.match(r"break|return", each.code)
                and each.indent > loop.indent
                and test.code.startswith("if")
            ):
                return test.saying(what)
        inline = (e for e in last[-2:] if re.match(r"if .*:\s*(break|return)", e.code))
        return next(inline, loop).saying(what)


def _encloses(loop: _Executed, inner: _Executed) -> bool:
    return (
        loop.indent < inner.indent
        if loop.frame is inner.frame
        else loop.frame is inner.frame.f_back or "epoch" in loop.code
    )


def _is_visit(turn: list[_Executed]) -> bool:
    """The last turn of a `for` only finds that nothing is left."""
    head, *rest = turn
    body = next((each for each in rest if each.frame is head.frame), None)
    if body is None or not (head.code.startswith("for") or head.file == ADAPTER_FILE):
        return body is not None
    if head.file == ADAPTER_FILE:
        return body.line == head.line + 1
    return body.indent > head.indent


def _changer(visit: list[_Executed], before: Any, after: Any, target: Any) -> _Executed:
    """The first line to change a weight that ends wrong or else the loop that missed it."""
    is_off = ~np.isclose(after, target, 1e-6, 0)
    changers = [each for each in visit if each.after is not None]
    states = pairwise([before, *(each.after for each in changers)])
    guilty = (e for e, (a, b) in zip(changers, states, strict=True) if ((a != b) & is_off).any())
    loops = [each for each in visit[1:] if each.code.startswith("for") and "range" in each.code]
    return next(guilty, [*changers[:1], *loops][-1])


def _is_near(a: Any, b: Any) -> bool:
    return bool(np.allclose(a, b, 0, 1e-6 * np.abs(b).max()))


def _text(values: Any) -> str:
    *weights, bias = (f"{value + 0:.6g}" for value in values)
    return f"({', '.join(weights[:12])}{', ...' * (len(weights) > 12)}; {bias})"
