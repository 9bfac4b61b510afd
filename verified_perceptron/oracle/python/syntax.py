"""What a statement sets, updates and draws, by its syntax alone."""

import ast
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache, partial

from verified_perceptron.oracle.python.roles import is_named

DEFINITIONS = ast.FunctionDef, ast.ClassDef
IMPORTS = ast.Import, ast.ImportFrom
LOOPS = ast.For, ast.While


def name_of(node: ast.AST) -> str:
    """That of a variable, an attribute or a definition."""
    return str(getattr(node, "id", None) or getattr(node, "attr", getattr(node, "name", "")))


def root_of(node: ast.AST) -> str:
    """The variable with which a chain of attributes, items and calls begins."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", "")


def is_main(statement: ast.stmt) -> bool:
    """Whether it is `if __name__ == "__main__"`."""
    return isinstance(statement, ast.If) and "__name__ ==" in ast.unparse(statement.test)


def is_binding(statement: ast.AST) -> bool:
    """Whether it gives variables new values, and changes no object."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    stored = (p for p in ast.walk(statement) if isinstance(getattr(p, "ctx", None), ast.Store))
    return not any(isinstance(part, ast.Attribute | ast.Subscript) for part in stored)


def flattened(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements, with those under `with`, `if __name__` and most `try` brought out."""
    for statement in body:
        for item in getattr(statement, "items", ()):
            if item.optional_vars:
                binding = ast.Assign([item.optional_vars], item.context_expr)
                yield ast.copy_location(binding, statement)
        inner = getattr(statement, "body", [])
        is_tried = isinstance(statement, ast.Try) and not isinstance(inner[0], IMPORTS)
        if is_tried or isinstance(statement, ast.With) or is_main(statement):
            yield from flattened(inner)
        else:
            yield statement


def changed_names(statement: ast.AST) -> set[str]:
    """The names that it assigns, assigns into, or calls a method of for its effect."""
    if isinstance(statement, DEFINITIONS):
        return {statement.name}
    found = set()
    for node in ast.walk(statement):
        if isinstance(getattr(node, "ctx", None), ast.Store):
            found.add(root_of(node))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            found.add(root_of(node.value) if isinstance(node.value.func, ast.Attribute) else "")
        elif isinstance(node, (*DEFINITIONS, ast.alias)):
            found.add(getattr(node, "asname", None) or node.name)
    return found - {""}


@lru_cache(4096)
def updated_names(node: ast.AST) -> frozenset[str]:
    """The variables, attributes and keys that it both uses in a sum and sets or returns."""
    summed, stored = set[str](), set[str]()
    for part in ast.walk(node):
        if isinstance(part, ast.Assign | ast.AugAssign | ast.Return | ast.Expr):
            inner, words = list(ast.walk(part)), _words(part)
            targets = getattr(part, "targets", [getattr(part, "target", ast.Pass())])
            multiplies = any(isinstance(each, ast.Mult) for each in inner)
            # An item that is set to a product may be an update with `=` for `+=`.
            if any(map(_is_sum, inner)) or (multiplies and isinstance(targets[0], ast.Subscript)):
                summed |= words
            is_handed_on = "append" in words or (multiplies and isinstance(part, ast.Return))
            stored |= words if is_handed_on else _words(targets[0])
    return frozenset(summed & stored - {"self"})


def updates_in_loop(code: Iterable[ast.AST]) -> bool:
    """Whether a loop of it has a statement of the form of an update."""
    return any(updated_names(p) for node in code for p in ast.walk(node) if isinstance(p, LOOPS))


def updates_weights(code: Iterable[ast.AST]) -> bool:
    """Whether something that it may update is named as weights are."""
    names = (name for node in code for name in updated_names(node) if name.isidentifier())
    return any(is_named(name, "weights", "weight") for name in names)


def _is_sum(node: ast.AST) -> bool:
    if not isinstance(node, ast.BinOp | ast.AugAssign):
        return name_of(node) in ("add", "subtract")
    terms = [node.left, node.right] if isinstance(node, ast.BinOp) else [node.value]
    is_counting = any(isinstance(term, ast.Constant | ast.JoinedStr) for term in terms)
    return isinstance(node.op, ast.Add | ast.Sub) and not is_counting


def _words(node: ast.AST) -> set[str]:
    keys = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return {*map(name_of, ast.walk(node)), *(key for key in keys if isinstance(key, str))} - {""}


def strings(node: ast.AST) -> list[str]:
    """Those in it that are not blank."""
    values = (getattr(each, "value", None) for each in ast.walk(node))
    return [value for value in values if isinstance(value, str) and value.strip()]


def compared_words(code: Iterable[ast.AST]) -> list[str]:
    """The strings that it compares something with, or maps to something."""
    parts = (part for node in code for part in ast.walk(node))
    places = (p for e in parts for p in (*getattr(e, "comparators", ()), *getattr(e, "keys", ())))
    words = (word for p in places if isinstance(p, ast.Constant) for word in strings(p))
    return [word for word in dict.fromkeys(words) if word != "__main__"]


def strip_drawing(tree: ast.Module, roots: set[str], own: Collection[str]) -> None:
    """Take out the calls on these names, and the values and loops that served only those calls.

    A value stays if one of the file's `own` functions makes it.
    """
    scopes = [tree, *(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))]
    first, shared = [_loaded(scope) for scope in scopes], set[str]()
    shared.update(*(node.names for node in ast.walk(tree) if isinstance(node, ast.Global)))

    def is_call(node: ast.AST) -> bool:
        call = getattr(node, "value", node)
        is_method = root_of(call) == "self" and name_of(getattr(call, "func", call)) in roots
        return isinstance(node, ast.Expr) and (is_method or root_of(call) in roots)

    def is_unused(names: set[str], node: ast.AST) -> bool:
        is_plain = is_binding(node) and changed_names(node) <= names
        return is_plain and not any(name_of(part) in own for part in ast.walk(node))

    _Without(is_call).visit(tree)
    for scope, loaded in zip(scopes[::-1], first[::-1], strict=True):
        unused = set[str]()
        while unused != (unused := (loaded | roots) - _loaded(scope) - shared):
            _Without(partial(is_unused, unused)).visit(scope)


def _loaded(scope: ast.AST) -> set[str]:
    names = (node for node in ast.walk(scope) if isinstance(node, ast.Name))
    counted = (node.target for node in ast.walk(scope) if isinstance(node, ast.AugAssign))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)} | {*map(name_of, counted)}


class _Without(ast.NodeTransformer):
    def __init__(self, is_dropped: Callable[[ast.AST], bool]) -> None:
        self._is_dropped = is_dropped

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        inner = [*node.body, *node.orelse] if isinstance(node, ast.For | ast.If) else []
        is_emptied = inner and all(hasattr(each, "was_dropped") for each in inner)
        if is_emptied or self._is_dropped(node):
            node = ast.copy_location(ast.Pass(), node)
            vars(node)["was_dropped"] = True
        return node
