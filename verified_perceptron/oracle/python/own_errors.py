"""Which errors are a file's own, and which may come of how the oracle ran it."""

import re

from verified_perceptron.oracle.cases import Crash
from verified_perceptron.oracle.python.definitions import Definitions
from verified_perceptron.oracle.python.watch import own_lines

# No other call or data would cure these.
_ALWAYS = re.compile(
    r"UnboundLocalError|NotImplementedError(?!.*(<lambda>|ctivat))"
    r"|AttributeError: (module|`np)|TypeError: \w+\.\w+\(\) takes \d+ positional"
    r"|TypeError: unsupported operand.*'(zip|map|generator|method)'"
)
# What numpy and pandas once allowed, and a search for a wrong row when there is none.
_IF_WELL_CALLED = re.compile(
    r"only 0-dimensional|setting an array|KeyError: -1$|with size 0|from an empty|cannot be empty"
)
_OF_WHAT_IS_ABSENT = re.compile("FileNotFound|Import|Module|URL|OSError|SystemExit|EOF")


def is_own_error(crash: Crash, file: Definitions | None, is_well_called: bool = False) -> bool:
    """Whether any user would meet it. It `is_well_called` if no other call gets further."""
    if name := re.search(r"name '(\w+)' is not defined", crash.message):
        return bool(own_lines(crash)) and not (file and file.may_set(name[1], own_lines(crash)[-1]))
    found = re.search(r"'(\w+)' object has no attribute '(\w+)'$", crash.message)
    is_unset = found and file and file.never_sets(found[1], found[2])
    is_old = is_well_called and _IF_WELL_CALLED.search(crash.message)
    return bool(own_lines(crash) and (_ALWAYS.search(crash.message) or is_unset or is_old))


def is_of_what_is_absent(crash: Crash) -> bool:
    """Whether it wants a file, a library or an answer that is not here."""
    return bool(_OF_WHAT_IS_ABSENT.search(crash.message))
