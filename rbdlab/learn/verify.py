"""Tests a problem's own definition, for whoever writes one."""

from collections.abc import Iterator
from typing import Any

from rbdlab.learn.answers import plain
from rbdlab.learn.attempt import Attempt, attempt
from rbdlab.learn.judge import judge
from rbdlab.learn.problem import Problem, Question, call


def solved(question: Question, answer: Any) -> Attempt:
    """The attempt of a student who follows `answer`: a problem's reference, or a mistake's."""
    if question.kind == "choice":
        return attempt(question, call(answer, question.given))
    known = [question.given | trial for trial in question.trials]
    return Attempt("answered", [plain(call(answer, values), values) for values in known])


def faults(problem: Problem, *key: str) -> Iterator[str]:
    """What is amiss with the problem, on the numbers that belong to `key`."""
    question = problem.ask(*key)
    if problem.kind == "written":
        return
    if not (result := judge(problem, question, solved(question, problem.answer))):
        yield f"its own answer does not pass: {result.message}"
    for mistake in problem.mistakes:
        result = judge(problem, question, solved(question, mistake.answer))
        if result.passed:
            yield f"the mistake {mistake.name!r} passes as right"
        elif not result.mistake:
            yield f"the mistake {mistake.name!r} is not recognised: {result.message}"
        elif result.diagnosis != mistake.diagnosis:
            yield f"the mistake {mistake.name!r} is taken for {result.mistake.name!r}"
