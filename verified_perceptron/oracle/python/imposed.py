"""Running a learner on whatever data it has, with weights that the oracle imposes on it."""

import linecache
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from math import ldexp
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from verified_perceptron.kernel.vectors import Vector, add
from verified_perceptron.oracle.cases import Crash
from verified_perceptron.oracle.python.roles import is_named, last_word
from verified_perceptron.oracle.python.watch import (
    Enough,
    Floats,
    Loop,
    Survey,
    Variables,
    attempt,
    is_loop,
    is_own,
    loop_lines,
    numbers,
    survey,
    tracing,
)

# Weights are read as whole multiples of 2 to minus this power, so that all sums are exact.
PLACES = 128
# Enough to meet both classes of iris in the order of its file.
TURNS = 110
_WIDEST, _LOOKS, _MOST_VARIABLES, _CALLS_PER_TURN = 100, 1500, 14, 40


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
class Run:
    """`end` has the last weights, if it ended by itself. `update` is a line that changed them."""

    turns: list[Turn] = field(default_factory=list)
    end: Floats | None = None
    update: tuple[str, int] | None = None

    @property
    def steps(self) -> list[Vector]:
        """Those that are not 0."""
        return [turn.step for turn in self.turns if any(turn.step)]


@dataclass(frozen=True)
class Site:
    """A loop of `train`, with the variables that it holds and, of those, the weights' `sizes`."""

    train: Callable[[], object]
    timeout: float
    loop: Loop
    variables: Variables
    sizes: Mapping[str, int]
    outer: tuple[Loop, ...] = ()  # the loops that turn less often
    is_late: bool = False  # each step is chosen before the turn that takes it

    def run(
        self,
        weights: Floats | None,
        is_held: bool = True,
        turns: int = TURNS,
        also: Variables | None = None,
    ) -> Run:
        """Impose the weights at each turn or, unless they can be held, at the first."""
        run, starts, before = Run(), set[tuple[str, int]](), None
        calls, is_inside, words = 0, True, "|".join(map(last_word, self.sizes))

        def see(frame: FrameType, event: str, _: object) -> None:
            nonlocal before, is_inside
            place, is_home = (
                (frame.f_code.co_filename, frame.f_lineno),
                is_loop(frame.f_code, self.loop),
            )
            if event == "line" and (kind := _assignment(*place, words)):
                if kind == "start" and before is None:
                    starts.add(place)
                elif place in starts:
                    raise SystemExit  # another experiment begins
                elif before is not None:
                    run.update = run.update or place
            is_call = is_home and self.loop[2] not in loop_lines(frame.f_code)
            is_inside &= is_call or not (is_home and (event == "return" or place[1] < self.loop[2]))
            if not (is_home and (event == "return" or place[1] == self.loop[2])):
                return
            # Asking a frame for its locals again would undo what is set in them.
            scopes = frame.f_globals, frame.f_locals
            with suppress(Exception):  # a variable may not be set yet
                run.end = now = self._read(scopes)
                if before is not None and event == ("return" if is_call else "line"):
                    step = tuple(new - old for new, old in zip(_whole(now), before, strict=True))
                    run.turns.append(Turn(before, step, is_inside))
                if event != "line":
                    return
                if weights is not None and ((is_held and not self.is_late) or before is None):
                    self._impose(scopes, iter(weights), also or {})
                before, is_inside = _whole(self._read(scopes)), True
            if len(run.turns) >= turns or (run.turns[2:] and calls > _CALLS_PER_TURN * turns):
                raise Enough

        def is_traced(code: CodeType) -> bool:
            nonlocal calls
            calls += before is not None
            return _is_traced(self.loop, words, code)

        def traced() -> bool:
            with suppress(Enough):
                with suppress(SystemExit), tracing(is_traced, see):
                    self.train()
                return True
            return False

        if isinstance(outcome := attempt(traced, self.timeout), Crash) and outcome.cut_off:
            raise StuckError(outcome)
        return run if outcome is True else replace(run, end=None)

    def _read(self, scopes: tuple[Any, Any]) -> Floats:
        found = numbers([eval(_code(name), *scopes) for name in self.sizes], _WIDEST + 9)
        return tuple(map(float, found or ()))

    def _impose(self, scopes: tuple[Any, Any], weights: Iterator[float], also: Variables) -> None:
        given = dict.fromkeys(self.sizes, weights) | {name: iter(also[name]) for name in also}
        for name, values in given.items():
            new = _like(old := eval(_code(name), *scopes), values)
            if isinstance(old, list) or (np.ndim(old) and getattr(old, "dtype", int) == np.float64):
                old[:] = new  # in place, since it may have other names
            elif name.isidentifier():
                scopes[name in scopes[1]][name] = new
            else:
                exec(f"{name} = imposed", scopes[0], {**scopes[1], "imposed": new})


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
def _assignment(file: str, line: int, words: str) -> str | None:
    """Whether the line sets one of these variables: `start` if afresh, and otherwise `update`."""
    text = linecache.getline(file, line)
    match = re.match(rf"[\w\s,.]*\b_*({words})_*\b(.*?)=(?!=)(.*)", text)
    if not match or re.match(r"\s*(if|elif|while|for|def|return)\b", text):
        return None
    is_update = re.search(r"[-+*/\]]\s*$", match[2]) or re.search(rf"\b_*({words})_*\b", match[3])
    return "update" if is_update else "start"


@cache
def _heads(code: CodeType) -> frozenset[int]:
    """Each call of a function is a turn too, since a file may write out one for each row."""
    body = [line for *_, line in code.co_lines() if line and line > code.co_firstlineno]
    return loop_lines(code) | frozenset(body[:1] if code.co_name.isidentifier() else ())


@cache
def _is_traced(loop: Loop, words: str, code: CodeType) -> bool:
    lines = (line for *_, line in code.co_lines() if line)
    return is_own(code) and (
        code.co_name == loop[1] or any(_assignment(code.co_filename, n, words) for n in lines)
    )


def find_site(train: Callable[[], object], timeout: float) -> Site | Crash | None:
    """The innermost loop that updates whole rows. If there is none, any error that it raises."""
    seen: Survey = {}
    outcome = attempt(partial(survey, train, _WIDEST, _LOOKS, False, seen, _heads), timeout)
    if isinstance(outcome, Crash) and outcome.cut_off and not seen:
        raise StuckError(outcome)
    loops, late = sorted(seen, key=lambda loop: -len(seen[loop])), list[Site]()
    for at, loop in enumerate(loops):
        looks = seen[loop]
        site = Site(train, timeout, loop, looks[len(looks) > 1], {}, tuple(loops[at + 1 :]))
        ranked = sorted(site.variables, key=partial(_likeness, looks=looks), reverse=True)
        names = [n for n in ranked if any(_likeness(n, looks)) or site.variables[n][1:]]
        site = replace(site, sizes=_weights(site, names[:_MOST_VARIABLES]))
        longest, *others = [*site.sizes.values(), 0]
        if longest + sum(others) < 2 or max(others, default=0) > 1:
            continue
        # A loop over the features, or a dual form, changes one item of a vector in a turn.
        runs = [site.run(_spread(longest + sum(others), size)) for size in (1, -1, 8, -8)]
        steps = (turn.step for run in runs for turn in run.turns if turn.is_inside)
        if any(sum(map(bool, step[: longest if longest > 1 else None])) > 1 for step in steps):
            turns = zip(runs[2].turns, runs[3].turns, strict=False)
            first = next((_gaps(a.step, b.step) for a, b in turns if any(a.step + b.step)), [1])
            if any(first):
                return site
            late.append(replace(site, is_late=True))
    return next(iter(late), outcome if isinstance(outcome, Crash) else None)


def _likeness(name: str, looks: list[Variables]) -> tuple[bool, bool]:
    """To weights: whether it is named so, and whether it changes but is no count."""
    values = {look[name] for look in looks if name in look}
    is_count = all(len(each) == 1 and each[0] >= 0 and each[0].is_integer() for each in values)
    return _is_named(name), len(values) > 1 and not is_count


def _is_named(name: str) -> bool:
    return is_named(name, "weights", "weight", "bias", "threshold")


def _spread(length: int, size: int) -> Floats:
    return tuple(size * (7.25 - 1.375 * (at % 5)) * (-1) ** at for at in range(length))


def _weights(site: Site, names: list[str]) -> dict[str, int]:
    """A weight keeps what is put in it but for a step, and that step depends on it."""
    kept: dict[str, tuple[bool, Any]] = {}
    for name in names:
        one = replace(site, sizes={name: len(site.variables[name])})
        runs = [one.run(_spread(one.sizes[name], sign), turns=60).turns for sign in (1, -1)]
        turns = [(a, b) for a, b in zip(*runs, strict=False) if any(a.step) or any(b.step)]
        turns = [(a, b) for a, b in turns if all(_gaps(add(*a[:2]), add(*b[:2])))]
        is_scored = any(any(_gaps(a.step, b.step)) for a, b in turns)
        is_alias = any(runs == others for _, others in kept.values())
        if turns and (is_scored or _is_named(name)) and not is_alias:
            kept[name] = is_scored, runs
    has_vector = any(is_scored and site.variables[n][1:] for n, (is_scored, _) in kept.items())
    sizes = {
        name: len(site.variables[name])
        for name, (is_scored, _) in kept.items()
        if is_scored or not has_vector or is_named(name, "bias", "threshold")
    }
    return dict(sorted(sizes.items(), key=lambda each: (-each[1], is_named(each[0], "bias"))))


def _gaps(a: Vector, b: Vector) -> list[int]:
    """Less what float error could make."""
    return [abs(x - y) >> PLACES - 30 for x, y in zip(a, b, strict=True)]
