"""Running a learner on whatever data it has, with weights that the oracle imposes on it."""

import linecache
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from math import ldexp
from operator import sub
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from verified_perceptron.kernel.vectors import Vector
from verified_perceptron.oracle.cases import Crash
from verified_perceptron.oracle.python.roles import last_word
from verified_perceptron.oracle.python.watch import (
    Enough,
    Floats,
    Loop,
    Variables,
    attempt,
    is_loop,
    is_own,
    loop_lines,
    numbers,
    tracing,
)

Place = tuple[str, int]
# Weights are read as whole multiples of 2 to minus this power, so that all sums are exact.
PLACES = 128
# Enough to meet both classes of iris in the order of its file.
TURNS = 110
WIDEST, _CALLS_PER_TURN = 100, 40


class Turn(NamedTuple):
    """One turn of the loop: the weights at its head, and what had been added by the next."""

    weights: Vector
    step: Vector
    is_inside: bool  # the loop was not left between the two


class StuckError(Exception):
    """The learner hung, or used up all output or memory: more trials would only do the same."""

    def __init__(self, crash: Crash) -> None:
        super().__init__(crash.message)
        self.crash = crash


@dataclass
class ImposedRun:
    """`end` has the last weights, if it ended by itself. `lines` has those that were traced."""

    turns: list[Turn] = field(default_factory=list)
    end: Floats | None = None
    lines: list[Place] = field(default_factory=list)

    @property
    def steps(self) -> list[Vector]:
        """Those that are not 0."""
        return [turn.step for turn in self.turns if any(turn.step)]


@dataclass(frozen=True)
class Site:
    """A loop of `train`, with the variables that it holds and, of those, the weights' `sizes`."""

    train: Callable[[], object]
    due: float  # on the monotonic clock
    loop: Loop
    variables: Variables
    sizes: Mapping[str, int]
    passes: tuple[Loop, ...] = ()  # the other loops that may go through passes or rows
    early_step: Floats = ()  # its first, if each is chosen before the turn that takes it
    settings: Mapping[str, int] = field(default_factory=dict)  # other variables to set
    traces_all: bool = False

    def held(self, weights: Floats, turns: int = TURNS) -> ImposedRun:
        """The run with these weights at each turn or, if it chooses early, at its second."""
        if self.early_step:
            return self.started(tuple(map(sub, weights, self.early_step)), turns)
        return self.run(lambda _: weights, turns)

    def started(self, weights: Floats | None, turns: int) -> ImposedRun:
        """The run from these weights, or from its own."""
        return self.run(lambda at: None if at else weights, turns)

    def run(self, weights_at: Callable[[int], Floats | None], turns: int) -> ImposedRun:
        """The run with these weights imposed at each turn, for at most so many."""
        watcher = _Watcher(self, weights_at, turns)
        try:
            is_ended = attempt_by(watcher.ends, self.due) is True
        finally:
            # It may have been data, and have names that outlive the run, as a default does.
            for changed, first in watcher.overwritten.values():
                changed[:] = first
        return watcher.run if is_ended else replace(watcher.run, end=None)


def attempt_by(job: Callable[[], object], due: float) -> object:
    """Its result or its crash. It is stuck if it is not done when it is due."""
    outcome = attempt(job, max(due - time.monotonic(), 0.001))
    if isinstance(outcome, Crash) and outcome.cut_off:
        raise StuckError(outcome)
    return outcome


class _Watcher:
    def __init__(self, site: Site, weights_at: Callable[[int], Floats | None], turns: int) -> None:
        self._site, self._weights_at, self._turns = site, weights_at, turns
        self._words = "|".join(map(last_word, site.sizes))
        self.run, self._starts = ImposedRun(), set[Place]()
        self._before: Vector | None = None
        self._calls, self._is_inside = 0, True
        self.overwritten: dict[int, tuple[Any, Any]] = {}

    def ends(self) -> bool:
        with suppress(Enough):
            with suppress(SystemExit), tracing(self._is_traced, self._see):
                self._site.train()
            return True
        return False

    def _is_traced(self, code: CodeType) -> bool:
        self._calls += self._before is not None
        site = self._site
        return is_own(code) if site.traces_all else _is_watched(site.loop, self._words, code)

    def _see(self, frame: FrameType, event: str, _: object) -> None:
        place, loop = (frame.f_code.co_filename, frame.f_lineno), self._site.loop
        if event == "line" and self._before is not None:
            if place in self._starts:
                raise SystemExit  # another experiment begins
            self.run.lines.append(place)
        elif event == "line" and assignment(*place, self._words) == "start":
            self._starts.add(place)
        if not is_loop(frame.f_code, loop):
            return
        is_call = loop[2] not in loop_lines(frame.f_code)
        self._is_inside &= is_call or (event != "return" and place[1] >= loop[2])
        if event == "return" or (event == "line" and place[1] == loop[2]):
            with suppress(Exception):  # a variable may not be set yet
                self._turn(frame, ends=(event == "return") == is_call, begins=event == "line")
            made = len(self.run.turns)
            if made >= self._turns or (made > 2 and self._calls > _CALLS_PER_TURN * self._turns):
                raise Enough

    def _turn(self, frame: FrameType, ends: bool, begins: bool) -> None:
        # Asking a frame for its locals again would undo what is set in them.
        scopes, turns = (frame.f_globals, frame.f_locals), self.run.turns
        self.run.end = now = self._read(scopes)
        if ends and self._before is not None:
            step = tuple(new - old for new, old in zip(_whole(now), self._before, strict=True))
            turns.append(Turn(self._before, step, self._is_inside))
        if begins and (weights := self._weights_at(len(turns))) is not None:
            self._impose(self._site.sizes, iter(weights), scopes)
            self._impose(self._site.settings, iter(self._site.settings.values()), scopes)
        if begins:
            self._before, self._is_inside = _whole(self._read(scopes)), True

    def _impose(
        self, names: Iterable[str], values: Iterator[float], scopes: tuple[Any, Any]
    ) -> None:
        for name in names:
            new = _like(old := eval(_code(name), *scopes), values)
            if isinstance(old, list) or (np.ndim(old) and getattr(old, "dtype", int) == np.float64):
                self.overwritten.setdefault(id(old), (old, old.copy()))
                old[:] = new  # in place, since it may have other names
            elif name.isidentifier():
                scopes[name in scopes[1]][name] = new
            else:
                exec(f"{name} = imposed", scopes[0], {**scopes[1], "imposed": new})

    def _read(self, scopes: tuple[Any, Any]) -> Floats:
        found = numbers([eval(_code(name), *scopes) for name in self._site.sizes], 2 * WIDEST)
        return tuple(map(float, found or ()))


@cache
def _code(name: str) -> CodeType:
    return compile(name, "<variable>", "eval")


def _whole(values: Floats) -> Vector:
    return tuple(int(ldexp(value, PLACES)) for value in values)


def _like(old: Any, values: Iterator[float]) -> Any:
    if isinstance(old, list | tuple):
        return type(old)(_like(each, values) for each in old)
    if not np.ndim(old):
        return next(values)
    new = old.astype(float)
    new[:] = np.reshape([next(values) for _ in range(old.size)], old.shape)
    return new


@cache
def assignment(file: str, line: int, words: str) -> str | None:
    """Whether the line sets one of these variables: `start` if afresh, and otherwise `update`."""
    text = linecache.getline(file, line)
    match = re.match(rf"[\w\s,.]*\b_*({words})_*\b(.*?)=(?!=)(.*)", text)
    if not match or re.match(r"\s*(if|elif|while|for|def|return)\b", text):
        return None
    is_update = re.search(r"[-+*/\]]\s*$", match[2]) or re.search(rf"\b_*({words})_*\b", match[3])
    return "update" if is_update else "start"


@cache
def _is_watched(loop: Loop, words: str, code: CodeType) -> bool:
    lines = (line for *_, line in code.co_lines() if line)
    return is_own(code) and (
        code.co_name == loop[1] or any(assignment(code.co_filename, n, words) for n in lines)
    )
