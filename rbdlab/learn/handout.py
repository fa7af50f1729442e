"""`rbdlab handout`: the notebook that students get for a problem set."""

import argparse
import json
import sys
from collections import Counter
from inspect import cleandoc
from pathlib import Path
from typing import Any

from rbdlab.learn import packing, records
from rbdlab.learn.problem import Problem
from rbdlab.learn.problem_set import SHIPPED, HomeworkError, ProblemSet, load
from rbdlab.learn.verify import faults

INSTRUCTIONS = """
**First type your student ID** between the quotes in the next cell, and run all cells. The ID picks
your numbers, and it is the only thing that tells whose work this is. **A notebook with another
student's ID, or with no ID, is not yours and earns you nothing**, whatever the file is called and
whoever hands it in.

Each problem keeps your numbers in a variable such as `p1`: a number `m` of the first problem is
`p1.m`. Put your answer in place of the `...` and run the cell. {feedback}
Your last answer counts.

Work by hand, with NumPy or with the library, unless a problem says otherwise. Three significant
figures are enough. Units are SI, angles are in radians unless stated, the $z$ axis of {{s}} points
up, and $g = 9.81$ m/s². Drag a picture to look at it from other sides.
"""
FEEDBACK = {
    False: "The check tells you at once whether it is right, and you may try as often as you like.",
    True: "The check records it, and the feedback comes with your grade.",
}
CLOSING = """
## Your score

Before you hand in, choose *Kernel → Restart Kernel and Run All Cells*, make sure that the table
below appears with **your own ID** under it, and save. Hand in this file with its outputs: they hold
your answers.
"""


def notebook(problems: ProblemSet, term: str = "", packed: str | None = None) -> dict[str, Any]:
    """The notebook for a set of the course, or for the instructor's own that is `packed`."""
    current = list(problems.current.values())
    imports = ["import numpy as np"]
    imports += ["import sympy as sp"] * any(p.kind == "expression" for p in current)
    imports += ["", "import rbdlab as rb", "from rbdlab import inertia, se3, so3"]
    imports += [f"from rbdlab.learn import Homework{', unpack' if packed else ''}"]
    source = "unpack(PROBLEMS)" if packed else f'"{problems.name}"'
    opening = f"hw = Homework({source}, student, term={json.dumps(term, ensure_ascii=False)})"
    instructions = INSTRUCTIONS.format(feedback=FEEDBACK[problems.closed])
    cells = [
        _text(f"# {problems.title}\n\n{cleandoc(problems.introduction)}\n{instructions}"),
        _code('student = ""'),
    ]
    if packed:
        hidden = f'# The problems. Run this cell, and leave it as it is.\nPROBLEMS = "{packed}"'
        cells.append(_code(hidden, jupyter={"source_hidden": True}, editable=False))
    cells.append(_code("\n".join([*imports, "", opening])))
    for number, problem in enumerate(current, 1):
        cells += _problem_cells(number, problem)
    cells += [_text(CLOSING), _code("hw.score()")]
    return {
        "cells": [{**cell, "id": f"cell-{n}"} for n, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def _problem_cells(number: int, problem: Problem) -> list[dict[str, Any]]:
    name, sample = problem.name, problem.ask()
    points = f"{problem.points:g} point{'s' * (problem.points != 1)}"
    text = f"## {number}. {problem.heading}\n\n"
    text += f"*{points}, marked by hand*" if problem.kind == "written" else f"*{points}*"
    if problem.is_personal:
        cells = [_text(text), _code(f'p{number} = hw.problem("{name}")')]
    else:
        cells = [_text(f"{text}\n\n{sample.statement}")]
        cells.append(_code(f'p{number} = hw.given("{name}", version={problem.version})'))
    if problem.kind == "written":
        start = f"{records.WRITTEN_ADVICE}\n{records.WRITTEN_START.format(name)}"
        cells = cells if problem.given or problem.is_personal else cells[:1]
        locked = {"editable": False, "deletable": False}  # the grader looks for the first
        end = _text(f"{records.WRITTEN_END}\n\n---", **locked)
        return [*cells, _text(start, **locked), _text(records.WRITTEN_PROMPT), end]
    names = list(sample.trials[0])
    if problem.kind == "function":
        work = f'def {name}({", ".join(names)}):\n    return ...\n\n\nhw.check("{name}", {name})'
    else:
        work = f'answer = ...\n\nhw.check("{name}", answer)'
    if problem.kind == "expression":
        work = f'{", ".join(names)} = sp.symbols("{" ".join(names)}", real=True)\n{work}'
    return [*cells, _code(work)]


def _text(source: str, **metadata: Any) -> dict[str, Any]:
    lines = source.strip().splitlines(True)
    return {"cell_type": "markdown", "metadata": metadata, "source": lines}


def _code(source: str, **metadata: Any) -> dict[str, Any]:
    unrun = {"cell_type": "code", "execution_count": None}
    return {**unrun, "metadata": metadata, "outputs": [], "source": source.splitlines(True)}


def as_text(content: dict[str, Any]) -> str:
    """A notebook as Jupyter saves it."""
    return json.dumps(content, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("set", metavar="SET", help=f"your own .py file, or: {', '.join(SHIPPED)}")
    parser.add_argument("--out", type=Path, help="the notebook to write (default: NAME.ipynb)")
    parser.add_argument("--term", default="", help="any text; each term has other numbers")
    parser.add_argument(
        "--roster", type=Path, help="the class (.csv, .xlsx); a closed set needs it"
    )
    parser.add_argument("--id-column", metavar="NAME", help="the roster's column of student IDs")
    parser.add_argument("--force", action="store_true", help="replace an existing notebook")


def run(args: argparse.Namespace) -> int:
    from rbdlab.learn.grading.roster import read_roster

    try:
        problems = load(args.set)
        out = args.out or Path(f"{problems.name}.ipynb")
        if out.suffix.lower() != ".ipynb":
            raise HomeworkError(f"--out needs an .ipynb file, not {out}.")
        if out.exists() and not args.force:
            raise HomeworkError(f"{out} exists. Choose another --out, or replace it with --force.")
        if problems.closed and not args.roster:
            raise HomeworkError("A closed set needs --roster, to draw each student's numbers.")
        students = [s.id for s in read_roster(args.roster, args.id_column)] if args.roster else []
        _try_out(problems, args.term, students or [f"sample {n}" for n in range(20)])
        packed = None
        if problems.closed:
            packed = packing.pack_closed(problems, args.term, students)
        elif args.set not in SHIPPED:
            packed = packing.pack_open(Path(args.set).read_text(encoding="utf-8-sig"))
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(as_text(notebook(problems, args.term, packed)), encoding="utf-8")
    except (HomeworkError, OSError) as error:
        print(f"rbdlab handout: {error}", file=sys.stderr)
        return 1
    holds = "only statements and inputs" if problems.closed else "instant feedback"
    print(f"Wrote {out}: {len(problems.current)} problems, with {holds}.")
    return 0


def _try_out(problems: ProblemSet, term: str, students: list[str]) -> None:
    """Solve the set as each student, rightly and with each mistake, and warn of what goes amiss."""
    from tqdm import tqdm

    found: Counter[str] = Counter()
    for student in tqdm(students, "Trying the set", unit=" students", disable=None, leave=False):
        for name, problem in problems.current.items():
            try:
                found.update(
                    {f"{name}: {x}" for x in faults(problem, *problems.key(student, term))}
                )
            except Exception as error:
                why = f"{type(error).__name__}: {error}"
                raise HomeworkError(f"{name!r} fails for the ID {student!r} with {why}") from error
    for fault, count in found.items():
        print(f"Warning: {fault} (for {count} of {len(students)} students)", file=sys.stderr)
