"""A script or a notebook as a syntax tree."""

import ast
import json
import linecache
import re
import tokenize
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from verified_perceptron.errors import InputError
from verified_perceptron.files import read_input

SUFFIXES = (".py", ".ipynb")
_MOST_BYTES = 64 * 2**20
# IPython's magics, shell escapes and help, and Python 2's print statement.
_NOT_PYTHON = re.compile(
    r"(\s*(?:.*:\s*(?=print\b))?)([%!?]|\w[\w, ]*=\s*[%!]|[\w.]+\?+\s*$|print\b(?!\s*=)|pip\s)"
)
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun)")


@dataclass
class Source:
    """A notebook's code cells are laid end to end. `cells` has each one's first line and number."""

    path: str
    tree: ast.Module
    cells: list[tuple[int, int]] = field(default_factory=list)
    errors: list[SyntaxError] = field(default_factory=list)
    folder: Path = field(init=False)

    def __post_init__(self) -> None:
        self.folder = Path(self.path).resolve().parent

    @cached_property
    def text(self) -> str:
        """Its code, without comments."""
        return ast.unparse(self.tree)

    def place(self, line: int) -> tuple[int | None, int]:
        """The cell, counted from 1 among cells of every kind, and the line within it."""
        first, number = max((c for c in self.cells if c[0] <= line), default=(1, None))
        return number, line - first + 1


def read_source(path: str) -> Source:
    """A cell, or a whole script, that is not Python is left out, and its error kept."""
    text, source = _text(path), Source(path, ast.Module([], []))
    lines: list[str] = []
    for number, cell in _cells(path, text) if path.lower().endswith(".ipynb") else [(0, text)]:
        own = [f"{line}\n" for line in re.split(r"\r?\n", cell)]
        source.cells += [(len(lines) + 1, number)] * bool(number)
        try:
            source.tree.body += _parsed(["\n"] * len(lines) + own, path).body
        except SyntaxError as error:
            source.errors.append(error)
        lines += own
    # With no time of change, the entry is never read again from the file.
    linecache.cache[path] = len(text), None, lines, path
    return source


def _text(path: str) -> str:
    try:
        return decode_source(read_input(path, _MOST_BYTES))
    except (SyntaxError, UnicodeError, LookupError):
        raise InputError(f"{path}: Python cannot read its encoding: save it as UTF-8") from None


def _cells(path: str, text: str) -> list[tuple[int, str]]:
    try:
        notebook = json.loads(text)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        found = [
            (number, "".join(cell.get("source", cell.get("input", ""))))
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: not a Jupyter notebook ({error}): save it again") from None
    return [(number, cell) for number, cell in found if not _OTHER_LANGUAGE.match(cell)]


def _parsed(lines: list[str], path: str) -> ast.Module:
    """Only a line that Python refuses is dropped, so `%` and `!=` in real code are safe."""
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                # Some errors, such as a `break` outside a loop, show only in compiling.
                compile("".join(lines), path, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
                return ast.parse("".join(lines), path)
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError(str(error), (path, 1, 1, "")) from None
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if not (match := _NOT_PYTHON.match(lines[at])):
                error.text = lines[at]
                raise
            for end in range(at, at + _statement_lines(lines[at:])):
                lines[end] = f"{match[1]}pass\n" if end == at else "\n"


def _statement_lines(lines: list[str]) -> int:
    """How many the first statement takes. A shell escape may have any brackets and quotes."""
    with suppress(tokenize.TokenError, SyntaxError, StopIteration):
        tokens = tokenize.generate_tokens(iter(lines).__next__)
        end = next(token.start[0] for token in tokens if token.type == tokenize.NEWLINE)
        return end if "print" in lines[0] else 1
    return 1
