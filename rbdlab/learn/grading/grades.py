"""From records to points. Each student's inputs are drawn afresh, and no recorded score is read."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rbdlab.learn.feedback import Result
from rbdlab.learn.grading.marks import TOTAL, Mark
from rbdlab.learn.grading.roster import Student
from rbdlab.learn.grading.submissions import Derivation, Submission, text_of
from rbdlab.learn.grading.tables import same_id
from rbdlab.learn.judge import judge
from rbdlab.learn.problem import Problem
from rbdlab.learn.problem_set import SHIPPED, HomeworkError, ProblemSet, identity, load
from rbdlab.learn.records import NO_VALUES, Record

GRADED, MISSING = "graded", "missing"


@dataclass
class Item:
    """One student's outcome on one problem."""

    problem: Problem
    result: Result
    points: float | None = 0.0  # None while it waits to be marked by hand
    answer: Any = None  # as recorded
    derivation: Derivation | None = None
    mark: Mark | None = None


@dataclass
class Grade:
    """One row of the grades file."""

    student: str
    file: str
    status: str
    items: dict[str, Item]
    term: str = ""
    name: str = ""
    flags: list[str] = field(default_factory=list)  # for the instructor; they may name others
    notices: list[str] = field(default_factory=list)  # for the student
    override: Mark | None = None

    @property
    def total(self) -> float:
        if self.override and self.override.points is not None:
            return self.override.points
        return round(sum(item.points or 0 for item in self.items.values()), 4)

    @property
    def unmarked(self) -> list[str]:
        return [name for name, item in self.items.items() if item.points is None]


def commonest_set(submissions: Sequence[Submission]) -> ProblemSet:
    """The set that most files belong to. A file can name only one of the course's own."""
    votes: dict[str, tuple[int, int]] = defaultdict(lambda: (0, 0))
    for records in (s.records for s in submissions if s.records):
        files, answers = votes[records[-1].set]
        votes[records[-1].set] = files + 1, answers + sum(map(_has_values, records))
    if not votes:
        return ProblemSet("homework", "Homework", [])
    name = max(votes, key=votes.__getitem__)
    if name not in SHIPPED:
        raise HomeworkError(f"These are answers to the set {name!r:.80}. Give its file with --set.")
    return load(name)


def _has_values(record: Record) -> bool:
    return record.attempt is not None and record.attempt.status == "answered"


def _blank(problems: ProblemSet, student: str, file: str, status: str) -> Grade:
    items = {
        name: Item(problem, Result(name, "unsolved", NO_VALUES["unsolved"]))
        for name, problem in problems.current.items()
    }
    return Grade(student.casefold(), file, status, items)


def grade(
    submission: Submission, problems: ProblemSet, term: str | None = None, owner: str | None = None
) -> Grade:
    """One file's grade. `term` and `owner`, where given, are what the file must have."""
    student = owner or submission.student
    row = _blank(problems, student, submission.file, submission.trouble or GRADED)
    row.flags += filter(None, [submission.detail])
    if submission.trouble:
        row.notices += row.flags
        return row
    records = [record for record in submission.records if record.set == problems.name]
    row.term = text_of(records[-1].term) if records else ""
    if not records:
        row.status = "wrong assignment"
        row.flags.append(f"it answers the set {submission.records[-1].set!r:.80}")
    elif term is not None and identity(row.term) != identity(term):
        row.status = "wrong assignment"
        row.flags.append(f"it has the numbers of the term {row.term!r:.80}")
    elif not identity(student):
        row.status = "no ID"
        row.notices.append("A notebook with no ID is nobody's. Type yours in, and run all cells.")
    if row.status != GRADED:
        row.notices += row.flags
        return row

    latest: dict[str, Record] = {}
    foreign = set()
    for record in (record for record in records if record.problem in problems.current):
        if problems.key(record.student, record.term) != problems.key(student, row.term):
            foreign |= {(record.student, record.term)} if _has_values(record) else set()
        elif _has_values(record) or not _has_values(latest.get(record.problem, record)):
            latest[record.problem] = record  # a cell left blank does not undo an answer
    for who, when in sorted(foreign)[:3]:
        other = f"the ID {who!r:.80}" if identity(who) else "no ID"
        other = other if identity(when) == identity(row.term) else "another term"
        row.flags.append(f"answers recorded under {other} are not counted")
    if foreign:
        row.notices.append(
            "This notebook holds answers that were recorded under another ID, under no ID or for "
            "another term. They are not yours, and are not counted. After a change to the ID, all "
            "cells must be run again."
        )
    is_own = owner is None or identity(submission.student) == identity(owner)
    if not is_own:
        row.flags.append(f"the notebook has the ID {submission.student!r:.80}")
        row.notices.append(f"This notebook does not have your ID, {owner}, so it is not yours.")
    for name, item in row.items.items():
        if item.problem.kind == "written":
            derivation = submission.derivations.get(name)
            if derivation is None:
                row.flags.append(f"the cell that opens {name} is gone: look for it in the file")
                item.result, item.points = Result(name, "recorded"), None if is_own else 0
            elif is_own and derivation.text:
                item.derivation, item.points = derivation, None
                item.result = Result(name, "recorded")
        elif name in latest:
            _judge(item, latest[name], problems, row)
            if latest[name].cell in submission.edited and not item.result.passed:
                row.flags.append(f"{name} was edited after its last check")
                row.notices.append(
                    f"You changed the cell of {item.problem.heading!r} and did not run it again. "
                    "What it last recorded was graded."
                )
    return row


def _judge(item: Item, record: Record, problems: ProblemSet, row: Grade) -> None:
    name, attempt = record.problem, record.attempt
    assert attempt
    if not _has_values(record):
        item.result = Result(name, attempt.status, attempt.message)
        return
    try:
        problem = problems.problem(name, record.version)
        question = problems.ask(problem, record.student, record.term)
        item.result = judge(problem, question, attempt)
    except Exception as error:  # a missing version or a fault in the set: a person must decide
        item.result, item.points = Result(name, "recorded"), None
        row.flags.append(f"{name} could not be graded: {error}")
        return
    item.points = problems.points(item.result)
    item.answer = (
        attempt.values[0] if problem.kind in ("value", "choice") and attempt.values else None
    )
    row.flags += [f"{name} calls {call}" for call in question.instead_of if call in attempt.calls]


def usual_term(grades: Sequence[Grade], default: str = "") -> str:
    terms = Counter(identity(row.term) for row in grades if row.status == GRADED)
    return max(terms, key=terms.__getitem__, default=identity(default))


def compare(grades: list[Grade]) -> None:
    """Flag what shows only across files: an ID that is used twice, and an unusual term."""
    files = defaultdict(list)
    for row in grades:
        if row.student and row.status != "wrong assignment":
            files[same_id(row.student)].append(row)
    for rows in files.values():
        for row in rows if len(rows) > 1 else ():
            others = [other.file for other in rows[:4] if other is not row][:3]
            row.flags.append(f"duplicate ID: also in {', '.join(others)}")
    usual = usual_term(grades)
    for row in grades:
        if row.status == GRADED and identity(row.term) != usual:
            row.flags.append(f"unlike most, it has the numbers of the term {row.term!r:.80}")


def add_roster(grades: list[Grade], roster: Sequence[Student], problems: ProblemSet) -> None:
    """Spell IDs and names as the roster does, and give a row to each who handed in nothing."""
    listed = {same_id(student.id): student for student in roster}
    seen = {same_id(row.student) for row in grades}
    grades += [_blank(problems, s.id, "", MISSING) for k, s in listed.items() if k not in seen]
    for row in grades:
        if student := listed.get(same_id(row.student)):
            row.student, row.name = student.id, student.name
        elif row.student:
            row.flags.append("not on the roster")


def add_marks(grades: list[Grade], marks: dict[str, dict[str, Mark]], problems: ProblemSet) -> None:
    """Marks count even where there is no file, as for work that was handed in on paper."""
    seen = {same_id(row.student) for row in grades}
    for key, own in marks.items():
        if key not in seen and any(mark.points is not None for mark in own.values()):
            grades.append(_blank(problems, next(iter(own.values())).student, "", MISSING))
    for row in grades:
        for name, mark in marks.get(same_id(row.student), {}).items():
            if mark.points is not None and not row.file and "marks but no file" not in row.flags:
                row.flags.append("marks but no file")
            if mark.replaces is not None:
                row.flags.append(f"{name} was marked {mark.replaces:g}, then {mark.points:g}")
            if name == TOTAL:
                row.override = mark
                continue
            item = row.items[name]
            item.mark = mark
            if mark.points is not None:
                item.points = mark.points
                if not 0 <= mark.points <= item.problem.points:
                    row.flags.append(f"{name} is marked {mark.points:g} of {item.problem.points:g}")
