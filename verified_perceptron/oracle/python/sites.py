"""Which loop visits the rows and which variables are the weights, by imposing values on them."""

import linecache
import re
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from types import CodeType, FrameType
from typing import Any

from verified_perceptron.kernel.vectors import Vector, add
from verified_perceptron.oracle.cases import Crash
from verified_perceptron.oracle.python.decisions import floats, is_steady
from verified_perceptron.oracle.python.imposed import PLACES, WIDEST, Place, Site, Turn, attempt_by
from verified_perceptron.oracle.python.roles import is_named, last_word, role_of
from verified_perceptron.oracle.python.watch import (
    Enough,
    Floats,
    Loop,
    Survey,
    Variables,
    is_own,
    loop_lines,
    tracing,
    visible,
)

_OVER_ROWS = re.compile(r"len\(\w*(points|set|samples|examples)\)")
_LOOKS, _MOST_TURNS, _SURVEY_SECONDS, _MOST_VARIABLES = 40, 5000, 1, 14


def find_site(train: Callable[[], object], due: float) -> Site | Crash | None:
    """The innermost loop that updates whole rows. If there is none, any error that it raises."""
    seen, turns, enough = Survey(), Counter[Loop](), time.monotonic() + _SURVEY_SECONDS

    callers: dict[Loop, set[Place]] = {}

    def see(frame: FrameType, event: str, _: object) -> None:
        if event == "line" and frame.f_lineno in _heads(frame.f_code):
            loop = frame.f_code.co_filename, frame.f_code.co_name, frame.f_lineno
            turns[loop] += 1
            if turns[loop] == 1:
                callers[loop] = {(f.f_code.co_filename, n) for f, n in traceback.walk_stack(frame)}
            if turns[loop] <= _LOOKS:
                seen.setdefault(loop, []).append(visible(frame, WIDEST))
            elif turns[loop] > _MOST_TURNS or time.monotonic() > enough:
                raise Enough

    def surveyed() -> None:
        with suppress(Enough), tracing(is_own, see):
            train()

    outcome = attempt_by(surveyed, due)
    loops, late = [loop for loop, _ in turns.most_common()], list[Site]()
    for at, loop in enumerate(loops):
        outer = (e for e in loops[at + 1 :] if any(_is_in(e, *p) for p in callers[loop]))
        searches = (e for e in loops if _OVER_ROWS.search(linecache.getline(e[0], e[2])))
        looks = seen[loop]
        site = Site(train, due, loop, looks[len(looks) > 1], {}, (*outer, *searches))
        ranked = sorted(site.variables, key=partial(_likeness, looks=looks), reverse=True)
        names = [n for n in ranked if any(_likeness(n, looks)) or site.variables[n][1:]]
        names = [
            n for n in names if _is_vector(n, looks) and not _is_given(n) and site.variables[n]
        ]
        site = replace(site, sizes=_weights(site, names[:_MOST_VARIABLES]))
        longest, *others = [*site.sizes.values(), 0]
        if longest + sum(others) < 2 or max(others, default=0) > 1:
            continue
        # A loop over the features, or a dual form, changes one item of a vector in a turn.
        runs = [site.held(_spread(longest + sum(others), size)) for size in (1, -1, 8, -8)]
        steps = (turn.step for run in runs for turn in run.turns if turn.is_inside)
        if any(sum(map(bool, step[: longest if longest > 2 else None])) > 1 for step in steps):
            pairs = zip(runs[2].turns, runs[3].turns, strict=False)
            first = next((_gaps(a.step, b.step) for a, b in pairs if any(a.step + b.step)), [1])
            if any(first) or not runs[0].turns:
                return site
            late.append(replace(site, early_step=floats(runs[0].turns[0].step)))
    return next(iter(late), outcome if isinstance(outcome, Crash) else None)


def _is_in(loop: Loop, file: str, line: int) -> bool:
    """Whether the line is in the body of the loop, by its indentation."""
    if file != loop[0]:
        return False
    texts = [linecache.getline(loop[0], n).expandtabs() for n in range(loop[2], line + 1)]
    indents = [len(text) - len(text.lstrip()) for text in texts if re.match(r"\s*[^\s#]", text)]
    return bool(indents[1:]) and min(indents[1:]) > indents[0]


def _likeness(name: str, looks: list[Variables]) -> tuple[bool, bool]:
    """To weights: whether it is named so, and whether it changes but is no count."""
    values = {look[name] for look in looks if name in look}
    is_count = all(len(each) == 1 and each[0] >= 0 and each[0].is_integer() for each in values)
    return _is_named(name), len(values) > 1 and not is_count


def _is_vector(name: str, looks: list[Variables]) -> bool:
    """It is no history and no matrix, though it may be the last item of a history."""
    whole = name.removesuffix("[-1]")
    is_growing = len({len(look.get(whole, ())) for look in looks[1:]}) > 1
    return is_growing if whole != name else not (is_growing or f"{name}[-1]" in looks[-1])


def _is_given(name: str) -> bool:
    return role_of(last_word(name)) in ("rows", "labels", "rate")


def _is_named(name: str) -> bool:
    return is_named(name, "weights", "weight", "bias", "threshold")


def _spread(length: int, size: int) -> Floats:
    return tuple(size * (7.25 - 1.375 * (at % 5)) * (-1) ** at for at in range(length))


def _weights(site: Site, names: list[str]) -> dict[str, int]:
    """A weight keeps what is put in it but for a step, and that step depends on it."""
    kept: dict[str, tuple[bool, Any]] = {}
    for name in names:
        one = replace(site, sizes={name: len(site.variables[name])})
        runs = [one.held(_spread(one.sizes[name], sign), turns=60).turns for sign in (1, -1)]
        turns = [(a, b) for a, b in zip(*runs, strict=False) if any(a.step) or any(b.step)]
        turns = [(a, b) for a, b in turns if all(_gaps(add(*a[:2]), add(*b[:2])))]
        # A table that is being negated or centred does not keep the side that it was put on.
        turns = [(a, b) for a, b in turns if _is_named(name) or _keeps_side(a, b)]
        is_scored = any(any(_gaps(a.step, b.step)) for a, b in turns)
        is_alias = any(runs == others for _, others in kept.values())
        if turns and (is_scored or _is_named(name)) and not is_alias:
            kept[name] = is_scored, runs
    has_vector = any(is_scored and site.variables[n][1:] for n, (is_scored, _) in kept.items())
    sizes = {
        name: len(site.variables[name])
        for name, (is_scored, runs) in kept.items()
        if not has_vector
        or is_named(name, "bias", "threshold")
        or (is_scored and (site.variables[name][1:] or _moves_as_bias(runs)))
    }
    named = [name for name in sizes if sizes[name] > 1 and is_named(name, "weights")]
    sizes = {n: size for n, size in sizes.items() if size == 1 or len(named) != 1 or n in named}
    return dict(sorted(sizes.items(), key=lambda each: (-each[1], is_named(each[0], "bias"))))


def _moves_as_bias(runs: list[list[Turn]]) -> bool:
    """A least score so far, or another such record, moves by any amount."""
    return is_steady(turn.step[0] for run in runs for turn in run if turn.step[0])


def _keeps_side(a: Turn, b: Turn) -> bool:
    ends = zip(add(a.weights, a.step), add(b.weights, b.step), a.weights, strict=True)
    return all((one - other) * weight > 0 for one, other, weight in ends)


def _gaps(a: Vector, b: Vector) -> list[int]:
    """Less what float error could make."""
    return [abs(x - y) >> PLACES - 30 for x, y in zip(a, b, strict=True)]


@cache
def _heads(code: CodeType) -> frozenset[int]:
    """Each call of a function is a turn too, since a file may write out one for each row."""
    body = [line for *_, line in code.co_lines() if line and line > code.co_firstlineno]
    return loop_lines(code) | frozenset(body[:1] if code.co_name.isidentifier() else ())
