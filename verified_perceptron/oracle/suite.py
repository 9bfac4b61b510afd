"""Cases built to expose faults, from the smallest to the largest.

The large ones keep clear of ties, so that they are as sharp for a subject that rounds as for one
that does not. No whole-number case needs more than int32 for a cell or int64 for a score.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import ceil
from typing import Literal, NamedTuple

from verified_perceptron.kernel.vectors import Number
from verified_perceptron.oracle import any_order
from verified_perceptron.oracle.cases import (
    Case,
    magnitude,
    make_case,
    power_of_two,
    whole_if_possible,
)
from verified_perceptron.oracle.probes import and_mirrored, near_ties, random_case
from verified_perceptron.oracle.rounding import FLOAT64
from verified_perceptron.oracle.standard import Standard

Effort = Literal["quick", "normal", "thorough"]


class SuiteSize(NamedTuple):
    """How many random cases of each sort, and the most rows, features and passes."""

    random: int
    rows: int
    features: int
    passes: int


REACHES: dict[Effort, SuiteSize] = {
    "quick": SuiteSize(20, 1_100, 257, 1_100),
    "normal": SuiteSize(50, 66_000, 4_099, 33_000),
    "thorough": SuiteSize(500, 1_050_000, 66_001, 270_000),
}
_SQUARE = [(0, 0), (0, 1), (1, 0), (1, 1)]
GATES = {
    name: make_case(name, _SQUARE, labels)
    for name, labels in {
        "AND": (-1, -1, -1, 1),
        "OR": (-1, 1, 1, 1),
        "NAND": (1, 1, 1, -1),
        "XOR": (-1, 1, 1, -1),
    }.items()
}
_WIDTHS = (*range(4, 20), 23, 31, 32, 33, 47, 63, 64, 65, 101, 127, 129, 257, 515, 1031, 4099)
_HEIGHTS = (6, 7, 8, 9, 16, 17, 33, 65, 101, 129, 257, 515, 1201)
_LADDER = (12, 40, 130, 300, 1_100, 5_100, 10_500, 66_000)


class Suite:
    """The cases for a subject of this standard."""

    def __init__(self, standard: Standard, seed: int, effort: Effort, is_watched: bool) -> None:
        self._standard, self._convention = standard, standard.convention
        self._draw, self._reach = random.Random(seed), REACHES[effort]
        self._many = standard.declared.multiclass
        self._is_free = not self._convention.is_determined
        self._is_quick = effort == "quick"
        self._is_blind = self._is_free and not is_watched
        # With several runs to follow for each answer, the same time buys less.
        share = 1 + 2 * self._is_free + 4 * self._many + bool(self._convention.average)
        self._most_rows = max(1_100, self._reach.rows // share)
        self._most_passes = max(1_100, self._reach.passes // share)
        if is_watched:
            self._reach = self._reach._replace(
                random=self._reach.random // 3 + 2, features=65 if self._is_quick else 257
            )
            self._most_rows = self._most_passes = 1_100

    def whole(self) -> Iterator[list[Case]]:
        """The cases of whole numbers, a stage at a time and the small ones first."""
        stages = (
            self._small,
            self._large_values,
            self._medium,
            self._wide,
            self._any_order,
            self._marks,
        )
        for stage in (*stages, self._long, self._tall):
            yield list(stage())

    def _random(self, name: str, height: int, width: int, epochs: int, size: int) -> Case:
        if self._is_blind:
            height, epochs = min(height, 3), min(epochs, 2)
        return random_case(self._draw, name, height, width, epochs, size, self._many)

    def _small(self) -> Iterator[Case]:
        for row, epochs in product([(1,), (0,), (-2,), (1, 2), (0, 0, 0)], (1, 2)):
            yield from and_mirrored(make_case("one row", [row], [1], epochs))
        for a, b, label in product((1, 0, -1, 2), (1, 0, -1, -2), (1, -1)):
            yield from and_mirrored(make_case("ties", [(a,), (b,)], (1, label), 2))
        draw = self._draw
        for _ in range(self._reach.random * (1 if self._is_free or self._many else 4)):
            shape = draw.randint(2, 3), draw.randint(1, 3), draw.randint(1, 5)
            yield self._random("small rows", *shape, draw.choice((1, 1, 2, 3, 9)))
        for epochs in (1, 2, 3, 5, 8, 13, 21):
            yield from and_mirrored(make_case("slow start", [(1,), (2,)], (-1, 1), epochs))
            yield make_case(
                "contradictory duplicates", [(1, 2), (1, 2), (2, 1)], (1, -1, 1), epochs
            )

    def _large_values(self) -> Iterator[Case]:
        sizes = (100, 300, 5_000, 40_000, 70_000, 10**6, 3 * 10**7)
        for size, _ in product(sizes, range(self._reach.random // 8)):
            shape = 3, self._draw.randint(1, 3), self._draw.randint(1, 3)
            yield self._random("large values", *shape, size)
        if self._convention.rule.rate <= 2 and "first-row" not in self._convention.start.kind:
            for size in (110, 30_000, 1_100_000_000):
                rows = [(size, size + size // 11), (-size, size + size // 11)]
                yield from and_mirrored(make_case("weights beyond any cell", rows, (-1, 1)))

    def _medium(self) -> Iterator[Case]:
        if self._is_blind:
            return
        draw = self._draw
        for gate, epochs in product(GATES.values(), (1, 2, 5, 12, 101)):
            yield replace(gate, epochs=min(epochs, 21) if self._is_free else epochs)
        for _ in range(self._reach.random // 2):
            shape = draw.randint(4, 12), draw.randint(1, 5), draw.randint(1, 6)
            yield self._random("ties among more rows", *shape, draw.choice((1, 2, 4)))
            shape = draw.randint(4, 24), draw.randint(2, 8), draw.randint(1, 12)
            case = self._random("inseparable rows", *shape, draw.choice((20, 99)))
            yield draw.choice((self._sorted, self._sparse, self._repeated, self._separable))(case)
        yield self._random("inseparable rows", 12, 3, 7 if self._is_free else 70, 999)
        for classes in (12, 35) * self._many:
            case = random_case(draw, "many classes", classes + 5, 2, 2, 99, True)
            yield replace(case, labels=(*draw.sample(range(classes), classes), *case.labels[:5]))

    def _sorted(self, case: Case) -> Case:
        return case.taking(sorted(range(case.height), key=case.labels.__getitem__))

    def _sparse(self, case: Case) -> Case:
        rows = (tuple(magnitude(x) * (self._draw.random() < 0.3) for x in row) for row in case.rows)
        return replace(case, rows=tuple(rows), name="sparse rows")

    def _repeated(self, case: Case) -> Case:
        extra = self._draw.choices(range(case.height), k=case.height)
        return replace(case.taking(sorted([*range(case.height), *extra])), name="duplicates")

    def _separable(self, case: Case) -> Case:
        if case.multiclass:
            return case
        labels = tuple(1 if 2 * row[0] - row[-1] > 3 else -1 for row in case.rows)
        return replace(case, labels=labels, epochs=40, name="separable rows")

    def _wide(self) -> Iterator[Case]:
        most = self._reach.features // (8 if self._is_free or self._many else 1)
        for width in (each for each in (*_WIDTHS, 66_001) if each <= max(most, 65)):
            first, last = (tuple(self._draw.choices((2, 3, 4), k=width - 1)) for _ in range(2))
            name = "many features"
            if self._convention.start.kind != "fixed":
                # Every term is on one side, so a score that loses any of them changes sign.
                yield from near_ties(self._convention, name, first, last)
            if width < 600 or self._convention.start.kind == "fixed":
                yield self._random(name, 3, width, 2, 9)
            if width < 1100:
                ends = [(1, *first), (0,) * (width - 1) + (-9,), (0,) * (width - 1) + (9,)]
                yield make_case(name, ends, (1, -1, -1) if width % 2 else (-1, 1, 1))

    def _any_order(self) -> Iterator[Case]:
        """Each row has a column of its own, which counts its updates and makes it separable."""
        if self._many or not (self._is_blind or self._standard.declared.start_bound):
            return
        for height in (4, 5, 7, 12, 17, 33):
            case = random_case(self._draw, "separable in any order", height, 3, 1, 9, False, True)
            marks = [tuple(16 * (i == j) for j in range(height)) for i in range(height)]
            rows = tuple(row + mark for row, mark in zip(case.rows, marks, strict=True))
            yield from self._in_time(replace(case, rows=rows, separator=(0, 0, 0, *case.labels, 0)))

    def _marks(self) -> Iterator[Case]:
        """Cases in which no row can be left out unseen, whatever the order."""
        if self._many or not (self._is_free or self._standard.declared.start_bound):
            return
        for height in (5, 45) if self._is_quick else (5, 45, 131):
            # Any two signed rows point apart, so each is a mistake until its own update.
            labels = ((1, -1) * height)[:height]
            rows = (
                [8 * y * height * (i == j) for j in range(height)]
                + [8 * y * (height * (i == j) - 1) for j in range(height)]
                for i, y in enumerate(labels)
            )
            yield make_case("every row leaves its mark", rows, labels)
        # One row needs an update of its own, and half of these rows are past a whole batch. With
        # no limit to cut a run at one pass, only many such cases show a dropped batch.
        for height, cell in [
            *product((7, 63), range(9, 25 if self._convention.count else 10)),
            (199, 9),
            (1_100, 9),
        ]:
            twins = [(8, 0, 0), (-8, 0, 0)] * (height // 2)
            among = (*twins, (8, cell, 0))
            case = Case(
                among,
                (*[1, -1] * (height // 2), -1),
                1,
                "one row among many",
                separator=(1, -2, 0, 0),
            )
            yield from self._in_time(case)

    def _in_time(self, case: Case) -> Iterator[Case]:
        if self._convention.start.kind != "fixed" and (self._is_blind or not self._is_free):
            start, bound = self._convention.start.on(case), self._standard.declared.start_bound
            most = any_order.most_mistakes(self._convention.rule, case, start, bound or 0) or 0
            epochs = any_order.passes_to_converge(most)
            if epochs * case.height <= max(6_000, 2 * self._most_rows):
                yield replace(case, epochs=epochs)
        yield replace(case, epochs=2)

    def _far(self, steps: int) -> int:
        """A first weight so far out that this many small updates cannot bring it back."""
        return min(2 * steps * (4 + ceil(self._convention.rule.bias_step)), 10**8)

    def _tall(self) -> Iterator[Case]:
        if self._is_blind:
            return
        most = 40 if self._is_free else 300 if self._many else 1300
        for height in (each for each in _HEIGHTS if each <= most):
            yield self._random("many rows", height, 2, 1 + (height < 200), 9_999)
        for height in () if self._is_free else _rungs(self._most_rows):
            # Every row is a mistake, so the weights count them.
            middle = ([(1, 0), (2, 0), (3, 0)] * height)[: height - 3]
            rows = [(1, 0), (self._far(height), 0), *middle, (1, 1)]
            yield make_case("many rows", rows, [1, -1, *[1] * (height - 2)])
        for height in (40, 1_100):
            # Each pass has only two mistakes, so a tolerance on their share stops too soon.
            rows = [*[(3, 0)] * height, (4, 1)]
            yield from and_mirrored(make_case("a late mistake", rows, [*[1] * height, -1], 2))

    def _long(self) -> Iterator[Case]:
        for epochs in _rungs(self._most_passes):
            # One update in each pass, so the weights count the passes.
            case = make_case("many passes", [(self._far(epochs),), (1,)], (-1, 1), epochs)
            yield from and_mirrored(case) if epochs < 500 else [case]
        if not self._is_free:
            yield replace(GATES["XOR"], epochs=301)
            size = 32 if self._most_passes > 4000 else 12
            yield make_case("slow convergence", [(size,), (size + 1,)], (-1, 1), 3 * size**2 + 200)

    def opening_fractions(self) -> list[Case]:
        """Enough to tell a subject that truncates its input from one that truncates its weights."""
        cases = (
            random_case(self._draw, "fractions", 3, 2, 2, 14, self._many, True) for _ in range(10)
        )
        return [_scaled(case, Fraction(1, 4)) for case in cases]

    def fractions(self) -> list[Case]:
        """The cases with cells that are not whole."""
        return list(self._fractions())

    def _fractions(self) -> Iterator[Case]:
        for exponent, _ in product((1, 3, 7, 12, 24, 44), range(max(1, self._reach.random // 10))):
            case = self._random("fractions", 3, 2, 3, 3 << min(exponent, 12))
            yield _scaled(case, power_of_two(-exponent))
        is_double = self._standard.arithmetic.score_bits == FLOAT64
        for exponent in (6, 12, 18, 27, 40, *[60, 200] * is_double):
            # The bias returns to 0, which leaves a score of ±tiny².
            tiny = power_of_two(-exponent)
            for last in (tiny, -tiny):
                yield from and_mirrored(
                    make_case("tiny scores", [(tiny,), (0,), (last,)], (1, -1, 1))
                )
        for exponent, cell in product((8, 16, 21, 26, 33, 38, 40, 41, 43), (1, -2, 3)):
            yield from near_ties(
                self._convention, "near ties", (1,), (cell,), power_of_two(-exponent)
            )


def _rungs(most: int) -> list[int]:
    """Each is past a round number at which a hidden limit might stand. A few save shrinking."""
    return [*(rung for rung in _LADDER if 4 * rung <= most), most]


def _scaled(case: Case, factor: Number) -> Case:
    rows = tuple(tuple(whole_if_possible(cell * factor) for cell in row) for row in case.rows)
    return replace(case, rows=rows, as_floats=True)
