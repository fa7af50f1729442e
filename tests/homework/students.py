"""Students of every kind, and the files that they hand in. Kernels import this file too."""

import json
from types import SimpleNamespace

import sympy as sp
from homework import solutions

from rbdlab.learn import handout, records
from rbdlab.learn.attempt import attempt
from rbdlab.learn.pictures import picture_of
from rbdlab.learn.problem import call
from rbdlab.learn.problem_set import load
from rbdlab.learn.verify import solved


def asked(name, problem, student, term=""):
    problems = load(name)
    return problems.current[problem], problems.ask(problems.current[problem], student, term)


def right(name, problem, student):
    """The answer of a student who has only the shown numbers and the picture."""
    problem, question = asked(name, problem, student)
    picture = picture_of(problem, question)
    solution = getattr(solutions, problem.name)
    return solution(SimpleNamespace(**question.shown), picture and picture.calls)


def mistaken(name, problem, student, which):
    """What a student would type who makes one of the known mistakes."""
    problem, question = asked(name, problem, student)
    answer, trials = problem.mistakes[which].answer, question.trials
    if problem.kind == "function":
        return lambda *args: call(answer, question.given | dict(zip(trials[0], args, strict=True)))
    if problem.kind != "expression":
        return call(answer, question.given)
    here = [sum((sp.Symbol(k) - v) ** 2 for k, v in trial.items()) < 1e-12 for trial in trials]
    values = [call(answer, question.given | trial) for trial in trials]
    if isinstance(values[0], float):
        return sp.Piecewise(*zip(values, here, strict=True))
    return [sp.Piecewise(*zip(entry, here, strict=True)) for entry in zip(*values, strict=True)]


def handed_in(name, student, answers=None, *, term="", derivation="", copied=()):
    """A saved notebook, made without a kernel.

    `answers` has, by problem, an answer or a known mistake. By default all answers are right.
    Those that are `copied` have another student's numbers.
    """
    problems = load(name)
    book = handout.notebook(problems, term)
    opening = records.opening(problems.name, term, student)
    for cell in book["cells"]:
        source, record = "".join(cell["source"]), None
        if source == 'student = ""':
            cell["source"] = f"student = {json.dumps(student)}"
        elif source == records.WRITTEN_PROMPT and derivation:
            cell["source"] = derivation
        elif "Homework(" in source:
            record = opening
        for problem in problems.current.values():
            if f'hw.check("{problem.name}"' in source:
                question = problems.ask(problem, student + "x" * (problem.name in copied), term)
                answer = problem if answers is None else answers.get(problem.name, ...)
                known = answer is problem or any(answer is m for m in problem.mistakes)
                tried = solved(question, answer.answer) if known else attempt(question, answer)
                record = opening | records.answer(question, tried)
        if record:
            shown = {"output_type": "display_data", "metadata": {}}
            cell["outputs"] = [shown | {"data": {"text/plain": "", records.MIME: record}}]
    return json.dumps(book, indent=1)
