"""Judging a Python file in a process of its own, which may hang or die without harm to ours."""

import math
import os
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from verified_perceptron.errors import InputError
from verified_perceptron.files import note_input
from verified_perceptron.oracle.counterexample import Counterexample
from verified_perceptron.oracle.report import Report, Verdict
from verified_perceptron.oracle.subjects import base
from verified_perceptron.oracle.subjects.child import Child, FloodError, OverdueError
from verified_perceptron.oracle.subjects.command import ending
from verified_perceptron.oracle.subjects.worker import Assignment, packed, unpacked

# The worker imports this copy of the package, which need not be installed. With -P, a user's
# `numbers.py` in the current folder is not taken for the library's.
_WORKER = """
import sys, typing
sys.path.insert(0, sys.argv[1])
import verified_perceptron
del sys.path[0]
from verified_perceptron.oracle.subjects.worker import serve
serve()
"""
_COMMAND = sys.executable, "-B", "-P", "-c", _WORKER, str(Path(__file__).parents[3])
_VARIABLES = {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"}
# Seconds for the worker's own timer to go off, which says more than ours.
_GRACE = 3


def judge_isolated(job: Assignment, seconds: float = math.inf, stop: Event | None = None) -> Report:
    """The report, within so many seconds. With no function named, it works in an empty folder."""
    # The module itself is never opened if importing its package fails.
    note_input(f"{job.place.replace('.', os.sep)}.py")
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        closing(Child(_COMMAND, _VARIABLES)) as child,
    ):
        child.send(packed(job._replace(folder=None if job.name else folder)))
        end, wait, case = time.monotonic() + seconds, 3 * job.plan.timeout, None
        doing, due = "loading it", time.monotonic() + wait
        try:
            while (line := child.line(min(end, due), stop)) is not None:
                match unpacked(line):
                    case Report() as report:
                        return report
                    case InputError() as error:
                        raise error
                    case str(path):
                        note_input(path)
                    case (wait, case):
                        doing, child.output = "a case", 0
                        due = time.monotonic() + wait + _GRACE
            message = ending(child.status(time.monotonic() + _GRACE), "")
            message = "loading it failed" if doing == "loading it" else message
        except OverdueError:
            if time.monotonic() >= end:  # no one case was overdue, so it may only be slow
                summary = f"judging it took over {seconds:.3g} seconds: raise --timeout"
                return Report(Verdict.INCONCLUSIVE, summary)
            message = f"{doing} took over {wait:.3g} seconds"
        except FloodError:
            message = base.flooded("").message
        example = case and Counterexample(case)
        return Report(Verdict.CRASHED, message, counterexample=example, stderr=child.last_words())
