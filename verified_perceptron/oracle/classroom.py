"""A folder of submissions, each judged in a process of its own."""

import csv
import io
import os
from contextvars import copy_context
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from verified_perceptron import libraries
from verified_perceptron.documents import Document
from verified_perceptron.errors import InputError
from verified_perceptron.files import note_input
from verified_perceptron.oracle.judge import Plan
from verified_perceptron.oracle.python.source import SUFFIXES
from verified_perceptron.oracle.report import Report, Verdict, junit_text, printable
from verified_perceptron.oracle.subjects.isolated import judge_isolated
from verified_perceptron.oracle.subjects.worker import Assignment
from verified_perceptron.progress import Meter

FORMAT, VERSION = "verified-perceptron-submissions", 1
_MEMORY, _MOST_FILES = 2 * 2**30, 20
# A submission has this many times the timeout in all, for each of its files.
_TIMEOUTS = {"quick": 6, "normal": 12, "thorough": 120}
_OPENINGS = {
    Verdict.CONFORMS: "Your perceptron is right.",
    Verdict.ROUNDING: "Your perceptron is right, apart from the usual rounding of floats.",
    Verdict.FAULT: "Your perceptron has a fault. Below is a small input that shows it.",
    Verdict.CRASHED: "Your code stopped with an error or did not finish, so it was not checked.",
    Verdict.INCONCLUSIVE: "Your code could not be checked automatically. That need not be a fault.",
}


@dataclass(frozen=True)
class Submissions:
    """A report for each submission, whose name is its `subject`. True if all passed."""

    reports: tuple[Report, ...]

    def __bool__(self) -> bool:
        return all(self.reports)

    def to_json(self) -> Document:
        """What `conform FOLDER --json` prints."""
        entries = [{"name": report.subject, **report.to_json()} for report in self.reports]
        return {"format": FORMAT, "version": VERSION, "passed": bool(self), "submissions": entries}

    def to_junit(self) -> str:
        """JUnit XML, with a test for each submission."""
        return junit_text(self.reports)

    def to_csv(self) -> str:
        """The grades. An apostrophe keeps a spreadsheet from taking text for a formula."""
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(["name", "verdict", "score", "line", "finding"])
        for report in self.reports:
            score = "" if report.verdict == Verdict.INCONCLUSIVE else int(bool(report))
            name, finding = (
                "'" * (not cell[:1].isalpha()) + cell for cell in (_name(report), _finding(report))
            )
            writer.writerow(
                [name, report.verdict, score, report.where and report.where.line, finding]
            )
        return f"\ufeff{text.getvalue()}"

    def __str__(self) -> str:
        width = min(40, max(len(_name(report)) for report in self.reports))
        lines = [f"{_name(r):<{width}}  {r.verdict:<12}  {_finding(r)}" for r in self.reports]
        return "\n".join([*lines, "", f"{sum(map(bool, self.reports))} of {len(lines)} passed"])


def _name(report: Report) -> str:
    return " ".join(printable(report.subject).split(sep="\n"))


def _finding(report: Report) -> str:
    text = report.likely.description if report.likely else report.summary
    if report.is_right or report.is_other_convention:
        text = str(report.convention or report.summary) if report.is_right else report.summary
    if where := report.where:
        text = f"cell {where.cell}, " * (where.cell is not None) + f"line {where.line}: {text}"
    return " ".join(printable(text).split())


def letter(report: Report) -> str:
    """The report for the student."""
    opening = _OPENINGS[report.verdict]
    if report.is_other_convention or (report.is_right and not report):
        opening = "Your perceptron is right, but not in the way that was asked for."
    return f"{_name(report)}\n\n{opening}\n\n{report}\n"


def gradescope(report: Report) -> Document:
    """Gradescope's `results.json`: one test, worth one point."""
    test = {"name": "perceptron", "score": int(bool(report)), "max_score": 1}
    return {"test_output_format": "text", "tests": [{**test, "output": letter(report)}]}


def submissions_in(folder: str | os.PathLike[str]) -> dict[str, list[Path]]:
    """Each script and notebook is one submission, and so is each folder, with all that it holds."""
    found = {}
    try:
        for entry in sorted(Path(folder).iterdir()):
            paths = sorted(entry.rglob("*")) if entry.is_dir() else [entry]
            paths = [p for p in paths if not any(map(_is_hidden, p.relative_to(folder).parts))]
            files = [path for path in paths if path.suffix.lower() in SUFFIXES and path.is_file()]
            for path in paths if entry.is_dir() else files:
                note_input(path)
            if files or (entry.is_dir() and not _is_hidden(entry.name)):
                found[entry.name] = sorted(files, key=lambda p: "percep" not in p.name.lower())
    except OSError as error:
        raise InputError(f"{folder}: cannot read it: {error.strerror}") from None
    if not any(found.values()):
        raise InputError(f"{folder}: it has no .py or .ipynb files")
    return found


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__")) or name in ("venv", "site-packages")


def judge_folder(
    folder: str | os.PathLike[str], plan: Plan, strict: bool, jobs: int
) -> Submissions:
    """Judge so many at a time."""
    found, stop = submissions_in(folder), Event()

    def judged(name: str) -> Report:
        reports = []
        for path in found[name][:_MOST_FILES]:
            try:
                job = Assignment(str(path), None, plan, memory=_MEMORY)
                reports.append(judge_isolated(job, plan.timeout * _TIMEOUTS[plan.effort], stop))
            except InputError as error:
                reports.append(Report(Verdict.CRASHED, str(error)))
            if reports[-1].is_right or reports[-1].verdict == Verdict.FAULT:
                break
        empty = Report(Verdict.INCONCLUSIVE, "it has no .py or .ipynb file")
        best = max(reversed(reports), key=_says_most, default=empty)
        return replace(best, subject=name, strict=strict)

    with (
        libraries.futures.ThreadPoolExecutor(jobs) as pool,
        Meter("judging", "submissions", len(found)) as meter,
    ):
        try:
            tasks = [pool.submit(copy_context().run, judged, name) for name in found]
            for done, _ in enumerate(libraries.futures.as_completed(tasks), 1):
                meter.show(done)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return Submissions(tuple(task.result() for task in tasks))


def _says_most(report: Report) -> tuple[bool, ...]:
    is_judged = report.is_right or report.verdict == Verdict.FAULT
    return is_judged, report.verdict == Verdict.CRASHED, bool(report.stderr or report.called)
