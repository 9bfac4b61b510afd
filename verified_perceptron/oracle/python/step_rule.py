"""Whether steps made from imposed weights are a perceptron's. No row or label need be known.

A perceptron's step at a visit is one vector s, the signed row times the rate, and it is taken
just when w·s is below a bound. That holds for a bias or a learned threshold as one more weight.
"""

import linecache
import random
import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise, zip_longest
from math import ldexp
from operator import eq, sub
from typing import Any, NamedTuple

from verified_perceptron.kernel.vectors import Vector, add, dot
from verified_perceptron.oracle.diagnose import Likely
from verified_perceptron.oracle.other_learners import BATCH, LEAST_SQUARES, LOGISTIC
from verified_perceptron.oracle.python.imposed import PLACES, Run, Site, Turn
from verified_perceptron.oracle.python.roles import is_named
from verified_perceptron.oracle.python.watch import Floats
from verified_perceptron.oracle.report import SourceLine

_SIZES, _TINY, _FREE_TURNS = (1, 16, 1, 16, 256, 256) * 3, 2**-30, 400
# How many bits two steps share, if only float64 parts them, and if float32 may.
_FINE, _COARSE = 44, 16
# A loop that may leave out a row or a pass, or make one more.
_OFF_BY_ONE = re.compile(
    r"range\(1, *[^\d\s](?!.*\+ *1)|range\((0, *)?[^,]*[-+] *1\)|\[1:\]|\[:-1\]"
)
_CAUSES = {
    "wrong-score": "it does not correct just those rows that its weights get wrong",
    "wrong-labels": "it moves on some rows whatever their score: its labels may not suit its rule",
    "one-class": "it corrects the rows of one class only: its labels may not suit its rule",
    "weights-lost": "an update does not only add to the weights: it shrinks, rounds or sets them",
    "changing-rate": "its rate changes as it goes",
    "bias-per-feature": "the bias is updated inside the loop over the features",
    "tie-never-updates": "it starts at 0, and a score of 0 never updates",
    "tolerance": "a small score is taken for 0",
    "updates-when-right": "it moves on a row that is right, by a margin that it does not name",
    "stops-early": "it can stop before its limit with mistakes left",
}


class Finding(NamedTuple):
    """What a right learner is like or, with a `fault`, what shows that."""

    text: str
    fault: Likely | None = None
    where: SourceLine | None = None
    ends: bool = False  # it was seen to end by itself


class _Decision(NamedTuple):
    """At these weights and this turn, it took or passed over this step."""

    at: int
    weights: Vector
    step: Vector
    is_taken: bool

    def __str__(self) -> str:
        done = "adds" if self.is_taken else "does not add"
        return f"at weights {_text(self.weights)}, it {done} {_text(self.step)}"


class StepRule:
    """The steps at a site, from weights of many directions and sizes."""

    def __init__(self, site: Site) -> None:
        self._site, self._draw = site, random.Random(0)
        self._length = sum(site.sizes.values())
        self._small = self._weights(_TINY)
        self._tiny = [self._run(_scaled(self._small, factor)) for factor in (1, -1, 1.5, 1)]
        self._update = next((run.update for run in self._tiny if run.update), None)

    def finding(self) -> Finding | None:
        """None if the steps leave it open."""
        tiny, opposite, longer, again = self._tiny
        if tiny.turns == again.turns and (found := self._depends_on_size(tiny, longer)):
            return found
        axes = (tuple(16.0 * (at == j) for at in range(self._length)) for j in self._ends())
        vectors = [*map(self._weights, _SIZES), *axes]
        pairs = [(self._run(each), self._run(_scaled(each, -1))) for each in vectors]
        held = [tiny, opposite, *(run for pair in pairs for run in pair)]
        visits = [
            [turn for turn in turns if turn and any(turn.step)]
            for turns in zip_longest(*(run.turns for run in held))
        ]
        if sum(map(bool, visits)) < 2:
            return None
        is_ordered = not self._site.is_late and all(
            _is_along(turns[0].step, t.step) for turns in visits for t in turns[1:]
        )
        if found := self._uneven(visits) if is_ordered else self._batch(pairs[1::2]):
            return found
        starts = (self._weights(size) for size in (0.25, 1, 4) * 3)
        free = [self._run(start, False, _FREE_TURNS) for start in (None, *starts)]
        rows = [turns[0].step if turns else None for turns in visits] if is_ordered else None
        steps = list(dict.fromkeys(turn.step for turns in visits for turn in turns))
        for at, turn in enumerate(free[0].turns[: len(rows or ())]):
            if rows and rows[at] and any(turn.step) and not _is_along(rows[at] or (), turn.step):
                return self._fault("weights-lost", _Decision(at, turn.weights, turn.step, True))
        found = self._by_decisions(_decisions(held + free, rows, steps), steps, is_ordered)
        if found is None or found.fault:
            return found
        if found_late := self._by_course(free):
            return found_late
        is_one_way = all(
            min(column) >= 0 or max(column) <= 0 for column in zip(*steps, strict=True)
        )
        inside = [turns for turns, t in zip(visits, tiny.turns, strict=False) if t.is_inside]
        if is_ordered and 5 * sum(map(bool, inside)) < 3 * len(inside) and is_one_way:
            return self._fault("one-class", "each weight only ever moves one way")
        has_bias = any(_is_steady(step[j] for step in steps) for j in self._ends())
        is_one_class = is_one_way and has_bias and not all(_is_along(steps[0], s) for s in steps)
        ends = any(run.end for run in free)
        return None if is_one_class or self._may_skip() else found._replace(ends=ends)

    def _run(self, weights: Floats | None, *settings: Any, **options: Any) -> Run:
        """Less its first turn, whose row may have been scored before the loop began."""
        run = self._site.run(weights, *settings, **options)
        return replace(run, turns=run.turns[1:])

    def _weights(self, size: float) -> Floats:
        """Of mixed sizes, so that each weight is at times the one that decides."""
        draw = self._draw
        return tuple(
            size * (2 * draw.randrange(-512, 512) + 1) / 1024 / draw.choice((1, 1, 1, 8, 64))
            for _ in range(self._length)
        )

    def _ends(self) -> list[int]:
        """The places at which a bias may be."""
        return [self._length - 1, 0]

    def _fault(self, cause: str | Likely, shown: object) -> Finding:
        likely = Likely(cause, _CAUSES[cause]) if isinstance(cause, str) else cause
        is_step = likely.name in (
            "weights-lost",
            "changing-rate",
            LOGISTIC.name,
            LEAST_SQUARES.name,
        )
        if not (is_step and self._update):
            return Finding(str(shown), likely)
        code = linecache.getline(*self._update).strip()
        return Finding(str(shown), likely, SourceLine(*self._update, code, str(shown)))

    def _depends_on_size(self, run: Run, longer: Run) -> Finding | None:
        """Weights near 0 that differ only in length give the same decisions, so the same steps."""
        for at, (one, other) in enumerate(zip(run.turns, longer.turns, strict=False)):
            if _is_same(one.step, other.step, max(map(abs, one.weights))):
                continue
            change = tuple(map(sub, other.step, one.step))
            pairs = [(c, w) for c, w in zip(change, one.weights, strict=True) if c]
            lost, weights = zip(*pairs, strict=True)
            if pairs[1:] and _is_along(lost, weights, bits=6):
                return self._fault("weights-lost", _Decision(at, one.weights, one.step, True))
            far = [self._run(_scaled(self._small, n / _TINY)).steps for n in (64, 1024)]
            near, farther = (max((max(map(abs, s)) for s in each), default=0) for each in far)
            cause = LEAST_SQUARES if farther > 4 * near > 0 else LOGISTIC
            turns = [self._run(_scaled(self._small, n / _TINY)).turns for n in (1, 2)]
            shown = next((p for p in zip(*turns, strict=False) if any(p[0].step)), (one, other))
            return self._fault(cause, _both(at, *shown))
        return None

    def _uneven(self, visits: list[list[Turn]]) -> Finding | None:
        """A row has one step, or half of it where a sign has three values."""
        for at, turns in enumerate(visits):
            size = max((max(map(abs, turn.weights)) for turn in turns), default=0)
            kinds: list[Turn] = []
            for turn in turns:
                kinds += [turn] * all(not _is_same(turn.step, k.step, size) for k in kinds)
            if len(kinds) > 3:
                return self._fault(LOGISTIC, _both(at, kinds[0], kinds[-1]))
            for a, b in combinations(kinds, 2):
                short, long = sorted((a.step, b.step), key=lambda step: dot(step, step))
                if not _is_same(add(short, short), long, size):
                    return self._fault("wrong-labels", _both(at, a, b))
        return None

    def _batch(self, pairs: list[tuple[Run, Run]]) -> Finding | None:
        """Each row is wrong under w or under −w, so batch steps from the two have one sum."""
        firsts = [(a.steps[0], b.steps[0]) for a, b in pairs if a.steps and b.steps]
        sums, size = [add(*each) for each in firsts], max(_SIZES) << PLACES
        agreeing = max((sum(_is_same(a, b, size) for b in sums) for a in sums), default=0)
        kinds = {tuple(n >> PLACES - 20 for n in step) for each in firsts for step in each}
        if 4 * agreeing >= 3 * len(sums) and len(kinds) > 3:
            return self._fault(BATCH, "each step is the sum over all the rows that are wrong")
        return None

    def _by_decisions(
        self, decisions: list[_Decision], steps: list[Vector], is_ordered: bool
    ) -> Finding | None:
        tiny, opposite = ([any(turn.step) for turn in run.turns] for run in self._tiny[:2])
        if not any(tiny + opposite):
            return self._fault("tolerance", "it makes no update from weights near 0")
        if is_ordered and opposite and tiny and all(map(eq, tiny, opposite)):
            return self._with_offset(decisions, tiny)
        wrong = next((each for each in decisions if _excess(each) > 0), None)
        if wrong is None:
            return Finding("it corrects just those rows that its weights get wrong")
        for j in self._ends():
            if not _is_steady(step[j] for step in steps):
                continue
            low, high = _bias_scales(decisions, j)
            is_unit = abs(steps[0][j]) == 1 << PLACES  # a bias that steps by the label alone
            if low < Fraction(1, self._length - 1) < high and self._length > 2 and not is_unit:
                return self._fault("bias-per-feature", wrong)
            if low < high:
                return Finding("it corrects just the wrong rows, with a bias step of its own")
        return self._fault("wrong-score", wrong)

    def _with_offset(self, decisions: list[_Decision], near_zero: list[bool]) -> Finding | None:
        """Near 0 the weights decide nothing, so it has a fixed threshold or a margin."""
        by_turn: dict[int, list[_Decision]] = {}
        for each in decisions:
            by_turn.setdefault(each.at, []).append(each)
        for turn in by_turn.values():
            ranked = sorted(turn, key=lambda each: dot(each.weights, each.step))
            if all(each.is_taken for each in turn) and len(turn) > len(_SIZES):
                return self._fault("wrong-labels", ranked[-1])
            for passed, taken in pairwise(ranked):
                is_apart = dot(tuple(map(sub, taken.weights, passed.weights)), taken.step)
                if taken.is_taken > passed.is_taken and is_apart > _slack(taken):
                    return self._fault("wrong-score", f"{taken}, but {passed}")
        if any(at < len(near_zero) and not near_zero[at] for at in by_turn):
            return Finding("it corrects just the wrong rows, with a fixed threshold")
        for name in (n for n, values in self._site.variables.items() if len(values) == 1):
            runs = (
                self._run(_scaled(self._small, sign), turns=9, also={name: (0,)}).turns
                for sign in (1, -1)
            )
            if name not in self._site.sizes and any(
                any(a.step) != any(b.step) for a, b in zip(*runs, strict=False)
            ):
                return Finding(f"it corrects just those rows that are within its margin, `{name}`")
        return self._fault("updates-when-right", max(decisions, key=_excess))

    def _by_course(self, free: list[Run]) -> Finding | None:
        """What shows only as it runs on from a start: its first update, its rate and its stop."""
        own = free[0]
        is_still = own.turns and not any(own.turns[0].weights) and not own.steps
        if is_still and not self._site.run((0.0,) * self._length).steps:
            return self._fault("tie-never-updates", "its weights never move")
        for run in (self._run(self._small, turns=_FREE_TURNS), self._tiny[1]):
            lengths = [dot(s, s) >> PLACES for s in run.steps if _is_along(s, run.steps[0])]
            if lengths[3:] and all(b + (b >> _COARSE) < a for a, b in pairwise(lengths)):
                return self._fault("changing-rate", "its step on one row grows shorter each time")
        has_tolerance = any(is_named(n, "tolerance", "patience") for n in self._site.variables)
        for run in () if has_tolerance else free:
            is_short = any(
                len(r.turns) > len(run.turns) and r.steps[len(run.steps) :] for r in free
            )
            if run.end and is_short and self._run(run.end).steps:
                shown = f"it stops at {_text(int(ldexp(n, PLACES)) for n in run.end)}"
                return self._fault("stops-early", f"{shown}, where a row is still a mistake")
        return None

    def _may_skip(self) -> bool:
        loops = self._site.loop, *self._site.outer
        return any(_OFF_BY_ONE.search(linecache.getline(file, line)) for file, _, line in loops)


def _both(at: int, one: Turn, other: Turn) -> str:
    first, second = (_Decision(at, turn.weights, turn.step, True) for turn in (one, other))
    return f"on the same visit, {first}, but {second}"


def _decisions(
    runs: list[Run], rows: list[Vector | None] | None, steps: list[Vector]
) -> list[_Decision]:
    """With no fixed order of `rows`, a step is surely passed over only by a run that takes none."""
    found = []
    for run in runs:
        for at, (weights, step, _) in enumerate(run.turns[: len(rows) if rows else None]):
            row = rows[at] if rows else step
            if row and any(row):
                found.append(_Decision(at, weights, row, any(step)))
        if rows is None and run.end and run.turns[1:] and not run.steps:
            found += [_Decision(0, run.turns[0].weights, step, False) for step in steps]
    return found


def _slack(decision: _Decision) -> int:
    """What float error could add to the score."""
    return sum(abs(w * s) for w, s in zip(decision.weights, decision.step, strict=True)) >> _COARSE


def _excess(decision: _Decision) -> int:
    """By how much the score is on the side that calls for the other decision."""
    score = dot(decision.weights, decision.step)
    return (score if decision.is_taken else -score) - _slack(decision)


def _bias_scales(decisions: list[_Decision], j: int) -> tuple[Fraction, Fraction]:
    """The range of factors on term j of the score that explain each decision."""
    low, high = Fraction(2, 2**_COARSE), Fraction(2**_COARSE)
    for each in decisions:
        term = each.weights[j] * each.step[j] * (1 if each.is_taken else -1)
        rest = _excess(each) - term
        if term > 0:
            high = min(high, Fraction(-rest, term))
        elif term < 0:
            low = max(low, Fraction(-rest, term))
        elif rest > 0:
            return high, high
    return low, high


def _is_steady(moves: Iterable[int]) -> bool:
    sizes = sorted(map(abs, moves))
    return 0 < sizes[-1] - (sizes[-1] >> _COARSE) <= 2 * sizes[0]


def _is_same(a: Vector, b: Vector, size: int) -> bool:
    """But for the rounding of sums with weights of this size."""
    return all(abs(x - y) <= size + max(map(abs, a)) >> _FINE for x, y in zip(a, b, strict=True))


def _is_along(a: Vector, b: Vector, bits: int = _COARSE) -> bool:
    whole: int = dot(a, a) * dot(b, b)
    return whole - dot(a, b) * dot(a, b) <= whole >> 2 * bits


def _scaled(weights: Floats, factor: float) -> Floats:
    return tuple(factor * each for each in weights)


def _text(values: Iterable[int]) -> str:
    texts = [f"{ldexp(each, -PLACES):.4g}" for each in values]
    return f"({', '.join(texts[:12])}{', ...' * (len(texts) > 12)})"
