"""`rb.check`."""

from typing import Any

from rbdlab.learn import exercises
from rbdlab.learn.attempt import attempt
from rbdlab.learn.feedback import Result, show
from rbdlab.learn.judge import judge
from rbdlab.learn.problem import Problem


def check(name: str | Problem, answer: Any) -> Result:
    """Try an answer to an exercise, and say which known mistake it makes, if any.

    A function is tried on general 3D inputs. Whatever it does, `check` does not raise.

    >>> from rbdlab import se3
    >>> result = check("wrench_transform", lambda H_a_b, W_b: se3.Ad(H_a_b) @ W_b)
    >>> result.passed, result.mistake.name
    (False, 'wrench moved like a twist')
    """
    problem = name if isinstance(name, Problem) else exercises.find(name)
    if problem.kind == "written":
        raise ValueError(f"{problem.name!r} has no answer to check against: it is marked by hand.")
    question = problem.ask()
    return show(judge(problem, question, attempt(question, answer)))
