"""What a file gets in place of data files that are absent, of arguments and of typed answers."""

import ast
import builtins
import io
import linecache
import os
import random
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from verified_perceptron import libraries
from verified_perceptron.oracle.python.roles import role_of
from verified_perceptron.oracle.python.source import Source
from verified_perceptron.oracle.python.syntax import compared_words, strings
from verified_perceptron.oracle.python.watch import is_own

_HEIGHT = 100
_ANSWERS = {"rate": "0.125", "limit": "20", "width": "2", "height": "4", "threshold": "0"}


@dataclass
class StandIn:
    """A table of this `width`, with these `labels` in its column `label_at`."""

    source: Source
    labels: tuple[Any, Any]
    width: int
    label_at: int = -1
    is_used: bool = False
    _draw: random.Random = field(default_factory=random.Random)

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Each time, the file is given the same. What it writes is thrown away."""
        self._draw.seed(0)
        readers: dict[tuple[Any, str], Any] = {(m, "open"): self._opened for m in (builtins, io)}
        readers |= {(np, name): self._loaded for name in ("loadtxt", "genfromtxt")}
        if re.search(r"\bread_(csv|table|excel)\(", self.source.text) and find_spec("pandas"):
            names = "read_csv", "read_table", "read_excel"
            readers |= {(libraries.pandas, name): self._frame for name in names}
        with ExitStack() as stack:
            for (module, name), stand_in in readers.items():
                reader = self._if_absent(getattr(module, name), stand_in)
                stack.enter_context(patch.object(module, name, reader))
            for name in ("input", "raw_input"):
                stack.enter_context(patch.object(builtins, name, self._answer, create=True))
            stack.enter_context(patch.object(sys, "argv", [self.source.path, *self._arguments]))
            yield

    @cached_property
    def _arguments(self) -> list[str]:
        """As many as it asks for. Each serves as a file's name, and as a mode or a number."""
        counts = re.findall(r"argv\) [!=]= (\d)", self.source.text)
        count = int(counts[0]) - 1 if counts else 6 * ("argv[" in self.source.text)
        self.is_used |= bool(count) or "parse_args(" in self.source.text
        return [self.labels[0] if isinstance(self.labels[0], str) else "3"] * count

    def _if_absent(self, real: Any, stand_in: Callable[..., Any]) -> Callable[..., Any]:
        def read(*given: Any, **options: Any) -> Any:
            path, *rest = given or [options.pop(next(iter(options)))]
            is_named = isinstance(path, str | os.PathLike)
            mode = options.get("mode", [*rest, "r"][0]) if stand_in == self._opened else "r"
            if is_named and set(mode) & set("wax+"):
                return real(os.devnull, "wb" if "b" in mode else "w")
            if not (is_named and is_own(sys._getframe(1).f_code)):
                return real(path, *rest, **options)
            if (beside := self.source.folder / Path(path)).is_file():
                return real(beside, *rest, **options)
            self.is_used = True
            return stand_in(real, *rest, **options)

        return read

    @property
    def _cells(self) -> tuple[Any, Any]:
        return (0, 1) if isinstance(self.labels[0], str) else self.labels

    def _rows(self, width: int, label_at: int) -> list[list[Any]]:
        # If no word is the file's, all rows are of one class. Positive cells let that be seen.
        middle = 10 * isinstance(self.labels[0], str)
        rows = [[middle + cell for cell in row] for row in separated_rows(width - 1, _HEIGHT)]
        for at, row in enumerate(rows):
            row.insert(label_at % width, self.labels[at % 2])
        return rows

    def _text(self, separator: str | None, header: bool = False) -> io.StringIO:
        names = self._columns if header else []
        rows = [names] * bool(names) + self._rows(len(names) or self.width, self._class_at(names))
        return io.StringIO("".join(f"{(separator or ' ').join(map(str, r))}\n" for r in rows))

    def _opened(self, _: Any, *__: Any, **___: Any) -> io.StringIO:
        text = self.source.text
        found = re.search(r"(?:split\(|delimiter=)'(\\t|[^\w\\'])'", text)
        separator = (
            found[1].replace("\\t", "\t") if found else "," if "reader(" in text.lower() else None
        )
        return self._text(separator, "DictReader" in text)

    def _loaded(self, real: Any, *rest: Any, **options: Any) -> Any:
        return real(self._text(options.get("delimiter")), *rest, **options)

    def _frame(self, _: Any, *__: Any, **options: Any) -> Any:
        names = list(options.get("names") or ())
        if (
            not names
            and options.get("header", 0) is not None
            and ".columns =" not in self.source.text
        ):
            names = [f"x{j}" for j in range(self.width - len(self._columns))] + self._columns
        rows = self._rows(len(names) or self.width, self._class_at(names))
        return libraries.pandas.DataFrame(rows, columns=names or None)

    @cached_property
    def _words(self) -> set[str]:
        return set(strings(self.source.tree))

    @cached_property
    def _columns(self) -> list[str]:
        """The words by which the file looks things up."""
        places = (
            getattr(node, "slice", node)
            for node in ast.walk(self.source.tree)
            if isinstance(node, ast.Subscript | ast.List) or ".drop(" in _call_text(node)
        )
        words = (word for place in places for word in strings(place))
        return [word for word in dict.fromkeys(words) if word not in self.labels]

    def _class_at(self, names: list[str]) -> int:
        found = (at for at, name in enumerate(names) if role_of(str(name)) == "labels")
        return next(found, self.label_at)

    def _answer(self, prompt: object = "") -> str:
        self.is_used, frame = True, sys._getframe(1)
        line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
        if choice := next((w for w in re.findall(r"\w\w+", str(prompt)) if w in self._words), None):
            return str(choice)
        target = re.match(r"\s*([\w.]*)", line)[1].rpartition(".")[2]  # type: ignore[index]
        roles = [role_of(word) for word in (target, *re.findall(r"\w\w+", str(prompt)))]
        if re.search(r"(?i)(number|no\.?) of|how many", str(prompt)) and "limit" not in roles:
            roles[:0] = ["width" if re.search("(?i)input|feat|dim", str(prompt)) else "height"]
        count = self.width - 1 if "split" in line else 1
        cells = " ".join(str(self._cells[self._draw.randrange(3) > 0]) for _ in range(count))
        known = (_ANSWERS[role] for role in roles if role in _ANSWERS and count == 1)
        return next(known, cells.replace(" ", ",") if re.search("split\\(.,", line) else cells)


def separated_rows(width: int, height: int) -> list[list[int]]:
    """Their first feature is negative and positive in turn."""
    draw = random.Random(0)
    return [
        [
            draw.randint(1, 9) * (1 if at % 2 else -1),
            *(draw.randint(-9, 9) for _ in range(width - 1)),
        ]
        for at in range(height)
    ]


def _call_text(node: ast.AST) -> str:
    return f"{ast.unparse(node.func)}(" if isinstance(node, ast.Call) else ""


def stand_ins(source: Source) -> Iterator[list[StandIn]]:
    """Those with the words that the file compares or maps, if it has any, and then with numbers."""
    species = re.findall(
        r"'((?:[Ii]ris.)?(?:[Ss]etosa|[Vv]ersicolou?r|[Vv]irginica))'", source.text
    )
    compared = compared_words([source.tree])
    words = list(dict.fromkeys(sorted(species, key=lambda w: w not in compared) or compared))
    indices = map(int, re.findall(r"(?<=[\[,:]) ?(\d\d?)(?=[\],])", source.text))
    widths = list(dict.fromkeys([3, 5, 4, max(4, *indices, 0) + 1]))
    if words:
        labels = words[0], [*words, "other"][1]
        yield [StandIn(source, labels, n, at) for at, n in product((-1, 0), widths)]
    ways = product((-1, 0), widths, ((0, 1), (-1, 1)))
    yield [StandIn(source, labels, n, at) for at, n, labels in ways]
