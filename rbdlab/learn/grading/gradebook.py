"""The grades file. Nothing that was typed into it is lost when it is written again.

Beside `grades.csv`, the folder `grades-history` keeps every version that was replaced, and the
points as the grader last saw them. What differs from those was entered by hand.
"""

import json
import math
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from rbdlab.learn.grading.grades import Grade
from rbdlab.learn.grading.marks import TOTAL, Mark, append_marks, points_in
from rbdlab.learn.grading.tables import as_csv, intact_id, is_rounded, label, read_table, same_id
from rbdlab.learn.problem_set import HomeworkError, ProblemSet

BEFORE, AFTER = ("student", "name", TOTAL, "out_of", "status"), ("flags", "file")
_LAST_SEEN = ".last-seen.json"


@dataclass(frozen=True)
class Row:
    student: str
    file: str
    points: dict[str, float | None]  # by problem, and the total
    own: dict[str, str]  # the columns that the instructor has added


def history(out: Path) -> Path:
    return out.with_name(f"{out.stem}-history")


def _last_seen(out: Path) -> dict[str, Any]:
    note = history(out) / _LAST_SEEN
    return json.loads(note.read_text(encoding="utf-8")) if note.exists() else {}


def grades_files(folder: Path) -> list[Path]:
    """Those that the grader has written there."""
    return [path for path in sorted(folder.glob("*.[cC][sS][vV]")) if history(path).is_dir()]


def carry_edits(out: Path, default_marks: str, marks: Path) -> list[str]:
    """Move points that were typed into `out`, or into this homework's other grades files, to marks.

    `default_marks` is the usual name of the marks file, which tells one homework from another.
    """
    lines = []
    for path in grades_files(out.parent):
        seen = _last_seen(path)
        is_ours = seen.get("marks") == default_marks
        if is_ours or seen and path.name == out.name:
            rows = _read(path, seen["problems"])
            if edits := list(_edits([Row(**row) for row in seen["rows"]], rows, path)):
                target = marks if is_ours else out.with_name(seen["marks"])
                append_marks(target, edits)
                _remember(path, seen["marks"], seen["problems"], rows)
                lines.append(
                    f"Marks that were typed into {path} are now in {target}: {len(edits)}."
                )
    return lines


def write(out: Path, grades: Sequence[Grade], problems: ProblemSet, marks: str) -> list[str]:
    """Write the grades, with the instructor's own columns, and keep the file that they replace."""
    names, seen = list(problems.current), _last_seen(out)
    is_regrade = out.exists() and seen.get("marks") == marks
    old = _read(out, seen["problems"]) if is_regrade else []
    find, added = _finder(old), list(old[0].own) if old else []
    table: list[list[Any]] = [[*BEFORE, *names, *AFTER, *added]]
    for row in grades:
        own: dict[str, str] = next((was.own for was in find(row.student, row.file)), {})
        table.append(
            [row.student, row.name, row.total, problems.out_of, row.status]
            + [item.points for item in row.items.values()]
            + ["; ".join(row.flags), row.file]
            + [_number_or_text(own.get(heading, "")) for heading in added]
        )
    text = as_csv(table)  # Excel needs the byte order mark to read letters beyond ASCII
    data, lines = text.encode("utf-8" if text.isascii() else "utf-8-sig"), []
    history(out).mkdir(parents=True, exist_ok=True)
    if out.exists() and out.read_bytes() != data:
        copies = (history(out) / f"{out.stem}-{n}{out.suffix}" for n in count(1))
        copy = next(path for path in copies if not path.exists())
        shutil.copy2(out, copy)
        lines.append(f"The former {out.name} is kept as {copy}.")
        if not seen:
            lines.append("I have no record of writing that file, so I took no marks from it.")
    out.write_bytes(data)
    _remember(out, marks, names, _read(out, names))
    return lines


def _number_or_text(cell: str) -> str | float:
    """A penalty of -2 stays a number, where any other text with a sign in front is guarded."""
    is_negative = cell[:1] == "-" and cell[1:].replace(".", "", 1).isdecimal()
    return float(cell) if is_negative else cell


def _remember(path: Path, marks: str, problems: list[str], rows: list[Row]) -> None:
    seen = {"marks": marks, "problems": problems, "rows": list(map(vars, rows))}
    (history(path) / _LAST_SEEN).write_text(json.dumps(seen), encoding="utf-8")


def _read(path: Path, problems: list[str]) -> list[Row]:
    table = read_table(path, lambda header: "student" in header)
    if table is None:
        return []
    known = set(map(label, [*BEFORE, *problems, *AFTER]))
    own = {i: table.headings[i] for i, h in enumerate(table.header) if h and h not in known}
    scored = {name: i for name in (*problems, TOTAL) if (i := table.column(name)) is not None}
    who, file = table.header.index("student"), table.column("file")
    return [
        Row(
            cells[who],
            "" if file is None else cells[file],
            {name: points_in(cells[i], path, line) for name, i in scored.items()},
            {heading: cells[i] for i, heading in own.items()},
        )
        for line, cells in table.rows
    ]


def _finder(rows: list[Row]) -> Callable[[str, str], list[Row]]:
    """Finds the rows of a file or, failing that, of a student."""
    by_file, by_student = defaultdict(list), defaultdict(list)
    for row in rows:
        by_file[row.file or None].append(row)
        by_student[same_id(row.student) or None].append(row)
    return lambda student, file: by_file.get(file) or by_student.get(same_id(student), [])


def _edits(before: list[Row], after: list[Row], path: Path) -> Iterator[Mark]:
    find = _finder(before)
    for row in after:
        was = find(row.student, row.file)
        student = was[0].student if was and is_rounded(row.student) else row.student
        changed = {
            name: points
            for name, points in row.points.items()
            if points is not None and all(points != old.points.get(name) for old in was)
        }
        if len(changed) > 1 and all(map(_adds_up, (row, *was))):
            changed.pop(TOTAL, None)  # it was only brought up to date
        if changed and row.file and not row.student:
            raise HomeworkError(f"{path}: type the student's ID beside your marks for {row.file}.")
        if student and (was or any(changed.values())):
            for name, points in changed.items():
                yield Mark(intact_id(student, str(path)), name, points)


def _adds_up(row: Row) -> bool:
    parts = sum(points or 0 for name, points in row.points.items() if name != TOTAL)
    return math.isclose(row.points.get(TOTAL) or 0, parts, abs_tol=1e-3)
