"""Which variables are the weights. Floats serve here, since this only chooses what to judge."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, product
from typing import Any, Literal, NamedTuple

import numpy as np

from verified_perceptron.oracle.cases import Case
from verified_perceptron.oracle.python.roles import is_named, last_word
from verified_perceptron.oracle.python.watch import Loop, Variables

Returns = Literal["last", "negated bias", "other"]
Trial = tuple[Case, list[Variables]]


@dataclass(frozen=True)
class WeightLayout:
    """The numbers of `names`, end to end, are the weights and a bias that is `first` or `last`.

    A threshold is minus the bias. `offset` is a constant that it adds to each score.
    """

    names: tuple[str, ...]
    bias: Literal["first", "last"] | None
    is_threshold: bool = False
    offset: float = 0

    def arranged(self, numbers: Sequence[Any]) -> list[Any]:
        """The weights and then the bias, without the offset."""
        if self.bias is None:
            return [*numbers, 0]
        *weights, bias = [*numbers[1:], numbers[0]] if self.bias == "first" else numbers
        return [*weights, -bias if self.is_threshold else bias]

    def states(self, looks: list[Variables]) -> Any:
        """An array with the weights and the bias at each look."""
        joined = ([value for name in self.names for value in look[name]] for look in looks)
        states = np.array([self.arranged(each) for each in joined], float)
        states[:, -1] += self.offset
        return states

    def expressions(self) -> tuple[str, str]:
        """Python for the weights, and for the bias."""
        *parts, last = self.names
        if self.bias is None:
            weights, bias = f"[{', '.join(self.names)}]" if parts else last, "0"
        elif parts:
            weights, bias = f"[{', '.join(parts)}]" if parts[1:] else parts[0], last
        else:
            ends = ("1:", "0") if self.bias == "first" else (":-1", "-1")
            weights, bias = (f"np.ravel({last})[{end}]" for end in ends)
        return weights, f"{'-' * self.is_threshold}{bias}{f' {self.offset:+}' * bool(self.offset)}"


class Evidence(NamedTuple):
    """How like a perceptron's the changes of some variables are."""

    steps: int = 0
    along_rows: int = 0  # how many changes of the weights are multiples of a row
    quality: float = 0  # the share of the marks of a right update that its changes have
    is_even: bool = False  # each change is a right step, whether or not one was due
    early: int = 0  # of how many classes it corrected a row that was right
    classes: int = 0  # and of how many it corrected any row
    is_deaf: bool = False  # the labels made no difference

    @property
    def is_perfect(self) -> bool:
        """Whether each change is a right update."""
        return self.quality == 1


class Sighting(NamedTuple):
    """Where to look to see the weights between updates. `offsets` are others that it may have."""

    evidence: Evidence
    loop: Loop
    layout: WeightLayout
    starts_at_zero: bool
    learns_bias: bool
    is_by_row: bool
    has_threshold: bool  # a constant is named as one
    offsets: list[float]


def from_counts(case: Case, counts: Any) -> Any:
    """The weights that a dual form stands for. Rounding undoes the drift of its sums."""
    sizes = np.round(np.ravel(counts), 9)
    is_signed = (sizes * case.labels >= 0).all()  # its counts may carry the labels
    return sizes * (1 if is_signed else np.array(case.labels)) @ np.array(case.rows, float)


def dense(case: Case, weights: Any) -> Any:
    """Those of a dict, which may lack the features not yet updated."""
    return [weights.get(j, 0) for j in range(case.width)]


def best_sighting(
    surveys: Sequence[tuple[Case, dict[Loop, list[Variables]]]], column: Any, offsets: list[float]
) -> Sighting | None:
    """The loop and the variables that look most like a perceptron's.

    `column` says where a column of ones was added. `offsets` are constants of the source.
    """
    found = []
    for loop in dict.fromkeys(loop for _, seen in surveys for loop in seen):
        trials = [
            (c, [_with_derived(c, v) for v in seen[loop]]) for c, seen in surveys if loop in seen
        ]
        is_by_row, turns = _is_by_row(*trials[0]), sum(len(looks) for _, looks in trials)
        for layout, evidence in _layouts(trials, column):
            is_perfect, is_weights = evidence.is_perfect, is_named(layout.names[0], "weights")
            is_bias = bool(layout.names[1:]) and is_named(layout.names[-1], "bias", "threshold")
            key = (
                (is_perfect, is_perfect or is_weights, is_perfect or is_by_row),
                (evidence.along_rows, round(evidence.steps * (evidence.quality - 0.04), 6)),
                (layout.bias is not None, is_weights, is_bias, layout.bias == "first"),
                (is_by_row, -turns),
            )
            if evidence.along_rows or is_weights:
                found.append((key, loop, layout, evidence, trials))
    if not found:
        return None
    (*_, (is_by_row, _)), loop, layout, evidence, trials = max(found, key=lambda each: each[0])
    states = [layout.states(looks) for _, looks in trials]
    traits = not states[0][0].any(), any(np.ptp(each[:, -1]) for each in states), is_by_row
    constants = [
        sign * values[0]
        for name, values in trials[0][1][-1].items()
        if len(values) == 1 and values[0] and is_named(name, "bias", "threshold")
        if name not in layout.names and all(looks[0].get(name) == values for _, looks in trials)
        for sign in (-1, 1)
    ]
    for offset in constants + offsets if evidence.along_rows else ():
        shifted = _evidence(replace(layout, offset=offset), trials)
        if evidence.early and not shifted.early:
            layout, evidence = replace(layout, offset=offset), shifted
    return Sighting(evidence, loop, layout, *traits, bool(constants), constants + offsets)


def _with_derived(case: Case, look: Variables) -> Variables:
    """With the weights that counts, or the items of a dict, may stand for."""
    counts = (
        n for n in look if len(look[n]) == case.height and re.match("a$|al[pf]|lam", last_word(n))
    )
    found = {f"from_counts({name})": tuple(from_counts(case, look[name])) for name in counts}
    for name in (name for name in look if not look[name] and is_named(name, "weights")):
        items = (look.get(f"{name}[{j}]", (0,))[0] for j in range(case.width))
        found[f"dense({name})"] = tuple(items)
    return {name: values for name, values in look.items() if values} | found


def _is_by_row(case: Case, looks: list[Variables]) -> bool:
    """Whether some variable goes through the rows, or through their numbers."""
    rows = [tuple(map(float, row)) for row in case.rows]
    for name in looks[-1]:
        values = {look[name] for look in looks if name in look}
        held = {row for row in rows for value in values if row in (value, value[1:], value[:-1])}
        if len(held) > 3 or values == {(at,) for at in range(case.height)}:
            return True
    return False


def _sizes(looks: list[Variables]) -> dict[str, int]:
    """Of the variables that are always there, with one size."""
    sizes = {name: len(values) for name, values in looks[-1].items()}
    return {n: size for n, size in sizes.items() if all(len(v.get(n, ())) == size for v in looks)}


def _arrangements(sizes: dict[str, int], width: int, column: Any) -> Iterator[WeightLayout]:
    """Each way to make the weights and a bias of variables of these sizes."""
    ends: list[Any] = [column] if column else ["last", "first"]
    for name in (name for name in sizes if sizes[name] == width + 1):
        yield from (WeightLayout((name,), end) for end in ends)
    if column:
        return
    scalars = [name for name in sizes if sizes[name] == 1]
    groups: list[tuple[str, ...]] = [(name,) for name in sizes if sizes[name] == width]
    apart = sorted(scalars, key=lambda name: not re.match(r"(?i)w|.*\d\W*$", last_word(name)))
    for group in groups + list(combinations(sorted(apart[: width + 2]), width)) * (width < 6):
        yield from (WeightLayout((*group, name), "last") for name in scalars if name not in group)
        yield WeightLayout(group, None)


def _layouts(trials: list[Trial], column: Any) -> Iterator[tuple[WeightLayout, Evidence]]:
    sizes = _sizes([look for _, looks in trials for look in looks])
    moving = {n for n in sizes for _, t in trials for a, b in pairwise(t) if a[n] != b[n]}
    # A count never goes below 0, but a weight does, on a case or on its mirror image.
    signed = {n for n in moving for _, looks in trials for look in looks if min(look[n]) < 0}
    named = {n for n in sizes if is_named(n, "weights" if sizes[n] > 1 else "bias")}
    kept = {
        n: size for n, size in sizes.items() if n in named | signed or (n in moving and size > 1)
    }
    kept |= {n: 1 for n in moving if is_named(n, "weight", "threshold") and sizes[n] == 1}
    has_bias = any(kept.get(n) == 1 and is_named(n, "bias", "threshold") for n in moving)
    has_vector = any(kept.get(name, 0) > 1 and is_named(name, "weights") for name in moving)
    for layout in _arrangements(kept, trials[0][0].width, column):
        last, is_apart = layout.names[-1], layout.bias and layout.names[1:]
        if kept[layout.names[0]] == 1 and (has_vector or layout.names[0] not in moving):
            continue
        is_called = bool(is_apart and re.search("(?i)thresh|theta$", last))
        usual = replace(layout, is_threshold=is_called)
        evidence = _evidence(usual, trials)
        # What is named as a bias is one, however it moves. Anything else must move as one.
        is_sure = is_named(last, "bias", "threshold") if is_apart else layout.bias or not has_bias
        if is_sure or (is_apart and evidence.is_even):
            yield usual, evidence
        if layout.bias and evidence.along_rows and not evidence.is_perfect:
            other = replace(layout, is_threshold=not is_called)
            if (evidence := _evidence(other, trials)).is_perfect:
                yield other, evidence


def _evidence(layout: WeightLayout, trials: list[Trial]) -> Evidence:
    ways: list[set[tuple[int, bool]]] = []
    marks, partly, runs = [], 0, [layout.states(looks) for _, looks in trials]
    with np.errstate(all="ignore"):
        for (case, _), states in zip(trials, runs, strict=True):
            moved = (states[1:] != states[:-1]).any(1)
            before, change = states[:-1][moved][:40], np.diff(states, axis=0)[moved][:40]
            signed = np.array([[*row, 1] for row in case.rows], float) * np.c_[list(case.labels)]
            cells, moves = signed[:, :-1], change[:, :-1]
            lengths, distances = np.linalg.norm(cells, axis=1), np.linalg.norm(moves, axis=1)
            cosines = np.nan_to_num(moves @ cells.T / lengths / distances[:, None])
            at = (np.abs(cosines) + 1e-9 * cosines).argmax(1)
            rows, cosine = signed[at], cosines[np.arange(len(at)), at]
            rate = (moves * rows[:, :-1]).sum(1) / lengths[at] ** 2
            score = (before * rows).sum(1) / (np.abs(before * rows).sum(1) + 1e-300)
            marks.append(
                np.c_[cosine, rate, score, change[:, -1] / rows[:, -1] / rate, rows[:, -1]]
            )
            added = cosine * rows[:, -1]
            ways.append({(i, c > 0) for i, c in zip(at, added, strict=True) if abs(c) > 1 - 1e-6})
            # A change that leaves out some weights still shows that the rows reached it.
            parts = cells * (moves[:, None] != 0)
            fits = np.abs((parts * moves[:, None]).sum(2) / np.linalg.norm(parts, axis=2)).max(1)
            partly += int((np.isclose(fits, distances, 1e-6, 0) & ((moves != 0).sum(1) > 1)).sum())
        cosine, rate, score, bias_step, label = np.concatenate(marks).T
        if not len(rate):
            return Evidence()
        is_along, is_tie = np.abs(cosine) > 1 - 1e-6, np.abs(score) <= 1e-5
        usual = rate[0] if is_tie.all() else np.median(np.abs(rate[~is_tie]))
        is_even = np.isclose(np.abs(rate), usual, 1e-3, 0)
        is_even |= is_tie & np.isclose(2 * rate, usual, 1e-3, 0)
        is_steady = np.isclose(bias_step, np.median(bias_step), 1e-3, 0) & (bias_step >= 0)
        if len(layout.names) == 1 and layout.bias:
            is_steady &= np.isclose(bias_step, 1, 1e-3) | np.isclose(bias_step * usual, 1, 1e-3)
    signs, is_due = [cosine > 0, is_even, is_steady], score <= 1e-5
    # Given 0 and 1, a rule for -1 and 1 is right on the positive rows, and ignores the others.
    quality = np.mean(is_along * (1 + np.sum([*signs, is_due], 0)) / 5)
    quality /= 1 if min(label) < 0 else 4
    # The last weight may be that of the labels, taken for a feature.
    compared = [run[:, :-1] if is_along.any() else run for run in runs[:2]]
    return Evidence(
        len(rate),
        int(is_along.sum()) or min(partly, 1),
        float(quality),
        bool(np.all([is_along, *signs])),
        len(set(label[~is_due])),
        len(set(label)),
        len(runs) > 1 and (np.array_equal(*compared) or _has_own_labels(*ways[:2])),
    )


def _has_own_labels(ways: set[tuple[int, bool]], mirrored: set[tuple[int, bool]]) -> bool:
    """Whether it adds some rows and subtracts others, the same ones when the labels are swapped."""
    seen = ways | mirrored
    is_two_way = len({is_added for _, is_added in seen}) == 2
    return is_two_way and bool(ways & mirrored) and len(dict(seen)) == len(seen)


def returned_layout(
    watched: WeightLayout, outputs: list[Variables], states: Any
) -> tuple[WeightLayout | None, Returns]:
    """Where the caller finds the weights, if it can, and how they stand to the last ones seen.

    `outputs` has what some runs gave back, and `states` the weights at which they ended.
    """
    sizes = dict(sorted(_sizes(outputs).items(), key=lambda each: "result" not in each[0]))
    if any(size > 1 for name, size in sizes.items() if name.startswith("result[")):
        sizes.pop("result", None)
    found: list[tuple[tuple[bool, ...], WeightLayout | None, Returns]] = [((), None, "last")]
    arrangements = _arrangements(sizes, states.shape[1] - 1, None)
    for plain, is_threshold in product(arrangements, (watched.is_threshold, False)):
        layout = replace(plain, is_threshold=is_threshold, offset=watched.offset)
        got, first, last = layout.states(outputs), layout.names[0], layout.names[-1]
        is_bias = is_named(last, "bias", "threshold") or "result" in last
        likeness = "result" in first, layout.bias == watched.bias, is_bias
        may_be_weights = re.fullmatch(r"result(\[\d])?", first) or is_named(first, "weights")
        if np.array_equal(got, states):
            found.append(((True, True, *likeness), layout, "last"))
        elif np.array_equal(np.c_[got[:, :-1], -got[:, -1]], states):
            found.append(((True, False, *likeness), layout, "negated bias"))
        # Counts of errors may have the size of the weights, but are never negative.
        elif (
            may_be_weights
            and sizes[first] > 1
            and (got[:, :-1] < 0).any()
            and (got != states)[:, :-1].any()
        ):
            found.append(((False, *likeness), layout, "other"))
    return max(found, key=lambda each: each[0])[1:]
