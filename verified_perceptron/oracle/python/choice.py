"""Which of a file's learners is the one that is meant."""

import re

from verified_perceptron.oracle.python.definitions import Definitions
from verified_perceptron.oracle.python.learners import PERCEPTRON, TRAINS, VARIANT, PythonLearner
from verified_perceptron.oracle.python.subject import LearnerReading
from verified_perceptron.oracle.python.syntax import (
    DEFINITIONS,
    name_of,
    updates_in_loop,
    updates_weights,
)

_PLAIN = re.compile(
    rf"(?i)({TRAINS.pattern[4:]}|ing|perceptron|pla|algorithm|simple|standard|vanilla|naive|[_.])+"
)


def likeness(learner: PythonLearner) -> tuple[bool, ...]:
    """To the one that is meant, by its name."""
    name = str(learner)
    return not VARIANT.search(name), bool(PERCEPTRON.search(name)), bool(TRAINS.search(name))


def likeliest(tried: list[PythonLearner], read: list[PythonLearner]) -> list[PythonLearner]:
    """Of those that hold a training loop. A caller may fail where its learner would not."""
    loops = [each for each in tried if updates_in_loop(each.code) and updates_weights(each.code)]
    unread = [each for each in loops if each not in read]
    inner = [each for each in loops if not any(map(each.calls, unread))]
    inner = inner or [each for each in tried if any(likeness(each)[1:])]
    best = max(map(likeness, inner), default=None)
    return [each for each in inner if likeness(each) == best]


def plausible(tried: list[PythonLearner]) -> list[PythonLearner]:
    """A variant does not answer for a plain perceptron, even one that cannot be called."""
    has_plain = any(all(likeness(each)[:2]) for each in likeliest(tried, []))
    return [each for each in tried if likeness(each)[0] or not has_plain]


def candidates(found: list[LearnerReading], tried: list[PythonLearner]) -> list[LearnerReading]:
    """The innermost learners that run to the end or, if there are none, the outermost steps."""
    right = [each.learner for each in found if each.sighting.evidence.is_perfect]
    found = [r for r in found if r.learner in right or not any(e.calls(r.learner) for e in right)]
    meant = plausible(tried)
    found = [each for each in found if each.learner in meant]

    def is_wrapped(r: LearnerReading) -> bool:
        if r.is_whole:
            return any(r.learner.calls(each.learner) for each in found)
        return any(each.learner.calls(r.learner) for each in found)

    for is_kept in (
        lambda r: r.sighting.evidence.steps,
        lambda r: r.is_whole,
        lambda r: not is_wrapped(r),
    ):
        found = list(filter(is_kept, found)) or found
    return found


def by_name(found: list[LearnerReading], file: Definitions | None) -> list[LearnerReading]:
    """Those that their names, and the file's own calls, prefer."""
    top = [each for each in file.statements if not isinstance(each, DEFINITIONS)] if file else []
    run = {name_of(each) for statement in top if file for each in file.reach(statement)}

    def rank(reading: LearnerReading) -> tuple[bool, ...]:
        learner = reading.learner
        return *likeness(learner)[:2], learner.name in run, bool(_PLAIN.fullmatch(str(learner)))

    best = max(map(rank, found), default=None)
    return [each for each in found if rank(each) == best]
