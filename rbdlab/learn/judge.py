"""Compares plain data with a problem's reference and its mistakes. Checks and grades both do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rbdlab.learn import slips
from rbdlab.learn.answers import Part, Unreadable, chosen, parts, plain
from rbdlab.learn.attempt import Attempt
from rbdlab.learn.feedback import Result
from rbdlab.learn.problem import Mistake, Problem, Question, call

TOLERANCE = {"function": 1e-6, "expression": 5e-3, "value": 1e-2, "choice": 0.0}
"""Relative. Three significant figures are enough for what is worked out by hand."""

Trials = list[list[Part]]


@dataclass(frozen=True)
class Key:
    """A problem's right answer to one question, and how near to it is near enough."""

    problem: Problem
    question: Question
    values: list[dict[str, Any]]  # what each trial knows
    references: list[Any]
    tolerance: float

    @classmethod
    def of(cls, problem: Problem, question: Question) -> "Key":
        values = [question.given | trial for trial in question.trials]
        references = [call(problem.answer, known) for known in values]
        if problem.kind == "choice":
            references = [chosen(references[0], question.choices)]
        is_count = problem.kind == "value" and isinstance(references[0], int)
        default = 0.0 if is_count else TOLERANCE[problem.kind]
        tolerance = default if problem.tolerance is None else problem.tolerance
        return cls(replace(problem, tolerance=tolerance), question, values, references, tolerance)

    def read(self, data: Any, trial: int) -> list[Part]:
        return parts(data, self.references[trial], self.values[trial])

    def outcome(self, answer: Any, trial: int) -> list[Part]:
        """Where a reference or a mistake's answer leads in one trial."""
        result = call(answer, self.values[trial])
        if self.problem.kind == "choice":
            return self.read(chosen(result, self.question.choices), trial)
        return self.read(plain(result, self.values[trial]), trial)

    @cached_property
    def usual_size(self) -> dict[str, Any]:
        """Of each part of an expression. Where its terms cancel, their rounding errors do not."""
        if self.problem.kind != "expression":
            return {}
        trials = [self.outcome(reference, n) for n, reference in enumerate(self.references)]
        return {
            same[0].label: np.max([abs(part.value) for part in same], axis=0)
            for same in zip(*trials, strict=True)
        }

    def error(self, a: Any, b: Any, where: Any = ..., label: str = "") -> float:
        """How far `a` is from `b`, in units of what is allowed: up to 1 is a match."""
        if isinstance(b, str):
            return 0.0 if a == b else np.inf
        b = np.asarray(b)
        largest = abs(b).max(initial=0)
        size = np.maximum(abs(b), self.usual_size.get(label, 0))
        allowed = self.tolerance * (size + largest / 10) + 1e-9
        with np.errstate(over="ignore"):
            error = float((abs(a - b) / allowed)[where].max(initial=0))
        by_hand = self.problem.kind == "value" and self.tolerance >= TOLERANCE["value"]
        if error > 1 and by_hand and largest >= 0.1 and (a == b.round(2))[where].all():
            return 1.0  # correctly rounded to two decimals
        return error

    def distance(self, a: list[Part], b: list[Part]) -> float:
        return max(
            (
                self.error(x.value, y.value, label=y.label) if x.frames == y.frames else np.inf
                for x, y in zip(a, b, strict=True)
            ),
            default=0.0,
        )


def judge(problem: Problem, question: Question, attempt: Attempt) -> Result:
    """The verdict on an attempt."""
    result = Result(question.name, attempt.status, attempt.message, notes=tuple(attempt.notes))
    if attempt.status != "answered":
        return result
    key = Key.of(problem, question)
    try:
        if len(attempt.values) != len(key.values):
            raise Unreadable("The recorded answer does not belong to this problem.")
        answer = [key.read(data, n) for n, data in enumerate(attempt.values)]
    except Unreadable as reason:
        return replace(result, status="unreadable", message=str(reason))
    right = [key.outcome(reference, n) for n, reference in enumerate(key.references)]
    if all(key.distance(a, r) <= 1 for a, r in zip(answer, right, strict=True)):
        general = f"It agrees on all {len(right)} test inputs." if len(right) > 1 else ""
        return replace(result, status="correct", message=general)
    if mistake := _known(key, answer) or _slip(key, answer, right):
        return replace(
            result,
            status="wrong",
            message=mistake.diagnosis,
            mistake=mistake,
            reread=mistake.reread or problem.reread,
        )
    return replace(
        result, status="wrong", message=_locate(key, answer, right), reread=problem.reread
    )


def _misfit(key: Key, answer: Trials, mistake: Mistake) -> float:
    """How far the answer is from a mistake. It stops at the first trial that rules it out."""
    worst = 0.0
    for n, found in enumerate(answer):
        try:
            with np.errstate(all="ignore"):
                worst = max(worst, key.distance(found, key.outcome(mistake.answer, n)))
        except Exception:  # a mistake that leads nowhere on these inputs is not the student's
            return np.inf
        if worst > 1:
            break
    return worst


def _known(key: Key, answer: Trials) -> Mistake | None:
    misfits = {mistake: _misfit(key, answer, mistake) for mistake in key.problem.mistakes}
    return min((m for m in misfits if misfits[m] <= 1), key=misfits.__getitem__, default=None)


def _slip(key: Key, answer: Trials, right: Trials) -> Mistake | None:
    numbers = [p.value for trial in answer for p in trial if not isinstance(p.value, str)]
    if not any(values.any() for values in numbers):  # zeros are a placeholder, not a slip
        return None
    named = (m for m in slips.of_inputs(key.problem, key.values[0]) if _misfit(key, answer, m) <= 1)
    changed = _changed(key, answer, right)
    first, second = (named, changed) if key.problem.terms else (changed, named)
    return next(first, None) or next(second, None)


def _changed(key: Key, answer: Trials, right: Trials) -> Iterator[Mistake]:
    """The slips that turn the right result into this one."""
    what, pairs = key.problem.what, list(zip(answer, right, strict=True))
    count = len(right[0])
    if any(len(trial) != count for trial in right):
        return

    def fits(i: int, change: Any = lambda x: x) -> bool:
        return all(
            key.error(a[i].value, change(r[i].value), label=r[i].label) <= 1 for a, r in pairs
        )

    wrong = [i for i in range(count) if not fits(i)]
    if not wrong:
        text = (
            f"The numbers of your {what} are right, but its frames are not. Ask: of which body, "
            "relative to which, and expressed in which frame?"
        )
        yield Mistake("frame labels", text, None)
        return
    alike = count == 2 and all(_form(r[0]) == _form(r[1]) for r in right)
    if alike and all(key.distance(a[::-1], r) <= 1 for a, r in pairs):
        yield Mistake("order", f"The two parts of your {what} are in the wrong order.", None)
    if any(isinstance(right[0][i].value, str) for i in wrong) or len(wrong) > 1:
        return
    i = wrong[0]
    subject = f"{what} ({right[0][i].label})" if right[0][i].label else what
    for name, text, change in slips.of_result(key.problem, right[0][i].value, subject):
        try:
            if fits(i, change):
                yield Mistake(name, text, None)
        except (ValueError, IndexError):  # singular, or of another shape in a later trial
            continue


def _form(part: Part) -> Any:
    return getattr(part.value, "shape", "text")


def _locate(key: Key, answer: Trials, right: Trials) -> str:
    """What can be said of an answer that is no known mistake."""
    what, pairs = key.problem.what, list(zip(answer, right, strict=True))
    if key.problem.kind == "choice":
        return "That is not the right choice."
    distances = [key.distance(a, r) for a, r in pairs]
    if key.problem.kind == "value" and key.tolerance and distances[0] <= 4:
        return f"Your {what} is close. If you rounded on the way, keep more digits."
    if good := sum(distance <= 1 for distance in distances):
        return (
            f"Your {what} is right on {good} of my {len(pairs)} test inputs. "
            "Look for a case that it does not cover."
        )
    text = f"Your {what} is not right yet, and it is none of the mistakes that I know."
    fits: dict[str, bool] = {}
    for a, r in pairs:
        for x, y in zip(a, r, strict=True):
            pieces = {y.label: ...} if y.label else {}
            pieces = pieces or {f"the {k}": v for k, v in slips.regions(np.shape(y.value)).items()}
            for name, where in pieces.items():
                near = key.error(x.value, y.value, where, y.label) <= 1
                fits[name] = fits.get(name, True) and near
    if any(fits.values()) and not all(fits.values()):
        text += f" Look at {' and '.join(k for k in fits if not fits[k])}; the rest is right."
    return text
