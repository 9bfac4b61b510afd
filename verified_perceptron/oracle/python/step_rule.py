"""Whether steps made from imposed weights are a perceptron's. No row or label need be known.

A perceptron's step at a visit is one vector s, the signed row times the rate, and it is taken
just when w·s is below a bound. That holds with a bias or a learned threshold as one more weight.
"""

import linecache
import random
import re
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations, groupby, pairwise, takewhile, zip_longest
from operator import attrgetter, eq, sub
from typing import NamedTuple

from verified_perceptron.kernel.vectors import Vector, add, dot
from verified_perceptron.oracle.diagnose import Likely
from verified_perceptron.oracle.other_learners import OTHER_LEARNERS
from verified_perceptron.oracle.python.decisions import (
    StepChoice,
    bias_scales,
    decisions_in,
    first_wrong,
    floats,
    is_along,
    is_same,
    is_steady,
    out_of_order,
    shown,
)
from verified_perceptron.oracle.python.imposed import (
    PLACES,
    TURNS,
    ImposedRun,
    Site,
    Turn,
    assignment,
)
from verified_perceptron.oracle.python.roles import is_named, last_word
from verified_perceptron.oracle.python.watch import Floats
from verified_perceptron.oracle.report import SourceLine

_SIZES, _TINY, _LONG, _LONGEST_PASS = (1, 16, 1, 16, 1, 256) * 3, 2**-30, 400, 10_000
NAMED_MARGIN = "it corrects just those rows that are within its margin"
MISCOUNT = Likely("miscounted-passes", "it makes one pass too few or too many")
# Each fault, with what its line does and its description.
_FAULTS = {
    "wrong-step": ("weights", "its step does not move the score of a wrong row as it should"),
    "wrong-bias": ("bias", "the bias does not move with the label"),
    "bias-not-scored": ("score", "the bias is learned, but left out of the score"),
    "wrong-test": ("test", "it does not correct just those rows that its weights get wrong"),
    "wrong-labels": ("weights", "its labels may not suit its rule: it never lets some rows be"),
    "one-class": ("weights", "its labels may not suit its rule: it corrects one class only"),
    "weights-lost": ("weights", "an update shrinks, rounds or overwrites the weights"),
    "bias-assigned": ("bias", "an update overwrites the bias"),
    "changing-rate": ("weights", "its rate changes as it goes"),
    "bias-per-feature": ("bias", "the bias is updated inside the loop over the features"),
    "tie-never-updates": ("test", "it starts at 0, and a score of 0 never updates"),
    "tolerance": ("test", "a small score is taken for 0"),
    "updates-when-right": ("test", "it moves on rows that are right, by a margin that has no name"),
    "miscounted-passes": ("limit", MISCOUNT.description),
    "stops-early": ("stop", "it can stop before its limit with mistakes left"),
} | {each.name: ("weights", each.description) for each in OTHER_LEARNERS}


class StepFinding(NamedTuple):
    """What a right learner is like or, with a `fault`, what shows that."""

    text: str
    fault: Likely | None = None
    where: SourceLine | None = None
    ends: bool = False  # it was seen to end by itself


class _FaultError(Exception):
    def __init__(self, name: str, *seen: object, start: Floats | None = None) -> None:
        self.name, self.text, self.start = name, ", but ".join(map(str, seen)), start


def step_finding(site: Site) -> StepFinding | None:
    """None if its steps leave it open."""
    steps = _Steps(site)
    try:
        return steps.finding()
    except _FaultError as fault:
        kind, description = _FAULTS[fault.name]
        where = _line(replace(site, traces_all=True), kind, fault, steps.small)
        return StepFinding(fault.text, Likely(fault.name, description), where)


class _Steps:
    """The steps at a site, from weights of many directions and sizes."""

    def __init__(self, site: Site) -> None:
        self._site, self._draw = site, random.Random(0)
        self._length = sum(site.sizes.values())
        self._ends = self._length - 1, 0  # where a bias may be
        self._ends_when_clean = False
        self.small = self._weights(_TINY)
        self._tiny = self._held(self.small), self._held(self.small, -1)

    def finding(self) -> StepFinding | None:
        self._check_size_makes_no_difference()
        if sum(map(bool, self._visits)) < 2:
            return None
        if self._rows is None:
            self._check_not_batch()
        else:
            self._check_one_step_for_each_row()
        text = self._rule()
        if text is None or self._has_one_class():
            return None
        self._check_start_and_rate()
        if not any(is_named(name, "tolerance", "patience") for name in self._site.variables):
            self._check_stop()
        self._check_limit()
        return StepFinding(text, ends=self._ends_when_clean or any(run.end for run in self._free))

    def _weights(self, size: float, without: int | None = None) -> Floats:
        """Of mixed sizes, so that each weight is at times the one that decides."""
        odd = (2 * self._draw.randrange(-512, 512) + 1 for _ in range(self._length))
        values = [size * n / 1024 / self._draw.choice((1, 1, 1, 8, 64)) for n in odd]
        return tuple(value * (at != without) for at, value in enumerate(values))

    def _held(self, weights: Floats, factor: float = 1, turns: int = TURNS) -> ImposedRun:
        return _settled(self._site.held(tuple(factor * each for each in weights), turns))

    @cached_property
    def _pairs(self) -> list[tuple[ImposedRun, ImposedRun]]:
        """From w and −w. Some have no bias, and some have nothing else."""
        without = (None, *self._ends * (self._length > 2)) * len(_SIZES)
        axes = (tuple(16.0 * (at == j) for at in range(self._length)) for j in self._ends)
        vectors = [*map(self._weights, sorted(_SIZES), without), *axes]
        return [(self._held(each), self._held(each, -1)) for each in vectors]

    @cached_property
    def _free(self) -> list[ImposedRun]:
        """From its own start, and from some of ours."""
        starts = None, *map(self._weights, (0.25, 1, 4) * 3)
        return [_settled(self._site.started(start, _LONG)) for start in starts]

    @cached_property
    def _visits(self) -> list[list[Turn]]:
        """The updates that were made at each turn."""
        runs = (run.turns for pair in (self._tiny, *self._pairs) for run in pair)
        return [[t for t in turns if t and any(t.step)] for turns in zip_longest(*runs)]

    @cached_property
    def _rows(self) -> list[Vector | None] | None:
        """The step of each turn, if the weights make no difference to the order."""
        is_ordered = all(is_along(ts[0].step, t.step) for ts in self._visits for t in ts[1:])
        rows = [turns[0].step if turns else None for turns in self._visits]
        return rows if is_ordered and not self._site.early_step else None

    @cached_property
    def _steps(self) -> list[Vector]:
        return list(dict.fromkeys(turn.step for turns in self._visits for turn in turns))

    @property
    def _is_one_way(self) -> bool:
        return not any(min(column) < 0 < max(column) for column in zip(*self._steps, strict=True))

    def _check_size_makes_no_difference(self) -> None:
        """Weights near 0 that differ only in length give the same decisions, so the same steps."""
        run, longer = self._tiny[0], self._held(self.small, 1.5)
        is_repeatable = run.turns == self._held(self.small).turns
        for one, other in zip(run.turns, longer.turns, strict=False) if is_repeatable else ():
            if is_same(one.step, other.step, max(map(abs, one.weights))):
                continue
            change = tuple(map(sub, other.step, one.step))
            kept = tuple(w * bool(c) for w, c in zip(one.weights, change, strict=True))
            runs = [self._held(self.small, size / _TINY) for size in (1, 2, 64, 1024)]
            pairs = zip(runs[0].turns, runs[1].turns, strict=False)
            seen = _taken(*next((p for p in pairs if p[0].step != p[1].step), (one, other)))
            is_along_row = is_along(change, one.step, 6) and sum(map(bool, change)) < 2
            if is_along(change, kept, 6) and not is_along_row:
                is_bias = not any(change[:-1]) and len(self._site.sizes) > 1
                raise _FaultError("bias-assigned" if is_bias else "weights-lost", *seen)
            far, farther = (max((dot(s, s) for s in r.steps), default=0) for r in runs[2:])
            raise _FaultError("least-squares" if farther > 16 * far > 0 else "logistic-unit", *seen)

    def _check_one_step_for_each_row(self) -> None:
        """Or half of it, where a sign has three values."""
        for turns in filter(None, self._visits):
            size, kinds = max(max(map(abs, turn.weights)) for turn in turns), list[Turn]()
            for turn in turns:
                kinds += [turn] * all(not is_same(turn.step, k.step, size) for k in kinds[:4])
            for a, b in combinations(kinds, 2):
                short, long = sorted((a.step, b.step), key=lambda step: dot(step, step))
                if not is_same(add(short, short), long, size):
                    raise _FaultError(
                        "changing-rate" if kinds[3:] else "wrong-labels", *_taken(a, b)
                    )
        # Our weights are floats, but its own may be whole numbers.
        for turn, row in zip(self._free[0].turns, self._rows or (), strict=False):
            if row and not is_along(row, turn.step):
                raise _FaultError("weights-lost", *_taken(turn))

    def _check_not_batch(self) -> None:
        """Each row is wrong under w or under −w, so batch steps from the two have one sum."""
        moved = [(a, b) for a, b in self._pairs if a.steps and b.steps]
        is_alike = all(is_along(run.steps[0], s) for run in chain(*moved) for s in run.steps)
        if not (is_alike or self._site.early_step):
            return  # the same weights would give it the same step
        # A weight of 0 may make ties, which are wrong under both or neither.
        for pairs in (moved, [(a, b) for a, b in moved if all(a.turns[0].weights)]):
            firsts, size = [(a.steps[0], b.steps[0]) for a, b in pairs], max(_SIZES) << PLACES
            groups = ([p for p in firsts if is_same(add(*p), add(*q), size)] for q in firsts)
            agreeing = max(groups, key=len, default=[])
            if 4 * len(agreeing) >= 3 * len(pairs) and len({*map(shown, chain(*agreeing))}) > 2:
                raise _FaultError("batch-update", "each step is the sum over all the wrong rows")

    def _rule(self) -> str | None:
        """Which rows it corrects, in words."""
        runs = *(run for pair in (*self._pairs, self._tiny) for run in pair), *self._free
        made = [each for run in runs for each in decisions_in(run, self._rows, self._steps)]
        tiny, opposite = ([turn.step for turn in run.turns] for run in self._tiny)
        if not any(map(any, tiny + opposite)):
            raise _FaultError("tolerance", "it makes no update from weights near 0")
        if self._rows and tiny and opposite and all(map(eq, map(any, tiny), map(any, opposite))):
            return self._rule_with_offset(made)
        if (wrong := first_wrong(made)) is None:
            return "it corrects just those rows that its weights get wrong"
        if tiny and opposite and all(map(is_along, tiny, opposite)) and not self._rows:
            return None  # it picks its rows, and has a threshold or a margin
        for j in (j for j in self._ends if is_steady(step[j] for step in self._steps)):
            low, high = bias_scales(made, j)
            is_unit = abs(self._steps[0][j]) == 1 << PLACES  # it steps by the label alone
            if low < Fraction(1, self._length - 1) < high and self._length > 2 and not is_unit:
                raise _FaultError("bias-per-feature", wrong)
            if low < high:
                return "it corrects just the wrong rows, with a bias step of its own"
            alone = [each for each in made if sum(map(bool, each.weights)) == 1 and each.weights[j]]
            if first_wrong(each for each in made if not each.weights[j]) is None:
                is_scored = len({(e.at, e.is_taken) for e in alone}) > len({e.at for e in alone})
                raise _FaultError("wrong-bias" if is_scored else "bias-not-scored", wrong)
            if first_wrong(alone) is None:
                raise _FaultError("wrong-step", wrong)
        raise _FaultError("wrong-test", wrong)

    def _rule_with_offset(self, made: list[StepChoice]) -> str:
        """Near 0 the weights decide nothing, so it has a fixed threshold or a margin."""
        turn = attrgetter("at")
        for visit in (list(each) for _, each in groupby(sorted(made, key=turn), turn)):
            if all(each.is_taken for each in visit) and len(visit) > len(_SIZES):
                raise _FaultError("wrong-labels", max(visit, key=attrgetter("excess")))
            if pair := out_of_order(visit):
                raise _FaultError("wrong-test", *pair)
        near_zero = decisions_in(self._tiny[0], self._rows, [])
        if any(not each.is_taken for each in near_zero):
            return "it corrects just the wrong rows, with a fixed threshold"
        for name, values in self._site.variables.items():
            site = replace(self._site, settings={name: 0})
            runs = (site.held(tuple(n * w for w in self.small), 9).turns for n in (1, -1))
            is_other = len(values) == 1 and name not in site.sizes
            if is_other and any(any(a.step) != any(b.step) for a, b in zip(*runs, strict=False)):
                return f"{NAMED_MARGIN}, `{name}`"
        if self._is_one_way:  # with rows of one class, a margin is a threshold
            return "it corrects just the wrong rows, with a fixed threshold"
        raise _FaultError("updates-when-right", max(made, key=attrgetter("excess")))

    def _has_one_class(self) -> bool:
        """Whether its rows were all of one class. It is a fault if others were left alone."""
        columns = ([step[j] for step in self._steps] for j in self._ends)
        biases = [min(column) * max(column) > 0 for column in columns if is_steady(column)]
        is_one_sided = bool(biases) and all(biases)
        turns = zip(self._rows or (), self._tiny[0].turns, strict=False)
        inside = [row is not None for row, turn in turns if turn.is_inside]
        is_idle = 5 * sum(inside) < 3 * len(inside)
        if is_idle and (is_one_sided or self._is_one_way):
            raise _FaultError("one-class", "it passes over many rows whatever the weights")
        return is_idle or (
            is_one_sided and not all(is_along(self._steps[0], s) for s in self._steps)
        )

    def _check_start_and_rate(self) -> None:
        own = self._free[0]
        is_still = own.turns and not any(own.turns[0].weights) and not own.steps
        if is_still and not self._site.held((0.0,) * self._length).steps:
            raise _FaultError("tie-never-updates", "its weights never move")
        # The same weights at each turn would end a learner that stops when they stay the same.
        steps = self._site.run(lambda at: tuple(w * (1 + at) for w in self.small), _LONG).steps[1:]
        for first in steps[:5]:
            lengths = [dot(s, s) for s in steps if is_along(s, first)]
            if lengths[3:] and all(b + (b >> 16) < a for a, b in pairwise(lengths)):
                raise _FaultError("changing-rate", "its step on one row grows shorter each time")

    def _check_limit(self) -> None:
        """If it looks at a limit as it goes, its updates must grow in proportion to that limit."""
        weights = self._weights(256)

        def updates(name: str, limit: int) -> int:
            """Each visit is a mistake under w or under −w. 0 if it does not end."""
            site = replace(self._site, settings={name: limit})
            run = site.run(lambda _: weights, 2 * _LONG)
            other = run.end and site.run(lambda _: tuple(-w for w in weights), 2 * _LONG)
            return len(run.steps + other.steps) if other and other.end else 0

        for name, values in self._site.variables.items():
            # A count so far is no limit.
            is_limit = is_named(name, "limit") and re.search("(?i)max|s$", name) and not values[1:]
            few = updates(name, 3) if is_limit else 0
            each = few and updates(name, 4) - few
            # One turn may be lost at the start, so only a limit on whole passes can be counted.
            if each > 2 and few in (2 * each, 4 * each) and updates(name, 5) == few + 2 * each:
                raise _FaultError("miscounted-passes", f"with `{name}` 3, it makes {few // each}")

    def _check_stop(self) -> None:
        """It must not end with a mistake left, when it can go on for longer."""
        for run in self._free:
            rivals = (
                r for r in self._free if r.turns[len(run.turns) :] and r.steps[len(run.steps) :]
            )
            if run.end and any(rivals) and self._held(run.end).steps:
                weights = ", ".join(f"{each:.4g}" for each in run.end)
                start = floats(run.turns[0].weights) if run.turns else None
                raise _FaultError(
                    "stops-early", f"it stops at ({weights}), with a mistake left", start=start
                )
        if self._rows:
            self._check_stop_after_mistakes()

    def _check_stop_after_mistakes(self) -> None:
        """Weights along a row's step make it right or wrong at will. Each mistake must count."""
        site, weights = self._site, self._weights(16)
        first = site.held(weights, TURNS)
        if all(turn.is_inside for turn in first.turns):
            first = site.held(weights, _LONGEST_PASS)
        height = len([*takewhile(attrgetter("is_inside"), first.turns)])
        if height == _LONGEST_PASS or not height:
            return
        second = site.held(tuple(-each for each in weights), height)
        both = zip(first.turns[:height], second.turns, strict=False)
        rows = [floats(add(one.step, other.step)) for one, other in both]

        def run_with(mistakes: set[int]) -> ImposedRun:
            def weights_at(at: int) -> Floats:
                row = rows[at] if at < len(rows) and any(rows[at]) else weights
                size = max(map(abs, row)) / (-16 if at in mistakes else 16)
                return tuple(each / size for each in row)

            return site.run(weights_at, height + 9)

        clean, seen = run_with(set()), [at for at, row in enumerate(rows) if any(row)]
        self._ends_when_clean = clean.end is not None
        if not seen or clean.steps or not clean.end:
            return
        # Rows of both classes, whether the classes alternate or come one after the other.
        some = list(dict.fromkeys([*seen[:3], seen[len(seen) // 2], *seen[-2:]]))
        choices = [*zip(some), *((some[0], at) for at in some[1:]), seen]
        runs = [run_with(set(mistakes)) for mistakes in choices]
        may_go_on = any(run.turns[len(clean.turns) :] for run in runs)
        for run in runs if may_go_on else ():
            if run.end and run.steps and len(run.turns) == len(clean.turns):
                raise _FaultError("stops-early", "it stops after a pass in which it had to update")


def _settled(run: ImposedRun) -> ImposedRun:
    """Less its first turn, whose row may have been scored before the loop began."""
    return replace(run, turns=run.turns[1:])


def _taken(*turns: Turn) -> list[StepChoice]:
    return [StepChoice(0, turn.weights, turn.step, True) for turn in turns]


def _line(site: Site, kind: str, fault: _FaultError, small: Floats) -> SourceLine | None:
    """The line that does this kind of thing, of those that run. It explains, and never judges."""
    words = [last_word(name) for name in site.sizes]
    if kind in ("stop", "limit"):
        runs = [site.started(fault.start, _LONG)]
    else:
        runs = [site.held(tuple(sign * each for each in small), 9) for sign in (1, -1)]
    texts = {place: linecache.getline(*place).strip() for run in runs for place in run.lines}
    updates = [place for place in texts if assignment(*place, "|".join(words)) == "update"]
    others = [p for p in texts if p not in updates and not texts[p].startswith(("for", "print"))]
    breaks = [p for p in texts if "break" in linecache.getline(p[0], p[1] + 1) + texts[p]]
    tests = [p for p in texts if texts[p].startswith(("if", "while")) and "%" not in texts[p]]
    limits = re.findall("`(.*)`", fault.text)
    scores = [place for place in others if re.search(rf"\b_*{words[0]}_*\b", texts[place])]
    after = others[others.index(scores[0]) :] if scores else others
    found = {
        "weights": updates,
        "bias": [place for place in texts if assignment(*place, words[-1]) and words[1:]],
        "score": scores,
        "limit": [place for place in tests if any(name in texts[place] for name in limits)],
        "test": [place for place in after if re.search(r"[^-]>|<|sign\(", texts[place])],
        "stop": [p for p in breaks if texts[p].startswith("if") and p[0] == site.loop[0]][-1:],
    }[kind]
    return SourceLine(*found[0], texts[found[0]], fault.text) if found else None
