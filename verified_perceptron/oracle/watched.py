"""Working out the convention of a subject whose start and updates can be seen."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np

from verified_perceptron.kernel.vectors import Number
from verified_perceptron.oracle import probes
from verified_perceptron.oracle.cases import ENDLESS, Answer, Case, Values
from verified_perceptron.oracle.convention import WINDOWS, Convention, Order, Start
from verified_perceptron.oracle.detect import Detector, is_float32, simplest
from verified_perceptron.oracle.rounding import FLOAT32, FLOAT64, is_plain
from verified_perceptron.oracle.session import SubjectSession


class WatchedDetector(Detector):
    """The rate and the bias step are read from one update, so the rows may be of any shape."""

    def __init__(self, session: SubjectSession) -> None:
        self.session, self._tables, self._columns, self.arithmetic_pairs = session, {}, [], []
        # In the order in which they are asked, for `leaks`.
        self._long = session.ask(session.fitting(probes.long_rows()))
        self._slow = session.ask(session.fitting(probes.slow()))
        small = session.fitting(probes.small(False))[:: min(session.subject.stride, 4)]
        self.pairs = self._long + self._slow + session.ask(small)
        self.repeats = session.ask([self._long[0][0]] * 2)
        self.flawed = [pair for pair in self.pairs if pair[1].flaw]
        values = {value for _, answer in self.pairs for value in answer.values}
        is_single = all(map(is_float32, values)) and any(v.denominator > 2**16 for v in values)
        self.weight_bits = FLOAT32 if is_single and not all(map(is_plain, values)) else FLOAT64
        self.leaks = self._leaks()
        again = session.ask([case for case, _ in self._slow[2:] + self.pairs[-16:]])
        runs = {(case, answer.start, answer.states) for case, answer in self.pairs + again}
        self.shuffles = len(runs) > len({run[:2] for run in runs})

    def _leaks(self) -> bool:
        """Whether each call starts with the bias, or the weights, at which the last one ended."""
        latest: dict[int, Values] = {}
        calls = []
        for case, answer in self.pairs + self.repeats:
            if answer.start and latest.get(case.width):
                calls.append((latest[case.width], answer.start))
            latest[case.width] = answer.values
        return any(
            4 * sum(end[at] == start[at] for end, start in calls) > 3 * len(calls)
            and len({start[at] for _, start in calls}) > 2
            for at in (0, -1)
        )

    def orders(self) -> list[Order]:
        """The kinds of order that the subject may have, in the order to try them."""
        if self.session.declared.shuffles:
            return ["shuffled"]
        if any(answer.draws for _, answer in self.pairs):
            # Draws explain a shuffle or a choice among wrong rows too, but those say more.
            runs = [(case.height, answer.draws, answer.states or ()) for case, answer in self.pairs]
            is_chosen = all(len(draws) == len(states) for _, draws, states in runs)
            if is_chosen or all(sorted(draws[:n]) == [*range(n)] for n, draws, _ in runs):
                return ["given", "any-wrong" if is_chosen else "shuffled", "sampled"]
            return ["given", "sampled", "shuffled", "any-wrong"]
        return ["given", "first-wrong", "shuffled", "cycled", "whole-passes", "any-wrong"]

    def candidates(self, order: Order, rarest: bool) -> Iterator[list[Convention]]:
        """The start is seen, so there is no choice of it."""
        subject, found = self.session.subject, []
        rate, bias_step = self._first_step()
        # At one width, a bias that moves once for each feature looks like a convention.
        is_per_feature = subject.width is not None and 1 < subject.width == bias_step != 1 / rate
        steps = [bias_step] * (bias_step >= 0 and not is_per_feature) + [1] * (not rarest)
        windows = WINDOWS if rarest and order == "given" and subject.has_limit else ()
        for step, window in product(steps, (None, *windows)):
            for convention in self._completions(rate, step, self._start(), window):
                found += [replace(convention, order=order, count=n) for n in self._counts(order)]
        # From a start of its own, ties are rare: try the usual rules before carrying two more.
        if rarest and self._start().kind == "reported":
            yield [each for each in found if not each.half_step_at_tie]
        yield found

    def _start(self) -> Start:
        starts = [answer.start for _, answer in self.pairs if answer.start]
        weights, biases = {w for each in starts for w in each[:-1]}, {each[-1] for each in starts}
        if len(weights) != 1 or len(biases) != 1:
            return Start("reported")
        weight, bias = (simplest(n, abs(Fraction(n)) / 2**22) for (n,) in (weights, biases))
        return Start("constant" if weight or bias else "zero", weight, bias)

    def _first_step(self) -> tuple[Number, Number]:
        others = sorted(self.pairs, key=lambda pair: -pair[0].width)
        moved = [(case, answer) for case, answer in self._long + others if answer.states]
        if not moved:
            return 1, 1
        case, answer = moved[0]
        before, after = np.array(answer.start, float), np.array(answer.states[0])  # type: ignore[index]
        change, rows = after - before, np.array(case.rows, float) * np.c_[list(case.labels)]
        row = int(np.argmax(rows @ change[:-1] / (np.linalg.norm(rows, axis=1) + 1e-300)))
        column = int(np.argmax(np.abs(rows[row])))
        epsilon = Fraction(8, 2**self.weight_bits)

        def measured(at: int, unit: Number) -> Number:
            first, last = Fraction(before[at]), Fraction(after[at])
            return simplest(
                (last - first) / unit, epsilon * (abs(first) + abs(last)) / abs(Fraction(unit))
            )

        rate = measured(column, case.rows[row][column] * case.labels[row] or 1)
        return (rate, measured(-1, rate * case.labels[row])) if rate > 0 else (1, 1)

    def _counts(self, order: Order) -> list[int | None]:
        """The numbers of passes, or of updates or draws, that a subject with no limit may make."""
        subject = self.session.subject
        if subject.has_limit:
            return [None]

        def guesses(case: Case, answer: Answer) -> list[int]:
            made, draws = len(answer.states or ()), len(answer.draws)
            if order == "sampled":
                return [draws, draws // case.height]
            each = max(1, case.labels.count(case.labels[-1]))
            return [made, made - 1, (made - 1) // each, *[2 * made - 2] * (order == "cycled")]

        counts = {n for pair in self._slow if not pair[1].is_cut for n in guesses(*pair)}
        if order == "sampled" and len({len(answer.draws) for _, answer in self.pairs}) == 1:
            return [len(self.pairs[0][1].draws)]
        if order == "whole-passes":
            counts = {n - less for n in counts for less in (0, 1)}
        # A `while` that always ends after one pass was meant to go on.
        return [*sorted(n for n in counts if subject.has_while < n != ENDLESS), ENDLESS]
