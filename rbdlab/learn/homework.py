"""Homework as the student meets it: their own numbers, a check that records, and the score."""

import html
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from rbdlab.learn import feedback, records
from rbdlab.learn.attempt import attempt
from rbdlab.learn.feedback import Result
from rbdlab.learn.judge import judge
from rbdlab.learn.packing import ClosedSet
from rbdlab.learn.pictures import Picture, picture_of
from rbdlab.learn.problem import Question, fresh
from rbdlab.learn.problem_set import HomeworkError, ProblemSet, identity, load

NO_ID = (
    "This notebook has no ID, so it is not yours yet: its numbers are samples, and it earns no "
    "points. Type your ID into `student` in the first code cell, and run all cells again."
)
OWNER = (
    "This notebook belongs to `{}`. If that is not your ID, it is not yours and earns you nothing: "
    "correct `student` in the first code cell, and run all cells again."
)
OLD_ID = (
    "`student` has changed, but this still runs under the former ID, and will not count. Run all "
    "cells again."
)
OLD_NUMBERS = "You last fetched this problem's numbers under another ID. Run all cells again."
EARLIER = (
    "Your earlier answer to this problem still counts. It is lost when all cells run again, unless "
    "one of them gives it."
)

_fetched: dict[tuple[str, str], str] = {}  # by set and problem: whose numbers the notebook holds


class Homework:
    """One student's copy of a problem set.

    >>> hw = Homework("twists", " Ada ")
    >>> hw.given("hatch").speed == Homework("twists", "ADA").given("hatch").speed
    True
    >>> hw.check("hatch", ...).status
    'unsolved'
    """

    def __init__(
        self, problems: str | Path | ProblemSet | ClosedSet, student: str | int, term: str = ""
    ) -> None:
        self.student, self.term = " ".join(str(student).split()), term
        self._results: dict[str, Result] = {}
        self._records: dict[str, dict[str, Any]] = {}
        self._typed = _typed_id()
        self._sheet: dict[str, tuple[Question, Picture | None]] = {}
        self._set: ProblemSet | None = None
        if isinstance(problems, ClosedSet):
            self._sheet, self.term = problems.sheet(self.student), problems.term
            self.name, self.title = problems.name, problems.title
        else:
            self._set = load(problems)
            self.name, self.title = self._set.name, self._set.title
            for name in self._set.current:
                self._ask(name)
        bundle = {"text/plain": _whose(self.student), "text/html": _whose_box(self.student)}
        feedback.publish(bundle | {records.MIME: self._opening()})

    def _opening(self) -> dict[str, Any]:
        return records.opening(self.name, str(self.term), self.student)

    def _ask(self, name: str, version: int | None = None) -> None:
        if self._set:
            problem = self._set.problem(name, version)
            question = self._set.ask(problem, self.student, self.term)
            self._sheet[name] = question, picture_of(problem, question)

    def _question(self, name: str) -> Question:
        if name not in self._sheet:
            raise HomeworkError(f"There is no problem {name!r}. This set has {list(self._sheet)}.")
        return self._sheet[name][0]

    def problem(self, name: str) -> SimpleNamespace:
        """Show a problem's statement with your numbers and picture, and return the numbers."""
        self._ask(name)
        return self._present(name, self._question(name).statement)

    def given(self, name: str, version: int | None = None) -> SimpleNamespace:
        """The same without the statement, for a notebook that holds that version's already."""
        self._ask(name, version)
        note = ""
        if self._set and self._question(name).version < self._set.current[name].version:
            note = f"This problem has been corrected: `hw.problem({name!r})` shows the new one."
        return self._present(name, note)

    def _present(self, name: str, text: str) -> SimpleNamespace:
        question, picture = self._sheet[name]
        _fetched[self.name, name] = identity(self.student)
        variable = f"p{list(self._sheet).index(name) + 1}"  # as the notebook calls it
        blocks = [text, "\n".join(f"- **{k}**: {v}" for k, v in question.choices.items())]
        if question.shown:
            lines = "\n".join(_assignment(*item) for item in question.shown.items())
            blocks.append(f"Your numbers, in `{variable}`:\n```python\n{lines}\n```")
        values = question.shown
        if question.kind == "function":
            values = {"example": tuple(question.trials[0].values())} | values
            blocks.append(f"To try your function yourself, call `{name}(*{variable}.example)`.")
        if markdown := "\n\n".join(filter(None, blocks)):
            feedback.publish({"text/plain": markdown, "text/markdown": markdown})
        if picture and feedback.shell():
            picture.show()
        return SimpleNamespace(**fresh(values))

    def check(self, name: str, answer: Any) -> Result:
        """Give feedback as `rb.check` does, and record the answer in this cell's output."""
        question = self._question(name)
        if question.kind == "written":
            raise HomeworkError(f"{name!r} is marked by hand: write it into the notebook's text.")
        tried = attempt(question, answer)
        if self._set:
            result = judge(self._set.problem(name, question.version), question, tried)
        elif tried.status == "answered":
            message = "The feedback comes with your grade."
            result = Result(name, "recorded", message, notes=tuple(tried.notes))
        else:
            result = Result(name, tried.status, tried.message)
        record = self._opening() | records.answer(question, tried)
        if code := feedback.running_code():
            record["cell"] = records.fingerprint(code)
        is_answer, own = tried.status == "answered", identity(self.student)
        if is_answer:
            self._records[name] = record
        elif name in self._records:  # a blank undoes no answer, though it may replace its output
            record["answers"] = [self._records[name]]
        if is_answer or name not in self._records:
            self._results[name] = result
        applies = {
            NO_ID: is_answer and not own,
            OLD_ID: is_answer and own and self._is_outdated(),
            OLD_NUMBERS: is_answer and _fetched.get((self.name, name), own) != own,
            EARLIER: "answers" in record,
        }
        result = replace(result, notes=(*result.notes, *filter(applies.get, applies)))
        return feedback.show(result, {records.MIME: record})

    def _is_outdated(self) -> bool:
        return self._typed == identity(self.student) != _typed_id()

    def score(self) -> "Score":
        """The points so far, and what is still open."""
        rows, still_open, earned, possible = [], [], 0.0, 0.0
        for number, (question, _) in enumerate(self._sheet.values(), 1):
            result = self._results.get(question.name, Result(question.name, "unsolved"))
            state, points = " ".join(feedback.STYLES[result.status][:2]), "?"
            if question.kind == "written":
                state = "✎ Marked by hand"
            elif self._set:
                points = f"{self._set.points(result):g}"
                earned, possible = earned + float(points), possible + question.points
            if question.kind != "written" and result.status not in ("correct", "recorded"):
                still_open.append(question.name)
            rows.append(
                (
                    f"{number}. {question.title}",
                    question.name,
                    state,
                    f"{points} / {question.points:g}",
                )
            )
        summary = f"Still open: {', '.join(still_open)}." if still_open else "Nothing is open."
        if self._set:
            summary = f"{earned:g} of {possible:g} checked points so far. {summary}"
        if any(name not in self._results for name in still_open):
            summary += " Some checks have not run since the set was loaded: run all cells."
        if self._is_outdated():
            summary += f" {OLD_ID}"
        record = self._opening() | {"answers": list(self._records.values())}
        return Score(self.student, earned if self._set else None, still_open, rows, summary, record)


@dataclass(frozen=True, repr=False)
class Score:
    student: str
    points: float | None  # unknown in a closed set
    open: list[str]
    rows: list[tuple[str, str, str, str]]
    summary: str
    record: dict[str, Any]  # so that what is shown here counts, even if a check's cell is deleted

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {records.MIME: self.record}

    def __repr__(self) -> str:
        rows = (f"{a:48} {b:14} {c:28} {d}" for a, b, c, d in self.rows)
        return "\n".join([*rows, self.summary, _whose(self.student)])

    def _repr_html_(self) -> str:
        cell = '<td style="text-align:left">{}</td>'.format
        rows = ("<tr>" + "".join(cell(html.escape(x)) for x in row) + "</tr>" for row in self.rows)
        table = f'<table style="margin:0 0 1em;font-size:1em">{"".join(rows)}</table>'
        return f"{table}<p>{feedback.markup(self.summary)}</p>{_whose_box(self.student)}"


def _typed_id() -> str | None:
    """What the notebook's `student` holds now."""
    names = getattr(feedback.shell(), "user_ns", {})
    return identity(names["student"]) if "student" in names else None


def _whose(student: str) -> str:
    return OWNER.format(student) if student else NO_ID


def _whose_box(student: str) -> str:
    colour = feedback.STYLES["recorded" if student else "wrong"][2]
    return feedback.box(feedback.markup(_whose(student)), colour)


def _assignment(name: str, value: Any) -> str:
    """A given value as a line of code. What is long is shortened."""
    if isinstance(value, np.ndarray):
        text = np.array2string(value, 100, 4, True, ", ", threshold=40)
    else:
        text = repr(value)
    return f"{name} = " + textwrap.indent(text, " " * (len(name) + 3)).lstrip()
