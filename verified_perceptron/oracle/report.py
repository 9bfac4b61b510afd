"""The oracle's findings: as an object, as text, as JSON and as JUnit XML."""

import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from verified_perceptron import libraries
from verified_perceptron.documents import Document
from verified_perceptron.errors import InputError
from verified_perceptron.oracle.convention import Declarations
from verified_perceptron.oracle.counterexample import Counterexample
from verified_perceptron.oracle.diagnose import Likely
from verified_perceptron.oracle.profile import Profile, declared_json, save_pin

FORMAT, VERSION = "verified-perceptron-report", 1
# A subject's own words must not steer a terminal, or break XML.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class SourceLine(NamedTuple):
    """Where a subject goes wrong, and `what` happens there. In a notebook, `line` is in `cell`."""

    file: str
    line: int
    code: str
    what: str
    cell: int | None = None

    def __str__(self) -> str:
        cell = f", cell {self.cell}" * (self.cell is not None)
        return f"{self.file}{cell}, line {self.line}: {self.code}"


class Verdict(StrEnum):
    """What the oracle makes of a subject."""

    CONFORMS = "conforms"
    ROUNDING = "rounding"  # right logic, with differences that float error explains
    FAULT = "fault"
    CRASHED = "crashed"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, repr=False)
class Report:
    """True if the subject passed. For a fault, `convention` is the one that it comes nearest to."""

    verdict: Verdict
    summary: str
    subject: str = ""
    convention: Profile | None = None
    declared: Declarations = field(default_factory=Declarations)
    counterexample: Counterexample | None = None
    likely: Likely | None = None
    test: str | None = None
    rounding: Counterexample | None = None  # where rounding showed
    left_wrong: Counterexample | None = None  # where a declared early stop leaves a row wrong
    weaker: bool = False
    notes: tuple[str, ...] = ()
    stderr: str = ""
    cases: int = 0
    strict: bool = False
    called: str | None = None  # how, if it is not the documented call
    adapter: str | None = None  # the same in Python
    where: SourceLine | None = None

    def __bool__(self) -> bool:
        return self.exit_status == 0

    @property
    def exit_status(self) -> int:
        """0 if it passed, 3 if it crashed, and otherwise 1."""
        if self.verdict == Verdict.ROUNDING:
            return int(self.strict)
        return {Verdict.CONFORMS: 0, Verdict.CRASHED: 3}.get(self.verdict, 1)

    @property
    def is_right(self) -> bool:
        """Whether it is right, but for any float error."""
        return self.verdict in (Verdict.CONFORMS, Verdict.ROUNDING)

    @property
    def is_other_convention(self) -> bool:
        """Whether its only fault is that its convention is not the one demanded."""
        return self.likely is not None and self.likely.name == "changed-convention"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the convention and the declarations, to be given later as `pin`."""
        if self.convention is None or not self.is_right:
            why = (
                "only its steps were checked" if self.is_right else f"the verdict is {self.verdict}"
            )
            raise InputError(f"there is no convention to save: {why}")
        save_pin(path, self.convention, self.declared)

    def to_json(self) -> Document:
        """What `conform --json` prints."""
        examples = {
            "counterexample": self.counterexample,
            "rounding_example": self.rounding,
            "left_wrong": self.left_wrong,
        }
        return {
            "format": FORMAT,
            "version": VERSION,
            "verdict": self.verdict.value,
            "passed": bool(self),
            "summary": self.summary,
            "subject": self.subject,
            "convention": self.convention and self.convention.to_json(),
            "declared": declared_json(self.declared),
            **{name: example and example.to_json() for name, example in examples.items()},
            "likely_fault": self.likely and self.likely._asdict(),
            **{
                key: self.where and getattr(self.where, key.removesuffix("_happens"))
                for key in ("file", "cell", "line", "code", "what_happens")
            },
            "called": self.called,
            "adapter": self.adapter,
            "test": self.test,
            "weaker": self.weaker,
            "notes": self.notes,
            "stderr": self.stderr,
            "cases": self.cases,
        }

    def to_junit(self) -> str:
        """The report as one JUnit test."""
        return junit_text([self])

    def _lines(self) -> Iterator[tuple[str, str]]:
        yield "verdict", f"{self.verdict}: {self.summary}"
        if self.called:
            yield "called", self.called
        if self.convention:
            yield "convention" if self.is_right else "taken as", str(self.convention)
        if self.counterexample:
            yield from self.counterexample.lines()
        if self.where:
            yield from [("line", str(self.where)), ("", self.where.what)]
        if self.likely or self.verdict == Verdict.FAULT:
            yield "likely fault", self.likely.description if self.likely else "not known"
        if (shown := self.rounding) and shown.got and shown.expected:
            got, exact = shown.weights_text(shown.got), shown.weights_text(shown.expected)
            yield "for example", f"{shown.input_text()} gives {got}; exactly, {exact}"
        if (shown := self.left_wrong) and shown.got:
            got = shown.weights_text(shown.got)
            yield "early stop", f"{shown.input_text()}: it stops at {got}, with a row still wrong"
        yield from (("note", note) for note in self.notes)

    def __str__(self) -> str:
        lines = list(self._lines())
        width = max(len(name) for name, _ in lines)
        parts = ["\n".join(f"{name:<{width}}  {text}" for name, text in lines)]
        if self.stderr.strip():
            parts.append(f"Its stderr:\n{textwrap.indent(self.stderr.rstrip(), '    ')}")
        if self.adapter and self.verdict == Verdict.INCONCLUSIVE:
            advice = "An adapter to edit. Add it to the end of the file, and run again"
            parts.append(f"{advice}:\n\n{self.adapter.rstrip()}")
        if self.test:
            parts.append(f"A test to paste:\n\n{self.test.rstrip()}")
        return printable("\n\n".join(parts))

    def __repr__(self) -> str:
        return f"<Report {self}>"


def junit_text(reports: Sequence[Report]) -> str:
    """JUnit XML, with a test for each report."""
    xml = libraries.elements
    kinds = [None if r else "error" if r.verdict == Verdict.CRASHED else "failure" for r in reports]
    counts = {f"{each}s": str(kinds.count(each)) for each in ("failure", "error")}
    root = xml.Element("testsuites")
    suite = xml.SubElement(
        root, "testsuite", counts, name="verified-perceptron", tests=str(len(reports))
    )
    for report, kind in zip(reports, kinds, strict=True):
        name, details = (
            printable(report.subject),
            {"type": report.verdict.value, "message": printable(report.summary)},
        )
        test = xml.SubElement(suite, "testcase", classname="verified_perceptron.conform", name=name)
        xml.SubElement(test, kind or "system-out", details if kind else {}).text = str(report)
    xml.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml.tostring(root, "unicode")}\n'


def printable(text: str) -> str:
    """The text, with control characters written out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
