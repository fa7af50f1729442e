"""One run of the grader, from the folder to the files that it leaves."""

import argparse
import json
import re
from collections import Counter
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

from tqdm import tqdm

from rbdlab.learn.grading import gradescope, marks, pages
from rbdlab.learn.grading.grades import (
    GRADED,
    Grade,
    add_marks,
    add_roster,
    commonest_set,
    compare,
    grade,
)
from rbdlab.learn.grading.roster import read_roster
from rbdlab.learn.grading.submissions import find_files, read_submission
from rbdlab.learn.grading.tables import as_csv, label, same_id
from rbdlab.learn.problem_set import HomeworkError, ProblemSet, identity, load

COLUMNS = ("student", "name", "total", "out_of", "status", "flags", "file")


def grade_class(args: argparse.Namespace) -> list[str]:
    """Grade as the command line says, and return what there is to tell."""
    single = args.gradescope and args.gradescope.suffix == ".json"
    out = args.out or (None if single else Path("grades.csv"))
    if out and out.exists() and not args.force:
        raise HomeworkError(
            f"{out} exists. Choose another --out, or add --force to grade again: marks that you "
            "entered by hand are kept."
        )
    problems = load(args.set) if args.set else None
    roster = read_roster(args.roster, args.id_column) if args.roster else []
    own = [args.roster, args.marks, args.gradescope, args.set and Path(args.set)]
    if out:
        own += [out, _report(out), *out.parent.glob("*-marks.csv"), *out.parent.glob("*.edited-*")]
    with ExitStack() as stack:
        files = find_files(args.folder, stack, [path for path in own if path])
        if not files and not single:
            raise HomeworkError(f"{args.folder} holds no files.")
        submissions = [read_submission(file) for file in _progress(files, "Reading")]
    problems = problems or commonest_set(submissions)
    if clash := set(map(label, problems.current)) & set(map(label, COLUMNS)):
        raise HomeworkError(f"A problem cannot be named {clash.pop()!r}: that is a column's name.")
    grades = [
        grade(s, problems, args.term, args.student) for s in _progress(submissions, "Grading")
    ]
    compare(grades)
    if roster:
        add_roster(grades, roster, problems)
    grades.sort(key=lambda row: (not row.student, identity(row.student), row.file))

    states = Counter(row.status for row in grades)
    lines = [f"{problems.title}: " + ", ".join(f"{n} {s}" for s, n in states.most_common()) + "."]
    if out:
        path = args.marks or _marks_file(out, problems, grades)
        lines += _keep_edits(out, path, problems)
        lines += _apply_marks(grades, path, problems)
        _write_grades(out, grades, problems)
        pages.write_pages(_report(out), grades, problems, path)
        flagged = sum(bool(row.flags) for row in grades)
        lines.append(f"Grades are in {out}, with {flagged} rows flagged.")
        lines.append(f"The class report is {_report(out) / 'class.html'}.")
    if args.gradescope:
        _write_gradescope(args.gradescope, grades, problems)
        lines.append(f"Gradescope's results are in {args.gradescope}.")
    return lines


def _progress(items: list[Any], what: str) -> Any:
    return tqdm(items, what, unit=" files", disable=None, leave=False)


def _report(out: Path) -> Path:
    return out.with_name(f"{out.stem}-report")


def _as_written(out: Path) -> Path:
    return _report(out) / ".as-written.csv"


def _marks_file(out: Path, problems: ProblemSet, grades: list[Grade]) -> Path:
    """Named after the set and the term, so that it is found whatever the grades file is called."""
    terms = Counter(identity(row.term) for row in grades if row.status == GRADED)
    term = re.sub(r"\W", "", max(terms, key=terms.__getitem__, default=""))[:40]
    return out.with_name("-".join(filter(None, [problems.name, term, "marks.csv"])))


def _keep_edits(out: Path, path: Path, problems: ProblemSet) -> list[str]:
    """Carry points that were typed into the grades file over to the marks, and keep a copy."""
    original = _as_written(out)
    if not out.exists() or original.exists() and original.read_bytes() == out.read_bytes():
        return []
    marks.read_marks(path, problems.current)  # if this is at fault, stop before anything changes
    edits = marks.edits(out, original, problems.current) if original.exists() else []
    marks.append_marks(path, edits)
    copies = (out.with_name(f"{out.stem}.edited-{n}{out.suffix}") for n in count(1))
    copy = next(name for name in copies if not name.exists())
    copy.write_bytes(out.read_bytes())
    return [f"{out} had been edited: {len(edits)} marks went to {path}, and a copy is {copy}."]


def _apply_marks(grades: list[Grade], path: Path, problems: ProblemSet) -> list[str]:
    entered = marks.by_student(marks.read_marks(path, problems.current))
    add_marks(grades, entered)
    waiting = [
        (row.student, name) for name in problems.current for row in grades if name in row.unmarked
    ]
    new = [(who, name) for who, name in waiting if name not in entered.get(same_id(who), {})]
    if problems.current:
        marks.append_marks(path, [marks.Mark(*key) for key in dict.fromkeys(new)])
    lines = [f"{len(waiting)} answers wait for your marks in {path}."] if waiting else []
    if strangers := sorted(entered.keys() - {same_id(row.student) for row in grades}):
        lines.append(f"{path} has marks for IDs that have no row: {strangers!r:.300}")
    return lines


def _write_grades(out: Path, grades: list[Grade], problems: ProblemSet) -> None:
    out_of = sum(problem.points for problem in problems.current.values())
    rows: list[list[Any]] = [[*COLUMNS[:5], *problems.current, *COLUMNS[5:]]]
    for row in grades:
        points = [item.points for item in row.items.values()]
        flags = "; ".join(row.flags)
        rows.append(
            [row.student, row.name, row.total, out_of, row.status, *points, flags, row.file]
        )
    _report(out).mkdir(parents=True, exist_ok=True)
    text = as_csv(rows)
    for path in (out, _as_written(out)):  # Excel needs the byte order mark to read other letters
        path.write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig", newline="")


def _write_gradescope(target: Path, grades: list[Grade], problems: ProblemSet) -> None:
    if target.suffix != ".json":
        found = {
            target / name / "results.json": gradescope.results(row, problems)
            for row, name in zip(grades, pages.stems(grades), strict=True)
            if name
        }
    elif len(rows := [row for row in grades if row.status == GRADED] or grades[:1]) == 1:
        found = {target: gradescope.results(rows[0], problems)}
    else:
        found = {target: gradescope.refusal(f"Hand in one notebook. I found {len(rows)}.")}
    for path, content in found.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content, indent=1), encoding="utf-8")
