"""Points and comments that are entered by hand. Their file is only ever appended to."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from rbdlab.learn.grading.tables import Table, as_csv, intact_id, label, read_table, same_id
from rbdlab.learn.problem_set import HomeworkError

TOTAL = "total"
HEADER = ["student", "problem", "points", "comment"]


@dataclass(frozen=True)
class Mark:
    student: str
    problem: str  # or TOTAL
    points: float | None = None
    comment: str = ""
    replaces: float | None = None  # other points, in an earlier row


def _table(path: Path) -> Table:
    table = read_table(path, lambda row: set(row) >= set(HEADER[:3]))
    if table is None:
        raise HomeworkError(f"{path} needs the columns {', '.join(HEADER)}.")
    return table


def read_marks(path: Path, problems: Collection[str]) -> list[Mark]:
    if not path.exists():
        return []
    table, names, marks = _table(path), {label(name): name for name in (*problems, TOTAL)}, []
    for line, row in table.rows:
        student, problem, points, comment = (
            "" if (i := table.column(name)) is None else row[i] for name in HEADER
        )
        if not (problem or points):
            continue
        if label(problem) not in names or not student:
            raise HomeworkError(
                f"{path}, line {line}: expected a student and one of {', '.join(names.values())}; "
                f"found {student!r} and {problem!r}."
            )
        if table.separator == "," and points.isdigit() and comment.isdigit():
            raise HomeworkError(f"{path}, line {line}: write {points},{comment} with a point.")
        student = intact_id(student, f"{path}, line {line}")
        marks.append(Mark(student, names[label(problem)], points_in(points, path, line), comment))
    return marks


def points_in(text: str, path: Path, line: int) -> float | None:
    try:
        if not text or math.isfinite(points := float(text.replace(",", "."))):
            return points if text else None
    except ValueError:
        pass
    raise HomeworkError(f"{path}, line {line}: {text!r} is not a number of points.")


def by_student(marks: Iterable[Mark]) -> dict[str, dict[str, Mark]]:
    """Of several rows for one problem, the last points and the last comment count."""
    table: dict[str, dict[str, Mark]] = {}
    for mark in marks:
        own = table.setdefault(same_id(mark.student), {})
        old = own.get(mark.problem, mark)
        points = old.points if mark.points is None else mark.points
        comment = mark.comment or old.comment
        replaces = old.replaces if old.points == points else old.points
        own[mark.problem] = Mark(mark.student, mark.problem, points, comment, replaces)
    return table


def append_marks(path: Path, marks: list[Mark]) -> None:
    """Add rows in the file's own separator and order of columns."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(as_csv([HEADER]), encoding="utf-8-sig", newline="")
    if marks:
        table = _table(path)
        rows = [[getattr(m, h) if h in HEADER else "" for h in table.header] for m in marks]
        gap = "" if path.read_bytes().endswith((b"\n", b"\r")) else "\r\n"
        with path.open("a", encoding="utf-8", newline="") as file:
            file.write(gap + as_csv(rows, table.separator))
