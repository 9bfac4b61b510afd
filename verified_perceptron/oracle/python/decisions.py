"""Whether a learner takes a step s just when w·s is below 0, in exact arithmetic."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import ldexp
from typing import NamedTuple

from verified_perceptron.kernel.vectors import Vector, dot
from verified_perceptron.oracle.python.imposed import PLACES, ImposedRun

# How many bits two steps share if only float64 parts them, and if float32 may.
_FINE, _COARSE = 44, 16


class StepChoice(NamedTuple):
    """At this turn and these weights, it took or passed over this step."""

    at: int
    weights: Vector
    step: Vector
    is_taken: bool

    @property
    def slack(self) -> int:
        """What float error could add to the score."""
        return sum(abs(w * s) for w, s in zip(self.weights, self.step, strict=True)) >> _COARSE

    @property
    def excess(self) -> int:
        """By how much the score is on the side that calls for the other decision."""
        return dot(self.weights, self.step) * (1 if self.is_taken else -1) - self.slack

    def __str__(self) -> str:
        done = "adds" if self.is_taken else "does not add"
        return f"at weights {shown(self.weights)}, it {done} {shown(self.step)}"


def decisions_in(
    run: ImposedRun, rows: Sequence[Vector | None] | None, steps: list[Vector]
) -> list[StepChoice]:
    """With no fixed order of `rows`, a step is surely passed over only by a run that takes none."""
    if rows is not None:
        visits = enumerate(zip(run.turns, rows, strict=False))
        return [StepChoice(at, t.weights, row, any(t.step)) for at, (t, row) in visits if row]
    if run.end and run.turns[1:] and not run.steps:
        return [StepChoice(0, run.turns[0].weights, step, False) for step in steps]
    return [StepChoice(at, *turn[:2], True) for at, turn in enumerate(run.turns) if any(turn.step)]


def first_wrong(decisions: Iterable[StepChoice]) -> StepChoice | None:
    """The first that the sign of its score does not call for."""
    return next((each for each in decisions if each.excess > 0), None)


def bias_scales(decisions: Iterable[StepChoice], j: int) -> tuple[Fraction, Fraction]:
    """The range of factors on term j of the score that explain each decision."""
    low, high = Fraction(2, 2**_COARSE), Fraction(2**_COARSE)
    for each in decisions:
        term = each.weights[j] * each.step[j] * (1 if each.is_taken else -1)
        rest = each.excess - term
        if term > 0:
            high = min(high, Fraction(-rest, term))
        elif term < 0:
            low = max(low, Fraction(-rest, term))
        elif rest > 0:
            return high, high
    return low, high


def out_of_order(visit: list[StepChoice]) -> tuple[StepChoice, StepChoice] | None:
    """Two on one row that no bound on the score could part, as a threshold or a margin is."""
    for passed, taken in pairwise(sorted(visit, key=lambda each: dot(each.weights, each.step))):
        gap = dot(taken.weights, taken.step) - dot(passed.weights, passed.step)
        if taken.is_taken > passed.is_taken and gap > taken.slack:
            return taken, passed
    return None


def is_steady(moves: Iterable[int]) -> bool:
    """Whether they have one size, as a bias's have, or half of it."""
    sizes = sorted(map(abs, moves))
    return 0 < sizes[-1] - (sizes[-1] >> _COARSE) <= 2 * sizes[0]


def is_same(a: Vector, b: Vector, size: int) -> bool:
    """Whether they are equal, but for the rounding of sums with weights of this size."""
    slack = size + max(map(abs, a)) >> _FINE
    return all(abs(x - y) <= slack for x, y in zip(a, b, strict=True))


def is_along(a: Vector, b: Vector, bits: int = _COARSE) -> bool:
    """Whether one is a multiple of the other, to so many bits."""
    whole, part = dot(a, a) * dot(b, b), dot(a, b)
    return whole - part * part <= whole >> 2 * bits


def floats(values: Vector) -> tuple[float, ...]:
    """The numbers that they stand for."""
    return tuple(ldexp(each, -PLACES) for each in values)


def shown(values: Vector) -> str:
    """For a report."""
    texts = [f"{each:.4g}" for each in floats(values)]
    return f"({', '.join(texts[:12])}{', ...' * (len(texts) > 12)})"
