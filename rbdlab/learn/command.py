"""`rbdlab grade`."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="FOLDER", type=Path, help="a folder or zip of notebooks, or one notebook")
    add("--out", type=Path, help="the grades (default: grades.csv); the pages go beside them")
    add("--set", help="your own set's .py file, or a name (default: the set that most files have)")
    add("--term", help="accept only notebooks of this term")
    add("--roster", type=Path, help="the class (.csv or .xlsx), to add those who are missing")
    add("--id-column", metavar="NAME", help="the roster's column of student IDs")
    add("--marks", type=Path, help="the CSV of marks entered by hand (default: SET-TERM-marks.csv)")
    add("--force", "--overwrite", action="store_true", help="replace the grades; keep hand marks")
    add(
        "--gradescope",
        metavar="PATH",
        type=Path,
        help="write one submission's results.json, or a folder with one for each student",
    )
    add("--student", metavar="ID", help="count only answers recorded under this ID")


def run(args: argparse.Namespace) -> int:
    from rbdlab.learn.grading.run import grade_class
    from rbdlab.learn.problem_set import HomeworkError

    try:
        with TemporaryDirectory() as scratch:
            print("\n".join(grade_class(args, Path(scratch))))
    except (HomeworkError, OSError) as error:
        print(f"rbdlab grade: {error}", file=sys.stderr)
        return 1
    return 0
