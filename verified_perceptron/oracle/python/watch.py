"""Watching a Python learner at work: its variables at the head of a loop, and what it draws."""

import dis
import random
import re
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache
from numbers import Real
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, TypeVar

import numpy as np

from verified_perceptron.oracle.cases import Crash
from verified_perceptron.oracle.python.roles import is_named
from verified_perceptron.oracle.subjects.function import limited
from verified_perceptron.oracle.subjects.results import crash_of

Result = TypeVar("Result")
Floats = tuple[float, ...]
Variables = dict[str, Floats]
# A loop: the file, the function and the line to which it comes back.
Loop = tuple[str, str, int]
Survey = dict[Loop, list[Variables]]
_LIBRARIES = (
    *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[2]),
    "<frozen",
)
_TURNS_PER_LOOK = 8
_COMPREHENSIONS = ("<listcomp>", "<genexpr>", "<dictcomp>", "<setcomp>")


class Enough(BaseException):
    """Ends a watched run. Not an `Exception`, so that the subject's handlers let it through."""


def is_own(code: CodeType) -> bool:
    """Whether this is the subject's code, and not a library's."""
    return not code.co_filename.startswith(_LIBRARIES) and code.co_name not in _COMPREHENSIONS


def own_lines(crash: Crash) -> list[int]:
    """Those of the subject's code in the traceback, from the outermost call in."""
    places = re.findall(r'(?m)^  File "(.*)", line (\d+)', crash.stderr)
    return [int(line) for file, line in places if not file.startswith(_LIBRARIES)]


def is_loop(code: CodeType, loop: Loop) -> bool:
    """Whether the loop is in this code."""
    return code.co_name == loop[1] and code.co_filename == loop[0]


def attempt(
    job: Callable[[], Result], seconds: float, seed: int = 0, names: dict[str, Any] | None = None
) -> Result | Crash:
    """Run a subject's code, with new generators seeded too. What it raises is a crash."""

    def guarded() -> Result | Crash:
        try:
            with recording_draws(names or {}):
                return job()
        except (Exception, SystemExit) as error:
            return crash_of(error)

    return limited(guarded, seconds, seed)


@lru_cache(256)
def loop_lines(code: CodeType) -> frozenset[int]:
    """The first line of each loop. A `while` jumps back from that line to its body."""
    instructions = list(dis.get_instructions(code))
    lines = {each.offset: each.positions and each.positions.lineno for each in instructions}
    jumps = (each for each in instructions if "JUMP_BACKWARD" in each.opname)
    ends = ([lines[each.offset], lines[each.argval]] for each in jumps)
    return frozenset(min(filter(None, each), default=0) for each in ends)


@contextmanager
def tracing(
    is_wanted: Callable[[CodeType], bool], see: Callable[[FrameType, str, Any], None]
) -> Iterator[None]:
    """Call `see` before each line of the wanted code, and as it returns."""

    def on_event(frame: FrameType, event: str, value: Any) -> Any:
        see(frame, event, value)
        return on_event

    previous = sys.gettrace()
    sys.settrace(lambda frame, *_: on_event if is_wanted(frame.f_code) else None)
    try:
        yield
    finally:
        sys.settrace(previous)


def numbers(value: Any, most: int) -> list[Any] | None:
    """The numbers in a number, a list or an array, if there are at most so many."""
    if type(value) in (int, float) or (isinstance(value, Real) and not isinstance(value, bool)):
        return [value]
    if hasattr(type(value), "tolist"):
        is_large = isinstance(size := getattr(value, "size", 0), int) and size > most
        return None if is_large else numbers(value.tolist(), most)
    if not isinstance(value, list | tuple) or len(value) > most:
        return None
    found: list[Any] = []
    for item in value:
        if (inner := [item] if type(item) is float else numbers(item, most - len(found))) is None:
            return None
        found += inner
    return found if len(found) <= most else None


def variables(scope: Mapping[str, Any], most: int, depth: int = 2) -> Variables:
    """Each expression that gives a few numbers: a name, an attribute, a key or a tuple's item.

    A dict that may be sparse weights is listed with no numbers, beside its items.
    """
    found = {}
    for name, value in scope.items():
        if isinstance(value, ModuleType | type | str) or name.startswith("__"):
            continue
        if flat := numbers(value, most):
            with suppress(OverflowError):
                found[name] = tuple(map(float, flat))
        if not depth:
            continue
        if isinstance(value, dict) and len(value) < 20:
            parts = {f"{name}[{key!r}]": value[key] for key in value if type(key) in (str, int)}
            found |= (
                {name: ()} if is_named(name, "weights") and {*map(type, value)} <= {int} else {}
            )
        elif name == "result" and isinstance(value, tuple | list) and not _is_history(value):
            parts = {f"{name}[{at}]": item for at, item in enumerate(value)}
        elif (
            type(value) in (list, np.ndarray) and is_named(name, "weights") and _has_vectors(value)
        ):
            # The last of all the weights that it has had, or those of the second of two classes.
            parts = {f"{name}[-1]": value[-1]}
        elif not flat and hasattr(value, "__dict__"):
            parts = {f"{name}.{key}": item for key, item in vars(value).items() if key != "_mgr"}
        else:
            continue
        found |= variables(parts, most, depth - 1)
    return found


def _has_vectors(value: Any) -> bool:
    least = 1 if type(value) is list else 2  # an array of one row is the vector itself
    return (
        getattr(value, "ndim", 1) > 0
        and len(value) >= least
        and len(numbers(value[-1], 999) or ()) > 1
    )


def _is_history(items: Any) -> bool:
    """Whether it may be a record of steps, and not several results."""
    return len(items) > 8 or (isinstance(items, list) and len(set(map(type, items))) < 2)


def visible(frame: FrameType, most: int) -> Variables:
    """The frame's variables of at most so many numbers."""
    outer = {name: value for name, value in frame.f_globals.items() if not callable(value)}
    return variables(
        outer | dict(frame.f_locals if frame.f_code.co_name != "<module>" else {}), most
    )


def survey(run: Callable[[], object], most: int, looks: int, ends: bool, seen: Survey) -> Survey:
    """Add the variables at each loop's first turns and, with `ends`, as its function returns."""
    turns = 0

    def see(frame: FrameType, event: str, _: object) -> None:
        nonlocal turns
        code, lines = frame.f_code, loop_lines(frame.f_code)
        if (event == "return" and ends) or (event == "line" and frame.f_lineno in lines):
            if (turns := turns + 1) > _TURNS_PER_LOOK * looks:
                raise Enough
            now = None
            for line in lines if event == "return" else [frame.f_lineno]:
                loop = code.co_filename, code.co_name, line
                if (event == "line" or loop in seen) and len(seen.setdefault(loop, [])) < looks:
                    seen[loop].append(now := now or visible(frame, most))

    with suppress(Enough, SystemExit), tracing(lambda c: is_own(c) and bool(loop_lines(c)), see):
        run()
    return seen


@cache
def _recording(generator: type, method: str) -> type:
    """numpy's generators are compiled, so only a subclass can report on them."""
    return type(generator.__name__, (generator,), {
        name: _recorded(getattr(generator, name)) for name in (method, "choice")
    })  # fmt: skip


_draws: list[list[int]] = []


def _recorded(draw: Callable[..., Any]) -> Callable[..., Any]:
    def recorded(*arguments: Any, **options: Any) -> Any:
        drawn = draw(*arguments, **options)
        if _draws:
            _draws[-1] += [
                int(n) for n in numbers(drawn, 10**6) or () if isinstance(n, int | np.integer)
            ]
        return drawn

    return recorded


@contextmanager
def recording_draws(names: dict[str, Any]) -> Iterator[list[int]]:
    """The whole numbers drawn from `random` and numpy, by way of their modules or of `names`."""
    generator, fresh = _recording(np.random.Generator, "integers"), np.random.default_rng
    stand_ins: dict[int, Any] = {
        id(np.random.randint): _recorded(np.random.randint),
        id(np.random.choice): _recorded(np.random.choice),
        id(random.choices): _recorded(random.choices),
        id(np.random.RandomState): _recording(np.random.RandomState, "randint"),
        id(fresh): lambda seed=None: generator(
            fresh(
                np.random.random_sample(1).view(np.uint32) if seed is None else seed
            ).bit_generator
        ),
    }
    with ExitStack() as stack:
        for scope in (vars(np.random), vars(random), names):
            for name, value in list(scope.items()):
                is_generator = type(value) is np.random.Generator
                if is_generator or id(value) in stand_ins:
                    stack.callback(scope.__setitem__, name, value)
                    scope[name] = stand_ins.get(id(value)) or generator(value.bit_generator)
        # `randrange`, `randint` and `choice` all end in this method.
        below = vars(random.Random)["_randbelow"]
        stack.callback(setattr, random.Random, "_randbelow", below)
        random.Random._randbelow = _recorded(below)  # type: ignore[attr-defined]
        _draws.append([])
        stack.callback(_draws.pop)
        yield _draws[-1]
