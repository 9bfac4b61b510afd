"""The forms in which rows `X` and labels `y` may be handed over, as text, the commonest first."""

import ast
import re

import numpy as np

from verified_perceptron.oracle.python.definitions import is_code
from verified_perceptron.oracle.python.learners import PythonLearner
from verified_perceptron.oracle.python.roles import role_of
from verified_perceptron.oracle.python.syntax import name_of, root_of

ARRAY, _EACH = "np.array(X, float)", "for x, t in zip(X, y)"
ROWS = [
    *(ARRAY, "X", f"{ARRAY}.T", "np.array(X)", "pd.DataFrame(X, dtype=float)"),
    *(f"{ARRAY}[:, :, None]", "np.asmatrix(X, float)", "[*map(tuple, X)]"),
    "[dict(enumerate(x)) for x in X]",
]
LABELS = [
    *("np.array(y)", "y", "np.array(y)[:, None]", "np.array([y])"),
    *("pd.Series(y)", "pd.DataFrame(y)"),
]
ONE_ROW = ["np.array(x, float)", "x", "np.array(x, float)[:, None]"]
BY_CLASS = f"{ARRAY}[np.array(labels) > 0]", f"{ARRAY}[np.array(labels) < 0]"
_FRAME = f"pd.DataFrame([[*x, t] {_EACH}], dtype=float)"
_TOGETHER = [
    f"np.array([[*x, t] {_EACH}], float)",
    f"[[*x, t] {_EACH}]",
    f"[(np.array(x, float), t) {_EACH}]",
    f"[(x, t) {_EACH}]",
    _FRAME,
    f"np.array([[t, *x] {_EACH}], float)",
    f"[[t, *x] {_EACH}]",
    f"np.array([[*x, t] {_EACH}], float).T",
    f"[(t, np.array(x, float)) {_EACH}]",
    f"[(np.array(x, float)[:, None], t) {_EACH}]",
    f"({ARRAY}, np.array(y))",
    f"({ARRAY}, np.array(y)[:, None])",
    f"{ARRAY} * np.array(labels)[:, None]",
    f"np.asmatrix([[*x, t] {_EACH}], float)",
    f"[(dict(enumerate(x)), t) {_EACH}]",
]
_USUAL_MEMBERS = {name for each in (np.ndarray, list, dict, str, set) for name in dir(each)}
_USUAL_MEMBERS |= {"iloc", "loc", "at", "columns", "iterrows", "to_numpy", "drop", "sample"}


def together(learner: PythonLearner) -> list[str]:
    """Those that hold both. The names that its code looks up suggest records, and a frame."""
    parts = [part for node in learner.code for part in ast.walk(node)]
    items = (p.slice for p in parts if isinstance(p, ast.Subscript))
    keys = [k.value for k in items if isinstance(k, ast.Constant) and isinstance(k.value, str)]
    members = [
        part.attr
        for part in parts
        if isinstance(part, ast.Attribute) and name_of(part.value) != "self"
        if part.attr not in (*_USUAL_MEMBERS, *dir(learner.callee)) or part.attr == "data"
        if not is_code(learner.names.get(root_of(part)))
    ]
    records = []
    if fields := _fields(keys, "np.array(x, float)", "t"):
        records += [f"[{as_dict(fields)} {_EACH}]", f"pd.DataFrame([{as_dict(fields)} {_EACH}])"]
        records += [f"{_FRAME}.rename(columns={{len(X[0]): {_label(keys)!r}}})"]
        records += [as_dict(_fields(keys, ARRAY, "np.array(y)"))]
        records += [f"[{as_dict(_fields(keys, 'dict(enumerate(x))', 't'))} {_EACH}]"]
    if fields := _fields(members, "np.array(x, float)", "t"):
        wholes = (ARRAY, "np.array(y)"), (ROWS[4], "pd.Series(y)"), (ROWS[4], "pd.DataFrame(y)")
        records += [f"[{as_object(fields, learner.text)} {_EACH}]"]
        records += [as_object(_fields(members, *each), learner.text) for each in wholes]
    return [*_TOGETHER[:5], *records, *_TOGETHER[5:]]


def _label(names: list[str]) -> str | None:
    """Beside a longer name for the label, `y` is a feature."""
    return max((n for n in names if role_of(n) == "labels"), key=lambda n: n != "y", default=None)


def _fields(names: list[str], row: str, label: str) -> dict[str, str]:
    """What each name stands for, if one is a label's: the row, or else a feature each."""
    if (last := _label(names)) is None:
        return {}
    others = [n for n in dict.fromkeys(names) if role_of(n) != "labels" or n == "y" != last]
    is_row = "y" not in others and any(role_of(n) == "rows" and n[-1] > "9" for n in others)
    features = {n: row if is_row or not others[1:] else f"x[{j}]" for j, n in enumerate(others)}
    return dict.fromkeys(names, label) | features


def as_dict(fields: dict[str, str]) -> str:
    """With these expressions."""
    return f"{{{', '.join(f'{name!r}: {text}' for name, text in fields.items())}}}"


def as_object(fields: dict[str, str], source: str) -> str:
    """With these expressions as attributes, or as methods if the source calls them."""
    given = (
        f"{name}=lambda value={text}: value"
        if re.search(rf"\.{name}\(", source)
        else f"{name}={text}"
        for name, text in fields.items()
    )
    return f"SimpleNamespace({', '.join(given)})"
