"""Recognising another algorithm under the name of a perceptron. It only names a fault."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, product
from typing import Any

import numpy as np

from verified_perceptron.oracle.cases import Case, make_case
from verified_perceptron.oracle.diagnose import Likely
from verified_perceptron.oracle.locate import floats_of
from verified_perceptron.oracle.session import CrashError, SubjectSession

_ROWS = [(1, 3), (3, 1), (-4, -1), (-1, -5), (2, 3)]
_LEAST_SQUARES = Likely(
    "least-squares",
    "it is least squares (Adaline), not a perceptron: the error is taken from the score itself, "
    "and not from the predicted label",
)
_LOGISTIC = Likely(
    "logistic-unit",
    "it is a logistic unit, not a perceptron: the error is taken from a smooth function of the "
    "score, and not from the predicted label",
)
_BATCH = Likely("batch-update", "it makes batch updates: all rows are scored before any update")
OTHER_LEARNERS = _LEAST_SQUARES, _LOGISTIC, _BATCH


def _sigmoid(score: Any) -> Any:
    return (1 + np.tanh(score / 2)) / 2


# What each learner multiplies a row by, from its score and its label, −1 or +1.
_ERRORS: list[tuple[Likely, Callable[[Any, Any], Any]]] = [
    (_LEAST_SQUARES, lambda s, y: y - s),
    (_LEAST_SQUARES, lambda s, y: (y > 0) - s),
    (_LOGISTIC, lambda s, y: (y > 0) - _sigmoid(s)),
    (_LOGISTIC, lambda s, y: y - _sigmoid(s)),
    (_LOGISTIC, lambda s, y: ((y > 0) - _sigmoid(s)) * _sigmoid(s) * _sigmoid(-s)),
    (_LOGISTIC, lambda s, y: y - np.tanh(s)),
    (_LOGISTIC, lambda s, y: (y - np.tanh(s)) * (1 - np.tanh(s) ** 2)),
    (_BATCH, lambda s, y: y * (y * s <= 0)),
    (_BATCH, lambda s, y: y * ((s > 0) != (y > 0))),
    (_BATCH, lambda s, y: y * ((s >= 0) != (y > 0))),
    (_BATCH, lambda s, y: y - np.sign(s)),
    (_BATCH, lambda s, y: y * (y * s <= 0) / np.sum(y * s <= 0)),
]


def other_learner(session: SubjectSession) -> Likely | None:
    """The algorithm, if there is one, that gives each change of the weights at one rate."""
    with suppress(CrashError), np.errstate(all="ignore"):
        for is_batch in (False, True):
            changes = [
                (case, before, after - before)
                for case, states in _runs(session, is_batch)
                for before, after in pairwise(np.array(states[:6]))
                if np.any(after != before)
            ]
            # Far from the boundary, a smooth unit steps as a perceptron does.
            if (
                changes
                and not is_batch
                and _explains(lambda s, y: y * (y * s <= 0), False, changes)
            ):
                return None
            # What was read as a bias may be a threshold.
            negated = [(case, np.append(w[:-1], -w[-1]), change) for case, w, change in changes]
            for likely, error in _ERRORS if len(changes) > 3 else ():
                fits = (_explains(error, is_batch, each) for each in (changes, negated))
                if (is_batch or likely is not _BATCH) and any(fits):
                    return likely
    return None


def _runs(session: SubjectSession, is_batch: bool) -> Iterator[tuple[Case, list[Any]]]:
    """The weights after each row or each pass: as seen, or from ever longer cases."""
    first = make_case("", _ROWS, (1, -1, 1, -1, 1), 3)
    others = first.taking((1, 4, 3, 0, 2)).mirrored(), first.taking((4, 1, 1, 2, 3))
    for case in session.fitting([first, *others]):
        if session.subject.is_watched:
            answer = session.answer(case)
            yield case, [floats_of(answer.start or ()), *(answer.states or ())]
            continue
        growing = (
            replace(case, epochs=n - 1) if is_batch else replace(case.taking(range(n)), epochs=1)
            for n in range(2, 6)
        )
        answers = [answer for _, answer in session.ask(list(growing)) if not answer.flaw]
        yield case, [floats_of(answer.values) for answer in answers]


def _explains(error: Any, is_batch: bool, changes: list[tuple[Case, Any, Any]]) -> bool:
    def rates(case: Case, before: Any, change: Any) -> list[float]:
        rows = np.array(case.rows, float)
        steps = error(rows @ before[:-1] + before[-1], np.array(case.labels))[:, None] * rows
        steps = steps.sum(0, keepdims=True) if is_batch else steps
        factors = steps @ change[:-1] / (steps * steps).sum(1)
        fits = np.isclose(factors[:, None] * steps, change[:-1], 1e-4, 1e-4 * max(abs(change)))
        return list(factors[fits.all(1) & (factors > 0)])

    first, *others = (rates(*each) for each in changes)
    agreeing = [rate for rate, each in product(first, others) if np.isclose(each, rate, 1e-3).any()]
    return any(agreeing.count(rate) == len(others) for rate in first)
