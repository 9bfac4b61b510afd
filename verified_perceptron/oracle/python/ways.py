"""The order in which to try the ways of calling a learner."""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from verified_perceptron.oracle.python import data_forms
from verified_perceptron.oracle.python.arguments import ArgumentOptions, all_options, data_places
from verified_perceptron.oracle.python.calls import WIDTH, Call
from verified_perceptron.oracle.python.learners import PythonLearner

# Costs order the trials. A place for the data costs 1 more after each turn of so many.
_NO_GAIN, _TURN = 4, 6
_WIDEST, _MOST_WIDTHS = 999, 14
# Cases done, turns made, loops entered and then, from `_PLACE` on, where in its code it failed.
Progress = tuple[int, ...]
_PLACE = 3
Picks = tuple[int, ...]


class Way(NamedTuple):
    """A call, with the number of features and of rows that it is given."""

    learner: PythonLearner
    call: Call
    width: int
    height: int | None


@dataclass
class _Placing:
    """The data in one place, with options for each parameter, `kept`, the labels and the shape."""

    cost: int
    data: tuple[int, int | None] | None
    options: list[ArgumentOptions]
    furthest: Progress = (-1,)
    tried: set[Picks] = field(default_factory=set)
    failed_at: set[Progress] = field(default_factory=lambda: {()})

    def __post_init__(self) -> None:
        self.queue = [(0, (0,) * len(self.options))]

    def vary(self, picks: Picks, cost: int, progress: Progress) -> None:
        """Queue each change of one option: soon, if these got further, or to a new place."""
        cost += _NO_GAIN * (1 if progress == self.furthest else 2)
        if progress[_PLACE:] not in self.failed_at:
            cost = 1
        self.failed_at.add(progress[_PLACE:])
        if progress > self.furthest:
            cost, self.furthest = 0, progress
        for j, (likely, guesses, least) in enumerate(self.options):
            for pick in range(len(likely) + len(guesses)):
                step = least + pick // 3 + 3 * (0 < len(likely) <= pick)
                heapq.heappush(self.queue, (cost + step, (*picks[:j], pick, *picks[j + 1 :])))


class Ways:
    """Those of a learner, likeliest first. Set `progress` to how far each one got.

    One that gets further than any before it is varied next, so parameters are mended one by one.
    """

    def __init__(self, learner: PythonLearner, by_row: bool, with_data: bool = True) -> None:
        self._learner = learner
        self.progress: Progress | None = None
        places = data_places(learner.call.parameters, learner.text) if with_data else [(0, None)]
        self._widths, heights = _shapes(learner)
        shapes = [
            ArgumentOptions([*learner.labellings], cost=2),
            ArgumentOptions(self._widths, cost=2),
            ArgumentOptions(heights, cost=3),
        ]
        self._placings = [
            _Placing(cost + extra, data, [*options, *shapes])
            for cost, data in places
            for extra, options in all_options(learner, data, by_row)
        ]

    def __iter__(self) -> Iterator[Way]:
        while left := [each for each in self._placings if each.queue]:
            placing = min(left, key=lambda p: p.cost + len(p.tried) / _TURN + p.queue[0][0])
            cost, picks = heapq.heappop(placing.queue)
            if picks in placing.tried:
                continue
            placing.tried.add(picks)
            self.progress = None
            yield self._way(placing, picks)
            if self.progress is not None:  # it was tried
                placing.vary(picks, cost, self.progress)

    def hint(self, error: str) -> None:
        """Try too the widths that an error speaks of."""
        sizes = map(int, re.findall(r"\d+", error)[:4] if "shape" in error else ())
        new = {n - less for n in sizes for less in (0, 1) if 5 < n < _WIDEST} - {*self._widths}
        self._widths += sorted(new, reverse=True) * (len(self._widths) < _MOST_WIDTHS)

    def _way(self, placing: _Placing, picks: Picks) -> Way:
        pairs, blank = list(zip(placing.options, picks, strict=True)), self._learner.call
        chosen: list[Any] = [[*each.likely, *each.guesses][at] for each, at in pairs]
        *given, kept, labelling, width, height = chosen
        rows, labels = placing.data or (None, None)
        data = {"<rows>": data_forms.ARRAY if rows is None else given[rows]}
        data["<labels>"] = data_forms.LABELS[0] if labels is None else given[labels]
        guessed = (
            parameter.name
            for parameter, (each, at), text in zip(blank.parameters, pairs, given, strict=False)
            if at >= len(each.likely) and text != WIDTH
        )
        call = replace(blank, given=tuple(data.get(text, text) for text in given), kept=kept)
        call = replace(call, data=placing.data, guessed=tuple(guessed), labels=labelling)
        cost = placing.cost + (0 if rows is None else picks[rows] // 2) + bool(height)
        return Way(self._learner, replace(call, unlikeliness=cost), width, height)


def _shapes(learner: PythonLearner) -> tuple[list[int], list[int | None]]:
    """The widths and the heights: any first, then those that its file suggests."""
    parameters = learner.call.parameters
    tables = [table for each in parameters if (table := each.table) is not None]
    sizes = [int(n) for n in re.findall(r"(?<=[(,]) ?(\d{1,3})(?=[,)])", learner.text)]
    sizes += [each.value for each in parameters if type(each.value) is int]
    own = (table.shape[1] - less for table in tables for less in (0, 1))
    widths = [3, 2, *own, 4, 5, *(n - less for n in sizes for less in (0, 1))]
    # Rising, since rows past those that it reads would not be missed.
    heights = sorted({*map(len, tables), *(m for n in sizes for m in (n, n + 1, 2 * n))})
    heights = [n for n in heights if 2 < n <= 1000]
    return [n for n in dict.fromkeys(widths) if 1 < n < _WIDEST], [None, *heights]
