"""A grade as the results.json of a Gradescope autograder."""

from typing import Any

from rbdlab.learn.feedback import place
from rbdlab.learn.grading.grades import GRADED, Grade, Item
from rbdlab.learn.problem_set import ProblemSet


def results(grade: Grade, problems: ProblemSet) -> dict[str, Any]:
    """Derivations are left out: Gradescope has its own manual grading.

    Of a closed set, students see only whether their file could be read until grades are published.
    """
    tests = [
        {
            "name": item.problem.heading,
            "number": str(number),
            "score": item.points or 0,
            "max_score": item.problem.points,
            "output": _output(item),
            "output_format": "text",
            "visibility": "after_published" if problems.closed else "visible",
        }
        for number, item in enumerate(grade.items.values(), 1)
        if item.problem.kind != "written"
    ]
    state = f"Read the answers of {grade.student}" if grade.status == GRADED else grade.status
    return {
        "score": sum(test["score"] for test in tests) if not grade.override else grade.total,
        "output": "\n".join([f"{grade.file}: {state}.", *grade.notices]),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def refusal(reason: str) -> dict[str, Any]:
    return {"score": 0, "output": reason, "output_format": "text"}


def _output(item: Item) -> str:
    result = item.result
    lines = ["Correct." if result.passed else result.message]
    lines += [f"Reread {place(result.reread)}."] if result.reread else []
    return "\n".join(lines + ([item.mark.comment] if item.mark else []))
