"""A learner as a subject, once it is known how to call it and where its weights are."""

import copy
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache, partial
from types import CodeType, FrameType, SimpleNamespace
from typing import Any

import numpy as np

from verified_perceptron import libraries
from verified_perceptron.oracle.cases import ENDLESS, Answer, Case, Crash
from verified_perceptron.oracle.python.arguments import SWITCHED_OFF
from verified_perceptron.oracle.python.calls import Call
from verified_perceptron.oracle.python.data_forms import BY_CLASS
from verified_perceptron.oracle.python.layout import (
    Returns,
    Sighting,
    WeightLayout,
    dense,
    from_counts,
)
from verified_perceptron.oracle.python.learners import PythonLearner
from verified_perceptron.oracle.python.watch import (
    Enough,
    is_loop,
    numbers,
    recording_draws,
    tracing,
)
from verified_perceptron.oracle.python.ways import Way
from verified_perceptron.oracle.subjects.function import FunctionSubject
from verified_perceptron.oracle.subjects.results import NOT_FINITE, crash_of, exact_values

HEADER = "def adapter(rows, labels, epochs):"
ADAPTER_FILE = "<adapter>"
_MOST_VISITS, _QUICK_PASSES, _QUICK_VISITS, _FEW_UPDATES = 14_000, 40, 1200, 150
_IMPORTS = {
    "SimpleNamespace": "from types import SimpleNamespace\n",
    "np.": "import numpy as np\n",
    "pd.": "import pandas as pd\n",
}


def compiled(learner: PythonLearner, call: Call) -> "partial[dict[str, Any]]":
    """A function that trains on a case, and returns the adapter's variables."""
    text = "\n    ".join([HEADER, *call.lines(), "return locals()"])
    scope = {
        **learner.names,
        "np": np,
        "SimpleNamespace": SimpleNamespace,
        call.name: learner.callee,
    }
    scope |= {"globals": lambda: learner.names, "pd": "pd." in text and libraries.pandas}
    exec(_code(text), scope)
    return partial(_trained, learner, scope["adapter"])


@lru_cache(4096)
def _code(text: str, mode: str = "exec") -> CodeType:
    code: CodeType = compile(text, ADAPTER_FILE, mode)
    return code


def _trained(learner: PythonLearner, adapter: Any, case: Case) -> dict[str, Any]:
    learner.names.update(copy.deepcopy(learner.fresh))
    scope = adapter(case.plain_rows(), list(case.labels), case.epochs)
    if scope.get("result", scope) is scope.get("model"):
        del scope["result"]
    return {name: scope[name] for name in ("result", "model", "weights", "bias") if name in scope}


def objects(names: Iterable[str], case: Case, scope: FrameType | dict[str, Any]) -> list[Any]:
    """What a layout's names stand for, in a frame or among an adapter's variables."""
    read = _code(f"[{', '.join(names)}]", "eval")
    outer, inner = (scope, scope) if isinstance(scope, dict) else (scope.f_globals, scope.f_locals)
    for derive in (each for each in (from_counts, dense) if each.__name__ in read.co_names):
        inner = {**inner, derive.__name__: partial(derive, case)}
    return list(eval(read, outer, inner))


def numbers_in(layout: WeightLayout, case: Case, frame: FrameType) -> list[Any] | None:
    """The numbers of the layout, if the frame has them all yet."""
    try:
        return numbers(objects(layout.names, case, frame), 10**6)
    except Exception:
        return None


@dataclass
class Watched:
    """One run. `states` has the numbers of the layout at first, and after each change."""

    states: list[list[Any]] = field(default_factory=list)
    frame: FrameType | None = None
    scope: dict[str, Any] | None = None  # None if it did not return
    error: Crash | None = None
    is_cut: bool = False  # it might have made more updates
    is_settled: bool = False  # it went on for some passes with every row right


@dataclass(frozen=True)
class LearnerReading:
    """How to call a learner. With no `returned` layout, its weights are read from inside it."""

    learner: PythonLearner
    call: Call
    sighting: Sighting
    width: int | None = None
    height: int | None = None
    returned: WeightLayout | None = None
    returns: Returns = "last"
    least_width: int = 1
    is_counted: bool = False  # it goes on to a fixed count, which need not be awaited
    is_one_pass: bool = False
    error: Crash | None = None  # one that it raised after right updates, however it was called
    wanted_labels: tuple[int, int] | None = None  # if they are not those that its file gives it

    @property
    def layout(self) -> WeightLayout:
        """That of its answer."""
        return self.returned or self.sighting.layout

    @property
    def way(self) -> Way:
        """How it was tried."""
        return Way(self.learner, self.call, self.width or 3, self.height)

    @property
    def is_whole(self) -> bool:
        """Whether it runs its own passes."""
        return not self.is_one_pass or self.learner.has_while

    @property
    def has_other_order(self) -> bool:
        """Whether it may take its rows in an order that the suite cannot follow."""
        is_drawn = BY_CLASS[0] in self.call.given and "rand" in self.learner.text
        return is_drawn or self.learner.has_other_order

    @property
    def takes_any_shape(self) -> bool:
        """Whether it takes any number of rows and of features."""
        return not (self.width or self.height) and self.least_width == 1

    def watched(self, case: Case, most: int = ENDLESS, awaits: bool = True) -> Watched:
        """Run it, for at most so many states. Once settled, it goes on only if `awaits`."""
        run, layout, loop = Watched(), self.sighting.layout, self.sighting.loop
        idle, passes = 0, 10**12 if self.call.has_limit else 3 * case.height + 20

        def see(frame: FrameType, event: str, _: object) -> None:
            nonlocal idle
            if not ((event == "line" and frame.f_lineno == loop[2]) or event == "return"):
                return
            run.frame, idle, now = frame, idle + 1, numbers_in(layout, case, frame)
            # A pocket ends by going back to weights that it had before.
            is_back = event == "return" and self.learner.keeps_best and now in run.states
            if now and [now] != run.states[-1:] and not is_back:
                run.states.append(now)
                idle, run.is_cut = 0, len(run.states) >= most
            if run.is_cut:
                raise Enough
            if now and idle in (passes, 40 * passes):
                # Only after a long wait is a score of 0, or a wrong row, sure to be left so.
                least = _least_score(case, layout, now)
                run.is_settled = least > (1e-9 if idle == passes else -1e-9)
                if run.is_settled and awaits:
                    sys.settrace(None)
                elif run.is_settled or idle > passes:
                    raise Enough

        try:
            with suppress(Enough, SystemExit), tracing(lambda code: is_loop(code, loop), see):
                run.scope = compiled(self.learner, self.call)(case)
        except Exception as error:
            run.error, run.is_cut = crash_of(error), True
        return run

    def text(self) -> str:
        """The adapter, as a user would write it."""
        lines = [*self.call.lines(), f"return {', '.join(self.layout.expressions())}"]
        lines[-1] += "  # have it return these" * (self.returned is None)
        imports = "".join(line for mark, line in _IMPORTS.items() if mark in str(lines))
        return imports + "\n\n" * bool(imports) + "\n    ".join([HEADER, *lines]) + "\n"

    def __str__(self) -> str:
        weights, bias = self.layout.expressions()
        parts = [
            str(self.call),
            self.width and f"{self.width} features only",
            self.height and f"{self.height} rows only",
            f"weights {weights}" + f", bias {bias}" * (bias != "0"),
            self.returned is None and "read from inside it",
        ]
        return "; ".join(part for part in parts if part)


def _least_score(case: Case, layout: WeightLayout, numbers: list[Any]) -> float:
    *weights, bias = map(float, layout.arranged(numbers))
    return float(min((np.array(case.rows, float) @ weights + bias + layout.offset) * case.labels))


def shaped(case: Case, width: int | None, height: int | None) -> Case | None:
    """The case with its columns, and then its rows, repeated to fill the subject's one shape."""
    if case.width > (width or case.width) or case.height > (height or case.height):
        return None
    if width is not None and width != case.width:
        columns = [divmod(j, case.width) for j in range(width)]
        rows = tuple(tuple(row[j] * (1 + n % 3) for n, j in columns) for row in case.rows)
        case = replace(case, rows=rows, separator=None)
    return case.taking(i % case.height for i in range(height)) if height else case


class ReadSubject(FunctionSubject):
    """The subject that a reading makes of a learner. `errors` has those that cut a run short."""

    def __init__(
        self, reading: LearnerReading, is_watched: bool, timeout: float, seed: int
    ) -> None:
        super().__init__(compiled(reading.learner, reading.call), timeout, seed)
        self.reading, self.is_watched, self.called = reading, is_watched, str(reading)
        call, self.errors = reading.call, list[Crash]()
        self.has_limit, self.has_while = call.has_limit, reading.learner.has_while
        is_smooth = any(name in reading.learner.text for name in ("exp(", "tanh("))
        self._is_coarse = is_smooth or bool(reading.sighting.layout.offset)
        self.is_dual = reading.sighting.layout.names[0].startswith("from_counts")
        switched_off = {each.name for each, text in call.arguments if text in SWITCHED_OFF}
        self.may_stop = bool(reading.learner.tolerances - switched_off)
        self.width, self.stride = reading.width, 1 + (reading.height or 0) // 12
        self.adapter = f"{reading.text()}\n\n" if reading.returned and call.name != "script" else ""

    def fitted(self, case: Case) -> Case | None:
        """It has both classes. If watched it is small and, for a loop with no limit, separable."""
        reading = self.reading
        # In floats, a sigmoid is flat near 0, and a fixed threshold hides a small score.
        is_fine = self._is_coarse and any(x.denominator > 2**12 for row in case.rows for x in row)
        if is_fine or not case.has_every_label:
            return None
        width = reading.width or max(case.width, reading.least_width)
        if not self.is_watched or (fit := shaped(case, width, reading.height)) is None:
            return None if self.is_watched else case
        if not reading.sighting.learns_bias and not all(map(any, fit.rows)):
            return None  # an update on a row of zeros could not be seen
        if self.has_limit:
            most = max(_MOST_VISITS, 12 * (reading.height or 0))
            return fit if fit.height * fit.epochs <= most else None
        return replace(fit, epochs=1) if fit.is_slow or self._converges(fit) else None

    def _converges(self, case: Case) -> bool:
        """Floats serve, since this only chooses cases."""
        distinct = dict.fromkeys(zip(case.rows, case.labels, strict=True))
        signed = np.array([[label * x for x in (*row, 1)] for row, label in distinct], float)
        signed[:, -1] *= self.reading.sighting.learns_bias
        weights = np.zeros(signed.shape[1])
        # A count of more visits than this is not told from running until no row is wrong.
        for _ in range(min(_QUICK_PASSES, max(2, _QUICK_VISITS // case.height))):
            if (signed @ weights > 1e-6 * np.abs(signed) @ np.abs(weights)).all():
                return True
            for row in signed:
                if row @ weights <= 0:
                    weights += row
        return False

    def _reply(self, case: Case) -> Answer | Crash:
        try:
            if self.is_watched:
                return self._watched_reply(case)
            layout = self.reading.layout
            return _answer(layout, objects(layout.names, case, self.function(case)))
        except (Exception, SystemExit) as error:
            return crash_of(error)

    def _watched_reply(self, case: Case) -> Answer | Crash:
        reading, seen = self.reading, self.reading.sighting.layout
        most = ENDLESS if case.is_slow or reading.sighting.evidence.is_perfect else _FEW_UPDATES
        most = 20 + 2 * case.height * case.epochs if self.has_limit else most
        with recording_draws(reading.learner.names) as draws:
            run = reading.watched(case, most, not reading.is_counted)
        if not run.states:  # it made no pass, or refused the case
            return run.error or _answer(seen, objects(reading.layout.names, case, run.scope or {}))
        self.errors += [run.error] if run.error else []
        answer = _answer(seen, run.states[-1])
        if reading.returned and run.scope is not None:
            answer = _answer(reading.returned, objects(reading.returned.names, case, run.scope))
        start = _answer(seen, run.states[0])
        floats = ([*map(float, seen.arranged(each))] for each in run.states[1:])
        return replace(
            answer,
            flaw=answer.flaw or start.flaw,
            start=start.values,
            states=tuple((*each[:-1], each[-1] + seen.offset) for each in floats),
            draws=tuple(draws),
            is_cut=run.is_cut,
        )


def _answer(layout: WeightLayout, variables: list[Any]) -> Answer:
    try:
        *weights, bias = layout.arranged(exact_values(variables))
    except ValueError:
        return Answer((), flaw=NOT_FINITE)
    return Answer((*weights, bias + Fraction(layout.offset) if layout.offset else bias))
