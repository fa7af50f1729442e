"""One run of the grader, from the folder to the files that it leaves."""

import argparse
import json
import re
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tqdm import tqdm

from rbdlab.learn.grading import gradebook, gradescope, marks, pages
from rbdlab.learn.grading.grades import (
    GRADED,
    Grade,
    add_marks,
    add_roster,
    commonest_set,
    compare,
    grade,
    usual_term,
)
from rbdlab.learn.grading.roster import read_roster
from rbdlab.learn.grading.submissions import Submission, read_upload
from rbdlab.learn.grading.tables import label, same_id
from rbdlab.learn.grading.uploads import find_files
from rbdlab.learn.problem_set import HomeworkError, ProblemSet, identity, load


def grade_class(args: argparse.Namespace, scratch: Path) -> list[str]:
    """Grade as the command line says, and return what there is to tell."""
    single = args.gradescope and args.gradescope.suffix == ".json"
    out = args.out or (None if single else Path("grades.csv"))
    _check_targets(out, args)
    problems = load(args.set) if args.set else None
    roster = read_roster(args.roster, args.id_column) if args.roster else []
    submissions = _read(args, out, scratch)
    if not submissions and not single:
        raise HomeworkError(f"{args.folder} holds no files.")
    problems = problems or commonest_set(submissions)
    columns = map(label, gradebook.BEFORE + gradebook.AFTER)
    if clash := set(map(label, problems.current)).intersection(columns):
        raise HomeworkError(f"A problem cannot be named {clash.pop()!r}: that is a column's name.")
    grades = [
        grade(s, problems, args.term, args.student) for s in _progress(submissions, "Grading")
    ]
    compare(grades)

    lines, default_marks = [], _marks_name(problems, grades, args.term)
    marks_file = args.marks or (out or Path(default_marks)).with_name(default_marks)
    if out:
        marks.read_marks(marks_file, problems.current)  # a fault here stops us before any change
        lines += gradebook.carry_edits(out, default_marks, marks_file)
    if roster:
        add_roster(grades, roster, problems)
    if out or args.marks:
        lines += _apply_marks(grades, marks_file, problems)
    grades.sort(key=lambda row: (not row.student, identity(row.student), row.file))

    if out:
        lines += gradebook.write(out, grades, problems, default_marks)
        pages.write_pages(_report(out), grades, problems, marks_file)
        lines.append(f"Grades are in {out}. Rows with flags: {sum(bool(r.flags) for r in grades)}.")
        lines.append(f"The class report is {_report(out) / 'class.html'}.")
    if args.gradescope:
        _write_gradescope(args.gradescope, grades, problems)
        lines.append(f"Gradescope's results are in {args.gradescope}.")
    states = Counter(row.status for row in grades).most_common()
    return [f"{problems.title}: {', '.join(f'{n} {s}' for s, n in states) or 'no files'}.", *lines]


def _check_targets(out: Path | None, args: argparse.Namespace) -> None:
    for option, path in ("--out", out), ("--marks", args.marks):
        if path and (path.suffix.lower() != ".csv" or path.is_dir()):
            raise HomeworkError(f"{option} needs a .csv file, not {path}.")
    if not out:
        return
    inputs = [path.resolve() for path in (args.marks, args.roster) if path]
    if out.resolve() in inputs or out.name.lower().endswith("-marks.csv"):
        raise HomeworkError(f"{out} is for the marks or the roster. Choose another --out.")
    if out.exists() and not args.force:
        raise HomeworkError(
            f"{out} exists. Choose another --out, or add --force to grade again: marks that you "
            "entered by hand are kept, and so is a copy of the file."
        )


def _read(args: argparse.Namespace, out: Path | None, scratch: Path) -> list[Submission]:
    """What was handed in. The instructor's own files may lie in the same folder."""
    own = [args.roster, args.marks, args.gradescope, args.set and Path(args.set)]
    if out:
        written = [out, *gradebook.grades_files(out.parent)]
        own += [*written, *map(_report, written), *map(gradebook.history, written)]
        own += out.parent.glob("*-marks.csv")
    with ExitStack() as stack:
        files = find_files(args.folder, stack, [path for path in own if path])
        return [s for file in _progress(files, "Reading") for s in read_upload(file, scratch)]


def _progress(items: list[Any], what: str) -> Any:
    return tqdm(items, what, unit=" files", disable=None, leave=False)


def _report(out: Path) -> Path:
    return out.with_name(f"{out.stem}-report")


def _marks_name(problems: ProblemSet, grades: list[Grade], term: str | None) -> str:
    """After the set and the term, so that the marks are found whatever the grades are called."""
    usual = usual_term(grades, term or "")
    return "-".join(filter(None, [problems.name, re.sub(r"[^\w-]", "", usual)[:40], "marks.csv"]))


def _apply_marks(grades: list[Grade], path: Path, problems: ProblemSet) -> list[str]:
    entered = marks.by_student(marks.read_marks(path, problems.current))
    add_marks(grades, entered, problems)
    waiting = [
        (row.student, name) for name in problems.current for row in grades if name in row.unmarked
    ]
    new = [(who, name) for who, name in waiting if name not in entered.get(same_id(who), {})]
    if problems.current:
        marks.append_marks(path, [marks.Mark(*key) for key in dict.fromkeys(new)])
    lines = [f"Answers that wait for your marks in {path}: {len(waiting)}."] if waiting else []
    if (workbook := path.with_suffix(".xlsx")).exists():
        lines.append(f"{workbook} is not read. If it holds marks, save it as {path.name}.")
    return lines


def _write_gradescope(target: Path, grades: list[Grade], problems: ProblemSet) -> None:
    files = [row for row in grades if row.file]
    if target.suffix != ".json":
        found = {
            target / name / "results.json": gradescope.results(row, problems)
            for row, name in zip(grades, pages.stems(grades), strict=True)
            if name
        }
    elif len(rows := [row for row in files if row.status == GRADED] or files[:1]) == 1:
        found = {target: gradescope.results(rows[0], problems)}
    else:
        found = {target: gradescope.refusal(f"Hand in one notebook. I found {len(rows)}.")}
    for path, content in found.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content, indent=1), encoding="utf-8")
